#include "author/example_solutions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/words.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using Level = Remark::Level;

/// What a wrong example says of itself.
struct Claim {
    std::string kind;
    std::set<int> lines;  ///< OutputDiff `// <- here`.
};

Claim claim_of(const Submission& submission) {
    const std::vector<std::string_view> lines = split(submission.text, '\n');
    Claim claim{std::string(trim(between(std::string(lines[0]) + ":", "Fails with ", ":")))};
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (contains(lines[i], "// <- here")) claim.lines.insert(static_cast<int>(i) + 1);
    }
    return claim;
}

/// The first error, or the first of `kind`.
std::string cause_of(const Result& result, std::string_view kind = {}) {
    for (const Finding& finding : result.findings) {
        if (finding.severity == Severity::warning || (!kind.empty() && name_of(finding.kind) != kind)) continue;
        return fmt::format("{}{}{}: {}", name_of(finding.kind),
                           finding.where.line == 0 ? "" : fmt::format(" at line {}", finding.where.line),
                           finding.cases.empty() ? "" : " in " + finding.cases[0], words_for(finding).message);
    }
    return why_not_graded(result);
}

std::pair<Level, std::string> judge_wrong(const Claim& claim, const Result& result) {
    if (result.verdict == Verdict::pass)
        return {Level::error, fmt::format("passes, but should fail with {}. Add a case that catches it.", claim.kind)};
    bool of_kind = false;
    for (const Finding& finding : result.findings) {
        if (finding.severity != Severity::error || name_of(finding.kind) != claim.kind) continue;
        of_kind = true;
        if (!claim.lines.empty() && !claim.lines.contains(finding.where.line) &&
            !claim.lines.contains(finding.related.line))
            continue;
        return {Level::ok, fmt::format("fails with {}{}{}", claim.kind,
                                       finding.where.line == 0 ? "" : fmt::format(" at line {}", finding.where.line),
                                       finding.hidden ? ", on hidden cases alone" : "")};
    }
    if (of_kind)
        return {Level::error, fmt::format("should fail at line {}, but fails with {}", *claim.lines.begin(),
                                          cause_of(result, claim.kind))};
    return {Level::error, fmt::format("should fail with {}, but fails with {}", claim.kind, cause_of(result))};
}

std::pair<Level, std::string> judge_stub(const Result& result) {
    if (has_kind(result.findings, FindingKind::compile_error))
        return {Level::error, "the stub must compile, but has a " + cause_of(result)};
    if (result.verdict == Verdict::pass)
        return {Level::error, "the stub passes as it stands, so it gives the solution away"};
    if (result.score.value_or(0) > 0)
        return {Level::warning, fmt::format("the stub earns {:g} points as it stands", *result.score)};
    return {Level::ok, "compiles and fails"};
}

std::pair<Level, std::string> judge_right(ExampleSolution::Role role, const Result& result) {
    const bool reference = role == ExampleSolution::Role::reference;
    if (result.verdict == Verdict::fail)
        return {Level::error,
                (reference ? "the reference fails with " : "should pass, but fails with ") + cause_of(result)};
    if (reference && !result.needs_gpu.empty())
        return {Level::ok, fmt::format("agrees with the oracle; {} {} a GPU", counted(result.needs_gpu.size(), "case"),
                                       result.needs_gpu.size() == 1 ? "needs" : "need")};
    if (reference) return {Level::ok, "agrees with the oracle"};
    return {Level::ok,
            result.ratio ? fmt::format("passes, at {:.3f} times the reference's speed", *result.ratio) : "passes"};
}

}  // namespace

std::vector<ExampleSolution> exhibits_of(const Course& course, const std::string& assignment) {
    const fs::path folder = course.assignment_folder(assignment);
    std::vector<ExampleSolution> exhibits{
        {ExampleSolution::Role::reference, course.reference_file(assignment), "solution.cu"},
        {ExampleSolution::Role::stub, folder / "kernel.cu", "kernel.cu"}};
    std::error_code ignored;
    for (const auto& entry : fs::recursive_directory_iterator(folder / "examples", ignored)) {
        if (entry.path().extension() != ".cu" || entry.path().filename().string().starts_with('.')) continue;
        const bool wrong = lies_within(entry.path(), folder / "examples/wrong");
        exhibits.push_back({wrong ? ExampleSolution::Role::wrong : ExampleSolution::Role::right, entry.path(),
                            entry.path().lexically_relative(folder).string()});
    }
    std::sort(exhibits.begin(), exhibits.end(), [](const ExampleSolution& left, const ExampleSolution& right) {
        return std::tie(left.role, left.name) < std::tie(right.role, right.name);
    });
    return exhibits;
}

Remark judge_exhibit(const SubmissionJudge& judge, const ExampleSolution& exhibit) {
    if (!fs::exists(exhibit.file)) return {Level::error, exhibit.name, exhibit.file.string() + " is missing"};
    const Submission submission = Submission::load(exhibit.file);
    const Claim claim = claim_of(submission);
    if (exhibit.role == ExampleSolution::Role::wrong && claim.kind.empty())
        return {Level::error, exhibit.name,
                "its first line must give the reason, as in: // Fails with out_of_bounds: the guard is missing."};
    const Result result = judge.examine(submission).result;
    if (result.verdict == Verdict::not_graded) {
        if (!has_kind(result.findings, FindingKind::unsupported))
            throw MachineError(
                fmt::format("{} could not be judged: {}", exhibit.file.string(), why_not_graded(result)));
        return {Level::error, exhibit.name, "cannot be judged: " + cause_of(result)};
    }
    auto [level, message] = exhibit.role == ExampleSolution::Role::wrong  ? judge_wrong(claim, result)
                            : exhibit.role == ExampleSolution::Role::stub ? judge_stub(result)
                                                                          : judge_right(exhibit.role, result);
    return {level, exhibit.name, std::move(message)};
}

}  // namespace kgrade
