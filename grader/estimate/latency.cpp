// How far a warp's loads have to go. It waits for the slowest, so one miss among them is as bad as many.
#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "estimate/model.hpp"
#include "estimate/traits.hpp"

namespace kgrade {
namespace {

/// The time of one wait, by the lines that it asks of L2.
class Trip {
public:
    Trip(const CardLaunch& launch, const DramTraffic& traffic) : card_(launch.card) {
        // At a barrier, and at its end, a block waits for the slowest load of all its warps.
        const LaunchCounts& counts = launch.counts;
        const double meetings = 1 + counts.workload.barriers / all_warps(counts);
        warps_awaited_ = std::pow(warps_in(counts), std::min(meetings / counts.path.load_waits, 1.0));
        // Device memory writes in bursts, and reads wait meanwhile.
        const double writing = traffic.written_bytes / std::max(traffic.read_bytes + traffic.written_bytes, 1.0);
        dram_latency_ = card_.dram_latency_cycles * (1 + launch.fitted.delay_by_writes * writing);
    }

    [[nodiscard]] double cycles(double lines_of_warp, double share_from_dram) const {
        const double lines = lines_of_warp * warps_awaited_;
        // Lines that are asked for together mostly hit or miss together.
        const double any_from_dram = 1 - std::pow(1 - share_from_dram, std::cbrt(std::max(lines, 1.0)));
        const double beyond_l1 = std::lerp(card_.l2_latency_cycles, dram_latency_, any_from_dram);
        return std::lerp(card_.l1_latency_cycles, beyond_l1, std::min(lines, 1.0));
    }

private:
    const CardDescription& card_;
    double warps_awaited_;
    double dram_latency_;
};

struct BufferWaits {
    double cycles = 0;
    double share = 0;
};

/// The farthest buffer decides every wait that it has a part in, and the next decides as many of the rest as it can.
/// The shares add up to less than 1 where some blocks read nothing.
double mean_wait(std::vector<BufferWaits> buffers) {
    std::ranges::sort(buffers, std::greater{}, &BufferWaits::cycles);
    double left = 1;
    double cycles = 0;
    for (const BufferWaits& buffer : buffers) {
        const double share = std::min(buffer.share, left);
        cycles += share * buffer.cycles;
        left -= share;
    }
    return left < 1 ? cycles / (1 - left) : 0;
}

}  // namespace

double load_latency(const CardLaunch& launch, const L1Misses& misses, const DramTraffic& traffic) {
    const LaunchCounts& counts = launch.counts;
    const Workload& work = counts.workload;
    if (counts.path.load_waits == 0) return 0;
    if (work.load_batches == 0) return launch.card.l2_latency_cycles;  // It waits only for atomics.

    const Trip trip(launch, traffic);
    const double first_lines = std::max(misses.first_reads * work.first_lines / std::max(work.cold_batches, 1.0), 1.0);
    const double other_lines = misses.rereads * (work.load_lines - work.first_lines) / work.load_batches;
    const double for_rereads = trip.cycles(other_lines, traffic.rereads);

    std::vector<BufferWaits> buffers;
    for (std::size_t i = 0; i < counts.buffers.size(); ++i) {
        const double fetching = trip.cycles(first_lines + other_lines, traffic.first_reads[i]);
        buffers.push_back({std::lerp(for_rereads, fetching, misses.unkept[i]), counts.buffers[i].share_of_waits});
    }
    return std::lerp(for_rereads, mean_wait(std::move(buffers)), work.cold_batches / work.load_batches);
}

}  // namespace kgrade
