// Why a launch or an allocation has a size that the runtime refuses.
#include <algorithm>

#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

/// A division of whole numbers, among all that goes into `code`, that leaves 0 of something.
std::optional<Clue> division_to_zero(Code code, const Scene& scene) {
    std::vector<Code> pending = scene.source().sources_of(code);
    while (!pending.empty()) {
        const Code expression = pending.back();
        pending.pop_back();
        for (const Code part : split_at(expression, {","})) {
            for (std::size_t at = 0; at < part.size(); at += part[at].length) {
                if (part[at].length > 1) pending.push_back(inside(part[at]));
            }
            const std::vector<Code> sides = split_at(part, {"/"});
            if (sides.size() != 2 || !is_product(part) || scene.value_of(part) != 0) continue;
            const std::int64_t dividend = scene.value_of(sides[0]).value_or(0);
            if (dividend <= 0) continue;
            return Clue{.sign = Sign::grid_rounds_down,
                        .where = part.front().place(),
                        .code = text_of(part),
                        .value = dividend,
                        .bound = scene.value_of(sides[1]).value_or(0)};
        }
    }
    return std::nullopt;
}

bool follows_the_data(Code code, const Outline& source) {
    const auto is_parameter = [&](const Token& token) {
        const Variable* variable = source.variable(token);
        return variable != nullptr && variable->is_parameter;
    };
    return std::ranges::any_of(source.sources_of(code),
                               [&](Code part) { return std::ranges::any_of(part, is_parameter); });
}

std::optional<Clue> clue_to_block(const Call& launch, const Finding& finding, const Outline& source) {
    const Code grid = launch.configuration[0];
    const Code block = launch.configuration[1];
    if (block.empty() || !follows_the_data(block, source)) return std::nullopt;
    const bool are_swapped = finding.subject.launch.value_or(KernelLaunch{}).grid.volume() > 1 &&
                             !follows_the_data(grid, source) && source.depends_on(block, "/");
    return Clue{.sign = are_swapped ? Sign::grid_and_block_swapped : Sign::block_follows_data,
                .where = block.front().place(),
                .code = text_of(block),
                .other = text_of(grid)};
}

}  // namespace

std::optional<Clue> clue_to_launch(const Finding& finding, const Scene& scene) {
    const Outline& source = scene.source();
    const Function* function = source.function_at(finding.where);
    if (function == nullptr) return std::nullopt;
    if (finding.cause == Cause::device_memory_limit || finding.cause == Cause::transfer_overrun) {
        return scene.overflow_behind(source.line(finding.where));
    }
    const auto is_it = [&](const Call& call) {
        return call.configuration.size() > 1 && call.name->line == finding.where.line;
    };
    if (std::ranges::count_if(function->calls, is_it) != 1) return std::nullopt;
    const Call& launch = *std::ranges::find_if(function->calls, is_it);
    if (finding.cause == Cause::bad_block) return clue_to_block(launch, finding, source);
    if (finding.cause != Cause::empty_grid && finding.cause != Cause::grid_too_large) return std::nullopt;
    if (auto overflow = scene.overflow_behind(launch.configuration[0])) return overflow;
    return finding.cause == Cause::empty_grid ? division_to_zero(launch.configuration[0], scene) : std::nullopt;
}

}  // namespace kgrade::clues
