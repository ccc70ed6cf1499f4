// What an assignment's kernels are measured against: reference/NAME/library.cu, a `solve` that calls the library, and
// library.toml beside it. docs/sweep.md describes both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

/// A target that holds only on some cards, or at one shape.
struct NarrowTarget {
    std::string card;  ///< Part of its name. Empty for any.
    std::optional<Sizes> shape;
    double target = 0;
};

struct Library {
    std::filesystem::path source;
    std::string name;
    std::vector<std::string> link;
    bool solves = true;  ///< False for a mere yardstick, such as a copy, whose output is not the answer.
    double target = 0;   ///< The share of its speed that the reference is to reach; 0 for none.
    std::vector<NarrowTarget> narrow_targets;
    std::vector<Sizes> extra_shapes;

    /// The highest of those that hold there.
    [[nodiscard]] double target_for(const std::string& card_name, const Sizes& sizes) const;
};

/// Empty if the assignment has none. Throws an InputError for a mistake in library.toml.
std::optional<Library> find_library(const Course& course, const Assignment& assignment);

}  // namespace kgrade
