#include "emulator/program/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/program/linker.hpp"
#include "emulator/program/special_registers.hpp"

namespace kgrade::emulator {
namespace {

/// What the compiler folds arithmetic on an unset float into.
constexpr std::uint32_t folded_unset_float = 0x7FC0'0000;
constexpr std::size_t most_operands = 64;

}  // namespace

std::uint64_t literal_bits(const ptx::Operand& literal, Type type) {
    const Type written = literal.kind == ptx::Operand::single ? ptx::f32 : ptx::f64;
    if (literal.kind == ptx::Operand::integer || !type.is_float() || type == written) return literal.value;
    return encode(decode(literal.value, written), type, Rounding::nearest);
}

Decoder::Decoder(Linker& owner, const ptx::Statement& written) : linker(owner), statement(written) {
    std::string_view rest = statement.opcode;
    name_ = rest.substr(0, rest.find('.'));
    for (rest.remove_prefix(name_.size()); !rest.empty(); rest.remove_prefix(modifiers_.back().size())) {
        require(modifiers_.size() < most_operands);
        rest.remove_prefix(1);
        modifiers_.push_back(rest.substr(0, rest.find('.')));
    }
}

bool Decoder::take(std::string_view modifier) { return take_one_of({modifier}).has_value(); }

std::optional<unsigned> Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
    const auto found = std::find_first_of(modifiers_.begin(), modifiers_.end(), choices.begin(), choices.end());
    if (found == modifiers_.end()) return std::nullopt;
    const unsigned position = std::find(choices.begin(), choices.end(), *found) - choices.begin();
    modifiers_.erase(found);
    return position;
}

unsigned Decoder::require_one_of(std::initializer_list<std::string_view> choices) {
    if (const auto position = take_one_of(choices)) return *position;
    throw Unsupported{};
}

void Decoder::drop(std::initializer_list<std::string_view> modifiers) {
    for (const std::string_view modifier : modifiers) take(modifier);
}

void Decoder::drop_prefixed(std::string_view prefix) {
    std::erase_if(modifiers_, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

Type Decoder::take_type() {
    for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
        if (const auto type = ptx::type_named(*modifier)) {
            modifiers_.erase(modifier);
            return *type;
        }
    }
    throw Unsupported{};
}

Space Decoder::take_space() {
    if (take("shared::cta")) return Space::shared;
    if (take_one_of({"param::entry", "param::func"})) return Space::parameter;
    const auto space = take_one_of({"global", "const", "shared", "local", "param"});
    return space ? static_cast<Space>(*space + 1) : Space::generic;
}

bool Decoder::has_float_type() const {
    return std::any_of(modifiers_.begin(), modifiers_.end(), [](std::string_view modifier) {
        return ptx::type_named(modifier).value_or(ptx::b32).is_float();
    });
}

const ptx::Operand& Decoder::at(std::size_t index) const {
    require(index < count());
    return statement.operands[index];
}

std::span<const ptx::Operand> Decoder::items(std::size_t index) const {
    const ptx::Operand& operand = at(index);
    require(operand.items.size() <= most_operands);
    return operand.kind == ptx::Operand::list ? std::span(operand.items) : std::span(&operand, 1);
}

std::uint64_t Decoder::integer(std::size_t index) const {
    require(at(index).kind == ptx::Operand::integer);
    return at(index).value;
}

bool Decoder::is_predicate(std::size_t index) {
    return linker.find_register(at(index).text, statement.scope).value_or(Operand{}).kind == Operand::predicate;
}

Operand Decoder::source(const ptx::Operand& operand, Type type) {
    require(operand.kind != ptx::Operand::list && !operand.bracketed);
    if (operand.kind == ptx::Operand::single && operand.value == folded_unset_float && type.width() == 32) {
        return linker.preset(Preset::undefined, folded_unset_float);
    }
    if (operand.kind != ptx::Operand::name) return constant(literal_bits(operand, type), type);
    if (auto found = linker.find_register(operand.text, statement.scope)) {
        require(operand.value == 0 && (found->kind == Operand::predicate) == (type == ptx::pred));
        found->negated = operand.negated;
        return *found;
    }
    require(type != ptx::pred);
    if (const auto special = special_register(*this, operand.text)) return *special;
    const auto symbol = linker.find_symbol(operand.text, statement.scope);
    if (!symbol) throw Unsupported{Feature::operand, operand.text};
    const Operand place = constant(symbol->address + operand.value, type);
    if (!symbol->in_frame) return place;
    const Operand sum = temporary(type);
    emit_lanewise({.d = sum,
                   .a = {linker.routine().frame_pointer, Operand::word},
                   .b = place,
                   .formula = [](const Instruction&, Values v) { return v.a + v.b; }});
    return sum;
}

Operand Decoder::destination(const ptx::Operand& operand, Type type) {
    require(operand.kind == ptx::Operand::name && !operand.bracketed);
    if (operand.text == "_") return temporary(type);
    const Operand found = linker.find_register(operand.text, statement.scope).value_or(Operand{});
    require(found.kind == kind_of(type) || (found.kind == Operand::wide && type != ptx::pred));
    return found;
}

void Decoder::address(std::size_t index, Instruction& instruction) {
    const ptx::Operand& operand = at(index);
    require(operand.bracketed && operand.kind <= ptx::Operand::integer);
    instruction.offset = operand.value;
    instruction.a = {};
    if (operand.kind == ptx::Operand::integer) return;
    if (const auto base = linker.find_register(operand.text, statement.scope)) {
        require(base->kind != Operand::predicate);
        instruction.a = *base;
        if (instruction.space == Space::parameter && !linker.function().is_kernel) instruction.space = Space::local;
        return;
    }
    const auto symbol = linker.find_symbol(operand.text, statement.scope);
    if (!symbol) throw Unsupported{Feature::operand, operand.text};
    instruction.offset += symbol->address;
    instruction.space = symbol->space;
    if (symbol->in_frame) instruction.a = {linker.routine().frame_pointer, Operand::word};
}

Operand Decoder::constant(std::uint64_t bits, Type type) { return linker.constant(bits, kind_of(type)); }

Operand Decoder::temporary(Type type) { return linker.temporary(kind_of(type)); }

void Decoder::emit(Instruction instruction) { linker.code.push_back(std::move(instruction)); }

void Decoder::emit_lanewise(Instruction instruction, std::string_view fast) {
    const Handler vectorised = fast.empty() ? nullptr : vectorised_handler(fast, instruction);
    instruction.run = vectorised != nullptr ? vectorised : run_lanewise;
    emit(std::move(instruction));
}

void Decoder::emit_formula(Instruction instruction, Type result, std::initializer_list<Type> sources,
                           std::string_view fast) {
    require(count() == sources.size() + 1);
    instruction.d = destination(0, result);
    const std::array slots{&instruction.a, &instruction.b, &instruction.c, &instruction.e};
    std::size_t index = 0;
    for (const Type type : sources) {
        *slots.at(index) = source(index + 1, type);
        ++index;
    }
    emit_lanewise(std::move(instruction), fast);
}

void Decoder::emit_move(Operand to, Operand from) {
    emit_lanewise({.d = to, .a = from, .formula = [](const Instruction&, Values v) { return v.a; }}, "mov");
}

}  // namespace kgrade::emulator
