// Given inputs that are NaN, infinite or huge.
#include <doctest/doctest.h>

#include <cfloat>
#include <cmath>

#include "problem/problem.hpp"
#include "system/error.hpp"
#include "tests/function_oracle.hpp"

using namespace kgrade;

namespace {

using Numbers = std::vector<Number>;

/// Takes in one pair of elements.
using Step = double (*)(double so_far, double a, double x);

double dot_step(double so_far, double a, double x) { return so_far + a * x; }
double shortest_step(double so_far, double a, double x) { return std::fmin(so_far, a + x); }
double largest_step(double so_far, double a, double /*x*/) { return std::fmax(so_far, a); }
double marked_step(double so_far, double a, double x) { return x > 0 ? so_far + a : so_far; }

/// y[row] folds a row of `a` with `x`.
struct RowFold {
    explicit RowFold(Step fold_step, double first = 0) : step(fold_step), start(first) {
        spec.arguments = {
            {.name = "a", .shape = {"rows", "cols"}},
            {.name = "x", .shape = {"cols"}},
            {.name = "y", .kind = ArgumentKind::output, .shape = {"rows"}},
            {.name = "rows", .kind = ArgumentKind::size, .type = size_element_type},
            {.name = "cols", .kind = ArgumentKind::size, .type = size_element_type},
        };
        spec.work.flops = "2 * rows * cols";
    }

    [[nodiscard]] Problem problem() const {
        const auto formula = [this](const OracleQuery& query, std::uint64_t row) {
            const Array& x = query.inputs.at("x");
            double so_far = start;
            for (std::uint64_t col = 0; col < x.count(); ++col)
                so_far = step(so_far, query.inputs.at("a").at(row * x.count() + col), x.at(col));
            return so_far;
        };
        return {spec, {.oracle = std::make_shared<FunctionOracle>(spec, formula)}};
    }

    [[nodiscard]] Trial trial(const Numbers& a, const Numbers& x, Scale scale = Scale::small) const {
        const std::int64_t cols = std::ssize(x);
        const std::int64_t rows = std::ssize(a) / cols;
        Dataset dataset{.sizes = {{"rows", rows}, {"cols", cols}}};
        dataset.inputs["a"] = Array::from_values(ElementType::float32, {rows, cols}, a);
        dataset.inputs["x"] = Array::from_values(ElementType::float32, {cols}, x);
        constexpr std::size_t first_and_last = 2;
        return problem().make_trial({.sizes = dataset.sizes, .scale = scale}, dataset, first_and_last);
    }

    [[nodiscard]] bool passes(const Numbers& a, const Numbers& x, const Numbers& y) const {
        const Trial made = trial(a, x);
        const Expectation& output = made.outputs.front();
        return made.check(output, Array::from_values(output.type, output.shape, y)).wrong == 0;
    }

    void check_refusal(const Numbers& a, const Numbers& x, const char* reason) const {
        CHECK_THROWS_WITH_AS(static_cast<void>(trial(a, x)), doctest::Contains(reason), InputError);
    }

    Step step;
    double start;
    Assignment spec{.name = "fold"};
};

}  // namespace

TEST_SUITE_BEGIN("problem");

TEST_CASE("a NaN or an infinity that the formula passes over leaves the tolerance as it would be") {
    const RowFold marked(marked_step);
    CHECK(marked.passes({1, NAN, 2}, {1, -1, 1}, {3.000001}));
    CHECK_FALSE(marked.passes({1, NAN, 2}, {1, -1, 1}, {3.001}));

    const RowFold largest(largest_step, -HUGE_VAL);
    CHECK(largest.passes({1, -HUGE_VAL, 2}, {0, 0, 0}, {2}));
    CHECK_FALSE(largest.passes({1, -HUGE_VAL, 2}, {0, 0, 0}, {1}));
}

TEST_CASE("an infinite answer on which all kernels agree is graded") {
    const RowFold shortest(shortest_step, HUGE_VAL);
    CHECK(shortest.passes({HUGE_VAL, 1, 2, 3}, {1, HUGE_VAL}, {HUGE_VAL, 3}));
    CHECK_FALSE(shortest.passes({HUGE_VAL, 1, 2, 3}, {1, HUGE_VAL}, {FLT_MAX, 3}));
    CHECK(shortest.passes({FLT_MAX}, {FLT_MAX}, {HUGE_VAL}));

    RowFold single_product(dot_step);
    single_product.spec.work.flops = "rows";
    CHECK(single_product.passes({HUGE_VAL}, {2}, {HUGE_VAL}));
}

TEST_CASE("an answer that a right kernel could miss is refused by its cause") {
    RowFold dot(dot_step);
    dot.check_refusal({1, 2, 3, NAN}, {1, 1}, "make y[1] NaN, which no kernel could match; the input a[1][1] is NaN");
    dot.check_refusal({HUGE_VAL, HUGE_VAL}, {1, -1}, "look for an infinite input");
    dot.check_refusal({1, 2, 3, HUGE_VAL}, {1, 1}, "y[1] has an infinite factor");
    dot.check_refusal({3e38, 3e38, 3e38}, {1, 1, -1}, "the terms of y[0] overflow float32");

    dot.spec.arguments[2].type = ElementType::int32;
    dot.check_refusal({0x1p30}, {2}, "the terms of y[0] overflow int32");
    CHECK(dot.passes({0x1p30}, {-2}, {-0x1p31}));
}

TEST_CASE("a NaN that the samples of a large case miss is refused when its element is asked for") {
    const RowFold dot(dot_step);
    const Trial trial = dot.trial({1, NAN, 3, 4}, {1}, Scale::large);
    CHECK(dot.problem().expectation_at(trial, trial.outputs.front(), {2}).want == Numbers{3});
    CHECK_THROWS_WITH_AS(static_cast<void>(dot.problem().expectation_at(trial, trial.outputs.front(), {1})),
                         doctest::Contains("the input a[1][0] is NaN"), InputError);
}

TEST_SUITE_END();
