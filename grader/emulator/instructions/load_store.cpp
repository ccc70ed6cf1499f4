// Loads and stores. `rows` holds the words that they move.
#include <algorithm>
#include <vector>

#include "emulator/instructions/families.hpp"
#include "emulator/instructions/move.hpp"
#include "emulator/machine/access.hpp"

namespace kgrade::emulator {
namespace {

constexpr unsigned widest_access = 32;

void run_load(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::load, lanes);
    load(request, in.rows);
}

/// A volatile or atomic load, which may be how a thread waits for another.
void run_watchful_load(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::load, lanes);
    if (is_at_grid_barrier(request)) {
        warp.write(word_in(in.rows[0]), first_lane(lanes), warp.grid.barrier.word);
        warp.poll(in, grid_workspace, warp.grid.barrier.word);
        return;
    }
    Address latest = 0;
    for (const unsigned lane : EachLane{lanes}) {
        const Address address = request.address(lane);
        if (address != latest) warp.grid.notify(&Observer::observed, warp, address);
        latest = address;
    }
    load(request, in.rows);
    warp.poll(in, latest, warp.rows[in.rows[0]][first_lane(lanes)]);
}

void run_store(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::store, lanes);
    store(request, in.rows);
    if (in.ordering == Ordering::plain) return;
    for (const unsigned lane : EachLane{lanes}) {
        warp.grid.notify(&Observer::signalled, warp, request.address(lane), in.ordering);
    }
}

/// Takes the modifiers of `ld` or `st`. Operand number `values` is the register or the vector.
Instruction take_access(Decoder& decoder, std::size_t values) {
    Instruction in{.space = decoder.take_space(), .ordering = decoder.take_ordering(Ordering::plain)};
    // Hints for the caches.
    decoder.drop({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
    decoder.drop_prefixed("L1::");
    decoder.drop_prefixed("L2::");

    const unsigned length = decoder.take_vector_length();
    in.type = decoder.take_type();
    in.bytes = length * in.type.width() / byte_bits;
    Decoder::require(in.type != ptx::pred && in.bytes <= widest_access);
    Decoder::require(decoder.items(values).size() == length);
    return in;
}

/// Whether it loads one word or more from a fixed place among the kernel's parameters.
bool loads_parameter(const Instruction& in, const Program& program) {
    if (in.a || in.space != Space::parameter || in.type.width() < word_bits) return false;
    const std::uint64_t offset = in.offset - parameter_window;
    return offset < program.parameter_bytes && offset + in.bytes <= program.parameter_bytes;
}

/// A kernel's parameters are the same for every thread, so they are read once, like constants.
void emit_parameter_moves(Decoder& decoder, const Instruction& in) {
    auto offset = static_cast<std::uint32_t>(in.offset - parameter_window);
    for (const ptx::Operand& item : decoder.items(0)) {
        const Operand to = decoder.destination(item, in.type);
        if (in.type.width() == wide_bits) {
            decoder.emit_move(to, decoder.builder.wide_parameter(offset));
        } else {
            emit_unpacking(decoder, to, decoder.builder.preset(Preset::parameter, offset), in.type, 0);
        }
        offset += in.type.width() / byte_bits;
    }
}

void emit_direct_load(Decoder& decoder, Instruction& in, const std::vector<Operand>& targets) {
    for (const Operand target : targets) {
        for (RowId row = target.row; row <= target.last_row(); ++row) in.rows.push_back(row);
    }
    decoder.emit(in);
}

/// For values that are narrower than their registers.
void emit_unpacked_load(Decoder& decoder, Instruction& in, const std::vector<Operand>& targets) {
    for (unsigned word = 0; word < words_in(in.bytes); ++word) in.rows.push_back(decoder.temporary().row);
    decoder.emit(in);
    for (unsigned i = 0; i < targets.size(); ++i) {
        const unsigned position = i * in.type.width();
        emit_unpacking(decoder, targets[i], word_in(in.rows[position / word_bits]), in.type, position % word_bits);
    }
}

void decode_load(Decoder& decoder) {
    Instruction in = take_access(decoder, 0);
    decoder.address(1, in);
    if (loads_parameter(in, decoder.builder.program)) {
        emit_parameter_moves(decoder, in);
        return;
    }

    const bool plain = in.ordering == Ordering::plain;
    in.run = plain ? run_load : run_watchful_load;
    in.sets_rows = true;
    in.speculative = plain && !in.a && in.space != Space::constant;
    std::vector<Operand> targets;
    bool fills_registers = in.type.width() >= word_bits;
    for (const ptx::Operand& item : decoder.items(0)) {
        targets.push_back(decoder.destination(item, in.type));
        if (targets.back().kind != operand_kind(in.type)) fills_registers = false;
    }
    if (fills_registers) {
        emit_direct_load(decoder, in, targets);
    } else {
        emit_unpacked_load(decoder, in, targets);
    }
}

void decode_store(Decoder& decoder) {
    Instruction in = take_access(decoder, 1);
    decoder.address(0, in);
    in.run = run_store;
    const auto items = decoder.items(1);
    const std::size_t per_word = std::clamp<std::size_t>(word_bits / in.type.width(), 1, items.size());
    for (std::size_t i = 0; i < items.size(); i += per_word) {
        if (per_word > 1) {
            in.rows.push_back(emit_packing(decoder, items.subspan(i, per_word), in.type).row);
            continue;
        }
        const Operand value = decoder.source(items[i], in.type);
        in.rows.push_back(value.row);
        if (in.type.width() == wide_bits) in.rows.push_back(value.high().row);
    }
    decoder.emit(in);
}

}  // namespace

bool decode_load_store(Decoder& decoder) {
    if (decoder.is_one_of({"ld", "ldu"})) {
        decode_load(decoder);
    } else if (decoder.name() == "st") {
        decode_store(decoder);
    } else if (decoder.is_one_of({"prefetch", "prefetchu", "applypriority"})) {
        decoder.drop_all();  // Hints, which never fault.
    } else if (decoder.name() == "createpolicy") {
        decoder.drop_all();
        const Operand policy = decoder.destination(0, ptx::b64);
        decoder.emit_move(policy, decoder.constant(0, ptx::b64));
    } else {
        return false;
    }
    return true;
}

}  // namespace kgrade::emulator
