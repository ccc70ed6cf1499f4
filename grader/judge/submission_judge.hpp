#pragma once

#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "estimate/card_description.hpp"
#include "judge/judge_parts.hpp"
#include "judge/outcome.hpp"
#include "judge/run_policy.hpp"
#include "judge/trusted_run.hpp"
#include "judge/unseen_values.hpp"

namespace kgrade {

struct DeviceRun;
class Rerun;

/// A submission part of the way through: built, and run on the emulator.
struct Examination {
    Submission submission;
    Result result;
    std::optional<Program> program;  ///< Empty when nothing more can be run.
    std::vector<Outcome> outcomes;
    bool course_at_fault = false;
    std::shared_ptr<const Rerun> rerun;  ///< If it has run on the emulator.
};

/// A scored result, and the runs that it was drawn from. `analysis` reads those to explain it.
struct Judgement {
    Result result;
    std::vector<Outcome> outcomes;  ///< They point to the judge's trials.
    bool course_at_fault = false;   ///< It is not graded because staff's code or data failed, and not the machine.
    std::shared_ptr<const Rerun> rerun;
};

/// Judges submissions to one assignment. Once it has its trials, it serves many threads. A fault of the machine makes
/// that submission `not_graded`; only setting up, or a reference that does not build, throws.
class SubmissionJudge {
public:
    explicit SubmissionJudge(JudgeParts parts) : parts_(std::move(parts)) {}
    /// With `find_judge_parts`.
    SubmissionJudge(Course course, const std::string& assignment_name, DeviceChoice device,
                    std::vector<fs::path> also_unreadable = {});

    [[nodiscard]] const Course& course() const { return parts_.course; }
    [[nodiscard]] const Problem& problem() const { return parts_.problem; }
    [[nodiscard]] const Assignment& assignment() const { return problem().assignment(); }
    [[nodiscard]] const StaffFiles& staff_files() const { return parts_.staff_files; }
    [[nodiscard]] const Toolchain& toolchain() const { return parts_.toolchain; }
    [[nodiscard]] const Hardware& hardware() const { return parts_.hardware; }
    [[nodiscard]] const ProgramBuilder& builder() const { return *parts_.builder; }
    [[nodiscard]] const std::vector<Trial>& trials() const { return trials_; }

    /// The trials come from `problem()`, and run in their order. Where there is a card, this starts the reference's
    /// build, which `finish` waits for.
    void set_trials(std::vector<Trial> trials, RunPolicy policy);
    /// From here on, timed cases are surveyed for an estimate on that card.
    void survey_for(const CardDescription& card) { surveyed_card_ = card; }

    [[nodiscard]] Judgement examine(const Submission& submission) const;

    // The same in two steps, so that a batch can keep every core on the first while each card does the second.
    [[nodiscard]] Examination begin(Submission submission) const;
    /// `card` is a place among the hardware's cards, if it has any.
    [[nodiscard]] Judgement finish(Examination examination, std::size_t card = 0) const;

    /// Calls the course's own code once, on the emulator if there is no `card`. It needs no `set_trials`, and throws if
    /// the machine fails.
    [[nodiscard]] TrustedRun run_trusted(const Program& program, const Trial& trial, const std::optional<Card>& card,
                                         WantedOutputs wanted) const;

    /// Ends the workers that are kept between submissions. A card in exclusive mode has room for one process.
    void release_workers() const { parts_.workers->release_all(); }

private:
    [[nodiscard]] bool has_card() const { return !hardware().cards.empty(); }
    [[nodiscard]] Result blank_result(const Submission& submission) const;
    [[nodiscard]] std::optional<SpeedObstacle> speed_obstacle() const;
    [[nodiscard]] SessionSetup session_setup(const std::optional<Card>& card) const;
    [[nodiscard]] DeviceRun device_run(const Program& program, const std::optional<Card>& card) const;
    [[nodiscard]] std::vector<Outcome> unbuilt_outcomes() const;
    void build_and_emulate(Examination& examination) const;
    void add_card_outcomes(Examination& examination, const Card& card) const;
    void locate_findings(Examination& examination) const;
    void complete_result(Examination& examination) const;

    JudgeParts parts_;
    std::shared_future<Program> reference_;  ///< Valid only where there is a card, and the course has one.
    std::vector<Trial> trials_;
    RunPolicy policy_;
    std::optional<CardDescription> surveyed_card_;
    std::unique_ptr<SharedDraws> draws_;  ///< If the policy shares them.
};

}  // namespace kgrade
