#include "author/validation/validate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "author/datasets/audit.hpp"
#include "author/validation/example_solutions.hpp"
#include "author/validation/handed_out.hpp"
#include "author/validation/weak_data.hpp"
#include "compile/libwb.hpp"
#include "execution/grading_card.hpp"
#include "problem/problem.hpp"
#include "system/encoding.hpp"
#include "system/files.hpp"
#include "system/parallel.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using SayRemark = std::function<void(const Remark&)>;

std::string without_spaces(std::string text) {
    std::erase_if(text,
                  [](char letter) { return letter == ' ' || letter == '\n' || letter == '\t' || letter == '\r'; });
    return text;
}

/// Those of the kernels, where students write nothing else. A libwb program has none.
std::vector<std::string> signatures_to_state(const Assignment& assignment, const StaffFiles& staff) {
    if (is_libwb_program(staff.completed(staff.stub()), assignment)) return {};
    if (!staff.supplies_function()) return {assignment.signature()};
    std::vector<std::string> heads;
    heads.reserve(staff.wanted().size());
    for (const FunctionText& function : staff.wanted()) heads.push_back(function.head);
    return heads;
}

/// A statement may call a type by any of its names.
std::string in_plain_types(const std::string& text) {
    constexpr std::pair<const char*, const char*> names[] = {
        {"std::", ""},
        {"uint8_t", "unsignedchar"},
        {"uint32_t", "unsigned"},
        {"unsignedint", "unsigned"},
        {"int32_t", "int"},
        {"uint64_t", "unsignedlonglong"},
        {"int64_t", "longlong"},
        {"__half", "half"},
        {"__nv_bfloat16", "nv_bfloat16"},
    };
    std::string plain = without_spaces(text);
    for (const auto& [name, plain_name] : names) plain = replace_all(plain, name, plain_name);
    return plain;
}

std::optional<Remark> statement_fault(const fs::path& statement, const std::vector<std::string>& signatures) {
    if (!fs::exists(statement)) return Remark::error("statement", "README.md is missing");
    const std::string text = in_plain_types(read_text(statement));
    for (const std::string& signature : signatures) {
        if (contains(text, in_plain_types(signature))) continue;
        return Remark::warning("statement", "README.md does not give the signature: " + signature);
    }
    return std::nullopt;
}

bool has_example(const fs::path& examples, const Rung& rung) {
    if (rung.example == "reference") return true;
    return fs::exists(examples / rung.example) || fs::exists(examples / (rung.example + ".cu"));
}

/// In what students read: the statement, and the ladder of ideas.
std::vector<Remark> text_faults(const Course& course, const Assignment& assignment, const StaffFiles& staff) {
    const fs::path folder = course.assignment_folder(assignment.name);
    std::vector<Remark> remarks;
    add_remark(remarks, statement_fault(folder / "README.md", signatures_to_state(assignment, staff)));
    for (const Rung& rung : assignment.ladder) {
        if (has_example(folder / "examples", rung)) continue;
        remarks.push_back(Remark::warning("ladder", fmt::format("there is no example '{}'", rung.example)));
    }
    return remarks;
}

/// Files that have the same fault share a remark.
class DatasetFaults {
public:
    void add(const Audit& audit, const std::string& assignment, const std::string& file) {
        if (audit.condition == Audit::Condition::sound) return;
        const bool fit_to_grade = audit.condition == Audit::Condition::older_reference;
        const Remark::Level level = fit_to_grade ? Remark::Level::warning : Remark::Level::error;
        std::string advice = "Correct it, or import it again.";
        if (audit.generated) advice = "Run: kgrade dataset generate -a " + assignment;
        files_[{level, audit.reason + ". " + advice}].push_back(file);
    }

    [[nodiscard]] std::vector<Remark> remarks() const {
        std::vector<Remark> all;
        for (const auto& [fault, files] : files_) {
            const auto& [level, text] = fault;
            all.push_back({.level = level, .subject = "datasets", .message = join(files, ", ") + ": " + text});
        }
        return all;
    }

private:
    std::map<std::pair<Remark::Level, std::string>, std::vector<std::string>> files_;
};

/// Those that `grade` runs. While a dataset is unusable, the values are made afresh instead, so that the other faults
/// show in the same run.
std::vector<Trial> trials_to_validate(const SubmissionJudge& judge, DatasetFaults& faults) {
    const Course& course = judge.course();
    const Problem& problem = judge.problem();
    bool can_be_graded = true;
    for (const Case& one : problem.assignment().cases) {
        if (one.hidden) continue;
        const fs::path file = course.dataset_file(problem.assignment().name, one.name);
        const Audit audit = audit_dataset(course, problem, file, &one, Reading::brief);
        faults.add(audit, problem.assignment().name, file.filename().string());
        if (!audit.trial) can_be_graded = false;
    }
    if (can_be_graded) return problem.graded_trials(course.secret());

    std::vector<Trial> trials;
    for (const Case& one : problem.assignment().cases) trials.push_back(problem.seeded_trial(one, public_seed));
    put_in_running_order(trials);
    return trials;
}

std::string sound_datasets_text(const Assignment& assignment) {
    std::size_t hidden = 0;
    for (const Case& one : assignment.cases) {
        if (one.hidden) ++hidden;
    }
    return fmt::format("{} agree with the spec and the oracle; {} hidden",
                       counted(assignment.cases.size() - hidden, "public case"), hidden);
}

void review_examples(SubmissionJudge& judge, const SayRemark& say) {
    const CardDescription card = card_to_estimate_for(judge.course()).description.value();
    if (!judge.assignment().ladder.empty()) judge.survey_for(card);
    const std::vector<ExampleSolution> examples = example_solutions_of(judge.course(), judge.assignment().name);
    std::vector<Remark> remarks(examples.size());
    const TrialUploads uploads(judge.course(), Lab::of_one(judge.assignment()));
    const auto review = [&](std::size_t i) { remarks[i] = review_example(judge, uploads, examples[i], card); };
    const auto say_in_order = [&](std::size_t i) { say(remarks[i]); };
    run_in_parallel({.count = examples.size(), .work = review, .then = say_in_order});

    const auto is_wrong = [](const ExampleSolution& example) { return example.role == ExampleSolution::Role::wrong; };
    if (std::none_of(examples.begin(), examples.end(), is_wrong)) {
        say(Remark::warning("examples/wrong",
                            "there are none, so nothing shows that the cases catch the usual mistakes"));
    }
}

}  // namespace

void validate_assignment(SubmissionJudge& judge, const SayRemark& say) {
    const auto say_each_or = [&](const std::vector<Remark>& faults, const Remark& if_none) {
        if (faults.empty()) say(if_none);
        for (const Remark& fault : faults) say(fault);
    };
    const Assignment& assignment = judge.assignment();
    const auto say_each = [&](const std::vector<Remark>& remarks) { std::ranges::for_each(remarks, say); };
    const bool has_signature = !signatures_to_state(assignment, judge.staff_files()).empty();
    say_each_or(text_faults(judge.course(), assignment, judge.staff_files()),
                Remark::ok("statement", has_signature ? "gives the signature" : "is there"));
    say_each(review_staff_files(judge.course(), assignment, judge.staff_files()));

    DatasetFaults dataset_faults;
    std::vector<Trial> trials = trials_to_validate(judge, dataset_faults);
    say_each_or(dataset_faults.remarks(), Remark::ok("datasets", sound_datasets_text(assignment)));
    say_each_or(weak_shapes(assignment),
                Remark::ok("shapes", "unequal, ragged, repeated, up to each max, and quick to emulate"));
    say_each_or(weak_inputs(judge.problem(), trials), Remark::ok("inputs", "not constant, symmetric or alike"));
    say_each(weak_secrets(judge.problem(), trials));
    if (judge.problem().has_checker()) {
        const std::vector<Remark> faults = weak_checker(trials);
        say_each_or(faults, Remark::ok("checker", "passes the oracle's answers, and refuses garbage"));
        // Whatever follows would be judged by it.
        if (std::ranges::count(faults, Remark::Level::error, &Remark::level) > 0) return;
    }
    say_each_or(weak_outputs(judge.problem(), trials), Remark::ok("tolerance", "zeros, copies and near misses fail"));
    const std::vector<Card>& cards = judge.hardware().cards;
    const bool grades_here = !cards.empty() && contains(cards.front().name, judge.course().card);
    say_each(weak_on_card(assignment, grades_here ? cards.front() : grading_card(judge.course(), judge.toolchain())));

    judge.set_trials(std::move(trials), grade_policy);
    review_examples(judge, say);
}

}  // namespace kgrade
