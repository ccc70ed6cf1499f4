// The time that stories add to a check.
//
//     story_cost COURSE ASSIGNMENT FILE...

#include <fmt/core.h>

#include <chrono>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "analysis/story/stories.hpp"
#include "judge/submission_judge.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

void print_costs(const std::string& course, const std::string& assignment, std::span<const std::string> files) {
    SubmissionJudge judge(Course::locate(course), assignment, DeviceChoice::cpu);
    judge.set_trials(judge.problem().public_trials(), check_policy);
    for (const std::string& file : files) {
        const Judgement judgement = judge.examine(Submission::from_text("kernel.cu", read_file(file)));
        const auto start = std::chrono::steady_clock::now();
        const Stories stories = tell_stories(judge.problem(), judgement.outcomes, judgement.rerun.get(), {});
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        fmt::print("{:.3f} s\t{} told\t{}\n", taken.count(), stories.of_faults.size(), file);
    }
}

}  // namespace
}  // namespace kgrade

int main(int count, char** words) {
    try {
        const std::vector<std::string> arguments(words + 1, words + count);
        if (arguments.size() < 3) {
            fmt::print(stderr, "usage: story_cost COURSE ASSIGNMENT FILE...\n");
            return 2;
        }
        kgrade::print_costs(arguments[0], arguments[1], std::span(arguments).subspan(2));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "story_cost: {}\n", error.what());
        return 1;
    }
}
