#include <algorithm>
#include <cmath>

#include "estimate/model.hpp"

namespace kgrade {

double overlapped(double overlap, std::initializer_list<double> times) {
    const double longest = std::max(times);
    if (longest <= 0) return 0;
    double sum = 0;
    for (const double time : times) sum += std::pow(time / longest, overlap);
    return longest * std::pow(sum, 1 / overlap);
}

double share_evicted(double bytes, double capacity) {
    // Warps drift apart and lines fall into sets, so a cache begins to lose lines before it is full.
    constexpr double steepness = 3;
    const double pressure = std::pow(bytes / capacity, steepness);
    return pressure / (1 + pressure);
}

}  // namespace kgrade
