// Each test takes every row of the table, so a new type is tested by being added.
#include <doctest/doctest.h>

#include <bit>
#include <climits>
#include <cmath>
#include <set>

#include "values/array.hpp"
#include "values/comparison.hpp"
#include "values/number_text.hpp"
#include "values/rounding.hpp"

using namespace kgrade;

TEST_SUITE_BEGIN("problem");

TEST_CASE("every type holds the ends of its range, and prints them so that they read back") {
    for (const ElementTraits& traits : element_types) {
        INFO(std::string(traits.spec_name));
        const ElementType type = traits.type;
        const std::vector<Number> ends{lowest_of(type), 1, highest_of(type)};
        CHECK(Array::from_values(type, {3}, ends).numbers() == ends);
        CHECK(can_hold(type, highest_of(type)));
        CHECK_FALSE(can_hold(type, 2 * highest_of(type)));
        CHECK_FALSE(can_hold(type, NAN));
        CHECK(can_hold(type, highest_of(type) + 1) == !traits.is_integer);
        CHECK(can_hold(type, 0.5) == !traits.is_integer);
        for (const Number end : ends) CHECK(rounded_to(type, parse_number(number_text(end, type)).value()) == end);
    }
    CHECK(number_text(highest_of(ElementType::uint64), ElementType::uint64) == "18446744073709551615");
    CHECK(number_text(lowest_of(ElementType::int64) + 1, ElementType::int64) == "-9223372036854775807");
    CHECK(highest_of(ElementType::float16) == 65504);
    CHECK(number_text(0.1, ElementType::float16) == "0.1");
    CHECK(number_text(0.3333, ElementType::bfloat16) == "0.334");
}

TEST_CASE_TEMPLATE("a short float keeps each of its values, and rounds once, with ties to even", Short, Float16,
                   Bfloat16) {
    const auto value_of = [](unsigned bits) -> double {
        return std::bit_cast<Short>(static_cast<std::uint16_t>(bits));
    };
    const auto bits_of = [](double value) -> unsigned { return Short(value).bits; };
    int faults = 0;
    for (unsigned bits = 0; bits + 1 < Short::infinity_bits; ++bits) {
        const double middle = (value_of(bits) + value_of(bits + 1)) / 2;
        const bool is_right = bits_of(value_of(bits)) == bits && bits_of(-value_of(bits)) == (bits | Short::sign_bit) &&
                              bits_of(middle) == bits + bits % 2 && bits_of(std::nextafter(middle, 0)) == bits &&
                              bits_of(std::nextafter(middle, HUGE_VAL)) == bits + 1;
        if (!is_right) ++faults;
    }
    CHECK(faults == 0);
    CHECK(value_of(Short::bias << Short::fraction_bits) == 1);
    CHECK(std::isinf(value_of(bits_of(1e300))));
    CHECK(std::isnan(value_of(bits_of(NAN))));
}

TEST_CASE("neighbouring 64-bit integers differ, on the host's terms and on the card's") {
    constexpr unsigned long long top = ~0ULL;
    CHECK(within({}, top, top, 0));
    CHECK_FALSE(within({}, top, top - 1, 0));
    CHECK_FALSE(within({}, top - 1, Number{top}, 0));
    CHECK(within({.absolute = 1}, top - 1, top, 0));
    CHECK(error_between(LLONG_MIN, LLONG_MAX) == 0x1p64);
    CHECK(shown_apart(top, top - 1) ==
          std::pair<std::string, std::string>{"18446744073709551615", "18446744073709551614"});
}

TEST_CASE("a recipe of 64-bit integers keeps to ends that no double holds, and fills the low bits of a wide range") {
    for (const ElementType type : {ElementType::int64, ElementType::uint64}) {
        const auto values_between = [&](Number low, Number high) {
            Recipe recipe{.type = type, .key = 1};
            set_range(recipe, low, high);
            const std::vector<Number> values = Array{.type = type, .shape = {64}, .recipe = recipe}.numbers();
            return std::set(values.begin(), values.end());
        };
        const Number top = highest_of(type);
        const Number bottom = lowest_of(type);
        CHECK(values_between(top - 2, top) == std::set{top - 2, top - 1, top});
        CHECK(values_between(bottom + 1, bottom + 2) == std::set{bottom + 1, bottom + 2});
        std::set<Number> last_bits;
        for (const Number value : values_between(bottom, top)) last_bits.insert(std::fabs(std::fmod(value, 4)));
        CHECK(last_bits.size() == 4);
    }
}

TEST_CASE("a short float's bound forgives its own rounding, and still shows one missing term of a long sum") {
    for (const ElementType type : {ElementType::float16, ElementType::bfloat16}) {
        const Bound bound = rounding_bound(type, std::nullopt, 40);
        const double last_place = 2 * traits_of(type).rounding_unit;
        CHECK(within(bound, 1 + 2 * last_place, 1, 1));
        CHECK_FALSE(within(bound, 1 + 4 * last_place, 1, 1));
        CHECK_FALSE(within(bound, 31, 32, 32));
        CHECK_FALSE(within(bound, 0, 1e-5, 1e-5));
    }
}

TEST_CASE("a recipe of any type gives each whole number of its range, alike element by element and all at once") {
    for (const ElementTraits& traits : element_types) {
        INFO(std::string(traits.spec_name));
        const Recipe recipe{.type = traits.type, .key = 1, .stream = 2, .low = 3, .high = 6, .whole = true};
        const Array lazy{.type = traits.type, .shape = {203}, .recipe = recipe};
        const std::vector<double> values = lazy.values();
        CHECK(lazy.spelled_out().values() == values);
        CHECK(std::set(values.begin(), values.end()) == std::set<double>{3, 4, 5, 6});
    }
}

TEST_CASE("poison is unwritten at every place of every type, and a value is not") {
    for (const ElementTraits& traits : element_types) {
        const std::vector<std::uint32_t> poison(16, poison_word_for(traits.size));
        INFO(std::string(traits.spec_name));
        Array array = Array::from_values(traits.type, {8}, std::vector<double>(8, 7));
        std::memcpy(array.bytes.data(), poison.data(), 5 * traits.size);
        for (std::uint64_t i = 0; i < array.count(); ++i) CHECK(array.is_unwritten(i) == (i < 5));
        CHECK(std::isnan(array.at(0)) == !traits.is_integer);
    }
}

TEST_CASE("a double that only starts like poison is wrong, and not unwritten") {
    const std::uint32_t words[] = {poison_word, 0x4000'0000};
    Comparison comparison;
    comparison.add(0, load_element<double>(reinterpret_cast<const std::byte*>(words), 0), 1, 1, {});
    CHECK(comparison.wrong == 1);
    CHECK(comparison.unwritten == 0);
}

TEST_SUITE_END();
