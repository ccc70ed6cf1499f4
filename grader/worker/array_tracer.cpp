#include "worker/array_tracer.hpp"

#include <algorithm>

namespace kgrade {
namespace {

Bytes first_bytes_of(std::span<const std::byte> data) {
    constexpr std::size_t telling_bytes = 64;
    const auto first = data.first(std::min(data.size(), telling_bytes));
    return {first.begin(), first.end()};
}

bool is_same_allocation(const TracedAllocation& left, const TracedAllocation& right) {
    return left.site == right.site && left.turn == right.turn;
}

/// Null unless exactly one of the map's values fits.
template <class Map, class Test>
const typename Map::mapped_type* only_value(const Map& map, Test fits) {
    const typename Map::mapped_type* found = nullptr;
    for (const auto& [key, value] : map) {
        if (!fits(value)) continue;
        if (found != nullptr) return nullptr;
        found = &value;
    }
    return found;
}

}  // namespace

const TracedAllocation* ArrayTracer::expected_at(std::uint64_t site) const {
    const TracedAllocation next{.site = site, .turn = counts_.contains(site) ? counts_.at(site) : 0};
    const auto found = std::ranges::find_if(known_, [&](const auto& one) { return is_same_allocation(one, next); });
    return found == known_.end() ? nullptr : &*found;
}

void ArrayTracer::allocated(std::uint64_t site, Address start) {
    made_[start] = {.place = {.site = site, .turn = counts_[site]++}};
}

void ArrayTracer::imported(std::size_t argument, ElementType type, std::span<const std::byte> data) {
    imports_[argument] = {.argument = argument, .type = type, .first_bytes = first_bytes_of(data)};
}

void ArrayTracer::uploaded(Address to, std::span<const std::byte> data) {
    if (data.empty() || !made_.contains(to)) return;
    const Bytes first = first_bytes_of(data);
    const Import* source = only_value(imports_, [&](const Import& one) { return one.first_bytes == first; });
    if (source != nullptr) trace(made_.at(to), source->argument, source->type, /*is_output=*/false);
}

void ArrayTracer::downloaded(Address from, std::span<const std::byte> data) {
    if (made_.contains(from)) made_.at(from).first_bytes_read = first_bytes_of(data);
}

void ArrayTracer::handed_in(std::size_t argument, ElementType type, std::span<const std::byte> data) {
    if (data.empty()) return;
    const Bytes first = first_bytes_of(data);
    const Made* source = only_value(made_, [&](const Made& one) { return one.first_bytes_read == first; });
    if (source != nullptr) trace(*source, argument, type, /*is_output=*/true);
}

/// One that holds an input and then an output keeps the input's name.
void ArrayTracer::trace(const Made& made, std::size_t argument, ElementType type, bool is_output) {
    if (std::ranges::any_of(traced_, [&](const auto& one) { return is_same_allocation(one, made.place); })) return;
    traced_.push_back(
        {.site = made.place.site, .turn = made.place.turn, .argument = argument, .type = type, .is_output = is_output});
}

bool ArrayTracer::confirms_outputs() const {
    return std::ranges::all_of(known_, [&](const TracedAllocation& expected) {
        const auto confirms = [&](const auto& one) { return one.is_output && is_same_allocation(one, expected); };
        return !expected.is_output || std::ranges::any_of(traced_, confirms);
    });
}

}  // namespace kgrade
