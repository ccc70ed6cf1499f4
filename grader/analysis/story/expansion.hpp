// What a kernel made of an element, multiplied out.
#pragma once

#include <optional>
#include <vector>

#include "analysis/story/flow.hpp"

namespace kgrade {

/// A term that came to nothing, since a factor is 0 or has no value.
struct VoidTerm {
    Factors factors;  ///< The others.
    Source origin;    ///< Of that factor.
};

struct Expansion {
    Products terms;
    std::vector<VoidTerm> void_terms;
    bool has_unset = false;  ///< So `terms` is not all that went into the value.
};

/// Empty unless the root is a sum of products, and of a size to spell out. `counts` takes a constant that was added
/// because of some inputs for a count of those.
std::optional<Expansion> expand(const Flow& flow, const Root& root, NumberForm form, bool counts);

}  // namespace kgrade
