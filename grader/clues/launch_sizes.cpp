// An index that is outside because the block or the grid is longer than the array.
#include <algorithm>

#include "clues/stray_index.hpp"

namespace kgrade::clues {
namespace {

bool counts_across_grid(Code index) {
    return has_any(index, {"blockIdx.x", "blockIdx.y", "blockIdx.z"}) && !has_any(index, {"[", "%", "-", "&"});
}

std::optional<Clue> clue_to_shared_axis(const StrayIndex& stray) {
    if (stray.axis.extent == 0) return std::nullopt;
    const Code index = stray.source.resolved(stray.axis.index);
    if (counts_across_grid(index)) return stray.clue_at(Sign::grid_index_in_shared, index);
    if (!is_plain_name(index) || !index[0].text.starts_with("threadIdx.")) return std::nullopt;
    const auto is_just_too_wide = [&](const Comparison& test) { return !test.is_strict && stray.slack_of(test) == 1; };
    if (std::ranges::any_of(stray.bounds_among(stray.comparisons), is_just_too_wide)) return std::nullopt;
    const Access& access = stray.access;
    Clue clue = stray.clue_at(Sign::block_larger_than_array, {access.array->name, 1});
    clue.name = index[0].text.back();
    clue.value = stray.scene.built_in("blockDim." + clue.name).value_or(0);
    if (has_any(access.array->type, {"extern"}) && access.launches.size() == 1) {
        const std::vector<Code>& figures = access.launches[0]->configuration;
        if (figures.size() > 2) clue.other = text_of(stray.source.resolved(figures[2]));
    }
    return clue;
}

/// No test bounds the index, and the array's length has to do with the launch and not with the data.
std::optional<Clue> clue_to_buffer_of_blocks(const StrayIndex& stray) {
    const Outline& source = stray.source;
    const Storage& storage = stray.storage;
    const auto tests_block = [&](const Comparison& test) { return source.depends_on(test.written, "blockIdx"); };
    if (stray.is_tested_in_part() || std::ranges::any_of(stray.comparisons, tests_block)) return std::nullopt;
    const Argument* argument = stray.scene.argument_behind(*stray.access.array, *stray.access.kernel);
    const bool is_fixed = argument != nullptr && argument->has_fixed_shape();
    const bool is_own = storage.kind == StorageKind::allocation;
    const Code index = source.resolved(stray.axis.index);
    Clue clue = stray.clue_at(Sign::grid_larger_than_buffer, index);
    clue.value = stray.launch.grid.x;
    if (is_plain_name(index) && index[0].is("blockIdx.x") && (is_own || is_fixed)) {
        if (storage.made_at.line != 0) clue.where = storage.made_at;
        return clue;
    }
    if (is_plain_name(index) && index[0].text.starts_with("blockIdx.") && storage.kind == StorageKind::argument) {
        clue.sign = Sign::grid_longer_than_axis;
        clue.other = index[0].text.back();
        clue.value = stray.scene.built_in("gridDim." + clue.other).value_or(0);
        return clue;
    }
    if (!counts_across_grid(index) || !source.depends_on(index, "threadIdx")) return std::nullopt;
    const auto picks_one = [&](const Test* test) { return has_any(test->condition, {"=="}); };
    const bool is_for_blocks =
        is_own && stray.axis.extent == stray.launch.grid.x && std::ranges::any_of(stray.access.tests, picks_one);
    if (!is_for_blocks && !(is_fixed && stray.axis.extent == stray.launch.block.x)) return std::nullopt;
    clue.sign = is_for_blocks ? Sign::thread_index_for_blocks : Sign::grid_index_in_fixed_array;
    return clue;
}

}  // namespace

std::optional<Clue> clue_to_launch_size(const StrayIndex& stray) {
    if (!stray.axis.is_outside()) return std::nullopt;
    return stray.storage.kind == StorageKind::shared ? clue_to_shared_axis(stray) : clue_to_buffer_of_blocks(stray);
}

}  // namespace kgrade::clues
