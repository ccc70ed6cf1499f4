// Why an index is outside its array: each of its axes is held against the tests that govern it.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>

#include "clues/bounds.hpp"
#include "clues/comparisons.hpp"
#include "clues/index_origins.hpp"
#include "clues/indices.hpp"
#include "clues/searches.hpp"
#include "system/text.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

bool doubles(const Counter& counter) { return has_any(counter.step, {"*=", "<<=", "*"}); }

class AccessStudy {
public:
    AccessStudy(const Finding& finding, const Access& access)
        : storage_(finding.subject.storage.value()),
          is_below_(finding.cause == Cause::before_the_start || finding.cause == Cause::far_past_the_end),
          launch_(finding.subject.launch.value()),
          access_(access),
          scene_(access.scene),
          source_(scene_.source()),
          use_(access.use),
          comparisons_(comparisons_in(access.tests, source_)) {
        // In `x[i] > 0 && i < n`, the second part does not guard the first.
        const auto comes_late = [&](const Comparison& test) {
            return holds(test.condition, *use_.name) && test.written.data() > use_.name;
        };
        std::ranges::copy_if(comparisons_, std::back_inserter(late_), comes_late);
        std::erase_if(comparisons_, comes_late);
    }

    [[nodiscard]] std::optional<Clue> clue() const {
        for (const Code offset : access_.offsets) {
            if (auto overflow = scene_.overflow_behind(offset); overflow && is_below_) return overflow;
            const Code index = source_.resolved(offset);
            if (has_any(index, {"sizeof"}) && !has_any(index, {"/"}) && use_.variable->element_bytes() > 1) {
                return Clue{Sign::bytes_in_index, index.front().place(), "", text_of(index)};
            }
            if (auto clue = clue_to_scale(index, storage_.shape, scene_); clue && !is_below_) return clue;
        }
        if (access_.axes.empty()) return access_.wrong_row_length;
        const auto outside = std::ranges::find_if(access_.axes, &Axis::is_outside);
        if (outside != access_.axes.end()) return clue_to_axis(*outside);
        for (const Axis& axis : access_.axes) {
            if (auto clue = axis.value ? std::nullopt : clue_to_axis(axis)) return clue;
        }
        return std::nullopt;
    }

    /// Of an element that is inside the array, though its index along one axis is not.
    [[nodiscard]] std::optional<Clue> clue_to_spill() const {
        const auto outside = std::ranges::find_if(access_.axes, &Axis::is_outside);
        if (outside == access_.axes.end()) return access_.wrong_row_length;
        const bool is_tested = !bounds_of(*outside, comparisons_).empty();
        if (is_tested || storage_.kind == StorageKind::shared || is_too_low(*outside)) return clue_to_axis(*outside);
        if (!source_.depends_on(outside->index, "threadIdx")) return std::nullopt;
        return clue_at(Sign::spills_into_next_row, outside->index, *outside);
    }

private:
    [[nodiscard]] bool is_same_sum(Code one, Code other) const {
        return terms_of(one, source_) == terms_of(other, source_);
    }

    /// Those that bound this very index, on the side where it is outside.
    [[nodiscard]] std::vector<Comparison> bounds_of(const Axis& axis, std::vector<Comparison> all) const {
        const bool is_low = is_too_low(axis);
        std::erase_if(all,
                      [&](const Comparison& one) { return !is_same_sum(is_low ? one.high : one.low, axis.index); });
        return all;
    }

    /// Whether the index could not be taken apart by the array's axes.
    [[nodiscard]] bool is_flattened() const { return storage_.shape.size() > access_.axes.size(); }

    [[nodiscard]] bool is_too_low(const Axis& axis) const { return axis.value ? *axis.value < 0 : is_below_; }

    /// By how many values the comparison's range passes the axis.
    [[nodiscard]] std::optional<std::int64_t> slack_of(const Comparison& test, const Axis& axis) const {
        const std::optional<std::int64_t> limit = scene_.value_of(is_too_low(axis) ? test.low : test.high);
        if (!limit) return std::nullopt;
        return (is_too_low(axis) ? -1 - *limit : *limit - axis.extent) + (test.is_strict ? 0 : 1);
    }

    [[nodiscard]] Clue clue_at(Sign sign, Code code, const Axis& axis) const {
        return {.sign = sign,
                .where = code.front().place(),
                .name = text_of(axis.index),
                .code = text_of(code),
                .value = axis.value.value_or(0),
                .bound = axis.extent};
    }

    [[nodiscard]] std::optional<Clue> clue_to_axis(const Axis& axis) const {
        if (axis.index.empty()) return std::nullopt;
        if (auto clue = clue_to_origin(axis, access_, comparisons_)) return clue;
        if (auto clue = clue_to_shared_axis(axis)) return clue;
        if (auto clue = clue_to_buffer_of_blocks(axis)) return clue;
        const std::vector<Comparison> bounds = bounds_of(axis, comparisons_);
        if (bounds.empty()) {
            const std::optional<Clue> near = clue_to_near_test(axis);
            return near ? near : clue_to_unbounded_axis(axis);
        }
        const auto could_be_enough = [&](const Comparison& test) {
            return test.is_certain && slack_of(test, axis).value_or(axis.is_outside() ? 1 : 0) <= 0;
        };
        if (std::ranges::any_of(bounds, could_be_enough)) return std::nullopt;
        for (const Comparison& test : bounds) {
            const std::optional<std::int64_t> slack = slack_of(test, axis);
            if (slack && *slack <= 0) return clue_at(Sign::tests_joined_wrongly, test.condition, axis);
            if (is_too_low(axis) || (!slack && !(test.is_certain && axis.is_outside()))) continue;
            const std::int64_t reach = slack ? axis.extent + *slack - 1 : axis.value.value_or(0);
            // A bound of unknown value may be far too large, if it has been made the last index already.
            const bool bound_is_extent =
                reach == axis.extent && (slack || !has_any(source_.resolved(test.high), {"-"}));
            if (bound_is_extent && !test.is_strict) return off_by_one(test, axis);
            Clue clue = clue_at(Sign::test_of_other_size, test.written, axis);
            clue.value = reach;
            return with_reason_for_bound(clue, test, axis, access_, storage_);
        }
        return std::nullopt;
    }

    [[nodiscard]] Clue off_by_one(const Comparison& test, const Axis& axis) const {
        Clue clue = clue_at(Sign::test_off_by_one, test.written, axis);
        const Variable* bound = source_.variable(bare(test.high));
        if (bound != nullptr && has_any(bound->definition(), {"min", "?"})) {
            clue.other = text_of(test.high) + " = " + text_of(bound->definition());
        }
        return clue;
    }

    [[nodiscard]] bool counts_across_grid(Code index) const {
        return has_any(index, {"blockIdx.x", "blockIdx.y", "blockIdx.z"}) && !has_any(index, {"[", "%", "-", "&"});
    }

    [[nodiscard]] std::optional<Clue> clue_to_shared_axis(const Axis& axis) const {
        if (storage_.kind != StorageKind::shared || !axis.is_outside() || axis.extent == 0) return std::nullopt;
        const Code index = source_.resolved(axis.index);
        if (counts_across_grid(index)) return clue_at(Sign::grid_index_in_shared, index, axis);
        if (!is_plain_name(index) || !index[0].text.starts_with("threadIdx.")) return std::nullopt;
        const auto is_just_too_wide = [&](const Comparison& test) {
            return !test.is_strict && slack_of(test, axis) == 1;
        };
        if (std::ranges::any_of(bounds_of(axis, comparisons_), is_just_too_wide)) return std::nullopt;
        Clue clue = clue_at(Sign::block_larger_than_array, {access_.array->name, 1}, axis);
        clue.name = index[0].text.back();
        clue.value = scene_.built_in("blockDim." + clue.name).value_or(0);
        if (has_any(access_.array->type, {"extern"}) && access_.launches.size() == 1) {
            const std::vector<Code>& figures = access_.launches[0]->configuration;
            if (figures.size() > 2) clue.other = text_of(source_.resolved(figures[2]));
        }
        return clue;
    }

    /// No test bounds the index, and the array's length has to do with the launch and not with the data.
    [[nodiscard]] std::optional<Clue> clue_to_buffer_of_blocks(const Axis& axis) const {
        const Code index = source_.resolved(axis.index);
        if (storage_.kind == StorageKind::shared || !axis.is_outside() || is_tested_in_part(axis)) return std::nullopt;
        const auto tests_block = [&](const Comparison& test) { return source_.depends_on(test.written, "blockIdx"); };
        if (std::ranges::any_of(comparisons_, tests_block)) return std::nullopt;
        const Argument* argument = scene_.argument_behind(*access_.array, *access_.kernel);
        const bool is_fixed = argument != nullptr && argument->has_fixed_shape();
        const bool is_own = storage_.kind == StorageKind::allocation;
        Clue clue = clue_at(Sign::grid_larger_than_buffer, index, axis);
        clue.value = launch_.grid.x;
        if (is_plain_name(index) && index[0].is("blockIdx.x") && (is_own || is_fixed)) {
            if (storage_.made_at.line != 0) clue.where = storage_.made_at;
            return clue;
        }
        if (is_plain_name(index) && index[0].text.starts_with("blockIdx.") && storage_.kind == StorageKind::argument) {
            clue.sign = Sign::grid_longer_than_axis;
            clue.other = index[0].text.back();
            clue.value = scene_.built_in("gridDim." + clue.other).value_or(0);
            return clue;
        }
        if (!counts_across_grid(index) || !source_.depends_on(index, "threadIdx")) return std::nullopt;
        const auto picks_one = [&](const Test* test) { return has_any(test->condition, {"=="}); };
        const bool is_for_blocks =
            is_own && axis.extent == launch_.grid.x && std::ranges::any_of(access_.tests, picks_one);
        if (!is_for_blocks && !(is_fixed && axis.extent == launch_.block.x)) return std::nullopt;
        clue.sign = is_for_blocks ? Sign::thread_index_for_blocks : Sign::grid_index_in_fixed_array;
        return clue;
    }

    /// A loop counts down, and only its first pass takes even the block's first thread outside.
    [[nodiscard]] std::optional<Clue> clue_to_first_pass(const Axis& axis) const {
        for (const Counter& counter : access_.counters) {
            Scene first = scene_.with_thread({0, 0, 0});
            const std::optional<std::int64_t> start = first.value_of(counter.start);
            const std::optional<std::int64_t> next = counter.next_in(first);
            if (!start || start != first.value_set_for(counter.variable) || !next || *next >= *start) continue;
            if (first.value_of(axis.index).value_or(0) < axis.extent || !access_.is_reached_in(first)) continue;
            first.set(counter.variable, *next);
            if (first.value_of(axis.index).value_or(axis.extent) >= axis.extent) continue;
            Clue clue = clue_at(Sign::loop_starts_too_far, counter.start, axis);
            clue.other = counter.variable->name->text;
            clue.value = *start;
            return clue;
        }
        return std::nullopt;
    }

    /// `id / length` passes its axis, though a test holds `id` below the product of that axis and another length.
    [[nodiscard]] std::optional<Clue> clue_to_divisor(const Axis& axis) const {
        const Code index = source_.resolved(axis.index);
        const std::vector<Code> sides = split_at(index, {"/"});
        if (sides.size() != 2 || !is_product(index) || axis.extent == 0) return std::nullopt;
        for (const Comparison& test : comparisons_) {
            const std::int64_t count = scene_.value_of(test.high).value_or(0);
            const std::int64_t divisor = scene_.value_of(sides[1]).value_or(0);
            if (!is_same_sum(test.low, sides[0]) || count % axis.extent != 0) continue;
            if (!test.is_strict && divisor == count / axis.extent) return off_by_one(test, axis);
            if (divisor <= 0 || divisor >= count / axis.extent) continue;
            Clue clue = clue_at(Sign::wrong_divisor, index, axis);
            clue.other = text_of(test.written);
            clue.value = count / axis.extent;
            return clue;
        }
        return std::nullopt;
    }

    /// None of the tests is of this very index, but one has to do with it.
    [[nodiscard]] std::optional<Clue> clue_to_near_test(const Axis& axis) const {
        if (const std::vector<Comparison> late = bounds_of(axis, late_); !late.empty()) {
            return clue_at(Sign::test_comes_late, late.front().written, axis);
        }
        if (!axis.is_outside()) return std::nullopt;
        if (is_too_low(axis)) return clue_to_difference(axis);
        if (auto clue = clue_to_first_pass(axis)) return clue;
        if (auto clue = clue_to_divisor(axis)) return clue;
        for (const Comparison& test : comparisons_) {
            const auto is_its_axis = [&](const Axis& one) { return is_same_sum(test.low, one.index); };
            const bool is_near = shares_variable(source_.resolved(test.low), axis) || shares_variable(test.low, axis) ||
                                 shares_variable(test.low, {source_.resolved(axis.index)});
            if (!is_near || std::ranges::any_of(access_.axes, is_its_axis)) continue;
            if (lets_in_one_too_many(test, axis)) return off_by_one(test, axis);
            if (slack_of(test, axis) == 0 && could_be_meant_for(test, axis)) return test_of_other(test, test.low, axis);
        }
        return clue_to_tree(axis);
    }

    /// A tree of sums, in an array that has an element for each thread of the block.
    [[nodiscard]] std::optional<Clue> clue_to_tree(const Axis& axis) const {
        const auto counter = std::ranges::find_if(access_.counters, doubles);
        if (counter == access_.counters.end() || storage_.kind != StorageKind::shared) return std::nullopt;
        if (axis.extent != launch_.block.x || std::has_single_bit(launch_.block.x)) return std::nullopt;
        Clue clue = clue_at(Sign::tree_of_uneven_size, axis.index, axis);
        clue.other = counter->variable->name->text;
        return clue;
    }

    [[nodiscard]] Clue test_of_other(const Comparison& test, Code tested, const Axis& axis) const {
        Clue clue = clue_at(Sign::test_of_other_index, test.written, axis);
        clue.other = text_of(tested);
        return clue;
    }

    /// `t - step` is negative behind `i >= step`.
    [[nodiscard]] std::optional<Clue> clue_to_difference(const Axis& axis) const {
        const std::vector<Code> sides = split_at(source_.resolved(axis.index), {"-", "+"});
        if (sides.size() != 2 || !sides[1].data()[-1].is("-")) return std::nullopt;
        for (const Comparison& test : comparisons_) {
            const bool is_of_other = !is_same_sum(test.high, sides[0]) && source_.depends_on(test.high, "threadIdx");
            if (!test.is_strict && is_same_sum(test.low, sides[1]) && is_of_other)
                return test_of_other(test, test.high, axis);
        }
        return std::nullopt;
    }

    /// As `t <= step` does for `t + step`, or a loop's `step <= width` where even the first thread then goes outside.
    [[nodiscard]] bool lets_in_one_too_many(const Comparison& test, const Axis& axis) const {
        const std::optional<std::int64_t> low = scene_.value_of(test.low);
        if (test.is_strict || !low || low != scene_.value_of(test.high)) return false;
        if (shares_variable(test.high, axis)) return axis.value == axis.extent;
        return storage_.kind == StorageKind::shared && !source_.depends_on(test.low, "threadIdx") &&
               scene_.with_thread({0, 0, 0}).value_of(axis.index) == axis.extent;
    }

    /// Its bound is the axis's length. That may be chance: a loop of doubling steps and one side of a matrix have
    /// bounds of their own.
    [[nodiscard]] bool could_be_meant_for(const Comparison& test, const Axis& axis) const {
        const auto scales_it_by_variable = [&](Code term) {
            const std::vector<Code> factors = split_at(bare(term), {"*"});
            return factors.size() == 2 && source_.variable(factors[0]) != nullptr &&
                   source_.variable(factors[1]) != nullptr &&
                   (same_code(factors[0], test.low) || same_code(factors[1], test.low));
        };
        const auto is_its_doubling = [&](const Counter& counter) {
            return counter.variable == source_.variable(test.low) && doubles(counter);
        };
        return std::ranges::none_of(access_.counters, is_its_doubling) &&
               (!is_flattened() ||
                std::ranges::none_of(split_at(source_.resolved(axis.index), {"+"}), scales_it_by_variable));
    }

    [[nodiscard]] bool shares_variable(Code code, const Axis& axis) const {
        std::vector<Code> index{axis.index};
        for (const Token& token : axis.index) {
            const Variable* variable = source_.variable(token);
            if (variable != nullptr) index.insert(index.end(), variable->passed.begin(), variable->passed.end());
        }
        return std::ranges::any_of(code, [&](const Token& token) {
            const Variable* variable = source_.variable(token);
            const bool is_own = variable != nullptr ? !variable->scope.empty() &&
                                                          std::ranges::count(access_.kernel->parameters, variable) == 0
                                                    : token.text.starts_with("threadIdx");
            return is_own && std::ranges::any_of(index, [&](Code part) { return has_any(part, {token.text}); });
        });
    }

    /// The index has an offset, and no comparison bounds any part of it on the side where it is outside.
    [[nodiscard]] bool is_open_at_edge(const Axis& axis) const {
        const auto could_close_it = [&](const Comparison& test) {
            const Code side = is_too_low(axis) ? test.high : test.low;
            const bool ends_offsets = !is_too_low(axis) && !source_.depends_on(side, "threadIdx");
            return !ends_offsets && shares_variable(side, axis);
        };
        return source_.depends_on(axis.index, "-") && std::ranges::none_of(comparisons_, could_close_it) &&
               !could_be_bounded_otherwise(axis);
    }

    /// By a later store, as in a clamp, or by a test that is no plain comparison of ints.
    [[nodiscard]] bool could_be_bounded_otherwise(const Axis& axis) const {
        const Variable* index = source_.variable(bare(axis.index));
        if (index != nullptr && index->definition().empty() && !index->assigned.empty()) return true;
        const auto is_opaque = [](const Token& token) {
            return token.is_any({"unsigned", "size_t", "==", "!="}) || (token.is_name() && (&token)[1].is("("));
        };
        return std::ranges::any_of(access_.tests, [&](const Test* test) {
            return shares_variable(test->condition, axis) && std::ranges::any_of(test->condition, is_opaque);
        });
    }

    /// Whether a test that governs the access has to do with a variable of the index.
    [[nodiscard]] bool is_tested_in_part(const Axis& axis) const {
        for (const Test* test : access_.tests) {
            for (const Code part : source_.sources_of(test->condition)) {
                if (shares_variable(part, axis)) return true;
            }
        }
        return false;
    }

    /// The only tests are of loops that all threads make alike, and the index is one of a matrix's two.
    [[nodiscard]] bool is_in_loop_over_tiles(const Axis& axis) const {
        const auto is_same_for_all = [&](const Test* test) {
            return test->is_loop() && !source_.depends_on(test->condition, "threadIdx");
        };
        return access_.axes.size() > 1 && axis.value && std::ranges::all_of(access_.tests, is_same_for_all);
    }

    [[nodiscard]] bool is_signed_char(Code index) const {
        const auto is_of_char = [&](const Token& token) {
            const Variable* variable = source_.variable(token);
            return variable != nullptr && has_any(variable->type, {"char"}) && !has_any(variable->type, {"unsigned"});
        };
        return std::ranges::any_of(source_.sources_of(index),
                                   [&](Code part) { return std::ranges::any_of(part, is_of_char); });
    }

    /// The function has the test that is needed, for the index or for all of it but a number.
    [[nodiscard]] std::optional<Clue> test_elsewhere(const Axis& axis) const {
        std::vector<const Test*> tests;
        for (const Test& test : access_.function->tests) {
            const bool lets_in = test.holds == (test.form != Test::Form::early_exit);
            if (lets_in && std::ranges::count(access_.tests, &test) == 0) tests.push_back(&test);
        }
        const std::vector<Code> terms = split_at(axis.index, {"+"});
        const bool has_number = terms.size() == 2 && terms[1].size() == 1 && terms[1][0].is_number();
        for (const Comparison& test : axis.value ? comparisons_in(tests, source_) : std::vector<Comparison>{}) {
            const std::int64_t slack = slack_of(test, axis).value_or(1);
            const bool is_of_part =
                has_number && is_same_sum(test.low, terms[0]) && scene_.value_of(terms[1]) == -slack;
            if (is_of_part || (slack == 0 && is_same_sum(test.low, axis.index)))
                return clue_at(Sign::test_elsewhere, test.written, axis);
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Clue> clue_to_unbounded_axis(const Axis& axis) const {
        const Code definition = source_.resolved(axis.index);
        if (is_too_low(axis) && axis.value >= INT8_MIN && is_signed_char(axis.index) && !has_any(definition, {"-"})) {
            return clue_at(Sign::signed_char_index, definition, axis);
        }
        const bool is_of_grid =
            source_.depends_on(axis.index, "blockIdx") || source_.depends_on(axis.index, "threadIdx");
        const bool is_computed = !source_.depends_on(axis.index, "[") && !source_.depends_on(axis.index, "min") &&
                                 !source_.depends_on(axis.index, "max") && !source_.depends_on(axis.index, "?");
        const bool is_untested = is_of_grid && is_computed && (!is_tested_in_part(axis) || is_in_loop_over_tiles(axis));
        const bool is_of_window = !axis.value || (!access_.counters.empty() && storage_.kind != StorageKind::shared);
        if (is_of_window && is_of_grid && is_computed && is_open_at_edge(axis)) {
            return clue_at(is_too_low(axis) ? Sign::untested_neighbour : Sign::untested_far_neighbour, definition,
                           axis);
        }
        if (is_too_low(axis))
            return axis.value ? std::optional(clue_at(Sign::negative_index, definition, axis)) : std::nullopt;

        if (auto clue = test_elsewhere(axis)) return clue;
        if (is_untested && storage_.kind != StorageKind::shared) return clue_at(Sign::untested_index, axis.index, axis);
        if (!axis.value) return std::nullopt;
        if (source_.depends_on(axis.index, "[") || source_.depends_on(axis.index, "atomic"))
            return clue_at(Sign::index_from_data, definition, axis);
        Clue clue = clue_at(Sign::index_beyond_tests, definition, axis);
        clue.other = values_in(axis.index);
        return clue;
    }

    /// "t = 3, step = 16". Empty for an index that is a single name.
    [[nodiscard]] std::string values_in(Code index) const {
        std::vector<std::string> values;
        for (const Token& token : is_plain_name(index) ? Code{} : index) {
            const std::optional<std::int64_t> value = token.is_name() ? scene_.value_of({&token, 1}) : std::nullopt;
            if (!value) continue;
            const std::string said = std::string(token.text) + " = " + std::to_string(*value);
            if (std::ranges::count(values, said) == 0) values.push_back(said);
        }
        return join(values, ", ");
    }

    const Storage& storage_;
    bool is_below_;
    const KernelLaunch& launch_;
    const Access& access_;
    const Scene& scene_;
    const Outline& source_;
    const Use& use_;
    std::vector<Comparison> comparisons_;
    std::vector<Comparison> late_;
};

}  // namespace

std::optional<Clue> clue_to_access(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    const bool is_outside = finding.cause == Cause::past_the_end || finding.cause == Cause::far_past_the_end ||
                            finding.cause == Cause::before_the_start;
    if (!is_outside || !subject.storage || !subject.element || !subject.actor || !subject.launch) return std::nullopt;
    if (element_count(subject.storage->shape) == 0) return std::nullopt;
    const std::optional<Access> access = access_at(finding.where, subject, *subject.actor, scene);
    return access ? AccessStudy(finding, *access).clue() : std::nullopt;
}

std::optional<Clue> clue_to_collision(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    if (finding.kind != FindingKind::race || finding.where != finding.related) return std::nullopt;
    if (!subject.storage || !subject.element || !subject.launch) return std::nullopt;
    for (const std::optional<Actor>& actor : {subject.actor, subject.second_actor}) {
        if (!actor || actor->action != Action::write) continue;
        const std::optional<Access> access = access_at(finding.where, subject, *actor, scene);
        if (!access || !access->element_in(access->scene)) continue;
        if (auto clue = AccessStudy(finding, *access).clue_to_spill()) return clue;
    }
    return std::nullopt;
}

}  // namespace kgrade::clues
