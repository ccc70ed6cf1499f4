#pragma once

#include <string>

#include "dataset/dataset.hpp"

namespace kgrade {

/// Shapes, statistics and provenance, and the values themselves where they fit a screen.
std::string dataset_summary(const std::string& file, const Assignment& assignment, const Dataset& dataset, bool colour);

}  // namespace kgrade
