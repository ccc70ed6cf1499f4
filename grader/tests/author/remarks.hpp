#pragma once

#include <string>
#include <vector>

#include "author/validation/remark.hpp"

namespace kgrade::testing {

/// The errors and warnings, one to a line.
inline std::string said(const std::vector<Remark>& remarks) {
    std::string text;
    for (const Remark& remark : remarks) {
        if (remark.level == Remark::Level::ok) continue;
        text += (remark.level == Remark::Level::error ? "error: " : "warning: ") + remark.message + "\n";
    }
    return text;
}

}  // namespace kgrade::testing
