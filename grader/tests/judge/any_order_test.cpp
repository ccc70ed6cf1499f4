#include "problem/any_order.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "fixture.hpp"

using namespace kgrade;

namespace {

using Numbers = std::vector<Number>;

Expectation in_any_order(Shape shape, Numbers want, ElementType type = ElementType::float32) {
    return {.type = type, .shape = std::move(shape), .want = std::move(want), .any_order = true};
}

Comparison checked(const Expectation& output, const Numbers& got) {
    return Trial().check(output, Array::from_values(output.type, output.shape, got));
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("in any order, each value must come as often as it is wanted") {
    const Expectation output = in_any_order({4}, {1, 2, 2, 0});
    CHECK(checked(output, {2, 0, 2, 1}).wrong == 0);
    CHECK(checked(output, {2, -0.0, 2, 1}).wrong == 0);
    CHECK(checked(output, {2, 0, 1, 1}).wrong == 1);
    CHECK(checked(output, {3, 0, 1, 1}).wrong == 2);  // The sum is right.
    CHECK(checked(output, {2, NAN, 2, 1}).first_wrong == 1);
    CHECK(checked(in_any_order({0}, {}), {}).wrong == 0);

    const Array got = Array::from_values(output.type, output.shape, Numbers{2, 7, 0, 1});
    CHECK(in_order_of(got, output).want == Numbers{2, 2, 0, 1});
}

TEST_CASE("in any order, neighbouring 64-bit integers differ") {
    const Number large = 0x1p60L;
    CHECK(checked(in_any_order({2}, {large, large + 1}, ElementType::int64), {large + 1, large}).wrong == 0);
    CHECK(checked(in_any_order({2}, {large, large + 1}, ElementType::int64), {large, large}).wrong == 1);
}

TEST_CASE("rows move whole, and only what matters of them is compared") {
    Expectation pairs = in_any_order({3, 2}, {1, 10, 2, 20, 3, 30});
    CHECK(checked(pairs, {3, 30, 1, 10, 2, 20}).wrong == 0);
    CHECK(checked(pairs, {1, 20, 2, 10, 3, 30}).wrong == 4);
    CHECK(checked(pairs, {10, 1, 2, 20, 3, 30}).wrong == 2);

    pairs.ignored = {true, false, true, false, true, true};
    CHECK(checked(pairs, {0, 20, 0, 10, 0, 0}).wrong == 0);
    CHECK(checked(pairs, {0, 30, 0, 10, 0, 20}).wrong == 1);
}

TEST_CASE("errors within the bound do not upset the matching, though they change the order of rows") {
    constexpr int side = 20;
    std::mt19937 random(1);
    std::vector<std::pair<Number, Number>> points;
    Expectation grid = in_any_order({side * side, 2}, {});
    grid.bound.absolute = 0.01;
    for (int x = 0; x < side; ++x) {
        for (int y = 0; y < side; ++y) {
            grid.want.insert(grid.want.end(), {static_cast<Number>(x), static_cast<Number>(y)});
            points.emplace_back(x + static_cast<Number>(random() % 17) / 1000 - 0.008L, y);
        }
    }
    std::ranges::shuffle(points, random);
    Numbers got;
    for (const auto& [x, y] : points) got.insert(got.end(), {x, y});
    CHECK(checked(grid, got).wrong == 0);

    got[10] += 0.1L;
    CHECK(checked(grid, got).wrong == 2);
    CHECK(checked(grid, got).first_wrong == 10);
}

TEST_SUITE_END();
