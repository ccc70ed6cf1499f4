#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "emulator/instructions/program_builder.hpp"

namespace kgrade::emulator {

/// A modifier, and what it means.
template <class Meaning>
struct Choice {
    std::string_view modifier;
    Meaning meaning;
};

/// What an instruction family needs to turn one statement into instructions. Whatever does not fit throws
/// Unsupported, and so does a modifier that nobody takes: nothing is ever run with a part of its meaning dropped.
class Decoder {
public:
    Decoder(ProgramBuilder& owner, const ptx::Statement& written);

    // The opcode. `ld.global.f32` has the name "ld" and two modifiers.
    [[nodiscard]] std::string_view name() const { return name_; }
    [[nodiscard]] bool is_one_of(std::initializer_list<std::string_view> names) const;
    /// False if the statement has no such modifier.
    bool take(std::string_view modifier);
    bool take_any(std::initializer_list<std::string_view> modifiers);

    /// Takes the first modifier that is among `choices`, if there is one.
    template <class Meaning>
    std::optional<Meaning> take_choice(std::initializer_list<Choice<Meaning>> choices) {
        for (const std::string_view modifier : modifiers_) {
            for (const Choice<Meaning>& choice : choices) {
                if (choice.modifier != modifier) continue;
                take(modifier);
                return choice.meaning;
            }
        }
        return std::nullopt;
    }

    template <class Meaning>
    Meaning require_choice(std::initializer_list<Choice<Meaning>> choices) {
        const std::optional<Meaning> meaning = take_choice(choices);
        if (!meaning) throw Unsupported{};
        return *meaning;
    }

    Type take_type();
    Space take_space();
    /// `.rn`, `.rz`, `.rm` or `.rp`.
    Rounding take_rounding();
    /// The modifiers for memory order and scope.
    Ordering take_ordering(Ordering unstated);
    /// One, without `.v2` or its like.
    unsigned take_vector_length();

    // For modifiers that make no difference here.
    void drop(std::initializer_list<std::string_view> modifiers);
    void drop_prefixed(std::string_view prefix);
    void drop_all() { modifiers_.clear(); }

    [[nodiscard]] bool has_float_type() const;
    [[nodiscard]] bool has_modifiers() const { return !modifiers_.empty(); }

    // The operands, by their index in the statement.
    [[nodiscard]] std::size_t count() const { return statement.operands.size(); }
    [[nodiscard]] const ptx::Operand& at(std::size_t index) const;
    [[nodiscard]] bool is_list(std::size_t index) const { return at(index).kind == ptx::Operand::list; }
    /// A list's items, or a lone operand as a list of one.
    [[nodiscard]] std::span<const ptx::Operand> items(std::size_t index) const;
    [[nodiscard]] std::uint64_t integer(std::size_t index) const;
    bool is_predicate(std::size_t index);
    Operand source(const ptx::Operand& operand, Type type);
    Operand source(std::size_t index, Type type) { return source(at(index), type); }
    Operand destination(const ptx::Operand& operand, Type type);
    Operand destination(std::size_t index, Type type) { return destination(at(index), type); }
    /// Sets `a`, `offset` and, for a variable or a parameter that lives on the stack, `space`.
    void address(std::size_t index, Instruction& instruction);

    Operand constant(Bits bits, Type type = ptx::b32);
    Operand temporary(Type type = ptx::b32);

    void emit(const Instruction& instruction);
    /// Emits an instruction whose `formula` works on each lane alone. `form` names its vectorised form, if any.
    void emit_lanewise(const Instruction& instruction, std::string_view form = {});
    /// As `emit_lanewise`, with the destination and the sources taken from the statement.
    void emit_formula(const Instruction& instruction, Type result, const std::vector<Type>& sources,
                      std::string_view form = {});
    void emit_move(Operand to, Operand from);

    static void require(bool condition);

    ProgramBuilder& builder;
    const ptx::Statement& statement;

private:
    Operand find_register(const ptx::Operand& operand) { return builder.find_register(operand.text, statement.scope); }
    Symbol find_symbol(const ptx::Operand& operand);
    Operand literal(const ptx::Operand& operand, Type type);
    Operand address_of_symbol(const ptx::Operand& operand, Type type);

    std::string_view name_;
    std::vector<std::string_view> modifiers_;  ///< Those that have not been taken.
};

}  // namespace kgrade::emulator
