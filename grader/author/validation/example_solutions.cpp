#include "author/validation/example_solutions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/estimated_speed.hpp"
#include "author/validation/rung_work.hpp"
#include "classroom/folder/rerun_criteria.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/stored_names.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using ExampleRole = ExampleSolution::Role;

/// How a wrong example says that it fails.
struct Claim {
    FindingKind kind = FindingKind::mismatch;
    std::set<int> lines;  ///< Empty for any line.
};

/// The KIND of a first line "// Fails with KIND: why". Empty if it has none.
std::string claimed_kind_name(const Submission& submission) {
    const std::string first_line = submission.text.substr(0, submission.text.find('\n'));
    return std::string(trim(between(first_line + ":", "Fails with ", ":")));
}

std::set<int> claimed_lines(const Submission& submission) {
    std::set<int> claimed;
    int number = 0;
    for (const std::string_view line : split(submission.text, '\n')) {
        ++number;
        if (contains(line, "// <- here")) claimed.insert(number);
    }
    return claimed;
}

std::string why_no_claim(const std::string& kind_name) {
    if (kind_name.empty())
        return "its first line must give the reason, as in: // Fails with out_of_bounds: the guard is missing.";
    constexpr auto kinds = stored_names(FindingKind{});
    return fmt::format("its first line names '{}', which is no kind of finding; {}", kind_name,
                       suggest(kind_name, {kinds.begin(), kinds.end()}));
}

bool is_at_claimed_line(const Finding& finding, const Claim& claim) {
    if (claim.lines.empty()) return true;
    return claim.lines.contains(finding.where.line) || claim.lines.contains(finding.related.line);
}

/// "race at line 7".
std::string kind_and_line(const Finding& finding) {
    if (finding.where.line == 0) return std::string(name_of(finding.kind));
    return fmt::format("{} at line {}", name_of(finding.kind), finding.where.line);
}

/// "race at line 7 in ragged: ...".
std::string failure_text(const Finding& finding) {
    std::string text = kind_and_line(finding);
    if (!finding.cases.empty()) text += " in " + finding.cases.front();
    if (finding.hidden) text += ", on secret values";
    return text + ": " + words_for(finding).message;
}

std::string first_failure_text(const Result& result) {
    for (const Finding& finding : result.findings) {
        if (finding.severity != Severity::warning) return failure_text(finding);
    }
    return why_not_graded(result);
}

Result result_of_example(const SubmissionJudge& judge, const ExampleSolution& example, const Submission& submission,
                         const CardDescription& card) {
    Judgement judgement = judge.examine(submission);
    if (machine_cut_short(judgement.result) && !judgement.course_at_fault) {
        throw MachineError(
            fmt::format("{} could not be judged: {}", example.file.string(), why_not_graded(judgement.result)));
    }
    judgement.result.estimate = estimate_speed(judgement.outcomes, card);
    return std::move(judgement.result);
}

/// What leaves every case right, and yet would cost a student who hands in the same code.
const Finding* costly_finding(const Result& result) {
    for (const Finding& finding : result.findings) {
        if (finding.costs_speed_only || finding.kind == FindingKind::too_fast) return &finding;
    }
    return nullptr;
}

/// Of a solution that staff hold to be right, so that the spec may be what needs to change.
std::string unmeant_failure_text(const Result& result) {
    std::string text = first_failure_text(result);
    if (std::ranges::count(result.findings, Cause::computed_on_host, &Finding::cause) == 0) return text;
    return text + ". If the lab needs that, raise host_compute_bytes under [limits], with room for students' ways.";
}

Remark review_reference(const std::string& name, const Result& result) {
    if (result.verdict == Verdict::fail)
        return Remark::error(name, "the reference fails with " + unmeant_failure_text(result));
    if (const Finding* finding = costly_finding(result))
        return Remark::error(name, "the reference earns no speed points: " + failure_text(*finding));

    const std::size_t not_run = result.needs_gpu.size();
    if (not_run == 0) return Remark::ok(name, "agrees with the oracle");
    const char* verb = not_run == 1 ? "needs" : "need";
    return Remark::ok(name, fmt::format("agrees with the oracle; {} {} a GPU", counted(not_run, "case"), verb));
}

Remark review_stub(const std::string& name, const Result& result) {
    if (has_kind(result.findings, FindingKind::compile_error))
        return Remark::error(name, "the stub must compile, but has a " + first_failure_text(result));
    if (result.verdict == Verdict::pass)
        return Remark::error(name, "the stub passes as it stands, so it gives the solution away");
    if (result.score.value_or(0) == 0) return Remark::ok(name, "compiles and fails");
    std::vector<std::string> passed;
    for (const CaseResult& one : result.cases) {
        if (one.verdict == Verdict::pass) passed.push_back(one.name);
    }
    return Remark::warning(name,
                           fmt::format("the stub earns {:g} points as it stands, on {}. A case with nothing to do "
                                       "can have weight = 0.",
                                       *result.score, join(passed, ", ")));
}

Remark review_right_example(const std::string& name, const Result& result, const std::vector<Rung>& ladder) {
    if (result.verdict == Verdict::fail)
        return Remark::error(name, "should pass, but fails with " + unmeant_failure_text(result));
    if (has_kind(result.findings, FindingKind::too_fast))
        return Remark::error(name, "is right, but earns no speed points: " + failure_text(*costly_finding(result)));
    const auto rung = std::ranges::find_if(ladder, [&](const Rung& one) {
        return name == "examples/" + one.example || name == "examples/" + one.example + ".cu";
    });
    Remark passed = Remark::ok(name, "passes");
    if (result.ratio) passed.message += fmt::format(", at {:.3f} times the reference's speed", *result.ratio);
    if (rung == ladder.end() || !result.estimate) return passed;
    return rung_work_fault(passed, *rung, result.estimate->cases.front().per_output).value_or(passed);
}

Remark review_wrong_example(const std::string& name, const Result& result, const Claim& claim) {
    if (result.verdict == Verdict::pass) {
        return Remark::error(
            name, fmt::format("passes, but should fail with {}. Add a case that catches it.", name_of(claim.kind)));
    }
    const Finding* at_other_line = nullptr;
    for (const Finding& finding : result.findings) {
        if (finding.severity != Severity::error || finding.kind != claim.kind) continue;
        if (is_at_claimed_line(finding, claim)) {
            std::string message = "fails with " + kind_and_line(finding);
            if (finding.hidden) message += ", on hidden cases or secret values alone";
            return Remark::ok(name, message);
        }
        if (at_other_line == nullptr) at_other_line = &finding;
    }
    if (at_other_line != nullptr) {
        return Remark::error(name, fmt::format("should fail at line {}, but fails with {}", *claim.lines.begin(),
                                               failure_text(*at_other_line)));
    }
    return Remark::error(
        name, fmt::format("should fail with {}, but fails with {}", name_of(claim.kind), first_failure_text(result)));
}

bool is_visible_source(const fs::path& file) {
    return file.extension() == ".cu" && !file.filename().string().starts_with('.');
}

}  // namespace

std::vector<ExampleSolution> example_solutions_of(const Course& course, const std::string& assignment) {
    const fs::path folder = course.assignment_folder(assignment);
    std::vector<ExampleSolution> examples{
        {.role = ExampleRole::reference, .file = course.reference_file(assignment), .name = "solution.cu"},
        {.role = ExampleRole::stub, .file = folder / stub_name, .name = stub_name},
    };
    std::error_code no_examples_folder;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "examples", no_examples_folder)) {
        const fs::path& file = entry.path();
        if (!is_visible_source(file)) continue;
        const ExampleRole role = lies_within(file, folder / "examples/wrong") ? ExampleRole::wrong : ExampleRole::right;
        examples.push_back({.role = role, .file = file, .name = file.lexically_relative(folder).string()});
    }
    std::sort(examples.begin(), examples.end(), [](const ExampleSolution& left, const ExampleSolution& right) {
        return std::tie(left.role, left.name) < std::tie(right.role, right.name);
    });
    return examples;
}

Remark review_example(const SubmissionJudge& judge, const TrialUploads& uploads, const ExampleSolution& example,
                      const CardDescription& card) {
    const std::string& name = example.name;
    if (!fs::exists(example.file)) return Remark::error(name, example.file.string() + " is missing");
    const Submission submission = Submission::load(example.file);

    Claim claim;
    if (example.role == ExampleRole::wrong) {
        const std::string kind_name = claimed_kind_name(submission);
        const std::optional<FindingKind> kind = from_name<FindingKind>(kind_name);
        if (!kind) return Remark::error(name, why_no_claim(kind_name));
        claim = {.kind = *kind, .lines = claimed_lines(submission)};
    }

    if (submission.oversized) return Remark::error(name, "it is larger than a submission may be");
    const std::string& part = judge.assignment().name;
    const SolutionChoice choice = uploads.hand_in({{part, submission}});
    if (!choice.submissions.contains(part)) return Remark::error(name, why_not_taken(choice, part));
    const Result result = result_of_example(judge, example, choice.submissions.at(part), card);
    if (result.verdict == Verdict::not_graded)
        return Remark::error(name, "cannot be judged: " + first_failure_text(result));
    if (example.role == ExampleRole::reference) return review_reference(name, result);
    if (example.role == ExampleRole::stub) return review_stub(name, result);
    if (example.role == ExampleRole::right) return review_right_example(name, result, judge.assignment().ladder);
    return review_wrong_example(name, result, claim);
}

}  // namespace kgrade
