#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "analysis/diagnosis.hpp"
#include "system/text.hpp"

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

std::string explain_corners(const std::vector<Corner>& corners, const std::string& name) {
    if (corners.size() < 2) return {};
    const auto first = tile_that(corners, [](std::int64_t extent, std::int64_t written, std::int64_t tile) {
        return written == std::min(extent, tile);
    });
    // Rounding down loses less than a tile, so some case must have lost more.
    const bool loses_tiles = std::any_of(corners.begin(), corners.end(), [](const Corner& one) {
        return element_count(one.shape) >= 4 * element_count(one.written);
    });
    if (first && loses_tiles) {
        return fmt::format(
            "Only the first block's share is written: never more than the first {} elements of {}, whatever its size. "
            "Does the grid grow with the size, and does the index use blockIdx?",
            describe(*first), name);
    }
    const auto whole = tile_that(corners, [](std::int64_t extent, std::int64_t written, std::int64_t tile) {
        return written == (extent < tile ? extent : extent / tile * tile);
    });
    if (!whole) return {};
    return fmt::format(
        "The last partial tile is unwritten: {} is covered only in whole tiles. Round the grid up, as in (size + "
        "tile - 1) / tile, and guard the threads that fall outside.",
        name);
}

}  // namespace

std::string explain_gaps(std::span<const OutputDiff> cases) {
    if (cases.empty()) return {};
    const std::string& name = cases[0].output->name;
    const std::vector<Corner> corners = corners_of(cases, false);
    for (const std::vector<Corner>& view : {corners, corners_of(cases, true)}) {
        if (std::string found = explain_corners(view, name); !found.empty()) return found;
    }
    if (corners.empty()) return {};
    return fmt::format(
        "The written part of {} always starts at its first element and stops short, so the grid is too small along "
        "some axis. Check which size each of the grid's x, y and z comes from, and how much one block covers.",
        name);
}

}  // namespace kgrade
