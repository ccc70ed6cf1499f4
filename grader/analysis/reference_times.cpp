#include "analysis/reference_times.hpp"

namespace kgrade {

std::string reference_source(const Course& course, const std::string& assignment) {
    constexpr std::size_t letters_kept = 12;
    const fs::path file = course.reference_file(assignment);
    if (!fs::exists(file)) return {};
    return Submission::load(file).digest().substr(0, letters_kept);
}

std::vector<ReferenceOnCard> measured_references(const SubmissionJudge& judge, const Result& result) {
    const Assignment& assignment = judge.assignment();
    const std::string source = reference_source(judge.course(), assignment.name);
    std::vector<ReferenceOnCard> references;
    for (const Case& listed : assignment.cases) {
        const std::string sizes = assignment.describe(listed.sizes);
        for (const CaseResult& ran : result.cases) {
            if (ran.name != listed.name || ran.sizes != sizes || !ran.timing) continue;
            references.push_back({assignment.name, sizes, ran.timing->milliseconds, source});
        }
    }
    return references;
}

}  // namespace kgrade
