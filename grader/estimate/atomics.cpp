// L2 carries out the atomics on one cache line one after the other, so they are only as parallel as the lines that a
// wave of blocks updates are many.
#include <algorithm>

#include "estimate/model.hpp"

namespace kgrade {

double atomic_cycles(const CardLaunch& launch, const Residency& residency) {
    double lines = 0;
    for (const BufferUse& use : launch.counts.buffers) {
        if (use.kind == BufferUse::Kind::update)
            lines += sectors_of_blocks(launch, use, residency.wave) / sectors_per_line;
    }
    const double cycles_of_round = launch.card.same_address_atomic_ns * launch.card.clock_ghz;
    return launch.counts.workload.atomic_rounds * cycles_of_round / std::max(lines, 1.0);
}

}  // namespace kgrade
