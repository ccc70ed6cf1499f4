#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "emulator/program/program.hpp"

namespace kgrade::emulator {

/// Where a name lies within its state space.
struct Symbol {
    Space space = Space::generic;
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    bool in_frame = false;  ///< `address` counts from the routine's frame pointer.
};

/// Builds one kernel's program, and resolves names for the function that is being decoded. Rows are given out at
/// first use, so the text's length bounds them whatever it declares.
class Linker {
public:
    Linker(const Module& module, std::size_t kernel);
    Program link();

    std::optional<Operand> find_register(std::string_view name, int scope);
    std::optional<Symbol> find_symbol(std::string_view name, int scope);
    [[nodiscard]] std::uint32_t find_label(std::string_view name, int scope) const;
    [[nodiscard]] const std::vector<ptx::Operand>& find_branch_table(std::string_view name, int scope) const;

    Operand constant(std::uint64_t bits, Operand::Kind kind);
    /// The same preset, in any function, gets the same row.
    Operand preset(Preset::Kind kind, std::uint32_t value, decltype(Preset::read) read = nullptr);
    /// Two rows of a kernel parameter, from this offset on.
    Operand wide_parameter(std::uint32_t offset);
    /// Lives until the end of the statement.
    Operand temporary(Operand::Kind kind);
    Operand carry_flag();
    void require(std::size_t function);
    /// For a call through a pointer.
    void require_all();

    [[nodiscard]] const ptx::Function& function() const { return program.module->syntax.functions[current_]; }
    Routine& routine() { return program.routines[current_]; }

    Program program;
    std::vector<Instruction> code;  ///< Of the current function. Branch targets are statement numbers.

private:
    Operand new_rows(Operand::Kind kind);
    void lay_out_frame();
    std::vector<Instruction> decode_function();
    void decode_statement(const ptx::Statement& statement);
    Symbol locate(const ptx::Variable& variable);
    void append(std::size_t function, int depth);

    std::size_t current_ = 0;
    std::vector<std::size_t> wanted_;
    std::map<std::size_t, std::vector<std::size_t>> callees_;
    std::map<std::size_t, std::vector<Instruction>> bodies_;
    std::map<std::pair<int, std::string>, Operand> registers_;
    std::map<const ptx::Variable*, Symbol> symbols_;
    std::map<std::pair<int, std::uint64_t>, Operand> constants_, presets_;
    std::map<std::uint32_t, Operand> wide_parameters_;
    std::vector<RowId> temporaries_;
    std::size_t temporaries_used_ = 0;
    std::optional<Symbol> dynamic_shared_;
    Operand carry_;
    bool all_required_ = false;
};

}  // namespace kgrade::emulator
