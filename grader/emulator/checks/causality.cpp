#include "emulator/checks/causality.hpp"

#include <algorithm>

namespace kgrade::emulator {
namespace {

using Entries = std::vector<std::pair<std::uint64_t, Time>>;

constexpr unsigned whole_block = warp_size;
/// What one more remembered signal counts for, so that the limit on effort bounds memory too.
constexpr std::uint64_t effort_per_signal = 64;

std::uint64_t key_of(std::uint32_t block, unsigned warp) { return std::uint64_t{block} << 8 | warp; }

}  // namespace

void Causality::begin_launch() {
    launch_start_ = ++now_;
    signals_.clear();
}

void Causality::begin_block(const Block& block) {
    if (blocks_.size() <= block.slot) blocks_.resize(block.slot + 1);
    BlockClock& clock = blocks_[block.slot];
    clock.serial = block.serial;
    clock.barrier = ++now_;
    clock.fenced = false;
    clock.signals.clear();
    // The warps' old times are all in the past, where they do no harm.
    clock.warps.resize(block.warps.size());
    for (WarpClock& warp : clock.warps) warp.known = nullptr;
}

void Causality::open_barrier(const Block& block, unsigned id) {
    BlockClock& clock = blocks_[block.slot];
    const std::uint32_t arrived = block.barriers[id].complete;
    const bool everyone = (block.live_warps & ~arrived) == 0;
    ++now_;
    if (everyone) clock.barrier = now_;
    Knowledge pooled;
    for (const Warp& warp : block.warps) {
        if (everyone) {
            if (const Knowledge& known = clock.warps[warp.number].known) pooled = join(pooled, known);
        } else if ((arrived & lane_bit(warp.number)) != 0) {
            pooled = join(pooled, vouched_by(warp, now_));
        }
    }
    if (!pooled) return;
    for (const unsigned number : EachLane{arrived}) clock.warps[number].known = pooled;
}

void Causality::meet(const Warp& warp, LaneMask lanes) {
    WarpClock& clock = blocks_[warp.block.slot].warps[warp.number];
    ++now_;
    if ((warp.alive & ~lanes) == 0) {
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
    clock.warps[warp.number].fenced = ++now_;
}

Causality::Knowledge Causality::vouched_by(const Warp& warp, Time until) {
    const BlockClock& clock = blocks_[warp.block.slot];
    const Entries own{{key_of(clock.serial, warp.number), until}, {key_of(clock.serial, whole_block), clock.barrier}};
    return join(clock.warps[warp.number].known, std::make_shared<const Entries>(own));
}

std::map<Address, Causality::Knowledge>& Causality::signals_at(const Warp& warp, Address object) {
    return in_device_range(object) ? signals_ : blocks_[warp.block.slot].signals;
}

/// A fence anywhere in the block will do: textbooks put it now before a barrier and now after.
void Causality::signal(const Warp& warp, Address object, bool releasing) {
    const BlockClock& clock = blocks_[warp.block.slot];
    if ((!releasing && !clock.fenced) || overwhelmed()) return;
    Knowledge& carried = signals_at(warp, object)[object];
    if (!carried) effort_ += effort_per_signal;
    carried = join(carried, vouched_by(warp, releasing ? ++now_ : clock.warps[warp.number].fenced));
}

void Causality::observe(const Warp& warp, Address object) {
    const auto& signals = signals_at(warp, object);
    if (const auto carried = signals.find(object); carried != signals.end()) {
        Knowledge& known = blocks_[warp.block.slot].warps[warp.number].known;
        known = join(known, carried->second);
    }
}

bool Causality::covers(const Knowledge& known, const Moment& moment) {
    const auto covered_by = [&](unsigned warp) {
        const std::uint64_t key = key_of(moment.block, warp);
        const auto entry = std::lower_bound(known->begin(), known->end(), std::pair(key, Time{0}));
        return entry != known->end() && entry->first == key && moment.time < entry->second;
    };
    return covered_by(whole_block) || covered_by(moment.thread / warp_size);
}

/// Gives back one of the two where it can, so that joining them again is free.
Causality::Knowledge Causality::join(const Knowledge& a, const Knowledge& b) {
    if (!a || a == b) return b;
    if (!b || overwhelmed()) return a;
    effort_ += a->size() + b->size();
    Entries both(a->size() + b->size());
    std::merge(a->begin(), a->end(), b->begin(), b->end(), both.begin());
    // Of two entries with one key the later time sorts last, and stays.
    const auto same_key = [](const auto& x, const auto& y) { return x.first == y.first; };
    both.erase(both.begin(), std::unique(both.rbegin(), both.rend(), same_key).base());
    if (both == *b) return b;
    return both == *a ? a : std::make_shared<const Entries>(std::move(both));
}

}  // namespace kgrade::emulator
