#include "emulator/machine/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/checks/hangs.hpp"
#include "emulator/instructions/collective.hpp"
#include "emulator/machine/sample.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t work_per_turn = 1 << 16;
constexpr std::uint64_t register_file_limit = 384 << 20;
constexpr unsigned polls_before_yielding = 2;
constexpr Pc nowhere = ~Pc{0};

LaneMask guarded_lanes(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    if (const LaneMask unset = warp.states[instruction.guard.row].unset & lanes; unset != 0) {
        warp.grid.use_unset(warp, instruction, instruction.guard, unset, Use::branch);
    }
    return lanes & warp.mask(instruction.guard);
}

/// Runs a path until it splits, waits, ends or reaches `horizon`, where other lanes are. False ends the warp's turn.
bool run_path(Warp& warp, Path path, Pc horizon, std::uint64_t turn_end) {
    Grid& grid = warp.grid;
    const Instruction* code = grid.program.code.data();
    const LaneMask lanes = path.lanes;
    for (Pc pc = path.pc;;) {
        const Pc begin = pc;
        for (; pc < horizon && code[pc].flow == Flow::next; ++pc) {
            const Instruction& instruction = code[pc];
            const LaneMask active = instruction.guard ? guarded_lanes(warp, instruction, lanes) : lanes;
            if (active != 0) instruction.run(warp, instruction, active);
        }
        const Pc end = pc < horizon ? pc + 1 : pc;
        grid.work += end - begin + 1;
        grid.notify(&Observer::ran, warp, begin, end, lanes);
        if (pc >= horizon) {
            warp.park({pc, lanes});
            return true;
        }
        const Instruction& instruction = code[pc];
        if (instruction.flow != Flow::branch) {
            instruction.run(warp, instruction, lanes);
            return grid.work < turn_end;
        }
        const LaneMask taken = instruction.guard ? guarded_lanes(warp, instruction, lanes) : lanes;
        if (taken != 0 && instruction.target <= pc) {
            const bool turn_over = grid.work >= turn_end;
            const bool waiting = warp.repeated_polls >= polls_before_yielding || (turn_over && warp.polled_this_turn);
            if (waiting || turn_over) {
                warp.repeated_polls = 0;
                warp.park({instruction.target, taken, waiting ? Path::polling : Path::ready});
                warp.park({pc + 1, lanes & ~taken});
                return waiting;
            }
        }
        if (taken != 0 && (taken != lanes || instruction.target >= horizon)) {
            warp.park({instruction.target, taken});
            warp.park({pc + 1, lanes & ~taken});
            return true;
        }
        pc = taken != 0 ? instruction.target : pc + 1;
    }
}

/// False if nothing in the warp could run.
bool run_turn(Warp& warp) {
    for (Path& path : warp.paths) {
        if (path.state == Path::polling) path.state = Path::ready;
    }
    warp.polled_this_turn = false;
    const std::uint64_t turn_end = warp.grid.work + work_per_turn;
    for (bool ran = false;; ran = true) {
        Path lowest{nowhere};
        Pc horizon = nowhere;
        for (const Path& path : warp.paths) {
            if (path.state != Path::ready) continue;
            if (path.pc == lowest.pc) {
                lowest.lanes |= path.lanes;
            } else {
                horizon = std::min(horizon, std::max(path.pc, lowest.pc));
                if (path.pc < lowest.pc) lowest = path;
            }
        }
        if (lowest.lanes == 0) {
            if (warp.paths.empty() || !settle_collectives(warp)) return ran;
            continue;
        }
        std::erase_if(warp.paths, [&](const Path& path) { return (path.lanes & lowest.lanes) != 0; });
        if (!run_path(warp, lowest, horizon, turn_end)) return true;
    }
}

std::uint64_t digest(const Warp& warp) {
    std::uint64_t hash = 0;
    const auto mix = [&](std::uint64_t value) { hash = std::rotl((hash ^ value) * 0x9E37'79B9'7F4A'7C15, 29); };
    for (const Row& row : warp.rows) {
        for (unsigned lane = 0; lane < warp_size; lane += 2) mix(row[lane] | std::uint64_t{row[lane + 1]} << 32);
    }
    for (const Path& path : warp.paths) mix(path.pc | std::uint64_t{path.lanes} << 32);
    return hash;
}

/// A warp with a stack has state outside its registers, so nothing is proven about it.
void watch_for_cycle(Warp& warp) {
    CycleWatch& watch = warp.watch;
    if (watch.progress != warp.grid.progress) watch = {.progress = warp.grid.progress, .polled = watch.polled};
    constexpr std::uint64_t first_look = 4;
    if (++watch.turns < first_look || warp.stack || !warp.calls.empty()) return;
    const std::uint64_t state = digest(warp);
    warp.grid.work += warp.rows.size() * 4;
    watch.stuck = watch.turns > first_look && state == watch.state;
    if (std::has_single_bit(watch.turns)) watch.state = state;
    if (watch.stuck && !watch.polled) report_endless(warp, Cause::endless_loop);
}

class Scheduler {
public:
    Scheduler(Grid& grid, const WorkLimits& limits)
        : grid_(grid),
          limits_(limits),
          blocks_(grid.sample.empty() ? grid.launch.grid.volume() : grid.sample.size()),
          first_work_(grid.work),
          last_finish_(grid.work),
          bytes_made_(grid.memory.footprint.bytes_made) {
        const std::uint64_t warps = (grid.launch.block.volume() + warp_size - 1) / warp_size;
        capacity_ = grid.multiprocessors * std::min<std::uint64_t>(32, 64 / warps);
        block_bytes_ = warps * (grid.program.rows * (sizeof(Row) + 80) + sizeof(Warp));
    }

    void run() {
        while (started_ < blocks_ || !resident_.empty()) {
            if (resident_.empty()) {
                if (!grid_.sample.empty() && grid_.work - first_work_ > sampled_work_enough) throw SampleEnd{};
                admit();
            }
            const std::uint64_t progress = grid_.progress;
            Round round;
            for (const auto& block : resident_) run_round(*block, round);
            retire();
            if (grid_.progress != progress || round.computing) continue;
            if (started_ < blocks_ && resident_.size() < capacity_) {
                admit();
            } else if (!round.ran && round.waiter != nullptr) {
                if (!grid_.sample.empty()) throw SampleEnd{};
                report_endless(*round.waiter,
                               started_ < blocks_ ? Cause::waits_for_unstarted_blocks : Cause::waits_for_nobody);
            }
        }
    }

private:
    struct Round {
        bool ran = false;
        bool computing = false;  ///< A warp was interrupted that was not waiting for anything.
        const Warp* waiter = nullptr;
    };

    void admit() {
        if (spare_.empty()) {
            if ((resident_.size() + 1) * block_bytes_ > register_file_limit) {
                throw Unsupported{Feature::resident_registers};
            }
            spare_.push_back(std::make_unique<Block>(grid_));
            spare_.back()->slot = resident_.size();
            grid_.work += block_bytes_ / sizeof(Row);
        }
        Block& block = *resident_.emplace_back(std::move(spare_.back()));
        spare_.pop_back();
        block.start(started_, grid_.block_index(started_));
        grid_.work += block_bytes_ / 4096 + 8;
        for (const Region& variable : block.shared) grid_.work += variable.pages().size() * variable.buffer.bytes / 64;
        ++started_;
        grid_.notify(&Observer::block_began, block);
    }

    void retire() {
        for (auto& block : resident_) {
            if (block->live_warps != 0) continue;
            grid_.notify(&Observer::block_ended, *block);
            spare_.push_back(std::move(block));
            last_finish_ = grid_.work;
        }
        std::erase(resident_, nullptr);
    }

    void run_round(Block& block, Round& round) {
        bool alive = false;
        for (Warp& warp : block.warps) {
            if (warp.alive == 0) continue;
            ++grid_.work;
            if (warp.watch.stuck && warp.watch.progress == grid_.progress) {
                round.waiter = &warp;
                alive = true;
                continue;
            }
            if (!run_turn(warp)) continue;
            alive = round.ran = true;
            check_limits(warp);
            const auto has = [&](Path::State state) {
                return std::any_of(warp.paths.begin(), warp.paths.end(),
                                   [&](const Path& path) { return path.state == state; });
            };
            round.computing = round.computing || has(Path::ready);
            if (has(Path::ready) || has(Path::polling)) watch_for_cycle(warp);
        }
        if (!alive) report_deadlock(block);
    }

    void check_limits(const Warp& warp) {
        const std::uint64_t made = grid_.memory.footprint.bytes_made;
        grid_.work += (made - bytes_made_) / 4;
        bytes_made_ = made;
        if (grid_.work > limits_.total) {
            if (grid_.machine.sampled) throw SampleEnd{};
            throw Unsupported{.feature = Feature::call_length, .limit = limits_.total};
        }
        if (grid_.work - last_finish_ > limits_.per_block && warp.alive != 0) {
            if (grid_.machine.sampled) throw SampleEnd{};
            report_endless(warp, Cause::instruction_limit);
        }
    }

    Grid& grid_;
    WorkLimits limits_;
    std::uint64_t blocks_;
    std::uint64_t first_work_;
    std::uint64_t last_finish_;
    std::uint64_t bytes_made_;
    std::uint64_t capacity_ = 0;
    std::uint64_t block_bytes_ = 0;
    std::uint32_t started_ = 0;
    std::vector<std::unique_ptr<Block>> resident_, spare_;
};

}  // namespace

void run_grid(Grid& grid, const WorkLimits& limits) { Scheduler(grid, limits).run(); }

}  // namespace kgrade::emulator
