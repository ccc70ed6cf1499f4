#pragma once

#include <cstdlib>
#include <string>

namespace kgrade {

/// Empty if it is not set.
inline std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr) return {};
    return value;
}

}  // namespace kgrade
