// Operations that become part of another: of an address, a fused multiply-add or a comparison.
#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

/// What is left of an integer division once the divisor's reciprocal is known.
constexpr Cost division_by_reciprocal{.instructions = 11, .logic = 7, .division_instructions = 11};

/// It is an operand of whatever uses it, or is loaded with its neighbour.
constexpr Cost fixed_constant{.instructions = 0.5};

class Folder {
public:
    Folder(const Dataflow& flow, Assembly& assembly)
        : flow_(flow), assembly_(assembly), changed_at_(flow.program.rows) {}

    void fold() {
        for (Pc pc = 0; pc < flow_.size(); ++pc) {
            if (flow_.purpose(pc) == Purpose::loop_end) hoist_reciprocals(flow_.at(pc).target, pc);
            if (flow_.purpose(pc) == Purpose::load && reads_fixed_constant(flow_.at(pc)))
                assembly_[pc] = {.cost = fixed_constant};
            note_changes(pc);
            if (flow_.purpose(pc) != Purpose::arithmetic || !flow_.at(pc).d) continue;
            if (is_sum_for_address(pc)) share_sum(pc);
            if (is_offset_of_address(pc) || is_part_of_comparison(pc) || is_part_of_sum(pc)) drop(pc);
            if (is_scaled_pointer_sum(pc)) assembly_[pc].cost = {.instructions = 1};
            if (is_word_division(pc) && !divisors_.insert(flow_.at(pc).b.row).second) {
                assembly_[pc].cost = division_by_reciprocal;
            }
        }
    }

private:
    void drop(Pc pc) { assembly_[pc] = {}; }
    [[nodiscard]] bool is(Pc pc, std::string_view name) const { return name_of(flow_.at(pc)) == name; }

    [[nodiscard]] bool is_word_division(Pc pc) const {
        return assembly_[pc].cost.division_instructions > 0 && flow_.at(pc).b.kind == Operand::word;
    }

    [[nodiscard]] bool reads_fixed_constant(const Instruction& load) const {
        if (load.space != Space::constant) return false;
        const std::optional<Pc> source = flow_.source_of(load.a);
        return !load.a || (source && is(*source, "mov") && flow_.constant(flow_.at(*source).a));
    }

    /// An access has room for a constant offset.
    [[nodiscard]] bool is_offset_of_address(Pc pc) const {
        return is_sum_for_address(pc) && flow_.constant(flow_.at(pc).b);
    }

    [[nodiscard]] bool is_sum_for_address(Pc pc) const {
        const Instruction& sum = flow_.at(pc);
        if (!is(pc, "add") || flow_.source_of(sum.d) != pc) return false;
        return std::ranges::all_of(flow_.readers(sum.d.row), [&](Pc reader) {
            return flow_.at(reader).bytes != 0 && flow_.at(reader).a.row == sum.d.row;
        });
    }

    /// nvcc gives each `__ldg` of a loop a pointer of its own, as in `(base + 128) + i`. ptxas makes `base + i` once.
    void share_sum(Pc pc) {
        const Instruction& sum = flow_.at(pc);
        if (sum.d.kind != Operand::wide || flow_.constant(sum.b)) return;
        const std::optional<Pc> source = flow_.source_of(sum.a);
        const bool is_offset = source && is(*source, "add") && flow_.constant(flow_.at(*source).b);
        const RowId pointer = is_offset ? flow_.at(*source).a.row : sum.a.row;
        const auto [made, is_first] = sums_.try_emplace({pointer, sum.b.row}, pc);
        if (is_first || made->second < std::max(changed_at_[pointer], changed_at_[sum.b.row])) {
            made->second = pc;
            return;
        }
        drop(pc);
        if (is_offset && flow_.readers(sum.a.row).size() == 1) drop(*source);
    }

    void note_changes(Pc pc) {
        if (flow_.is_branch_target(pc)) sums_.clear();
        for (const RowId row : flow_.writes(pc)) changed_at_[row] = pc;
    }

    /// A comparison can join its answer with another predicate, and any predicate can be read negated.
    [[nodiscard]] bool is_part_of_comparison(Pc pc) const {
        const Instruction& in = flow_.at(pc);
        if (in.d.kind != Operand::predicate || is(pc, "setp")) return false;
        const auto is_its_own_comparison = [&](Operand operand) {
            const std::optional<Pc> source = flow_.source_of(operand);
            return source && is(*source, "setp") && flow_.readers(operand.row).size() == 1;
        };
        return is(pc, "not") || is_its_own_comparison(in.a) || is_its_own_comparison(in.b);
    }

    /// A product, or a shift by a constant, that only additions use.
    [[nodiscard]] bool is_part_of_sum(Pc pc) const {
        const Instruction& in = flow_.at(pc);
        const bool scales = (is(pc, "shl") && flow_.constant(in.b)) || (is(pc, "mul") && !has_modifier(in, "rn"));
        const bool is_long_product = is(pc, "mul") && !in.type.is_float() && in.a.kind == Operand::wide;
        if (!scales || is_long_product || flow_.source_of(in.d) != pc) return false;
        return std::ranges::all_of(flow_.readers(in.d.row), [&](Pc reader) {
            return (is(reader, "add") || is(reader, "sub")) && !has_modifier(flow_.at(reader), "rn");
        });
    }

    /// A pointer plus a 32-bit index times a size is one wide multiply-add.
    [[nodiscard]] bool is_scaled_pointer_sum(Pc pc) const {
        const Instruction& sum = flow_.at(pc);
        if (!is(pc, "add") || sum.d.kind != Operand::wide || assembly_[pc].cost.instructions == 0) return false;
        const std::optional<Pc> offset = flow_.source_of(sum.b);
        return offset && has_modifier(flow_.at(*offset), "wide");
    }

    void hoist_reciprocals(Pc start, Pc end) {
        for (Pc pc = start; pc < end; ++pc) {
            if (!is_word_division(pc)) continue;
            const auto in_loop = [&](Pc writer) { return writer >= start && writer < end; };
            if (std::ranges::none_of(flow_.writers(flow_.at(pc).b.row), in_loop)) {
                assembly_[pc].cost = division_by_reciprocal;
            }
        }
    }

    const Dataflow& flow_;
    Assembly& assembly_;
    std::set<RowId> divisors_;                    ///< Whose reciprocals are known.
    std::map<std::pair<RowId, RowId>, Pc> sums_;  ///< Where each pointer and offset were last added for an access.
    std::vector<Pc> changed_at_;                  ///< By row.
};

}  // namespace

void fold_operations(const Dataflow& flow, Assembly& assembly) { Folder(flow, assembly).fold(); }

}  // namespace kgrade::emulator
