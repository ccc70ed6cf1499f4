#pragma once

#include <future>
#include <optional>

#include "sandbox/child.hpp"

namespace kgrade {

/// A Child dies with the thread that made it. This one may outlive the thread that first needed it, as a kept worker
/// does: it is made by a thread of its own, which then only waits.
class LastingChild {
public:
    LastingChild(const Command& command, int output);

    Child& get() { return *child_; }

private:
    // Destroyed from last to first: the child is stopped, the broken promise wakes the thread, and that is joined.
    std::future<void> parent_thread_;
    std::promise<void> parent_may_end_;
    std::optional<Child> child_;
};

}  // namespace kgrade
