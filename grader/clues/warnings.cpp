// What lies behind a compiler's warnings.
#include <algorithm>

#include "clues/messages.hpp"
#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

constexpr Phrase warning_phrases[] = {
    {"is used before its value is set", Sign::used_before_set},
    {"cannot be directly written in a host function", Sign::symbol_used_by_host},
    {"cannot be directly read in a host function", Sign::symbol_used_by_host},
    {"missing return statement", Sign::missing_return},
    {"pointless comparison of unsigned integer", Sign::unsigned_never_negative},
    {"may have been intended", Sign::assignment_as_test},
    {"expression has no effect", Sign::no_effect},
    {"subscript out of range", Sign::undefined_by_warning},
    {"division by zero", Sign::undefined_by_warning},
    {"integer operation result is out of range", Sign::undefined_by_warning},
    {"shift count is", Sign::undefined_by_warning},
    {"returning pointer to local variable", Sign::undefined_by_warning},
};

std::optional<Clue> clue_to_named_variable(const Finding& warning, const Function& function, const Outline& source) {
    const std::string& words = words_of(warning);
    const Code line = source.line(warning.where);
    const auto named = std::ranges::find(line, quoted_name(warning), &Token::text);
    const Variable* variable = named == line.end() ? nullptr : source.variable(*named);
    if (variable == nullptr) return std::nullopt;
    const bool is_idle = contains(words, "never referenced") && function.is_kernel && variable->has_initialiser;
    if (is_idle || contains(words, "set but never used"))
        return Clue{Sign::value_never_used, warning.where, quoted_name(warning)};
    const bool is_buffer = variable->stars == 1 && variable->extents.empty() && &function == source.entry();
    if (!is_buffer || !contains(words, "is used before its value is set")) return std::nullopt;
    return Clue{Sign::used_before_allocated, warning.where, quoted_name(warning)};
}

/// Of "expression has no effect", in the head of an `if` or a loop.
std::optional<Clue> idle_part_of_test(const SourceLine& where, const Function& function) {
    for (const Test& test : function.tests) {
        if (test.condition.empty() || test.governed.empty() || test.condition[0].line != where.line) continue;
        if (split_at(test.condition, {","}).size() > 1)
            return Clue{Sign::comma_in_test, where, "", text_of(test.condition)};
        const std::vector<Code> parts = split_at(inside(test.governed[0]), {";"});
        if (parts.size() == 3 && parts[2].size() == 3 && parts[2][1].is_any({"+", "-", "*", "/", "<<", ">>"})) {
            return Clue{Sign::step_without_store, where, text_of(parts[2].first(1)), text_of(parts[2])};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Clue> clue_to_warning(const Finding& finding, const Outline& source) {
    if (finding.cause != Cause::compiler_warning) return std::nullopt;
    const Function* function = source.function_at(finding.where);
    if (auto clue = function == nullptr ? std::nullopt : clue_to_named_variable(finding, *function, source))
        return clue;
    std::optional<Clue> clue = clue_by_phrase(finding, warning_phrases);
    if (!clue || clue->sign != Sign::no_effect) return clue;
    if (auto part = function == nullptr ? std::nullopt : idle_part_of_test(finding.where, *function)) return part;
    const Code line = source.line(finding.where);
    for (std::size_t at = 1; at < line.size(); ++at) {
        const bool is_bare_list = line[at].is("(") && line[at - 1].is_any({"=", "<<<", ","});
        if (is_bare_list && split_at(inside(line[at]), {","}).size() > 1) {
            return Clue{
                .sign = Sign::comma_for_dim3, .where = finding.where, .code = text_of({&line[at], line[at].length})};
        }
        if (line[at].is("[") && split_at(inside(line[at]), {","}).size() > 1)
            return Clue{Sign::comma_in_index, finding.where, "", text_of(inside(line[at]))};
        if (line[at].is(";") && line[at - 1].is_any({"__syncthreads", "__syncwarp", "cudaDeviceSynchronize"})) {
            return Clue{Sign::call_without_parentheses, finding.where, std::string(line[at - 1].text)};
        }
    }
    return clue;
}

}  // namespace kgrade::clues
