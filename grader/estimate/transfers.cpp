// Copies and fills, which run as fast as their bytes can move, and the fixed cost of every operation.
#include "estimate/model.hpp"

namespace kgrade {
namespace {

/// From pageable memory, as measured on an H100's host.
constexpr double upload_gbs = 6;

}  // namespace

double launch_cycles(const CardDescription& card) {
    constexpr double nanoseconds_per_microsecond = 1000;
    return card.launch_microseconds * nanoseconds_per_microsecond * card.clock_ghz;
}

LaunchTime time_of(const TransferCounts& transfers, const CardDescription& card) {
    LaunchTime time{.traffic = {.read_bytes = transfers.bytes_read, .written_bytes = transfers.bytes_written}};
    const double moving = dram_cycles(card, time.traffic) + card.clock_ghz * transfers.bytes_uploaded / upload_gbs;
    const double fixed = transfers.operations * launch_cycles(card);
    time.by_limit[static_cast<std::size_t>(SpeedLimit::dram)] = moving;
    time.by_limit[static_cast<std::size_t>(SpeedLimit::launches)] = fixed;
    time.cycles = moving + fixed;
    return time;
}

}  // namespace kgrade
