#include "author/text_files/writing.hpp"

#include "dataset/libwb_text.hpp"
#include "system/files.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

/// Whether every array has the output's shape, and that is one row. That is what import makes of vectors.
bool holds_only_vectors(const Assignment& assignment, const Sizes& sizes) {
    const std::vector<const Argument*> arguments = arguments_in_file_order(assignment);
    const Argument& output = *arguments.back();
    for (const Argument* argument : arguments) {
        if (argument->shape.empty()) continue;
        if (argument->shape != output.shape || argument->shape_at(sizes).front() != 1) return false;
    }
    return true;
}

std::string csv_text(const Array& array) {
    if (array.shape.size() < 2) return lines_of_numbers(array, 1, ',');
    return lines_of_numbers(array, array.shape.back(), ',');
}

std::string text_of_array(const Assignment& assignment, const Argument& argument, const Dataset& dataset,
                          TextFormat format) {
    const Arrays& arrays = argument.has_values() ? dataset.inputs : dataset.expected;
    const Array& array = arrays.at(argument.name);
    if (format == TextFormat::csv) return csv_text(array);

    const bool is_matrix = array.shape.size() == 2 && !holds_only_vectors(assignment, dataset.sizes);
    if (is_matrix) return libwb_text(array);
    if (is_volume(argument)) return libwb_vector_text(array, array.shape);
    return libwb_vector_text(array);
}

}  // namespace

std::vector<fs::path> write_text_files(const fs::path& folder, const Assignment& assignment, const Dataset& dataset,
                                       TextFormat format) {
    const std::vector<const Argument*> arguments = arguments_in_file_order(assignment);
    const std::vector<std::string> names = text_file_names(assignment, format);
    std::vector<fs::path> files;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const fs::path file = folder / names[i];
        replace_file(file, text_of_array(assignment, *arguments[i], dataset, format));
        files.push_back(file);
    }
    return files;
}

}  // namespace kgrade
