// What the source adds to a slip. Each function leaves the slip as it is, unless the text and the run leave no doubt.
#pragma once

#include <optional>

#include "analysis/story/flow.hpp"
#include "clues/passes.hpp"
#include "clues/scene.hpp"

namespace kgrade {

/// The code round a thread's deed.
struct Surroundings {
    const Flow& flow;
    const clues::Outline& source;
    const clues::Function& function;
    const clues::Scene& host;
    clues::Scene thread;
};

// source_text.cpp
/// Where a name gets its value, if that is worked out, or passed by the launch under another name.
std::optional<Definition> origin_of_name(clues::Code name, const Surroundings& around);
/// The slip then points at that line, and its deed becomes `other`.
void move_blame(Slip& slip, const SourceLine& where);
Definition definition_of(const clues::Variable& variable);
Definition definition_of(const clues::Counter& counter);

// source_tests.cpp
/// Finds the comparison whose values the slip has. `is_passed` tells whether it let the thread on to `other`.
void quote_test(Slip& slip, const Surroundings& around, bool is_passed);
/// Finds the test that picks threads by their place in the block alone, for a line that every block runs.
void quote_test_of_thread(Slip& slip, const Surroundings& around);

// source_indices.cpp
/// For a misread: the part of the index that is off, and the loops that it ignores.
void quote_index(Slip& slip, const Surroundings& around);
/// For stores that miss elements: the index has another size for the length of a row.
void blame_row_length(Slip& slip, const Storage& output, const Surroundings& around);
/// For stores that collide: the variable that lacks the unused index.
void define_place(Slip& slip, const Surroundings& around);
/// For a term that nothing reads: a value that a loop's counter never takes would read it.
void blame_lacking_round(Slip& slip, const Surroundings& around);

// source_loops.cpp
/// Points at the innermost loop round the deed.
void point_at_loop(Slip& slip, const Surroundings& around);
/// For a term that is dropped: a loop sets the sum back in each round, though it is used only afterwards.
void blame_restart(Slip& slip, const Surroundings& around);

}  // namespace kgrade
