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
    add_element(subject, region, 0, request.bytes);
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

RequestRank rank_of(RequestCost cost, LaneMask lanes) {
    // Counting bits is a call on processors without an instruction for it.
    const unsigned active = lanes == all_lanes ? warp_size : std::popcount(lanes);
    return (cost.actual - cost.least) * (warp_size + 1) + active;
}

bool CostliestRequests::offer(const Request& request, const Region& region, RequestCost cost) {
    for (const unsigned lane : EachLane{request.lanes}) {
        if (!region.holds(request.address(lane), 1)) return false;
    }
    const SourceLine& where = request.warp.where(request.instruction, first_lane(request.lanes));
    const Action action = action_of(request.kind);
    const std::tuple key(where, action, region.buffer.name);
    if (where.line == 0 || (kept_.size() == most_warp_requests && !kept_.contains(key))) return true;

    Kept& kept = kept_[key];
    const RequestRank rank = rank_of(cost, request.lanes);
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
