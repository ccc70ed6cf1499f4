#include "analysis/error_map.hpp"

#include <algorithm>
#include <vector>

#include "system/arithmetic.hpp"
#include "values/image.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_mark_rows = 20;
constexpr std::size_t most_mark_columns = 80;
/// Along each side. Every result with a wrong image stores two of this size.
constexpr std::size_t most_kept_pixels = 96;
constexpr std::size_t most_printed_rows = 16;
constexpr std::size_t most_printed_columns = 20;

using Places = std::vector<std::size_t>;

/// The places in the output of the elements in the tile whose first is at row `top` and column `left`.
Places tile_at(const ImageExtents& extents, const ErrorMap& map, std::size_t top, std::size_t left) {
    const std::size_t right = std::min(left + map.columns_per_mark, extents.width);
    Places places;
    for (std::size_t row = top; row < std::min(top + map.rows_per_mark, extents.height); ++row) {
        const std::size_t start = row * extents.width;
        for (std::size_t i = (start + left) * extents.channels; i < (start + right) * extents.channels; ++i) {
            places.push_back(i);
        }
    }
    return places;
}

Mark mark_of(const OutputDiff& diff, const Places& tile) {
    const auto has = [&](Cell kind) {
        return std::ranges::any_of(tile, [&](std::size_t place) { return diff.cells[place] == kind; });
    };
    if (has(Cell::wrong)) return has(Cell::right) ? Mark::partly_wrong : Mark::wrong;
    if (has(Cell::unwritten)) return Mark::unwritten;
    return has(Cell::right) ? Mark::right : Mark::ignored;
}

/// The mean of the tile's pixels. Alpha is left out.
std::uint32_t colour_of(const Array& image, std::size_t channels, const Places& tile) {
    const std::size_t pixels = tile.size() / channels;
    std::uint32_t colour = 0;
    for (std::size_t part = 0; part < colour_channels; ++part) {
        const std::size_t channel = channels < colour_channels ? 0 : part;
        std::uint64_t sum = 0;
        for (std::size_t i = channel; i < tile.size(); i += channels)
            sum += brightness_of(image.type, image.at(tile[i]));
        colour = colour << 8 | static_cast<std::uint32_t>(sum / pixels);
    }
    return colour;
}

void add_pixels(ErrorMap& map, const OutputDiff& diff, const ImageExtents& extents) {
    const Array want = Array::from_values(diff.output->type, diff.output->shape, diff.output->want);
    for (std::size_t top = 0; top < extents.height; top += map.rows_per_mark) {
        map.got_pixels.emplace_back();
        map.want_pixels.emplace_back();
        for (std::size_t left = 0; left < extents.width; left += map.columns_per_mark) {
            const Places tile = tile_at(extents, map, top, left);
            map.got_pixels.back().push_back(colour_of(*diff.got, extents.channels, tile));
            map.want_pixels.back().push_back(colour_of(want, extents.channels, tile));
        }
    }
}

}  // namespace

std::optional<ErrorMap> error_map(const OutputDiff& diff, const Argument& output) {
    if (diff.cells.size() == 1) return std::nullopt;
    const Shape& shape = diff.output->shape;
    const Shape flattened{static_cast<std::int64_t>(diff.cells.size()) / shape.back(), shape.back()};
    const ImageExtents extents(output.image ? shape : flattened);

    ErrorMap map{.rows_per_mark = divide_up(extents.height, most_mark_rows),
                 .columns_per_mark = divide_up(extents.width, most_mark_columns)};
    if (output.image) {
        map.rows_per_mark = divide_up(std::max(extents.height, extents.width), most_kept_pixels);
        map.columns_per_mark = map.rows_per_mark;
        add_pixels(map, diff, extents);
    }
    for (std::size_t top = 0; top < extents.height; top += map.rows_per_mark) {
        std::vector<Mark>& marks = map.marks.emplace_back();
        for (std::size_t left = 0; left < extents.width; left += map.columns_per_mark) {
            marks.push_back(mark_of(diff, tile_at(extents, map, top, left)));
        }
    }
    if (extents.channels == 1 && extents.height <= most_printed_rows && extents.width <= most_printed_columns) {
        map.got = diff.got->numbers();
        map.want = diff.output->want;
    }
    return map;
}

}  // namespace kgrade
