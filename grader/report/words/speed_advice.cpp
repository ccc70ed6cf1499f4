#include "report/words/speed_advice.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>

#include "estimate/estimate.hpp"
#include "protocol/limits.hpp"
#include "report/table.hpp"
#include "system/arithmetic.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string blocks_of(const LaunchEstimate& launch) {
    const std::uint64_t blocks = launch.grid.volume();
    const std::string count =
        blocks < 1000 ? counted(blocks, "block") : figure(static_cast<double>(blocks)) + " blocks";
    return fmt::format("{} of {}", count, counted(launch.block.volume(), "thread"));
}

std::string scattered_words(const SpeedAdvice& advice, const char* verb) {
    constexpr double least_wasted_share = 0.3;
    const Dim3 block = advice.launch.block;
    const bool wastes_sectors =
        advice.line && advice.line->wasted_sectors() >= least_wasted_share * advice.line->sectors;
    if (!wastes_sectors && block.x < warp_size && block.x < block.volume()) {
        return fmt::format(
            "Blocks are {} wide, so the threads of a warp lie in several rows, and {} only part of each cache line of "
            "128 bytes. Make blocks 32 wide along the rows.",
            block.x, verb);
    }
    const std::string evidence =
        wastes_sectors
            ? fmt::format(
                  "Each access of a warp here moves {:.3g} sectors of 32 bytes, where {:.3g} would hold what it uses.",
                  advice.line->sectors_per_request(), advice.line->ideal_sectors_per_request())
            : "Each access of a warp here touches more cache lines than it needs.";
    const char* more_threads =
        advice.launch.waves < 1 ? " Do that by sharing each thread's work among many, since the card is not full." : "";
    return fmt::format(
        "{} Let neighbouring threads (threadIdx.x) {} neighbouring addresses, unless the data picks them.{}", evidence,
        verb, more_threads);
}

std::string bank_conflict_words(const SpeedAdvice& advice) {
    const std::string passes = advice.line && advice.line->conflicts_per_request() > 0
                                   ? fmt::format("about {:.2g} extra passes", advice.line->conflicts_per_request())
                                   : "extra passes";
    return fmt::format(
        "Each access to shared memory here takes {}, because a warp's threads meet in one bank. Let neighbouring "
        "threads use neighbouring elements, or pad the array's rows so that theirs fall in different banks.",
        passes);
}

std::string idle_lane_words(const SpeedAdvice& advice) {
    const std::string part = advice.line ? fmt::format("Only {:.0f}%", 100 * advice.line->active_share()) : "Only some";
    return fmt::format(
        "{} of a warp's threads are active here, and a warp takes as long for one as for 32. Share the work so that "
        "whole warps do it, or whole warps skip it.",
        part);
}

std::string occupancy_words(const SpeedAdvice& advice) {
    std::string needs = "its registers and shared memory";
    if (advice.kernel) {
        needs = fmt::format("{} registers a thread and {} bytes of shared memory a block", advice.kernel->registers,
                            advice.kernel->shared_bytes);
    }
    return fmt::format(
        "With {}, a multiprocessor holds only {} of {} threads, too few warps to fill the waits. Keep less for each "
        "thread, or choose a block size that fits more.",
        needs, counted(advice.launch.resident_blocks, "block"), advice.launch.block.volume());
}

std::string local_memory_words(const SpeedAdvice& advice) {
    if (advice.kernel && advice.kernel->spill_bytes > 0) {
        return fmt::format(
            "Each thread spills {} bytes of registers to memory. Keep fewer values at once, or loosen "
            "__launch_bounds__.",
            advice.kernel->spill_bytes);
    }
    return "An array here is indexed at run time, so it lies in memory and not in registers. Give its loops constant "
           "bounds and let them unroll (#pragma unroll), or do without it.";
}

}  // namespace

std::string words_for(const SpeedAdvice& advice) {
    const LaunchEstimate& launch = advice.launch;
    switch (advice.waste) {
        case Waste::scattered_loads: return scattered_words(advice, advice.stores_too ? "read and write" : "read");
        case Waste::scattered_stores: return scattered_words(advice, "write");
        case Waste::bank_conflicts: return bank_conflict_words(advice);
        case Waste::repeated_loads:
            return "The threads of a block load the same global data here again and again. Load each value once, into "
                   "shared memory or a register, and use it from there.";
        case Waste::operand_loads:
            return "Each value that is loaded here feeds too few multiply-adds. Give each thread more outputs that "
                   "need the same values, and keep those values in registers.";
        case Waste::narrow_accesses:
            return "Each thread moves 4 bytes or fewer at a time. Move 16 at once, as a float4 or an int4, where the "
                   "address is aligned for it.";
        case Waste::serial_loads:
            return "Warps wait here for a load with nothing else to do, so too few bytes are on their way. Ask "
                   "earlier: load several rounds' values before you use any, or the next round's before you work on "
                   "this one's.";
        case Waste::few_blocks:
            return fmt::format("It has only {}, which leaves much of the card idle. Share the work among more blocks.",
                               blocks_of(launch));
        case Waste::last_wave:
            return fmt::format(
                "Its {} fill the card {:.2g} times, so the last of them run on a card that is partly idle. Use many "
                "more blocks, or a multiple of the number of multiprocessors.",
                blocks_of(launch), launch.waves);
        case Waste::small_blocks:
            return fmt::format(
                "It has {}. The card starts blocks at a fixed rate, and holds only so many at once. Use 128 to 256 "
                "threads in each.",
                blocks_of(launch));
        case Waste::short_blocks:
            return fmt::format(
                "In its {}, a thread takes so few elements at a time that starting and finishing them is much of its "
                "work. Let fewer threads share that work, with about four times the elements each.",
                blocks_of(launch));
        case Waste::idle_blocks:
            return fmt::format(
                "Many of its {} have nothing to do, and each must still be started. Size the grid by the work: divide "
                "by what one block covers.",
                blocks_of(launch));
        case Waste::idle_lanes: return idle_lane_words(advice);
        case Waste::low_occupancy: return occupancy_words(advice);
        case Waste::barriers:
            return "Warps wait for each other here. Do more work between barriers, or use fewer: within a warp, "
                   "shuffles need none.";
        case Waste::atomics:
            return "Atomic updates queue up here, since a block updates the same memory again and again. Combine more "
                   "of its values first, so that it updates each result once.";
        case Waste::float64:
            return "This line computes in double, which is slower than float, as is converting between them. Use "
                   "float variables, and write constants as 0.5f.";
        case Waste::divisions:
            return "An integer division or remainder by a variable takes dozens of instructions. Take the indices "
                   "from a 2-D or 3-D grid, count them up in loops, or make the divisor a constant.";
        case Waste::local_memory: return local_memory_words(advice);
        case Waste::repeated_traffic:
            return "The same bytes cross to or from device memory several times. Do more with them while they are on "
                   "the chip: in one pass, or in larger tiles.";
        case Waste::repeated_stores:
            return "The same elements of global memory are stored here again and again, and the loads wait behind "
                   "those stores. Keep the running value in a local variable, and store it once.";
        case Waste::varied_constants:
            return "The threads of a warp read different addresses of constant memory here, and it serves them one "
                   "at a time. Keep this array in global or shared memory.";
        case Waste::index_arithmetic:
            return "Most instructions go on indices, guards and counting, and few on the data. Give the inner loops "
                   "constant bounds and let them unroll (#pragma unroll), and move out of them what does not change.";
        case Waste::many_launches: break;
    }
    return fmt::format("It is launched {} times, and each launch has a fixed cost. Let one launch do the work of many.",
                       launch.launches);
}

std::string words_for(SpeedLimit limit) {
    switch (limit) {
        case SpeedLimit::dram: return "traffic with device memory";
        case SpeedLimit::l2: return "traffic with the L2 cache";
        case SpeedLimit::l1: return "accesses to the L1 cache and shared memory";
        case SpeedLimit::issue: return "issuing instructions";
        case SpeedLimit::float64: return "arithmetic in double";
        case SpeedLimit::special: return "conversions, reciprocals and other special functions";
        case SpeedLimit::tensor: return "work on the tensor cores";
        case SpeedLimit::atomics: return "atomic updates";
        case SpeedLimit::latency: return "waits that no other warp can fill";
        case SpeedLimit::block_starts: return "starting blocks";
        case SpeedLimit::launches: break;
    }
    return "the fixed cost of launches and copies";
}

std::string card_title(const std::string& label) {
    if (contains(label, " ")) return label;
    std::string title = label;
    for (char& letter : title) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    return title;
}

std::string usual_error_sentence() {
    return fmt::format("On an H100 or H200, half of the estimates are within {:.0f}%, and nine in ten within {:.0f}%.",
                       100 * median_error, 100 * error_of_nine_in_ten);
}

}  // namespace kgrade
