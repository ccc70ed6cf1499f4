// Shared accesses of one thread to neighbouring words become one of 8 or 16 bytes, where the alignment can be proved.
#include <algorithm>
#include <map>
#include <optional>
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

/// The low bits of every row. Each starts out unreached and only gets vaguer, so the search ends.
class Residues {
public:
    explicit Residues(const Dataflow& flow) : flow_(flow), of_row_(flow.program.rows) {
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
                if (!result || !widen(row, *result)) continue;
                waiting.insert(waiting.end(), flow.readers(row).begin(), flow.readers(row).end());
            }
        }
    }

    [[nodiscard]] Residue of(Operand operand) const { return of_row_[operand.row].value_or(Residue{}); }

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

/// Accesses of one kind and width through the same register, by their offsets.
using Neighbours = std::map<Word, Pc>;

class Merger {
public:
    Merger(const Dataflow& flow, Assembly& assembly) : flow_(flow), assembly_(assembly), residues_(flow) {}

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
    }

private:
    [[nodiscard]] bool can_merge(Pc pc) const {
        const Instruction& in = flow_.at(pc);
        const bool is_plain = (flow_.purpose(pc) == Purpose::load || flow_.purpose(pc) == Purpose::store) && !in.guard;
        return is_plain && in.ordering == Ordering::plain && in.bytes >= word_bytes;
    }

    void merge_pending() {
        for (auto& [key, neighbours] : pending_) {
            const auto [base, bytes] = key;
            for (Word width = widest_merge; width > bytes; width /= 2) {
                merge_to(width, bytes, residues_.of(word_in(base)), neighbours);
            }
        }
        pending_.clear();
    }

    /// Takes those that it merges out of `neighbours`.
    void merge_to(Word width, Word bytes, Residue base, Neighbours& neighbours) {
        if (base.modulus < width) return;
        std::map<Word, std::vector<Word>> offsets_by_vector;
        for (const auto& [offset, pc] : neighbours) {
            offsets_by_vector[(base.remainder + offset) / width].push_back(offset);
        }
        for (const auto& [vector, offsets] : offsets_by_vector) {
            // A load may take along a quarter that nobody wants.
            const bool loads = flow_.purpose(neighbours.at(offsets.front())) == Purpose::load;
            if (offsets.size() * bytes < (loads ? width - width / 4 : width)) continue;
            Pc first = flow_.size();
            for (const Word offset : offsets) first = std::min(first, neighbours.at(offset));
            for (const Word offset : offsets) {
                const Pc pc = neighbours.extract(offset).mapped();
                assembly_[pc].bytes = pc == first ? width : 0;
                if (pc != first) assembly_[pc].cost = {};
            }
        }
    }

    const Dataflow& flow_;
    Assembly& assembly_;
    const Residues residues_;
    std::map<std::pair<RowId, Word>, Neighbours> pending_;  ///< By base register and width.
};

}  // namespace

void merge_shared_accesses(const Dataflow& flow, Assembly& assembly) { Merger(flow, assembly).merge(); }

}  // namespace kgrade::emulator
