// Atomic operations and fences. Lanes take their turns in order.
#include "emulator/instructions/atomic.hpp"

#include <cstring>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t work_per_atomic_lane = 2;

struct Update {
    Bits before = 0;
    Bits after = 0;
};

Bits float_sum(Bits a, Bits b, Type type) { return from_double(to_double(a, type) + to_double(b, type), type); }

Bits atomic_sum(Bits old, Bits value, Type type, const Region& region) {
    if (!type.is_float()) return old + value;
    if (type.pair) {
        const Bits high = float_sum(old >> type.bits, value >> type.bits, type);
        return float_sum(old, value, type) | (high << type.bits);
    }
    if (type == ptx::f32 && region.kind != Region::Kind::shared) {
        // The card's adder for global floats has no subnormals.
        return flush_subnormal(float_sum(flush_subnormal(old, type), flush_subnormal(value, type), type), type);
    }
    return float_sum(old, value, type);
}

Bits updated_value(const Access& access, unsigned lane, Bits old) {
    const Warp& warp = access.request.warp;
    const Instruction& in = access.request.instruction;
    const Bits b = truncate(warp.read(in.b, lane), in.type.width());
    switch (in.detail.as<AtomicOperation>()) {
        case AtomicOperation::add: return atomic_sum(old, b, in.type, *access.region);
        case AtomicOperation::min: return lesser_of(old, b, in.type);
        case AtomicOperation::max: return greater_of(old, b, in.type);
        case AtomicOperation::increment: return old >= b ? 0 : old + 1;
        case AtomicOperation::decrement: return old == 0 || old > b ? b : old - 1;
        case AtomicOperation::bit_and: return old & b;
        case AtomicOperation::bit_or: return old | b;
        case AtomicOperation::bit_xor: return old ^ b;
        case AtomicOperation::exchange: return b;
        case AtomicOperation::compare_and_swap: break;
    }
    return old == b ? warp.read(in.c, lane) : old;
}

Origin updated_origin(Warp& warp, const Instruction& in, unsigned lane, Origin before) {
    // `and` and `or` set some bits, and a word that is partly set counts as set.
    const auto operation = in.detail.as<AtomicOperation>();
    const bool sets = operation == AtomicOperation::exchange || operation == AtomicOperation::bit_and ||
                      operation == AtomicOperation::bit_or;
    if (before == unknowable || (before != is_set && !sets)) return before;

    const Origin of_operand = warp.origin(in.b, lane, in);
    if (of_operand != is_set) return of_operand;
    return warp.origin(in.c, lane, in);
}

Update update_lane(const Access& access, unsigned lane) {
    Warp& warp = access.request.warp;
    const Instruction& in = access.request.instruction;
    const std::uint32_t offset = access.offsets[lane];
    std::byte* cell = &access.page->bytes[offset];
    Update update;
    std::memcpy(&update.before, cell, in.bytes);
    update.after = truncate(updated_value(access, lane, update.before), in.type.width());
    std::memcpy(cell, &update.after, in.bytes);

    const Origin before = origin_at(access, lane, offset);
    const Origin after = updated_origin(warp, in, lane, before);
    for (unsigned word = 0; word < words_in(in.bytes); ++word) {
        access.page->mark(access.offset_of(lane, word), in.bytes, after);
        access.page->lineage_at(access.offset_of(lane, word)) = unknown_lineage;
    }
    if (after != is_set) warp.grid.notify(&Observer::unset_stored, access, lane, 0U, after);
    if (in.d) warp.write(in.d, lane, update.before, before);
    return update;
}

/// `red` has no `d`, so its thread learns nothing.
void run_atomic(Warp& warp, const Instruction& in, LaneMask lanes) {
    Grid& grid = warp.grid;
    Request request = make_request(warp, in, AccessKind::update, lanes);
    if (is_at_grid_barrier(request)) {
        const Word before = arrive_at_grid_barrier(grid);
        if (in.d) warp.write(in.d, first_lane(lanes), before);
        return;
    }
    if (in.d) {
        for (const unsigned lane : EachLane{lanes}) grid.notify(&Observer::observed, warp, request.address(lane));
    }

    bool changed = false;
    Address last_address = 0;
    Bits last_value = 0;
    AccessWalk walk(request);
    while (walk.next()) {
        for (const unsigned lane : EachLane{walk.access.lanes}) {
            const Update update = update_lane(walk.access, lane);
            if (update.after != update.before) changed = true;
            last_address = request.address(lane);
            last_value = update.before;
            grid.notify(&Observer::signalled, warp, last_address, in.ordering);
            grid.work += work_per_atomic_lane;
        }
    }

    if (changed) ++grid.progress;
    if (!in.d) return;
    for (const unsigned lane : EachLane{walk.refused}) warp.write(in.d, lane, 0, unknowable);
    if (!changed) warp.poll(in, last_address, last_value);
}

void run_fence(Warp& warp, const Instruction&, LaneMask) { warp.grid.notify(&Observer::fenced, warp); }

AtomicOperation take_atomic_operation(Decoder& decoder) {
    return decoder.require_choice<AtomicOperation>({{"add", AtomicOperation::add},
                                                    {"min", AtomicOperation::min},
                                                    {"max", AtomicOperation::max},
                                                    {"inc", AtomicOperation::increment},
                                                    {"dec", AtomicOperation::decrement},
                                                    {"and", AtomicOperation::bit_and},
                                                    {"or", AtomicOperation::bit_or},
                                                    {"xor", AtomicOperation::bit_xor},
                                                    {"exch", AtomicOperation::exchange},
                                                    {"cas", AtomicOperation::compare_and_swap}});
}

/// `atom d, [a], b, c` or `red [a], b`
void decode_update(Decoder& decoder) {
    const AtomicOperation operation = take_atomic_operation(decoder);
    Instruction in{.run = run_atomic,
                   .type = decoder.take_type(),
                   .system_wide = decoder.take("sys"),
                   .space = decoder.take_space(),
                   .ordering = decoder.take_ordering(Ordering::relaxed),
                   .detail = operation};
    decoder.drop({"noftz", "L2::cache_hint"});
    in.bytes = in.type.width() / byte_bits;
    Decoder::require(in.type.width() >= half_word_bits);
    Decoder::require(!in.type.is_float() || operation == AtomicOperation::add);

    const bool has_result = decoder.name() == "atom";
    const std::size_t address = has_result ? 1 : 0;
    decoder.address(address, in);
    if (operation == AtomicOperation::compare_and_swap) in.c = decoder.source(address + 2, in.type);
    const auto values = decoder.items(address + 1);
    Decoder::require(values.size() == decoder.take_vector_length());
    Decoder::require(!has_result || decoder.items(0).size() == values.size());

    // A vector is atomic element by element.
    for (std::size_t i = 0; i < values.size(); ++i) {
        in.b = decoder.source(values[i], in.type);
        if (has_result) in.d = decoder.destination(decoder.items(0)[i], in.type);
        decoder.emit(in);
        in.offset += in.bytes;
    }
}

}  // namespace

bool is_atomic_update(const Instruction& in) { return in.run == run_atomic; }

bool decode_atomic(Decoder& decoder) {
    if (decoder.is_one_of({"atom", "red"})) {
        decode_update(decoder);
    } else if (decoder.is_one_of({"membar", "fence"})) {
        decoder.drop_all();
        decoder.emit({.run = run_fence});
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
