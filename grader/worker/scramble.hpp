#pragma once

#include "device/operation.hpp"

namespace kgrade {

/// Changes the low 23 bits of each word, so that floats stay floats of about the same size.
void scramble(Bytes& data);

}  // namespace kgrade
