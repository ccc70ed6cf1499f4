#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "values/array.hpp"
#include "values/number_text.hpp"

namespace kgrade {

struct CsvArray {
    Array array;                       ///< A matrix, in a type that holds each value exactly.
    std::vector<std::string> remarks;  ///< What was passed over, or may have been meant otherwise.
    WrittenDigits digits;
    /// Two columns that could also be one column with decimal commas.
    bool ambiguous = false;
};

/// A table of numbers as spreadsheets, numpy and pandas save it: any common separator and decimal mark, under any
/// titles and headings. The text's lines end in '\n'. Throws an InputError that gives the line.
CsvArray parse_csv_array(std::string_view decoded);

}  // namespace kgrade
