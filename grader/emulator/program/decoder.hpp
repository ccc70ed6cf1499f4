#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "emulator/program/instruction.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

class Linker;

constexpr Operand::Kind kind_of(Type type) {
    return type.kind == Type::predicate ? Operand::predicate : type.width() == 64 ? Operand::wide : Operand::word;
}

/// A number's bits as a value of `type`.
std::uint64_t literal_bits(const ptx::Operand& literal, Type type);

/// What an instruction family needs to turn one statement into instructions. Whatever does not fit throws
/// Unsupported, and so does a modifier that nobody takes: nothing is ever run with a part of its meaning dropped.
class Decoder {
public:
    Decoder(Linker& owner, const ptx::Statement& written);

    [[nodiscard]] std::string_view name() const { return name_; }
    bool take(std::string_view modifier);
    /// The position among `choices` of the first such modifier.
    std::optional<unsigned> take_one_of(std::initializer_list<std::string_view> choices);
    unsigned require_one_of(std::initializer_list<std::string_view> choices);
    void drop(std::initializer_list<std::string_view> modifiers);
    void drop_prefixed(std::string_view prefix);
    Type take_type();
    Space take_space();
    [[nodiscard]] bool has_float_type() const;
    [[nodiscard]] bool finished() const { return modifiers_.empty(); }

    [[nodiscard]] std::size_t count() const { return statement.operands.size(); }
    [[nodiscard]] const ptx::Operand& at(std::size_t index) const;
    /// A list's items, or a lone operand as a list of one.
    [[nodiscard]] std::span<const ptx::Operand> items(std::size_t index) const;
    [[nodiscard]] std::uint64_t integer(std::size_t index) const;
    bool is_predicate(std::size_t index);
    Operand source(const ptx::Operand& operand, Type type);
    Operand source(std::size_t index, Type type) { return source(at(index), type); }
    Operand destination(const ptx::Operand& operand, Type type);
    Operand destination(std::size_t index, Type type) { return destination(at(index), type); }
    /// Sets `a`, `offset` and, for a parameter that lives on the stack, `space`.
    void address(std::size_t index, Instruction& instruction);
    Operand constant(std::uint64_t bits, Type type = ptx::b32);
    Operand temporary(Type type = ptx::b32);

    void emit(Instruction instruction);
    /// Emits an instruction whose `formula` works on each lane alone. `fast` names its vectorised form, if any.
    void emit_lanewise(Instruction instruction, std::string_view fast = {});
    /// As `emit_lanewise`, with the destination and the sources taken from the statement.
    void emit_formula(Instruction instruction, Type result, std::initializer_list<Type> sources,
                      std::string_view fast = {});
    void emit_move(Operand to, Operand from);

    static void require(bool condition) {
        if (!condition) throw Unsupported{};
    }

    Linker& linker;
    const ptx::Statement& statement;

private:
    std::string_view name_;
    std::vector<std::string_view> modifiers_;
};

}  // namespace kgrade::emulator
