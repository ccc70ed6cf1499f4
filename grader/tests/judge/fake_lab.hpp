#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "fake_course.hpp"

namespace kgrade::testing {

// The cases of a lab, by their n. Their names are those of a FakeCourse's, and one more, "empty", has n=0.
constexpr int small_n = 13;
constexpr int large_n = 301;
constexpr int timed_n = 403;

/// A FakeCourse with other arguments than the sum's. One function is its oracle, and what an honest call does.
struct FakeLab : FakeCourse {
    /// `arguments` are the spec's, but for the size n.
    FakeLab(std::string arguments, const LabSolve& solve);

    /// Gives the inputs as bytes, as staff's generator does.
    bool has_generator = false;
    std::function<std::optional<std::string>(const Arrays& got)> checker;

    std::atomic<int> seeds_drawn = 0;  ///< By the generator.

    /// Examines a submission that does `spoil` after each honest call at this n.
    Result examine_at(int n, const std::function<void(FakeReply&)>& spoil);
};

}  // namespace kgrade::testing
