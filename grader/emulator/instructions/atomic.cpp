// Atomic operations and fences. Lanes take their turns in order.
#include "emulator/instructions/atomic.hpp"

#include <cstring>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

using u64 = std::uint64_t;

u64 float_sum(Type type, u64 old, u64 value, bool flush) {
    const auto flushed = [&](u64 bits) { return flush ? flush_subnormal(bits, type) : bits; };
    const auto sum = [&](u64 a, u64 b) {
        return flushed(encode(decode(flushed(a), type) + decode(flushed(b), type), type, Rounding::nearest));
    };
    return type.pair ? sum(old, value) | sum(old >> type.bits, value >> type.bits) << type.bits : sum(old, value);
}

u64 updated(const Instruction& in, u64 old, u64 b, u64 c, bool global) {
    switch (static_cast<AtomicOperation>(in.mode)) {
        case AtomicOperation::add:
            // The card's adder for global floats has no subnormals.
            return in.type.is_float() ? float_sum(in.type, old, b, global && in.type == ptx::f32) : old + b;
        case AtomicOperation::min: return is_less(old, b, in.type) ? old : b;
        case AtomicOperation::max: return is_less(old, b, in.type) ? b : old;
        case AtomicOperation::increment: return old >= b ? 0 : old + 1;
        case AtomicOperation::decrement: return old == 0 || old > b ? b : old - 1;
        case AtomicOperation::bit_and: return old & b;
        case AtomicOperation::bit_or: return old | b;
        case AtomicOperation::bit_xor: return old ^ b;
        case AtomicOperation::exchange: return b;
        case AtomicOperation::compare_and_swap: break;
    }
    return old == b ? c : old;
}

/// True if memory changed.
bool update_lane(const Access& access, unsigned lane, u64& old) {
    Warp& warp = access.request.warp;
    const Instruction& in = access.request.instruction;
    const std::uint32_t offset = access.offsets[lane];
    std::byte* cell = &access.page->bytes[offset];
    std::memcpy(&old, cell, in.bytes);
    const unsigned bits = in.type.width();
    const bool global = access.region->kind != Region::Kind::shared;
    const u64 value =
        truncate(updated(in, old, truncate(warp.read(in.b, lane), bits), warp.read(in.c, lane), global), bits);
    std::memcpy(cell, &value, in.bytes);

    const Origin before = origin_at(access, lane, offset);
    // `and` and `or` set some bits, and a word that is partly set counts as set.
    const auto operation = static_cast<AtomicOperation>(in.mode);
    const bool sets = operation == AtomicOperation::exchange || operation == AtomicOperation::bit_and ||
                      operation == AtomicOperation::bit_or;
    Origin after = sets && before != unknowable ? is_set : before;
    if (after == is_set) after = warp.origin(in.b, lane, in);
    if (after == is_set) after = warp.origin(in.c, lane, in);
    for (unsigned word = 0; word * 4 < in.bytes; ++word) access.page->marks[offset / 4 + word] = after;
    if (after != is_set) warp.grid.notify(&Observer::unset_stored, access, lane, 0U, after);
    if (in.d) warp.write(in.d, lane, old, before);
    return value != old;
}

void run_atomic(Warp& warp, const Instruction& in, LaneMask lanes) {
    Grid& grid = warp.grid;
    Request request = make_request(warp, in, AccessKind::update, lanes);
    if (in.d) {
        for (const unsigned lane : EachLane{lanes}) grid.notify(&Observer::observed, warp, request.address(lane));
    }
    bool changed = false;
    u64 answer = 0;
    AccessWalk walk(request);
    while (walk.next()) {
        for (const unsigned lane : EachLane{walk.access.lanes}) {
            u64 old = 0;
            changed = update_lane(walk.access, lane, old) || changed;
            answer = request.address(lane) * 0x9E37'79B9 + old;
            grid.notify(&Observer::signalled, warp, request.address(lane), in.ordering == Ordering::releasing);
            grid.work += 2;
        }
    }
    if (in.d) {
        for (const unsigned lane : EachLane{walk.refused}) warp.write(in.d, lane, 0, unknowable);
    }
    if (changed) ++grid.progress;
    if (in.d && !changed) warp.poll(in, answer);
}

void run_fence(Warp& warp, const Instruction&, LaneMask) { warp.grid.notify(&Observer::fenced, warp); }

}  // namespace

bool decode_atomic(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "membar" || name == "fence") {
        decoder.drop_prefixed("");
        decoder.emit({.run = run_fence});
        return true;
    }
    if (name != "atom" && name != "red") return false;
    Instruction in{.run = run_atomic, .space = decoder.take_space()};
    in.ordering = take_ordering(decoder, Ordering::relaxed);
    in.mode = decoder.require_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
    const auto operation = static_cast<AtomicOperation>(in.mode);
    decoder.drop({"noftz", "L2::cache_hint"});
    const auto vector = decoder.take_one_of({"v2", "v4", "v8"});
    in.type = decoder.take_type();
    in.bytes = in.type.width() / 8;
    Decoder::require(in.bytes >= 2 && (!in.type.is_float() || operation == AtomicOperation::add));
    const std::size_t at = name == "atom" ? 1 : 0;
    decoder.address(at, in);
    if (operation == AtomicOperation::compare_and_swap) in.c = decoder.source(at + 2, in.type);
    // A vector is atomic element by element.
    const auto values = decoder.items(at + 1);
    Decoder::require(values.size() == (vector ? 2U << *vector : 1) &&
                     (at == 0 || decoder.items(0).size() == values.size()));
    for (std::size_t i = 0; i < values.size(); ++i, in.offset += in.bytes) {
        in.b = decoder.source(values[i], in.type);
        if (at == 1) in.d = decoder.destination(decoder.items(0)[i], in.type);
        decoder.emit(in);
    }
    return true;
}

}  // namespace kgrade::emulator
