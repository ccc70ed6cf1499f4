#include "clues/stray_index.hpp"

#include <algorithm>

namespace kgrade::clues {

bool is_below_array(const Finding& finding) {
    return finding.cause == Cause::before_the_start || finding.cause == Cause::far_past_the_end;
}

StrayIndex::StrayIndex(const Finding& finding, const Access& of_access, const Axis& of_axis)
    : access(of_access),
      axis(of_axis),
      storage(finding.subject.storage.value()),
      launch(finding.subject.launch.value()),
      scene(access.scene),
      source(scene.source()),
      is_too_low(axis.value ? *axis.value < 0 : is_below_array(finding)) {
    for (const Comparison& test : comparisons_in(access.tests, source))
        (test.comes_after(*access.use.name) ? late : comparisons).push_back(test);
}

bool StrayIndex::is_same_sum(Code one, Code other) const { return terms_of(one, source) == terms_of(other, source); }

std::vector<Comparison> StrayIndex::bounds_among(std::vector<Comparison> all) const {
    std::erase_if(all,
                  [&](const Comparison& one) { return !is_same_sum(is_too_low ? one.high : one.low, axis.index); });
    return all;
}

std::optional<std::int64_t> StrayIndex::slack_of(const Comparison& test) const {
    const std::optional<std::int64_t> limit = scene.value_of(is_too_low ? test.low : test.high);
    if (!limit) return std::nullopt;
    return (is_too_low ? -1 - *limit : *limit - axis.extent) + (test.is_strict ? 0 : 1);
}

bool StrayIndex::shares_variable(Code code, Code index) const {
    std::vector<Code> parts{index};
    for (const Token& token : index) {
        const Variable* variable = source.variable(token);
        if (variable != nullptr) parts.insert(parts.end(), variable->passed.begin(), variable->passed.end());
    }
    return std::ranges::any_of(code, [&](const Token& token) {
        const Variable* variable = source.variable(token);
        const bool is_own = variable != nullptr ? !variable->scope.empty() &&
                                                      std::ranges::count(access.kernel->parameters, variable) == 0
                                                : token.text.starts_with("threadIdx");
        return is_own && std::ranges::any_of(parts, [&](Code part) { return has_any(part, {token.text}); });
    });
}

bool StrayIndex::is_tested_in_part() const {
    for (const Test* test : access.tests) {
        for (const Code part : source.sources_of(test->condition)) {
            if (shares_variable(part, axis.index)) return true;
        }
    }
    return false;
}

Clue StrayIndex::clue_at(Sign sign, Code code) const {
    return {.sign = sign,
            .where = code.front().place(),
            .name = text_of(axis.index),
            .code = text_of(code),
            .value = axis.value.value_or(0),
            .bound = axis.extent};
}

Clue StrayIndex::off_by_one(const Comparison& test) const {
    Clue clue = clue_at(Sign::test_off_by_one, test.written);
    const Variable* bound = source.variable(bare(test.high));
    if (bound != nullptr && has_any(bound->definition(), {"min", "?"})) {
        clue.other = text_of(test.high) + " = " + text_of(bound->definition());
    }
    return clue;
}

}  // namespace kgrade::clues
