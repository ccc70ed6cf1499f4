#include "author/text_files/writing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "author/text_files/netpbm.hpp"
#include "compile/libwb.hpp"
#include "dataset/libwb_text.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

/// Whether every array has the output's shape, and that is one row. That is what import makes of vectors.
bool holds_only_vectors(const Assignment& assignment, const Sizes& sizes) {
    const std::vector<FileRole> roles = roles_in_file_order(assignment);
    const Argument& output = *roles.back().argument;
    for (const FileRole& role : roles) {
        const Argument* argument = role.argument;
        if (argument->shape.empty()) continue;
        if (argument->shape != output.shape || argument->shape_at(sizes).front() != 1) return false;
    }
    return true;
}

std::string csv_text(const Array& array) {
    if (array.shape.size() < 2) return lines_of_numbers(array, 1, ',');
    return lines_of_numbers(array, array.shape.back(), ',');
}

std::string text_for_program(const LibwbFile& file, const Array& array, const Sizes& sizes, bool is_expected) {
    if (file.form == LibwbForm::matrix) return libwb_text(array);
    if (file.form == LibwbForm::volume) return libwb_vector_text(array, array.shape);
    if (file.length.empty()) return libwb_vector_text(array);
    std::vector<Number> values = array.numbers();
    const auto length = std::max(evaluate(file.length, sizes), static_cast<std::int64_t>(values.size()));
    values.resize(length, is_expected || values.empty() ? 0 : values.back());
    return libwb_vector_text(Array::from_values(array.type, {length}, values));
}

std::string text_of_array(const Assignment& assignment, FileRole role, const Array& array, const Sizes& sizes,
                          TextFormat format) {
    const Argument& argument = *role.argument;
    if (format == TextFormat::program)
        return text_for_program(libwb_file_for(assignment, role), array, sizes, role.is_expected);
    if (format != TextFormat::libwb) return csv_text(array);

    const bool is_matrix = array.shape.size() == 2 && !holds_only_vectors(assignment, sizes);
    if (is_matrix) return libwb_text(array);
    if (is_volume(argument)) return libwb_vector_text(array, array.shape);
    return libwb_vector_text(array);
}

bool goes_as_image(const Assignment& assignment, FileRole role, const Shape& shape, TextFormat format) {
    const Argument& argument = *role.argument;
    if (!argument.image || !fits_netpbm(shape)) return false;
    if (format == TextFormat::program) return libwb_file_for(assignment, role).form == LibwbForm::image;
    const bool loses_nothing = traits_of(argument.type).is_integer;
    return format == TextFormat::images || (format == TextFormat::libwb && loses_nothing);
}

}  // namespace

std::vector<fs::path> write_text_files(const fs::path& folder, const Assignment& assignment, const Dataset& dataset,
                                       TextFormat format) {
    const std::vector<FileRole> roles = roles_in_file_order(assignment);
    const std::vector<std::string> names = text_file_names(assignment, format);
    std::vector<fs::path> files;
    for (std::size_t i = 0; i < roles.size(); ++i) {
        const Argument& argument = *roles[i].argument;
        const Array& array = (roles[i].is_expected ? dataset.expected : dataset.inputs).at(argument.name);
        fs::path file = folder / names[i];
        if (goes_as_image(assignment, roles[i], array.shape, format)) {
            replace_file(file.replace_extension(netpbm_ending(array.shape)), netpbm_file(array));
        } else {
            replace_file(file, text_of_array(assignment, roles[i], array, dataset.sizes, format));
        }
        files.push_back(file);
    }
    return files;
}

std::string words_for_program(const Assignment& assignment, const Case& one, const fs::path& folder) {
    const std::vector<FileRole> roles = roles_in_file_order(assignment);
    const std::vector<std::string> names = text_file_names(assignment, TextFormat::program);
    std::map<std::string, std::string> inputs;
    std::string expected;
    for (std::size_t i = 0; i < roles.size(); ++i) {
        const Shape shape = roles[i].argument->shape_at(one.sizes);
        fs::path file = folder / names[i];
        if (goes_as_image(assignment, roles[i], shape, TextFormat::program))
            file.replace_extension(netpbm_ending(shape));
        (roles[i].is_expected ? expected : inputs[roles[i].argument->name]) = file.string();
    }
    std::vector<std::string> in_order;
    for (const LibwbFile& input : assignment.libwb.value().inputs) in_order.push_back(inputs.at(input.argument));
    return fmt::format("-i {} -e {} -t {}", join(in_order, ","), expected, libwb_output_type(assignment));
}

}  // namespace kgrade
