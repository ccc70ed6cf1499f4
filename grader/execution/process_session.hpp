// The real worker: a confined process, with a confined process for each program.
#pragma once

#include <memory>
#include <vector>

#include "execution/worker_session.hpp"

namespace kgrade {

std::unique_ptr<WorkerSession> start_process_session(const SessionSetup& setup);

/// Asks a worker of its own, so that judging never loads the driver into kgrade. Throws a MachineError if the driver
/// fails.
std::vector<Card> find_cards();

}  // namespace kgrade
