
#include <algorithm>
#include <optional>

#include "analysis/diagnosis.hpp"

namespace kgrade {
namespace {

/// An output whose written part is a box at its origin.
struct Corner {
    Shape shape;
    Shape written;
};

std::optional<Corner> corner_of(const OutputDiff& marked, const Shape& shape) {
    Corner corner{shape, Shape(shape.size())};
    for (std::size_t i = 0; i < marked.cells.size(); ++i) {
        if (marked.cells[i] == Cell::unwritten) continue;
        const Shape at = position_of(i, shape);
        for (std::size_t axis = 0; axis < at.size(); ++axis)
            corner.written[axis] = std::max(corner.written[axis], at[axis] + 1);
    }
    if (element_count(corner.written) + marked.count(Cell::unwritten) != marked.cells.size()) return std::nullopt;
    return corner;
}

/// Empty unless every case has one. Cases with nothing written are passed over: their launch had no blocks.
std::vector<Corner> corners_of(std::span<const OutputDiff> cases, bool flat) {
    std::vector<Corner> corners;
    for (const OutputDiff& marked : cases) {
        if (marked.count(Cell::unwritten) == marked.cells.size()) continue;
        const auto corner =
            corner_of(marked, flat ? Shape{static_cast<std::int64_t>(marked.cells.size())} : marked.output->shape);
        if (!corner) return {};
        corners.push_back(*corner);
    }
    return corners;
}

/// For each axis the least tile for which `fits(extent, written, tile)` holds in every case.
template <class Fits>
std::optional<Shape> tile_that(const std::vector<Corner>& corners, Fits fits) {
    Shape tile(corners[0].shape.size(), 1);
    for (std::size_t axis = 0; axis < tile.size(); ++axis) {
        const auto holds = [&](const Corner& corner) {
            return fits(corner.shape[axis], corner.written[axis], tile[axis]);
        };
        while (!std::all_of(corners.begin(), corners.end(), holds)) {
            if (++tile[axis] > 8192) return std::nullopt;
        }
    }
    return tile;
}

std::optional<Diagnosis> explain_corners(const std::vector<Corner>& corners) {
    if (corners.size() < 2) return {};
    const auto first = tile_that(corners, [](std::int64_t extent, std::int64_t written, std::int64_t tile) {
        return written == std::min(extent, tile);
    });
    // Rounding down loses less than a tile, so some case must have lost more.
    const bool loses_tiles = std::any_of(corners.begin(), corners.end(), [](const Corner& one) {
        return element_count(one.shape) >= 4 * element_count(one.written);
    });
    if (first && loses_tiles) {
        return Diagnosis{.pattern = Pattern::first_block_only, .numbers = *first};
    }
    const auto whole = tile_that(corners, [](std::int64_t extent, std::int64_t written, std::int64_t tile) {
        return written == (extent < tile ? extent : extent / tile * tile);
    });
    if (!whole) return {};
    return Diagnosis{Pattern::partial_tile_unwritten};
}

}  // namespace

std::optional<Diagnosis> unwritten_pattern(std::span<const OutputDiff> cases) {
    if (cases.empty()) return {};

    const std::vector<Corner> corners = corners_of(cases, false);
    for (const std::vector<Corner>& view : {corners, corners_of(cases, true)}) {
        if (auto found = explain_corners(view)) return found;
    }
    if (corners.empty()) return {};
    return Diagnosis{Pattern::grid_too_small};
}

}  // namespace kgrade
