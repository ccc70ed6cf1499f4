#include "emulator/linker/speculation.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace kgrade::emulator {
namespace {

constexpr std::size_t farthest_look = 200;

/// The rows that hold a loaded value, or something that was computed from it.
class DerivedRows {
public:
    void add(RowId row) {
        was_read_[row] = false;
        loaded_.erase(row);
    }

    /// The loaded value itself, in whatever form, need not be read at all.
    void add_loaded(RowId row) {
        was_read_[row] = true;
        loaded_.insert(row);
    }

    /// It holds something else from here on, as the decoder's temporaries soon do.
    void forget(RowId row) {
        was_read_.erase(row);
        loaded_.erase(row);
    }

    [[nodiscard]] bool is_loaded(RowId row) const { return loaded_.contains(row); }

    /// Notes that an instruction reads a row. False if it is not one of these.
    bool read(RowId row) {
        const auto found = was_read_.find(row);
        if (found == was_read_.end()) return false;
        found->second = true;
        return true;
    }

    [[nodiscard]] std::vector<RowId> unread() const {
        std::vector<RowId> rows;
        for (const auto& [row, was_read] : was_read_) {
            if (!was_read) rows.push_back(row);
        }
        return rows;
    }

private:
    std::map<RowId, bool> was_read_;
    std::set<RowId> loaded_;
};

using ConstantRows = std::set<RowId>;

/// Whether it only unpacks, extends, copies or converts the loaded value. That is lifted along with the load.
bool reshapes_loaded(const Instruction& in, const DerivedRows& derived, const ConstantRows& constants) {
    const bool converts = in.from != Type{};
    if (in.type.is_float() && !converts) return false;
    return derived.is_loaded(in.a.row) && constants.contains(in.b.row) && constants.contains(in.c.row) &&
           constants.contains(in.e.row);
}

/// Whether the first instruction joins two tests, of which the source may reach one only after the other. That is an
/// `and` or an `or` of predicates, or `(a | b) == 0` for two tests against zero.
bool joins_tests(std::span<const Instruction> code, const ConstantRows& constants) {
    const Instruction& in = code.front();
    if (in.d.kind == Operand::predicate) return in.spread == Spread::unless_zero || in.spread == Spread::unless_ones;
    if (in.spread != Spread::unless_ones || code.size() == 1) return false;
    const Instruction& next = code[1];
    return next.d.kind == Operand::predicate && next.a.row == in.d.row && constants.contains(next.b.row);
}

/// Follows loaded rows up to the next branch, and gives the results of theirs that are left for later. Empty if they
/// are sure to be used before that.
std::optional<std::vector<RowId>> results_left(std::span<const RowId> loaded, std::span<const Instruction> following,
                                               const ConstantRows& constants) {
    DerivedRows derived;
    for (const RowId row : loaded) derived.add_loaded(row);
    for (std::size_t at = 0; at < std::min(following.size(), farthest_look); ++at) {
        const Instruction& in = following[at];
        const bool reads_a = derived.read(in.a.row);
        const bool reads_b = derived.read(in.b.row);
        const bool reads_c = derived.read(in.c.row);
        const bool reads_e = derived.read(in.e.row);
        if (derived.read(in.guard.row)) return std::nullopt;
        for (const RowId row : in.rows) {
            if (in.sets_rows) derived.forget(row);
            if (derived.read(row)) return std::nullopt;
        }
        if (in.flow == Flow::branch || in.flow == Flow::leave) break;

        // A selection may discard what it chooses between, and one test may decide without the other.
        const bool may_discard =
            in.spread == Spread::chosen || (reads_a != reads_b && joins_tests(following.subspan(at), constants));
        const bool uses_value = reads_c || reads_e || ((reads_a || reads_b) && !may_discard);
        if (!uses_value) {
            if (in.d && !in.guard) derived.forget(in.d.row);
            continue;
        }
        if (in.formula == nullptr) return std::nullopt;
        if (reshapes_loaded(in, derived, constants)) {
            derived.add_loaded(in.d.row);
        } else {
            derived.add(in.d.row);
        }
    }
    return derived.unread();
}

/// Finds the results that the compiler may have lifted out of a loop, and out of a test within it.
class LiftedResults {
public:
    LiftedResults(std::span<const Instruction> code, const ConstantRows& constants)
        : code_(code), constants_(constants) {
        for (Pc pc = 0; pc < code.size(); ++pc) {
            const Instruction& in = code[pc];
            if (in.flow == Flow::branch && in.target <= pc) loop_ends_[in.target] = pc;
            if (in.d) writers_[in.d.row].push_back(pc);
            for (const Operand source : {in.a, in.b, in.c, in.e, in.guard}) {
                if (source) readers_[source.row].insert(pc);
            }
            for (const RowId row : in.rows) readers_[row].insert(pc);
        }
    }

    /// It is computed once, later loops read it, and none of them is sure to use it.
    bool includes(RowId row) {
        if (writers_[row].size() != 1) return false;
        const std::set<Pc>& readers = readers_[row];
        bool is_read_in_loop = false;
        // Loops within another are passed over, since a test may keep a thread out of them.
        for (auto loop = loop_ends_.upper_bound(writers_[row].front()); loop != loop_ends_.end();
             loop = loop_ends_.upper_bound(loop->second)) {
            const auto [start, end] = *loop;
            if (readers.lower_bound(start) == readers.upper_bound(end)) continue;
            const std::optional<std::vector<RowId>> left = results_left({&row, 1}, code_.subspan(start), constants_);
            if (!left || !left->empty()) return false;
            is_read_in_loop = true;
        }
        return is_read_in_loop;
    }

private:
    std::span<const Instruction> code_;
    const ConstantRows& constants_;
    std::map<Pc, Pc> loop_ends_;  ///< The last branch back to each start.
    std::map<RowId, std::vector<Pc>> writers_;
    std::map<RowId, std::set<Pc>> readers_;
};

}  // namespace

void narrow_speculative_loads(std::vector<Instruction>& code, const std::vector<Preset>& presets) {
    const auto is_candidate = [](const Instruction& in) { return in.speculative; };
    if (std::none_of(code.begin(), code.end(), is_candidate)) return;
    ConstantRows constants;
    for (const Preset& preset : presets) {
        if (preset.kind == Preset::constant) constants.insert(preset.row);
    }
    LiftedResults lifted(code, constants);
    const auto is_lifted = [&](RowId row) { return lifted.includes(row); };
    for (std::size_t pc = 0; pc < code.size(); ++pc) {
        if (!code[pc].speculative) continue;
        const auto left = results_left(code[pc].rows, std::span(code).subspan(pc + 1), constants);
        code[pc].speculative = left && std::all_of(left->begin(), left->end(), is_lifted);
    }
}

}  // namespace kgrade::emulator
