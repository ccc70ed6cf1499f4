// The references beside their libraries, and the card's ceilings.
#pragma once

#include <string>
#include <vector>

#include "device/card.hpp"
#include "result/result.hpp"
#include "spec/course.hpp"
#include "tuning/ceilings.hpp"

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

/// Why something is missing from the table.
struct BenchGap {
    enum class Reason {
        no_reference,
        no_timed_case,
        library_unbuilt,  ///< `error` says why `library` does not build.
        not_measured,     ///< At `shape`, something that was built did not run or was wrong, as `error` says.
    };

    Reason reason = Reason::no_reference;
    std::string assignment;
    std::string library;
    std::string shape;
    std::string error;
};

struct Bench {
    Card card;
    std::string toolkit;
    Ceilings ceilings;
    std::vector<BenchRow> rows;
    std::vector<BenchGap> gaps;

    /// Whether some row is `not_measured`.
    [[nodiscard]] bool faulted() const;
    /// Not if a reference or its library could not be timed.
    [[nodiscard]] bool meets_every_target() const;
};

/// Throws a MachineError where there is no usable GPU.
Bench run_bench(const Course& course, const std::vector<std::string>& assignments);

}  // namespace kgrade
