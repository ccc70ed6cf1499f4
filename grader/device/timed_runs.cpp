#include "device/timed_runs.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {
namespace {

/// One figure of a run.
using RunFigure = double (*)(const TimedRun&);

double own_time(const TimedRun& run) { return run.milliseconds; }

double reference_time(const TimedRun& run) { return run.reference_milliseconds; }

double copy_time(const TimedRun& run) { return run.copy_milliseconds; }

double time_ratio(const TimedRun& run) {
    if (run.milliseconds <= 0) return 0;
    return run.reference_milliseconds / run.milliseconds;
}

double slower_clock(const TimedRun& run) {
    if (run.reference_clock_ghz <= 0) return run.clock_ghz;
    return std::min(run.clock_ghz, run.reference_clock_ghz);
}

/// One figure over several runs, of which there must be at least one.
class Distribution {
public:
    Distribution(const std::vector<TimedRun>& runs, RunFigure figure) {
        for (const TimedRun& run : runs) rising_.push_back(figure(run));
        std::sort(rising_.begin(), rising_.end());
    }

    [[nodiscard]] double least() const { return rising_.front(); }
    [[nodiscard]] double greatest() const { return rising_.back(); }
    [[nodiscard]] double median() const { return quantile(0.5); }

    /// Half the interquartile range, as a share of the median.
    [[nodiscard]] double spread() const {
        if (median() <= 0) return 0;
        return (quantile(0.75) - quantile(0.25)) / 2 / median();
    }

    /// The median's standard error, as a share of it.
    [[nodiscard]] double median_error() const {
        constexpr double spreads_for_normal_noise = 1.86;
        return spreads_for_normal_noise * spread() / std::sqrt(static_cast<double>(rising_.size()));
    }

    /// Above this, a value is not noise.
    [[nodiscard]] double outlier_threshold() const {
        constexpr double least_margin = 0.03;
        constexpr double margin_in_spreads = 8;
        return median() * (1 + std::max(least_margin, margin_in_spreads * spread()));
    }

private:
    [[nodiscard]] double quantile(double share) const {
        const std::size_t last = rising_.size() - 1;
        const double place = share * static_cast<double>(last);
        const auto below = static_cast<std::size_t>(place);
        const std::size_t above = std::min(below + 1, last);
        return std::lerp(rising_[below], rising_[above], place - static_cast<double>(below));
    }

    std::vector<double> rising_;
};

/// Each test is against the median, so a kernel that is slow half of the time keeps its slow runs.
std::vector<TimedRun> undisturbed(const std::vector<TimedRun>& runs) {
    constexpr std::size_t fewest_to_filter = 3;
    constexpr double unthrottled_clock_share = 0.97;
    if (runs.size() < fewest_to_filter) return runs;

    const double own_ceiling = Distribution(runs, own_time).outlier_threshold();
    const double reference_ceiling = Distribution(runs, reference_time).outlier_threshold();
    const double clock_floor = unthrottled_clock_share * Distribution(runs, slower_clock).median();
    std::vector<TimedRun> kept;
    for (const TimedRun& run : runs) {
        const bool disturbed = run.milliseconds > own_ceiling || run.reference_milliseconds > reference_ceiling;
        const bool throttled = slower_clock(run) < clock_floor;
        if (!disturbed && !throttled) kept.push_back(run);
    }
    if (kept.empty()) return runs;
    return kept;
}

/// With fewer runs than this, the quartiles understate the noise.
constexpr std::size_t fewest_for_quartiles = runs_of_steady_kernel;

/// A long run averages out its own noise, so fewer are needed.
std::size_t fewest_runs(double spent_milliseconds) {
    constexpr double two_runs_above_milliseconds = 30;
    constexpr double three_runs_above_milliseconds = 12;
    if (spent_milliseconds > two_runs_above_milliseconds) return 2;
    if (spent_milliseconds > three_runs_above_milliseconds) return 3;
    return fewest_for_quartiles;
}

/// A slow kernel that is hungry for power leaves the card in another state after each run, and the reference meets
/// that. More runs would only upset the card further, at a tenth of a second each.
bool is_slow_and_steady(const std::vector<TimedRun>& runs) {
    constexpr std::size_t fewest = 3;
    constexpr double slow_milliseconds = 20;
    constexpr double steady_range_factor = 1.006;
    if (runs.size() < fewest) return false;
    const Distribution times(runs, own_time);
    return times.least() > slow_milliseconds && times.greatest() <= steady_range_factor * times.least();
}

/// The figure that points come from.
RunFigure scored_figure(const TimedRun& run) {
    if (run.reference_milliseconds > 0) return time_ratio;
    return own_time;
}

}  // namespace

std::optional<StopReason> reason_to_stop(const std::vector<TimedRun>& runs) {
    constexpr std::size_t most_runs = 41;
    constexpr double most_milliseconds = 2000;
    constexpr std::size_t long_enough_runs = 7;
    constexpr double long_enough_milliseconds = 250;
    constexpr double narrow_range_factor = 1.004;
    constexpr double precise_median_error = 0.0015;

    double spent_milliseconds = 0;
    for (const TimedRun& run : runs) spent_milliseconds += run.milliseconds;
    if (runs.size() >= most_runs) return StopReason::run_limit;
    if (runs.empty()) return std::nullopt;
    // One run may have been held up by a suspended job, so the longest cannot end the series.
    const double longest_milliseconds = Distribution(runs, own_time).greatest();
    if (spent_milliseconds - longest_milliseconds > most_milliseconds) return StopReason::time_limit;
    if (is_slow_and_steady(runs)) return StopReason::steady_work;

    const std::vector<TimedRun> kept = undisturbed(runs);
    if (kept.size() < fewest_runs(spent_milliseconds)) return std::nullopt;
    if (kept.size() >= long_enough_runs && spent_milliseconds > long_enough_milliseconds) {
        return StopReason::long_enough;
    }

    const Distribution values(kept, scored_figure(kept.front()));
    if (kept.size() < fewest_for_quartiles) {
        if (values.greatest() <= narrow_range_factor * values.least()) return StopReason::narrow_range;
        return std::nullopt;
    }
    if (values.median_error() < precise_median_error) return StopReason::precise_median;
    return std::nullopt;
}

bool has_enough_runs(const std::vector<TimedRun>& runs) { return reason_to_stop(runs).has_value(); }

bool is_throttled(double clock_ghz, double full_clock_ghz) {
    // After throttling, an H200 is back within a step of its best in a tenth of a second, and stays there for a second.
    constexpr double least_share = 0.985;
    return clock_ghz < least_share * full_clock_ghz;
}

bool is_hopeless(const TimedRun& run) {
    constexpr double highest_hopeless_ratio = 0.05;
    return time_ratio(run) <= highest_hopeless_ratio;
}

bool TimingBudget::is_spent_by(const std::vector<TimedRun>& runs) const {
    constexpr double agreeing_share = 0.05;
    if (runs.empty() || !is_hopeless(runs.back())) return false;
    const double latest = runs.back().milliseconds;
    const double before = runs.size() > 1 ? runs[runs.size() - 2].milliseconds : first_call_milliseconds;
    if (std::fabs(latest - before) > agreeing_share * latest) return false;

    double spent = first_call_milliseconds;
    for (const TimedRun& run : runs) spent += run.milliseconds;
    return spent + latest > milliseconds;
}

Timing summarise(const std::vector<TimedRun>& runs) {
    const std::vector<TimedRun> kept = undisturbed(runs);
    const Distribution times(kept, own_time);
    const double copies = Distribution(kept, copy_time).median();
    return {
        .milliseconds = times.median(),
        .spread = times.spread(),
        .reference_milliseconds = Distribution(kept, reference_time).median(),
        .ratio = Distribution(kept, time_ratio).median(),
        .samples = static_cast<int>(kept.size()),
        .dropped = static_cast<int>(runs.size() - kept.size()),
        .copy_milliseconds = copies > 0 ? std::optional(copies) : std::nullopt,
    };
}

double floor_milliseconds(const Card& card, double flops, double bytes) {
    // Some cards run above the clocks that they report.
    constexpr double bandwidth_margin = 1.1;
    // Tensor cores, used with care, can pass the float32 rate many times over.
    constexpr double arithmetic_margin = 16;

    double moving_seconds = 0;
    if (card.peak_bytes_per_second > 0) {
        // The last writes may still be in L2 at the end.
        const double moved_bytes = bytes - static_cast<double>(card.l2_bytes);
        moving_seconds = moved_bytes / (bandwidth_margin * card.peak_bytes_per_second);
    }
    double computing_seconds = 0;
    if (card.peak_flops > 0) computing_seconds = flops / (arithmetic_margin * card.peak_flops);
    return 1e3 * std::max(moving_seconds, computing_seconds);
}

bool is_quiet_now(CardWatch& card) {
    constexpr double least_busy_contention = 0.1;
    return card.contention() < least_busy_contention;
}

bool wait_for_quiet(CardWatch& card) {
    constexpr int most_looks = 8;
    constexpr std::chrono::milliseconds between_looks(150);
    for (int look = 0; look < most_looks; ++look) {
        if (is_quiet_now(card)) return true;
        card.sleep(between_looks);
    }
    return false;
}

TimingResult time_on_quiet_card(TimedWork& work, CardWatch& card, const StopRule& is_enough) {
    constexpr int most_series = 3;
    for (int series = 0; series < most_series; ++series) {
        if (!wait_for_quiet(card)) break;

        std::vector<TimedRun> runs;
        RunResult latest;
        while (latest.end == RunResult::End::timed && !is_enough(runs)) {
            latest = work.run(runs.size());
            if (latest.end == RunResult::End::timed) runs.push_back(latest.run);
        }
        if (latest.end == RunResult::End::failed || runs.empty()) return {};
        if (is_quiet_now(card)) return {.timing = summarise(runs)};
        if (latest.end == RunResult::End::exhausted) break;
    }
    return {.card_busy = true};
}

}  // namespace kgrade
