#include "emulator/instructions/decoder.hpp"

#include <array>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/instructions/special_registers.hpp"

namespace kgrade::emulator {
namespace {

/// What the compiler folds arithmetic on an unset float into.
constexpr Word folded_unset_float = 0x7FC0'0000;
constexpr std::size_t most_modifiers = 64;
constexpr std::size_t most_list_items = 64;

bool is_listed(std::string_view word, std::initializer_list<std::string_view> list) {
    for (const std::string_view listed : list) {
        if (listed == word) return true;
    }
    return false;
}

}  // namespace

Decoder::Decoder(ProgramBuilder& owner, const ptx::Statement& written) : builder(owner), statement(written) {
    std::string_view rest = statement.opcode;
    name_ = rest.substr(0, rest.find('.'));
    rest.remove_prefix(name_.size());
    while (!rest.empty()) {
        require(modifiers_.size() < most_modifiers);
        rest.remove_prefix(1);
        modifiers_.push_back(rest.substr(0, rest.find('.')));
        rest.remove_prefix(modifiers_.back().size());
    }
}

void Decoder::require(bool condition) {
    if (!condition) throw Unsupported{};
}

bool Decoder::is_one_of(std::initializer_list<std::string_view> names) const { return is_listed(name_, names); }

bool Decoder::take(std::string_view modifier) { return take_any({modifier}); }

bool Decoder::take_any(std::initializer_list<std::string_view> modifiers) {
    for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
        if (!is_listed(*modifier, modifiers)) continue;
        modifiers_.erase(modifier);
        return true;
    }
    return false;
}

Type Decoder::take_type() {
    for (const std::string_view modifier : modifiers_) {
        const std::optional<Type> type = ptx::type_named(modifier);
        if (!type) continue;
        take(modifier);
        return *type;
    }
    throw Unsupported{};
}

Space Decoder::take_space() {
    const auto space = take_choice<Space>({{"global", Space::global},
                                           {"const", Space::constant},
                                           {"shared", Space::shared},
                                           {"shared::cta", Space::shared},
                                           {"local", Space::local},
                                           {"param", Space::parameter},
                                           {"param::entry", Space::parameter},
                                           {"param::func", Space::parameter}});
    return space.value_or(Space::generic);
}

Rounding Decoder::take_rounding() {
    const auto rounding = take_choice<Rounding>(
        {{"rn", Rounding::nearest}, {"rz", Rounding::zero}, {"rm", Rounding::down}, {"rp", Rounding::up}});
    return rounding.value_or(Rounding::nearest);
}

Ordering Decoder::take_ordering(Ordering unstated) {
    drop({"weak", "mmio", "cta", "cluster", "gpu", "sys"});
    if (take("volatile")) return Ordering::is_volatile;
    if (take_any({"release", "acq_rel"})) return Ordering::releasing;
    if (take_any({"relaxed", "acquire"})) return Ordering::relaxed;
    return unstated;
}

unsigned Decoder::take_vector_length() { return take_choice<unsigned>({{"v2", 2}, {"v4", 4}, {"v8", 8}}).value_or(1); }

void Decoder::drop(std::initializer_list<std::string_view> modifiers) {
    for (const std::string_view modifier : modifiers) take(modifier);
}

void Decoder::drop_prefixed(std::string_view prefix) {
    std::erase_if(modifiers_, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

bool Decoder::has_float_type() const {
    for (const std::string_view modifier : modifiers_) {
        const std::optional<Type> type = ptx::type_named(modifier);
        if (type && type->is_float()) return true;
    }
    return false;
}

const ptx::Operand& Decoder::at(std::size_t index) const {
    require(index < count());
    return statement.operands[index];
}

std::span<const ptx::Operand> Decoder::items(std::size_t index) const {
    const ptx::Operand& operand = at(index);
    require(operand.items.size() <= most_list_items);
    if (operand.kind == ptx::Operand::list) return operand.items;
    return {&operand, 1};
}

std::uint64_t Decoder::integer(std::size_t index) const {
    require(at(index).kind == ptx::Operand::integer);
    return at(index).value;
}

bool Decoder::is_predicate(std::size_t index) { return find_register(at(index)).kind == Operand::predicate; }

Symbol Decoder::find_symbol(const ptx::Operand& operand) {
    const std::optional<Symbol> symbol = builder.find_symbol(operand.text, statement.scope);
    if (!symbol) throw Unsupported{Feature::operand, operand.text};
    return *symbol;
}

Operand Decoder::source(const ptx::Operand& operand, Type type) {
    require(operand.kind != ptx::Operand::list && !operand.bracketed);
    if (operand.kind != ptx::Operand::name) return literal(operand, type);

    const bool wants_predicate = type == ptx::pred;
    if (Operand found = find_register(operand)) {
        require(operand.value == 0);
        require((found.kind == Operand::predicate) == wants_predicate);
        found.negated = operand.negated;
        return found;
    }
    require(!wants_predicate);
    if (const Operand special = special_register(*this, operand.text)) return special;
    return address_of_symbol(operand, type);
}

Operand Decoder::literal(const ptx::Operand& operand, Type type) {
    const bool is_folded = operand.kind == ptx::Operand::single && operand.value == folded_unset_float;
    if (is_folded && type.width() == word_bits) return builder.preset(Preset::undefined, folded_unset_float);
    return constant(literal_bits(operand, type), type);
}

Operand Decoder::address_of_symbol(const ptx::Operand& operand, Type type) {
    const Symbol symbol = find_symbol(operand);
    const Operand place = constant(symbol.address + operand.value, type);
    if (!symbol.in_frame) return place;
    const Operand sum = temporary(type);
    emit_lanewise({.d = sum, .a = word_in(builder.routine().frame_pointer), .b = place, .formula = wrapping_sum});
    return sum;
}

Operand Decoder::destination(const ptx::Operand& operand, Type type) {
    require(operand.kind == ptx::Operand::name && !operand.bracketed);
    if (operand.text == "_") return temporary(type);
    const Operand found = find_register(operand);
    // A number may go into a register that is wider than its type.
    require(found.kind == operand_kind(type) || (found.kind == Operand::wide && type != ptx::pred));
    return found;
}

void Decoder::address(std::size_t index, Instruction& instruction) {
    const ptx::Operand& operand = at(index);
    require(operand.bracketed);
    instruction.offset = operand.value;
    instruction.a = {};
    if (operand.kind == ptx::Operand::integer) return;
    require(operand.kind == ptx::Operand::name);

    if (const Operand base = find_register(operand)) {
        require(base.kind != Operand::predicate);
        instruction.a = base;
        if (instruction.space == Space::parameter && !builder.function().is_kernel) instruction.space = Space::local;
        return;
    }
    const Symbol symbol = find_symbol(operand);
    instruction.offset += symbol.address;
    instruction.space = symbol.space;
    if (symbol.in_frame) instruction.a = word_in(builder.routine().frame_pointer);
}

Operand Decoder::constant(Bits bits, Type type) { return builder.constant(bits, operand_kind(type)); }

Operand Decoder::temporary(Type type) { return builder.temporary(operand_kind(type)); }

void Decoder::emit(const Instruction& instruction) { builder.code.push_back(instruction); }

void Decoder::emit_lanewise(const Instruction& instruction, std::string_view form) {
    emit(instruction);
    builder.code.back().run = lanewise_handler(form, instruction);
}

void Decoder::emit_formula(const Instruction& instruction, Type result, const std::vector<Type>& sources,
                           std::string_view form) {
    require(count() == 1 + sources.size());
    Instruction in = instruction;
    in.d = destination(0, result);
    const std::array operands{&in.a, &in.b, &in.c, &in.e};
    for (std::size_t i = 0; i < sources.size(); ++i) *operands.at(i) = source(1 + i, sources[i]);
    emit_lanewise(in, form);
}

void Decoder::emit_move(Operand to, Operand from) {
    emit_lanewise({.d = to, .a = from, .formula = [](const Instruction&, Values v) { return v.a; }}, "mov");
}

}  // namespace kgrade::emulator
