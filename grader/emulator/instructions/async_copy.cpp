// `cp.async`. The bytes move at once, but count as unset until their thread has waited for them, so that a missing
// wait shows however the copy happens to be timed.
//
// A copy's own address is its target. Its source is at `b` plus the constant `e`, `c` says how many bytes to read
// there, and `rows` carry them across.
#include "emulator/instructions/async_copy.hpp"

#include <cstring>
#include <string>

#include "emulator/instructions/families.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t most_pending_copies = 4096;
constexpr std::uint64_t work_per_awaited_copy = 8;

struct CopyWait {
    std::uint64_t groups_left_pending;  ///< The newest.
};

Place source_of(const Warp& warp, const Instruction& in) {
    return {.base = in.b, .offset = warp.read(in.e, 0), .space = Space::global, .bytes = in.bytes};
}

/// Reads byte by byte, so that nothing past them is touched, and fills the rest with zeros.
void read_short_source(Warp& warp, const Instruction& in, unsigned lane) {
    for (const RowId row : in.rows) warp.write(word_in(row), lane, 0);
    Place place = source_of(warp, in);
    place.bytes = 1;
    for (unsigned byte = 0; byte < warp.read(in.c, lane); ++byte) {
        const RowId row = in.rows[byte / word_bytes];
        const Word lower_bytes = warp.rows[row][lane];
        Request request = make_request(warp, in, AccessKind::load, lane_bit(lane), place);
        load(request, {&row, 1});
        const unsigned shift = byte % word_bytes * byte_bits;
        warp.rows[row][lane] = lower_bytes | (warp.rows[row][lane] << shift);
        ++place.offset;
    }
}

void read_source(Warp& warp, const Instruction& in, LaneMask lanes) {
    LaneMask full_size = 0;
    for (const unsigned lane : EachLane{lanes}) {
        if (warp.read(in.c, lane) >= in.bytes) full_size |= lane_bit(lane);
    }
    if (full_size != 0) {
        Request request = make_request(warp, in, AccessKind::load, full_size, source_of(warp, in));
        load(request, in.rows);
    }
    for (const unsigned lane : EachLane{lanes & ~full_size}) read_short_source(warp, in, lane);
}

void run_copy(Warp& warp, const Instruction& in, LaneMask lanes) {
    if (warp.copies.size() == most_pending_copies) land_all_copies(warp, warp.alive);
    warp.require_set(in, in.c, lanes, Use::address);
    read_source(warp, in, lanes);

    Request request = make_request(warp, in, AccessKind::store, lanes);
    PendingCopy copy{.pc = warp.pc_of(in), .address = request.low, .group = warp.copy_groups};
    const Origin in_flight = warp.grid.origin(UnsetKind::copy_in_flight, warp.where(in, first_lane(lanes)));
    AccessWalk walk(request, in.rows);
    while (walk.next()) {
        const Access& access = walk.access;
        copy.lanes |= access.lanes;
        for (const unsigned lane : EachLane{access.lanes}) {
            for (unsigned word = 0; word < in.rows.size(); ++word) {
                const RowId row = in.rows[word];
                const std::uint32_t offset = access.offset_of(lane, word);
                std::memcpy(&access.page->bytes[offset], &warp.rows[row][lane], word_bytes);
                access.page->mark(offset, word_bytes, in_flight);
                access.page->lineage_at(offset) = stored_lineage(access, row, lane);
                copy.origins[word][lane] = warp.origin(word_in(row), lane, in);
            }
        }
    }
    warp.copies.push_back(copy);
}

void land_copy(Warp& warp, PendingCopy& copy, LaneMask lanes) {
    if (lanes == 0) return;
    const Instruction& in = warp.instruction_at(copy.pc);
    Request request{.warp = warp,
                    .instruction = in,
                    .kind = AccessKind::landing,
                    .bytes = in.bytes,
                    .lanes = lanes,
                    .low = copy.address};
    request.high.fill(high_word(shared_window));
    AccessWalk walk(request);
    while (walk.next()) {
        const Access& access = walk.access;
        for (const unsigned lane : EachLane{access.lanes}) {
            for (unsigned word = 0; word < in.rows.size(); ++word) {
                access.page->mark(access.offset_of(lane, word), word_bytes, copy.origins[word][lane]);
            }
        }
    }
    copy.lanes &= ~lanes;
}

void forget_landed(Warp& warp) {
    std::erase_if(warp.copies, [](const PendingCopy& copy) { return copy.lanes == 0; });
}

void run_commit(Warp& warp, const Instruction&, LaneMask lanes) {
    for (const unsigned lane : EachLane{lanes}) ++warp.copy_groups[lane];
}

void run_wait(Warp& warp, const Instruction& in, LaneMask lanes) {
    const auto wait = in.detail.as<CopyWait>();
    for (PendingCopy& copy : warp.copies) {
        LaneMask due = 0;
        for (const unsigned lane : EachLane{lanes & copy.lanes}) {
            const std::uint32_t commits_since = warp.copy_groups[lane] - copy.group[lane];
            if (commits_since > wait.groups_left_pending) due |= lane_bit(lane);
        }
        land_copy(warp, copy, due);
    }
    warp.grid.work += work_per_awaited_copy * warp.copies.size();
    forget_landed(warp);
}

/// The operand is the number itself, or a predicate that says to read nothing.
Operand decode_source_size(Decoder& decoder, std::size_t index, Operand full_size) {
    if (!decoder.is_predicate(index)) return decoder.source(index, ptx::b32);
    const Operand size = decoder.temporary();
    decoder.emit_lanewise(
        {.d = size, .a = decoder.source(index, ptx::pred), .b = full_size, .formula = [](const Instruction&, Values v) {
             return v.a != 0 ? 0 : v.b;
         }});
    return size;
}

/// `cp.async [target], [source], size, source size, policy`, of which the last two are optional.
void decode_copy(Decoder& decoder) {
    Decoder::require(decoder.take_any({"ca", "cg"}));
    Decoder::require(decoder.take_any({"shared", "shared::cta"}) && decoder.take("global"));
    const bool has_policy = decoder.take("L2::cache_hint");
    decoder.drop_prefixed("L2::");
    const std::uint64_t bytes = decoder.integer(2);
    Decoder::require(bytes == 4 || bytes == 8 || bytes == 16);

    Instruction source;
    decoder.address(1, source);
    Instruction in{.run = run_copy,
                   .b = source.a,
                   .c = decoder.constant(bytes),
                   .e = decoder.constant(source.offset, ptx::b64),
                   .bytes = static_cast<std::uint8_t>(bytes)};
    decoder.address(0, in);
    in.space = Space::shared;

    const std::size_t before_policy = has_policy ? decoder.count() - 1 : decoder.count();
    if (before_policy > 3) in.c = decode_source_size(decoder, 3, in.c);
    for (unsigned word = 0; word < words_in(bytes); ++word) in.rows.push_back(decoder.temporary().row);
    decoder.emit(in);
}

}  // namespace

void land_all_copies(Warp& warp, LaneMask lanes) {
    for (PendingCopy& copy : warp.copies) land_copy(warp, copy, copy.lanes & lanes);
    warp.grid.work += warp.copies.size();
    forget_landed(warp);
}

bool decode_async_copy(Decoder& decoder) {
    const std::string& opcode = decoder.statement.opcode;
    if (!opcode.starts_with("cp.async.") || opcode.starts_with("cp.async.mbarrier")) return false;
    decoder.drop({"async"});
    if (decoder.take("commit_group")) {
        decoder.emit({.run = run_commit});
    } else if (decoder.take("wait_group")) {
        decoder.emit({.run = run_wait, .detail = CopyWait{decoder.integer(0)}});
    } else if (decoder.take("wait_all")) {
        decoder.emit({.run = run_commit});
        decoder.emit({.run = run_wait, .detail = CopyWait{0}});
    } else {
        decode_copy(decoder);
    }
    return true;
}

}  // namespace kgrade::emulator
