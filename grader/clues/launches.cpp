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
            const bool rounds_up = has_any(scene.source().resolved(sides[0]), {"+"});
            if (dividend <= 0 || rounds_up) continue;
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

std::optional<Clue> clue_to_block(Code block, const Outline& source) {
    if (!follows_the_data(block, source)) return std::nullopt;
    return Clue{.sign = Sign::block_follows_data, .where = block.front().place(), .code = text_of(block)};
}

/// The second figure is worked out as a number of blocks is, and the first is fixed as a block is.
bool seem_swapped(Code grid, Code block, const Scene& scene) {
    const Outline& source = scene.source();
    if (grid.empty() || follows_the_data(grid, source) || scene.value_of(grid) == 1) return false;
    if (!follows_the_data(block, source) || !source.depends_on(block, "/")) return false;
    const auto is_capped_or_rounded = [&](Code part) {
        const Code after_division = {std::ranges::find(part, "/", &Token::text), part.end()};
        return has_any(part, {"min", "?"}) || has_any(after_division, {"*"});
    };
    const Variable* named = source.variable(bare(block));
    if (named != nullptr && named->definition().empty()) return false;
    return std::ranges::none_of(source.sources_of(block), is_capped_or_rounded);
}

}  // namespace

std::vector<Slip> slips_in_launches(const Scene& scene) {
    std::vector<Slip> slips;
    for (const Function* function : scene.source().used_functions()) {
        for (const Call& call : function->calls) {
            const std::vector<Code>& figures = call.configuration;
            if (figures.size() < 2 || !seem_swapped(figures[0], figures[1], scene)) continue;
            slips.push_back(
                {{Sign::grid_and_block_swapped, call.name->place(), "", text_of(figures[1]), text_of(figures[0])}});
        }
    }
    return slips;
}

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
    if (finding.cause == Cause::bad_block) return clue_to_block(launch.configuration[1], source);
    if (finding.cause != Cause::empty_grid && finding.cause != Cause::grid_too_large) return std::nullopt;
    if (auto overflow = scene.overflow_behind(launch.configuration[0])) return overflow;
    return finding.cause == Cause::empty_grid ? division_to_zero(launch.configuration[0], scene) : std::nullopt;
}

}  // namespace kgrade::clues
