#include "spec/spec_reading.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/error.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

// Bounds that only a slip of the keyboard passes.
constexpr double largest_value = 1e30;
constexpr double most_units = 1e9;
constexpr double largest_relative_error = 1e3;

constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t class compl const"
    " const_cast constexpr continue decltype default delete do double dynamic_cast else enum explicit export extern"
    " false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or"
    " or_eq private protected public register reinterpret_cast return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename union unsigned"
    " using virtual void volatile wchar_t while xor xor_eq ";

Number read_range_end(const Setting& end, ElementType type, const Sizes& sizes) {
    const ElementTraits& traits = traits_of(type);
    if (end.is_text()) {
        const std::optional<Number> quoted = quoted_whole_number(end);
        const Number value = quoted ? *quoted : static_cast<Number>(evaluate(read_expression(end, sizes), sizes));
        if (value < lowest_of(type) || value > highest_of(type)) {
            end.fail(fmt::format("this comes to {:.0f}, which {} cannot hold", value, traits.spec_name));
        }
        return value;
    }
    if (!traits.is_integer) {
        const double largest = std::min(traits.largest, largest_value);
        return end.number(-largest, largest);
    }
    const auto lowest = static_cast<std::int64_t>(lowest_of(type));
    const auto highest = static_cast<std::int64_t>(std::min(highest_of(type), highest_of(ElementType::int64)));
    return static_cast<Number>(end.integer(lowest, highest));
}

/// The other keys tell which rule is meant where none is named.
Rule read_rule(const Setting& table) {
    if (table.find("rule")) return table.at("rule").choice<Rule>();
    if (table.find("absolute") || table.find("relative")) return Rule::absolute_relative;
    return Rule::rounding;
}

ElementType read_precision(const Setting& setting) {
    std::vector<std::string> names;
    std::vector<ElementType> types;
    for (const ElementTraits& traits : element_types) {
        if (traits.is_integer) continue;
        names.emplace_back(traits.spec_name);
        types.push_back(traits.type);
    }
    return types[setting.choice(names)];
}

}  // namespace

std::string read_identifier(const Setting& setting) {
    std::string name = setting.text();
    if (name.empty() || is_decimal_digit(name.front()) || !std::ranges::all_of(name, is_identifier_letter)) {
        setting.fail("a name is made of letters, digits and '_', and does not start with a digit");
    }
    return name;
}

std::string read_cpp_name(const Setting& setting) {
    std::string name = read_identifier(setting);
    if (contains(cpp_keywords, " " + name + " ")) setting.fail(fmt::format("'{}' is a keyword of C++", name));
    if (name.starts_with("kgrade_")) setting.fail("names that start with 'kgrade_' are kgrade's own");
    return name;
}

std::string read_expression(const Setting& setting, const Sizes& largest) {
    std::string expression = setting.expression();
    try {
        evaluate(expression, largest);
    } catch (const InputError& error) {
        setting.fail(error.what());
    }
    return expression;
}

std::optional<Number> quoted_whole_number(const Setting& end) {
    if (!end.is_text()) return std::nullopt;
    const std::string text = end.text();
    if (!std::ranges::all_of(text, is_decimal_digit)) return std::nullopt;
    return parse_number(text);
}

bool is_whole_range(const Setting& values) { return values.is_text() && values.text() == "all"; }

ValueRange read_value_range(const Setting& values, ElementType type, const Sizes& sizes) {
    if (is_whole_range(values)) {
        if (!traits_of(type).is_integer) values.fail("only an integer type has values = \"all\"; give [low, high]");
        return {.low = lowest_of(type), .high = highest_of(type)};
    }
    if (!values.is_list()) {
        const Number only = read_range_end(values, type, sizes);
        return {.low = only, .high = only};
    }
    const std::vector<Setting> ends = values.items();
    if (ends.size() != 2) values.fail("'values' is the lowest and the highest value, as in [-1, 1]");
    const ValueRange range{.low = read_range_end(ends[0], type, sizes), .high = read_range_end(ends[1], type, sizes)};
    if (range.low > range.high) values.fail("the lowest value comes first");
    return range;
}

Tolerance read_tolerance(const Setting& table) {
    table.allow_only({"rule", "units", "precision", "absolute", "relative"});
    Tolerance tolerance{.rule = read_rule(table)};
    if (tolerance.rule == Rule::exact) table.allow_only({"rule"});
    if (tolerance.rule == Rule::rounding) table.allow_only({"rule", "units", "precision"});
    if (tolerance.rule == Rule::absolute_relative) table.allow_only({"rule", "absolute", "relative"});
    if (const auto units = table.find("units")) tolerance.units = units->number(0, most_units);
    if (const auto precision = table.find("precision")) tolerance.precision = read_precision(*precision);
    if (const auto absolute = table.find("absolute")) tolerance.absolute = absolute->number(0, largest_value);
    if (const auto relative = table.find("relative")) tolerance.relative = relative->number(0, largest_relative_error);
    return tolerance;
}

}  // namespace kgrade
