#include "spec/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <stdexcept>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

template <class Test>
std::vector<const Argument*> arguments_where(const std::vector<Argument>& arguments, Test test) {
    std::vector<const Argument*> found;
    for (const Argument& argument : arguments) {
        if (test(argument)) found.push_back(&argument);
    }
    return found;
}

}  // namespace

Shape Argument::shape_at(const Sizes& sizes) const {
    constexpr std::int64_t most_elements = std::int64_t{1} << 36;
    const bool has_empty_size = std::ranges::any_of(sizes, [](const auto& size) { return size.second == 0; });
    const std::int64_t least_extent = has_empty_size ? 0 : 1;
    Shape extents;
    std::int64_t count = 1;
    for (const std::string& expression : shape) {
        const std::int64_t extent = evaluate(expression, sizes);
        if (extent < least_extent) {
            throw InputError(fmt::format("{}'s extent \"{}\" comes to {}", name, expression, extent));
        }
        if (extent > most_elements / count) throw InputError(fmt::format("{} would be too large for any GPU", name));
        if (extent > 0) count *= extent;
        extents.push_back(extent);
    }
    return extents;
}

ValueRange Argument::range_in(const Case& one) const {
    if (one.values.contains(name)) return one.values.at(name);
    const auto end_at = [&](const std::string& expression, Number fixed) {
        if (expression.empty()) return fixed;
        return std::clamp(static_cast<Number>(evaluate(expression, one.sizes)), lowest_of(type), highest_of(type));
    };
    const Number lowest = end_at(low_expression, low);
    // [0, "n - 1"] is a sound range for an empty array too.
    return {.low = lowest, .high = std::max(lowest, end_at(high_expression, high))};
}

std::vector<const Argument*> Assignment::of_kind(ArgumentKind kind) const {
    return arguments_where(arguments, [&](const Argument& one) { return one.kind == kind; });
}

std::vector<const Argument*> Assignment::input_arrays() const {
    return arguments_where(arguments, [](const Argument& one) { return one.is_array() && one.has_values(); });
}

std::vector<const Argument*> Assignment::outputs() const {
    return arguments_where(arguments, [](const Argument& one) { return one.is_output(); });
}

const Argument& Assignment::argument(std::string_view argument_name) const {
    const auto found = std::ranges::find(arguments, argument_name, &Argument::name);
    if (found == arguments.end()) throw std::out_of_range(fmt::format("there is no argument '{}'", argument_name));
    return *found;
}

Tolerance Assignment::tolerance_for(const Argument& output) const {
    const bool is_count = std::ranges::find(arguments, output.name, &Argument::counted_by) != arguments.end();
    if (is_count) return {.rule = Rule::exact};
    return output.tolerance.value_or(tolerance);
}

std::string Assignment::signature() const {
    std::vector<std::string> parameters;
    parameters.reserve(arguments.size());
    for (const Argument& argument : arguments) parameters.push_back(parameter_type(argument) + " " + argument.name);
    return fmt::format("void {}({})", function, join(parameters, ", "));
}

std::string Assignment::describe(const Sizes& sizes) const {
    std::vector<std::string> parts;
    for (const Argument* size : of_kind(ArgumentKind::size)) {
        parts.push_back(fmt::format("{}={}", size->name, sizes.at(size->name)));
    }
    return join(parts, " ");
}

Sizes Assignment::parse_sizes(std::string_view text) const {
    std::vector<std::string> names;
    for (const Argument* size : of_kind(ArgumentKind::size)) names.push_back(size->name);
    const auto refuse = [&](const std::string& why) {
        return InputError(
            fmt::format("bad shape '{}': {}. The form for {} is {}=N", text, why, name, join(names, "=N,")));
    };
    Sizes sizes;
    for (const std::string_view part : split(text, ',')) {
        const std::vector<std::string_view> sides = split(part, '=');
        if (sides.size() != 2) throw refuse(fmt::format("'{}' is not NAME=NUMBER", trim(part)));
        const std::string size(trim(sides[0]));
        if (std::find(names.begin(), names.end(), size) == names.end()) {
            throw refuse(fmt::format("there is no size '{}'", size));
        }
        const auto value = parse_integer(sides[1]);
        // Only an assignment that tests an empty array asks solutions to cope with one.
        const auto has_zero = [&](const Case& one) { return one.sizes.at(size) == 0; };
        const int least = std::ranges::any_of(cases, has_zero) ? 0 : 1;
        if (!value || *value < least || *value > INT_MAX) {
            throw refuse(fmt::format("{} must be a whole number from {} to {}", size, least, INT_MAX));
        }
        const std::int64_t step = argument(size).multiple_of;
        if (*value % step != 0) throw refuse(fmt::format("{} must be a multiple of {}", size, step));
        if (!sizes.emplace(size, *value).second) throw refuse(size + " is given twice");
    }
    for (const std::string& size : names) {
        if (!sizes.contains(size)) throw refuse(size + " is missing");
    }
    return sizes;
}

bool Argument::has_fixed_shape() const {
    return std::ranges::all_of(shape, [](const std::string& extent) { return parse_integer(extent).has_value(); });
}

bool Assignment::has_host_output() const { return std::ranges::any_of(outputs(), &Argument::on_host); }

LibwbForm usual_libwb_form(const Argument& argument) {
    if (argument.image) return LibwbForm::image;
    if (argument.shape.size() == 2) return LibwbForm::matrix;
    return argument.shape.size() > 2 && !argument.has_fixed_shape() ? LibwbForm::volume : LibwbForm::vector;
}

std::string parameter_type(const Argument& argument) {
    std::string element(traits_of(argument.type).cpp_name);
    if (argument.kind == ArgumentKind::input) return "const " + element + "*";
    if (argument.is_output()) return element + "*";
    return element;
}

}  // namespace kgrade
