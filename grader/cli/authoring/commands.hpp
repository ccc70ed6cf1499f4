#pragma once

#include "cli/options.hpp"

namespace kgrade {

void add_dataset_command(Options& program);

}  // namespace kgrade
