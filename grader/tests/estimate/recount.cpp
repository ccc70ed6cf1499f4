#include "recount.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "judge/submission_judge.hpp"
#include "system/parallel.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct ListedKernel {
    std::string name;
    Submission submission;
};

/// By assignment.
std::map<std::string, std::vector<ListedKernel>> listed_kernels(
    const std::function<bool(const std::string&)>& is_wanted) {
    std::map<std::string, std::vector<ListedKernel>> listed;
    const std::string table = read_file(TimedSet::folder() / "kernels.tsv");
    for (const std::string_view row : split(std::string_view(table).substr(table.find('\n')), '\n')) {
        const std::vector<std::string_view> cells = split(row, '\t');
        if (cells.size() < 3 || !is_wanted(std::string(cells[0]))) continue;
        Submission submission = Submission::load(fs::path(PROJECT_FOLDER) / cells[2]);
        for (const std::string_view macro : split(cells.size() > 3 ? cells[3] : "", ' ')) {
            const std::size_t equals = macro.find('=');
            if (macro.empty()) continue;
            submission.macros.push_back({std::string(macro.substr(0, equals)), std::string(macro.substr(equals + 1))});
        }
        listed[std::string(cells[1])].push_back({std::string(cells[0]), std::move(submission)});
    }
    return listed;
}

Course course_with(const std::string& assignment) {
    Course shipped = Course::open(PROJECT_FOLDER);
    if (fs::exists(shipped.spec_file(assignment))) return shipped;
    return Course::open(fs::path(PROJECT_FOLDER) / "examples/semester");
}

std::vector<Trial> timed_trials(const Problem& problem, const TimedSet& set) {
    std::vector<Trial> trials;
    for (const Case& one : problem.assignment().cases) {
        const auto was_timed = [&](const TimedKernel& kernel) {
            return kernel.name.assignment() == problem.assignment().name && kernel.name.case_name == one.name;
        };
        if (std::ranges::any_of(set.kernels, was_timed)) trials.push_back(problem.public_trial(one));
    }
    return trials;
}

}  // namespace

StoredCounts recount(const TimedSet& set, const std::function<bool(const std::string& kernel)>& is_wanted) {
    StoredCounts counts;
    std::mutex mutex;
    for (const auto& entry : listed_kernels(is_wanted)) {
        const std::vector<ListedKernel>& kernels = entry.second;
        SubmissionJudge judge(course_with(entry.first), entry.first, DeviceChoice::cpu);
        judge.set_trials(timed_trials(judge.problem(), set), probe_policy);
        judge.survey_for(set.cards.front());
        run_in_parallel({.count = kernels.size(), .work = [&](std::size_t item) {
                             const Examination examination = judge.begin(kernels[item].submission);
                             const std::lock_guard lock(mutex);
                             for (const Outcome& outcome : examination.outcomes) {
                                 if (outcome.counts)
                                     counts[{kernels[item].name, outcome.trial->info.name}] = *outcome.counts;
                             }
                         }});
    }
    return counts;
}

}  // namespace kgrade
