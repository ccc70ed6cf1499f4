#include "emulator/survey/footprint.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emulator/machine/grid.hpp"

namespace kgrade::emulator {
namespace {

double weight_of(unsigned sectors, const std::array<float, sectors_per_line>& weights) {
    double sum = 0;
    for (const unsigned sector : EachLane{sectors}) sum += weights[sector];
    return sum;
}

/// The turns in which a block reads sectors that are new to it. They must be added in their order.
class WaitsByBuffer {
public:
    void add(const LineTouch& touch, Address buffer) {
        all_.add(touch);
        of_buffer_[buffer].add(touch);
    }

    [[nodiscard]] double share_of(Address buffer) const {
        return std::min(of_buffer_.at(buffer).count / all_.count, 1.0);
    }

private:
    struct Turns {
        std::uint64_t latest = UINT64_MAX;
        double count = 0;

        void add(const LineTouch& touch) {
            if (std::exchange(latest, touch.turn) != touch.turn) count += touch.weight;
        }
    };

    Turns all_;
    std::map<Address, Turns> of_buffer_;
};

}  // namespace

void ReuseCounts::add(Reuse reuse) {
    const auto place = std::bit_width(static_cast<std::uint64_t>(reuse.lines_between) / lines_of_first_class);
    Reuse& sum = sums_[std::min<std::size_t>(place, sums_.size() - 1)];
    sum.lines_between += reuse.lines_between * reuse.sectors;
    sum.sectors += reuse.sectors;
}

void ReuseCounts::add(const ReuseCounts& other, double times) {
    for (const Reuse& reuse : other.classes()) add({reuse.lines_between, times * reuse.sectors});
}

std::vector<Reuse> ReuseCounts::classes() const {
    std::vector<Reuse> all;
    for (const Reuse& sum : sums_) {
        if (sum.sectors > 0) all.push_back({sum.lines_between / sum.sectors, sum.sectors});
    }
    return all;
}

/// Marks the latest touch of each line, in a Fenwick tree, so the marks after a touch count the lines touched since.
class BlockFootprint::TouchOrder {
public:
    explicit TouchOrder(std::size_t touches) : sums_(touches + 1) {}

    void add(std::uint32_t number, int marks) {
        total_ += marks;
        for (; number < sums_.size(); number += number & -number) sums_[number] += marks;
    }

    [[nodiscard]] int marks_after(std::uint32_t number) const {
        int after = total_;
        for (; number > 0; number &= number - 1) after -= sums_[number];
        return after;
    }

private:
    std::vector<int> sums_;
    int total_ = 0;
};

BlockFootprint::BlockFootprint(std::vector<LineTouch> touches, Memory& memory,
                               std::map<std::uint32_t, Workload>& workloads) {
    std::ranges::stable_sort(touches, {}, &LineTouch::turn);
    TouchOrder order(touches.size());
    struct Batch {
        std::uint64_t turn = UINT64_MAX;
        bool is_cold = false;
    };
    std::array<Batch, most_warps_per_block> batches;
    std::uint32_t number = 0;
    std::uint64_t turn = 0;
    WaitsByBuffer waits;
    for (const LineTouch& touch : touches) {
        if (std::exchange(turn, touch.turn) != touch.turn) turn_began_at_ = number + 1;
        Line& line = lines_[touch.line];
        const unsigned fresh = touch.sectors & ~line.sectors[static_cast<std::size_t>(touch.kind)];
        if (touch.kind != BufferUse::Kind::update) count_reuse(touch, ++number, line, order);
        if (fresh != 0) count_new_sectors(touch, line, memory);
        if (touch.kind != BufferUse::Kind::read) continue;

        Workload& workload = workloads[touch.source_line];
        if (fresh != 0) {
            workload.first_sectors += static_cast<double>(touch.weight) * std::popcount(fresh);
            workload.first_lines += touch.weight;
            line.arrival = touch.turn;
            waits.add(touch, line.buffer);
        }
        if (touch.passes_l1_by)
            workload.uncached_sectors += static_cast<double>(touch.weight) * std::popcount(touch.sectors & ~fresh);

        Batch& batch = batches[touch.warp];
        if (batch.turn != touch.turn) {
            batch = {touch.turn};
            workload.load_batches += touch.weight;
        }
        // A line that another warp has only just asked for takes as long.
        if (line.arrival == touch.turn && !std::exchange(batch.is_cold, true)) workload.cold_batches += touch.weight;
    }
    for (auto& [key, use] : uses) {
        if (use.kind == BufferUse::Kind::read) use.share_of_waits = waits.share_of(key.first);
    }
}

void BlockFootprint::count_new_sectors(const LineTouch& touch, Line& line, Memory& memory) {
    const Region* region = memory.nearest(touch.line * cache_line_bytes);
    if (region != nullptr) line.buffer = region->start;
    BufferUse& use = uses[{line.buffer, touch.kind}];
    use.kind = touch.kind;
    use.buffer_bytes = region == nullptr ? 0 : static_cast<double>(region->buffer.bytes);

    SectorMask& known = line.sectors[static_cast<std::size_t>(touch.kind)];
    if (known == 0) use.lines += touch.weight;
    for (const unsigned sector : EachLane{static_cast<LaneMask>(touch.sectors & ~known)}) {
        use.sectors += touch.weight;
        line.weights[sector] = touch.weight;
        line.turns[sector] = touch.turn;
    }
    known |= touch.sectors;
}

void BlockFootprint::count_reuse(const LineTouch& touch, std::uint32_t number, Line& line, TouchOrder& order) {
    // Rounds of a loop that were left out lie between two touches that have a jump between them.
    const double stretch = line.jumps == touch.jumps ? 1 : touch.innermost_weight;
    const SectorMask known = line.sectors[static_cast<std::size_t>(touch.kind)];
    ReuseCounts* counts = (known & touch.sectors) == 0 ? nullptr : &reuse[{line.buffer, touch.kind}];
    std::uint32_t earlier = 0;
    double between = 0;
    for (const unsigned sector : EachLane{touch.sectors}) {
        const std::uint32_t touched_at = std::exchange(line.sector_touched_at[sector], number);
        if (!has_lane(known, sector)) continue;
        // A sector that is still on its way cannot be pushed out.
        if (std::exchange(earlier, touched_at) != touched_at) {
            between = touched_at >= turn_began_at_ ? 0 : stretch * order.marks_after(touched_at);
        }
        counts->add({between, touch.weight});
    }
    if (line.touched_at != 0) order.add(line.touched_at, -1);
    order.add(number, 1);
    line.touched_at = number;
    line.jumps = touch.jumps;
}

SectorMask BlockFootprint::sectors_in(std::uint64_t line, std::size_t kind) const {
    const auto found = lines_.find(line);
    return found == lines_.end() ? 0 : found->second.sectors[kind];
}

bool BlockFootprint::has_in_turn(std::uint64_t sector, std::size_t kind, std::uint64_t turn) const {
    const auto found = lines_.find(sector / sectors_per_line);
    const unsigned place = sector % sectors_per_line;
    return found != lines_.end() && has_lane(found->second.sectors[kind], place) && found->second.turns[place] == turn;
}

std::map<UseKey, double> BlockFootprint::take_overlap(const BlockFootprint& earlier) {
    std::map<UseKey, double> shares;
    for (auto& [number, line] : lines_) {
        for (std::size_t kind = 0; kind < kinds; ++kind) {
            if (line.sectors[kind] == 0) continue;
            const SectorMask common = line.sectors[kind] & earlier.sectors_in(number, kind);
            if (common == 0) continue;
            line.sectors[kind] &= ~common;
            const UseKey key{line.buffer, static_cast<BufferUse::Kind>(kind)};
            shares[key] += weight_of(common, line.weights) / uses.at(key).sectors;
        }
    }
    return shares;
}

std::map<UseKey, Address> BlockFootprint::lowest_addresses() const {
    std::map<UseKey, Address> lowest;
    for (const auto& [number, line] : lines_) {
        for (std::size_t kind = 0; kind < kinds; ++kind) {
            if (line.sectors[kind] == 0) continue;
            const Address address = number * cache_line_bytes;
            Address& known =
                lowest.try_emplace({line.buffer, static_cast<BufferUse::Kind>(kind)}, address).first->second;
            known = std::min(known, address);
        }
    }
    return lowest;
}

std::map<UseKey, double> BlockFootprint::run_starts(const BlockFootprint& before) const {
    std::map<UseKey, double> shares;
    for (const auto& [number, line] : lines_) {
        for (std::size_t kind = 0; kind < kinds; ++kind) {
            for (const unsigned place : EachLane{line.sectors[kind]}) {
                const std::uint64_t previous = number * sectors_per_line + place - 1;
                // Device memory is read two sectors at a time.
                const bool is_second_of_pair = place % 2 == 1 && has_lane(line.sectors[kind], place - 1);
                const bool follows_block =
                    has_lane(before.sectors_in(previous / sectors_per_line, kind), previous % sectors_per_line);
                // L2 gathers what is written to a line.
                const bool is_gathered = kind != static_cast<std::size_t>(BufferUse::Kind::read) && place > 0 &&
                                         has_lane(line.sectors[kind], place - 1);
                if (is_second_of_pair || is_gathered || follows_block || has_in_turn(previous, kind, line.turns[place]))
                    continue;
                const UseKey key{line.buffer, static_cast<BufferUse::Kind>(kind)};
                shares[key] += line.weights[place] / uses.at(key).sectors;
            }
        }
    }
    return shares;
}

}  // namespace kgrade::emulator
