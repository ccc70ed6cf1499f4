#include "judge/submission_judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/emulator.hpp"
#include "judge/case_judge.hpp"
#include "judge/output_findings.hpp"
#include "judge/record.hpp"
#include "problem/plan.hpp"
#include "result/score.hpp"
#include "result/staff_code_error.hpp"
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
        NotGraded not_graded{NotGraded::Reason::grader_fault, error.what()};
        if (const auto* fault = dynamic_cast<const StaffCodeFault*>(&error)) not_graded.finding = fault->finding;
        examination.result.not_graded = std::move(not_graded);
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
    if (hardware_.card_passed_over) notices_.push_back({Notice::Reason::card_passed_over, hardware_.why_no_card});
    if (landlock_version() == 0) notices_.push_back({Notice::Reason::no_landlock});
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

void SubmissionJudge::set_trials(std::vector<Trial> trials, RunPolicy policy) {
    trials_ = std::move(trials);
    policy_ = policy;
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
        if (!policy_.shrinks_to_fit) {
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
        notices_.push_back({.reason = Notice::Reason::smaller_shape,
                            .name = info.name,
                            .listed_sizes = assignment_.describe(trial.info.sizes),
                            .ran_sizes = assignment_.describe(info.sizes)});
        trial = seeded_trial(assignment_, oracle_, info, public_seed);
    }
}

std::optional<SpeedObstacle> SubmissionJudge::speed_obstacle() const {
    using Reason = SpeedObstacle::Reason;
    if (!policy_.earns_speed_points) return SpeedObstacle{Reason::not_a_listed_shape};
    if (hardware_.cards.empty()) return SpeedObstacle{Reason::no_gpu};
    if (!contains(hardware_.cards.front().name, course_.card))
        return SpeedObstacle{Reason::not_the_course_card, course_.card};
    if (!reference_) return SpeedObstacle{Reason::no_reference};
    return std::nullopt;
}

Judgement SubmissionJudge::examine(const Submission& submission) const { return finish(begin(submission)); }

Examination SubmissionJudge::begin(Submission submission) const {
    Examination examination{std::move(submission)};
    Result& result = examination.result;
    result.assignment = assignment_.name;
    result.file = examination.submission.name;
    result.source_digest = examination.submission.digest();
    result.device = hardware_.cards.empty() ? DeviceKind::emulator : DeviceKind::gpu;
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
            result.not_graded = {NotGraded::Reason::unsupported_call};
        if (!examination.program) {
            for (const Trial& trial : trials_) {
                const bool runs_here = trial.whole() || !hardware_.cards.empty();
                examination.outcomes.push_back({&trial, runs_here ? Status::failed : Status::launches_only});
            }
            return;
        }
        if (!policy_.emulates_before_card && !hardware_.cards.empty()) return;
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
    if (has_failed(emulated) && policy_.hurries_after_failure) runner.lose_patience();
    std::vector<Outcome> outcomes;
    for (const Trial& trial : trials_) {
        const bool timed = trial.info.scale == Scale::timed;
        if (timed && policy_.timed == TimedCases::even_if_wrong) {
            outcomes.push_back(runner.run(trial, Timed::even_if_wrong));
        } else if (!has_failed(emulated,
                               &trial)) {  // Its failures stand; running them again would only crash the card.
            const bool counts =
                policy_.timed == TimedCases::every_case || (timed && !has_failed(emulated) && !has_failed(outcomes));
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
            if (has_failed(outcomes) && stage.second_hand() && policy_.confirms_failures) continue;
            examination.outcomes.insert(examination.outcomes.end(), outcomes.begin(), outcomes.end());
            return;
        } catch (const MachineError&) {
            stage.restart();
            WorkerSession::forget_kept_worker();
            if (again) throw;
        }
    }
}

TrustedRun SubmissionJudge::run_trusted(const Program& program, const Trial& trial, const std::optional<Card>& card,
                                        WantedOutputs wanted) const {
    Descriptor lock;
    if (card) lock = lock_card(*card);
    SessionSetup setup = session_setup(card);
    setup.instruction_limit = std::max(setup.instruction_limit, static_cast<std::uint64_t>(20 * trial.flops));
    SolveCaller caller(setup, assignment_, program, nullptr);
    caller.arrange(trial.info.sizes, false);
    caller.load(trial.inputs);
    const CallResult call = caller.call_submission(CallMode::checked, assignment_.limits.timed_seconds);
    if (call.end != CallEnd::returned) return {.findings = call.seen.findings};

    TrustedRun run;
    Outcome outcome{.trial = &trial, .findings = call.seen.findings};
    for (const Expectation& output : trial.outputs) {
        run.checked_elements[output.name] = caller.fetch(output.name, output.indices);
        add_output_findings(outcome, output, run.checked_elements.at(output.name));
        if (wanted == WantedOutputs::all_elements) run.all_elements[output.name] = caller.fetch(output.name);
    }
    run.findings = std::move(outcome.findings);
    return run;
}

void SubmissionJudge::release_workers() const { WorkerSession::forget_kept_worker(); }

Judgement SubmissionJudge::finish(Examination examination, std::size_t card) const {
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

    record_outcomes(result, assignment_, examination.outcomes);
    if (!result.not_graded && result.cases.empty()) result.not_graded = {NotGraded::Reason::too_large_for_emulator};
    quote_source(result, examination.submission);
    score_result(result, assignment_);
    if (result.verdict == Verdict::not_graded && !result.not_graded) {
        result.not_graded = {hardware_.cards.empty() ? NotGraded::Reason::emulator_gap : NotGraded::Reason::grader_gap};
    }
    return {std::move(result), std::move(examination.outcomes)};
}

}  // namespace kgrade
