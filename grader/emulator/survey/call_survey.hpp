// Counts what a call of `solve` asks of a card, at a shape that is too large to run. It has a call to itself, in which
// nothing is checked, so it can neither cause a finding nor hide one.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "emulator/reach/sketch.hpp"
#include "emulator/survey/launch_survey.hpp"

namespace kgrade::emulator {

class CallSurvey {
public:
    CallSurvey(Machine& machine, Sketches& sketches) : machine_(machine), sketches_(sketches) {}

    /// Throws Halt or Unsupported where it cannot tell what a card would do. The program must outlive the survey.
    void count_launch(const Program& program, const Launch& launch);
    /// Comes first, for every operation. A launch still needs `count_launch`.
    void count_operation(const Operation& operation);
    void count_download(const CopyToHost& copy);
    [[nodiscard]] const CallCounts& counts() const { return counts_; }

private:
    /// The launches of one kernel with one grid and block. Ever fewer of them are surveyed.
    struct Series {
        std::uint64_t launches = 0;
        std::size_t latest_surveyed = 0;  ///< Its place in the counts.
    };

    Machine& machine_;
    Sketches& sketches_;
    std::map<const Program*, SurveyedKernel> kernels_;
    std::map<std::tuple<const Program*, std::uint64_t, std::uint64_t>, Series> series_;
    CallCounts counts_;
};

}  // namespace kgrade::emulator
