#include "emulator/instructions/families.hpp"
#include "emulator/instructions/move.hpp"
#include "emulator/machine/access.hpp"
#include "emulator/program/linker.hpp"

namespace kgrade::emulator {
namespace {

void run_load(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::load, lanes);
    load(request, in.rows);
}

/// A volatile or atomic load, which may be how a thread waits for another.
void run_watchful_load(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::load, lanes);
    Address previous = 0;
    for (const unsigned lane : EachLane{lanes}) {
        if (request.address(lane) != previous) warp.grid.notify(&Observer::observed, warp, request.address(lane));
        previous = request.address(lane);
    }
    load(request, in.rows);
    warp.poll(in, previous * 0x9E37'79B9 + warp.rows[in.rows[0]][first_lane(lanes)]);
}

void run_store(Warp& warp, const Instruction& in, LaneMask lanes) {
    Request request = make_request(warp, in, AccessKind::store, lanes);
    store(request, in.rows);
    if (in.ordering == Ordering::plain) return;
    for (const unsigned lane : EachLane{lanes}) {
        warp.grid.notify(&Observer::signalled, warp, request.address(lane), in.ordering == Ordering::releasing);
    }
}

/// A kernel's parameters are the same for every thread, so they are read once, like constants.
bool emit_parameter_moves(Decoder& decoder, const Instruction& in, Type type) {
    const std::uint64_t offset = in.offset - parameter_window;
    const std::uint32_t size = decoder.linker.program.parameter_bytes;
    if (in.a || in.space != Space::parameter || type.width() < 32 || offset >= size || offset + in.bytes > size) {
        return false;
    }
    auto at = static_cast<std::uint32_t>(offset);
    for (const ptx::Operand& item : decoder.items(0)) {
        const Operand to = decoder.destination(item, type);
        if (type.width() == 64) {
            decoder.emit_move(to, decoder.linker.wide_parameter(at));
        } else {
            emit_unpacking(decoder, to, decoder.linker.preset(Preset::parameter, at), type, 0);
        }
        at += type.width() / 8;
    }
    return true;
}

void emit_load(Decoder& decoder, Instruction in, Type type) {
    if (emit_parameter_moves(decoder, in, type)) return;
    in.run = in.ordering == Ordering::plain ? run_load : run_watchful_load;
    in.speculative = !in.a && in.ordering == Ordering::plain && in.space != Space::constant;
    std::vector<Operand> targets;
    bool direct = true;
    for (const ptx::Operand& item : decoder.items(0)) {
        targets.push_back(decoder.destination(item, type));
        direct = direct && type.width() >= 32 && targets.back().kind == kind_of(type);
        in.rows.push_back(targets.back().row);
        if (type.width() == 64) in.rows.push_back(targets.back().row + 1);
    }
    if (direct) return decoder.emit(in);
    in.rows.resize((in.bytes + 3) / 4);
    for (RowId& row : in.rows) row = decoder.temporary().row;
    decoder.emit(in);
    for (unsigned i = 0, bit = 0; i < targets.size(); ++i, bit += type.width()) {
        emit_unpacking(decoder, targets[i], {in.rows[bit / 32], Operand::word}, type, bit % 32);
    }
}

void emit_store(Decoder& decoder, Instruction in, Type type) {
    in.run = run_store;
    const auto items = decoder.items(1);
    const std::size_t per_word = type.width() >= 32 ? 1 : std::min<std::size_t>(32 / type.width(), items.size());
    for (std::size_t i = 0; i < items.size(); i += per_word) {
        const Operand value =
            per_word == 1 ? decoder.source(items[i], type) : emit_packing(decoder, items.subspan(i, per_word), type);
        in.rows.push_back(value.row);
        if (type.width() == 64) in.rows.push_back(value.high().row);
    }
    decoder.emit(in);
}

}  // namespace

Ordering take_ordering(Decoder& decoder, Ordering unstated) {
    decoder.drop({"weak", "mmio", "cta", "cluster", "gpu", "sys"});
    if (decoder.take("volatile")) return Ordering::is_volatile;
    if (decoder.take_one_of({"release", "acq_rel"})) return Ordering::releasing;
    return decoder.take_one_of({"relaxed", "acquire"}) ? Ordering::relaxed : unstated;
}

bool decode_load_store(Decoder& decoder) {
    const std::string_view name = decoder.name();
    if (name == "prefetch" || name == "prefetchu" || name == "applypriority") {
        decoder.drop_prefixed("");  // Hints, which never fault.
        return true;
    }
    if (name == "createpolicy") {
        decoder.drop_prefixed("");
        decoder.emit_move(decoder.destination(0, ptx::b64), decoder.constant(0, ptx::b64));
        return true;
    }
    const bool loads = name == "ld" || name == "ldu";
    if (!loads && name != "st") return false;
    Instruction in{.space = decoder.take_space(), .ordering = take_ordering(decoder, Ordering::plain)};
    decoder.drop({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
    decoder.drop_prefixed("L1::");
    decoder.drop_prefixed("L2::");
    const auto vector = decoder.take_one_of({"v2", "v4", "v8"});
    const unsigned count = vector ? 2U << *vector : 1;
    const Type type = in.type = decoder.take_type();
    in.bytes = count * type.width() / 8;
    Decoder::require(type != ptx::pred && in.bytes <= 32 && decoder.items(loads ? 0 : 1).size() == count);
    decoder.address(loads ? 1 : 0, in);
    (loads ? emit_load : emit_store)(decoder, in, type);
    return true;
}

}  // namespace kgrade::emulator
