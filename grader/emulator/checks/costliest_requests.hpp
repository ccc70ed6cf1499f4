#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "emulator/machine/observer.hpp"
#include "result/warp_request.hpp"

namespace kgrade::emulator {

/// In the units of `WarpRequest::cost`.
struct RequestCost {
    unsigned actual = 0;
    unsigned least = 0;
};

/// A greater one shows more: it wastes more, or as much with more lanes, or in the first block, whose indices
/// are the easiest to follow.
using RequestRank = unsigned;
RequestRank rank_of(const Request& request, RequestCost cost);

/// Keeps one request for each line, array and action.
class CostliestRequests {
public:
    /// A request that has lanes outside `region` is passed over, and false is returned.
    [[gnu::cold]] bool offer(const Request& request, const Region& region, RequestCost cost);
    /// In the order of the source.
    std::vector<WarpRequest> take();

private:
    struct Kept {
        RequestRank rank = 0;
        WarpRequest request;
    };

    /// By line, action and the array's name or the call that allocated it.
    std::map<std::tuple<SourceLine, Action, std::string, std::uint64_t>, Kept> kept_;
};

}  // namespace kgrade::emulator
