#include "author/validate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "author/audit.hpp"
#include "author/example_solutions.hpp"
#include "author/parallel.hpp"
#include "author/weak_data.hpp"
#include "problem/plan.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using Level = Remark::Level;

/// A case whose file is unusable runs on values made afresh, so that the other faults show in the same run.
std::vector<Trial> load_trials(const SubmissionJudge& judge, std::vector<Remark>& remarks) {
    const Assignment& assignment = judge.assignment();
    std::map<std::pair<Level, std::string>, std::vector<std::string>> faults;
    std::vector<Trial> trials;
    for (const Case& one : assignment.cases) {
        Audit audit;
        if (!one.hidden) {
            audit = audit_dataset(judge.course(), assignment, judge.oracle(),
                                  judge.course().dataset_file(assignment.name, one.name), &one, Reading::brief);
        }
        if (audit.condition != Condition::sound) {
            const std::string mend =
                audit.generated ? "Run: kgrade dataset generate -a " + assignment.name : "Import it again.";
            faults[{audit.condition == Condition::older_reference ? Level::warning : Level::error,
                    audit.reason + ". " + mend}]
                .push_back(one.name + ".h5");
        }
        trials.push_back(audit.trial ? std::move(*audit.trial)
                                     : seeded_trial(assignment, judge.oracle(), one, public_seed));
    }
    for (const auto& [fault, files] : faults)
        remarks.push_back({fault.first, "datasets", join(files, ", ") + ": " + fault.second});
    std::stable_sort(trials.begin(), trials.end(), [](const Trial& left, const Trial& right) {
        return std::pair(left.info.scale, left.secret) < std::pair(right.info.scale, right.secret);
    });
    return trials;
}

std::string without_spaces(std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t'; });
    return text;
}

std::vector<Remark> judge_texts(const Course& course, const Assignment& assignment) {
    std::vector<Remark> remarks;
    const fs::path folder = course.assignment_folder(assignment.name);
    if (!fs::exists(folder / "README.md")) {
        remarks.push_back({Level::error, "statement", "README.md is missing"});
    } else if (!contains(without_spaces(decode_text(read_file(folder / "README.md"))),
                         without_spaces(assignment.signature()))) {
        remarks.push_back(
            {Level::warning, "statement", "README.md does not give the spec's signature: " + assignment.signature()});
    }
    for (const Rung& rung : assignment.ladder) {
        const fs::path example = folder / "examples" / rung.example;
        if (rung.example == "reference" || fs::exists(example) || fs::exists(example.string() + ".cu")) continue;
        remarks.push_back({Level::warning, "ladder", fmt::format("there is no example '{}'", rung.example)});
    }
    return remarks;
}

}  // namespace

void validate_assignment(SubmissionJudge& judge, const std::function<void(const Remark&)>& say) {
    const Assignment& assignment = judge.assignment();
    const auto tell = [&](const std::vector<Remark>& remarks, const char* subject, const std::string& if_none) {
        for (const Remark& remark : remarks) say(remark);
        if (remarks.empty()) say({Level::ok, subject, if_none});
    };
    tell(judge_texts(judge.course(), assignment), "statement", "gives the signature");
    std::vector<Remark> faults;
    std::vector<Trial> trials = load_trials(judge, faults);
    const auto hidden = static_cast<std::size_t>(
        std::count_if(trials.begin(), trials.end(), [](const Trial& one) { return one.secret; }));
    tell(faults, "datasets",
         fmt::format("{} agree with the spec and the oracle; {} hidden", counted(trials.size() - hidden, "public case"),
                     hidden));
    tell(weak_shapes(assignment), "shapes", "unequal, ragged, and quick to emulate");
    tell(weak_inputs(assignment, trials), "inputs", "not constant, symmetric or alike");
    tell(weak_outputs(assignment, trials), "tolerance", "zeros and copies of the inputs fail");
    judge.set_trials(std::move(trials), check_policy);

    const std::vector<ExampleSolution> exhibits = exhibits_of(judge.course(), assignment.name);
    std::vector<Remark> verdicts(exhibits.size());
    for_each_in_parallel(
        exhibits.size(), [&](std::size_t i) { verdicts[i] = judge_exhibit(judge, exhibits[i]); },
        [&](std::size_t i) { say(verdicts[i]); });
    if (exhibits.back().role != ExampleSolution::Role::wrong)
        say({Level::warning, "examples/wrong",
             "there are none, so nothing shows that the cases catch the usual mistakes"});
}

}  // namespace kgrade
