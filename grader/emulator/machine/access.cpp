#include "emulator/machine/access.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "emulator/machine/refusals.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t work_per_page = 4;
constexpr std::uint64_t words_per_work = 2;
/// A kernel that keeps missing its buffers has made its point.
constexpr std::uint64_t most_refused_requests = 20'000;

/// With up to two lanes, a loop over just those beats a vectorised one over all.
bool is_sparse(LaneMask lanes) { return without_first_lane(without_first_lane(lanes)) == 0; }

/// Even a wild index, of either sign, leaves an address closer to its own window than to another.
bool near_window(Address address, Address window) {
    constexpr Address reach = Address{1} << 38;
    return address - (window - reach) < 2 * reach;
}

/// `bytes` is a power of two.
constexpr Word misalignment(Word address, Word bytes) { return address & (bytes - 1); }

UnsetKind unset_kind_in(const Region& region) {
    if (region.kind == Region::Kind::shared) return UnsetKind::shared;
    if (region.kind == Region::Kind::stack) return UnsetKind::local;
    // What is unset in an in/out array, or in a copy, has come from elsewhere.
    const bool is_as_it_started = region.buffer.role != BufferRole::inout && region.site_of_source == 0;
    return region.is_output() && is_as_it_started ? UnsetKind::output : UnsetKind::scratch;
}

bool is_unknowable(const Access& access) {
    return access.request.warp.grid.machine.work_skipped && !access.region->read_only() && access.region->is_global();
}

void load_values(const Access& access, unsigned word, Row& values) {
    const std::byte* bytes = access.page->bytes.data() + word * word_bytes;
    if (access.request.bytes < word_bytes) {
        for (const unsigned lane : EachLane{access.lanes}) {
            values[lane] = 0;
            std::memcpy(&values[lane], bytes + access.offsets[lane], access.request.bytes);
        }
    } else if (access.lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            std::memcpy(&values[lane], bytes + access.offsets[lane], word_bytes);
        }
    } else {
        for (const unsigned lane : EachLane{access.lanes}) {
            std::memcpy(&values[lane], bytes + access.offsets[lane], word_bytes);
        }
    }
}

void load_marks(const Access& access, unsigned word, RowId row) {
    Warp& warp = access.request.warp;
    warp.states[row].unset &= ~access.lanes;
    if (access.page->marks.empty()) return;
    if (is_unknowable(access)) {
        for (const unsigned lane : EachLane{access.lanes}) warp.mark_unset(row, lane, unknowable);
        return;
    }

    // Nearly always all are set, which a loop with no branch finds sooner.
    const Origin* marks = access.page->marks.data() + word;
    Origin any = is_set;
    for (const unsigned lane : EachLane{access.lanes}) any |= marks[access.offsets[lane] / word_bytes];
    if (any == is_set) return;

    for (const unsigned lane : EachLane{access.lanes}) {
        const Origin mark = origin_at(access, lane, access.offset_of(lane, word));
        if (mark != is_set) warp.mark_unset(row, lane, mark);
    }
}

/// For a word that the compiler added, which some path may use after all. Past the end it is zero. It never counts as
/// unset, since an instruction that picks bytes may be given it, but what is unknowable stays so.
void load_added_word(const Access& access, unsigned word, RowId row) {
    Warp& warp = access.request.warp;
    const Page& page = *access.page;
    Access inside = access;
    for (const unsigned lane : EachLane{access.lanes}) {
        const std::uint32_t offset = access.offsets[lane] + word * word_bytes;
        const bool is_inside = offset + word_bytes <= page.bytes.size();
        if (!is_inside) inside.lanes &= ~lane_bit(lane);
        const bool is_unknown = is_inside && !page.marks.empty() &&
                                (is_unknowable(access) || page.marks[offset / word_bytes] == unknowable);
        warp.write(word_in(row), lane, 0, is_unknown ? unknowable : is_set);
    }
    if (inside.lanes == 0) return;
    load_values(inside, word, warp.rows[row]);
    load_lineage(inside, word, row);
}

void store_word(const Access& access, unsigned word, RowId row) {
    Warp& warp = access.request.warp;
    std::byte* bytes = access.page->bytes.data() + word * word_bytes;
    Origin* marks = access.page->marks.data() + word;
    const Row& values = warp.rows[row];
    const LaneMask unset = warp.states[row].unset;
    const bool fills_word = access.request.bytes >= word_bytes;
    for (const unsigned lane : EachLane{access.lanes}) {
        const std::uint32_t offset = access.offsets[lane];
        if (fills_word) {
            std::memcpy(bytes + offset, &values[lane], word_bytes);
        } else {
            std::memcpy(bytes + offset, &values[lane], access.request.bytes);
        }

        access.page->lineage_at(access.offset_of(lane, word)) = stored_lineage(access, row, lane);

        if (has_lane(unset, lane)) {
            const Origin origin = warp.origin(word_in(row), lane, access.request.instruction);
            access.page->mark(access.offset_of(lane, word), access.request.bytes, origin);
            warp.grid.notify(&Observer::unset_stored, access, lane, word, origin);
        } else if (fills_word) {
            marks[offset / word_bytes] = is_set;
        } else {
            access.page->mark(offset, access.request.bytes, is_set);
        }
    }
}

Region* shared_variable_near(const Block& block, Address address) {
    if (block.shared.empty()) return nullptr;
    // The inverse of `shared_variable_address`, to the nearest.
    const std::size_t number = (low_word(address) + shared_spacing / 2) / shared_spacing;
    return block.shared[std::clamp<std::size_t>(number, 1, block.shared.size()) - 1].get();
}

}  // namespace

Request make_request(Warp& warp, const Instruction& instruction, AccessKind kind, LaneMask lanes, Place place) {
    warp.require_set(instruction, place.base, lanes, Use::address);
    Row low = warp.rows[place.base.row];
    Row high = warp.rows[place.base.high().row];
    const Word offset_low = low_word(place.offset);
    const Word offset_high = high_word(place.offset);
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        low[lane] += offset_low;
        const Word carry = low[lane] < offset_low;
        high[lane] += offset_high + carry;
    }
    if (place.space == Space::shared) high.fill(high_word(shared_window));
    if (place.space == Space::local) high.fill(high_word(local_window));
    return {.warp = warp,
            .instruction = instruction,
            .kind = kind,
            .bytes = place.bytes,
            .lanes = lanes,
            .low = low,
            .high = high};
}

AccessWalk::AccessWalk(Request& request, std::span<const RowId> values)
    : access{.request = request, .values = values},
      request_(request),
      remaining_(request.lanes),
      reach_(reach_in_source(request)) {
    Grid& grid = request.warp.grid;
    grid.work += std::popcount(request.lanes) * words_in(request.bytes) / words_per_work;
    grid.notify(&Observer::requested, request);
    const Space space = request.instruction.space;
    if (request.warp.stack && (space == Space::local || space == Space::generic)) translate_local();
}

/// All threads see their stacks at the same addresses.
void AccessWalk::translate_local() {
    const Warp& warp = request_.warp;
    for (const unsigned lane : EachLane{remaining_}) {
        if (!near_window(request_.address(lane), local_window)) continue;
        if (const std::optional<std::uint32_t> offset = warp.stack_offset(lane, request_.address(lane), reach_)) {
            request_.low[lane] = *offset + lane * warp.grid.program.stack_bytes;
        } else {
            refuse(warp.stack.get(), lane);
        }
    }
}

Region* AccessWalk::region_near(Address address) {
    Warp& warp = request_.warp;
    if (near_window(address, shared_window)) return shared_variable_near(warp.block, address);
    if (near_window(address, local_window)) return warp.stack.get();
    if (near_window(address, parameter_window)) return &warp.grid.parameters;

    Region*& recent = warp.grid.recent_regions[warp.pc_of(request_.instruction)];
    if (recent == nullptr || !recent->holds(address, 1)) recent = warp.grid.memory.nearest(address);
    return recent;
}

inline bool AccessWalk::allows(const Region& region, Address address) const {
    if (!region.holds(address, reach_)) return false;
    if (misalignment(low_word(address), request_.bytes) != 0) return false;
    return request_.kind == AccessKind::load || !region.read_only();
}

void AccessWalk::refuse(const Region* region, unsigned lane) {
    Grid& grid = request_.warp.grid;
    if (refused == 0) {
        ++grid.refused_requests;
        if (grid.refused_requests > most_refused_requests) throw Halt{};
    }
    refused |= lane_bit(lane);
    remaining_ &= ~lane_bit(lane);
    report_refusal(request_, region, lane);
}

inline LaneMask AccessWalk::match_leading_lanes(Address base, std::uint32_t last) {
    const Word bytes = request_.bytes;
    LaneMask inside = 0;
    for (const unsigned lane : EachLane{remaining_}) {
        const std::uint64_t offset = request_.address(lane) - base;
        if (offset > last || misalignment(request_.low[lane], bytes) != 0) break;
        access.offsets[lane] = offset;
        inside |= lane_bit(lane);
    }
    return inside;
}

/// It subtracts word by word and has no branch, so that it is vectorised.
inline LaneMask AccessWalk::match_all_lanes(Address base, std::uint32_t last) {
    const Word bytes = request_.bytes;
    const Word base_low = low_word(base);
    const Word base_high = high_word(base);
    LaneMask inside = 0;
    Row offsets;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const Word low = request_.low[lane];
        offsets[lane] = low - base_low;
        const Word borrow = low < base_low;
        const Word offset_high = request_.high[lane] - base_high - borrow;
        const Word past_page = offsets[lane] > last;
        const Word stray = offset_high | misalignment(low, bytes) | past_page;
        inside |= lane_bit_if(stray == 0, lane);
    }
    access.offsets = offsets;
    return inside & remaining_;
}

bool AccessWalk::next() {
    Grid& grid = request_.warp.grid;
    while (remaining_ != 0) {
        const unsigned first = first_lane(remaining_);
        const Address address = request_.address(first);
        Region* region = region_near(address);
        grid.work += work_per_page;
        if (region == nullptr || !allows(*region, address)) {
            refuse(region, first);
            continue;
        }

        Page& page = region->page_at(address - region->start);
        const Address base = region->start + page.offset;
        const std::uint32_t last = page.size - reach_;
        access.region = region;
        access.page = &page;
        if (is_sparse(remaining_) || scattered_) {
            access.lanes = match_leading_lanes(base, last);
        } else {
            access.lanes = match_all_lanes(base, last);
        }
        if (page.lead != 0) {
            for (const unsigned lane : EachLane{access.lanes}) access.offsets[lane] += page.lead;
        }
        remaining_ &= ~access.lanes;
        scattered_ = is_sparse(access.lanes);
        grid.notify(&Observer::accessing, access);
        return true;
    }
    return false;
}

Origin origin_at(const Access& access, unsigned lane, std::uint32_t offset) {
    if (access.page->marks.empty()) return is_set;
    if (is_unknowable(access)) return unknowable;
    const Origin mark = access.page->origin_of(offset, access.request.bytes);
    if (mark != never_written) return mark;

    Warp& warp = access.request.warp;
    return warp.grid.origin(unset_kind_in(*access.region), warp.where(access.request.instruction, lane), access.region);
}

void load(Request& request, std::span<const RowId> rows) {
    Warp& warp = request.warp;
    const ByteMask wanted = bytes_in_source(request);
    AccessWalk walk(request);
    while (walk.next()) {
        for (unsigned word = 0; word < rows.size(); ++word) {
            if (bytes_of_word(wanted, word) == 0) {
                load_added_word(walk.access, word, rows[word]);
                continue;
            }
            load_values(walk.access, word, warp.rows[rows[word]]);
            load_marks(walk.access, word, rows[word]);
            load_lineage(walk.access, word, rows[word]);
            if (Follower* follower = warp.grid.machine.follower) follower->loaded(walk.access, word, rows[word]);
        }
    }
    for (const unsigned lane : EachLane{walk.refused}) {
        for (const RowId row : rows) warp.write(word_in(row), lane, 0, unknowable);
    }
}

void store(Request& request, std::span<const RowId> rows) {
    AccessWalk walk(request, rows);
    while (walk.next()) {
        for (unsigned word = 0; word < rows.size(); ++word) store_word(walk.access, word, rows[word]);
        if (walk.access.region->kind != Region::Kind::stack) ++request.warp.grid.progress;
    }
}

}  // namespace kgrade::emulator
