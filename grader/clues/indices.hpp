// Finds in the source the access with which a thread came to one element, and takes its index apart by axes.
#pragma once

#include <optional>
#include <vector>

#include "clues/passes.hpp"
#include "clues/scene.hpp"

namespace kgrade::clues {

struct Axis {
    Code index;
    std::int64_t extent = 0;
    std::int64_t stride = 1;
    std::optional<std::int64_t> value;

    [[nodiscard]] bool is_outside() const { return value && (*value < 0 || *value >= extent); }
};

struct Access {
    Scene scene;  ///< Of the thread, and of the pass of its loops if that is known.
    const Function* kernel = nullptr;
    const Function* function = nullptr;  ///< The kernel, or one that it calls.
    std::vector<const Call*> launches;
    std::vector<const Test*> tests;  ///< Those over the access, and over the call that leads to it.
    Use use;
    const Variable* array = nullptr;  ///< What the use's pointer points into.
    std::vector<Code> offsets;        ///< Their sum is the index, unless the use has several subscripts.
    std::vector<Counter> counters;    ///< Those that the scene has set.
    std::vector<Axis> axes;           ///< Empty if the index cannot be taken apart.
    std::optional<Clue> wrong_row_length;

    /// The offsets, and any further subscripts.
    [[nodiscard]] std::vector<Code> index_parts() const;
    /// Counted flat.
    [[nodiscard]] std::optional<std::int64_t> element_in(const Scene& other) const;
    /// Whether no test is known to keep that thread from it.
    [[nodiscard]] bool is_reached_in(const Scene& other) const;
};

/// `subject` has a launch, a storage and an element.
std::optional<Access> access_at(const SourceLine& where, const Subject& subject, const Actor& actor,
                                const Scene& scene);

}  // namespace kgrade::clues
