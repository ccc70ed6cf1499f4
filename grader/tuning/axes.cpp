#include "tuning/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// At the commas outside brackets, so that dim3(8,8) is one value.
std::vector<std::string> values_in(std::string_view list) {
    std::vector<std::string> values(1);
    int depth = 0;
    for (const char letter : list) {
        depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
        if (letter == ',' && depth == 0) {
            values.emplace_back();
        } else {
            values.back() += letter;
        }
    }
    for (std::string& value : values) value = std::string(trim(value));
    return values;
}

Axis parse_axis(const std::string& definition) {
    const auto refuse = [&](const std::string& why) {
        return InputError(fmt::format("bad -D '{}': {}. The form is -D BX=8,16,32", definition, why));
    };
    const std::string text = plain_spaces(definition);
    const std::size_t equals = text.find('=');
    Axis axis{std::string(trim(std::string_view(text).substr(0, equals))),
              values_in(equals == std::string::npos ? "1" : std::string_view(text).substr(equals + 1))};
    if (axis.name.empty() || !std::all_of(axis.name.begin(), axis.name.end(), is_name_letter) ||
        std::isdigit(axis.name[0]) != 0)
        throw refuse(fmt::format("'{}' cannot be a macro's name", axis.name));
    for (const std::string& value : axis.values) {
        if (value.empty()) throw refuse("a value is missing");
        const auto plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '\\'; };
        if (!std::all_of(value.begin(), value.end(), plain) || contains(value, "/*"))
            throw refuse("a value is one line of ASCII, with no backslash or comment");
        if (std::count(axis.values.begin(), axis.values.end(), value) > 1) throw refuse(value + " is given twice");
    }
    return axis;
}

}  // namespace

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

std::vector<Axis> parse_axes(const std::vector<std::string>& definitions) {
    std::vector<Axis> axes;
    for (const std::string& definition : definitions) {
        Axis axis = parse_axis(definition);
        if (std::any_of(axes.begin(), axes.end(), [&](const Axis& earlier) { return earlier.name == axis.name; }))
            throw InputError(
                fmt::format("-D {0} is given twice; list its values in one, as in -D {0}=8,16", axis.name));
        axes.push_back(std::move(axis));
    }
    return axes;
}

std::vector<std::vector<Macro>> combinations(const std::vector<Axis>& axes, std::size_t files) {
    auto total = static_cast<double>(files);
    for (const Axis& axis : axes) total *= static_cast<double>(axis.values.size());
    if (total > most_variants) {
        throw InputError(fmt::format("that makes {:.0f} builds, and a sweep takes {} at most; give fewer values", total,
                                     most_variants));
    }
    std::vector<std::vector<Macro>> all(1);
    for (const Axis& axis : axes) {
        for (const std::vector<Macro>& start : std::exchange(all, {})) {
            for (const std::string& value : axis.values) all.emplace_back(start).push_back({axis.name, value});
        }
    }
    return all;
}

std::string describe(const std::vector<Macro>& macros) {
    std::string text;
    for (const Macro& macro : macros) text += (text.empty() ? "" : " ") + macro.name + "=" + macro.value;
    return text;
}

}  // namespace kgrade
