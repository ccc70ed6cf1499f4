// Arrays on a thread's stack, and spilled registers. Only ptxas's report says which there are.
#include "estimate/model.hpp"

namespace kgrade {

Workload with_local_memory(const LaunchCounts& counts, Workload workload) {
    if (counts.resources.local_bytes == 0) {
        workload.instructions -= workload.local_accesses;
        workload.local_accesses = 0;
        workload.local_passes = 0;
    }
    if (counts.code_size == 0) return workload;
    // Each spilled word is stored and loaded, and those instructions are taken to be spread evenly through the code.
    const double spilling_instructions = 2.0 * static_cast<double>(counts.resources.spill_bytes) / sizeof(float);
    const double spills = workload.instructions * spilling_instructions / counts.code_size;
    workload.instructions += spills;
    workload.local_accesses += spills;
    workload.local_passes += spills;
    return workload;
}

double local_bytes_of(const LaunchCounts& counts, double blocks) {
    return blocks * static_cast<double>(counts.block.volume() * counts.resources.local_bytes);
}

}  // namespace kgrade
