#pragma once

#include "system/stored_names.hpp"

namespace kgrade {

/// The measure of speed that suits an assignment.
enum class Rate { bytes, flops };

constexpr auto stored_names(Rate) { return std::array{"GB/s", "GFLOP/s"}; }

}  // namespace kgrade
