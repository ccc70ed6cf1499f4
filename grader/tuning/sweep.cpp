#include "tuning/sweep.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {

std::optional<double> Variant::milliseconds(std::size_t shape) const {
    const std::optional<Timing>& timing = measurements.at(shape).timing;
    if (!timing) return std::nullopt;
    return timing->milliseconds;
}

const Variant* Sweep::best(std::size_t shape) const {
    const Variant* fastest = nullptr;
    double least = HUGE_VAL;
    for (const Variant& variant : variants) {
        const std::optional<double> time = variant.milliseconds(shape);
        if (!variant.is_right() || !time || *time >= least) continue;
        least = *time;
        fastest = &variant;
    }
    return fastest;
}

double Sweep::rate_at(std::size_t shape, double milliseconds) const {
    const SweptShape& work = shapes.at(shape);
    return billions_per_second(rate == Rate::bytes ? work.bytes : work.flops, milliseconds);
}

bool Sweep::has_variant(VariantStatus status) const {
    return std::any_of(variants.begin(), variants.end(), [&](const Variant& one) { return one.status == status; });
}

}  // namespace kgrade
