#include "tuning/sweep.hpp"

#include <algorithm>
#include <cmath>

namespace kgrade {

std::optional<double> Variant::milliseconds(std::size_t shape) const {
    const std::optional<Timing>& timing = measurements.at(shape).timing;
    if (!timing) return std::nullopt;
    return timing->milliseconds;
}

std::optional<double> Sweep::milliseconds(const Variant& variant, std::size_t shape) const {
    if (card) return variant.milliseconds(shape);
    const std::optional<CaseEstimate>& estimate = variant.measurements.at(shape).estimate;
    if (!estimate) return std::nullopt;
    return estimate->milliseconds;
}

std::optional<int> Sweep::rank(const Variant& variant, std::size_t shape) const {
    const std::optional<double> own = milliseconds(variant, shape);
    if (!variant.is_right() || !own) return std::nullopt;
    const auto is_faster = [&](const Variant& other) {
        return other.is_right() && milliseconds(other, shape).value_or(HUGE_VAL) < *own;
    };
    return 1 + static_cast<int>(std::ranges::count_if(variants, is_faster));
}

const Variant* Sweep::best(std::size_t shape) const {
    const Variant* fastest = nullptr;
    double least = HUGE_VAL;
    for (const Variant& variant : variants) {
        const std::optional<double> time = milliseconds(variant, shape);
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
