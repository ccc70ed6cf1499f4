// The zip that Gradescope builds an autograder from. scripts/run_autograder is what it then runs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "platforms/students_wheel.hpp"
#include "spec/lab.hpp"

namespace kgrade {

constexpr int usual_gradescope_minutes = 10;
constexpr int most_gradescope_minutes = 40;

struct AutograderSettings {
    std::optional<double> points;            ///< If empty, all that the assignment has on the site.
    int minutes = usual_gradescope_minutes;  ///< After which the site stops the autograder.
    std::string policy;                      ///< The text of a policy.toml, or nothing.
};

/// The text of a policy.toml. Throws an InputError for a mistake in it, or a rule that an autograder cannot follow.
std::string autograder_policy(const std::filesystem::path& file);

/// It holds the course's secret, and the lab's hidden cases and references.
std::string autograder_zip(const Course& course, const Lab& lab, const StudentsWheel& wheel,
                           const AutograderSettings& settings);

}  // namespace kgrade
