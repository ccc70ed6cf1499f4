// Plays the counted loops of the source, pass by pass, for one thread.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "clues/scene.hpp"

namespace kgrade::clues {

/// The variable of a loop's condition that the loop changes, in one place and in every pass.
struct Counter {
    const Test* loop = nullptr;
    const Variable* variable = nullptr;
    Code start;  ///< Empty if it is not known.
    Code step;   ///< All of `i += 2`.

    /// Its value in the next pass. `pass` has it set.
    [[nodiscard]] std::optional<std::int64_t> next_in(const Scene& pass) const;
};

std::optional<Counter> counter_of(const Test& loop, const Function& function, const Outline& source);

/// Of the loops among `tests`, those whose counters go into `code`. The outermost is first.
std::vector<Counter> counters_behind(const std::vector<Code>& code, const std::vector<const Test*>& tests,
                                     const Outline& source);

/// The first pass that fits, with the counters set. Empty if none of the first few hundred does.
std::optional<Scene> first_pass(Scene scene, const std::vector<Counter>& counters,
                                const std::function<bool(const Scene&)>& fits);

/// False too if not all the passes can be played.
bool holds_in_every_pass(Scene scene, const std::vector<Counter>& counters,
                         const std::function<bool(const Scene&)>& check);

/// Whether none of the tests is known to keep the thread out.
bool may_pass(const std::vector<const Test*>& tests, const Scene& scene);

}  // namespace kgrade::clues
