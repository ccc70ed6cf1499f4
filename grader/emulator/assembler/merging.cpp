// Shared accesses of one thread to neighbouring words become one of 8 or 16 bytes, where the alignment can be proved.
// In a loop that ptxas unrolls, so do the loads of neighbouring rounds.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "emulator/assembler/assembly.hpp"

namespace kgrade::emulator {
namespace {

constexpr Word widest_merge = 16;

/// A value is `remainder` more than a multiple of `modulus`, which is a power of two up to `widest_merge`.
struct Residue {
    Word modulus = 1;
    Word remainder = 0;

    friend bool operator==(Residue, Residue) = default;
};

Residue residue(Word modulus, Word value) {
    const Word kept = std::min(modulus, widest_merge);
    return {kept, value % kept};
}

/// The largest power of two that surely divides it.
Word factor_of(Residue value) { return value.remainder == 0 ? value.modulus : value.remainder & -value.remainder; }
Residue sum_of(Residue a, Residue b) { return residue(std::min(a.modulus, b.modulus), a.remainder + b.remainder); }

Residue product_of(Residue a, Residue b) {
    return residue(std::min(a.modulus * factor_of(b), b.modulus * factor_of(a)), a.remainder * b.remainder);
}

Residue either_of(Residue a, Residue b) {
    return residue(factor_of(residue(std::min(a.modulus, b.modulus), a.remainder - b.remainder)), a.remainder);
}

/// Of a value that a loop carries round, ptxas knows only how many low bits are zero.
Residue carried(Residue value) { return residue(factor_of(value), 0); }

/// Whether it has an innermost loop that is not written out.
bool stays_in_loop(const Dataflow& flow, const Assembly& assembly, Pc pc) {
    const std::optional<Pc> end = flow.enclosing_loop(pc);
    return end && assembly[*end].unrolling != Assembled::written_out;
}

/// The low bits of every row. Each starts out unreached and only gets vaguer, so the search ends.
class Residues {
public:
    Residues(const Dataflow& flow, const Assembly& assembly) : flow_(flow), of_row_(flow.program.rows) {
        for (RowId row = 0; row < flow.program.rows; ++row) {
            if (flow.writers(row).empty()) of_row_[row] = Residue{};
            if (const auto value = flow.constant(word_in(row))) of_row_[row] = residue(widest_merge, *value);
        }
        std::vector<Pc> waiting;
        for (Pc pc = flow.size(); pc > 0; --pc) waiting.push_back(pc - 1);
        while (!waiting.empty()) {
            const Pc pc = waiting.back();
            waiting.pop_back();
            for (const RowId row : flow.writes(pc)) {
                const std::optional<Residue> result = row == flow.at(pc).d.row ? result_of(flow.at(pc)) : Residue{};
                const bool is_carried = flow.steps_by_constant(pc) && stays_in_loop(flow, assembly, pc);
                if (!result || !widen(row, is_carried ? carried(*result) : *result)) continue;
                waiting.insert(waiting.end(), flow.readers(row).begin(), flow.readers(row).end());
            }
        }
    }

    [[nodiscard]] Residue of(Operand operand) const { return of_row_[operand.row].value_or(Residue{}); }
    [[nodiscard]] Residue written_at(Pc pc) const { return result_of(flow_.at(pc)).value_or(Residue{}); }

private:
    /// False if nothing changes.
    bool widen(RowId row, Residue value) {
        const std::optional<Residue> before = of_row_[row];
        of_row_[row] = before ? either_of(*before, value) : value;
        return of_row_[row] != before;
    }

    [[nodiscard]] std::optional<Residue> result_of(const Instruction& in) const {
        if (!of_row_[in.a.row] || !of_row_[in.b.row] || !of_row_[in.c.row]) return std::nullopt;
        const Residue a = of(in.a);
        const Residue b = of(in.b);
        const std::string_view name = name_of(in);
        if (in.type.is_float() || has_modifier(in, "hi")) return Residue{};
        if (name == "mov" || name == "cvt" || name == "cvta") return a;
        if (name == "add") return sum_of(a, b);
        if (name == "sub") return sum_of(a, residue(b.modulus, -b.remainder));
        if (name == "mul") return product_of(a, b);
        if (name == "mad") return sum_of(product_of(a, b), of(in.c));
        if (name == "selp") return either_of(a, b);
        if (name == "and") return residue(std::max(factor_of(a), factor_of(b)), 0);
        if (name == "xor") return residue(std::min(a.modulus, b.modulus), a.remainder ^ b.remainder);
        if (name == "or") return residue(std::min(a.modulus, b.modulus), a.remainder | b.remainder);
        const std::optional<Word> shift = flow_.constant(in.b);
        if (name == "shl" && shift) return product_of(a, residue(widest_merge, *shift < word_bits ? 1U << *shift : 0));
        return Residue{};
    }

    const Dataflow& flow_;
    std::vector<std::optional<Residue>> of_row_;
};

/// One access in place of several.
struct Vector {
    Word width = 0;
    std::vector<Word> offsets;
};

/// For accesses of `bytes` each at these offsets from `base`. The widest come first.
std::vector<Vector> vectors_for(std::set<Word> offsets, Word bytes, Residue base, Purpose purpose) {
    std::vector<Vector> vectors;
    for (Word width = base.modulus; width > bytes; width /= 2) {
        std::map<Word, std::vector<Word>> offsets_by_place;
        for (const Word offset : offsets) offsets_by_place[(base.remainder + offset) / width].push_back(offset);
        // A load may take along a quarter that nobody wants.
        const Word least_used = purpose == Purpose::load ? width - width / 4 : width;
        for (const auto& [place, together] : offsets_by_place) {
            if (together.size() * bytes < least_used) continue;
            vectors.push_back({width, together});
            for (const Word offset : together) offsets.erase(offset);
        }
    }
    return vectors;
}

/// The few loads at a walk's ends that stay narrower are taken to be as wide as the rest.
void merge_walk(Residue first, unsigned rounds, Assembled& load) {
    std::set<Word> offsets;
    for (unsigned round = 0; round < rounds; ++round) offsets.insert(round * load.bytes);
    std::size_t loads = rounds;
    for (const Vector& vector : vectors_for(offsets, load.bytes, first, Purpose::load)) {
        loads -= vector.offsets.size() - 1;
        load.bytes = std::max(load.bytes, vector.width);
    }
    load.rounds_served = static_cast<float>(rounds) / static_cast<float>(loads);
    load.cost.instructions /= load.rounds_served;
}

/// Accesses of one kind and width through the same register, by their offsets.
using Neighbours = std::map<Word, Pc>;

class Merger {
public:
    Merger(const Dataflow& flow, Assembly& assembly) : flow_(flow), assembly_(assembly), residues_(flow, assembly) {}

    void merge() {
        Purpose latest = Purpose::load;
        for (Pc pc = 0; pc < flow_.size(); ++pc) {
            const Instruction& in = flow_.at(pc);
            const bool is_shared = in.space == Space::shared && in.bytes != 0;
            if (flow_.is_branch_target(pc) || in.flow != Flow::next) merge_pending();
            // Loads and stores may alias, and so keep their order.
            if (is_shared && std::exchange(latest, flow_.purpose(pc)) != flow_.purpose(pc)) merge_pending();
            if (is_shared && can_merge(pc)) pending_[{in.a.row, in.bytes}].emplace(low_word(in.offset), pc);
        }
        merge_pending();
        for (Pc end = 0; end < flow_.size(); ++end) {
            if (flow_.purpose(end) == Purpose::loop_end && assembly_[end].rounds_in_line > 1)
                merge_rounds(flow_.at(end).target, end);
        }
    }

private:
    [[nodiscard]] bool can_merge(Pc pc) const {
        const Instruction& in = flow_.at(pc);
        const bool is_plain = (flow_.purpose(pc) == Purpose::load || flow_.purpose(pc) == Purpose::store) && !in.guard;
        return is_plain && in.ordering == Ordering::plain && in.bytes >= word_bytes;
    }

    void merge_pending() {
        for (const auto& [key, neighbours] : pending_) merge_neighbours(key.first, key.second, neighbours);
        pending_.clear();
    }

    void merge_neighbours(RowId base, Word bytes, const Neighbours& neighbours) {
        std::set<Word> offsets;
        for (const auto& [offset, pc] : neighbours) offsets.insert(offset);
        const Purpose purpose = flow_.purpose(neighbours.begin()->second);
        for (const Vector& vector : vectors_for(offsets, bytes, residues_.of(word_in(base)), purpose)) {
            Pc first = flow_.size();
            for (const Word offset : vector.offsets) first = std::min(first, neighbours.at(offset));
            for (const Word offset : vector.offsets) {
                const Pc pc = neighbours.at(offset);
                assembly_[pc].bytes = pc == first ? vector.width : 0;
                if (pc != first) assembly_[pc].cost = {};
            }
        }
    }

    /// A shared store or atomic in the loop may alias the loads, and so keeps their rounds apart.
    void merge_rounds(Pc start, Pc end) {
        const auto is_shared = [&](Pc pc) { return flow_.at(pc).space == Space::shared && assembly_[pc].bytes != 0; };
        for (Pc pc = start; pc < end; ++pc) {
            if (is_shared(pc) && flow_.purpose(pc) != Purpose::load) return;
        }
        for (Pc pc = start; pc < end; ++pc) {
            if (!is_shared(pc) || !can_merge(pc) || assembly_[pc].predicated) continue;
            if (const std::optional<Residue> first = start_of_walk(pc, end))
                merge_walk(*first, assembly_[end].rounds_in_line, assembly_[pc]);
        }
    }

    /// The load's first address, if it goes on in each round of its loop from where it left off.
    [[nodiscard]] std::optional<Residue> start_of_walk(Pc load, Pc end) const {
        const std::span<const Pc> writers = flow_.writers(flow_.at(load).a.row);
        if (writers.size() != 2 || writers.front() >= flow_.at(end).target) return std::nullopt;
        const Pc step = writers.back();
        const Word bytes = assembly_[load].bytes;
        if (!steps_in_each_round(flow_, assembly_, step, end) || flow_.constant(flow_.at(step).b) != bytes)
            return std::nullopt;

        Residue pointer = residues_.written_at(writers.front());
        const std::optional<Pc> outer = flow_.enclosing_loop(end);
        const bool outer_loop_carries_it = outer && flow_.at(*outer).target > writers.front();
        if (outer_loop_carries_it || stays_in_loop(flow_, assembly_, load)) {
            const Residue stride = residue(widest_merge, assembly_[end].rounds_in_line * bytes);
            pointer = either_of(carried(pointer), stride);
        }
        return sum_of(pointer, residue(widest_merge, low_word(flow_.at(load).offset) + (step < load ? bytes : 0)));
    }

    const Dataflow& flow_;
    Assembly& assembly_;
    const Residues residues_;
    std::map<std::pair<RowId, Word>, Neighbours> pending_;  ///< By base register and width.
};

}  // namespace

void merge_shared_accesses(const Dataflow& flow, Assembly& assembly) { Merger(flow, assembly).merge(); }

}  // namespace kgrade::emulator
