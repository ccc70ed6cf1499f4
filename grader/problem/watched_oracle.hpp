#pragma once

#include <functional>
#include <memory>

#include "problem/oracle.hpp"

namespace kgrade {

/// Told how many questions the oracle has answered, and the share that it has done of the next.
using ShowPasses = std::function<void(int finished, double share)>;

/// The same oracle, which tells how far it has come. For one thread.
std::shared_ptr<const Oracle> watched_oracle(std::shared_ptr<const Oracle> oracle, ShowPasses show);

}  // namespace kgrade
