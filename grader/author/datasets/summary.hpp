#pragma once

#include <string>

#include "dataset/dataset.hpp"
#include "system/page.hpp"

namespace kgrade {

/// Shapes, statistics and provenance, and the values themselves where they fit a screen.
void put_dataset_summary(Page& page, const std::string& file, const Assignment& assignment, const Dataset& dataset);

}  // namespace kgrade
