// The references beside their libraries, and the card's ceilings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/course.hpp"
#include "tuning/stopwatch.hpp"

namespace kgrade {

struct BenchRow {
    std::string assignment;
    std::string shape;  ///< "4096x4096x4096", in the signature's order.
    Rate rate = Rate::bytes;
    std::string library;  ///< Its name.
    double target = 0;
    Timing reference;  ///< With no time where it did not run. Its ratio is to the library.
    double library_milliseconds = 0;
};

struct Bench {
    Card card;
    std::string toolkit;
    Ceilings ceilings;
    std::vector<BenchRow> rows;
    std::vector<std::string> notices;
    bool faulted = false;  ///< Something that was built did not run, or was wrong.
};

/// Throws a MachineError where there is no usable GPU.
Bench run_bench(const Course& course, const std::vector<std::string>& assignments);

std::string bench_report(const Bench& bench, bool colour);

}  // namespace kgrade
