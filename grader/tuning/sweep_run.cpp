#include "tuning/sweep_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analysis/estimated_speed.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"
#include "system/progress.hpp"
#include "tuning/counts.hpp"
#include "tuning/library.hpp"
#include "tuning/macro_use.hpp"
#include "tuning/native_card.hpp"
#include "tuning/native_solve.hpp"
#include "tuning/serial.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

/// The judge's last trials, one for each of the sweep's shapes.
using ShownTrials = std::span<const Trial>;

Trial trial_at(const SubmissionJudge& judge, const Sizes& sizes) {
    const Assignment& assignment = judge.assignment();
    // With no card, a small shape is better run in full than estimated.
    const bool is_emulated = judge.hardware().cards.empty() && scale_for(assignment, sizes) == Scale::small;
    const Case one{
        .name = assignment.describe(sizes),
        .sizes = sizes,
        .scale = is_emulated ? Scale::small : Scale::timed,
    };
    return judge.problem().seeded_trial(one, public_seed);
}

/// Gives the judge the public cases, with any `shapes` in place of the timed ones.
ShownTrials set_sweep_trials(SubmissionJudge& judge, const std::vector<Sizes>& shapes) {
    const auto is_timed = [](const Trial& trial) { return trial.info.scale == Scale::timed; };
    std::vector<Trial> trials = judge.problem().public_trials();
    std::size_t shown = std::count_if(trials.begin(), trials.end(), is_timed);
    if (!shapes.empty()) {
        std::erase_if(trials, is_timed);
        for (const Sizes& sizes : shapes) trials.push_back(trial_at(judge, sizes));
        shown = shapes.size();
    }
    if (shown == 0) {
        throw InputError(fmt::format("{} has no timed case; choose a shape with --shape", judge.assignment().name));
    }
    judge.set_trials(std::move(trials), sweep_policy);
    return std::span(judge.trials()).last(shown);
}

/// Leaves the time to be added.
Measurement emulated_at(const Trial& trial, const std::vector<Outcome>& outcomes, const CardDescription& card) {
    const auto outcome = std::ranges::find(outcomes, &trial, &Outcome::trial);
    if (outcome == outcomes.end()) return {};
    std::vector<KernelProfile> kernels = outcome->profiles;
    std::stable_sort(kernels.begin(), kernels.end(), [](const KernelProfile& one, const KernelProfile& other) {
        return launched_threads(one) > launched_threads(other);
    });
    return {.kernels = std::move(kernels), .estimate = estimate_of(*outcome, card)};
}

std::optional<Timing> timing_in(const Result& result, const Trial& trial) {
    for (const CaseResult& one : result.cases) {
        if (one.name == trial.info.name && one.timing && one.timing->milliseconds > 0) return one.timing;
    }
    return std::nullopt;
}

std::optional<Finding> first_error_in(const Result& result) {
    for (const Finding& finding : result.findings) {
        if (finding.severity == Severity::error) return finding;
    }
    return std::nullopt;
}

bool cannot_launch(const Variant& variant) {
    if (!variant.first_error || variant.first_error->kind != FindingKind::bad_launch) return false;
    const auto ran_nothing = [](const Measurement& one) { return one.kernels.empty(); };
    return std::any_of(variant.measurements.begin(), variant.measurements.end(), ran_nothing);
}

VariantStatus failure_status(const Variant& variant, bool built) {
    if (!built) return VariantStatus::unbuilt;
    if (cannot_launch(variant)) return VariantStatus::unlaunchable;
    return VariantStatus::wrong;
}

std::optional<Untimed> why_untimed(const Variant& variant, const Result& result) {
    if (result.device != DeviceKind::gpu) {
        // The emulator too can see that a launch never ends.
        if (std::ranges::none_of(result.findings, &Finding::costs_speed_only)) return std::nullopt;
        return Untimed{.too_slow = true};
    }
    const auto has_time = [](const Measurement& one) { return one.timing.has_value(); };
    if (std::ranges::all_of(variant.measurements, has_time)) return std::nullopt;
    const auto too_slow = [](const CaseResult& one) { return one.too_slow; };
    return Untimed{
        .too_slow = std::any_of(result.cases.begin(), result.cases.end(), too_slow),
        .obstacle = result.speed_obstacle,
    };
}

/// Takes a built and emulated submission to the card, if there is one. A card that turns out not to work is dropped.
Variant finish_variant(Sweep& sweep, const SubmissionJudge& judge, Examination examination, ShownTrials shown,
                       const CardDescription& card) {
    Variant variant{.file = examination.submission.name, .macros = examination.submission.macros};
    const bool built = examination.program.has_value();
    // The counts are the emulator's, and a result keeps those of one shape only.
    for (const Trial& trial : shown) {
        variant.measurements.push_back(emulated_at(trial, examination.outcomes, card));
    }

    const Result result = judge.finish(std::move(examination)).result;
    sweep.notices = result.notices;
    if (result.device != DeviceKind::gpu) sweep.card.reset();
    for (std::size_t shape = 0; shape < shown.size(); ++shape) {
        variant.measurements[shape].timing = timing_in(result, shown[shape]);
    }

    if (result.verdict == Verdict::not_graded) {
        variant.status = VariantStatus::unjudged;
        variant.not_graded = result.not_graded;
    } else if (result.verdict == Verdict::fail) {
        variant.first_error = first_error_in(result);
        variant.status = failure_status(variant, built);
    } else {
        variant.untimed = why_untimed(variant, result);
    }
    return variant;
}

/// The builds run ahead on other threads, while this one takes each to the card in turn.
void add_variants(Sweep& sweep, const SubmissionJudge& judge, const SweepPlan& plan, ShownTrials shown) {
    const std::vector<Combination> all = combinations(plan.axes);
    const std::size_t total = plan.files.size() * all.size();
    std::vector<Examination> begun(total);
    Progress progress(total);

    const auto build = [&](std::size_t number) {
        Submission submission = plan.files[number / all.size()];
        submission.macros = all[number % all.size()];
        begun[number] = judge.begin(std::move(submission));
    };
    const auto finish = [&](std::size_t number) {
        Variant variant = finish_variant(sweep, judge, std::move(begun[number]), shown, plan.card);
        progress.finish_item(label_of(variant) + ": " + words_for(variant.status));
        sweep.variants.push_back(std::move(variant));
    };
    const auto jobs = static_cast<std::size_t>(plan.jobs);
    run_in_parallel({.count = total, .work = build, .then = finish, .threads = jobs, .most_ahead = jobs});
}

void add_serial_times(Sweep& sweep, const Problem& problem, ShownTrials shown) {
    for (std::size_t shape = 0; shape < shown.size(); ++shape) {
        const Sizes& sizes = shown[shape].info.sizes;
        const SerialTime serial = time_serial(problem, shown[shape]);
        sweep.shapes[shape].serial_milliseconds = serial.milliseconds;
        if (serial.timed_at != sizes) sweep.shapes[shape].serial_sizes = problem.assignment().describe(serial.timed_at);
    }
}

void add_library_times(Sweep& sweep, const SubmissionJudge& judge, const Library& library, ShownTrials shown) {
    sweep.library = library.name;
    try {
        const NativeCode code = NativeCode::of_solve(judge.toolchain(), sweep.architecture, judge.assignment(),
                                                     library.source, library.link, judge.staff_files());
        const NativeSolve solve{.code = &code, .solves = library.solves};
        judge.release_workers();
        NativeCard card(*sweep.card);
        for (std::size_t shape = 0; shape < shown.size(); ++shape) {
            const Timing timing = check_and_time(card, judge.problem(), shown[shape], {solve});
            sweep.shapes[shape].library_milliseconds = timing.milliseconds;
        }
    } catch (const MachineError& error) {
        sweep.library_error = error.what();
    }
}

Sweep empty_sweep(const SubmissionJudge& judge, const SweepPlan& plan, ShownTrials shown) {
    const Assignment& assignment = judge.assignment();
    const Hardware& hardware = judge.hardware();
    Sweep sweep{
        .assignment = assignment.name,
        .rate = assignment.work.rate,
        .estimated_for = plan.card.name,
        .architecture = hardware.architecture,
        .axes = plan.axes,
    };
    if (!hardware.cards.empty()) sweep.card = hardware.cards.front();
    for (const Trial& trial : shown) {
        const std::string sizes = assignment.describe(trial.info.sizes);
        sweep.shapes.push_back({.sizes = sizes, .flops = trial.flops, .bytes = trial.bytes});
    }
    return sweep;
}

}  // namespace

Sweep run_sweep(SubmissionJudge& judge, const SweepPlan& plan) {
    require_few_variants(plan.axes, plan.files.size());
    for (const Submission& file : plan.files) {
        require_macros_in_use(judge.toolchain(), judge.hardware().architecture, judge.staff_files().completed(file),
                              plan.axes);
    }
    const std::optional<Library> library = find_library(judge.course(), judge.assignment());
    const ShownTrials shown = set_sweep_trials(judge, plan.shapes);
    judge.survey_for(plan.card);

    Sweep sweep = empty_sweep(judge, plan, shown);
    add_variants(sweep, judge, plan, shown);
    if (!sweep.card) return sweep;
    add_serial_times(sweep, judge.problem(), shown);
    if (library) add_library_times(sweep, judge, *library, shown);
    return sweep;
}

}  // namespace kgrade
