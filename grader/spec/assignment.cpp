#include "spec/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {

Shape Argument::shape_at(const Sizes& sizes) const {
    constexpr std::int64_t most_elements = std::int64_t{1} << 36;
    Shape extents;
    std::int64_t count = 1;
    for (const std::string& expression : shape) {
        const std::int64_t extent = evaluate(expression, sizes);
        if (extent < 1) throw InputError(fmt::format("{}'s extent \"{}\" comes to {}", name, expression, extent));
        if (extent > most_elements / count) throw InputError(fmt::format("{} would be too large for any GPU", name));
        count *= extent;
        extents.push_back(extent);
    }
    return extents;
}

std::vector<const Argument*> Assignment::of_kind(ArgumentKind kind) const {
    std::vector<const Argument*> found;
    for (const Argument& argument : arguments) {
        if (argument.kind == kind) found.push_back(&argument);
    }
    return found;
}

std::string Assignment::signature() const {
    std::vector<std::string> parameters;
    parameters.reserve(arguments.size());
    for (const Argument& argument : arguments) parameters.push_back(parameter_type(argument) + " " + argument.name);
    return fmt::format("void solve({})", join(parameters, ", "));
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
        if (!value || *value < 1 || *value > INT_MAX) {
            throw refuse(fmt::format("{} must be a whole number from 1 to {}", size, INT_MAX));
        }
        if (!sizes.emplace(size, *value).second) throw refuse(size + " is given twice");
    }
    for (const std::string& size : names) {
        if (!sizes.contains(size)) throw refuse(size + " is missing");
    }
    return sizes;
}

std::string parameter_type(const Argument& argument) {
    std::string element(traits_of(argument.type).cpp_name);
    if (argument.kind == ArgumentKind::input) return "const " + element + "*";
    if (argument.kind == ArgumentKind::output) return element + "*";
    return element;
}

}  // namespace kgrade
