// Barriers that only part of a block reaches, and masks that do not name the lanes which come.
#include <map>
#include <memory>
#include <optional>

#include "emulator/checks/observers.hpp"
#include "emulator/instructions/barrier.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

struct Waiter {
    const Warp* warp;
    unsigned lane;
    const Instruction* instruction;
    const SourceLine* where;  ///< One of the module's, so equal lines have equal addresses.
};

/// Where a block's threads wait when a barrier opens.
struct Waiters {
    std::optional<Waiter> first;
    std::optional<Waiter> elsewhere;  ///< The first who should be on the same line, and is not.
    bool warp_is_split = false;       ///< Threads of one warp wait on different lines.
};

Waiters waiters_in(const Block& block) {
    Waiters waiters;
    for (const Warp& warp : block.warps) {
        const SourceLine* line_of_warp = nullptr;
        for (const Path& path : warp.paths) {
            if (path.state != Path::at_barrier) continue;
            const Instruction& instruction = warp.instruction_at(path.pc);
            const unsigned lane = first_lane(path.lanes);
            const Waiter waiter{
                .warp = &warp, .lane = lane, .instruction = &instruction, .where = &warp.where(instruction, lane)};
            if (!waiters.first) waiters.first = waiter;
            if (!is_aligned_barrier(instruction)) continue;

            if (!waiters.elsewhere && waiter.where != waiters.first->where) waiters.elsewhere = waiter;
            if (line_of_warp != nullptr && line_of_warp != waiter.where) waiters.warp_is_split = true;
            line_of_warp = waiter.where;
        }
    }
    return waiters;
}

/// Null if no thread has left the kernel.
const Warp* first_warp_with_exits(const Block& block) {
    for (const Warp& warp : block.warps) {
        if (warp.alive != warp.present) return &warp;
    }
    return nullptr;
}

Finding mismatch_finding(const Waiter& first, const Waiter& other) {
    Finding finding = finding_at(Cause::different_barriers, *first.warp, *first.instruction, first.lane);
    finding.subject.second_actor = actor_of(*other.warp, other.lane);
    finding.related = *other.where;
    return finding;
}

class Barriers final : public Observer {
public:
    explicit Barriers(FindingLog& log) : log_(log) {}

    void launch_began(const Grid&) override { mismatches_.clear(); }
    void block_ended(const Block& block) override { mismatches_.erase(block.slot); }

    void barrier_opening(const Block& block, unsigned id) override {
        if (block.barriers[id].expected != Barrier::entire_block) return;
        const Waiters waiters = waiters_in(block);
        if (!waiters.first) return;
        if (waiters.elsewhere) report_mismatch(block, waiters);
        if (const Warp* warp = first_warp_with_exits(block)) report_exit(*warp, *waiters.first);
    }

    void came_to_meet(const Warp& warp, const Instruction& instruction, LaneMask lanes) override {
        if (instruction.flow == Flow::meet && instruction.e) check_own_masks(warp, instruction, lanes);
    }

    void lanes_met(const Warp& warp, const Instruction& instruction, LaneMask lanes, LaneMask absent) override {
        if (absent == 0) return;
        constexpr Cause cause = Cause::absent_lane_in_mask;
        const Topic topic{.cause = cause};
        const unsigned lane = first_lane(lanes);
        if (log_.count_repeat(cause, warp.where(instruction, lane), topic)) return;
        Finding finding = finding_at(cause, warp, instruction, lane);
        finding.evidence = Amount{first_lane(absent)};
        log_.add(std::move(finding), topic);
    }

    void call_ended(Observations& observations, bool complete) override {
        if (complete) observations.checks.push_back(Check::barriers);
    }

private:
    void check_own_masks(const Warp& warp, const Instruction& instruction, LaneMask lanes) {
        constexpr Cause cause = Cause::lane_outside_own_mask;
        const Topic topic{.cause = cause};
        for (const unsigned lane : EachLane{lanes}) {
            const auto mask = static_cast<LaneMask>(warp.read(instruction.e, lane));
            if (has_lane(mask, lane)) continue;
            if (log_.count_repeat(cause, warp.where(instruction, lane), topic)) return;
            Finding finding = finding_at(cause, warp, instruction, lane);
            finding.evidence = Amount{mask};
            return log_.add(std::move(finding), topic);
        }
    }

    /// Cards count warps at any barrier, so warps on different lines get through while their counts agree.
    void report_mismatch(const Block& block, const Waiters& waiters) {
        std::unique_ptr<Finding>& finding = mismatches_[block.slot];
        if (!finding) finding = std::make_unique<Finding>(mismatch_finding(*waiters.first, *waiters.elsewhere));
        if (waiters.warp_is_split) finding->severity = Severity::error;
        log_.add(*finding);
    }

    void report_exit(const Warp& warp, const Waiter& waiter) {
        const auto mismatch = mismatches_.find(warp.block.slot);
        if (mismatch != mismatches_.end()) {
            // Some threads have passed more barriers than others, so they were out of step and not just apart.
            Finding& finding = *mismatch->second;
            if (finding.severity == Severity::error) return;
            finding.severity = Severity::error;
            log_.add(finding);
            return;
        }

        constexpr Cause cause = Cause::left_before_barrier;
        const Topic topic{.cause = cause};
        if (log_.count_repeat(cause, *waiter.where, topic)) return;
        Finding finding = finding_at(cause, *waiter.warp, *waiter.instruction, waiter.lane);
        finding.subject.actor = actor_of(warp, first_lane(warp.present & ~warp.alive));
        log_.add(std::move(finding), topic);
    }

    FindingLog& log_;
    std::map<std::uint32_t, std::unique_ptr<Finding>> mismatches_;  ///< The first in each running block, by slot.
};

}  // namespace

std::unique_ptr<Observer> watch_barriers(FindingLog& log) { return std::make_unique<Barriers>(log); }

}  // namespace kgrade::emulator
