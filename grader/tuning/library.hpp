// What an assignment's kernels are measured against: reference/NAME/library.cu, a `solve` that calls the library, and
// library.toml beside it. docs/sweep.md describes both.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

struct Library {
    std::filesystem::path source;
    std::string name;
    std::vector<std::string> link;
    bool solves = true;  ///< False for a mere yardstick, such as a copy, whose output is not the answer.
    double target = 0;   ///< The share of its speed that the reference is to reach; 0 for none.
    std::vector<Sizes> extra_shapes;
};

/// Empty if the assignment has none. Throws an InputError for a mistake in library.toml.
std::optional<Library> find_library(const Course& course, const Assignment& assignment);

}  // namespace kgrade
