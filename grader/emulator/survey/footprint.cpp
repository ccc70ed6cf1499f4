#include "emulator/survey/footprint.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emulator/program/lanes.hpp"

namespace kgrade::emulator {
namespace {

constexpr SectorMask last_sector = 1U << (sectors_per_line - 1);

double weight_of(unsigned sectors, const std::array<float, sectors_per_line>& weights) {
    double sum = 0;
    for (const unsigned sector : EachLane{sectors}) sum += weights[sector];
    return sum;
}

std::size_t reuse_class(double lines_between) {
    std::size_t place = 0;
    for (double reach = lines_of_first_reuse; lines_between > reach && place + 1 < Rereads{}.size(); reach *= 2)
        ++place;
    return place;
}

}  // namespace

/// Marks the latest read of each line, in a Fenwick tree, so the marks after a read count the lines read since.
class BlockFootprint::ReadOrder {
public:
    explicit ReadOrder(std::size_t touches) : sums_(touches + 1) {}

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
    ReadOrder order(touches.size());
    std::uint32_t number = 0;
    for (const LineTouch& touch : touches) {
        ++number;
        Line& line = lines_[touch.line];
        const auto kind = static_cast<std::size_t>(touch.kind);
        if (touch.kind == BufferUse::Kind::read) count_rereads(touch, number, line, order);
        const unsigned fresh = touch.sectors & ~line.sectors[kind];
        if (fresh == 0) continue;

        const Region* region = memory.nearest(touch.line * cache_line_bytes);
        if (region != nullptr) line.buffer = region->start;
        BufferUse& use = uses[{line.buffer, touch.kind}];
        use.kind = touch.kind;
        use.buffer_bytes = region == nullptr ? 0 : static_cast<double>(region->buffer.bytes);
        const double sectors = static_cast<double>(touch.weight) * std::popcount(fresh);
        use.sectors += sectors;
        if (line.sectors[kind] == 0) use.lines += touch.weight;
        line.sectors[kind] |= fresh;
        for (const unsigned sector : EachLane{fresh}) line.weights[sector] = touch.weight;

        if (touch.kind != BufferUse::Kind::read) continue;
        Workload& workload = workloads[touch.source_line];
        workload.first_sectors += sectors;
        workload.first_lines += touch.weight;
    }
}

void BlockFootprint::count_rereads(const LineTouch& touch, std::uint32_t number, Line& line, ReadOrder& order) {
    // Rounds of a loop that were left out lie between two reads that have a jump between them.
    const double stretch = line.jumps == touch.jumps ? 1 : touch.innermost_weight;
    std::uint32_t earlier = 0;
    std::size_t place = 0;
    for (const unsigned sector : EachLane{touch.sectors}) {
        const std::uint32_t read_at = std::exchange(line.sector_read_at[sector], number);
        if (read_at == 0) continue;
        if (std::exchange(earlier, read_at) != read_at) place = reuse_class(stretch * order.marks_after(read_at));
        rereads[touch.passes_l1_by ? rereads.size() - 1 : place] += touch.weight;
    }
    if (line.read_at != 0) order.add(line.read_at, -1);
    order.add(number, 1);
    line.read_at = number;
    line.jumps = touch.jumps;
}

SectorMask BlockFootprint::sectors_in(std::uint64_t line, std::size_t kind) const {
    const auto found = lines_.find(line);
    return found == lines_.end() ? 0 : found->second.sectors[kind];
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

std::map<UseKey, double> BlockFootprint::run_starts(const BlockFootprint& before) const {
    std::map<UseKey, double> shares;
    for (const auto& [number, line] : lines_) {
        for (std::size_t kind = 0; kind < kinds; ++kind) {
            if (line.sectors[kind] == 0) continue;
            unsigned following = (line.sectors[kind] | before.sectors_in(number, kind)) << 1U;
            if (((sectors_in(number - 1, kind) | before.sectors_in(number - 1, kind)) & last_sector) != 0)
                following |= 1U;
            const UseKey key{line.buffer, static_cast<BufferUse::Kind>(kind)};
            shares[key] += weight_of(line.sectors[kind] & ~following, line.weights) / uses.at(key).sectors;
        }
    }
    return shares;
}

}  // namespace kgrade::emulator
