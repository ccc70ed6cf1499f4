#include "analysis/unwritten_patterns.hpp"

#include <algorithm>
#include <functional>

namespace kgrade {
namespace {

/// An output whose written part is a box at its origin.
struct Corner {
    Shape shape;
    Shape written;
};

/// A kernel may cover an output by its axes, or by one flat index.
enum class Indexing { by_axes, flat };

bool is_written(Cell cell) { return cell == Cell::right || cell == Cell::wrong; }

std::optional<Corner> corner_of(const OutputDiff& diff, Indexing indexing) {
    Shape shape = diff.output->shape;
    if (indexing == Indexing::flat) shape = {static_cast<std::int64_t>(diff.cells.size())};
    Shape written(shape.size());
    for (std::size_t i = 0; i < diff.cells.size(); ++i) {
        if (!is_written(diff.cells[i])) continue;
        const Shape position = position_of(i, shape);
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            written[axis] = std::max(written[axis], position[axis] + 1);
    }
    for (std::size_t i = 0; i < diff.cells.size(); ++i) {
        if (diff.cells[i] != Cell::unwritten) continue;
        const bool is_in_box = std::ranges::equal(position_of(i, shape), written, std::less{});
        if (is_in_box) return std::nullopt;
    }
    return Corner{shape, written};
}

/// Empty unless every case has one. Cases with nothing written are passed over: their launch had no blocks.
std::vector<Corner> corners_of(std::span<const OutputDiff> cases, Indexing indexing) {
    std::vector<Corner> corners;
    for (const OutputDiff& diff : cases) {
        if (std::ranges::none_of(diff.cells, is_written)) continue;
        const std::optional<Corner> corner = corner_of(diff, indexing);
        if (!corner) return {};
        corners.push_back(*corner);
    }
    return corners;
}

/// How much of an extent a faulty grid covers with tiles of this length.
using Coverage = std::int64_t (*)(std::int64_t extent, std::int64_t tile);

std::int64_t covered_by_one_tile(std::int64_t extent, std::int64_t tile) { return std::min(extent, tile); }

std::int64_t covered_by_full_tiles(std::int64_t extent, std::int64_t tile) {
    return extent < tile ? extent : extent / tile * tile;
}

/// For each axis the least tile with which `coverage` gives what was written in every case.
std::optional<Shape> tile_that_fits(const std::vector<Corner>& corners, Coverage coverage) {
    constexpr std::int64_t longest_tile = 8192;
    Shape tile(corners[0].shape.size(), 1);
    for (std::size_t axis = 0; axis < tile.size(); ++axis) {
        const auto fits = [&](const Corner& corner) {
            return coverage(corner.shape[axis], tile[axis]) == corner.written[axis];
        };
        while (!std::all_of(corners.begin(), corners.end(), fits)) {
            if (++tile[axis] > longest_tile) return std::nullopt;
        }
    }
    return tile;
}

/// Whether it loses more than rounding the grid down could.
bool loses_most(const Corner& corner) {
    constexpr std::uint64_t least_elements_per_written = 4;
    return element_count(corner.shape) >= least_elements_per_written * element_count(corner.written);
}

std::optional<Diagnosis> explain_corners(const std::vector<Corner>& corners) {
    if (corners.size() < 2) return std::nullopt;
    const std::optional<Shape> one_tile = tile_that_fits(corners, covered_by_one_tile);
    if (one_tile && std::any_of(corners.begin(), corners.end(), loses_most)) {
        return Diagnosis{.pattern = Pattern::first_block_only, .written = *one_tile};
    }
    if (tile_that_fits(corners, covered_by_full_tiles)) return Diagnosis{Pattern::partial_tile_unwritten};
    return std::nullopt;
}

}  // namespace

std::optional<Diagnosis> unwritten_pattern(std::span<const OutputDiff> cases) {
    const std::vector<Corner> corners = corners_of(cases, Indexing::by_axes);
    if (std::optional<Diagnosis> found = explain_corners(corners)) return found;
    if (std::optional<Diagnosis> found = explain_corners(corners_of(cases, Indexing::flat))) return found;
    if (corners.empty()) return std::nullopt;
    return Diagnosis{Pattern::grid_too_small};
}

}  // namespace kgrade
