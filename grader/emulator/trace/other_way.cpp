#include "emulator/trace/other_way.hpp"

#include <algorithm>
#include <set>

#include "emulator/instructions/call.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/instructions/thread_memory.hpp"

namespace kgrade::emulator {
namespace {

constexpr Pc end_of_way = ~Pc{0};
constexpr std::uint64_t longest_way = 6000;
/// Of a loop that goes on by its own test, as after a `break`.
constexpr int most_later_rounds = 3;
/// The frames of its calls lie where no real stack does.
constexpr Address first_frame = local_window + stack_base / 2;
constexpr Address frame_spacing = 1 << 20;

Address generic_address(Bits base, const Instruction& in) {
    const Address address = base + in.offset;
    if (in.space == Space::shared) return shared_window + low_word(address);
    return in.space == Space::local ? local_window + low_word(address) : address;
}

bool is_of_statement(const Instruction& in, std::string_view start) {
    return in.statement != nullptr && in.statement->opcode.starts_with(start);
}

/// Where the way from `pc` leaves the routine, if it does so with no test and no access. Else `end_of_way`.
Pc plain_exit_from(const Program& program, Pc pc) {
    while (true) {
        const Instruction& in = program.code[pc];
        if (in.guard || in.bytes != 0 || is_call(in) || (in.flow == Flow::branch && in.target <= pc)) return end_of_way;
        if (in.flow == Flow::leave) return pc;
        pc = in.flow == Flow::branch ? in.target : pc + 1;
    }
}

/// Whether the branch is in a loop that an earlier test ends, and a store follows on that before `exit`.
bool stores_after_loop(const Program& program, Pc branch, Pc exit) {
    const auto goes_round = [&](Pc pc) {
        return program.code[pc].flow == Flow::branch && program.code[pc].target <= branch;
    };
    Pc loop_end = exit;
    while (loop_end > branch && !goes_round(loop_end)) --loop_end;
    if (loop_end == branch) return false;
    std::set<Pc> open;
    for (Pc pc = program.code[loop_end].target; pc < branch; ++pc) {
        if (program.code[pc].flow == Flow::branch && program.code[pc].target > loop_end)
            open.insert(program.code[pc].target);
    }
    while (!open.empty() && *open.begin() < exit) {
        const Pc pc = open.extract(open.begin()).value();
        const Instruction& in = program.code[pc];
        if (is_of_statement(in, "st.") && in.space != Space::local) return true;
        if (in.flow == Flow::branch && in.target > pc) open.insert(in.target);
        if ((in.flow != Flow::branch && in.flow != Flow::leave) || in.guard) open.insert(pc + 1);
    }
    return false;
}

}  // namespace

/// The code is in such an order that the ways have joined once only one place is left to go on from.
Fork fork_at(const Program& program, Pc branch) {
    Fork fork;
    const Pc target = program.code[branch].target;
    std::set<Pc> open{branch + 1};
    if (target > branch) open.insert(target);
    if (target <= branch) fork.has_accesses = true;
    while (open.size() > 1) {
        const Pc pc = open.extract(open.begin()).value();
        const Instruction& in = program.code[pc];
        if (is_call(in) || (in.bytes != 0 && in.space != Space::local)) fork.has_accesses = true;
        if (in.flow == Flow::leave) {
            open.insert(end_of_way);
        } else if (in.flow != Flow::branch || in.guard) {
            open.insert(pc + 1);
        }
        if (in.flow == Flow::branch && in.target > pc) open.insert(in.target);
    }
    fork.join = open.empty() ? end_of_way : *open.begin();
    const Pc exit = std::min(plain_exit_from(program, branch + 1), plain_exit_from(program, target));
    fork.skips_past_loop = exit != end_of_way && stores_after_loop(program, branch, exit);
    if (fork.skips_past_loop) fork.join = exit;
    return fork;
}

OtherWays::OtherWays(const Program& program, const std::vector<Meaning>& meanings)
    : program_(program), meanings_(meanings), rows_(program.rows) {}

OtherWays::Held OtherWays::row(RowId id, bool is_predicate) const {
    if (rows_[id].walk == walks_) return rows_[id];
    const Row& real = warp_->rows[id];
    return {.word = is_predicate ? Word{has_lane(real[0], lane_)} : real[lane_], .indices = (*real_indices_)(id)};
}

Bits OtherWays::read(Operand operand) const {
    if (!operand) return 0;
    if (operand.kind == Operand::predicate) return (row(operand.row, true).word != 0) != operand.negated;
    const Word low = row(operand.row, false).word;
    return operand.kind == Operand::wide ? join_words(low, row(operand.row + 1, false).word) : low;
}

Indices OtherWays::indices_of(Operand operand) const { return operand ? row(operand.row, false).indices : 0; }

void OtherWays::write(Operand operand, Bits bits, Indices indices) {
    if (operand.kind == Operand::predicate) bits &= 1;
    rows_[operand.row] = {low_word(bits), indices, walks_};
    if (operand.kind == Operand::wide) rows_[operand.row + 1] = {high_word(bits), indices, walks_};
}

OtherWays::Held OtherWays::load_word(Address address, unsigned bytes) {
    const auto stored = stack_.find(address);
    if (stored != stack_.end()) return stored->second;
    return {.word = low_word(ThreadMemory(*warp_, lane_).number(address, bytes))};
}

void OtherWays::copy_slots(Address to, const std::vector<Slot>& targets, Address from,
                           const std::vector<Slot>& sources) {
    for (std::size_t i = 0; i < std::min(targets.size(), sources.size()); ++i) {
        for (std::uint32_t byte = 0; byte < targets[i].bytes; byte += word_bytes) {
            const Held word = load_word(from + sources[i].offset + byte, word_bytes);
            stack_[to + targets[i].offset + byte] = word;
            ++way_.instructions;
        }
    }
}

void OtherWays::note_access(const Instruction& in, Address address, unsigned bytes, bool writes) {
    const Region* region = nullptr;
    for (const auto& variable : warp_->block.shared) {
        if (variable->holds(address, bytes)) region = variable.get();
    }
    if (region == nullptr) region = warp_->grid.memory.nearest(address);
    if (region == nullptr || !region->holds(address, bytes)) return;

    const Instruction* written = &in;
    for (auto call = calls_.rbegin(); call != calls_.rend() && written->line == no_line; ++call) {
        written = &program_.code[call->at];
    }
    way_.accesses.push_back({.region = region,
                             .offset = address - region->start,
                             .bytes = bytes,
                             .writes = writes,
                             .is_later = way_.comes_round,
                             .indices = indices_of(in.a),
                             .where = &warp_->where(*written, lane_)});
}

void OtherWays::access(const Instruction& in, const Meaning& meaning) {
    const Address address = generic_address(read(in.a), in);
    const bool is_own = in_window(address, local_window);
    if (meaning.form == Meaning::atomic) {
        note_access(in, address, in.bytes, true);
        if (in.d) write(in.d, load_word(address, word_bytes).word, 0);
        return;
    }
    if (!in.sets_rows && !is_of_statement(in, "st.")) {
        way_.is_whole = false;
        return;
    }
    if (!is_own) note_access(in, address, in.bytes, !in.sets_rows);
    for (std::size_t word = 0; word < in.rows.size(); ++word) {
        const Address at = address + word * word_bytes;
        if (in.sets_rows) {
            const Held loaded = load_word(at, std::min<unsigned>(in.bytes, word_bytes));
            write(word_in(in.rows[word]), loaded.word, loaded.indices);
        } else if (is_own) {
            stack_[at] = row(in.rows[word], false);
        }
    }
}

Pc OtherWays::call(const Instruction& in, Pc pc) {
    const auto callee = program_.routines.find(read(in.a) - function_window);
    if (callee == program_.routines.end()) return end_of_way;
    const Routine& routine = callee->second;
    const CallSite& site = site_of(*warp_, in);
    const Call made{.at = pc,
                    .routine = &routine,
                    .frame = first_frame + calls_.size() * frame_spacing,
                    .callers_frame = local_window + row(site.frame_pointer, false).word};
    copy_slots(made.frame, routine.parameters, made.callers_frame, site.arguments);
    write(word_in(routine.frame_pointer), low_word(made.frame), 0);
    calls_.push_back(made);
    return routine.entry;
}

Pc OtherWays::come_back() {
    if (calls_.empty()) return end_of_way;
    const Call made = calls_.back();
    calls_.pop_back();
    copy_slots(made.callers_frame, site_of(*warp_, program_.code[made.at]).results, made.frame, made.routine->results);
    return made.at + 1;
}

Pc OtherWays::perform(const Instruction& in, Pc pc) {
    if (in.guard && read(in.guard) == 0) return pc + 1;
    if (in.flow == Flow::branch) return in.target;
    if (in.flow == Flow::leave) return is_return(in) ? come_back() : end_of_way;
    if (is_call(in)) return call(in, pc);

    const Meaning& meaning = meanings_[pc];
    if (in.formula != nullptr) {
        const Indices indices = meaning.indices | indices_of(in.a) | indices_of(in.b) | indices_of(in.c);
        write(in.d, in.formula(in, {read(in.a), read(in.b), read(in.c), read(in.e)}), indices);
    } else if (meaning.form == Meaning::access || meaning.form == Meaning::atomic) {
        access(in, meaning);
    } else if (in.d) {
        // What other lanes would have brought is not known.
        write(in.d, read(in.a), indices_of(in.a));
    }
    return pc + 1;
}

OtherWay OtherWays::walk(Warp& warp, unsigned lane, Pc branch, Pc start, const Fork& fork,
                         const IndicesOfRow& indices_of) {
    ++walks_;
    warp_ = &warp;
    lane_ = lane;
    real_indices_ = &indices_of;
    stack_.clear();
    calls_.clear();
    way_ = {};
    // It must not bring the real run any closer to its limit.
    const std::uint64_t work = warp.grid.work;
    int rounds = 0;
    for (Pc pc = start; pc != end_of_way && (pc < fork.join || !calls_.empty());) {
        if (pc == branch && calls_.empty()) {
            way_.comes_round = true;
            // As with `continue` in place of `return`.
            if (fork.skips_past_loop) pc = start;
            if (!fork.skips_past_loop && ++rounds > most_later_rounds) break;
        }
        if (++way_.instructions > longest_way) {
            if (!way_.comes_round) way_.is_whole = false;
            break;
        }
        pc = perform(program_.code[pc], pc);
    }
    warp.grid.work = work;
    return std::move(way_);
}

}  // namespace kgrade::emulator
