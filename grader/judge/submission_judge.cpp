#include "judge/submission_judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <system_error>

#include "clues/clues.hpp"
#include "emulator/emulator.hpp"
#include "judge/card_fit.hpp"
#include "judge/device_runs.hpp"
#include "judge/gather.hpp"
#include "judge/output_check.hpp"
#include "judge/rerun.hpp"
#include "judge/source_faults.hpp"
#include "judge/source_quotes.hpp"
#include "judge/surveys.hpp"
#include "result/score.hpp"
#include "result/staff_code_error.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// What trusted code leaves in an element that does not matter, such as poison, is no answer to keep in a dataset.
void fill_ignored_from_oracle(Array& checked, const Expectation& output) {
    if (output.ignored.empty()) return;
    std::vector<Number> values = checked.numbers();
    for (std::size_t place = 0; place < values.size(); ++place) {
        if (!output.matters(place)) values[place] = output.want[place];
    }
    checked = Array::from_values(checked.type, checked.shape, values);
}

/// Whatever was thrown is not the student's doing, so nothing that was found is held against them.
void leave_ungraded(Examination& examination, const std::exception& error) {
    throw_if_interrupted();
    NotGraded not_graded{.reason = NotGraded::Reason::grader_fault, .error = error.what()};
    if (const auto* fault = dynamic_cast<const StaffCodeFault*>(&error)) not_graded.finding = fault->finding;
    examination.result.not_graded = std::move(not_graded);
    examination.course_at_fault = dynamic_cast<const InputError*>(&error) != nullptr;
    examination.result.findings.clear();
    examination.outcomes.clear();
    examination.program.reset();
    examination.rerun.reset();
}

/// They are named as a finding's would be.
void name_requested_allocations(Examination& examination, const ProgramBuilder& builder) {
    std::map<std::uint64_t, Storage> named;
    for (Outcome& outcome : examination.outcomes) {
        for (WarpRequest& request : outcome.warp_requests) {
            const std::uint64_t site = request.storage.host_site;
            if (site == 0) continue;
            if (!named.contains(site)) {
                Finding about{.subject = {.storage = request.storage}};
                builder.locate(examination.program.value(), {&about});
                quote_source(about, examination.submission);
                named[site] = about.subject.storage.value();
            }
            request.storage.name = named[site].name;
            request.storage.made_at = named[site].made_at;
        }
    }
}

ProgramRules rules_of(const Assignment& assignment) {
    const std::vector<std::string>& libraries = assignment.allowed_libraries;
    const auto allows = [&](const char* library) {
        return std::find(libraries.begin(), libraries.end(), library) != libraries.end();
    };
    return {
        .scratch_bytes = static_cast<std::uint64_t>(assignment.limits.device_memory_mb) * mebibyte,
        .allow_thrust = allows("thrust"),
        .allow_cub = allows("cub"),
    };
}

/// Raises the emulator's limit to what one thread needs to do all of the trial's work.
void make_room_for(const Trial& trial, SessionSetup& setup) {
    constexpr double instructions_per_flop = 20;
    const auto needed = static_cast<std::uint64_t>(instructions_per_flop * trial.flops);
    setup.instruction_limit = std::max(setup.instruction_limit, needed);
}

}  // namespace

SubmissionJudge::SubmissionJudge(Course course, const std::string& assignment_name, DeviceChoice device,
                                 std::vector<fs::path> also_unreadable)
    : SubmissionJudge(find_judge_parts(std::move(course), assignment_name, device, std::move(also_unreadable))) {}

void SubmissionJudge::set_trials(std::vector<Trial> trials, RunPolicy policy) {
    trials_ = std::move(trials);
    policy_ = policy;
    draws_ = policy.shares_draws ? std::make_unique<SharedDraws>() : nullptr;
    fit_to_card(trials_, parts_, policy_);

    const fs::path file = course().reference_file(assignment().name);
    if (reference_.valid() || !has_card() || !fs::exists(file)) return;
    try {
        reference_ = std::async(std::launch::async, [builder = parts_.builder, assignment = assignment(), file] {
            return builder->build_trusted(assignment, file);
        });
    } catch (const std::system_error& error) {
        throw_thread_refused(error.code().message());
    }
}

Judgement SubmissionJudge::examine(const Submission& submission) const { return finish(begin(submission)); }

Examination SubmissionJudge::begin(Submission submission) const {
    Examination examination{.submission = std::move(submission)};
    examination.result = blank_result(examination.submission);
    try {
        build_and_emulate(examination);
    } catch (const std::exception& error) {
        leave_ungraded(examination, error);
    }
    return examination;
}

Judgement SubmissionJudge::finish(Examination examination, std::size_t card) const {
    // A reference that does not build is no one submission's trouble, so its error leaves here.
    if (reference_.valid()) reference_.get();
    if (examination.program) {
        try {
            if (has_card()) add_card_outcomes(examination, hardware().cards.at(card));
            locate_findings(examination);
        } catch (const std::exception& error) {
            leave_ungraded(examination, error);
        }
    }
    complete_result(examination);
    return {.result = std::move(examination.result),
            .outcomes = std::move(examination.outcomes),
            .course_at_fault = examination.course_at_fault,
            .rerun = std::move(examination.rerun)};
}

TrustedRun SubmissionJudge::run_trusted(const Program& program, const Trial& trial, const std::optional<Card>& card,
                                        WantedOutputs wanted) const {
    Descriptor reservation;
    if (card) reservation = parts_.workers->machine().reserve(*card);
    SessionSetup setup = session_setup(card);
    make_room_for(trial, setup);
    SolveCaller caller(*parts_.workers, setup, assignment(), {.submission = &program});
    caller.arrange(trial, BufferSet::submission_only);
    const CallResult call = caller.call_submission(trial.inputs, CallMode::checked, assignment().limits.timed_seconds);
    if (call.end != CallEnd::returned) return {.findings = call.seen.findings};

    Outcome outcome{.trial = &trial, .findings = call.seen.findings};
    OutputCheck outputs(caller, trial);
    outputs.fetch();
    outputs.add_findings(outcome);
    TrustedRun run{.findings = std::move(outcome.findings), .checked_elements = std::move(outputs).fetched()};
    for (const Expectation& output : trial.outputs) {
        Array& checked = run.checked_elements.at(output.name);
        fill_ignored_from_oracle(checked, output);
        if (wanted != WantedOutputs::all_elements) continue;
        run.all_elements[output.name] = output.indices.empty() ? checked : caller.fetch(output.name);
    }
    return run;
}

Result SubmissionJudge::blank_result(const Submission& submission) const {
    Result result{
        .assignment = assignment().name,
        .file = submission.name,
        .source_digest = submission.digest(),
        .device = DeviceKind::emulator,
        .card = fmt::format("sm_{}", hardware().architecture),
        .toolkit = toolchain().cuda_version,
        .notices = parts_.notices,
        .speed_obstacle = speed_obstacle(),
        .rate = assignment().work.rate,
    };
    if (has_card()) {
        result.device = DeviceKind::gpu;
        result.card = hardware().cards.front().name;
    }
    return result;
}

std::optional<SpeedObstacle> SubmissionJudge::speed_obstacle() const {
    using Reason = SpeedObstacle::Reason;
    if (!policy_.earns_speed_points) return SpeedObstacle{Reason::not_a_listed_shape};
    if (!has_card()) return SpeedObstacle{Reason::no_gpu};
    if (!contains(hardware().cards.front().name, course().card)) {
        return SpeedObstacle{.reason = Reason::not_the_course_card, .card = course().card};
    }
    if (!reference_.valid()) return SpeedObstacle{Reason::no_reference};
    return std::nullopt;
}

SessionSetup SubmissionJudge::session_setup(const std::optional<Card>& card) const {
    SessionSetup setup{
        .card = card,
        .model = hardware().model,
        .instruction_limit = EmulatorOptions{}.instruction_limit,
        .rules = rules_of(assignment()),
        .unreadable = parts_.unreadable,
    };
    for (const Trial& trial : trials_) {
        if (trial.is_small()) make_room_for(trial, setup);
    }
    return setup;
}

DeviceRun SubmissionJudge::device_run(const Program& program, const std::optional<Card>& card) const {
    SolvePrograms programs{.submission = &program};
    if (card && reference_.valid()) programs.reference = &reference_.get();
    return {
        .problem = problem(),
        .trials = trials_,
        .policy = policy_,
        .workers = *parts_.workers,
        .setup = session_setup(card),
        .programs = programs,
        .draws = draws_.get(),
        .surveyed_card = surveyed_card_,
    };
}

/// What did not build fails each case that this machine could have run.
std::vector<Outcome> SubmissionJudge::unbuilt_outcomes() const {
    std::vector<Outcome> outcomes;
    for (const Trial& trial : trials_) {
        Outcome outcome{.trial = &trial, .status = Status::failed};
        if (!trial.is_small() && !has_card()) outcome.status = Status::launches_only;
        outcomes.push_back(std::move(outcome));
    }
    return outcomes;
}

void SubmissionJudge::build_and_emulate(Examination& examination) const {
    Build build = builder().build(assignment(), examination.submission);
    if (has_kind(build.findings, FindingKind::unsupported)) {
        examination.result.not_graded = {NotGraded::Reason::unsupported_call};
    }
    examination.result.findings = std::move(build.findings);
    examination.program = std::move(build.program);

    if (!examination.program) {
        examination.outcomes = unbuilt_outcomes();
    } else if (policy_.emulates_before_card || !has_card()) {
        const DeviceRun run = device_run(*examination.program, std::nullopt);
        examination.outcomes = run_on_emulator(run);
        examination.rerun = std::make_shared<Rerun>(run, builder(), examination.submission, *examination.program,
                                                    name_faults_as_written(examination.outcomes, run, builder()));
        if (surveyed_card_) add_counts(run, builder(), *surveyed_card_, examination.outcomes);
    }
}

void SubmissionJudge::add_card_outcomes(Examination& examination, const Card& card) const {
    const DeviceRun run = device_run(examination.program.value(), card);
    std::vector<Outcome>& outcomes = examination.outcomes;
    try {
        for (Outcome& outcome : run_on_card(run, outcomes, hardware().cards)) outcomes.push_back(std::move(outcome));
    } catch (const DeviceError& error) {
        if (hardware().card_demanded || !policy_.emulates_before_card) throw;
        throw_if_interrupted();
        leave_to_emulator(examination.result, hardware(), error);
    }
}

void SubmissionJudge::locate_findings(Examination& examination) const {
    std::vector<Finding*> findings;
    for (Outcome& outcome : examination.outcomes) {
        for (Finding& finding : outcome.findings) findings.push_back(&finding);
    }
    builder().locate(examination.program.value(), findings);
    name_requested_allocations(examination, builder());
}

void SubmissionJudge::complete_result(Examination& examination) const {
    using Reason = NotGraded::Reason;
    Result& result = examination.result;
    gather_outcomes(result, assignment(), examination.outcomes);
    if (!result.not_graded && result.cases.empty()) result.not_graded = {Reason::too_large_for_emulator};
    quote_source(result, examination.submission);
    const bool has_main = examination.program && examination.program->has_main;
    const std::string entry = has_main ? "main" : assignment().function;
    const Submission with_headers = staff_files().with_headers(examination.submission);
    add_clues(result.findings, {with_headers, entry, &assignment(), result.cases});
    for (Finding& finding : result.findings) finding.function = entry;
    score_result(result, assignment());
    if (result.verdict == Verdict::not_graded && !result.not_graded) {
        result.not_graded = {result.device == DeviceKind::gpu ? Reason::grader_gap : Reason::emulator_gap};
    }
}

}  // namespace kgrade
