#include "emulator/machine/grid_barrier.hpp"

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {

Address find_grid_workspace(Grid& grid) {
    grid.barrier.was_sought = true;
    return grid.launch.cooperative ? grid_workspace : 0;
}

bool is_at_grid_barrier(const Request& request) {
    constexpr Address after_its_size = grid_workspace + word_bytes;
    return request.address(first_lane(request.lanes)) == after_its_size && request.warp.grid.launch.cooperative;
}

Word arrive_at_grid_barrier(Grid& grid) {
    constexpr Word top_bit = 0x8000'0000;
    GridBarrier& barrier = grid.barrier;
    const Word before = barrier.word;
    ++barrier.arrivals;
    ++grid.progress;
    if (barrier.arrivals < grid.blocks_to_run()) return before;

    // On a card, the blocks outside the sample would have done their part by now.
    if (barrier.arrivals < grid.launch.grid.volume()) grid.machine.work_skipped = true;
    barrier.arrivals = 0;
    barrier.word ^= top_bit;
    grid.notify(&Observer::grid_barrier_opened);
    return before;
}

}  // namespace kgrade::emulator
