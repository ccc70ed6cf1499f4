// Why a launch or an allocation has a size that the runtime refuses, or that cannot do its work.
#include <algorithm>
#include <utility>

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

/// The indices that guards hold below the parameter. Empty if the kernel has any other use for it, as in a loop.
std::vector<Code> indices_bounded_by(const Variable* count, const Function& kernel, const Outline& source) {
    std::vector<Code> indices;
    for (const Test& test : kernel.tests) {
        if (test.form == Test::Form::loop) continue;
        for (const Code part : split_at(bare(test.condition), {"&&", "||"})) {
            const std::vector<Code> sides = split_at(bare(part), {"<", ">="});
            const bool is_new = sides.size() == 2 &&
                                std::ranges::none_of(indices, [&](Code one) { return one.data() == sides[0].data(); });
            if (is_new && source.variable(sides[1]) == count) indices.push_back(sides[0]);
        }
    }
    const auto uses =
        std::ranges::count_if(kernel.body, [&](const Token& one) { return source.variable(one) == count; });
    return std::cmp_equal(uses, indices.size()) ? indices : std::vector<Code>{};
}

/// A launch of a fixed size is given a number of blocks or groups, and even its last thread stays short of that.
std::optional<Clue> launch_falls_short(const Call& call, const Scene& scene) {
    const Outline& source = scene.source();
    const Function* kernel = source.function_named(call.name->text);
    if (kernel == nullptr || kernel->parameters.size() != call.arguments.size()) return std::nullopt;
    if (follows_the_data(call.configuration[0], source) || follows_the_data(call.configuration[1], source))
        return std::nullopt;
    const std::int64_t blocks = scene.value_of(call.configuration[0]).value_or(0);
    const std::int64_t threads = scene.value_of(call.configuration[1]).value_or(0);
    if (blocks < 1 || threads < 1 || !std::in_range<int>(blocks) || !std::in_range<int>(threads)) return std::nullopt;
    const KernelLaunch launch{.grid = {static_cast<std::uint32_t>(blocks), 1, 1},
                              .block = {static_cast<std::uint32_t>(threads), 1, 1}};
    const Scene last = scene.in_thread(*kernel, {&call}, launch,
                                       {.thread = {launch.block.x - 1, 0, 0}, .block = {launch.grid.x - 1, 0, 0}});
    for (std::size_t place = 0; place < call.arguments.size(); ++place) {
        const Code count = call.arguments[place];
        if (!follows_the_data(count, source) || !source.depends_on(count, "/")) continue;
        std::int64_t taken = 0;
        for (const Code index : indices_bounded_by(kernel->parameters[place], *kernel, source)) {
            const std::int64_t highest = last.value_of(index).value_or(-1);
            // Any other index may be the highest in another thread.
            if (highest < blocks * threads - 1) return std::nullopt;
            taken = std::max(taken, highest + 1);
        }
        const std::int64_t value = scene.value_of(count).value_or(0);
        if (taken == 0 || value <= taken) continue;
        return Clue{.sign = Sign::launch_falls_short,
                    .where = call.name->place(),
                    .name = std::string(call.name->text),
                    .code = text_of(count),
                    .value = value,
                    .bound = taken};
    }
    return std::nullopt;
}

}  // namespace

std::vector<Slip> slips_in_launches(const Scene& scene) {
    std::vector<Slip> slips;
    for (const Function* function : scene.source().used_functions()) {
        for (const Call& call : function->calls) {
            const std::vector<Code>& figures = call.configuration;
            if (figures.size() < 2) continue;
            if (function->tests_over(*call.name).empty()) {
                if (std::optional<Clue> clue = launch_falls_short(call, scene)) slips.push_back({*clue});
            }
            if (!seem_swapped(figures[0], figures[1], scene)) continue;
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
