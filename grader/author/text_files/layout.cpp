#include "author/text_files/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/text.hpp"

namespace kgrade {
namespace {

std::vector<std::string> csv_names(const Assignment& assignment) {
    std::vector<std::string> names;
    for (const Argument* argument : arguments_in_file_order(assignment)) names.push_back(argument->name + ".csv");
    return names;
}

/// A volume, a mask and one output, as in ECE408's 3-D convolution, whose files have names of their own.
bool is_volume_with_mask(const Assignment& assignment) {
    const std::vector<const Argument*> arguments = arguments_in_file_order(assignment);
    if (arguments.size() != 3 || count_input_files(assignment) != 2) return false;
    return is_volume(*arguments[0]) && has_fixed_shape(*arguments[1]);
}

std::vector<std::string> libwb_names(const Assignment& assignment) {
    if (is_volume_with_mask(assignment)) return {"input.dat", "kernel.dat", "output.dat"};

    std::vector<std::string> names;
    for (std::size_t i = 0; i < count_input_files(assignment); ++i) names.push_back(fmt::format("input{}.raw", i));
    const std::size_t outputs = assignment.of_kind(ArgumentKind::output).size();
    if (outputs == 1) {
        names.emplace_back("output.raw");
        return names;
    }
    for (std::size_t i = 0; i < outputs; ++i) names.push_back(fmt::format("output{}.raw", i));
    return names;
}

}  // namespace

std::vector<const Argument*> arguments_in_file_order(const Assignment& assignment) {
    std::vector<const Argument*> arguments;
    for (const Argument& argument : assignment.arguments) {
        if (argument.has_values()) arguments.push_back(&argument);
    }
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) arguments.push_back(output);
    return arguments;
}

std::size_t count_input_files(const Assignment& assignment) {
    return assignment.of_kind(ArgumentKind::input).size() + assignment.of_kind(ArgumentKind::scalar).size();
}

std::vector<std::string> text_file_names(const Assignment& assignment, TextFormat format) {
    if (format == TextFormat::csv) return csv_names(assignment);
    return libwb_names(assignment);
}

bool has_fixed_shape(const Argument& argument) {
    const auto is_number = [](const std::string& extent) { return parse_integer(extent).has_value(); };
    return std::all_of(argument.shape.begin(), argument.shape.end(), is_number);
}

bool is_volume(const Argument& argument) { return argument.shape.size() > 2 && !has_fixed_shape(argument); }

}  // namespace kgrade
