#pragma once

#include <cstddef>
#include <functional>

namespace kgrade {

/// Runs `work` for 0 to `count - 1` on every core, and `done` for each in rising order, one at a time. After an
/// exception or an interrupt no more work starts, and the first is thrown here.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work,
                          const std::function<void(std::size_t)>& done);

}  // namespace kgrade
