#include "analysis/explain.hpp"

#include <span>
#include <stdexcept>

#include "fixture.hpp"
#include "function_oracle.hpp"
#include "judge/gather.hpp"
#include "judge/output_findings.hpp"
#include "report/words.hpp"
#include "result/score.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* row_sums_spec = R"(format = 1
title = "Sums of quotients"
arguments = [
  { name = "a", kind = "input", shape = ["rows", "terms"], values = [1, 9] },
  { name = "y", kind = "output", shape = ["rows"] },
  { name = "rows", kind = "size", max = 99 },
  { name = "terms", kind = "size", max = 99 },
]
cases = [{ name = "ragged", sizes = { rows = 13, terms = 7 } }]
[work]
flops = "rows * terms"
bytes = "4 * rows * terms"
)";

constexpr std::size_t rows = 13;
constexpr std::size_t terms = 7;

double row_sum(const Arrays& inputs, std::uint64_t row, std::uint64_t first_term) {
    double sum = 0;
    for (std::uint64_t term = first_term; term < terms; ++term) sum += inputs.at("a").at(row * terms + term);
    return sum;
}

std::shared_ptr<FunctionOracle> row_sum_oracle(const Assignment& assignment,
                                               const std::function<void()>& at_other_sizes) {
    return std::make_shared<FunctionOracle>(assignment, [at_other_sizes](const OracleQuery& query, std::uint64_t row) {
        if (query.sizes.at("rows") != rows) at_other_sizes();
        return row_sum(query.inputs, row, 0);
    });
}

Array sums_without_first_term(const Trial& trial) {
    std::vector<double> values(rows);
    for (std::size_t row = 0; row < rows; ++row) values[row] = row_sum(trial.inputs, row, 1);
    return Array::from_values(trial.outputs[0].type, {rows}, values);
}

Array untouched_output() {
    const std::vector<std::uint32_t> words(rows, poison_word);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(words));
    return {.shape = {rows}, .bytes = {bytes.begin(), bytes.end()}};
}

Outcome failed_run(const Trial& trial, const Array& got) {
    Outcome outcome{.trial = &trial, .status = Status::failed, .launches = 1, .got = {{"y", got}}};
    add_output_findings(outcome, trial.outputs[0], {trial.check(trial.outputs[0], got), rows}, trial.inputs);
    return outcome;
}

Judgement judgement_of(const Assignment& assignment, const std::vector<Outcome>& outcomes) {
    Judgement judgement;
    judgement.outcomes = outcomes;
    gather_outcomes(judgement.result, assignment, outcomes);
    score_result(judgement.result, assignment);
    return judgement;
}

/// A submission that leaves out the first term, under an oracle that calls `at_other_sizes` where its sizes are not
/// those of the case.
struct SkipsFirstTerm {
    explicit SkipsFirstTerm(const std::function<void()>& at_other_sizes)
        : problem(assignment, {row_sum_oracle(assignment, at_other_sizes)}),
          trial(problem.seeded_trial(assignment.cases.at(0), "seed")),
          judgement(judgement_of(assignment, {failed_run(trial, sums_without_first_term(trial))})) {}

    Assignment assignment = parse_assignment("sums", row_sums_spec, "spec");
    Problem problem;
    Trial trial;
    Judgement judgement;
};

}  // namespace

TEST_CASE("where two devices go wrong in different ways, each finding has the map of its own run") {
    const SkipsFirstTerm run([] {});
    const Array wrong = sums_without_first_term(run.trial);
    const Array unwritten = untouched_output();
    const Judgement judgement =
        judgement_of(run.assignment, {failed_run(run.trial, unwritten), failed_run(run.trial, wrong)});
    const Result result = explain(run.problem, judgement);
    CHECK(words_for(finding_of(result, FindingKind::mismatch)).detail.ends_with(" XXXXXXXXXXXXX"));
    CHECK(words_for(finding_of(result, FindingKind::unwritten_output)).detail.ends_with(" " + std::string(rows, '?')));
}

TEST_CASE("a diagnosis that fails leaves the verdict and the finding standing") {
    int failures = 0;
    std::function<void()> fail = [&] {
        ++failures;
        throw OracleError("it divides by zero");
    };
    SUBCASE("in the oracle") {}
    SUBCASE("in anything else") {
        fail = [&] {
            ++failures;
            throw std::runtime_error("out of memory");
        };
    }
    const SkipsFirstTerm run(fail);
    const Result result = explain(run.problem, run.judgement);
    CHECK(failures > 0);
    CHECK_VERDICT(result, fail);
    CHECK(result.score == 0);
    const FindingWords words = words_for(result.findings.at(0));
    CHECK(words.message.starts_with("13 of the 13 elements of y are wrong"));
    CHECK(words.advice.empty());
}
