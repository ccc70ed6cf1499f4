#include "author/text_files/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace kgrade {
namespace {

std::vector<std::string> csv_names(const Assignment& assignment) {
    std::vector<std::string> names;
    for (const auto [argument, is_expected] : roles_in_file_order(assignment)) {
        const bool is_second = is_expected && argument->has_values();
        names.push_back(argument->name + (is_second ? ".expected.csv" : ".csv"));
    }
    return names;
}

/// A volume, a mask and one output, as in ECE408's 3-D convolution, whose files have names of their own.
bool is_volume_with_mask(const Assignment& assignment) {
    const std::vector<FileRole> roles = roles_in_file_order(assignment);
    if (roles.size() != 3 || count_input_files(assignment) != 2 || roles[0].argument->image) return false;
    return is_volume(*roles[0].argument) && roles[1].argument->has_fixed_shape();
}

std::size_t place_in_layout(const LibwbLayout& layout, const Argument& input) {
    return std::ranges::find(layout.inputs, input.name, &LibwbFile::argument) - layout.inputs.begin();
}

std::vector<std::string> libwb_names(const Assignment& assignment) {
    if (is_volume_with_mask(assignment)) return {"input.dat", "kernel.dat", "output.dat"};

    std::vector<std::string> names;
    for (const Argument& argument : assignment.arguments) {
        if (!argument.has_values()) continue;
        const std::size_t number = assignment.libwb ? place_in_layout(*assignment.libwb, argument) : names.size();
        names.push_back(fmt::format("input{}.raw", number));
    }
    const std::size_t outputs = assignment.outputs().size();
    if (outputs == 1) {
        names.emplace_back("output.raw");
        return names;
    }
    for (std::size_t i = 0; i < outputs; ++i) names.push_back(fmt::format("output{}.raw", i));
    return names;
}

}  // namespace

std::vector<FileRole> roles_in_file_order(const Assignment& assignment) {
    std::vector<FileRole> roles;
    for (const Argument& argument : assignment.arguments) {
        if (argument.has_values()) roles.push_back({.argument = &argument, .is_expected = false});
    }
    for (const Argument* output : assignment.outputs()) roles.push_back({.argument = output, .is_expected = true});
    return roles;
}

std::size_t count_input_files(const Assignment& assignment) {
    return std::ranges::count_if(assignment.arguments, &Argument::has_values);
}

std::vector<std::string> text_file_names(const Assignment& assignment, TextFormat format) {
    return format == TextFormat::libwb || format == TextFormat::program ? libwb_names(assignment)
                                                                        : csv_names(assignment);
}

LibwbFile libwb_file_for(const Assignment& assignment, FileRole role) {
    const Argument& argument = *role.argument;
    if (!assignment.libwb) return {.argument = argument.name, .form = usual_libwb_form(argument)};
    if (role.is_expected) return assignment.libwb->output;
    return assignment.libwb->inputs.at(place_in_layout(*assignment.libwb, argument));
}

bool is_volume(const Argument& argument) { return argument.shape.size() > 2 && !argument.has_fixed_shape(); }

}  // namespace kgrade
