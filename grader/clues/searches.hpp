// One function for each file of this folder that looks for clues.
#pragma once

#include <optional>
#include <vector>

#include "clues/scene.hpp"

namespace kgrade::clues {

// Each of these gives nothing for a finding of another sort. `scene` is that of the finding's first case.
std::optional<Clue> clue_to_access(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_race(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_barrier(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_unset_value(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_pointer(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_launch(const Finding& finding, const Scene& scene);

/// A mistake that the source shows, though no check has stopped at its line.
struct Slip {
    Clue clue;
    bool is_always_wrong = false;  ///< Any other may be meant, and is told only of a run that fails.
};

// `findings` are all of the run's, and `scene` is that of its first failure.
std::vector<Slip> slips_in_host_calls(const std::vector<Finding>& findings, const Scene& scene);
std::vector<Slip> slips_in_launches(const Scene& scene);
std::vector<Slip> slips_in_statements(const Scene& scene);

// Each of these takes one of the compiler's errors.
std::optional<Clue> clue_to_library(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_call(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_operand(const Finding& error, const Outline& source);

/// Gives the compiler's errors and warnings their clues, and marks the roots among them.
void study_compiler_errors(std::vector<Finding>& findings, const Outline& source);
/// Of a warning that tells of wrong behaviour, and not just of something unused.
std::optional<Clue> clue_to_warning(const Finding& finding, const Outline& source);

}  // namespace kgrade::clues
