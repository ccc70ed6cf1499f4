#include "problem/plan.hpp"

namespace kgrade {
namespace {

Problem borrowing(const Assignment& assignment, const Oracle& oracle, const Course& course = {}) {
    return {assignment,
            {.oracle = std::shared_ptr<const Oracle>(std::shared_ptr<void>(), &oracle),
             .published = std::make_shared<StoredInputs>(course)}};
}

}  // namespace

Trial seeded_trial(const Assignment& assignment, const Oracle& oracle, const Case& one, std::string_view seed,
                   std::size_t samples) {
    return borrowing(assignment, oracle).seeded_trial(one, seed, samples);
}

std::vector<Trial> public_trials(const Course& course, const Assignment& assignment, const Oracle& oracle) {
    return borrowing(assignment, oracle, course).public_trials();
}

std::vector<Trial> graded_trials(const Course& course, const Assignment& assignment, const Oracle& oracle,
                                 std::string_view secret) {
    return borrowing(assignment, oracle, course).graded_trials(secret);
}

Trial shape_trial(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes) {
    return borrowing(assignment, oracle).shape_trial(sizes);
}

Trial file_trial(const Assignment& assignment, const Oracle& oracle, const std::filesystem::path& file) {
    return borrowing(assignment, oracle).file_trial(file);
}

}  // namespace kgrade
