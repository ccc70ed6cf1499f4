#include "emulator/assembler/dataflow.hpp"

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

#include "emulator/linker/register_flow.hpp"
#include "system/text.hpp"

namespace kgrade::emulator {
namespace {

Purpose purpose_of_access(const Instruction& in) {
    const std::string_view name = name_of(in);
    if (name == "mbarrier" || has_modifier(in, "mbarrier")) return Purpose::mbarrier;
    if (name == "cp") return Purpose::copy;
    if (name == "ldmatrix") return Purpose::matrix_load;
    if (name == "wmma") return has_modifier(in, "load") ? Purpose::matrix_load : Purpose::matrix_store;
    if (has_modifier(in, "param")) return Purpose::parameter;
    if (name == "st") return Purpose::store;
    return in.sets_rows ? Purpose::load : Purpose::atomic;
}

Purpose purpose_of(const Instruction& in, Pc pc) {
    if (in.flow == Flow::branch) return in.target <= pc ? Purpose::loop_end : Purpose::branch;
    if (in.bytes != 0) return purpose_of_access(in);
    const std::string_view name = name_of(in);
    if (name == "call" || in.flow == Flow::leave) return Purpose::call;
    if (name == "cp") return has_modifier(in, "commit_group") ? Purpose::copy_commit : Purpose::copy_wait;
    if (in.flow == Flow::pause) return Purpose::barrier;
    if (in.flow == Flow::meet && in.d) return Purpose::shuffle;
    return Purpose::arithmetic;
}

void add_rows_of(Operand operand, std::vector<RowId>& rows) {
    if (!operand) return;
    for (RowId row = operand.row; row <= operand.last_row(); ++row) rows.push_back(row);
}

}  // namespace

std::string_view name_of(const Instruction& instruction) {
    return instruction.statement == nullptr ? "" : name_of_opcode(*instruction.statement);
}

bool has_modifier(const Instruction& instruction, std::string_view modifier) {
    if (instruction.statement == nullptr) return false;
    const auto parts = split(instruction.statement->opcode, '.');
    return std::find(parts.begin(), parts.end(), modifier) != parts.end();
}

MatrixSizes matrix_sizes_of(const Instruction& instruction) {
    MatrixSizes sizes{};
    for (const std::string_view modifier : split(instruction.statement->opcode, '.')) {
        // NOLINTNEXTLINE(cert-err34-c): the decoder has accepted the sizes
        if (std::sscanf(std::string(modifier).c_str(), "m%hhun%hhuk%hhu", &sizes.m, &sizes.n, &sizes.k) == 3) break;
    }
    return sizes;
}

MatrixTiles tiles_of(const Instruction& transfer) {
    const MatrixSizes sizes = matrix_sizes_of(transfer);
    unsigned lines = has_modifier(transfer, "b") ? sizes.k : sizes.m;
    unsigned length = has_modifier(transfer, "a") ? sizes.k : sizes.n;
    if (has_modifier(transfer, "col")) std::swap(lines, length);
    return {.down = lines / matrix_rows_per_tile, .across = length * transfer.bytes / MatrixTiles::line_bytes};
}

Dataflow::Dataflow(const Program& of_program)
    : program(of_program),
      reads_(size()),
      writes_(size()),
      branch_targets_(size()),
      enclosing_loops_(size()),
      readers_(program.rows),
      writers_(program.rows),
      constants_(program.rows) {
    for (Pc pc = 0; pc < size(); ++pc) {
        purposes_.push_back(purpose_of(at(pc), pc));
        if (at(pc).flow == Flow::branch) branch_targets_[at(pc).target] = true;
        list_rows(pc);
        for (const RowId row : reads_[pc]) {
            if (readers_[row].empty() || readers_[row].back() != pc) readers_[row].push_back(pc);
        }
        for (const RowId row : writes_[pc]) writers_[row].push_back(pc);
    }
    // From the last on, so that an inner loop has the last word.
    for (Pc end = size(); end-- > 0;) {
        if (purpose(end) != Purpose::loop_end) continue;
        for (Pc pc = at(end).target; pc < end; ++pc) enclosing_loops_[pc] = end;
    }
    for (const Preset& preset : program.presets) {
        if (preset.kind == Preset::constant) constants_[preset.row] = preset.value;
    }
}

void Dataflow::list_rows(Pc pc) {
    const Instruction& in = at(pc);
    for (const Operand source : {in.guard, in.a, in.b, in.c, in.e}) add_rows_of(source, reads_[pc]);
    add_rows_of(in.d, writes_[pc]);
    if (in.rows.empty() || purpose(pc) == Purpose::copy) return;

    // Of a matrix product's rows, the last are its result.
    std::size_t results = 0;
    if (in.sets_rows || purpose(pc) == Purpose::matrix_load || purpose(pc) == Purpose::shuffle) {
        results = in.rows.size();
    } else if (purpose(pc) == Purpose::arithmetic && in.statement != nullptr) {
        results = std::min(results_of(*in.statement).size(), in.rows.size());
    }
    const auto first_result = in.rows.end() - static_cast<std::ptrdiff_t>(results);
    reads_[pc].insert(reads_[pc].end(), in.rows.begin(), first_result);
    writes_[pc].insert(writes_[pc].end(), first_result, in.rows.end());
}

std::optional<Pc> Dataflow::source_of(Operand operand) const {
    if (writers_[operand.row].size() != 1) return std::nullopt;
    return writers_[operand.row].front();
}

bool Dataflow::steps_by_constant(Pc pc) const {
    const Instruction& in = at(pc);
    return name_of(in) == "add" && !in.type.is_float() && in.d.row == in.a.row && constant(in.b);
}

}  // namespace kgrade::emulator
