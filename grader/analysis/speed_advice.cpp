#include "analysis/speed_advice.hpp"

#include <algorithm>
#include <optional>

#include "protocol/limits.hpp"

namespace kgrade {
namespace {

/// Advice that stands for less of the cost is not worth a student's time.
constexpr double least_weight = 0.1;

/// Advice about the line that has the most of something. Its weight is yet to be set.
template <class Measure>
SpeedAdvice about_worst_line(Slowdown slowdown, const KernelProfile& kernel, Measure measure) {
    const auto worst = std::max_element(kernel.lines.begin(), kernel.lines.end(),
                                        [&](const LineCounts& left, const LineCounts& right) {
                                            return measure(LineCosts(left)) < measure(LineCosts(right));
                                        });
    return {.slowdown = slowdown, .where = worst->where, .line = LineCosts(*worst)};
}

double idle_lanes_of(const LineCosts& line) { return line.idle_lanes(); }

bool is_scattered(const LineCosts& line) {
    constexpr double least_wasted_share = 0.4;
    return line.wasted_sectors() >= least_wasted_share * line.sectors;
}

std::optional<SpeedAdvice> scattered_access(const KernelProfile& kernel) {
    SpeedAdvice advice = about_worst_line(Slowdown::scattered_access, kernel,
                                          [](const LineCosts& line) { return line.wasted_sectors(); });
    if (!is_scattered(advice.line)) return std::nullopt;
    advice.weight = ratio_or_zero(advice.line.wasted_sectors(), LineCosts(kernel).sectors);
    return advice;
}

/// A warp that lies in several rows uses whole sectors, but only part of each cache line.
std::optional<SpeedAdvice> narrow_blocks(const KernelProfile& kernel) {
    constexpr double least_ideal_lines = 0.75;  // Below this, lanes mostly share their addresses.
    constexpr double least_excess = 1.8;
    constexpr double weight_per_excess = 0.1;
    constexpr double most_weight = 0.5;
    if (kernel.block.x >= warp_size || kernel.block.x == kernel.block.volume()) return std::nullopt;
    SpeedAdvice advice =
        about_worst_line(Slowdown::narrow_blocks, kernel, [](const LineCosts& line) { return line.sectors; });
    const double touched = advice.line.cache_lines_per_request();
    const double needed = ideal_cache_lines(advice.line);
    if (is_scattered(advice.line) || needed < least_ideal_lines || touched < least_excess * needed) return std::nullopt;
    const double share_of_traffic = ratio_or_zero(advice.line.sectors, LineCosts(kernel).sectors);
    advice.weight = std::min(most_weight, weight_per_excess * touched / needed) * share_of_traffic;
    return advice;
}

std::optional<SpeedAdvice> short_lived_blocks(const KernelProfile& kernel) {
    constexpr std::uint64_t most_threads = 96;
    constexpr std::uint64_t least_blocks = 100'000;
    constexpr double most_instructions = 200;
    constexpr double usual_weight = 0.5;
    if (kernel.block.volume() > most_threads || kernel.grid.volume() < least_blocks) return std::nullopt;
    if (instructions_per_block(kernel) > most_instructions) return std::nullopt;
    return SpeedAdvice{.slowdown = Slowdown::short_lived_blocks, .weight = usual_weight};
}

std::optional<SpeedAdvice> too_few_threads(const KernelProfile& kernel) {
    constexpr double enough_threads = 20'000;
    constexpr double very_few_threads = 5'000;
    constexpr double weight_of_few = 0.4;
    constexpr double weight_of_very_few = 0.8;
    const double threads = threads_per_launch(kernel);
    if (threads >= enough_threads) return std::nullopt;
    const double weight = threads < very_few_threads ? weight_of_very_few : weight_of_few;
    return SpeedAdvice{.slowdown = Slowdown::too_few_threads, .weight = weight};
}

/// Threads that only load a tile, as a halo's do. In a reduction nearly all store nothing, and that is as it should be.
std::optional<SpeedAdvice> idle_threads(const KernelProfile& kernel) {
    constexpr double least_storing = 0.15;
    constexpr double most_storing = 0.8;
    const double storing = storing_share(kernel);
    if (storing < least_storing || storing > most_storing || LineCosts(kernel).shared_requests == 0)
        return std::nullopt;
    SpeedAdvice advice = about_worst_line(Slowdown::idle_threads, kernel, idle_lanes_of);
    advice.weight = 1 - storing;
    return advice;
}

std::optional<SpeedAdvice> divergence(const KernelProfile& kernel) {
    constexpr double least_idle_share = 0.25;
    constexpr double weight_per_idle_share = 0.8;
    const LineCosts all(kernel);
    const double idle = ratio_or_zero(all.idle_lanes(), warp_size * all.instructions);
    if (idle < least_idle_share || idle_threads(kernel)) return std::nullopt;
    SpeedAdvice advice = about_worst_line(Slowdown::divergence, kernel, idle_lanes_of);
    advice.weight = weight_per_idle_share * idle;
    return advice;
}

std::optional<SpeedAdvice> bank_conflicts(const KernelProfile& kernel) {
    constexpr double least_conflicts_per_request = 0.5;
    constexpr double instructions_per_pass = 4;  // What a multiprocessor issues in the time of one pass.
    SpeedAdvice advice =
        about_worst_line(Slowdown::bank_conflicts, kernel, [](const LineCosts& line) { return line.bank_conflicts; });
    if (advice.line.conflicts_per_request() < least_conflicts_per_request) return std::nullopt;
    const LineCosts all(kernel);
    const double passes = all.bank_conflicts + all.shared_requests + all.instructions / instructions_per_pass;
    advice.weight = ratio_or_zero(advice.line.bank_conflicts, passes);
    return advice;
}

std::optional<SpeedAdvice> spills(const KernelProfile& kernel) {
    constexpr double bytes_per_weight = 400;
    constexpr double most_weight = 0.6;
    if (kernel.spill_bytes == 0) return std::nullopt;
    const double weight = std::min(most_weight, static_cast<double>(kernel.spill_bytes) / bytes_per_weight);
    return SpeedAdvice{.slowdown = Slowdown::spills, .weight = weight};
}

/// Many registers mean much independent work in each thread, which hides latency as well as many warps do.
std::optional<SpeedAdvice> low_occupancy(const KernelProfile& kernel) {
    constexpr double most_occupancy = 0.26;
    constexpr int most_registers = 64;
    constexpr double weight_at_no_occupancy = 0.55;
    if (kernel.occupancy <= 0 || kernel.occupancy > most_occupancy || kernel.registers > most_registers)
        return std::nullopt;
    return SpeedAdvice{.slowdown = Slowdown::low_occupancy, .weight = weight_at_no_occupancy - kernel.occupancy};
}

/// Of all its launches, where the counts cover only a sample of the threads.
double all_instructions(const KernelProfile& kernel) {
    const double launched = threads_per_launch(kernel) * static_cast<double>(kernel.launches);
    return LineCosts(kernel).instructions * ratio_or_zero(launched, static_cast<double>(kernel.threads));
}

}  // namespace

double threads_per_launch(const KernelProfile& kernel) {
    return static_cast<double>(kernel.grid.volume()) * static_cast<double>(kernel.block.volume());
}

double instructions_per_block(const KernelProfile& kernel) {
    return ratio_or_zero(LineCosts(kernel).instructions * static_cast<double>(kernel.block.volume()),
                         static_cast<double>(kernel.threads));
}

double storing_share(const KernelProfile& kernel) {
    return ratio_or_zero(static_cast<double>(kernel.storing_threads), static_cast<double>(kernel.threads));
}

double ideal_cache_lines(const LineCosts& line) {
    constexpr double sectors_per_cache_line = 4;
    return line.ideal_sectors_per_request() / sectors_per_cache_line;
}

std::vector<SpeedAdvice> speed_advice(const Result& result) {
    const auto busiest = std::max_element(result.profiles.begin(), result.profiles.end(),
                                          [](const KernelProfile& left, const KernelProfile& right) {
                                              return all_instructions(left) < all_instructions(right);
                                          });
    if (busiest == result.profiles.end() || busiest->lines.empty()) return {};

    std::vector<SpeedAdvice> all;
    for (const auto look_for : {scattered_access, narrow_blocks, short_lived_blocks, too_few_threads, idle_threads,
                                divergence, bank_conflicts, spills, low_occupancy}) {
        std::optional<SpeedAdvice> advice = look_for(*busiest);
        if (!advice || advice->weight < least_weight) continue;
        // On a small shape few threads are all that there is work for.
        if (advice->slowdown == Slowdown::too_few_threads && !result.profiled_large) continue;
        advice->kernel = *busiest;
        all.push_back(std::move(*advice));
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const SpeedAdvice& left, const SpeedAdvice& right) { return left.weight > right.weight; });
    return all;
}

}  // namespace kgrade
