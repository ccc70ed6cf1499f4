// What each instruction of a program is for, and which rows it reads and writes.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "emulator/instructions/fragment.hpp"
#include "emulator/program/program.hpp"

namespace kgrade::emulator {

enum class Purpose : std::uint8_t {
    arithmetic,
    load,
    store,
    atomic,
    parameter,  ///< A load or a store of one, which a card keeps in a register or a constant.
    matrix_load,
    matrix_store,
    copy,         ///< `cp.async`
    copy_commit,  ///< Ends a group of those.
    copy_wait,
    shuffle,  ///< Or a vote, a match or a reduction.
    barrier,
    mbarrier,
    branch,
    loop_end,  ///< The one branch back to a loop's start.
    call,      ///< Or a return, or the end of a thread.
};

/// `ld` for `ld.global.f32`. Empty for an instruction that only serves another.
std::string_view name_of(const Instruction& instruction);
bool has_modifier(const Instruction& instruction, std::string_view modifier);

/// Of an `mma` or a `wmma`.
MatrixSizes matrix_sizes_of(const Instruction& instruction);

/// A card moves the matrix of a `wmma` load or store in tiles, each of eight lines of 16 bytes.
struct MatrixTiles {
    static constexpr unsigned line_bytes = 16;

    unsigned down = 0;
    unsigned across = 0;
};
MatrixTiles tiles_of(const Instruction& transfer);

/// It goes by rows alone, whatever the order of instructions. The program must outlive it.
class Dataflow {
public:
    explicit Dataflow(const Program& of_program);

    [[nodiscard]] Pc size() const { return program.code.size(); }
    [[nodiscard]] const Instruction& at(Pc pc) const { return program.code[pc]; }
    [[nodiscard]] Purpose purpose(Pc pc) const { return purposes_[pc]; }
    /// Its guard included.
    [[nodiscard]] std::span<const RowId> reads(Pc pc) const { return reads_[pc]; }
    [[nodiscard]] std::span<const RowId> writes(Pc pc) const { return writes_[pc]; }
    [[nodiscard]] std::span<const Pc> readers(RowId row) const { return readers_[row]; }
    [[nodiscard]] std::span<const Pc> writers(RowId row) const { return writers_[row]; }
    /// Empty unless just one instruction writes it.
    [[nodiscard]] std::optional<Pc> source_of(Operand operand) const;
    /// Its low word, if it is a literal or the address of a variable.
    [[nodiscard]] std::optional<Word> constant(Operand operand) const { return constants_[operand.row]; }
    /// Whether it is like `i += 4`.
    [[nodiscard]] bool steps_by_constant(Pc pc) const;
    [[nodiscard]] bool is_branch_target(Pc pc) const { return branch_targets_[pc]; }
    /// The end of the innermost loop round it. Of a loop's own end, that is the next loop out.
    [[nodiscard]] std::optional<Pc> enclosing_loop(Pc pc) const { return enclosing_loops_[pc]; }

    const Program& program;

private:
    void list_rows(Pc pc);

    // By instruction.
    std::vector<Purpose> purposes_;
    std::vector<std::vector<RowId>> reads_;
    std::vector<std::vector<RowId>> writes_;
    std::vector<bool> branch_targets_;
    std::vector<std::optional<Pc>> enclosing_loops_;

    // By row.
    std::vector<std::vector<Pc>> readers_;
    std::vector<std::vector<Pc>> writers_;
    std::vector<std::optional<Word>> constants_;
};

}  // namespace kgrade::emulator
