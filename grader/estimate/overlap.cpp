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

double share_evicted(double bytes, Cache cache) {
    const double pressure = std::pow(bytes / cache.bytes, cache.steepness);
    return pressure / (1 + pressure);
}

double sectors_evicted(const std::vector<Reuse>& reuse, double blocks, Cache cache) {
    double sectors = 0;
    for (const Reuse& part : reuse)
        sectors += part.sectors * share_evicted(part.lines_between * cache_line_bytes * blocks, cache);
    return sectors;
}

double sectors_of(const std::vector<Reuse>& reuse) {
    double sectors = 0;
    for (const Reuse& part : reuse) sectors += part.sectors;
    return sectors;
}

}  // namespace kgrade
