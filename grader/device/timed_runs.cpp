#include "device/timed_runs.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {
namespace {

double quantile(std::vector<double> values, double share) {
    std::sort(values.begin(), values.end());
    const double place = share * static_cast<double>(values.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - static_cast<double>(below));
}

double spread_of(const std::vector<double>& values) {
    const double median = quantile(values, 0.5);
    return median > 0 ? (quantile(values, 0.75) - quantile(values, 0.25)) / 2 / median : 0;
}

template <class Pick>
std::vector<double> each(const std::vector<Sample>& samples, Pick pick) {
    std::vector<double> values(samples.size());
    std::transform(samples.begin(), samples.end(), values.begin(), pick);
    return values;
}

double own_time(const Sample& sample) { return sample.milliseconds; }
double reference_time(const Sample& sample) { return sample.reference_milliseconds; }
double ratio_of(const Sample& sample) {
    return sample.milliseconds > 0 ? sample.reference_milliseconds / sample.milliseconds : 0;
}

double slower_clock(const Sample& sample) {
    return sample.reference_clock_ghz > 0 ? std::min(sample.clock_ghz, sample.reference_clock_ghz) : sample.clock_ghz;
}

/// Each test is against the median, so a kernel that is slow half of the time keeps its slow samples.
std::vector<Sample> undisturbed(std::vector<Sample> samples) {
    if (samples.size() < 3) return samples;
    const auto ceiling = [&](auto pick) {
        const std::vector<double> values = each(samples, pick);
        return quantile(values, 0.5) * (1 + std::max(0.03, 8 * spread_of(values)));
    };
    const double own = ceiling(own_time);
    const double reference = ceiling(reference_time);
    const double clock = 0.97 * quantile(each(samples, slower_clock), 0.5);
    std::vector<Sample> kept = samples;
    std::erase_if(kept, [&](const Sample& one) {
        return one.milliseconds > own || one.reference_milliseconds > reference || slower_clock(one) < clock;
    });
    return kept.empty() ? samples : kept;
}

}  // namespace

bool enough(const std::vector<Sample>& samples) {
    double spent = 0;
    for (const Sample& sample : samples) spent += sample.milliseconds;
    if (samples.size() >= 41 || spent > 2000) return true;
    const std::vector<Sample> kept = undisturbed(samples);
    // A long run averages out its own noise.
    const std::size_t least = spent > 50 ? 2 : spent > 15 ? 3 : 5;
    if (kept.size() < least) return false;
    if (kept.size() >= 7 && spent > 250) return true;
    // For normal noise, the median's standard error is 1.86 half interquartile ranges over the root of the count. Few
    // samples understate that range, so they are held to their whole one.
    const std::vector<double> values = each(kept, kept[0].reference_milliseconds > 0 ? ratio_of : own_time);
    if (kept.size() < 5) return quantile(values, 1) <= 1.004 * quantile(values, 0);
    return 1.86 * spread_of(values) / std::sqrt(static_cast<double>(kept.size())) < 0.0015;
}

Timing summarise(const std::vector<Sample>& samples) {
    const std::vector<Sample> kept = undisturbed(samples);
    const std::vector<double> times = each(kept, own_time);
    return {quantile(times, 0.5),
            spread_of(times),
            quantile(each(kept, reference_time), 0.5),
            quantile(each(kept, ratio_of), 0.5),
            static_cast<int>(kept.size()),
            static_cast<int>(samples.size() - kept.size())};
}

double floor_milliseconds(const Card& card, double flops, double bytes) {
    // The last writes may still be in L2 at the end. Tensor cores, used with care, can pass the float32 rate many times
    // over, and some cards run above the clocks that they report.
    const double moving = card.peak_bytes_per_second > 0
                              ? (bytes - static_cast<double>(card.l2_bytes)) / (1.1 * card.peak_bytes_per_second)
                              : 0;
    const double computing = card.peak_flops > 0 ? flops / (16 * card.peak_flops) : 0;
    return 1e3 * std::max(moving, computing);
}

}  // namespace kgrade
