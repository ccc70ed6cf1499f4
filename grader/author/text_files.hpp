// A dataset as a folder of text files, one for each array, in libwb's format or as CSV.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"

namespace kgrade {

enum class TextFormat { libwb, csv };

/// The inputs and scalars in the signature's order, then the outputs.
std::vector<const Argument*> arguments_in_file_order(const Assignment& assignment);

/// Every input and output must be whole. Returns the files.
std::vector<std::filesystem::path> write_text_files(const std::filesystem::path& folder, const Assignment& assignment,
                                                    const Dataset& dataset, TextFormat format);

struct TextFiles {
    Sizes sizes;
    Arrays arrays;                             ///< In float64, and in the arguments' shapes.
    std::map<std::string, std::string> files;  ///< By argument.
    std::vector<std::string> remarks;
};

/// `paths` are the inputs, and perhaps the outputs after them; or one folder, in which they have the names that
/// `write_text_files` gives. `sizes` may be empty. Throws an InputError that names the file.
TextFiles read_text_files(std::vector<std::string> paths, const Assignment& assignment, const Sizes& sizes);

}  // namespace kgrade
