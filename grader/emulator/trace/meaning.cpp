#include "emulator/trace/meaning.hpp"

#include <string_view>

#include "emulator/instructions/atomic.hpp"
#include "emulator/instructions/collective.hpp"
#include "emulator/instructions/matrix.hpp"
#include "emulator/instructions/move.hpp"
#include "emulator/instructions/numbers.hpp"

namespace kgrade::emulator {
namespace {

NumberForm number_form_of(Type type) {
    NumberForm form{.bytes = static_cast<std::uint8_t>(type.bits / byte_bits)};
    if (type.is_signed()) form.kind = NumberForm::whole_with_sign;
    if (type.is_float()) form.kind = type.kind == Type::bfloat ? NumberForm::bfloat : NumberForm::real;
    return form;
}

Indices indices_read_by(const ptx::Statement& statement) {
    Indices indices = 0;
    for (const ptx::Operand& operand : statement.operands) {
        const bool is_of_block = operand.text.starts_with("%ctaid.");
        if (!is_of_block && !operand.text.starts_with("%tid.")) continue;
        const unsigned axis = operand.text.back() - 'x';
        if (axis < first_block_index_bit) indices |= 1U << (is_of_block ? first_block_index_bit + axis : axis);
    }
    return indices;
}

TraceKind arithmetic_kind(const Instruction& in, std::string_view opcode, std::string_view name) {
    const bool is_plain = !in.type.pair && !in.saturate && !in.relu && opcode.find(".hi") == std::string_view::npos;
    if (!is_plain) return TraceKind::other;
    if (name == "add") return TraceKind::add;
    if (name == "sub") return TraceKind::subtract;
    if (name == "mul") return TraceKind::multiply;
    if (name == "fma" || name == "mad") return TraceKind::multiply_add;
    if (name == "div") return TraceKind::divide;
    if (name == "neg") return TraceKind::negate;
    if (name == "cvt") return TraceKind::convert;
    if (name == "setp" && in.type != ptx::pred) return TraceKind::compare;
    return TraceKind::other;
}

void read_formula(Meaning& meaning, const Instruction& in, std::string_view opcode, std::string_view name) {
    meaning.form = Meaning::arithmetic;
    if (const std::optional<unsigned> shift = shift_of_part(in)) {
        meaning.kind = in.b ? TraceKind::pair : TraceKind::part;
        meaning.within = *shift / byte_bits;
        return;
    }
    // A `cvt` that only drops the high word is decoded as a move, which has no types.
    const bool only_moves = name.empty() || name == "mov" || name == "ld" || (name == "cvt" && in.type == ptx::b32);
    if (name == "cvta" || (only_moves && !in.b)) {
        meaning.form = Meaning::move;
    } else if (in.spread == Spread::chosen) {
        meaning.form = Meaning::selection;
    } else {
        meaning.kind = arithmetic_kind(in, opcode, name);
        if (name == "cvt") meaning.operands = number_form_of(in.from);
    }
}

TraceKind atomic_kind(const Instruction& in) {
    const auto operation = in.detail.as<AtomicOperation>();
    if (operation == AtomicOperation::exchange) return TraceKind::store;
    return operation == AtomicOperation::add && !in.type.pair ? TraceKind::add : TraceKind::other;
}

}  // namespace

Meaning meaning_of(const Instruction& in) {
    Meaning meaning{.result = number_form_of(in.type), .operands = number_form_of(in.type)};
    std::string_view opcode;
    if (in.statement != nullptr) {
        opcode = in.statement->opcode;
        meaning.indices = indices_read_by(*in.statement);
    }
    const std::string_view name = opcode.substr(0, opcode.find('.'));
    if (in.formula != nullptr) {
        read_formula(meaning, in, opcode, name);
    } else if (is_atomic_update(in)) {
        meaning.form = Meaning::atomic;
        meaning.kind = atomic_kind(in);
    } else if (is_shuffle(in)) {
        meaning.form = Meaning::shuffle;
    } else if (is_matrix_product(in)) {
        meaning.form = Meaning::matrix_product;
        meaning.operands = number_form_of(in.from);
    } else if (in.flow == Flow::meet && in.d && in.a) {
        meaning.form = Meaning::combination;
        if (opcode.starts_with("redux.sync.add")) meaning.kind = TraceKind::add;
    } else if (in.bytes != 0) {
        meaning.form = Meaning::access;
    }
    return meaning;
}

double number_in(Bits bits, Type type) {
    if (type.is_float()) return to_double(bits, type);
    if (type.is_signed()) return static_cast<double>(sign_extend(bits, type.bits));
    return static_cast<double>(truncate(bits, type.bits));
}

}  // namespace kgrade::emulator
