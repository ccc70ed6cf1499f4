#include "report/words/speed_advice.hpp"

#include <fmt/core.h>

#include "protocol/limits.hpp"
#include "system/arithmetic.hpp"
#include "system/text.hpp"

namespace kgrade {

std::string words_for(const SpeedAdvice& advice) {
    const KernelProfile& kernel = advice.kernel;
    const LineCosts& line = advice.line;
    switch (advice.slowdown) {
        case Slowdown::scattered_access:
            return fmt::format(
                "each global access of a warp moves {:.1f} sectors of 32 bytes, where {:.1f} would hold what it uses. "
                "Let neighbouring threads (threadIdx.x) touch neighbouring addresses, unless the data picks them.",
                line.sectors_per_request(), line.ideal_sectors_per_request());
        case Slowdown::narrow_blocks:
            return fmt::format(
                "blocks are {} wide, so a warp's 32 threads lie in {} rows. Each access touches {:.1f} cache lines of "
                "128 bytes and uses only part of each, where a block 32 wide would take {:.1f} in one run.",
                kernel.block.x, divide_up(warp_size, kernel.block.x), line.cache_lines_per_request(),
                ideal_cache_lines(line));
        case Slowdown::short_lived_blocks:
            return fmt::format(
                "{} blocks of {} threads each run only {:.0f} warp instructions, so the card spends its time starting "
                "blocks. Use 128 threads or more, or give each thread more work.",
                kernel.grid.volume(), kernel.block.volume(), instructions_per_block(kernel));
        case Slowdown::too_few_threads:
            return fmt::format(
                "the launch has {:.0f} threads in {}, too few to keep a large card busy. Share the work among more.",
                threads_per_launch(kernel), counted(kernel.grid.volume(), "block"));
        case Slowdown::idle_threads:
            return fmt::format(
                "only {:.0f}% of the threads make an output; the rest, such as a halo's, idle once the tile is loaded. "
                "That is {:.1f} threads for each one that computes. On this line {:.0f}% of lanes are active, so it "
                "takes {:.1f} times the instructions of full warps.",
                100 * storing_share(kernel), 1 / storing_share(kernel), 100 * line.active_share(),
                ratio_or_zero(1, line.active_share()));
        case Slowdown::divergence:
            return fmt::format(
                "only {:.0f}% of a warp's lanes are active here, and {:.0f}% in the kernel as a whole. A warp takes as "
                "long for one lane as for 32.",
                100 * line.active_share(), 100 * LineCosts(kernel).active_share());
        case Slowdown::bank_conflicts:
            return fmt::format(
                "each access to shared memory takes about {:.1f} extra passes, because lanes meet in one bank. Pad the "
                "tile's rows by an element, or let threadIdx.x run along them.",
                line.conflicts_per_request());
        case Slowdown::spills:
            return fmt::format(
                "each thread spills {} bytes of registers to memory. Keep fewer values at once, or loosen "
                "__launch_bounds__.",
                kernel.spill_bytes);
        case Slowdown::low_occupancy: break;
    }
    return fmt::format(
        "with {} threads and {} bytes of shared memory a block, a multiprocessor holds only {:.0f}% of the warps that "
        "it could, too few to hide the wait for memory.",
        kernel.block.volume(), kernel.shared_bytes, 100 * kernel.occupancy);
}

}  // namespace kgrade
