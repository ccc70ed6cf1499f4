// What `analysis` makes of a wrong output. None of it bears on a verdict.
#pragma once

#include <string>
#include <vector>

#include "system/stored_names.hpp"
#include "values/element.hpp"

namespace kgrade {

enum class Pattern {
    only_border,
    only_uneven_shapes,
    result_transposed,
    input_transposed,  ///< `names`: the input.
    inputs_transposed,
    axes_swapped,        ///< `names`: the input. `numbers`: the order in which its axes are read.
    flipped_fully,       ///< `names`: the input.
    flipped_partly,      ///< `names`: the input.
    last_terms_missing,  ///< `names`: the size that is summed over. `numbers`: its value, and the terms that are there.
    first_term_missing,  ///< `names`: the size that is summed over.
    sizes_swapped,       ///< `names`: the two sizes, then each array as it is declared, such as "a[m][k]".
    first_block_only,    ///< `numbers`: the extents of what is written.
    partial_tile_unwritten,
    grid_too_small,
};

constexpr auto stored_names(Pattern) {
    return std::array{
        "only_border",   "only_uneven_shapes", "result_transposed",      "input_transposed",   "inputs_transposed",
        "axes_swapped",  "flipped_fully",      "flipped_partly",         "last_terms_missing", "first_term_missing",
        "sizes_swapped", "first_block_only",   "partial_tile_unwritten", "grid_too_small"};
}

/// A pattern that the errors fit exactly.
struct Diagnosis {
    Pattern pattern = Pattern::only_border;
    std::vector<std::string> names;
    std::vector<std::int64_t> numbers;
};

/// How a tile of an output stands. The values are the letters that results store.
enum class Mark : char { right = 'r', partly_wrong = 'p', wrong = 'w', unwritten = 'u' };

/// An output seen from afar. Its last axis runs across, and the others, flattened, run down.
struct ErrorMap {
    std::uint64_t rows_per_mark = 1;
    std::uint64_t columns_per_mark = 1;
    std::vector<std::vector<Mark>> marks;
    std::vector<double> got;  ///< Every element, where the output is small enough to print. Each then has its own mark.
    std::vector<double> want;
};

}  // namespace kgrade
