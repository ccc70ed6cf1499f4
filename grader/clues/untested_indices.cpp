// An index that is outside, and that no test bounds.
#include <algorithm>
#include <cstdint>

#include "clues/stray_index.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

/// By a later store, as in a clamp, or by a test that is no plain comparison of ints.
bool could_be_bounded_otherwise(const StrayIndex& stray) {
    const Variable* index = stray.source.variable(bare(stray.axis.index));
    if (index != nullptr && index->definition().empty() && !index->assigned.empty()) return true;
    const auto is_opaque = [](const Token& token) {
        return token.is_any({"unsigned", "size_t", "==", "!="}) || (token.is_name() && (&token)[1].is("("));
    };
    return std::ranges::any_of(stray.access.tests, [&](const Test* test) {
        return stray.shares_variable(test->condition, stray.axis.index) &&
               std::ranges::any_of(test->condition, is_opaque);
    });
}

/// The index has an offset, and no comparison bounds any part of it on the side where it is outside.
bool is_open_at_edge(const StrayIndex& stray) {
    const auto could_close_it = [&](const Comparison& test) {
        const Code side = stray.is_too_low ? test.high : test.low;
        const bool ends_offsets = !stray.is_too_low && !stray.source.depends_on(side, "threadIdx");
        return !ends_offsets && stray.shares_variable(side, stray.axis.index);
    };
    return stray.source.depends_on(stray.axis.index, "-") && std::ranges::none_of(stray.comparisons, could_close_it) &&
           !could_be_bounded_otherwise(stray);
}

/// The only tests are of loops that all threads make alike, and the index is one of a matrix's two.
bool is_in_loop_over_tiles(const StrayIndex& stray) {
    const auto is_same_for_all = [&](const Test* test) {
        return test->is_loop() && !stray.source.depends_on(test->condition, "threadIdx");
    };
    return stray.access.axes.size() > 1 && stray.axis.value && std::ranges::all_of(stray.access.tests, is_same_for_all);
}

bool is_signed_char(Code index, const Outline& source) {
    const auto is_of_char = [&](const Token& token) {
        const Variable* variable = source.variable(token);
        return variable != nullptr && has_any(variable->type, {"char"}) && !has_any(variable->type, {"unsigned"});
    };
    return std::ranges::any_of(source.sources_of(index),
                               [&](Code part) { return std::ranges::any_of(part, is_of_char); });
}

/// The function has the test that is needed, for the index or for all of it but a number.
std::optional<Clue> test_elsewhere(const StrayIndex& stray) {
    if (!stray.axis.value) return std::nullopt;
    std::vector<const Test*> tests;
    for (const Test& test : stray.access.function->tests) {
        const bool lets_in = test.holds == (test.form != Test::Form::early_exit);
        if (lets_in && std::ranges::count(stray.access.tests, &test) == 0) tests.push_back(&test);
    }
    const std::vector<Code> terms = split_at(stray.axis.index, {"+"});
    const bool has_number = terms.size() == 2 && terms[1].size() == 1 && terms[1][0].is_number();
    for (const Comparison& test : comparisons_in(tests, stray.source)) {
        const std::int64_t slack = stray.slack_of(test).value_or(1);
        const bool is_of_part =
            has_number && stray.is_same_sum(test.low, terms[0]) && stray.scene.value_of(terms[1]) == -slack;
        if (is_of_part || (slack == 0 && stray.is_same_sum(test.low, stray.axis.index)))
            return stray.clue_at(Sign::test_elsewhere, test.written);
    }
    return std::nullopt;
}

/// "t = 3, step = 16". Empty for an index that is a single name.
std::string values_in(Code index, const Scene& scene) {
    std::vector<std::string> values;
    for (const Token& token : is_plain_name(index) ? Code{} : index) {
        const std::optional<std::int64_t> value = token.is_name() ? scene.value_of({&token, 1}) : std::nullopt;
        if (!value) continue;
        const std::string said = std::string(token.text) + " = " + std::to_string(*value);
        if (std::ranges::count(values, said) == 0) values.push_back(said);
    }
    return join(values, ", ");
}

}  // namespace

std::optional<Clue> clue_to_untested_index(const StrayIndex& stray) {
    const Axis& axis = stray.axis;
    const Code definition = stray.source.resolved(axis.index);
    if (stray.is_too_low && axis.value >= INT8_MIN && is_signed_char(axis.index, stray.source) &&
        !has_any(definition, {"-"})) {
        return stray.clue_at(Sign::signed_char_index, definition);
    }
    const auto rests_on = [&](std::string_view start) { return stray.source.depends_on(axis.index, start); };
    const bool is_shared = stray.storage.kind == StorageKind::shared;
    const bool is_of_grid = rests_on("blockIdx") || rests_on("threadIdx");
    const bool is_computed = !rests_on("[") && !rests_on("min") && !rests_on("max") && !rests_on("?");
    const bool is_untested = is_of_grid && is_computed && (!stray.is_tested_in_part() || is_in_loop_over_tiles(stray));
    const bool is_of_window = !axis.value || (!stray.access.counters.empty() && !is_shared);
    if (is_of_window && is_of_grid && is_computed && is_open_at_edge(stray))
        return stray.clue_at(stray.is_too_low ? Sign::untested_neighbour : Sign::untested_far_neighbour, definition);
    if (stray.is_too_low)
        return axis.value ? std::optional(stray.clue_at(Sign::negative_index, definition)) : std::nullopt;

    if (auto clue = test_elsewhere(stray)) return clue;
    if (is_untested && !is_shared) return stray.clue_at(Sign::untested_index, axis.index);
    if (!axis.value) return std::nullopt;
    if (rests_on("[") || rests_on("atomic")) return stray.clue_at(Sign::index_from_data, definition);
    Clue clue = stray.clue_at(Sign::index_beyond_tests, definition);
    clue.other = values_in(axis.index, stray.scene);
    return clue;
}

}  // namespace kgrade::clues
