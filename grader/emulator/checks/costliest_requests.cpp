#include "emulator/checks/costliest_requests.hpp"

#include <bit>
#include <utility>

#include "emulator/machine/grid.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

/// Of a cache line, and of a row of banks.
constexpr unsigned row_bytes = 128;

WarpRequest lanes_of(const Request& request, const Region& region, RequestCost cost) {
    Subject subject;
    add_element(subject, region, 0, request.bytes, widest_element(request));
    WarpRequest kept{.launch = launch_of(request.warp.grid),
                     .actor = actor_of(request.warp, 0),
                     .storage = subject.storage.value_or(Storage{}),
                     .lane_bytes = request.bytes,
                     .lead = low_word(region.start) % row_bytes,
                     .lanes = request.lanes,
                     .cost = cost.actual,
                     .least_cost = cost.least};
    kept.element_bytes = region.buffer.bytes / element_count(kept.storage.shape);
    for (const unsigned lane : EachLane{request.lanes})
        kept.offsets.push_back(static_cast<std::int64_t>(request.address(lane) - region.start));
    return kept;
}

}  // namespace

RequestRank rank_of(const Request& request, RequestCost cost) {
    // Counting bits is a call on processors without an instruction for it.
    const unsigned active = request.lanes == all_lanes ? warp_size : std::popcount(request.lanes);
    const bool in_first_block = request.warp.block.index == Dim3{0, 0, 0};
    return 2 * ((cost.actual - cost.least) * (warp_size + 1) + active) + (in_first_block ? 1 : 0);
}

bool CostliestRequests::offer(const Request& request, const Region& region, RequestCost cost) {
    for (const unsigned lane : EachLane{request.lanes}) {
        if (!region.holds(request.address(lane), 1)) return false;
    }
    const SourceLine& where = request.warp.where(request.instruction, first_lane(request.lanes));
    const Action action = action_of(request.kind);
    const std::tuple key(where, action, region.buffer.name, region.buffer.host_site);
    if (where.line == 0 || (kept_.size() == most_warp_requests && !kept_.contains(key))) return true;

    Kept& kept = kept_[key];
    const RequestRank rank = rank_of(request, cost);
    if (rank <= kept.rank) return true;
    kept = {rank, lanes_of(request, region, cost)};
    kept.request.where = where;
    kept.request.actor.action = action;
    return true;
}

std::vector<WarpRequest> CostliestRequests::take() {
    std::vector<WarpRequest> requests;
    requests.reserve(kept_.size());
    for (auto& [key, kept] : kept_) requests.push_back(std::move(kept.request));
    return requests;
}

}  // namespace kgrade::emulator
