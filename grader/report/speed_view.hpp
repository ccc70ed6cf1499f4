// What is said about a result's estimate, its limits and its advice. The terminal and the pages only lay this out.
#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace kgrade {

struct AdviceView {
    Waste waste = Waste::scattered_loads;
    double gain = 0;
    SourceLine where;     ///< Empty when it is about the launch.
    std::string heading;  ///< "kernel.cu:15, to save about 60% of the time".
    std::string text;     ///< What the kernel does, and what to change.
    std::string idea;     ///< The ladder's way of doing that, as a sentence, or empty.
};

/// A row of the table that sets the student's work for each output beside the ladder's.
struct WorkRow {
    std::vector<std::string> cells;
    bool is_own = false;
    bool is_near = false;  ///< The student's own, or a rung next to it.
};

struct SpeedView {
    /// Empty, but for a stored next step, where the result has no estimate.
    explicit SpeedView(const Result& result);

    std::string card;                   ///< "H100".
    std::vector<std::string> estimate;  ///< The times, then the points. Empty where that card has timed it.
    std::string caveat;                 ///< How far to trust them.
    std::vector<std::string> limits;    ///< A sentence for each timed case.
    std::vector<AdviceView> advice;     ///< The largest gain first.
    std::string why_no_advice;          ///< Empty where there is some, or none is to be expected.
    std::vector<std::string> work_headings;
    std::vector<WorkRow> work;       ///< Slowest first.
    std::vector<std::string> ideas;  ///< Of every rung.
    std::string stored_next_step;    ///< Of a record from before there were estimates.
    bool wants_advice = false;       ///< It is right, and could earn more for speed.

    /// The first advice on one line, or empty.
    [[nodiscard]] std::string next_step() const;
};

/// To the nearest five, but never all of it.
int rough_percent(double share);

}  // namespace kgrade
