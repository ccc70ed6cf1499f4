#include "judge/card_fit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/solve_caller.hpp"
#include "system/error.hpp"
#include "system/units.hpp"

namespace kgrade {

bool fits_card(const Assignment& assignment, const Sizes& sizes, const Card& card) {
    // The last quarter is for the context, the display and the student's scratch.
    const std::uint64_t room = card.memory_bytes / 4 * 3;
    return memory_needed(assignment, sizes) <= room;
}

void require_fit(const Assignment& assignment, const Sizes& sizes, const Card& card) {
    if (fits_card(assignment, sizes, card)) return;
    const std::uint64_t megabytes = memory_needed(assignment, sizes) / mebibyte;
    throw MachineError(fmt::format("the {} has too little memory for {}, which takes {} MB", card.name,
                                   assignment.describe(sizes), megabytes));
}

Sizes shrunk_to_fit(const Assignment& assignment, Sizes sizes, const Card& card) {
    const auto is_smaller = [](const auto& left, const auto& right) { return left.second < right.second; };
    while (!fits_card(assignment, sizes, card)) {
        const auto largest = std::max_element(sizes.begin(), sizes.end(), is_smaller);
        if (largest == sizes.end() || largest->second <= 1) {
            throw MachineError(fmt::format("the {} has too little memory for this assignment", card.name));
        }
        largest->second /= 2;
    }
    return sizes;
}

}  // namespace kgrade
