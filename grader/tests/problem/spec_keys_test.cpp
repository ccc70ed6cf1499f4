#include "dataset/dataset.hpp"
#include "spec/assignment.hpp"
#include "system/text.hpp"
#include "tests/refusal.hpp"

using namespace kgrade;

namespace {

constexpr std::string_view wide_spec = R"(format = 1
title = "Every key"
arguments = [
  { name = "alpha", kind = "scalar", values = [1, 2] },
  { name = "where", kind = "input", type = "int32", shape = ["n"], values = [0, "n - 1"] },
  { name = "keys", kind = "inout", type = "uint64", shape = ["n"], values = "all" },
  { name = "kept", kind = "output", shape = ["n", 2], count = "total", order = "any" },
  { name = "total", kind = "output", type = "int32", shape = [1] },
  { name = "grey", kind = "output", type = "uint8", shape = ["n", "w"], image = true, region = [[1, "n - 1"], [0, "w"]] },
  { name = "n", kind = "size", max = 100 },
  { name = "w", kind = "size", max = 64, multiple_of = 16 },
]
cases = [
  { name = "plain", sizes = { n = 7, w = 16 } },
  { name = "empty", sizes = { n = 0, w = 16 } },
  { name = "own", sizes = { n = 7, w = 32 }, whole = true, values = { alpha = 2.5, where = [3, "n - 3"] } },
]
tolerance = { absolute = 1 }
work = { flops = "n", bytes = "n" }
)";

Assignment wide_with(std::string_view from = "format", std::string_view to = "format") {
    REQUIRE(contains(wide_spec, from));
    return parse_assignment("wide", replace_all(wide_spec, from, to), "spec.toml");
}

}  // namespace

TEST_SUITE_BEGIN("problem");

TEST_CASE("an in/out array is both an input and an output, and a count is exact whatever the tolerance") {
    const Assignment wide = wide_with();
    CHECK(contains(wide.signature(), "const int* where, unsigned long long* keys, float* kept"));
    CHECK(wide.input_arrays().back() == wide.outputs().front());
    CHECK(wide.tolerance_for(wide.argument("grey")).rule == Rule::absolute_relative);
    CHECK(wide.tolerance_for(wide.argument("total")).rule == Rule::exact);
    CHECK(wide.argument("keys").high == highest_of(ElementType::uint64));
}

TEST_CASE("a range follows the case's sizes, and gives way to the case's own") {
    const Assignment wide = wide_with();
    const auto high_of_where = [&](std::size_t number) {
        return high_of(input_recipes(wide, wide.cases[number], "seed").at("where").recipe.value_or(Recipe{}));
    };
    CHECK(high_of_where(0) == 6);
    CHECK(high_of_where(1) == 0);
    CHECK(high_of_where(2) == 4);
    CHECK(input_recipes(wide, wide.cases[2], "seed").at("alpha").at(0) == 2.5);
}

TEST_CASE("an end that is too large for TOML's integers goes in quotes") {
    const Assignment wide = wide_with("\"all\"", R"([5, "18446744073709551614"])");
    CHECK(wide.argument("keys").range_in(wide.cases[0]).high == highest_of(ElementType::uint64) - 1);
    CHECK_REFUSED(wide_with("\"all\"", R"([5, "18446744073709551616"])"), "which uint64 cannot hold");
}

TEST_CASE("a shape may have a size of 0 only where a case has") {
    const Assignment wide = wide_with();
    CHECK(element_count(wide.argument("kept").shape_at(wide.parse_sizes("n=0,w=16"))) == 0);
    CHECK_REFUSED(wide.parse_sizes("n=1,w=0"), "w must be a whole number from 1");
    CHECK_REFUSED(wide.parse_sizes("n=1,w=24"), "w must be a multiple of 16");
}

TEST_CASE("a mistake in any of the wider keys gets its line and its cause") {
    CHECK_REFUSED(wide_with("[1, 2]", "\"all\""), "spec.toml:4: only an integer type");
    CHECK_REFUSED(wide_with(R"([0, "n - 1"])", R"([0, "m"])"), "spec.toml:5: ");
    CHECK_REFUSED(wide_with(R"(count = "total")", R"(count = "totl")"), "did you mean 'total'?");
    CHECK_REFUSED(wide_with("shape = [1]", "shape = [2]"), "spec.toml:7: 'count' names another output");
    CHECK_REFUSED(wide_with(R"(, [0, "w"]])", "]"), "spec.toml:9: 'region' needs one [first, last] for each axis");
    CHECK_REFUSED(wide_with(R"([0, "w"])", R"([0, "w + 1"])"), "no part of an extent of 64");
    CHECK_REFUSED(wide_with(R"("uint8")", R"("int32")"), "spec.toml:9: an image is of uint8");
    CHECK_REFUSED(wide_with("w = 32", "w = 33"), "spec.toml:16: w must be a multiple of 16");
    CHECK_REFUSED(wide_with("alpha = 2.5", "kept = 2.5"), "spec.toml:16: unknown key 'kept'");
    CHECK_REFUSED(wide_with("[3, ", "[5, "), "spec.toml:16: the lowest value comes first");
    CHECK_REFUSED(wide_with(R"(["n", 2])", R"(["n - 7", 2])"), "spec.toml:14: kept's extent \"n - 7\" comes to 0");
    CHECK_REFUSED(wide_with("absolute = 1", "absolute = 1, units = 2"), "spec.toml:18: unknown key 'units'");
}

TEST_SUITE_END();
