// The words that a sweep's table, page and CSV share.
#pragma once

#include <string>
#include <vector>

#include "tuning/sweep.hpp"

namespace kgrade {

/// "wrong", "cannot launch".
std::string words_for(VariantStatus status);

/// "guard_2d.cu BX=32 BY=8".
std::string label_of(const Variant& variant);

/// Why it is not right, or is right but has no time. Otherwise empty.
std::string reason_of(const Variant& variant);

/// The card's name, or "emulator (sm_80)".
std::string device_of(const Sweep& sweep);

std::vector<std::string> notices_of(const Sweep& sweep);

/// What the columns mean.
std::string legend_of(const Sweep& sweep);

/// "32x8", without trailing ones.
std::string short_extents(Dim3 size);

}  // namespace kgrade
