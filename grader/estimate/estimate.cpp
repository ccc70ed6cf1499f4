#include "estimate/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <vector>

#include "estimate/model.hpp"
#include "estimate/remedies.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_lines = 3;
constexpr double least_line_share = 0.05;
constexpr double least_saving = 0.01;
constexpr double least_share_to_overlap = 0.1;
constexpr std::uint64_t fewest_launches_to_merge = 4;

/// The surveyed launches of one kernel with one grid and block.
using Series = std::vector<CardLaunch>;

double milliseconds_of(double cycles, const CardDescription& card) {
    constexpr double nanoseconds_per_millisecond = 1e6;
    return cycles / card.clock_ghz / nanoseconds_per_millisecond;
}

bool can_run(const CardLaunch& launch) {
    const bool lacks_tensor_cores = launch.counts.workload.tensor_products > 0 && launch.card.half_tensor_lanes == 0;
    return residency_of(launch).most_blocks > 0 && !lacks_tensor_cores;
}

double cycles_of(const CardLaunch& launch) {
    return static_cast<double>(launch.counts.launches) * time_of(launch).cycles;
}

/// Whether enough of the time goes to launches that leave room for those of another stream. The model cannot set
/// launches side by side.
bool would_gain_by_overlap(const std::vector<Series>& all) {
    double total = 0;
    double leaving_room = 0;
    for (const Series& series : all) {
        for (const CardLaunch& launch : series) {
            const double cycles = cycles_of(launch);
            total += cycles;
            if (launch.counts.busy_blocks < residency_of(launch).most_blocks * launch.card.multiprocessors)
                leaving_room += cycles;
        }
    }
    return leaving_room > least_share_to_overlap * total;
}

/// Empty if the card cannot run one of them, or may run several at once, or if the counts give no time.
std::optional<std::vector<Series>> series_of(const CallCounts& counts, const CardDescription& card,
                                             const Fitted& fitted) {
    std::vector<Series> all;
    for (const LaunchCounts& counted : counts.launches) {
        const auto is_alike = [&](const LaunchCounts& other) {
            return other.kernel == counted.kernel && other.grid == counted.grid && other.block == counted.block;
        };
        CardLaunch launch{.counts = counted, .card = card, .fitted = fitted, .series = 0};
        for (const LaunchCounts& other : counts.launches) launch.series += is_alike(other) ? other.launches : 0;
        // A call starts from a cold cache. A later launch whose buffers fit finds them there.
        double bytes = 0;
        for (const BufferUse& use : counted.buffers) bytes += use.buffer_bytes;
        launch.starts_cold = all.empty() || bytes > card.l2_bytes;
        if (!can_run(launch) || !std::isfinite(cycles_of(launch))) return std::nullopt;

        const auto series = std::ranges::find_if(all, [&](const Series& one) { return is_alike(one.front().counts); });
        (series == all.end() ? all.emplace_back() : *series).push_back(launch);
    }
    if (counts.launches_may_overlap && would_gain_by_overlap(all)) return std::nullopt;
    return all;
}

double limit_in(SpeedLimit limit, const CardLaunch& launch, const LaunchTime& time, const Workload& written) {
    const Workload line = with_local_memory(launch.counts, written);
    switch (limit) {
        case SpeedLimit::dram: return line.first_sectors + line.store_bytes / sector_bytes + line.atomic_rounds;
        case SpeedLimit::l2: return l2_cycles(launch, line, time.misses);
        case SpeedLimit::l1: return l1_cycles(launch, line);
        case SpeedLimit::issue: return line.instructions;
        case SpeedLimit::float64: return line.float64;
        case SpeedLimit::special: return line.special;
        case SpeedLimit::tensor: return line.tensor_products;
        case SpeedLimit::atomics: return line.atomic_rounds;
        case SpeedLimit::latency: return line.load_waits * time.load_latency + line.cycles;
        default: return 0;
    }
}

std::vector<LineShare> largest_lines(const LaunchCounts& counts, const std::function<double(const Workload&)>& amount) {
    std::vector<LineShare> lines;
    double total = 0;
    for (const LineWorkload& line : counts.lines) {
        lines.push_back({line.where, std::max(amount(line.workload), 0.0)});
        total += lines.back().share;
    }
    std::erase_if(
        lines, [&](const LineShare& line) { return line.where.line == 0 || line.share <= least_line_share * total; });
    std::ranges::stable_sort(lines, std::greater{}, &LineShare::share);
    lines.resize(std::min(lines.size(), most_lines));
    for (LineShare& line : lines) line.share /= total;
    return lines;
}

std::vector<LimitTime> limits_of(const LimitCycles& cycles, const CardDescription& card) {
    std::vector<LimitTime> limits;
    for (std::size_t limit = 0; limit < cycles.size(); ++limit) {
        if (cycles[limit] > 0) limits.push_back({static_cast<SpeedLimit>(limit), milliseconds_of(cycles[limit], card)});
    }
    std::ranges::stable_sort(limits, std::greater{}, &LimitTime::milliseconds);
    return limits;
}

/// All of a series in one launch, as so many more blocks.
double cycles_in_one_launch(const Series& series) {
    double cycles = launch_cycles(series.front().card);
    for (const CardLaunch& launch : series) {
        LaunchCounts merged = launch.counts;
        const auto times = static_cast<double>(launch.series);
        merged.busy_blocks *= times;
        merged.grid.z *= launch.series;
        merged.workload.add(launch.counts.workload, times - 1);
        for (BufferUse& use : merged.buffers) {
            use.sectors *= times;
            use.lines *= times;
            use.runs *= times;
        }
        CardLaunch alone = launch.with(merged);
        alone.series = 1;
        cycles +=
            (time_of(alone).cycles - launch_cycles(launch.card)) * static_cast<double>(launch.counts.launches) / times;
    }
    return cycles;
}

double cycles_without(Waste waste, const Series& series) {
    if (waste == Waste::many_launches && series.front().series >= fewest_launches_to_merge)
        return cycles_in_one_launch(series);
    double cycles = 0;
    for (const CardLaunch& launch : series) {
        const std::optional<LaunchCounts> mended = without(waste, launch);
        cycles += cycles_of(mended ? launch.with(*mended) : launch);
    }
    return cycles;
}

LaunchEstimate estimate_series(const Series& series, WorkPerOutput& work) {
    const CardLaunch& typical = *std::ranges::max_element(series, {}, cycles_of);
    const CardDescription& card = typical.card;
    double cycles = 0;
    LimitCycles by_limit{};
    for (const CardLaunch& launch : series) {
        const LaunchTime time = time_of(launch);
        const auto launches = static_cast<double>(launch.counts.launches);
        cycles += launches * time.cycles;
        for (std::size_t limit = 0; limit < by_limit.size(); ++limit)
            by_limit[limit] += launches * time.by_limit[limit];

        const Workload& workload = launch.counts.workload;
        work.instructions += launches * workload.thread_instructions;
        work.global_loads += launches * workload.load_lanes;
        work.shared_loads += launches * workload.shared_load_lanes;
        work.global_stores += launches * (workload.store_lanes + workload.atomic_lanes);
        work.dram_bytes += launches * (time.traffic.read_bytes + time.traffic.written_bytes);
    }

    const LaunchTime time = time_of(typical);
    const LaunchCounts& counts = typical.counts;
    LaunchEstimate estimate{.kernel = counts.kernel,
                            .grid = counts.grid,
                            .block = counts.block,
                            .launches = typical.series,
                            .milliseconds = milliseconds_of(cycles, card),
                            .resident_blocks = time.residency.most_blocks,
                            .waves = counts.busy_blocks / time.residency.most_blocks / card.multiprocessors,
                            .limits = limits_of(by_limit, card)};
    for (LimitTime& limit : estimate.limits) {
        limit.lines =
            largest_lines(counts, [&](const Workload& line) { return limit_in(limit.limit, typical, time, line); });
    }
    for (std::size_t number = 0; number < stored_names(Waste{}).size(); ++number) {
        const auto waste = static_cast<Waste>(number);
        const double saved = cycles - cycles_without(waste, series);
        if (!(saved > least_saving * cycles)) continue;
        estimate.savings.push_back(
            {.waste = waste,
             .milliseconds = milliseconds_of(saved, card),
             .lines = largest_lines(counts, [&](const Workload& line) { return waste_in(waste, line); })});
    }
    std::ranges::stable_sort(estimate.savings, std::greater{}, &Saving::milliseconds);
    return estimate;
}

SpeedLimit largest_limit(const std::vector<LaunchEstimate>& launches) {
    std::map<SpeedLimit, double> sums{{SpeedLimit::launches, 0}};
    for (const LaunchEstimate& launch : launches) {
        for (const LimitTime& limit : launch.limits) sums[limit.limit] += limit.milliseconds;
    }
    return std::ranges::max_element(sums, {}, [](const auto& sum) { return sum.second; })->first;
}

}  // namespace

std::optional<double> estimate_milliseconds(const CallCounts& counts, const CardDescription& card,
                                            const Fitted& fitted) {
    const std::optional<std::vector<Series>> all = series_of(counts, card, fitted);
    if (!all) return std::nullopt;
    double cycles = time_of(counts.transfers, card).cycles;
    for (const Series& series : *all) {
        for (const CardLaunch& launch : series) cycles += cycles_of(launch);
    }
    return milliseconds_of(cycles, card);
}

std::optional<CaseEstimate> estimate_case(const CallCounts& counts, double outputs, const CardDescription& card) {
    const Fitted fitted;
    const std::optional<std::vector<Series>> all = series_of(counts, card, fitted);
    if (!all) return std::nullopt;
    CaseEstimate estimate;
    WorkPerOutput& work = estimate.per_output;
    for (const Series& series : *all) estimate.launches.push_back(estimate_series(series, work));
    if (counts.transfers.operations > 0) {
        const LaunchTime time = time_of(counts.transfers, card);
        work.dram_bytes += time.traffic.read_bytes + time.traffic.written_bytes;
        estimate.launches.push_back({.launches = static_cast<std::uint64_t>(counts.transfers.operations),
                                     .milliseconds = milliseconds_of(time.cycles, card),
                                     .limits = limits_of(time.by_limit, card)});
    }

    std::ranges::stable_sort(estimate.launches, std::greater{}, &LaunchEstimate::milliseconds);
    for (const LaunchEstimate& launch : estimate.launches) estimate.milliseconds += launch.milliseconds;
    estimate.limit = largest_limit(estimate.launches);
    for (double* total :
         {&work.instructions, &work.global_loads, &work.shared_loads, &work.global_stores, &work.dram_bytes}) {
        *total /= std::max(outputs, 1.0);
    }
    return estimate;
}

}  // namespace kgrade
