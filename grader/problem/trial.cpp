#include "problem/trial.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "problem/any_order.hpp"
#include "problem/bound_arguments.hpp"

namespace kgrade {
namespace {

/// One time in six near the start, one time in six near the end, and else anywhere. The engine's raw output, unlike a
/// distribution's, is the same in every library. Datasets depend on the order of the draws.
std::uint64_t draw_coordinate(std::uint64_t extent, std::mt19937_64& random) {
    constexpr std::uint64_t edge_width = 2;
    const std::uint64_t from_edge = random() % std::min(extent, edge_width);
    const std::uint64_t die = random() % 6;
    if (die == 0) return from_edge;
    if (die == 1) return extent - 1 - from_edge;
    return random() % extent;
}

}  // namespace

Comparison Expectation::compare(const Array& got) const {
    Comparison comparison;
    visit_element_type(type, [&](auto zero) {
        for (std::size_t place = 0; place < want.size(); ++place) {
            if (!matters(place)) continue;
            const auto element = load_element<decltype(zero)>(got.bytes.data(), place);
            if (got.unwritten.empty()) {
                comparison.add(place, element, want[place], scale_at(place), bound);
            } else if (got.unwritten[place]) {
                comparison.add_unwritten(place);
            } else if (!within(bound, element, want[place], scale_at(place))) {
                const auto wanted = static_cast<double>(want[place]);
                comparison.add_wrong(place, error_between(element, want[place]), wanted, scale_at(place));
            }
        }
    });
    return comparison;
}

Arrays Trial::answers() const {
    Arrays arrays;
    for (const Expectation& output : outputs)
        arrays[output.name] = Array::from_values(output.type, output.shape, output.want);
    return arrays;
}

std::optional<std::string> Trial::size_of_zero() const {
    for (const auto& [name, size] : info.sizes) {
        if (size == 0) return name;
    }
    return std::nullopt;
}

Comparison Trial::check(const Expectation& output, const Array& got) const {
    if (output.by_checker) return {};
    if (!output.any_order) return output.compare(got);
    if (has_wanted_rows(output, got)) return {};
    return in_order_of(got, output).compare(got);
}

std::optional<std::string> Trial::objection(const Arrays& got) const {
    if (!has_checker()) return std::nullopt;
    return checker->objection(*this, got);
}

Scale scale_for(const Assignment& assignment, const Sizes& sizes) {
    constexpr std::int64_t most_flops = 80'000'000;
    constexpr std::uint64_t most_elements = 4 << 20;
    if (BoundArguments(assignment, sizes).total_elements() > most_elements) return Scale::large;
    if (evaluate(assignment.work.flops, sizes) > most_flops) return Scale::large;
    return Scale::small;
}

std::vector<std::uint64_t> sample_indices(const Shape& shape, std::size_t count, std::uint64_t seed) {
    constexpr std::size_t tries_per_sample = 20;
    const std::uint64_t total = element_count(shape);
    if (total == 0) return {};
    const std::uint64_t wanted = std::min<std::uint64_t>(count, total);
    const std::size_t most_tries = tries_per_sample * count;
    std::set<std::uint64_t> chosen{0, total - 1};
    std::mt19937_64 random(seed);
    for (std::size_t tries = 0; tries < most_tries && chosen.size() < wanted; ++tries) {
        std::uint64_t index = 0;
        for (const std::uint64_t extent : shape) index = index * extent + draw_coordinate(extent, random);
        chosen.insert(index);
    }
    return {chosen.begin(), chosen.end()};
}

void put_in_running_order(std::vector<Trial>& trials) {
    std::stable_sort(trials.begin(), trials.end(), [](const Trial& left, const Trial& right) {
        return std::pair(left.secret, left.info.scale) < std::pair(right.secret, right.info.scale);
    });
}

}  // namespace kgrade
