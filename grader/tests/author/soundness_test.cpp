// Labs that validate must not refuse, and faults that it must not miss, with oracles and checkers that need no
// compiler.
#include <algorithm>
#include <cmath>

#include "author/validation/weak_data.hpp"
#include "device/card_models.hpp"
#include "fixture.hpp"
#include "function_oracle.hpp"
#include "problem/problem.hpp"
#include "tests/author/remarks.hpp"
#include "tests/function_checker.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Assignment spec_with_keys(const std::string& keys) {
    return parse_assignment("lab", "format = 1\ntitle = \"Lab\"\nwork = { flops = 1, bytes = 1 }\n" + keys, "spec");
}

/// Of the input x, the output y and the size n. `more_cases` follow two ragged ones.
Assignment vector_lab(const std::string& x, const std::string& y, const std::string& more_cases = "",
                      const std::string& more_keys = "") {
    return spec_with_keys("arguments = [{ name = \"x\", shape = [\"n\"], " + x + " }, { name = \"y\", " + y + R"( },
                                  { name = "n", kind = "size", max = 100000 }]
                     cases = [{ name = "short", sizes = { n = 37 } }, { name = "long", sizes = { n = 1001 } }, )" +
                          more_cases + "]\n" + more_keys);
}

constexpr const char* plain_input = R"(kind = "input")";
constexpr const char* plain_output = R"(kind = "output", shape = ["n"])";

/// A generator that ignores its seed in one case.
class UnseededCase : public InputSource {
public:
    explicit UnseededCase(std::string name) : name_(std::move(name)) {}
    [[nodiscard]] Dataset data_for(const Assignment& lab, const Case& one, std::string_view seed) const override {
        return RecipeInputs().data_for(lab, one, one.name == name_ ? public_seed : seed);
    }

private:
    std::string name_;
};

/// What validate says of the data, on public and on secret values.
std::string review_of(const Assignment& lab, FunctionOracle::Formula formula,
                      const FunctionChecker::Objection& checker = {}) {
    ProblemParts parts{.oracle = std::make_shared<FunctionOracle>(lab, std::move(formula))};
    if (checker) parts.checker = std::make_shared<FunctionChecker>(checker);
    const Problem problem(lab, parts);
    const std::vector<Trial> trials = problem.graded_trials("a secret");
    std::string of_checker = checker ? said(weak_checker(trials)) : "";
    if (!of_checker.empty()) return of_checker;
    return said(weak_inputs(problem, trials)) + said(weak_outputs(problem, trials));
}

double value_of(const OracleQuery& query, const char* name, std::uint64_t index) {
    return static_cast<double>(query.inputs.at(name).at(index));
}

double twice_x(const OracleQuery& query, std::uint64_t index) { return 2 * value_of(query, "x", index); }

/// In the query's own arithmetic.
double sum_of_first(const OracleQuery& query, std::uint64_t count) {
    double sum = 0;
    for (std::uint64_t index = 0; index < count; ++index) {
        sum += value_of(query, "x", index);
        if (query.precision == Precision::float32) sum = static_cast<float>(sum);
    }
    return sum;
}

double running_sum(const OracleQuery& query, std::uint64_t index) { return sum_of_first(query, index + 1); }

const std::string convolution_arguments = R"(arguments = [
    { name = "x", kind = "input", shape = ["batch", "channels", "height", "width"] },
    { name = "w", kind = "input", shape = ["maps", "channels", "k", "k"] },
    { name = "y", kind = "output", shape = ["batch", "maps", "height - k + 1", "width - k + 1"] },
    { name = "batch", kind = "size", max = 16 }, { name = "channels", kind = "size", max = 16 },
    { name = "maps", kind = "size", max = 16 }, { name = "k", kind = "size", max = 7 },
    { name = "height", kind = "size", max = 90 }, { name = "width", kind = "size", max = 90 }]
)";

}  // namespace

TEST_SUITE_BEGIN("validating");

TEST_CASE("a convolution layer is not refused for sizes that happen to be equal, or for whole tiles of channels") {
    Assignment layer = spec_with_keys(convolution_arguments + R"(cases = [
        { name = "a", sizes = { batch = 3, channels = 1, maps = 8, k = 3, height = 9, width = 37 } },
        { name = "b", sizes = { batch = 5, channels = 8, maps = 8, k = 5, height = 35, width = 7 } },
        { name = "c", sizes = { batch = 16, channels = 16, maps = 16, k = 7, height = 86, width = 86 }, scale = "large" }])");
    const std::string shapes = said(weak_shapes(layer));
    CHECK_MESSAGE(!contains_any(shapes, {"error", "mixes"}), shapes);
    CHECK(review_of(layer, [](const OracleQuery& query, std::uint64_t) { return value_of(query, "x", 0); }) == "");

    for (Case& one : layer.cases) one.sizes["channels"] = one.sizes["maps"];
    CHECK_CONTAINS(said(weak_shapes(layer)), "warning: channels = maps in every small case");
    for (Case& one : layer.cases) one.sizes["height"] = one.sizes["width"];
    CHECK_CONTAINS(said(weak_shapes(layer)), "error: every small case is square, with height = width");
}

TEST_CASE("a mask's width, which only shortens a row, is no side of the output") {
    const std::string shapes = said(weak_shapes(spec_with_keys(R"(arguments = [
        { name = "y", kind = "output", shape = ["maps", "length - k + 1"] }, { name = "maps", kind = "size", max = 32 },
        { name = "length", kind = "size", max = 999 }, { name = "k", kind = "size", max = 11 }]
        cases = [{ name = "a", sizes = { maps = 3, length = 37, k = 3 } },
                 { name = "b", sizes = { maps = 11, length = 999, k = 11 } }])")));
    CHECK_MESSAGE(!contains(shapes, "error"), shapes);
}

TEST_CASE("whole tiles are sound where they are promised, and so is a size that is fixed or shapes nothing") {
    const auto shapes_with = [](const std::string& promise) {
        return said(weak_shapes(spec_with_keys(R"(arguments = [{ name = "y", kind = "output", shape = ["n", "bins"] },
            { name = "bins", kind = "size", max = 256 }, { name = "steps", kind = "size", max = 64 },
            { name = "n", kind = "size", max = 64)" +
                                               promise + R"( }]
            cases = [{ name = "a", sizes = { n = 64, bins = 256, steps = 64 } },
                     { name = "b", sizes = { n = 64, bins = 256, steps = 64 } },
                     { name = "c", sizes = { n = 16, bins = 256, steps = 16 } }])")));
    };
    CHECK(shapes_with(", multiple_of = 16") == "");
    CHECK_CONTAINS(shapes_with(""), "error: n is tile-aligned");
}

TEST_CASE("cases of one value, of nothing, and with nothing to do are sound beside ordinary ones") {
    const std::string special = R"({ name = "empty", sizes = { n = 0 } },
                                   { name = "one_bin", sizes = { n = 99 }, values = { x = 7 } },
                                   { name = "zeros", sizes = { n = 99 }, values = { x = 0 } })";
    const auto add_x = [](const OracleQuery& query, std::uint64_t index) {
        return value_of(query, "x", index) + value_of(query, "y", index);
    };
    CHECK(review_of(vector_lab(plain_input, R"(kind = "inout", shape = ["n"])", special), add_x) == "");
    CHECK(review_of(vector_lab(R"(kind = "input", type = "uint8", values = [0, 99])",
                               R"(kind = "inout", type = "uint8", shape = ["n"], values = 0)", special),
                    [&](const OracleQuery& query, std::uint64_t index) { return add_x(query, index) + 1; }) == "");
    const auto copy = [](const OracleQuery& query, std::uint64_t index) { return value_of(query, "x", index); };
    CHECK(review_of(vector_lab(plain_input, plain_output, special), copy) == "");

    const auto leave_y = [](const OracleQuery& query, std::uint64_t index) { return value_of(query, "y", index); };
    CHECK_CONTAINS(review_of(vector_lab(plain_input, R"(kind = "inout", shape = ["n"])"), leave_y),
                   "error: the values that it starts with pass for y in every case");
}

TEST_CASE("what lies outside an output's region has no part in the review") {
    const Assignment lab = vector_lab(plain_input, R"(kind = "output", shape = ["n"], region = [[1, "n - 1"]])");
    CHECK(review_of(lab, [](const OracleQuery& query, std::uint64_t index) {
              return index == 0 ? HUGE_VAL : twice_x(query, index);
          }) == "");
    CHECK_CONTAINS(review_of(lab, [](const OracleQuery&, std::uint64_t index) { return index == 0 ? 1.0 : 0.0; }),
                   "zeros pass for y");
}

TEST_CASE("where any order will do, an input that is the answer in another order is found") {
    const Assignment lab = vector_lab(plain_input, R"(kind = "output", shape = ["n"], order = "any")");
    CHECK(review_of(lab, twice_x) == "");
    const auto reversed = [](const OracleQuery& query, std::uint64_t index) {
        return value_of(query, "x", query.sizes.at("n") - 1 - index);
    };
    CHECK_CONTAINS(review_of(lab, reversed), "error: a copy of x passes for y");
}

TEST_CASE("a tolerance is found too tight where float32 misses it, and too loose where a tenth goes unnoticed") {
    const auto scan_under = [](const std::string& tolerance, const std::string& output = plain_output) {
        return review_of(vector_lab(plain_input, output, "", "tolerance = { " + tolerance + " }"), running_sum);
    };
    CHECK(scan_under(R"(rule = "rounding")") == "");
    CHECK(scan_under(R"(rule = "rounding")", R"(kind = "output", type = "float16", shape = ["n"])") == "");
    CHECK(scan_under(R"(rule = "absolute_relative", absolute = 1e-3)") == "");
    CHECK_CONTAINS(scan_under(R"(rule = "exact")"), "error: the oracle's own formula in float32 fails");
    CHECK_CONTAINS(scan_under(R"(rule = "absolute_relative", relative = 1e-6)"), "error: the oracle's own formula");
    CHECK_CONTAINS(scan_under(R"(rule = "absolute_relative", absolute = 1e-3, relative = 0.2)"),
                   "error: y passes every case with each element 10% too small");
    CHECK_CONTAINS(scan_under(R"(rule = "absolute_relative", absolute = 1e-3, relative = 0.02)"),
                   "warning: y passes every case with each element 1% too small");
    CHECK(review_of(vector_lab(plain_input, plain_output, "", R"(tolerance = { rule = "exact" })"), twice_x) == "");
}

TEST_CASE("a large case that lets half of a sum pass is found") {
    const Assignment lab =
        vector_lab(R"(kind = "input", values = [0, 1])", R"(kind = "output", shape = [1])",
                   R"({ name = "timed", sizes = { n = 100000 }, scale = "timed" })",
                   R"(tolerance = { rule = "absolute_relative", absolute = 1e-4, relative = 1e-4 })");
    const auto shrinking_mean = [](const OracleQuery& query, std::uint64_t) {
        const auto count = static_cast<double>(query.sizes.at("n"));
        return sum_of_first(query, query.sizes.at("n")) / (count * count) * 30;
    };
    CHECK_CONTAINS(review_of(lab, shrinking_mean), "warning: half of y passes for the whole in the case timed");
}

TEST_CASE("a checker that passes a NaN, or fails on garbage, is found") {
    const Assignment lab = vector_lab(plain_input, plain_output, R"({ name = "empty", sizes = { n = 0 } })");
    const auto review_with = [&](bool (*is_wrong)(double error)) {
        return review_of(lab, twice_x, [=](const Trial& trial, const Arrays& got) -> std::optional<std::string> {
            for (std::uint64_t i = 0; i < got.at("y").count(); ++i) {
                const auto error = static_cast<double>(got.at("y").at(i) - 2 * trial.inputs.at("x").at(i));
                if (is_wrong(std::fabs(error))) return "not twice x";
            }
            return std::nullopt;
        });
    };
    CHECK(review_with([](double error) { return !(error <= 1e-6); }) == "");
    CHECK_CONTAINS(review_with([](double error) { return error > 1e-6; }),
                   "error: it passes every case where y is never written");
    CHECK_CONTAINS(review_with([](double error) { return !(error <= 3); }), "error: zeros pass for y");
    CHECK_CONTAINS(review_with([](double error) {
                       return error > 100 ? throw OracleError("checker.cpp:7: crashes") : !(error <= 0);
                   }),
                   "so such a solution would get no grade: checker.cpp:7: crashes");
}

TEST_CASE("values and answers that no seed changes are found") {
    Assignment lab =
        vector_lab(plain_input, plain_output, R"({ name = "timed", sizes = { n = 9999 }, scale = "timed" })",
                   "points = { correctness = 1, speed = 1, curve = [[0.9, 1.0]] }");
    const auto review_with = [&](FunctionOracle::Formula formula, const std::string& unseeded_case) {
        const Problem problem(lab, {.oracle = std::make_shared<FunctionOracle>(lab, std::move(formula)),
                                    .published = std::make_shared<UnseededCase>(unseeded_case),
                                    .generator = std::make_shared<UnseededCase>(unseeded_case)});
        return said(weak_secrets(problem, problem.graded_trials("a secret")));
    };
    CHECK(review_with(twice_x, "") == "");
    CHECK(review_with(twice_x, "short") == "");
    CHECK_CONTAINS(review_with(twice_x, "timed"), "warning: the timed case timed gets the same values in every run");
    const Problem imported(lab, {.oracle = std::make_shared<FunctionOracle>(lab, twice_x),
                                 .generator = std::make_shared<UnseededCase>("timed")});
    const Trial with_own_values =
        imported.make_trial(lab.cases.back(), RecipeInputs().data_for(lab, lab.cases.back(), "own"));
    CHECK_CONTAINS(said(weak_secrets(imported, {with_own_values})), "the same values in every run");
    // As when the keys to sort are a shuffle of 0 to n - 1.
    const auto own_index = [](const OracleQuery&, std::uint64_t index) { return static_cast<double>(index); };
    CHECK_CONTAINS(review_with(own_index, ""), "warning: secret values give the same answers as the public ones");

    lab.cases.back().values["x"] = {.low = 7, .high = 7};
    CHECK_CONTAINS(review_with(twice_x, ""), "the same values in every run");
    lab.points.speed = 0;
    CHECK(review_with(twice_x, "") == "");
}

TEST_CASE("what would go wrong only on the grading card is found without it") {
    Assignment lab = spec_with_keys(
        R"(arguments = [{ name = "y", kind = "inout", shape = ["n"] }, { name = "n", kind = "size", max = 1000000000 }]
        cases = [{ name = "a", sizes = { n = 9 } }, { name = "timed", sizes = { n = 1000000000 }, scale = "timed" }]
        points = { correctness = 1, speed = 1, curve = [[0.9, 1.0]] })");
    Card card = typical_card(90);
    lab.work.bytes = "8 * n";
    CHECK(said(weak_on_card(lab, card)) == "");
    lab.work.bytes = "16 * n";
    lab.points.curve = {{.ratio = 2, .share = 1}};
    card.memory_bytes = 4 * gibibyte;
    const std::string faults = said(weak_on_card(lab, card));
    for (const char* part :
         {"warning: the case timed is too large", "would be called too_fast", "only 0.5 of the 1 speed"}) {
        CHECK_CONTAINS(faults, part);
    }
}

TEST_SUITE_END();
