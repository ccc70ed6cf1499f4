// What the formula has for an element. The oracle is a black box, so this is learnt by altering one input after
// another. A sum that is pieced together in that way counts only if it gives the oracle's answers on other values too.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/story/terms.hpp"
#include "problem/problem.hpp"

namespace kgrade {

struct Need {
    std::optional<Products> terms;  ///< Empty where it is no sum of products of one or two elements.
    /// Whose change alters the answer, rising. Empty where that is not known.
    std::optional<std::vector<InputElement>> elements;
};

struct Needs {
    std::map<std::uint64_t, Need> of_element;
    /// By an argument's place. The others may have a structure, such as indices, that no change would keep.
    std::vector<bool> was_altered;
};

Needs find_needs(const Problem& problem, const Trial& trial, const Expectation& output,
                 std::span<const std::uint64_t> elements);

}  // namespace kgrade
