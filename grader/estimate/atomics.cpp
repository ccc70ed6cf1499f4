// Each slice of L2 carries out its atomics one after the other, and takes longer when they are on the same word. So
// they are only as parallel as the addresses that a wave of blocks updates are spread.
#include <algorithm>

#include "estimate/model.hpp"

namespace kgrade {

double atomic_cycles(const CardLaunch& launch, const Residency& residency) {
    // Measured on an H100 and an H200.
    constexpr double sectors_of_slice = 16;
    constexpr double share_for_other_word = 0.42;
    // A block ends without waiting for its updates, so some of the wave before are still queued.
    constexpr double waves_in_flight = 1.2;

    double sectors = 0;
    double words = 0;
    for (const BufferUse& use : launch.counts.buffers) {
        if (use.kind != BufferUse::Kind::update) continue;
        const double in_wave = sectors_of_blocks(launch, use, waves_in_flight * residency.wave);
        sectors += in_wave;
        words += std::min(in_wave * sector_bytes, use.buffer_bytes) / sizeof(float);
    }
    const double share =
        std::max(1 / std::max(words, 1.0), share_for_other_word / std::max(sectors / sectors_of_slice, 1.0));
    return share * launch.counts.workload.atomic_rounds * launch.card.same_address_atomic_ns * launch.card.clock_ghz;
}

}  // namespace kgrade
