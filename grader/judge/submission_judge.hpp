#pragma once

#include <optional>
#include <vector>

#include "compile/builder.hpp"
#include "execution/hardware.hpp"
#include "execution/solve_caller.hpp"
#include "judge/outcome.hpp"
#include "judge/run_policy.hpp"
#include "judge/trusted_run.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// A submission part of the way through: built, and run on the emulator.
struct Examination {
    Submission submission;
    Result result;
    std::optional<Program> program;  ///< Empty when nothing more can be run.
    std::vector<Outcome> outcomes;
};

/// A scored result, and the runs that it was drawn from. `analysis` reads those to explain it.
struct Judgement {
    Result result;
    std::vector<Outcome> outcomes;  ///< They point to the judge's trials.
};

/// Judges submissions to one assignment. Once it has its trials, it serves many threads. A fault of the machine makes
/// that submission `not_graded`; only setting up throws.
class SubmissionJudge {
public:
    SubmissionJudge(Course course, const std::string& assignment, DeviceChoice device,
                    std::vector<fs::path> also_hidden = {});

    [[nodiscard]] const Course& course() const { return course_; }
    [[nodiscard]] const Assignment& assignment() const { return assignment_; }
    [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
    [[nodiscard]] const Hardware& hardware() const { return hardware_; }
    [[nodiscard]] const Builder& builder() const { return builder_; }
    [[nodiscard]] const Oracle& oracle() const { return oracle_; }
    [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }
    [[nodiscard]] SessionSetup session_setup(std::optional<Card> card) const;

    /// The trials come from judge/plan.hpp.
    void set_trials(std::vector<Trial> trials, RunPolicy policy);

    [[nodiscard]] Judgement examine(const Submission& submission) const;

    // The same in two steps, so that a batch can keep every core on the first while each card does the second.
    [[nodiscard]] Examination begin(Submission submission) const;
    [[nodiscard]] Judgement finish(Examination examination, std::size_t card = 0) const;

    /// Calls the course's own code once, on the emulator if there is no `card`. It needs no `set_trials`, and throws if
    /// the machine fails.
    [[nodiscard]] TrustedRun run_trusted(const Program& program, const Trial& trial, const std::optional<Card>& card,
                                         WantedOutputs wanted) const;

    /// Ends the workers that are kept between submissions. A card in exclusive mode has room for one process.
    void release_workers() const;

private:
    void fit_to_card();
    [[nodiscard]] std::vector<Outcome> outcomes_on(SolveCaller& stage, const std::vector<Outcome>& emulated) const;
    void run_on_card(Examination& examination, const Card& card) const;
    [[nodiscard]] std::optional<SpeedObstacle> speed_obstacle() const;

    Course course_;
    Assignment assignment_;
    Toolchain toolchain_;
    Hardware hardware_;
    std::vector<fs::path> hidden_;
    Builder builder_;
    Oracle oracle_;
    std::optional<Program> reference_;
    std::vector<Trial> trials_;
    RunPolicy policy_;
    std::vector<Notice> notices_;
};

}  // namespace kgrade
