// A dataset as a folder of text files and images, one for each array: their order, and their names.
#pragma once

#include <string>
#include <vector>

#include "spec/assignment.hpp"

namespace kgrade {

enum class TextFormat {
    libwb,  ///< With images of bytes as PPM or PGM, as libwb has them.
    csv,
    images,  ///< Every image as PPM or PGM, and the rest as CSV.
};

/// What one file holds. An in/out array has two.
struct FileRole {
    const Argument* argument;
    bool is_expected;  ///< The values after the call.
};

/// The inputs and scalars in the signature's order, then the outputs.
std::vector<FileRole> roles_in_file_order(const Assignment& assignment);

/// How many of those come before the outputs.
std::size_t count_input_files(const Assignment& assignment);

/// One for each of `roles_in_file_order`. An image's file has another ending.
std::vector<std::string> text_file_names(const Assignment& assignment, TextFormat format);

/// Whether its extents are plain numbers, the same in every case.
bool has_fixed_shape(const Argument& argument);

/// libwb's format has two extents at most, so ECE408 writes a volume as a vector that starts with its extents.
bool is_volume(const Argument& argument);

}  // namespace kgrade
