// Barriers that only part of a block reaches, and masks that name lanes which never come.

#include <utility>

#include "emulator/checks/observers.hpp"
#include "emulator/instructions/barrier.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

constexpr auto divergence = FindingKind::barrier_divergence;

struct Waiter {
    const Warp* warp = nullptr;
    unsigned lane = 0;
    const SourceLine* where = nullptr;
};

class Barriers final : public Observer {
public:
    explicit Barriers(FindingLog& log) : log_(log) {}

    void launch_began(const Grid&) override { mismatches_.clear(); }
    void block_ended(const Block& block) override { mismatches_.erase(block.slot); }

    void barrier_opening(const Block& block, unsigned id) override {
        if (block.barriers[id].expected != 0) return;
        Waiter first, other;
        bool splits_warp = false;
        const Warp* depleted = nullptr;
        for (const Warp& warp : block.warps) {
            if (warp.alive != warp.present && depleted == nullptr) depleted = &warp;
            const SourceLine* warps_line = nullptr;
            for (const Path& path : warp.paths) {
                if (path.state != Path::at_barrier) continue;
                const Instruction& instruction = warp.grid.program.code[path.pc];
                const Waiter waiter{&warp, first_lane(path.lanes), &warp.where(instruction, first_lane(path.lanes))};
                if (first.warp == nullptr) first = waiter;
                if ((instruction.mode & aligned_barrier) == 0) continue;
                if (waiter.where != first.where && other.warp == nullptr) other = waiter;
                splits_warp = splits_warp || (warps_line != nullptr && warps_line != waiter.where);
                warps_line = waiter.where;
            }
        }
        if (first.warp == nullptr) return;
        if (other.warp != nullptr) report_mismatch(block, first, other, splits_warp);
        if (depleted != nullptr) report_exit(block, *depleted, *first.where);
    }

    void lanes_met(const Warp& warp, const Instruction& instruction, LaneMask lanes, LaneMask absent) override {
        if (absent == 0) return;
        const SourceLine& where = warp.where(instruction, first_lane(lanes));
        if (log_.repeat(divergence, Severity::warning, where, {}, "mask", 1)) return;
        log_.add({Cause::absent_lane_in_mask, subject_of(warp, first_lane(lanes)), Amount{first_lane(absent)}, where},
                 "mask");
    }

    void call_ended(Observations& observations, bool complete) override {
        if (complete) observations.checks.push_back(Check::barriers);
    }

private:
    /// Cards count whole warps at any barrier, so warps on different lines get through while their counts agree.
    void report_mismatch(const Block& block, const Waiter& first, const Waiter& other, bool splits_warp) {
        const auto [entry, is_first] = mismatches_.try_emplace(block.slot, Finding{Cause::different_barriers});
        Finding& finding = entry->second;
        if (is_first) {
            finding.subject = subject_of(*first.warp, first.lane);
            finding.subject.second_actor = actor_of(*other.warp, other.lane);
            finding.where = *first.where;
            finding.related = *other.where;
        }
        if (splits_warp) finding.severity = Severity::error;
        log_.add(finding);
    }

    void report_exit(const Block& block, const Warp& warp, const SourceLine& where) {
        if (const auto mismatch = mismatches_.find(block.slot); mismatch != mismatches_.end()) {
            // Some threads have passed more barriers than others, so they were out of step and not just apart.
            if (std::exchange(mismatch->second.severity, Severity::error) != Severity::error)
                log_.add(mismatch->second);
            return;
        }
        if (log_.repeat(divergence, Severity::warning, where, {}, "exit", 1)) return;
        const unsigned lane = first_lane(warp.present & ~warp.alive);
        log_.add({.cause = Cause::left_before_barrier, .subject = subject_of(warp, lane), .where = where}, "exit");
    }

    FindingLog& log_;
    std::map<std::uint32_t, Finding> mismatches_;  ///< The first in each running block, by slot.
};

}  // namespace

std::unique_ptr<Observer> watch_barriers(Machine& machine) { return std::make_unique<Barriers>(machine.log); }

}  // namespace kgrade::emulator
