// A sweep in words and figures, as both the terminal and the page show it.
#pragma once

#include "report/table.hpp"
#include "tuning/sweep.hpp"

namespace kgrade {

struct SweepRow {
    const Variant* variant = nullptr;
    Cells cells;
    bool best = false;
    std::string mark;  ///< "best", "WRONG [2]", or empty.
};

struct SweepTable {
    std::string title;
    Cells headings;
    std::vector<SweepRow> rows;
    std::vector<std::string> notes;  ///< What the marks' numbers stand for, from 1.
    std::string best;                ///< A sentence, or empty.
    std::vector<std::string> baselines;
};

SweepTable tabulate(const Sweep& sweep, std::size_t shape);

/// What the columns mean.
std::string legend_of(const Sweep& sweep);

/// "wrong", "cannot launch".
std::string_view name_of(Standing standing);

/// "guard_2d.cu BX=32 BY=8".
std::string label_of(const Variant& variant);

/// In the sweep's unit.
double rate_of(const Sweep& sweep, const SweptShape& shape, double milliseconds);

/// "32x8", without trailing ones.
std::string describe(Dim3 size);

}  // namespace kgrade
