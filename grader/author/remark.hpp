#pragma once

#include <string>

namespace kgrade {

/// One line of what `validate` or `dataset verify` has found.
struct Remark {
    enum class Level { ok, warning, error };

    Level level = Level::ok;
    std::string subject;
    std::string message;
};

}  // namespace kgrade
