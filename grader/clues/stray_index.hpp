// One axis of an access that has gone outside its array, with the tests that govern it.
#pragma once

#include <optional>
#include <vector>

#include "clues/comparisons.hpp"
#include "clues/indices.hpp"

namespace kgrade::clues {

struct StrayIndex {
    /// `axis` is one of the access's own. The finding has a storage and a launch.
    StrayIndex(const Finding& finding, const Access& of_access, const Axis& of_axis);

    [[nodiscard]] bool is_same_sum(Code one, Code other) const;
    /// Those that bound this very index, on the side where it is outside.
    [[nodiscard]] std::vector<Comparison> bounds_among(std::vector<Comparison> all) const;
    /// By how many values the comparison's range passes the axis.
    [[nodiscard]] std::optional<std::int64_t> slack_of(const Comparison& test) const;
    /// Whether both have a local variable, or a part of threadIdx, in common.
    [[nodiscard]] bool shares_variable(Code code, Code index) const;
    /// Whether a test that governs the access has to do with a variable of the index.
    [[nodiscard]] bool is_tested_in_part() const;

    [[nodiscard]] Clue clue_at(Sign sign, Code code) const;
    [[nodiscard]] Clue off_by_one(const Comparison& test) const;

    const Access& access;
    const Axis& axis;
    const Storage& storage;
    const KernelLaunch& launch;
    const Scene& scene;
    const Outline& source;
    bool is_too_low;
    std::vector<Comparison> comparisons;  ///< Those that are made before the access.
    std::vector<Comparison> late;         ///< The others.
};

/// Whether the access is before its array, or so far past it that a negative index has wrapped round.
bool is_below_array(const Finding& finding);

/// The array is too short for the block or for the grid.
std::optional<Clue> clue_to_launch_size(const StrayIndex& stray);
/// None of the tests is of this very index, but one has to do with it.
std::optional<Clue> clue_to_near_test(const StrayIndex& stray);
/// No test comes near to bounding it.
std::optional<Clue> clue_to_untested_index(const StrayIndex& stray);

}  // namespace kgrade::clues
