#include "analysis/story/smaller.hpp"

#include <algorithm>
#include <array>

#include "system/error.hpp"

namespace kgrade {
namespace {

/// Each is just over a usual width of a block or a tile. Only the largest size is tried at more than the first.
constexpr std::array<std::int64_t, 8> smaller_sizes{3, 9, 17, 33, 65, 129, 257, 513};

std::optional<Trial> trial_at(const Problem& problem, Case info, const std::string& size, std::int64_t value) {
    const std::int64_t unit = problem.assignment().argument(size).multiple_of;
    const std::int64_t rounded = (value + unit - 1) / unit * unit;
    // A solution may count on a size that no case goes below.
    const auto is_as_small = [&](const Case& one) { return !one.hidden && one.sizes.at(size) <= rounded; };
    if (2 * rounded > info.sizes.at(size) || std::ranges::none_of(problem.assignment().cases, is_as_small))
        return std::nullopt;
    info.sizes[size] = rounded;
    info.name = "smaller";
    try {
        return problem.seeded_trial(info, info.name);
    } catch (const InputError&) {
        // The assignment has no meaning at those sizes.
        return std::nullopt;
    }
}

}  // namespace

std::optional<Trial> smaller_trial(const Problem& problem, const Trial& trial,
                                   const std::function<bool(const Trial&)>& fails) {
    if (!trial.kept_inputs.empty() || trial.info.sizes.empty()) return std::nullopt;
    const std::string largest = std::ranges::max_element(trial.info.sizes, {}, &Sizes::value_type::second)->first;
    std::optional<Trial> smallest;
    const auto shrinks = [&](const std::string& size, std::int64_t value) {
        std::optional<Trial> next = trial_at(problem, smallest ? smallest->info : trial.info, size, value);
        if (!next || !fails(*next)) return false;
        smallest = std::move(next);
        return true;
    };
    for (const std::int64_t value : std::span(smaller_sizes).subspan(1)) {
        if (shrinks(largest, value)) break;
    }
    for (const auto& [size, value] : trial.info.sizes) {
        if (size != largest) shrinks(size, smaller_sizes[0]);
    }
    return smallest;
}

}  // namespace kgrade
