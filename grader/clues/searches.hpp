// One function for each file of this folder that looks for clues.
#pragma once

#include <optional>
#include <vector>

#include "clues/scene.hpp"

namespace kgrade::clues {

// Each of these gives nothing for a finding of another sort. `scene` is that of the finding's first case.
std::optional<Clue> clue_to_wide_access(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_part_of_warp(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_access(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_collision(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_race(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_barrier(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_warp_call(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_unset_value(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_pointer(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_launch(const Finding& finding, const Scene& scene);
std::optional<Clue> clue_to_loop(const Finding& finding, const Scene& scene);

/// The findings have their own clues by then.
void study_pairs(std::vector<Finding>& findings);

/// What a slip can bring on, besides a wrong output.
enum class Reach {
    flow,      ///< A fault on a line that its own line feeds or guards.
    onwards,   ///< That, or any on a later line.
    values,    ///< Unset values in a buffer, and bad indices that are read from one.
    coverage,  ///< Elements that two threads take, or none.
    memory,    ///< Any bad use of a buffer.
    all,
};

/// A mistake that the source shows, though no check has stopped at its line.
struct Slip {
    Clue clue;
    Reach reach = Reach::flow;
    bool is_always_wrong = false;  ///< Any other may be meant, and is told only of a run that fails.
};

// `findings` are all of the run's, and `scene` is that of its first failure.
std::vector<Slip> slips_in_host_calls(const std::vector<Finding>& findings, const Scene& scene);
std::vector<Slip> slips_in_pointers(const Scene& scene);
std::vector<Slip> slips_in_launches(const Scene& scene);
std::vector<Slip> slips_in_statements(const Scene& scene);
std::vector<Slip> slips_in_arguments(const Scene& scene);
std::vector<Slip> slips_in_private_values(const Scene& scene);
std::vector<Slip> slips_in_expressions(const Scene& scene);
std::vector<Slip> slips_in_loops(const Scene& scene);
std::vector<Slip> slips_in_tiles(const Scene& scene);

/// `fault` is not about the output.
bool could_bring_on(const Slip& slip, const Finding& fault, const Outline& source);

// Each of these takes one of the compiler's errors.
std::optional<Clue> clue_to_foreign_mark(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_punctuation(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_declaration(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_library(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_call(const Finding& error, const Outline& source);
std::optional<Clue> clue_to_operand(const Finding& error, const Outline& source);

/// Gives the compiler's errors and warnings their clues, and marks the roots among them.
void study_compiler_errors(std::vector<Finding>& findings, const Outline& source);
/// Of a warning that tells of wrong behaviour, and not just of something unused.
std::optional<Clue> clue_to_warning(const Finding& finding, const Outline& source);

}  // namespace kgrade::clues
