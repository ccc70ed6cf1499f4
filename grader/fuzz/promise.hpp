#pragma once

#include <cstdio>
#include <cstdlib>

namespace kgrade {

/// A broken promise is a crash, so that libFuzzer keeps the input.
inline void promise(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "broken promise: %s\n", what);
    std::abort();
}

}  // namespace kgrade
