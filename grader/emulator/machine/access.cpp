#include "emulator/machine/access.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/checks/bounds.hpp"

namespace kgrade::emulator {
namespace {

// What a request costs beside a plain instruction, so that the limit on work is roughly one on time.
constexpr std::uint64_t work_per_page = 4;
constexpr std::uint64_t lanes_per_work = 2;
/// A kernel that keeps missing its buffers has made its point.
constexpr std::uint64_t most_refused_requests = 20'000;

/// With few lanes a loop over just those beats a vectorised one over all.
bool is_sparse(LaneMask lanes) {
    lanes &= lanes - 1;
    return (lanes & (lanes - 1)) == 0;
}

bool in_window(Address address, Address window) { return address - window + (Address{1} << 38) < Address{1} << 39; }

UnsetKind source_kind(const Region& region) {
    if (region.kind == Region::Kind::shared) return UnsetKind::shared;
    if (region.kind == Region::Kind::stack) return UnsetKind::local;
    return region.is_output() ? UnsetKind::output : UnsetKind::scratch;
}

bool is_unknowable(const Access& access) {
    return access.request.warp.grid.machine.work_skipped && !access.region->read_only() &&
           access.region->kind <= Region::Kind::variable;
}

void load_word(const Access& access, unsigned word, RowId row) {
    Warp& warp = access.request.warp;
    const Page& page = *access.page;
    const std::byte* bytes = page.bytes.data() + 4 * word;
    Row& values = warp.rows[row];
    if (access.request.bytes < 4) {
        for (const unsigned lane : EachLane{access.lanes}) {
            values[lane] = 0;
            std::memcpy(&values[lane], bytes + access.offsets[lane], access.request.bytes);
        }
    } else if (access.lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) std::memcpy(&values[lane], bytes + access.offsets[lane], 4);
    } else {
        for (const unsigned lane : EachLane{access.lanes}) std::memcpy(&values[lane], bytes + access.offsets[lane], 4);
    }
    warp.states[row].unset &= ~access.lanes;
    if (page.marks.empty()) return;
    if (is_unknowable(access)) {
        for (const unsigned lane : EachLane{access.lanes}) warp.mark_unset(row, lane, unknowable);
        return;
    }
    Origin any = is_set;
    const Origin* marks = page.marks.data() + word;
    for (const unsigned lane : EachLane{access.lanes}) any |= marks[access.offsets[lane] / 4];
    if (any == is_set) return;
    for (const unsigned lane : EachLane{access.lanes}) {
        const Origin mark = marks[access.offsets[lane] / 4];
        if (mark == is_set) continue;
        warp.mark_unset(row, lane,
                        mark != never_written ? mark : origin_at(access, lane, access.offsets[lane] + 4 * word));
    }
}

void store_word(const Access& access, unsigned word, RowId row) {
    Warp& warp = access.request.warp;
    std::byte* bytes = access.page->bytes.data() + 4 * word;
    Origin* marks = access.page->marks.data() + word;
    const Row& values = warp.rows[row];
    const LaneMask unset = warp.states[row].unset;
    const bool whole = access.request.bytes >= 4;
    for (const unsigned lane : EachLane{access.lanes}) {
        const std::uint32_t offset = access.offsets[lane];
        if (whole) {
            std::memcpy(bytes + offset, &values[lane], 4);
        } else {
            std::memcpy(bytes + offset, &values[lane], access.request.bytes);
        }
        if ((unset & lane_bit(lane)) == 0) {
            marks[offset / 4] = is_set;
        } else if (whole || marks[offset / 4] != is_set) {
            marks[offset / 4] = warp.origin({row, Operand::word}, lane, access.request.instruction);
            warp.grid.notify(&Observer::unset_stored, access, lane, word, marks[offset / 4]);
        }
    }
}

}  // namespace

Request make_request(Warp& warp, const Instruction& instruction, AccessKind kind, LaneMask lanes, Operand base,
                     std::uint64_t offset, Space space, unsigned bytes) {
    if (const LaneMask unset = warp.unset(base) & lanes; unset != 0) {
        warp.grid.use_unset(warp, instruction, base, unset, Use::address);
    }
    Row low = warp.rows[base.row];
    Row high = warp.rows[base.high().row];
    const auto offset_low = static_cast<std::uint32_t>(offset);
    const auto offset_high = static_cast<std::uint32_t>(offset >> 32);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        low[lane] += offset_low;
        high[lane] += offset_high + (low[lane] < offset_low ? 1 : 0);
    }
    if (space == Space::shared) high.fill(shared_window >> 32);
    if (space == Space::local) high.fill(local_window >> 32);
    return {warp, instruction, kind, bytes, lanes, low, high};
}

AccessWalk::AccessWalk(Request& request, std::span<const RowId> values)
    : access{.request = request, .values = values}, request_(request), remaining_(request.lanes) {
    Grid& grid = request.warp.grid;
    grid.work += std::popcount(request.lanes) * ((request.bytes + 3) / 4) / lanes_per_work;
    grid.notify(&Observer::requested, request);
    const Space space = request.instruction.space;
    if (request.warp.stack && (space == Space::local || space == Space::generic)) translate_local();
}

/// All threads see their stacks at the same addresses.
void AccessWalk::translate_local() {
    const Warp& warp = request_.warp;
    for (const unsigned lane : EachLane{remaining_}) {
        if (!in_window(request_.address(lane), local_window)) continue;
        const std::uint64_t offset = request_.address(lane) - local_window - stack_base;
        if (offset >= warp.stack_top[lane] || offset + request_.bytes > warp.stack_top[lane]) {
            refuse(warp.stack.get(), lane_bit(lane));
        } else {
            request_.low[lane] = offset + lane * warp.grid.program.stack_bytes;
        }
    }
}

Region* AccessWalk::region_near(Address address) {
    Warp& warp = request_.warp;
    if (in_window(address, shared_window)) {
        auto& shared = warp.block.shared;
        if (shared.empty()) return nullptr;
        const std::size_t number = (static_cast<std::uint32_t>(address) + shared_spacing / 2) / shared_spacing;
        return &shared[std::clamp<std::size_t>(number, 1, shared.size()) - 1];
    }
    if (in_window(address, local_window)) return warp.stack.get();
    if (in_window(address, parameter_window)) return &warp.grid.parameters;
    Region*& recent = warp.grid.recent_regions[warp.pc_of(request_.instruction)];
    if (recent == nullptr || !recent->holds(address, 1)) recent = warp.grid.memory.nearest(address);
    return recent;
}

void AccessWalk::refuse(const Region* region, LaneMask lanes) {
    if (refused == 0 && ++request_.warp.grid.refused_requests > most_refused_requests) throw Halt{};
    refused |= lanes;
    remaining_ &= ~lanes;
    report_refusal(request_, region, lanes);
}

bool AccessWalk::next() {
    const std::uint32_t bytes = request_.bytes;
    Grid& grid = request_.warp.grid;
    while (remaining_ != 0) {
        const unsigned first = first_lane(remaining_);
        const Address address = request_.address(first);
        Region* region = region_near(address);
        grid.work += work_per_page;
        if (region == nullptr || !region->holds(address, bytes) || (address & (bytes - 1)) != 0 ||
            (request_.kind != AccessKind::load && region->read_only())) {
            refuse(region, lane_bit(first));
            continue;
        }
        Page& page = region->page_at(address - region->start);
        const Address base = region->start + page.offset;
        const std::uint32_t last = page.size - bytes;
        LaneMask inside = 0;
        if (is_sparse(remaining_) || scattered_) {
            for (const unsigned lane : EachLane{remaining_}) {
                const std::uint64_t offset = request_.address(lane) - base;
                if (offset > last || (offset & (bytes - 1)) != 0) break;
                access.offsets[lane] = offset;
                inside |= lane_bit(lane);
            }
        } else {
            const auto base_low = static_cast<std::uint32_t>(base);
            const auto base_high = static_cast<std::uint32_t>(base >> 32);
            Row offsets;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                const std::uint32_t low = request_.low[lane];
                offsets[lane] = low - base_low;
                const std::uint32_t stray = (request_.high[lane] - base_high - (low < base_low ? 1 : 0)) |
                                            (offsets[lane] & (bytes - 1)) | (offsets[lane] > last ? 1 : 0);
                inside |= lane_bits[lane] & (stray == 0 ? all_lanes : 0);
            }
            access.offsets = offsets;
        }
        access.region = region;
        access.page = &page;
        access.lanes = inside & remaining_;
        remaining_ &= ~inside;
        scattered_ = is_sparse(access.lanes);
        grid.notify(&Observer::accessing, access);
        return true;
    }
    return false;
}

Origin origin_at(const Access& access, unsigned lane, std::uint32_t offset) {
    if (access.page->marks.empty()) return is_set;
    if (is_unknowable(access)) return unknowable;
    const Origin mark = access.page->marks[offset / 4];
    if (mark != never_written) return mark;
    Warp& warp = access.request.warp;
    return warp.grid.origin(source_kind(*access.region), warp.where(access.request.instruction, lane), access.region);
}

void load(Request& request, std::span<const RowId> rows) {
    AccessWalk walk(request);
    while (walk.next()) {
        for (unsigned word = 0; word < rows.size(); ++word) load_word(walk.access, word, rows[word]);
    }
    for (const unsigned lane : EachLane{walk.refused}) {
        for (const RowId row : rows) request.warp.write({row, Operand::word}, lane, 0, unknowable);
    }
}

void store(Request& request, std::span<const RowId> rows) {
    for (AccessWalk walk(request, rows); walk.next();) {
        for (unsigned word = 0; word < rows.size(); ++word) store_word(walk.access, word, rows[word]);
        if (walk.access.region->kind != Region::Kind::stack) ++request.warp.grid.progress;
    }
}

}  // namespace kgrade::emulator
