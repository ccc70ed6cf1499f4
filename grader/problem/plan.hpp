// Which cases a run is made of. The order is the order of running: public before secret, small before large.
#pragma once

#include <vector>

#include "problem/problem.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// From the course's dataset files.
std::vector<Trial> public_trials(const Course& course, const Assignment& assignment, const Oracle& oracle);

/// The public cases, each once more on values made from `secret`, and the hidden ones.
std::vector<Trial> graded_trials(const Course& course, const Assignment& assignment, const Oracle& oracle,
                                 std::string_view secret);

/// One case that is not in the spec.
Trial shape_trial(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes);
Trial file_trial(const Assignment& assignment, const Oracle& oracle, const std::filesystem::path& file);

/// With inputs made from `seed`, judged by the oracle.
Trial seeded_trial(const Assignment& assignment, const Oracle& oracle, const Case& one, std::string_view seed,
                   std::size_t samples = fresh_samples);

}  // namespace kgrade
