// Each test takes every row of the table, so a new type is tested by being added.
#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "system/text.hpp"
#include "values/array.hpp"
#include "values/comparison.hpp"
#include "values/number_text.hpp"

using namespace kgrade;

TEST_SUITE_BEGIN("problem");

TEST_CASE("every type holds the ends of its range, and prints them so that they read back") {
    for (const ElementTraits& traits : element_types) {
        INFO(std::string(traits.spec_name));
        const std::vector<double> ends{traits.lowest, 1, traits.highest};
        CHECK(Array::from_values(traits.type, {3}, ends).values() == ends);
        CHECK(can_hold(traits.type, traits.highest));
        CHECK_FALSE(can_hold(traits.type, 2 * traits.highest));
        CHECK_FALSE(can_hold(traits.type, NAN));
        CHECK(can_hold(traits.type, 0.5) == !traits.is_integer);
        const std::vector<double> read{parse_real(number_text(traits.highest, traits.type)).value()};
        CHECK(Array::from_values(traits.type, {1}, read).at(0) == traits.highest);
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
    const std::vector<std::uint32_t> poison(16, poison_word);
    for (const ElementTraits& traits : element_types) {
        INFO(std::string(traits.spec_name));
        Array array = Array::from_values(traits.type, {8}, std::vector<double>(8, 7));
        std::memcpy(array.bytes.data(), poison.data(), 5 * traits.size);
        for (std::uint64_t i = 0; i < array.count(); ++i) CHECK(array.is_unwritten(i) == (i < 5));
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
