#include "emulator/checks/causality.hpp"

#include <algorithm>
#include <array>

namespace kgrade::emulator {
namespace {

/// In place of a warp's number.
constexpr unsigned all_warps = most_warps_per_block;
/// What one more remembered signal counts for, so that the limit on effort bounds memory too.
constexpr std::uint64_t effort_per_signal = 64;

std::uint64_t key_of(std::uint32_t block, unsigned warp) { return join_words(warp, block); }

}  // namespace

void Causality::begin_launch() {
    phase_start_ = tick();
    signals_.clear();
}

void Causality::begin_block(const Block& block) {
    if (blocks_.size() <= block.slot) blocks_.resize(block.slot + 1);
    BlockClock& clock = blocks_[block.slot];
    clock.serial = block.serial;
    clock.barrier = tick();
    clock.fenced = false;
    clock.signals.clear();
    // The warps' old times are all in the past, where they do no harm.
    clock.warps.resize(block.warps.size());
    for (WarpClock& warp : clock.warps) warp.known = nullptr;
}

void Causality::open_barrier(const Block& block, unsigned id) {
    BlockClock& clock = blocks_[block.slot];
    const WarpMask arrived = block.barriers[id].complete;
    const bool everyone = has_all(arrived, block.live_warps);
    tick();
    if (everyone) clock.barrier = now_;

    // After a barrier of the entire block, `clock.barrier` already covers what its own warps did.
    Knowledge pooled;
    for (const Warp& warp : block.warps) {
        if (everyone) {
            const Knowledge& known = clock.warps[warp.number].known;
            if (known) pooled = join(pooled, known);
        } else if (has_lane(arrived, warp.number)) {
            pooled = join(pooled, vouched_by(warp, now_));
        }
    }
    if (!pooled) return;
    for (const unsigned number : EachLane{arrived}) clock.warps[number].known = pooled;
}

void Causality::meet(const Warp& warp, LaneMask lanes) {
    WarpClock& clock = blocks_[warp.block.slot].warps[warp.number];
    tick();
    if (has_all(lanes, warp.alive)) {
        clock.met = now_;
        return;
    }
    clock.lanes_met.resize(warp_size);
    std::array<Time, warp_size> pooled{};
    for (const unsigned lane : EachLane{lanes}) {
        for (unsigned other = 0; other < warp_size; ++other) {
            pooled[other] = std::max(pooled[other], clock.lanes_met[lane][other]);
        }
        pooled[lane] = now_;
    }
    for (const unsigned lane : EachLane{lanes}) clock.lanes_met[lane] = pooled;
}

void Causality::fence(const Warp& warp) {
    BlockClock& clock = blocks_[warp.block.slot];
    clock.fenced = true;
    clock.warps[warp.number].fenced = tick();
}

Causality::Knowledge Causality::vouched_by(const Warp& warp, Time until) {
    const BlockClock& clock = blocks_[warp.block.slot];
    const Entries own{{key_of(clock.serial, warp.number), until}, {key_of(clock.serial, all_warps), clock.barrier}};
    return join(clock.warps[warp.number].known, std::make_shared<const Entries>(own));
}

std::map<Address, Causality::Knowledge>& Causality::signals_at(const Warp& warp, Address object) {
    return in_device_range(object) ? signals_ : blocks_[warp.block.slot].signals;
}

/// A fence anywhere in the block will do: textbooks put it now before a barrier and now after.
void Causality::signal(const Warp& warp, Address object, Ordering ordering) {
    const bool releasing = ordering == Ordering::releasing;
    const BlockClock& clock = blocks_[warp.block.slot];
    if ((!releasing && !clock.fenced) || overwhelmed()) return;
    Knowledge& carried = signals_at(warp, object)[object];
    if (!carried) effort_ += effort_per_signal;
    const Time until = releasing ? tick() : clock.warps[warp.number].fenced;
    carried = join(carried, vouched_by(warp, until));
}

void Causality::observe(const Warp& warp, Address object) {
    const auto& signals = signals_at(warp, object);
    const auto carried = signals.find(object);
    if (carried == signals.end()) return;
    Knowledge& known = blocks_[warp.block.slot].warps[warp.number].known;
    known = join(known, carried->second);
}

bool Causality::covers(const Knowledge& known, const Moment& moment) {
    const auto covered_by = [&](unsigned warp) {
        const std::uint64_t key = key_of(moment.block, warp);
        const auto entry = std::lower_bound(known->begin(), known->end(), std::pair(key, Time{0}));
        return entry != known->end() && entry->first == key && moment.time < entry->second;
    };
    return covered_by(all_warps) || covered_by(moment.thread / warp_size);
}

/// Gives back one of the two where it can, so that joining them again is free.
Causality::Knowledge Causality::join(const Knowledge& a, const Knowledge& b) {
    if (!a || a == b) return b;
    if (!b || overwhelmed()) return a;
    effort_ += a->size() + b->size();
    Entries merged(a->size() + b->size());
    std::merge(a->begin(), a->end(), b->begin(), b->end(), merged.begin());
    // Of two entries with one key the later time sorts last, so going backwards keeps that one.
    const auto same_key = [](const auto& x, const auto& y) { return x.first == y.first; };
    const auto first_kept = std::unique(merged.rbegin(), merged.rend(), same_key).base();
    merged.erase(merged.begin(), first_kept);

    if (merged == *b) return b;
    if (merged == *a) return a;
    return std::make_shared<const Entries>(std::move(merged));
}

}  // namespace kgrade::emulator
