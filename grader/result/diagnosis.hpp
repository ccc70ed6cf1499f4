// What `analysis` makes of a wrong output. None of it bears on a verdict.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "system/stored_names.hpp"
#include "values/element.hpp"
#include "values/number.hpp"

namespace kgrade {

/// A comment names the fields of `Diagnosis` that its pattern fills in.
enum class Pattern {
    only_border,
    only_uneven_shapes,
    result_transposed,
    input_transposed,  ///< `input`
    inputs_transposed,
    axes_swapped,        ///< `input`, `axis_order`
    flipped_fully,       ///< `input`
    flipped_partly,      ///< `input`
    last_terms_missing,  ///< `size`, `terms`, `terms_summed`
    first_term_missing,  ///< `size`
    sizes_swapped,       ///< `size`, `other_size`, `arrays`
    first_block_only,    ///< `written`
    partial_tile_unwritten,
    grid_too_small,
};

constexpr auto stored_names(Pattern) {
    return std::array{
        "only_border",   "only_uneven_shapes", "result_transposed",      "input_transposed",   "inputs_transposed",
        "axes_swapped",  "flipped_fully",      "flipped_partly",         "last_terms_missing", "first_term_missing",
        "sizes_swapped", "first_block_only",   "partial_tile_unwritten", "grid_too_small"};
}

/// An array as the spec gives it.
struct DeclaredArray {
    std::string name;
    std::vector<std::string> extents;  ///< Expressions in the sizes.
};

/// A pattern that the errors fit exactly.
struct Diagnosis {
    Pattern pattern = Pattern::only_border;
    std::string input;                    ///< The one that is misread.
    std::vector<std::size_t> axis_order;  ///< In which its three axes are read.
    std::string size;                     ///< The one that is summed over, or that changed places with `other_size`.
    std::string other_size;
    std::int64_t terms = 0;  ///< The value of `size`.
    std::int64_t terms_summed = 0;
    std::vector<DeclaredArray> arrays;
    Shape written;  ///< The extents of the part that is written.
};

/// How a tile of an output stands. The values are the letters that results store.
enum class Mark : char { right = 'r', partly_wrong = 'p', wrong = 'w', unwritten = 'u', ignored = 'i' };

/// Rows of pixels, each 0xRRGGBB.
using Pixels = std::vector<std::vector<std::uint32_t>>;

/// An output seen from afar. Its last axis runs across, and the others, flattened, run down. In an image, rows and
/// columns are of pixels.
struct ErrorMap {
    std::uint64_t rows_per_mark = 1;
    std::uint64_t columns_per_mark = 1;
    std::vector<std::vector<Mark>> marks;
    std::vector<Number> got;  ///< Every element, where the output is small enough to print. Each then has its own mark.
    std::vector<Number> want;
    // Of an image: a colour for each mark.
    Pixels got_pixels;
    Pixels want_pixels;
};

}  // namespace kgrade
