#include "judge/surveys.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "device/card_limits.hpp"
#include "device/counts.hpp"
#include "system/arithmetic.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

double bytes_of(const Expectation& output) {
    return static_cast<double>(element_count(output.shape) * size_of(output.type));
}

/// Whether the counts write too little of a large output, as when the work falls to a block or a launch that was not
/// surveyed. An array that is changed in place or only partly filled need not be written.
bool missed_the_work(const CallCounts& counts, const Trial& trial) {
    constexpr double least_share = 0.1;
    constexpr double bytes_of_large_output = 1 << 20;
    double written = counts.transfers.bytes_written + counts.transfers.bytes_uploaded;
    for (const LaunchCounts& launch : counts.launches) {
        const Workload& work = launch.workload;
        written += static_cast<double>(launch.launches) * (work.store_bytes + work.atomic_rounds * sector_bytes);
    }
    return std::ranges::any_of(trial.outputs, [&](const Expectation& output) {
        const bool is_filled = output.is_plain && !trial.inputs.contains(output.name);
        return is_filled && bytes_of(output) >= bytes_of_large_output && written < least_share * bytes_of(output);
    });
}

/// A survey ends at the first copy to the host. That is the end of the work only if it fetches a whole output.
bool fetched_an_output(const CallCounts& counts, const Trial& trial) {
    return std::ranges::any_of(
        trial.outputs, [&](const Expectation& output) { return counts.transfers.bytes_read_back == bytes_of(output); });
}

std::shared_ptr<const CallCounts> survey(SolveCaller& caller, const Trial& trial, double seconds) {
    caller.arrange(trial, BufferSet::submission_only);
    const CallResult call = caller.call_submission(trial.inputs, CallMode::surveyed, seconds);
    if (!call.seen.counts || call.seen.counts->launches.empty() || has_error(call.seen.findings)) return nullptr;
    if (missed_the_work(*call.seen.counts, trial)) return nullptr;
    if (!caller.has_host_output()) return call.end == CallEnd::returned ? call.seen.counts : nullptr;

    // Such a call's uploads are off the clock.
    if (call.end != CallEnd::cut_short || !fetched_an_output(*call.seen.counts, trial)) return nullptr;
    auto counts = std::make_shared<CallCounts>(*call.seen.counts);
    counts->transfers.bytes_uploaded = 0;
    return counts;
}

std::uint64_t whole(double count) { return static_cast<std::uint64_t>(std::llround(count)); }

LineCounts line_counts_of(const LineWorkload& line, std::uint64_t threads) {
    const Workload& work = line.workload;
    return {.where = line.where,
            .instructions = whole(work.instructions),
            .active_lanes = whole(work.thread_instructions),
            .global_loads = whole(work.global_loads),
            .global_stores = whole(work.global_stores + work.atomics),
            .load_sectors = whole(work.load_sectors),
            .store_sectors = whole(work.store_sectors + work.atomic_rounds),
            .ideal_sectors = whole(
                std::max((work.load_bytes + work.store_bytes) / sector_bytes, work.global_loads + work.global_stores) +
                work.atomic_rounds),
            .shared_requests = whole(work.shared_loads + work.shared_stores),
            .bank_conflicts = whole(work.bank_conflicts),
            .constant_requests = whole(work.constant_reads),
            .cache_lines = whole(work.load_lines + work.store_lines + work.atomics),
            .threads = std::min(whole(work.thread_instructions), threads)};
}

/// For a kernel whose blocks are too long for the checks' own sample.
KernelProfile profile_of(const LaunchCounts& launch, const DeviceLimits& limits) {
    const KernelResources& resources = launch.resources;
    const std::uint64_t block_threads = launch.block.volume();
    const int blocks =
        resident_blocks(limits, static_cast<int>(block_threads), resources.registers, resources.shared_bytes);
    const std::uint64_t threads = launch.grid.volume() * block_threads;
    KernelProfile profile{
        .kernel = launch.kernel,
        .grid = launch.grid,
        .block = launch.block,
        .registers = resources.registers,
        .shared_bytes = resources.shared_bytes,
        .spill_bytes = resources.spill_bytes,
        .occupancy =
            static_cast<double>(blocks * round_up(block_threads, warp_size)) / limits.threads_per_multiprocessor,
        .threads = threads,
        .storing_threads = std::min(whole(launch.workload.store_lanes + launch.workload.atomic_lanes), threads)};
    for (const LineWorkload& line : launch.lines) {
        if (line.workload.instructions > 0) profile.lines.push_back(line_counts_of(line, threads));
    }
    return profile;
}

/// One for each kernel, grid and block, from its first launch.
std::vector<KernelProfile> profiles_of(const CallCounts& counts, const DeviceLimits& limits) {
    std::vector<KernelProfile> profiles;
    for (const LaunchCounts& launch : counts.launches) {
        const auto is_alike = [&](const KernelProfile& one) {
            return one.kernel == launch.kernel && one.grid == launch.grid && one.block == launch.block;
        };
        if (std::ranges::none_of(profiles, is_alike)) profiles.push_back(profile_of(launch, limits));
    }
    return profiles;
}

bool is_estimated(const Trial& trial, const RunPolicy& policy) {
    if (trial.secret || trial.is_small()) return false;
    return trial.info.scale == Scale::timed || policy.timed == TimedCases::every_case;
}

}  // namespace

void add_counts(const DeviceRun& run, const ProgramBuilder& builder, const CardDescription& card,
                std::vector<Outcome>& emulated) {
    if (std::ranges::any_of(emulated, [](const Outcome& outcome) { return outcome.status == Status::failed; })) return;
    const auto is_wanted = [&](const Outcome& outcome) { return is_estimated(*outcome.trial, run.policy); };
    if (std::ranges::none_of(emulated, is_wanted)) return;

    const Assignment& assignment = run.problem.assignment();
    try {
        // Some programs size their grids by the card, and ptxas may spend other registers on it.
        SessionSetup setup = run.setup;
        setup.model = with_multiprocessors(setup.model, card.multiprocessors);
        Program program = *run.programs.submission;
        if (card.architecture != setup.model.architecture) {
            program.resources = builder.resources_for(program, card.architecture).value_or(program.resources);
        }
        SolveCaller caller(run.workers, setup, assignment, {.submission = &program});
        for (Outcome& outcome : emulated) {
            if (!is_wanted(outcome)) continue;
            outcome.counts = survey(caller, *outcome.trial, assignment.limits.timed_seconds);
            if (!outcome.counts) return;
            if (outcome.profiles.empty()) outcome.profiles = profiles_of(*outcome.counts, limits_of(run.setup.model));
        }
    } catch (const std::exception&) {
        // The estimate is then withheld.
        throw_if_interrupted();
    }
}

}  // namespace kgrade
