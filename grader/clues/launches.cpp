// Why a launch or an allocation has a size that the runtime refuses, or that cannot do its work.
#include <algorithm>
#include <utility>

#include "clues/comparisons.hpp"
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
            std::vector<Code> sides = split_at(part, {"/"});
            if (sides.size() != 2 || !is_product(part) || scene.value_of(part) != 0) continue;
            sides[1] = split_at(sides[1], {"*"}).front();
            const Code division{part.data(), sides[1].data() + sides[1].size()};
            if (scene.value_of(division) != 0) continue;
            const std::int64_t dividend = scene.value_of(sides[0]).value_or(0);
            const bool rounds_up = has_any(scene.source().resolved(sides[0]), {"+"});
            if (dividend <= 0 || rounds_up) continue;
            return Clue{.sign = Sign::grid_rounds_down,
                        .where = part.front().place(),
                        .code = text_of(division),
                        .value = dividend,
                        .bound = scene.value_of(sides[1]).value_or(0)};
        }
    }
    return std::nullopt;
}

/// Where the grid is rounded up from the division, that counts groups such as vectors, and may be meant to round down.
std::optional<Clue> clue_to_empty_grid(Code grid, const Scene& scene) {
    for (const Code extent : scene.source().sources_of(grid)) {
        for (std::size_t at = 0; at < extent.size(); ++at) {
            const std::size_t after = at + extent[at].length;
            const std::vector<Code> terms = split_at(inside(extent[at]), {"+"});
            if (after >= extent.size() || !extent[after].is("/") || terms.size() < 2 || scene.value_of(terms[0]) != 0)
                continue;
            std::optional<Clue> clue = division_to_zero(terms[0], scene);
            if (!clue) continue;
            clue->sign = Sign::count_rounds_to_zero;
            return clue;
        }
    }
    return division_to_zero(grid, scene);
}

/// A kernel is given a buffer of the host's own, whose size has come to 0.
std::optional<Clue> clue_to_empty_buffer(const Finding& finding, const Function& kernel, const Scene& scene) {
    const Outline& source = scene.source();
    for (const Call* launch : source.launches_of(kernel)) {
        const Function* host = source.function_at(launch->name->place());
        for (std::size_t place = 0; host != nullptr && place < kernel.parameters.size(); ++place) {
            const Variable* parameter = kernel.parameters[place];
            const Variable* buffer = source.variable(launch->arguments[place]);
            if (parameter == nullptr || buffer == nullptr ||
                !has_any(source.line(finding.where), {parameter->name->text}))
                continue;
            for (const Call& call : host->calls) {
                if (!call.name->is("cudaMalloc") || call.arguments.size() != 2) continue;
                if (!has_any(call.arguments[0], {buffer->name->text}) || scene.value_of(call.arguments[1]) != 0)
                    continue;
                return division_to_zero(call.arguments[1], scene);
            }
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

/// Only if it is the part that follows the data that makes the block too large.
std::optional<Clue> clue_to_block(const Finding& finding, Code block, const Scene& scene) {
    const Outline& source = scene.source();
    std::int64_t fixed_part = 1;
    for (const Code extent : source.extents_of(block)) {
        if (follows_the_data(extent, source) || fixed_part > most_block_threads) continue;
        fixed_part *= std::clamp<std::int64_t>(scene.value_of(extent).value_or(1), 1, most_block_threads + 1);
    }
    const bool is_too_large = finding.subject.launch.value_or(KernelLaunch{}).block.volume() > most_block_threads;
    if (!is_too_large || fixed_part > most_block_threads || !follows_the_data(block, source)) return std::nullopt;
    return Clue{.sign = Sign::block_follows_data, .where = block.front().place(), .code = text_of(block)};
}

/// The second figure is worked out as a number of blocks is, and the first is fixed as a block is.
bool seem_swapped(Code grid, Code block, const Scene& scene) {
    const Outline& source = scene.source();
    if (grid.empty() || follows_the_data(grid, source)) return false;
    std::int64_t volume = 1;
    for (const Code extent : source.extents_of(grid)) {
        volume *= std::clamp<std::int64_t>(scene.value_of(extent).value_or(0), 0, most_block_threads + 1);
        if (volume > most_block_threads) return false;
    }
    if (volume <= 1) return false;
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
        if (test.is_loop()) continue;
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

/// The kernel counts threads along y, where the block has none, and the grid does not make up for that.
bool block_lacks_rows(const Function& kernel, const std::vector<Code>& grid, const std::vector<Code>& block,
                      const Scene& scene) {
    if (block.size() != 1 || has_any(kernel.body, {"gridDim.y"})) return false;
    if (!has_any(kernel.body, {"threadIdx.y"}) || !has_any(kernel.body, {"blockIdx.y"})) return false;
    const auto flattens_grid = [](Code statement) {
        return has_any(statement, {"blockIdx.y"}) && has_any(statement, {"gridDim.x"});
    };
    if (std::ranges::any_of(kernel.statements, flattens_grid)) return false;
    if (grid.size() == 1) return true;
    const std::vector<Code> sides = split_at(scene.source().resolved(grid[1]), {"/"});
    return sides.size() == 2 && scene.value_of(sides[1]).value_or(1) != 1;
}

/// A guard that lets an index go further than one block's `threads`, where only that coordinate of the block counts
/// in it. Empty if there is none.
Code guard_beyond_one_block(const std::string& coordinate, std::int64_t threads, const Function& kernel,
                            const Scene& scene) {
    const Outline& source = scene.source();
    std::vector<const Test*> guards;
    for (const Test& test : kernel.tests) {
        if (!test.is_loop()) guards.push_back(&test);
    }
    for (const Comparison& guard : comparisons_in(guards, source)) {
        if (!source.depends_on(guard.low, coordinate) || source.depends_on(guard.low, "blockIdx.x") ||
            source.depends_on(guard.low, "gridDim"))
            continue;
        const Variable* index = source.variable(bare(guard.low));
        if ((index == nullptr || !index->is_changed) && scene.value_of(guard.high).value_or(0) > threads)
            return guard.written;
    }
    return {};
}

/// The kernel's only launch has no figure for an axis that the kernel counts along.
std::optional<Clue> launch_lacks_axis(const Call& call, const Function& host, const Scene& scene) {
    const Outline& source = scene.source();
    const Function* kernel = source.function_named(call.name->text);
    const std::vector<Code> grid = source.extents_of(call.configuration[0]);
    const std::vector<Code> block = source.extents_of(call.configuration[1]);
    // A lone figure that has no known value may be a dim3, as from a function.
    const auto is_known = [&](const std::vector<Code>& figures) {
        return figures.size() > 1 || (figures.size() == 1 && scene.value_of(figures[0]));
    };
    if (kernel == nullptr || grid.empty() || !is_known(block) || source.launches_of(*kernel) != std::vector{&call})
        return std::nullopt;
    if (block_lacks_rows(*kernel, grid, block, scene))
        return Clue{Sign::block_lacks_axis, call.name->place(), "threadIdx.y", text_of(call.configuration[1])};
    // Launches in a loop may each take a strip.
    if (!is_known(grid) || std::ranges::any_of(host.tests_over(*call.name), &Test::is_loop)) return std::nullopt;
    constexpr std::string_view axes = "xyz";
    for (std::size_t axis = grid.size(); axis < axes.size(); ++axis) {
        const std::string coordinate = std::string("blockIdx.") + axes[axis];
        const std::optional<std::int64_t> threads = axis < block.size() ? scene.value_of(block[axis]) : 1;
        if (!threads) continue;
        const Code guard = guard_beyond_one_block(coordinate, *threads, *kernel, scene.in_call(*kernel, call));
        if (guard.empty()) continue;
        return Clue{Sign::grid_lacks_axis, call.name->place(), coordinate, text_of(call.configuration[0]),
                    text_of(guard)};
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
            // Under a test that may fail, it may be meant only for sizes that it does cover.
            const auto is_passed = [&](const Test* test) { return scene.truth_of(test->condition) == test->holds; };
            if (std::ranges::all_of(function->tests_over(*call.name), is_passed)) {
                if (std::optional<Clue> clue = launch_falls_short(call, scene)) slips.push_back({*clue, Reach::values});
            }
            if (std::optional<Clue> clue = launch_lacks_axis(call, *function, scene))
                slips.push_back({*clue, clue->sign == Sign::block_lacks_axis ? Reach::all : Reach::coverage});
            if (!seem_swapped(figures[0], figures[1], scene)) continue;
            slips.push_back(
                {{Sign::grid_and_block_swapped, call.name->place(), "", text_of(figures[1]), text_of(figures[0])},
                 Reach::all});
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
    if (finding.cause == Cause::kernel_null_pointer) return clue_to_empty_buffer(finding, *function, scene);
    const auto is_it = [&](const Call& call) {
        return call.configuration.size() > 1 && call.name->line == finding.where.line;
    };
    if (std::ranges::count_if(function->calls, is_it) != 1) return std::nullopt;
    const Call& launch = *std::ranges::find_if(function->calls, is_it);
    if (finding.cause == Cause::bad_block) return clue_to_block(finding, launch.configuration[1], scene);
    if (finding.cause == Cause::too_much_dynamic_shared && launch.configuration.size() > 2) {
        const Code bytes = source.resolved(launch.configuration[2]);
        if (!follows_the_data(bytes, source) || function != source.entry()) return std::nullopt;
        return Clue{.sign = Sign::shared_follows_data, .where = bytes.front().place(), .code = text_of(bytes)};
    }
    if (finding.cause != Cause::empty_grid && finding.cause != Cause::grid_too_large) return std::nullopt;
    if (auto overflow = scene.overflow_behind(launch.configuration[0])) return overflow;
    return finding.cause == Cause::empty_grid ? clue_to_empty_grid(launch.configuration[0], scene) : std::nullopt;
}

}  // namespace kgrade::clues
