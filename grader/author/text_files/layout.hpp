// A dataset as a folder of text files, one for each array: their order, and their names.
#pragma once

#include <string>
#include <vector>

#include "spec/assignment.hpp"

namespace kgrade {

enum class TextFormat { libwb, csv };

/// The inputs and scalars in the signature's order, then the outputs.
std::vector<const Argument*> arguments_in_file_order(const Assignment& assignment);

/// How many of those come before the outputs.
std::size_t count_input_files(const Assignment& assignment);

/// One for each of `arguments_in_file_order`.
std::vector<std::string> text_file_names(const Assignment& assignment, TextFormat format);

/// Whether its extents are plain numbers, the same in every case.
bool has_fixed_shape(const Argument& argument);

/// libwb's format has two extents at most, so ECE408 writes a volume as a vector that starts with its extents.
bool is_volume(const Argument& argument);

}  // namespace kgrade
