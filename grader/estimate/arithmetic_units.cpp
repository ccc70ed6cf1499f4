// A multiprocessor's schedulers, and the units behind them.
#include <algorithm>

#include "estimate/model.hpp"
#include "protocol/limits.hpp"

namespace kgrade {
namespace {

// The same on every card since Volta.
constexpr double schedulers = 4;
constexpr double logic_lanes = 64;
constexpr double special_lanes = 16;

}  // namespace

double issue_cycles(const CardLaunch& launch, const Workload& workload) {
    const double slots =
        workload.float32 + launch.fitted.slots_per_instruction * (workload.instructions - workload.float32);
    return std::max({slots / schedulers, workload.logic * warp_size / logic_lanes,
                     workload.float32 * warp_size / launch.card.float32_lanes});
}

double float64_cycles(const CardLaunch& launch, const Workload& workload) {
    return workload.float64 * warp_size / launch.card.float64_lanes;
}

double special_cycles(const Workload& workload) { return workload.special * warp_size / special_lanes; }

double tensor_cycles(const CardLaunch& launch, const Workload& workload) {
    return workload.tensor_products == 0 ? 0 : workload.tensor_products / launch.card.half_tensor_lanes;
}

}  // namespace kgrade
