#include "judge/submission_judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/diagnosis.hpp"
#include "emulator/emulator.hpp"
#include "judge/case_judge.hpp"
#include "judge/record.hpp"
#include "problem/plan.hpp"
#include "result/score.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::vector<fs::path> joined(std::vector<fs::path> first, const std::vector<fs::path>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Whatever goes wrong here is not the student's doing.
template <class Step>
void guarded(Examination& examination, Step step) {
    try {
        step();
    } catch (const std::exception& error) {
        throw_if_interrupted();
        examination.result.not_graded_reason = error.what();
        examination.result.findings.clear();
        examination.outcomes.clear();
        examination.program.reset();
    }
}

bool has_failed(const std::vector<Outcome>& outcomes, const Trial* trial = nullptr) {
    return std::any_of(outcomes.begin(), outcomes.end(), [&](const Outcome& one) {
        return one.status == Status::failed && (trial == nullptr || one.trial == trial);
    });
}

/// Gives each place the student's own file name, and its text.
void quote_source(Result& result, const Submission& submission) {
    const auto rename = [&](SourceLine& where) {
        if (where.file == built_name) where.file = submission.name;
    };
    for (Finding& finding : result.findings) {
        rename(finding.where);
        rename(finding.related);
        finding.source = submission.line_text(finding.where);
        finding.related_source = submission.line_text(finding.related);
    }
    for (KernelProfile& profile : result.profiles) {
        for (LineCounts& line : profile.lines) rename(line.where);
    }
}

}  // namespace

SubmissionJudge::SubmissionJudge(Course course, const std::string& assignment, DeviceChoice device,
                                 std::vector<fs::path> also_hidden)
    : course_(std::move(course)),
      assignment_(course_.assignment(assignment)),
      toolchain_(Toolchain::find()),
      hardware_(choose_hardware(device, toolchain_, course_)),
      hidden_(joined(std::move(also_hidden), course_.secret_paths())),
      builder_(toolchain_, hardware_.architecture, hidden_),
      oracle_(toolchain_, assignment_, course_.oracle_file(assignment)) {
    if (hardware_.card_passed_over) notices_.push_back("This ran on the emulator: " + hardware_.why_no_card + ".");
    if (landlock_version() == 0)
        notices_.emplace_back("This kernel has no Landlock, so the submission and its compiler could read your files.");
}

SessionSetup SubmissionJudge::session_setup(std::optional<Card> card) const {
    double flops = 0;
    for (const Trial& trial : trials_) flops = std::max(flops, trial.whole() ? trial.flops : 0);
    const auto allows = [&](const char* library) {
        return std::count(assignment_.allowed_libraries.begin(), assignment_.allowed_libraries.end(), library) > 0;
    };
    const ProgramRules rules{static_cast<std::uint64_t>(assignment_.limits.device_memory_mb) << 20, allows("thrust"),
                             allows("cub")};
    // Enough for one thread to do all the work.
    const std::uint64_t instructions =
        std::max(EmulatorOptions{}.instruction_limit, static_cast<std::uint64_t>(20 * flops));
    return {std::move(card), course_.architecture, instructions, rules, hidden_};
}

void SubmissionJudge::set_trials(std::vector<Trial> trials, Purpose purpose) {
    trials_ = std::move(trials);
    purpose_ = purpose;
    if (hardware_.cards.empty()) return;
    fit_to_card();
    const fs::path reference = course_.reference_file(assignment_.name);
    if (!reference_ && fs::exists(reference)) reference_ = builder_.build_trusted(assignment_, reference);
}

void SubmissionJudge::fit_to_card() {
    const Card& card = hardware_.cards.front();
    // The rest is for the context, the display and the student's scratch.
    const std::uint64_t room = card.memory_bytes / 4 * 3;
    for (Trial& trial : trials_) {
        Case info = trial.info;
        if (memory_needed(assignment_, info.sizes) <= room) continue;
        if (purpose_ == Purpose::grade || purpose_ == Purpose::probe) {
            throw MachineError(fmt::format("the {} has too little memory for {}, which takes {} MB", card.name,
                                           assignment_.describe(info.sizes),
                                           memory_needed(assignment_, info.sizes) >> 20));
        }
        while (memory_needed(assignment_, info.sizes) > room) {
            auto& largest =
                *std::max_element(info.sizes.begin(), info.sizes.end(),
                                  [](const auto& left, const auto& right) { return left.second < right.second; });
            if (largest.second == 1)
                throw MachineError(fmt::format("the {} has too little memory for this assignment", card.name));
            largest.second /= 2;
        }
        notices_.push_back(fmt::format("This card is too small for {}, so {} ran at {}. Grading uses the full shape.",
                                       assignment_.describe(trial.info.sizes), info.name,
                                       assignment_.describe(info.sizes)));
        trial = seeded_trial(assignment_, oracle_, info, public_seed);
    }
}

std::string SubmissionJudge::speed_obstacle() const {
    if (purpose_ == Purpose::probe) return "only the assignment's own shapes earn speed points";
    if (hardware_.cards.empty()) return needs_a_gpu;
    if (!contains(hardware_.cards.front().name, course_.card))
        return fmt::format("it is graded on the {}", course_.card);
    return reference_ ? "" : "it is graded against the reference solution, which is not here";
}

Result SubmissionJudge::examine(const Submission& submission) const { return finish(begin(submission)); }

Examination SubmissionJudge::begin(Submission submission) const {
    Examination examination{std::move(submission)};
    Result& result = examination.result;
    result.assignment = assignment_.name;
    result.file = examination.submission.name;
    result.source_digest = examination.submission.digest();
    result.device = hardware_.cards.empty() ? "emulator" : "gpu";
    result.card = hardware_.cards.empty() ? fmt::format("sm_{}", course_.architecture) : hardware_.cards.front().name;
    result.toolkit = toolchain_.cuda_version;
    result.notices = notices_;
    result.speed_obstacle = speed_obstacle();
    result.rate = assignment_.work.rate;
    guarded(examination, [&] {
        Build build = builder_.build(assignment_, examination.submission);
        result.findings = std::move(build.findings);
        examination.program = std::move(build.program);
        if (has_kind(result.findings, FindingKind::unsupported))
            result.not_graded_reason = "solve can reach a CUDA call that kgrade does not support";
        if (!examination.program) {
            for (const Trial& trial : trials_) {
                const bool runs_here = trial.whole() || !hardware_.cards.empty();
                examination.outcomes.push_back({&trial, runs_here ? Status::failed : Status::launches_only});
            }
            return;
        }
        SolveCaller stage(session_setup(std::nullopt), assignment_, *examination.program, nullptr);
        CaseJudge runner(stage, assignment_, oracle_);
        for (const Trial& trial : trials_) {
            // The values make no difference to what a sample of a public shape can show.
            const bool repeat = trial.secret && !trial.whole() && !trial.info.hidden;
            examination.outcomes.push_back(repeat ? Outcome{&trial, Status::launches_only}
                                                  : runner.run(trial, Timed::no));
        }
    });
    return examination;
}

std::vector<Outcome> SubmissionJudge::outcomes_on(SolveCaller& stage, const std::vector<Outcome>& emulated) const {
    CaseJudge runner(stage, assignment_, oracle_);
    if (has_failed(emulated) && purpose_ != Purpose::sweep) runner.lose_patience();
    std::vector<Outcome> outcomes;
    for (const Trial& trial : trials_) {
        const bool timed = trial.info.scale == Scale::timed;
        if (timed && purpose_ == Purpose::sweep) {
            outcomes.push_back(runner.run(trial, Timed::even_if_wrong));
        } else if (!has_failed(emulated,
                               &trial)) {  // Its failures stand; running them again would only crash the card.
            const bool counts = purpose_ == Purpose::probe || (timed && !has_failed(emulated) && !has_failed(outcomes));
            outcomes.push_back(runner.run(trial, counts ? Timed::if_right : Timed::no));
        }
    }
    return outcomes;
}

void SubmissionJudge::run_on_card(Examination& examination, const Card& card) const {
    const Descriptor lock = lock_card(card);
    // Nobody is blamed on the word of a worker that another submission has used: trouble there is tried again on a new
    // one.
    for (bool again = false;; again = true) {
        if (again) WorkerSession::forget_kept_worker();
        SolveCaller stage(session_setup(card), assignment_, *examination.program, reference_ ? &*reference_ : nullptr);
        try {
            const std::vector<Outcome> outcomes = outcomes_on(stage, examination.outcomes);
            if (has_failed(outcomes) && stage.second_hand() && purpose_ != Purpose::sweep) continue;
            examination.outcomes.insert(examination.outcomes.end(), outcomes.begin(), outcomes.end());
            return;
        } catch (const MachineError&) {
            stage.restart();
            WorkerSession::forget_kept_worker();
            if (again) throw;
        }
    }
}

Result SubmissionJudge::finish(Examination examination, std::size_t card) const {
    guarded(examination, [&] {
        if (!examination.program) return;
        if (!hardware_.cards.empty()) run_on_card(examination, hardware_.cards.at(card));
        std::vector<Finding*> findings;
        for (Outcome& outcome : examination.outcomes) {
            for (Finding& finding : outcome.findings) findings.push_back(&finding);
        }
        builder_.locate(*examination.program, findings);
    });
    Result& result = examination.result;
    diagnose(examination.outcomes, assignment_, oracle_);
    record_outcomes(result, assignment_, std::move(examination.outcomes));
    if (result.not_graded_reason.empty() && result.cases.empty())
        result.not_graded_reason = "this shape is too large for the emulator; it needs a GPU";
    quote_source(result, examination.submission);
    score_result(result, assignment_);
    if (result.verdict == Verdict::not_graded && result.not_graded_reason.empty()) {
        result.not_graded_reason = hardware_.cards.empty() ? "it uses something that the emulator lacks"
                                                           : "it uses something that kgrade lacks";
    }
    return std::move(result);
}

}  // namespace kgrade
