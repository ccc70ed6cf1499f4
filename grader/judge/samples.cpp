#include "judge/samples.hpp"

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

}  // namespace

bool enough(const std::vector<Sample>& samples) {
    double spent = 0;
    for (const Sample& sample : samples) spent += sample.milliseconds;
    const std::size_t count = samples.size();
    if (count >= 41 || (count >= 3 && spent > 500) || spent > 3000) return true;
    if (count < 5) return false;
    // For normal noise, the median's standard error is 1.86 half interquartile ranges over the root of the count.
    const double spread = spread_of(each(samples, samples[0].reference_milliseconds > 0 ? ratio_of : own_time));
    return 1.86 * spread / std::sqrt(static_cast<double>(count)) < 0.001;
}

Timing summarise(const std::vector<Sample>& samples) {
    const std::vector<double> times = each(samples, own_time);
    return {quantile(times, 0.5), spread_of(times), quantile(each(samples, reference_time), 0.5),
            quantile(each(samples, ratio_of), 0.5), static_cast<int>(samples.size())};
}

}  // namespace kgrade
