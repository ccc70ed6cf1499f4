// `cp.async`. The bytes move at once, but count as unset until their thread has waited for them, so that a missing
// wait shows however the copy happens to be timed.
#include "emulator/instructions/async_copy.hpp"

#include <cstring>

#include "emulator/instructions/families.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t most_pending_copies = 4096;

/// Reads `c` bytes for each lane and fills the rest with zeros. Nothing past them is touched.
void read_source(Warp& warp, const Instruction& in, LaneMask lanes) {
    LaneMask whole = 0;
    for (const unsigned lane : EachLane{lanes}) {
        if (warp.read(in.c, lane) >= in.bytes) whole |= lane_bit(lane);
    }
    const std::uint64_t offset = warp.read(in.e, 0);
    if (whole != 0) {
        Request request = make_request(warp, in, AccessKind::load, whole, in.b, offset, Space::global, in.bytes);
        load(request, in.rows);
    }
    for (const unsigned lane : EachLane{lanes & ~whole}) {
        for (const RowId row : in.rows) warp.write({row, Operand::word}, lane, 0);
        for (unsigned byte = 0; byte < warp.read(in.c, lane); ++byte) {
            const Operand word{in.rows[byte / 4], Operand::word};
            const std::uint64_t earlier = warp.read(word, lane);
            Request request =
                make_request(warp, in, AccessKind::load, lane_bit(lane), in.b, offset + byte, Space::global, 1);
            load(request, {&word.row, 1});
            warp.rows[word.row][lane] = earlier | warp.read(word, lane) << (byte % 4 * 8);
        }
    }
}

void run_copy(Warp& warp, const Instruction& in, LaneMask lanes) {
    if (warp.copies.size() == most_pending_copies) land_all_copies(warp, warp.alive);
    if (const LaneMask unset = warp.unset(in.c) & lanes) warp.grid.use_unset(warp, in, in.c, unset, Use::address);
    read_source(warp, in, lanes);
    Request request = make_request(warp, in, AccessKind::store, lanes);
    PendingCopy copy{warp.pc_of(in), 0, request.low, warp.copy_groups};
    const Origin in_flight = warp.grid.origin(UnsetKind::copy_in_flight, warp.where(in, first_lane(lanes)));
    for (AccessWalk walk(request, in.rows); walk.next();) {
        const Access& access = walk.access;
        copy.lanes |= access.lanes;
        for (const unsigned lane : EachLane{access.lanes}) {
            for (unsigned word = 0; word < in.rows.size(); ++word) {
                std::memcpy(&access.page->bytes[access.offsets[lane] + 4 * word], &warp.rows[in.rows[word]][lane], 4);
                access.page->marks[access.offsets[lane] / 4 + word] = in_flight;
                copy.origins[word][lane] = warp.origin({in.rows[word], Operand::word}, lane, in);
            }
        }
    }
    warp.copies.push_back(copy);
}

void land(Warp& warp, PendingCopy& copy, LaneMask lanes) {
    if (lanes == 0) return;
    const Instruction& in = warp.grid.program.code[copy.pc];
    Request request{warp, in, AccessKind::landing, in.bytes, lanes, copy.address};
    request.high.fill(shared_window >> 32);
    for (AccessWalk walk(request); walk.next();) {
        for (const unsigned lane : EachLane{walk.access.lanes}) {
            for (unsigned word = 0; word < in.rows.size(); ++word) {
                walk.access.page->marks[walk.access.offsets[lane] / 4 + word] = copy.origins[word][lane];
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

/// `offset` is how many of the newest groups may still be on their way.
void run_wait(Warp& warp, const Instruction& in, LaneMask lanes) {
    for (PendingCopy& copy : warp.copies) {
        LaneMask due = 0;
        for (const unsigned lane : EachLane{lanes & copy.lanes}) {
            if (warp.copy_groups[lane] - copy.group[lane] > in.offset) due |= lane_bit(lane);
        }
        land(warp, copy, due);
    }
    warp.grid.work += 8 * warp.copies.size();
    forget_landed(warp);
}

void decode_copy(Decoder& decoder) {
    decoder.require_one_of({"ca", "cg"});
    Decoder::require(decoder.take_one_of({"shared", "shared::cta"}) && decoder.take("global"));
    const bool has_policy = decoder.take("L2::cache_hint");
    decoder.drop_prefixed("L2::");
    const std::uint64_t bytes = decoder.integer(2);
    Decoder::require(bytes == 4 || bytes == 8 || bytes == 16);
    Instruction in{.run = run_copy, .c = decoder.constant(bytes), .bytes = static_cast<std::uint8_t>(bytes)};
    decoder.address(1, in);
    in.b = in.a;
    in.e = decoder.constant(in.offset, ptx::b64);
    decoder.address(0, in);
    in.space = Space::shared;
    if (decoder.count() > (has_policy ? 4 : 3)) {
        if (decoder.is_predicate(3)) {
            const Instruction size{.d = decoder.temporary(),
                                   .a = decoder.source(3, ptx::pred),
                                   .b = in.c,
                                   .formula = [](const Instruction&, Values v) { return v.a != 0 ? 0 : v.b; }};
            decoder.emit_lanewise(size);
            in.c = size.d;
        } else {
            in.c = decoder.source(3, ptx::b32);
        }
    }
    for (unsigned word = 0; word < bytes / 4; ++word) in.rows.push_back(decoder.temporary().row);
    decoder.emit(in);
}

}  // namespace

void land_all_copies(Warp& warp, LaneMask lanes) {
    for (PendingCopy& copy : warp.copies) land(warp, copy, copy.lanes & lanes);
    warp.grid.work += warp.copies.size();
    forget_landed(warp);
}

bool decode_async_copy(Decoder& decoder) {
    const std::string& opcode = decoder.statement.opcode;
    if (!opcode.starts_with("cp.async.") || opcode.starts_with("cp.async.mbarrier")) return false;
    decoder.take("async");
    if (decoder.take("commit_group")) {
        decoder.emit({.run = run_commit});
    } else if (decoder.take("wait_group")) {
        decoder.emit({.run = run_wait, .offset = decoder.integer(0)});
    } else if (decoder.take("wait_all")) {
        decoder.emit({.run = run_commit});
        decoder.emit({.run = run_wait});
    } else {
        decode_copy(decoder);
    }
    return true;
}

}  // namespace kgrade::emulator
