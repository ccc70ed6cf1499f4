// The constants that no microbenchmark gives. They are the same for every card, and `estimates fit` finds them from the
// times of the kernels that are not held out.
#pragma once

namespace kgrade {

struct Fitted {
#define KGRADE_FITTED(name, value, least, most) double name = value;
#include "estimate/fitted.def"
#undef KGRADE_FITTED
};

}  // namespace kgrade
