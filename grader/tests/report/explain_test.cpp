#include "analysis/explain.hpp"

#include <stdexcept>

#include "fixture.hpp"
#include "function_oracle.hpp"
#include "judge/gather.hpp"
#include "judge/output_findings.hpp"
#include "report/words.hpp"
#include "result/score.hpp"

using namespace kgrade;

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

double row_sum(const Arrays& inputs, std::uint64_t row, std::uint64_t first_term) {
    double sum = 0;
    for (std::uint64_t term = first_term; term < 7; ++term) sum += inputs.at("a").at(row * 7 + term);
    return sum;
}

/// A submission that leaves out the first term, under an oracle that calls `on_zero` for an input of 0.
struct SkipsFirstTerm {
    explicit SkipsFirstTerm(const std::function<void()>& on_zero)
        : problem(assignment,
                  {std::make_shared<FunctionOracle>(assignment,
                                                    [on_zero](const OracleQuery& query, std::uint64_t row) {
                                                        for (const double value : query.inputs.at("a").values()) {
                                                            if (value == 0) on_zero();
                                                        }
                                                        return row_sum(query.inputs, row, 0);
                                                    })}),
          trial(problem.seeded_trial(assignment.cases.at(0), "seed")) {
        std::vector<double> values(13);
        for (std::size_t row = 0; row < values.size(); ++row) values[row] = row_sum(trial.inputs, row, 1);
        Outcome outcome{.trial = &trial, .status = Status::failed};
        outcome.launches = 1;
        outcome.got["y"] = Array::from_values(trial.outputs[0].type, {13}, values);
        add_output_findings(outcome, trial.outputs[0],
                            {trial.check(trial.outputs[0], outcome.got["y"]), values.size()});
        judgement.outcomes = {outcome};
        gather_outcomes(judgement.result, assignment, judgement.outcomes);
        score_result(judgement.result, assignment);
    }

    Assignment assignment = parse_assignment("sums", row_sums_spec, "spec");
    Problem problem;
    Trial trial;
    Judgement judgement;
};

}  // namespace

TEST_CASE("a rival formula that fits is named") {
    const SkipsFirstTerm run([] {});
    const FindingWords words = words_for(explain(run.problem, run.judgement).findings.at(0));
    CHECK(words.advice == "The first term of each sum is missing. Does the loop over terms start at 0?");
    CHECK(words.detail.ends_with(" XXXXXXXXXXXXX"));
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
