// The kernels of benchmarks/estimates: their times on two cards, their counts, and how far the model is from those
// times.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "estimate/card_description.hpp"
#include "stored_counts.hpp"
#include "system/files.hpp"

namespace kgrade {

constexpr std::array timed_cards{"h100", "h200"};

CardDescription shipped_card(const std::string& label);

struct TimedKernel {
    KernelCase name;
    std::array<double, timed_cards.size()> milliseconds{};  ///< NaN for a card that has not timed it.
    bool held_out = false;                                  ///< Its family had no part in the fit.

    [[nodiscard]] bool was_timed_on(std::size_t card) const { return !std::isnan(milliseconds.at(card)); }
    /// The others are at a ragged shape that is some eight times smaller.
    [[nodiscard]] bool is_at_timed_shape() const { return name.case_name != "large_ragged"; }
};

struct TimedSet {
    static fs::path folder();
    static TimedSet load();
    /// With no counts.
    static TimedSet load_times();

    [[nodiscard]] std::vector<TimedKernel> part(bool held_out, bool at_timed_shape, std::size_t card) const;

    std::array<CardDescription, timed_cards.size()> cards;
    std::vector<TimedKernel> kernels;
    StoredCounts counts;
};

struct Accuracy {
    std::size_t times = 0;
    std::size_t withheld = 0;
    double median_error = 0;
    double error_of_nine_in_ten = 0;
    double worst_error = 0;
    /// Of the pairs for one assignment and case whose times differ by a quarter or more.
    double pairs_in_order = 0;
};

/// `card` is a place in `timed_cards`. It must have timed all of the kernels, and there must be some.
Accuracy accuracy_of(const TimedSet& set, const std::vector<TimedKernel>& kernels, std::size_t card);

}  // namespace kgrade
