#pragma once

#include <filesystem>
#include <vector>

#include "author/text_files/layout.hpp"
#include "dataset/dataset.hpp"

namespace kgrade {

/// The dataset must hold every element of its inputs and outputs. Returns the files.
std::vector<std::filesystem::path> write_text_files(const std::filesystem::path& folder, const Assignment& assignment,
                                                    const Dataset& dataset, TextFormat format);

}  // namespace kgrade
