#pragma once

#include <string>
#include <string_view>

namespace kgrade {

/// With padding, on one line.
std::string base64_of(std::string_view bytes);

}  // namespace kgrade
