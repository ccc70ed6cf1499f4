#include "emulator/machine/scheduler.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "emulator/machine/hangs.hpp"
#include "emulator/machine/sample.hpp"
#include "emulator/machine/turn.hpp"
#include "system/units.hpp"

namespace kgrade::emulator {
namespace {

/// The host memory that resident blocks may take.
constexpr std::uint64_t register_file_limit = 384 * mebibyte;
/// A cooperative grid is meant to fill the card.
constexpr std::uint64_t cooperative_register_file_limit = 1536 * mebibyte;
// About what a row takes with its origins and states, and a `Warp` without its rows. Work is counted from these, so
// they are fixed and do not follow the structs' layout.
constexpr std::uint64_t host_bytes_per_row = 208;
constexpr std::uint64_t host_bytes_per_warp = 632;

// The work of setting memory up. It grows with the program's rows, so a change in how many the decoder takes moves
// `%clock`, the size of a sample and the point at which a limit strikes.
constexpr std::uint64_t work_per_block = 8;
constexpr std::uint64_t new_block_bytes_per_work = sizeof(Row);
constexpr std::uint64_t restarted_block_bytes_per_work = 4096;
constexpr std::uint64_t poisoned_bytes_per_work = 64;
constexpr std::uint64_t new_page_bytes_per_work = 4;

class Scheduler {
public:
    Scheduler(Grid& grid, const WorkLimits& limits)
        : grid_(grid),
          limits_(limits),
          blocks_(grid.blocks_to_run()),
          work_at_start_(grid.work),
          work_at_last_finish_(grid.work),
          page_bytes_charged_(grid.memory.footprint.bytes_made) {
        const unsigned warps = grid.warps_per_block();
        const std::uint64_t resident_per_multiprocessor =
            std::min(grid.launch.resident_blocks, grid.multiprocessors.warps / warps);
        capacity_ = grid.multiprocessors.count * resident_per_multiprocessor;
        block_bytes_ = warps * (grid.program.rows * host_bytes_per_row + host_bytes_per_warp);
    }

    void run() {
        while (has_unstarted_blocks() || !resident_.empty()) {
            if (resident_.empty()) {
                if (runs_sample() && grid_.work - work_at_start_ > sampled_work_enough) throw SampleEnd{};
                admit();
            }
            while (grid_.barrier.arrivals != 0 && has_unstarted_blocks()) admit();
            const std::uint64_t progress = grid_.progress;
            Round round;
            for (const auto& block : resident_) run_round(*block, round);
            retire_finished();
            if (grid_.progress == progress && !round.computing) end_stall(round);
        }
    }

private:
    /// One turn for each warp of each resident block.
    struct Round {
        bool ran = false;
        bool computing = false;        ///< A warp was interrupted that was not waiting for anything.
        const Warp* waiter = nullptr;  ///< One that is known to poll in vain until something changes.
    };

    [[nodiscard]] bool has_unstarted_blocks() const { return started_ < blocks_; }
    [[nodiscard]] bool runs_sample() const { return !grid_.sample.empty(); }

    /// Every resident warp waits.
    void end_stall(const Round& round) {
        if (has_unstarted_blocks() && resident_.size() < capacity_) {
            admit();
            return;
        }
        if (round.ran || round.waiter == nullptr) return;
        if (runs_sample()) throw SampleEnd{};
        const Cause cause = has_unstarted_blocks() ? Cause::waits_for_unstarted_blocks : Cause::waits_for_nobody;
        report_endless(*round.waiter, cause);
    }

    std::unique_ptr<Block> vacant_block() {
        if (!vacant_.empty()) {
            std::unique_ptr<Block> block = std::move(vacant_.back());
            vacant_.pop_back();
            return block;
        }
        const std::uint64_t limit = grid_.launch.cooperative ? cooperative_register_file_limit : register_file_limit;
        if ((resident_.size() + 1) * block_bytes_ > limit) throw Unsupported{Feature::resident_registers};
        auto block = std::make_unique<Block>(grid_);
        block->slot = resident_.size();
        grid_.work += block_bytes_ / new_block_bytes_per_work;
        return block;
    }

    void admit() {
        resident_.push_back(vacant_block());
        Block& block = *resident_.back();
        block.start(started_, grid_.block_index(started_));
        ++started_;

        grid_.work += work_per_block + block_bytes_ / restarted_block_bytes_per_work;
        for (const auto& variable : block.shared) {
            grid_.work += variable->pages().size() * variable->buffer.bytes / poisoned_bytes_per_work;
        }
        grid_.notify(&Observer::block_began, block);
    }

    void retire_finished() {
        for (auto& block : resident_) {
            if (block->live_warps != 0) continue;
            grid_.notify(&Observer::block_ended, *block);
            vacant_.push_back(std::move(block));
            cheapest_block_ = std::min(cheapest_block_, grid_.work - work_at_last_finish_);
            work_at_last_finish_ = grid_.work;
            if (is_hopeless()) throw Unsupported{.feature = Feature::call_length, .limit = limits_.total};
        }
        std::erase(resident_, nullptr);
    }

    /// The launch has had a fair try, and would pass the limit even if every other block were as cheap as any so far.
    [[nodiscard]] bool is_hopeless() const {
        if (runs_sample() || cheapest_block_ == 0) return false;
        if (grid_.work - work_at_start_ < limits_.fair_try) return false;
        return blocks_ - started_ > limits_.total / cheapest_block_;
    }

    void run_round(Block& block, Round& round) {
        bool deadlocked = true;
        for (Warp& warp : block.warps) {
            if (warp.alive == 0) continue;
            ++grid_.work;
            if (warp.watch.stuck && warp.watch.progress == grid_.progress) {
                round.waiter = &warp;
                deadlocked = false;
                continue;
            }
            if (!run_turn(warp)) continue;
            round.ran = true;
            deadlocked = false;

            charge_new_pages();
            enforce_limits(warp);
            const bool computing = warp.has_path(Path::ready);
            if (computing) round.computing = true;
            if (computing || warp.has_path(Path::polling)) watch_for_cycle(warp);
        }
        if (deadlocked) report_deadlock(block);
    }

    void charge_new_pages() {
        const std::uint64_t made = grid_.memory.footprint.bytes_made;
        grid_.work += (made - page_bytes_charged_) / new_page_bytes_per_work;
        page_bytes_charged_ = made;
    }

    void enforce_limits(const Warp& warp) const {
        if (grid_.work > limits_.total) {
            if (grid_.machine.sampled) throw SampleEnd{};
            throw Unsupported{.feature = Feature::call_length, .limit = limits_.total};
        }
        // Blocks that wait for each other all end at once.
        const std::uint64_t blocks_at_work = grid_.launch.cooperative ? resident_.size() : 1;
        if ((grid_.work - work_at_last_finish_) / blocks_at_work > limits_.per_block && warp.alive != 0) {
            if (grid_.machine.sampled) throw SampleEnd{};
            report_endless(warp, Cause::instruction_limit);
        }
    }

    Grid& grid_;
    WorkLimits limits_;
    std::uint64_t blocks_;  ///< To be run.
    std::uint64_t work_at_start_;
    std::uint64_t work_at_last_finish_;
    std::uint64_t cheapest_block_ = ~std::uint64_t{0};
    std::uint64_t page_bytes_charged_;
    std::uint64_t capacity_ = 0;     ///< How many blocks a card would hold at once.
    std::uint64_t block_bytes_ = 0;  ///< The host memory that one takes.
    std::uint32_t started_ = 0;
    std::vector<std::unique_ptr<Block>> resident_;
    std::vector<std::unique_ptr<Block>> vacant_;
};

}  // namespace

void run_grid(Grid& grid, const WorkLimits& limits) {
    try {
        Scheduler(grid, limits).run();
    } catch (const SampleEnd&) {
        if (grid.has_stranded_lanes) throw Halt{};
        throw;
    }
}

}  // namespace kgrade::emulator
