#include <fmt/core.h>

#include "problem/problem.hpp"
#include "problem/provenance.hpp"
#include "problem/tolerance.hpp"
#include "tests/function_oracle.hpp"
#include "tests/refusal.hpp"

using namespace kgrade;

namespace {

Assignment spec_with(std::string_view arguments, std::string_view cases, std::string_view more = "") {
    return parse_assignment("lab",
                            fmt::format(R"(format = 1
title = "Lab"
arguments = [{}, {{ name = "n", kind = "size", max = 100000000 }}]
cases = [{}]
work = {{ flops = "n", bytes = "n" }}
{})",
                                        arguments, cases, more),
                            "spec.toml");
}

Problem problem_of(const Assignment& assignment, FunctionOracle::Formula formula) {
    return {assignment, {.oracle = std::make_shared<FunctionOracle>(assignment, std::move(formula))}};
}

Array integers(const std::vector<double>& values, ElementType type = ElementType::int32) {
    return Array::from_values(type, {static_cast<std::int64_t>(values.size())}, values);
}

/// Every public case has these inputs, in a file that `dataset generate` did not write.
class ImportedInputs : public InputSource {
public:
    explicit ImportedInputs(Arrays inputs) : inputs_(std::move(inputs)) {}

    [[nodiscard]] Dataset data_for(const Assignment&, const Case& one, std::string_view) const override {
        return {.sizes = one.sizes, .inputs = inputs_, .file = "own.h5"};
    }

private:
    Arrays inputs_;
};

/// In one accumulator, of the precision that is asked for.
double sequential_sum(const OracleQuery& query, std::uint64_t /*index*/) {
    double sum = 0;
    for (const double term : query.inputs.at("x").spelled_out().values()) {
        sum += term;
        if (query.precision == Precision::float32) sum = static_cast<float>(sum);
    }
    return sum;
}

}  // namespace

TEST_SUITE_BEGIN("problem");

TEST_CASE("only the rows that the oracle counts matter, and a large output is sampled among them") {
    const Assignment spec = spec_with(
        R"({ name = "y", kind = "output", type = "int32", shape = ["n", 2], count = "total" },
           { name = "total", kind = "output", type = "int32", shape = [1] })",
        R"({ name = "small", sizes = { n = 4 } }, { name = "large", sizes = { n = 1000000 }, scale = "large" })");
    const Problem problem =
        problem_of(spec, [](const OracleQuery& query, std::uint64_t) { return query.output == "total" ? 3 : 7; });
    const std::vector<Trial> trials = problem.public_trials();
    const Expectation& y = trials[0].outputs[0];
    CHECK(y.compare(integers({7, 7, 7, 7, 7, 7, 0, 0})).wrong == 0);
    CHECK(y.compare(integers({7, 7, 7, 7, 7, 0, 7, 7})).first_wrong == 5);
    CHECK(!y.is_plain);
    CHECK(trials[1].outputs[0].indices == std::vector<std::uint64_t>{0, 1, 2, 3, 4, 5});
    CHECK(problem.expectation_at(trials[1], trials[1].outputs[0], {5, 6}).ignored == std::vector{false, true});
    CHECK_REFUSED(problem.shape_trial({{"n", 2}}), "makes total[0] = 3 when n=2, but that counts the rows of y");
}

TEST_CASE("a shape that the memory cannot hold is refused, unless its output can be sampled") {
    Assignment square = spec_with(R"({ name = "y", kind = "output", type = "uint8", shape = ["n"] })",
                                  R"({ name = "small", sizes = { n = 4 } })");
    square.arguments[0].shape = {"n", "n"};
    const auto ones = [](const OracleQuery&, std::uint64_t) { return 1; };
    const Sizes huge{{"n", 262'144}};
    CHECK(!problem_of(square, ones).shape_trial(huge).outputs[0].indices.empty());
    square.arguments[0].any_order = true;
    CHECK(problem_of(square, ones).shape_trial({{"n", 5}}).outputs[0].want.size() == 25);
    CHECK_REFUSED(problem_of(square, ones).shape_trial(huge), "making its arrays takes about 1048576 MB");
}

TEST_CASE("so is one whose arrays an oracle of one pass, or a generator, must hold whole") {
    struct OnePass : FunctionOracle {
        using FunctionOracle::FunctionOracle;
        [[nodiscard]] bool is_one_pass() const override { return true; }
    };
    Assignment square = spec_with(R"({ name = "x", kind = "input", type = "float64", shape = ["n"] },
                                     { name = "y", kind = "output", type = "int64", shape = ["n"] })",
                                  R"({ name = "small", sizes = { n = 4 } })");
    square.arguments[0].shape = square.arguments[1].shape = {"n", "n"};
    const Sizes huge{{"n", 262'144}};
    ProblemParts parts{.oracle =
                           std::make_shared<OnePass>(square, [](const OracleQuery&, std::uint64_t) { return 1; })};
    // For each of 2^36 places: x once, and y twice.
    CHECK_REFUSED(Problem(square, parts).shape_trial(huge), "takes about 1572864 MB");
    parts.generator_digest = "of a generator";
    CHECK_REFUSED(Problem(square, parts).shape_trial(huge), "takes about 2097152 MB");
}

TEST_CASE("outside its region an output may hold anything, even in a dataset") {
    const Assignment spec = spec_with(
        R"({ name = "y", kind = "output", type = "int32", shape = ["n", 3], region = [[1, "n - 1"], [1, 3]] })",
        R"({ name = "small", sizes = { n = 3 } }, { name = "large", sizes = { n = 4 }, scale = "large" })");
    const Problem problem = problem_of(spec, [](const OracleQuery&, std::uint64_t) { return 1; });
    const auto trial_expecting = [&](const std::vector<double>& y) {
        return problem.make_trial(spec.cases[0], {.sizes = spec.cases[0].sizes, .expected = {{"y", integers(y)}}});
    };
    CHECK(trial_expecting({0, 0, 0, 0, 1, 1, 0, 0, 0}).outputs[0].want[4] == 1);
    CHECK_REFUSED(trial_expecting({1, 1, 1, 1, 1, 0, 1, 1, 1}), "it expects y[1][2] = 0");
    CHECK(problem.seeded_trial(spec.cases[1], "seed").outputs[0].indices == std::vector<std::uint64_t>{4, 5, 7, 8});
    CHECK(problem.shape_trial({{"n", 1}}).outputs[0].ignored == std::vector(3, true));
}

TEST_CASE("a level that may be one off is measured from the oracle's, and not from the stored one") {
    const Assignment spec =
        spec_with(R"({ name = "y", kind = "output", type = "uint8", shape = ["n"], tolerance = { absolute = 1 } })",
                  R"({ name = "small", sizes = { n = 3 } })");
    const Problem problem = problem_of(spec, [](const OracleQuery&, std::uint64_t) { return 100; });
    const Dataset dataset{.sizes = {{"n", 3}}, .expected = {{"y", integers({101, 101, 101}, ElementType::uint8)}}};
    const Expectation y = problem.make_trial(spec.cases[0], dataset).outputs[0];
    const Comparison comparison = y.compare(integers({99, 101, 102}, ElementType::uint8));
    CHECK(comparison.wrong == 1);
    CHECK(comparison.first_wrong == 2);
    CHECK(!y.is_plain);
}

TEST_CASE("the bound of one long sum does not hang on the luck of one draw") {
    const Assignment spec = spec_with(R"({ name = "x", kind = "input", shape = ["n"], values = [0, 1] },
                                         { name = "y", kind = "output", shape = [1] })",
                                      R"({ name = "long", sizes = { n = 20000 } })");
    const Problem problem = problem_of(spec, sequential_sum);
    // Whole numbers are summed with no error at all.
    const Dataset lucky{.sizes = {{"n", 20000}},
                        .inputs = {{"x", integers(std::vector(20000, 1.0), ElementType::float32)}}};
    const Bound bound = problem.make_trial(spec.cases[0], lucky).outputs[0].bound;
    CHECK(bound.per_scale > 64 * 0x1p-24);
    CHECK(!within(bound, 19999.0, 20000.0, 20000));
}

TEST_CASE("a bound suits the precision, and never grows to hide a hundredth of a sum") {
    const auto bound_of = [](std::string_view type, std::string_view tolerance, double sequential_units = 0) {
        const Assignment spec = spec_with(fmt::format(R"({{ name = "x", kind = "input", type = "{0}", shape = ["n"] }},
                                                         {{ name = "y", kind = "output", type = "{0}", shape = [1] }})",
                                                      type),
                                          R"({ name = "only", sizes = { n = 8192 } })", tolerance);
        return bound_for(spec, spec.argument("y"), spec.cases[0].sizes, sequential_units);
    };
    CHECK(within(bound_of("float32", "", 1e7), 1.0005, 1.0, 1));
    CHECK(!within(bound_of("float32", "", 1e7), 1.002, 1.0, 1));
    CHECK(!within(bound_of("float32", ""), 1.001, 1.0, 1));
    CHECK(within(bound_of("float32", R"(tolerance = { precision = "float16" })"), 1.001, 1.0, 1));

    const Bound summed_in_floats = bound_of("float16", R"(tolerance = { precision = "float32" })");
    CHECK(within(summed_in_floats, 1 + 0x1p-10, 1.0, 1));
    CHECK(!within(summed_in_floats, 1.1, 1.0, 1000));
    CHECK(within(bound_of("float16", ""), 1.1, 1.0, 1000));
    // What tensor cores cut off in 4,096 products.
    CHECK(within(summed_in_floats, 1 + 1000 * 256 * 0x1p-24, 1.0, 1000));
}

TEST_CASE("an imported case with no generator keeps whatever may have a structure") {
    const Assignment spec = spec_with(
        R"({ name = "run", kind = "input", shape = ["n"] }, { name = "free", kind = "input", shape = ["n"] },
           { name = "index", kind = "input", type = "int32", shape = ["n"], values = [0, 99] },
           { name = "digit", kind = "input", type = "int32", shape = ["n"], values = [0, 9] },
           { name = "y", kind = "output", shape = ["n"] })",
        R"({ name = "own", sizes = { n = 4 } }, { name = "timed", sizes = { n = 4 }, scale = "timed" })",
        "points = { correctness = 1, speed = 1, curve = [[1, 1]] }");
    const Arrays own{{"run", integers({1, 2, 2, 5}, ElementType::float32)},
                     {"free", integers({3, 1, 4, 1}, ElementType::float32)},
                     {"index", integers({2, 0, 3, 1})},
                     {"digit", integers({4, 9, 0, 3})}};
    ProblemParts parts{
        .oracle = std::make_shared<FunctionOracle>(spec, [](const OracleQuery&, std::uint64_t) { return 1; }),
        .published = std::make_shared<ImportedInputs>(own),
    };
    const auto kept_in = [&](const Arrays& inputs) {
        std::string names;
        for (const auto& [name, array] : inputs) names += array.values() == own.at(name).values() ? name + " " : "";
        return names;
    };
    const Problem problem(spec, parts);
    const std::vector<Trial> trials = problem.graded_trials("secret");
    REQUIRE(trials.back().secret);
    CHECK(kept_in(trials.back().inputs) == "index run ");
    CHECK(kept_in(problem.fresh_inputs(trials.back())) == "index run ");
    CHECK(kept_in(problem.fresh_inputs(trials[1])) == "index run ");

    parts.ranges_are_proven = false;
    const Problem all_imported(spec, parts);
    CHECK(kept_in(all_imported.fresh_inputs(all_imported.public_trials()[0])) == "digit free index run ");
    CHECK_REFUSED(all_imported.graded_trials("secret"), "the timed case timed is imported");
    CHECK_REFUSED(all_imported.shape_trial({{"n", 2}}), "only imported cases and no generator.cpp");
    CHECK_REFUSED(all_imported.seeded_trial(spec.cases[1], public_seed), "only imported cases");
}

TEST_CASE("samples that were stored with no scales are not used under a rule that needs them") {
    const Assignment spec = spec_with(R"({ name = "y", kind = "output", shape = ["n"] })",
                                      R"({ name = "small", sizes = { n = 1 } },
                                         { name = "large", sizes = { n = 9 }, scale = "large" })");
    const Problem problem = problem_of(spec, [](const OracleQuery&, std::uint64_t) { return 2; });
    Dataset dataset{.sizes = {{"n", 9}}, .samples = {{"y", {.indices = {0}, .values = {2}, .scales = {0}}}}};
    CHECK(problem.make_trial(spec.cases[1], dataset).outputs[0].scale[0] == 0);
    dataset.provenance[provenance::unscaled] = "x,y";
    CHECK(problem.make_trial(spec.cases[1], dataset).outputs[0].scale[0] == 2);
}

TEST_SUITE_END();
