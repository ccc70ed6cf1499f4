#include "tuning/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// At the commas outside brackets, so that dim3(8,8) is one value.
std::vector<std::string> values_in(std::string_view list) {
    std::vector<std::string> values(1);
    int depth = 0;
    for (const char letter : list) {
        if (letter == '(') ++depth;
        if (letter == ')') --depth;
        if (letter == ',' && depth == 0) {
            values.emplace_back();
        } else {
            values.back() += letter;
        }
    }
    for (std::string& value : values) value = std::string(trim(value));
    return values;
}

bool is_macro_name(const std::string& name) {
    if (name.empty() || !std::all_of(name.begin(), name.end(), is_identifier_letter)) return false;
    return !is_decimal_digit(name.front());
}

/// It goes into a `#define` line, and must end with it.
bool is_macro_value(const std::string& value) {
    const auto plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '\\'; };
    return std::all_of(value.begin(), value.end(), plain) && !contains(value, "/*");
}

Axis split_definition(std::string_view text) {
    const std::size_t equals = text.find('=');
    const std::string name(trim(text.substr(0, equals)));
    if (equals == std::string_view::npos) return {.name = name, .values = {"1"}};
    return {.name = name, .values = values_in(text.substr(equals + 1))};
}

Axis parse_axis(const std::string& definition) {
    const auto refusal = [&](const std::string& why) {
        return InputError(fmt::format("bad -D '{}': {}. The form is -D BX=8,16,32", definition, why));
    };
    Axis axis = split_definition(plain_spaces(definition));
    if (!is_macro_name(axis.name)) throw refusal(fmt::format("'{}' cannot be a macro's name", axis.name));
    for (const std::string& value : axis.values) {
        if (value.empty()) throw refusal("a value is missing");
        if (!is_macro_value(value)) throw refusal("a value is one line of ASCII, with no backslash or comment");
        if (std::count(axis.values.begin(), axis.values.end(), value) > 1) throw refusal(value + " is given twice");
    }
    return axis;
}

std::vector<Combination> with_each_value(const std::vector<Combination>& starts, const Axis& axis) {
    std::vector<Combination> longer;
    for (const Combination& start : starts) {
        for (const std::string& value : axis.values) {
            longer.push_back(start);
            longer.back().push_back({axis.name, value});
        }
    }
    return longer;
}

}  // namespace

std::vector<Axis> parse_axes(const std::vector<std::string>& definitions) {
    std::vector<Axis> axes;
    std::set<std::string> names;
    for (const std::string& definition : definitions) {
        Axis axis = parse_axis(definition);
        if (names.contains(axis.name)) {
            throw InputError(
                fmt::format("-D {0} is given twice; list its values in one, as in -D {0}=8,16", axis.name));
        }
        names.insert(axis.name);
        axes.push_back(std::move(axis));
    }
    return axes;
}

void require_few_variants(const std::vector<Axis>& axes, std::size_t files) {
    auto builds = static_cast<double>(files);  // An integer could overflow.
    for (const Axis& axis : axes) builds *= static_cast<double>(axis.values.size());
    if (builds > most_variants) {
        throw InputError(fmt::format("that makes {:.0f} builds, and a sweep takes {} at most; give fewer values",
                                     builds, most_variants));
    }
}

std::vector<Combination> combinations(const std::vector<Axis>& axes) {
    std::vector<Combination> all(1);
    for (const Axis& axis : axes) all = with_each_value(all, axis);
    return all;
}

std::string describe(const Combination& macros) {
    std::vector<std::string> settings;
    settings.reserve(macros.size());
    for (const Macro& macro : macros) settings.push_back(macro.name + "=" + macro.value);
    return join(settings, " ");
}

}  // namespace kgrade
