#include "emulator/survey/warp_clock.hpp"

#include <algorithm>

namespace kgrade::emulator {
namespace {

// In cycles. That of a global load only decides what overlaps with what: its waits are counted as trips, which the
// model prices.
constexpr double usual_load_latency = 500;
constexpr double on_chip_latency = 24;
constexpr double branch_latency = 12;
constexpr double barrier_latency = 20;
constexpr double cycles_to_issue_access = 3;

/// ptxas takes so many if it can use them.
constexpr int least_registers = 32;
/// The other free registers hold the loads' addresses, or values that have arrived.
constexpr double share_of_free_registers = 0.65;
constexpr double fewest_words_in_flight = 4;
constexpr double fewest_words_on_chip = 12;
/// A thread has only seven predicates, so a load under one counts for this many words.
constexpr std::size_t words_of_predicated_load = 2;

}  // namespace

double usual_cycles(const CriticalPath& path) { return path.load_waits * usual_load_latency + path.cycles; }

void WarpClock::Arrival::include(const Arrival& other) {
    ready = std::max(ready, other.ready);
    if (other.loaded <= loaded) return;
    loaded = other.loaded;
    load = other.load;
}

WarpClock::WarpClock(const Dataflow& flow, const Assembly& assembly, int registers)
    : flow_(flow), assembly_(assembly), registers_(std::max(registers, least_registers)), rows_(flow.program.rows) {}

CriticalPath WarpClock::advance(Pc pc, Space space) {
    const Assembled& assembled = assembly_[pc];
    const Purpose purpose = flow_.purpose(pc);
    Arrival start{.ready = region_start_};
    for (const RowId row : flow_.reads(pc)) start.include(rows_[row]);
    if (purpose == Purpose::copy_wait || purpose == Purpose::mbarrier) start.include(wait_for_copies(pc));

    latest_start_ = std::max(now_, start.ready);
    Arrival result = start;
    result.ready += assembled.latency;
    const bool is_issued = assembled.cost.instructions > 0 || assembled.predicated;
    switch (purpose) {
        case Purpose::load:
        case Purpose::matrix_load:
            if (space != Space::constant || assembled.bytes != 0) result = start_load(pc, space, start);
            break;
        case Purpose::atomic: result = start_load(pc, space, start); [[fallthrough]];
        case Purpose::store:
        case Purpose::matrix_store: window_of(space).latest_store.include(start); break;
        case Purpose::copy: {
            const double back = std::max(start.ready, now_) + usual_load_latency;
            open_copies_ = {.ready = back, .loaded = back, .load = pc};
            break;
        }
        case Purpose::copy_commit: copy_groups_.push_back(open_copies_); break;
        default: break;
    }
    for (const RowId row : flow_.writes(pc)) rows_[row] = result;

    const double before = now_;
    double waited = 0;
    if (is_issued) {
        waited = std::max(start.loaded - now_, 0.0);
        if (waited > 0) awaited_ = start.load;
        now_ = std::max(now_, start.ready);
        now_ += assembled.bytes != 0 ? cycles_to_issue_access / assembled.rounds_served
                                     : assembled.cost.instructions + assembled.cost.logic;
    }
    if (purpose == Purpose::loop_end) ++rounds_in_region_;
    const bool ends_region =
        purpose == Purpose::loop_end ? rounds_in_region_ >= assembled.unrolling : assembled.ends_region;
    if (ends_region) {
        now_ += purpose == Purpose::barrier ? barrier_latency : branch_latency;
        region_start_ = now_;
        rounds_in_region_ = 0;
    }
    return {.load_waits = waited / usual_load_latency, .cycles = now_ - before - waited};
}

unsigned WarpClock::turn() const {
    return static_cast<unsigned>(std::max(latest_start_ - phase_start_, 0.0) / usual_load_latency);
}

WarpClock::Arrival WarpClock::start_load(Pc pc, Space space, Arrival start) {
    Window& window = window_of(space);
    const Instruction& in = flow_.at(pc);
    if (space != Space::constant && !assembly_[pc].reads_only) start.include(window.latest_store);

    const std::size_t words = std::max(in.rows.size(), assembly_[pc].predicated ? words_of_predicated_load : 1);
    const double free_registers = registers_ - assembly_[pc].busy_registers;
    const double words_of_fewest_loads =
        fewest_words_in_flight * (assembly_[pc].predicated ? words_of_predicated_load : 1);
    const double fewest = space == Space::global ? words_of_fewest_loads : fewest_words_on_chip;
    const auto room = static_cast<std::size_t>(std::max(share_of_free_registers * free_registers, fewest));
    while (!window.words.empty() && window.words.size() + words > room) {
        start.include(window.words.front());
        window.words.pop_front();
    }
    latest_start_ = start.ready;
    if (space == Space::global) {
        start.ready += usual_load_latency;
        start.loaded = start.ready;
        start.load = pc;
    } else {
        start.ready += on_chip_latency;
    }
    window.words.insert(window.words.end(), words, start);
    return start;
}

WarpClock::Arrival WarpClock::wait_for_copies(Pc pc) {
    const ptx::Statement& statement = *flow_.at(pc).statement;
    if (flow_.purpose(pc) == Purpose::mbarrier && flow_.at(pc).d.kind != Operand::predicate) return {};
    if (!has_modifier(flow_.at(pc), "wait_group")) {
        copy_groups_.clear();
        return open_copies_;
    }
    Arrival landed;
    for (; copy_groups_.size() > statement.operands.at(0).value; copy_groups_.pop_front()) {
        landed.include(copy_groups_.front());
    }
    return landed;
}

}  // namespace kgrade::emulator
