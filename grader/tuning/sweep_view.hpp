// One shape of a sweep in words and figures, as both the terminal and the page show it.
#pragma once

#include <string>
#include <vector>

#include "tuning/sweep.hpp"

namespace kgrade {

struct SweepRow {
    const Variant* variant = nullptr;
    bool starts_file = false;  ///< The file's name is shown above it.
    bool best = false;
    std::vector<std::string> cells;
    std::string mark;  ///< "best", "wrong [2]", or empty.
};

struct SweepView {
    std::string title;
    std::vector<std::string> headings;
    std::vector<SweepRow> rows;
    std::vector<std::string> notes;  ///< "[2] ...", for the marks' numbers.
    std::string best;                ///< A sentence, or empty.
    std::vector<std::string> baselines;
};

SweepView view_of(const Sweep& sweep, std::size_t shape);

}  // namespace kgrade
