#include "compile/newer_card.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/live_code.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int architectures_of_cards[] = {60, 70, 75, 80, 86, 89, 90, 100, 120};
/// From here on each card has a target such as sm_90a, with instructions that later cards lack.
constexpr int first_with_own_target = 90;

/// For `__CUDA_ARCH__ >= 900`, alone or after a test of whether the macro is defined. 0 for any other condition.
std::int64_t least_architecture_of(std::string_view written) {
    constexpr std::int64_t macro_scale = 10;
    constexpr std::int64_t most_value = 9999;
    std::string squeezed(written);
    std::erase_if(squeezed, [](char letter) { return contains("() \t", {&letter, 1}); });
    std::string_view condition = squeezed;
    for (const char* test : {"defined__CUDA_ARCH__&&", "!defined__CUDA_ARCH__||"}) skip_prefix(condition, test);
    if (!skip_prefix(condition, "__CUDA_ARCH__>")) return 0;
    const bool inclusive = skip_prefix(condition, "=");
    const std::int64_t value = parse_integer(condition).value_or(0);
    if (value <= 0 || value > most_value) return 0;
    if (inclusive) return (value + macro_scale - 1) / macro_scale;
    for (const int architecture : architectures_of_cards) {
        if (architecture * macro_scale > value) return architecture;
    }
    return 0;
}

struct ArchitectureGuard {
    int line = 0;
    std::int64_t least_architecture = 0;
    bool has_else = false;
    bool else_gives_up = false;
};

std::optional<ArchitectureGuard> first_unmet_guard(std::string_view text, int built_for) {
    const std::string code = live_code(text);
    std::vector<ArchitectureGuard> open;
    int number = 0;
    for (const std::string_view line : split(code, '\n')) {
        ++number;
        const Directive directive = Directive::in(line);
        if (directive.name == "if" || directive.name == "ifdef" || directive.name == "ifndef") {
            open.push_back({.line = number, .least_architecture = least_architecture_of(directive.rest)});
        }
        if (open.empty()) continue;
        ArchitectureGuard& guard = open.back();
        if (directive.name == "else" || directive.name == "elif") guard.has_else = true;
        if (guard.has_else && contains_any(line, {"__trap(", "assert(0", "assert(false"})) guard.else_gives_up = true;
        if (directive.name != "endif") continue;
        if (guard.least_architecture > built_for && (!guard.has_else || guard.else_gives_up)) return guard;
        open.pop_back();
    }
    return std::nullopt;
}

}  // namespace

std::string architecture_name(int architecture) { return fmt::format("sm_{}", architecture); }

std::optional<std::string> architecture_that_mends(const Finding& error, int built_for, const std::vector<int>& known,
                                                   const std::function<bool(const std::string&)>& builds_for) {
    const std::string& message = evidence_of<Quote>(error).text;
    const bool syntax_error = message.starts_with("expected");
    if (error.cause != Cause::compiler_error || syntax_error) return std::nullopt;

    std::vector<int> candidates;
    for (const int architecture : architectures_of_cards) {
        const bool is_known = std::find(known.begin(), known.end(), architecture) != known.end();
        if (is_known && architecture >= built_for) candidates.push_back(architecture);
    }
    // The newest has all that the others have, so an ordinary slip costs one try.
    const auto fails_for = [&](int architecture) { return !builds_for(architecture_name(architecture)); };
    const auto newer = std::upper_bound(candidates.begin(), candidates.end(), built_for);
    if (newer != candidates.end() && !fails_for(candidates.back())) {
        return architecture_name(*std::partition_point(newer, candidates.end() - 1, fails_for));
    }
    // Only ptxas knows of a card's own instructions. Its other complaints, as of shared memory, have a better remedy.
    if (!contains_any(message, {".target", "supported"}) || error.where.line != 0) return std::nullopt;
    for (const int architecture : candidates) {
        const std::string name = architecture_name(architecture) + "a";
        if (architecture >= first_with_own_target && builds_for(name)) return name;
    }
    return std::nullopt;
}

std::optional<Finding> code_left_out(const Submission& submission, int built_for) {
    const auto in_file = [&](const std::string& file, std::string_view text) -> std::optional<Finding> {
        const std::optional<ArchitectureGuard> guard = first_unmet_guard(text, built_for);
        if (!guard) return std::nullopt;
        const NeededCard cards{.needed = architecture_name(static_cast<int>(guard->least_architecture)),
                               .built_for = architecture_name(built_for)};
        return Finding{.cause = Cause::code_for_newer_card, .evidence = cards, .where = {file, guard->line}};
    };
    std::optional<Finding> found = in_file(submission.built_name(), submission.text);
    for (const auto& [path, text] : submission.headers) {
        if (!found && !submission.supplied.contains(path)) found = in_file(path, text);
    }
    return found;
}

}  // namespace kgrade
