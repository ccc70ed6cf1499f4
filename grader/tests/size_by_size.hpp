// A build takes seconds. So one program holds many behaviours, and the size that it is called with picks one.
#pragma once

#include <string>
#include <vector>

#include "fixture.hpp"
#include "judge/submission_judge.hpp"
#include "system/installation.hpp"

namespace kgrade::testing {

class SizeBySize {
public:
    /// `lab` is one of the semester's, whose only size is `n`.
    SizeBySize(const std::string& lab, const std::vector<int>& sizes, const Submission& submission)
        : judge_(Course::open(data_folder() / "examples/semester"), lab,
                 on_gpu() ? DeviceChoice::gpu : DeviceChoice::cpu) {
        std::vector<Trial> trials;
        for (const int size : sizes) {
            trials.push_back(judge_.problem().shape_trial({{"n", size}}));
            trials.back().info.name = "n" + std::to_string(size);
        }
        // With a card, the emulator's failures would keep their cases off it.
        judge_.set_trials(std::move(trials), doctor_policy);
        judgement_ = judge_.examine(submission);
        REQUIRE_MESSAGE(!has_kind(result().findings, FindingKind::compile_error), to_json_line(result()));
    }

    [[nodiscard]] const Result& result() const { return judgement_.result; }

    [[nodiscard]] std::vector<Finding> findings_at(int size) const {
        for (const Outcome& outcome : judgement_.outcomes) {
            if (outcome.trial->info.sizes.at("n") == size) return outcome.findings;
        }
        FAIL("no outcome at ", size, ": ", to_json_line(result()));
        return {};
    }

    /// Their stored names, separated by spaces.
    [[nodiscard]] std::string causes_at(int size) const {
        std::vector<std::string> names;
        for (const Finding& finding : findings_at(size)) names.emplace_back(name_of(finding.cause));
        return join(names, " ");
    }

    [[nodiscard]] std::string first_message_at(int size) const { return words_for(findings_at(size).at(0)).message; }

private:
    SubmissionJudge judge_;
    Judgement judgement_;
};

}  // namespace kgrade::testing
