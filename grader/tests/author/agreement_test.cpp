#include "author/datasets/agreement.hpp"

#include <fmt/core.h>

#include <cmath>
#include <random>

#include "fixture.hpp"
#include "function_oracle.hpp"
#include "problem/provenance.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

using Numbers = std::vector<double>;
using RowFormula = std::function<double(const Numbers& row, const Numbers& x)>;

double dot(const Numbers& row, const Numbers& x) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += row[i] * x[i];
    return sum;
}

/// A course's files in the shape of gemv, whose answers were computed before anything was printed.
struct PrintedLab {
    PrintedLab(std::size_t rows, std::size_t cols, double largest) : a(rows, Numbers(cols)), x(cols) {
        std::mt19937 random(1);
        const auto draw = [&] { return largest * (0.1 + 0.9 * static_cast<double>(random()) / 0x1p32); };
        for (Numbers& row : a) std::generate(row.begin(), row.end(), draw);
        std::generate(x.begin(), x.end(), draw);
    }

    /// What import says of them. `slip` is added to the last answer.
    [[nodiscard]] std::string verdict(const char* input_style, const char* output_style, double slip = 0) const {
        const auto line = [](const char* style, const Numbers& values) {
            std::string text;
            for (const double value : values) text += fmt::format(fmt::runtime(style), value) + " ";
            return text + "\n";
        };
        std::string matrix = fmt::format("{} {}\n", a.size(), x.size());
        Numbers y;
        for (const Numbers& row : a) {
            matrix += line(input_style, row);
            y.push_back(formula(row, x));
        }
        y.back() += slip;
        const TemporaryFolder folder;
        write_file(folder.path() / "input0.raw", matrix);
        write_file(folder.path() / "input1.raw", fmt::format("{}\n", x.size()) + line(input_style, x));
        write_file(folder.path() / "output.raw", fmt::format("{}\n", y.size()) + line(output_style, y));
        return verdict_on(read_text_files({folder.path()}, spec, {}));
    }

    [[nodiscard]] std::string verdict_on(const ArrayFiles& files) const {
        const auto element = [&](const OracleQuery& query, std::uint64_t index) {
            Numbers row(x.size());
            for (std::size_t i = 0; i < row.size(); ++i) row[i] = query.inputs.at("a").at(index * row.size() + i);
            return formula(row, query.inputs.at("x").values());
        };
        const Problem problem(spec, {.oracle = std::make_shared<FunctionOracle>(spec, element)});
        Dataset dataset{.sizes = files.sizes, .provenance = {{provenance::expected_from, "the oracle"}}};
        for (const char* input : {"a", "x"}) {
            const Array& written = files.inputs.at(input).array;
            dataset.inputs[input] = Array::from_values(ElementType::float32, written.shape, written.values());
        }
        const Expectation y = problem.make_trial({.sizes = files.sizes}, dataset).outputs.front();
        dataset.expected["y"] = Array::from_values(y.type, y.shape, y.want);
        try {
            return require_agreement(problem.oracle(), files, y, dataset);
        } catch (const InputError& error) {
            return error.what();
        }
    }

    std::vector<Numbers> a;
    Numbers x;
    RowFormula formula = dot;
    Assignment spec = Course::open(data_folder()).assignment("gemv");
};

constexpr const char* by_inputs = "agrees with the oracle only to the digits of the inputs";
constexpr const char* one_wrong = "disagrees with the oracle in 1 of";

}  // namespace

TEST_SUITE_BEGIN("dataset tool");

TEST_CASE("answers that were computed before the inputs were rounded import, and one that is wrong does not") {
    const PrintedLab lab(200, 27, 0.05);
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{:.6f}"), by_inputs);
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{}"), by_inputs);
    CHECK_CONTAINS(lab.verdict("{:.4f}", "{:.4f}"), by_inputs);
    CHECK_CONTAINS(lab.verdict("{}", "{:.6f}"), "only to its 6 decimals");
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{:.6f}", 4e-6), one_wrong);
    CHECK_CONTAINS(lab.verdict("{}", "{:.6f}", 2e-6), one_wrong);
    CHECK_CONTAINS(lab.verdict("{:.2f}", "{:.6f}"), "disagrees");
}

TEST_CASE("roundings that all go the same way add up") {
    PrintedLab lab(1, 900, 1);
    lab.a.front().assign(900, 0.0100004);
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{:.6f}"), by_inputs);
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{:.6f}", 2e-4), one_wrong);
}

TEST_CASE("six significant digits, as a C++ stream writes them, are allowed for") {
    const PrintedLab lab(300, 1, 500);
    CHECK_CONTAINS(lab.verdict("{}", "{:g}"), "only to its 6 digits");
    CHECK_CONTAINS(lab.verdict("{:g}", "{:g}"), by_inputs);
    CHECK_CONTAINS(lab.verdict("{:g}", "{:g}", 10), one_wrong);
}

TEST_CASE("the allowance follows a formula that is no sum of products") {
    PrintedLab lab(300, 2, 0.01);
    lab.spec.tolerance = {.rule = Rule::absolute_relative, .relative = 1e-6};
    lab.formula = [](const Numbers& row, const Numbers& x) { return (row[0] - row[1]) / x[0]; };
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{:.6f}"), by_inputs);
    CHECK_CONTAINS(lab.verdict("{:.6f}", "{:.6f}", 0.01), one_wrong);
}

TEST_CASE("zeros at the end of a number count as digits") {
    PrintedLab lab(1, 1, 1);
    lab.a = {{0.246}};
    lab.x = {0.5};
    CHECK_CONTAINS(lab.verdict("{}", "{:.2f}"), "only to its 2 decimals");
    CHECK_CONTAINS(lab.verdict("{}", "{:.6f}", -0.003), one_wrong);
    lab.a = {{4e-7}};
    CHECK_CONTAINS(lab.verdict("{}", "{:.6f}"), "only to its 6 decimals");
}

TEST_SUITE_END();
