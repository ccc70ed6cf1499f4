#pragma once

#include <filesystem>
#include <vector>

#include "author/text_files/layout.hpp"
#include "dataset/dataset.hpp"

namespace kgrade {

/// The dataset must hold every element of its inputs and outputs. Returns the files.
std::vector<std::filesystem::path> write_text_files(const std::filesystem::path& folder, const Assignment& assignment,
                                                    const Dataset& dataset, TextFormat format);

/// The command line on which a libwb program takes that case, once it is written to `folder` as `TextFormat::program`.
std::string words_for_program(const Assignment& assignment, const Case& one, const std::filesystem::path& folder);

}  // namespace kgrade
