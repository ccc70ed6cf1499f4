// What a sweep found: every combination of some files and macro values, checked and timed. `sweep_words.hpp` words it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/card.hpp"
#include "result/result.hpp"
#include "spec/assignment.hpp"
#include "system/stored_names.hpp"
#include "tuning/axes.hpp"

namespace kgrade {

enum class VariantStatus { right, wrong, unlaunchable, unbuilt, unjudged };

/// In sweep.csv.
constexpr auto stored_names(VariantStatus) {
    return std::array{"right", "wrong", "cannot launch", "does not build", "not judged"};
}

/// One variant at one shape.
struct Measurement {
    std::vector<KernelProfile> kernels;  ///< The one with the most threads first.
    std::optional<Timing> timing;
    std::optional<CaseEstimate> estimate;
};

/// Why a right variant lacks a time on a card, or is seen by the emulator never to end.
struct Untimed {
    bool too_slow = false;
    std::optional<SpeedObstacle> obstacle;
};

/// One file, built with one combination of values.
struct Variant {
    std::string file;
    Combination macros;
    VariantStatus status = VariantStatus::right;
    std::vector<Measurement> measurements;  ///< One for each shape.

    // At most one of these is there.
    std::optional<Finding> first_error;
    std::optional<NotGraded> not_graded;
    std::optional<Untimed> untimed;

    [[nodiscard]] bool is_right() const { return status == VariantStatus::right; }
    /// Empty where it was not timed.
    [[nodiscard]] std::optional<double> milliseconds(std::size_t shape) const;
};

/// A time of 0 was not measured.
struct SweptShape {
    std::string sizes;
    double flops = 0;
    double bytes = 0;
    double serial_milliseconds = 0;
    std::string serial_sizes;  ///< Where the serial time was scaled up from; empty if all of the shape ran.
    double library_milliseconds = 0;
};

struct Sweep {
    std::string assignment;
    Rate rate = Rate::bytes;
    std::optional<Card> card;   ///< Empty on the emulator, which gives counts and estimates.
    std::string estimated_for;  ///< The label of the estimates' card.
    int architecture = 0;
    std::vector<Axis> axes;
    std::vector<SweptShape> shapes;
    std::vector<Variant> variants;  ///< File by file, each in the order of `combinations`.
    std::vector<Notice> notices;
    std::string library;                       ///< Its name.
    std::optional<std::string> library_error;  ///< Why it is left out.

    /// What variants are ranked by: the time on the card or, where there is none, the estimate.
    [[nodiscard]] std::optional<double> milliseconds(const Variant& variant, std::size_t shape) const;
    /// From 1, among the right ones. Empty for one that is not right, or has no time.
    [[nodiscard]] std::optional<int> rank(const Variant& variant, std::size_t shape) const;
    /// The fastest right one, or null where none has a time.
    [[nodiscard]] const Variant* best(std::size_t shape) const;
    /// In GB/s or GFLOP/s, as `rate` says.
    [[nodiscard]] double rate_at(std::size_t shape, double milliseconds) const;
    [[nodiscard]] bool has_variant(VariantStatus status) const;
};

/// Bytes or operations in some milliseconds, as GB/s or GFLOP/s.
constexpr double billions_per_second(double amount, double milliseconds) { return amount / milliseconds / 1e6; }

}  // namespace kgrade
