#include "tuning/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>

#include "problem/plan.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "tuning/counts.hpp"
#include "tuning/library.hpp"
#include "tuning/macro_use.hpp"
#include "tuning/serial.hpp"
#include "tuning/stopwatch.hpp"

namespace kgrade {
namespace {

/// Sets the public cases, with the plan's shapes in place of the timed ones. Returns the trials that the table shows.
std::vector<const Trial*> plan_trials(SubmissionJudge& judge, const std::vector<Sizes>& shapes) {
    const Assignment& assignment = judge.assignment();
    const bool on_card = !judge.hardware().cards.empty();
    std::vector<Trial> trials = public_trials(judge.course(), assignment, judge.oracle());
    const auto timed = [](const Trial& trial) { return trial.info.scale == Scale::timed; };
    auto shown = static_cast<std::size_t>(std::count_if(trials.begin(), trials.end(), timed));
    if (!shapes.empty()) {
        std::erase_if(trials, timed);
        shown = shapes.size();
        for (const Sizes& sizes : shapes) {
            const Case one{assignment.describe(sizes), sizes, on_card ? Scale::timed : scale_for(assignment, sizes)};
            trials.push_back(seeded_trial(assignment, judge.oracle(), one, public_seed));
        }
    }
    if (shown == 0) throw InputError(fmt::format("{} has no timed case; choose a shape with --shape", assignment.name));
    judge.set_trials(std::move(trials), sweep_policy);
    std::vector<const Trial*> last;
    for (const Trial& trial : std::span(judge.trials()).last(shown)) last.push_back(&trial);
    return last;
}

std::string reason_from(const Finding& finding) {
    std::string reason = finding.where.line == 0 ? "" : fmt::format("{}:{}: ", finding.where.file, finding.where.line);
    reason += fmt::format("{}: {}", name_of(finding.kind), words_for(finding).message);
    if (finding.kind == FindingKind::bad_launch) return reason + ". " + words_for(finding).advice;
    return reason + (finding.cases.empty() ? "" : fmt::format(" (case {})", finding.cases[0]));
}

void settle(Variant& variant, const Result& result, bool built) {
    const auto& all = variant.measurements;
    const auto has_time = [](const Measurement& one) { return one.timing.has_value(); };
    const auto error = std::find_if(result.findings.begin(), result.findings.end(),
                                    [](const Finding& one) { return one.severity == Severity::error; });
    if (result.verdict == Verdict::not_graded) {
        variant.standing = Standing::unjudged;
        variant.reason = why_not_graded(result);
    } else if (result.verdict == Verdict::fail) {
        const bool refused =
            error != result.findings.end() && error->kind == FindingKind::bad_launch &&
            std::any_of(all.begin(), all.end(), [](const Measurement& one) { return one.kernels.empty(); });
        variant.standing = !built ? Standing::unbuilt : refused ? Standing::unlaunchable : Standing::wrong;
        if (error != result.findings.end()) variant.reason = reason_from(*error);
    } else if (result.device == DeviceKind::gpu && !std::all_of(all.begin(), all.end(), has_time)) {
        const bool slow =
            std::any_of(result.cases.begin(), result.cases.end(), [](const CaseResult& one) { return one.too_slow; });
        variant.reason = slow ? "it is too slow to finish" : "its speed is not measured: " + why_not_timed(result);
    }
}

Variant conclude(const SubmissionJudge& judge, Examination examination, const std::vector<const Trial*>& shown) {
    Variant variant{examination.submission.name, examination.submission.macros};
    variant.measurements.resize(shown.size());
    // A result keeps the profile of one shape only, so each shape's is taken before it is made.
    for (const Outcome& outcome : examination.outcomes) {
        const auto place = std::find(shown.begin(), shown.end(), outcome.trial);
        if (place == shown.end()) continue;
        std::vector<KernelProfile>& kernels = variant.measurements[place - shown.begin()].kernels = outcome.profiles;
        std::stable_sort(kernels.begin(), kernels.end(), [&](const KernelProfile& one, const KernelProfile& other) {
            return launched_threads(one) > launched_threads(other);
        });
    }
    const bool built = examination.program.has_value();
    const Result result = judge.finish(std::move(examination)).result;
    for (const CaseResult& one : result.cases) {
        for (std::size_t i = 0; i < shown.size(); ++i) {
            if (shown[i]->info.name == one.name && one.timing && one.timing->milliseconds > 0)
                variant.measurements[i].timing = one.timing;
        }
    }
    settle(variant, result, built);
    return variant;
}

void add_baselines(Sweep& sweep, const SubmissionJudge& judge, const std::vector<const Trial*>& shown,
                   const std::optional<Library>& library) {
    const Assignment& assignment = judge.assignment();
    for (std::size_t i = 0; i < shown.size(); ++i) {
        const SerialTime serial = time_serial(assignment, judge.oracle(), shown[i]->info.sizes);
        sweep.shapes[i].serial_milliseconds = serial.milliseconds;
        if (serial.timed_at != shown[i]->info.sizes)
            sweep.shapes[i].serial_sizes = assignment.describe(serial.timed_at);
    }
    if (!library) return;
    sweep.library = library->name;
    try {
        const NativeCode code = NativeCode::of_solve(judge.toolchain(), judge.hardware().architecture, assignment,
                                                     library->source, library->link);
        judge.release_workers();
        Stopwatch stopwatch(*sweep.card);
        for (std::size_t i = 0; i < shown.size(); ++i) {
            sweep.shapes[i].library_milliseconds =
                stopwatch.time(assignment, judge.oracle(), shown[i]->info.sizes, {{&code, library->solves}})
                    .milliseconds;
        }
    } catch (const MachineError& error) {
        sweep.notices.push_back(fmt::format("{} is left out: {}", library->name, error.what()));
    }
}

}  // namespace

const Variant* Sweep::best(std::size_t shape) const {
    const Variant* fastest = nullptr;
    double least = HUGE_VAL;
    for (const Variant& variant : variants) {
        const std::optional<Timing>& timing = variant.measurements.at(shape).timing;
        if (variant.standing != Standing::right || !timing || timing->milliseconds >= least) continue;
        least = timing->milliseconds;
        fastest = &variant;
    }
    return fastest;
}

Sweep run_sweep(SubmissionJudge& judge, const SweepPlan& plan) {
    const Assignment& assignment = judge.assignment();
    const Hardware& hardware = judge.hardware();
    const std::vector<std::vector<Macro>> all = combinations(plan.axes, plan.files.size());
    for (const Submission& file : plan.files)
        require_macros_in_use(judge.toolchain(), hardware.architecture, file, plan.axes);
    const std::optional<Library> library = find_library(judge.course(), assignment);
    const std::vector<const Trial*> shown = plan_trials(judge, plan.shapes);

    Sweep sweep{assignment.name, assignment.work.rate};
    if (!hardware.cards.empty()) sweep.card = hardware.cards.front();
    sweep.device = sweep.card ? sweep.card->name : fmt::format("emulator (sm_{})", hardware.architecture);
    sweep.axes = plan.axes;
    for (const Trial* trial : shown)
        sweep.shapes.push_back({assignment.describe(trial->info.sizes), trial->flops, trial->bytes});

    // The builds run ahead on other threads, while this one takes each to the card in turn.
    const std::size_t total = plan.files.size() * all.size();
    std::deque<std::future<Examination>> ahead;
    for (std::size_t next = 0; next < total || !ahead.empty();) {
        for (; next < total && ahead.size() < static_cast<std::size_t>(plan.jobs); ++next) {
            Submission submission = plan.files[next / all.size()];
            submission.macros = all[next % all.size()];
            ahead.push_back(std::async(std::launch::async, &SubmissionJudge::begin, &judge, std::move(submission)));
        }
        Examination examination = ahead.front().get();
        ahead.pop_front();
        if (sweep.variants.empty()) {
            for (const Notice& notice : examination.result.notices) sweep.notices.push_back(words_for(notice));
        }
        sweep.variants.push_back(conclude(judge, std::move(examination), shown));
        if (plan.progress) plan.progress(sweep.variants.back(), sweep.variants.size(), total);
    }
    if (sweep.card) add_baselines(sweep, judge, shown, library);
    return sweep;
}

}  // namespace kgrade
