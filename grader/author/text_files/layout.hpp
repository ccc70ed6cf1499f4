// A dataset as a folder of text files and images, one for each array: their order, and their names.
#pragma once

#include <string>
#include <vector>

#include "spec/assignment.hpp"

namespace kgrade {

enum class TextFormat {
    libwb,    ///< With images of bytes as PPM or PGM, as libwb has them.
    program,  ///< The same, in the forms and lengths of the spec's libwb layout, which may not tell the sizes.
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

/// One for each of `roles_in_file_order`. An image's file has another ending. libwb's are numbered in the order of the
/// spec's layout.
std::vector<std::string> text_file_names(const Assignment& assignment, TextFormat format);

/// The spec's entry for it, or else the usual one.
LibwbFile libwb_file_for(const Assignment& assignment, FileRole role);

/// Whether it is written as a vector that starts with its extents.
bool is_volume(const Argument& argument);

}  // namespace kgrade
