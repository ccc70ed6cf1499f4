#include "emulator/trace/tracer.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "emulator/instructions/collective.hpp"
#include "emulator/instructions/matrix.hpp"
#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/subjects.hpp"
#include "emulator/trace/other_way.hpp"
#include "emulator/trace/recorder.hpp"

namespace kgrade::emulator {
namespace {

// Each takes about a tenth of a second.
constexpr std::uint64_t most_lane_instructions = 12'000'000;
constexpr std::uint64_t most_detour_instructions = 4'000'000;
constexpr std::size_t most_detours = 200'000;
constexpr std::uint64_t most_followed_rows = 200'000;

/// The moves between the join of `a && b` and the branch on its result.
constexpr Pc longest_short_circuit_end = 8;

using FollowedRow = std::array<Followed, warp_size>;

struct Compared {
    double left = 0;
    double right = 0;
};

/// A branch on data, until its ways join.
struct Steering {
    StepId step = no_step;
    Pc join = 0;
    std::size_t depth = 0;  ///< Of calls.
};

struct WarpShadow {
    ThreadId first_thread = 0;
    std::vector<FollowedRow> rows;
    std::unordered_map<Pc, std::array<Compared, warp_size>> tests;  ///< By `Followed::test`.
    /// What decided each lane's last branch. A compiler turns `a && b` into a branch on a constant, after one on `a`.
    FollowedRow last_branch;
    std::array<Pc, warp_size> last_join{};
    LaneMask steered = 0;
    std::array<Steering, warp_size> steering;
};

/// The instruction at hand.
struct Doing {
    Warp* warp = nullptr;
    WarpShadow* shadow = nullptr;
    const Instruction* in = nullptr;
    const Meaning* meaning = nullptr;
    FollowedRow address;
    FollowedRow results;      ///< For `d`.
    LaneMask unfinished = 0;  ///< Lanes whose result is a new step, which lacks its bits.
    unsigned stores = 0;
    std::vector<std::pair<RowId, LaneMask>> loaded;
};

std::uint64_t offset_in_region(const Access& access, unsigned lane) {
    return access.page->offset + access.offsets[lane] - access.page->lead;
}

std::size_t depth_of(const Warp& warp, unsigned lane) { return warp.calls.empty() ? 0 : warp.calls[lane].size(); }

class Tracer final : public Follower {
public:
    explicit Tracer(Machine& machine) : recorder_(machine.memory), machine_(machine) {}

    void operation_began(const Operation& operation) override {
        host_site_ = operation.host_site;
        recorder_.note(operation);
    }

    void download_began(const CopyToHost& copy) override { recorder_.note(copy); }

    void buffer_released(const Region& region) override {
        recorder_.keep_remains(*machine_.memory.nearest(region.start));
    }

    void call_ended(Observations& observations, bool complete) override {
        if (complete) observations.trace = recorder_.finish();
    }

    void launch_began(const Grid& grid) override {
        recorder_.trace().launches.push_back({launch_of(grid), host_site_});
        if (program_ == &grid.program) return;
        program_ = &grid.program;
        meanings_.clear();
        for (const Instruction& in : program_->code) meanings_.push_back(meaning_of(in));
        forks_.clear();
        other_ways_.emplace(*program_, meanings_);
    }

    void launch_ended(const Grid& grid) override {
        warps_.clear();
        recorder_.shadow().forget(grid.parameters);
    }

    void block_began(const Block& block) override {
        Trace& trace = recorder_.trace();
        const auto first_thread = static_cast<ThreadId>(trace.blocks.size() * threads_per_traced_block);
        trace.blocks.push_back({static_cast<std::uint32_t>(trace.launches.size() - 1), block.index});
        for (const Warp& warp : block.warps) {
            WarpShadow& shadow = warps_[&warp];
            if (warps_.size() * program_->rows > most_followed_rows) throw Halt{};
            shadow.rows.resize(program_->rows);
            shadow.first_thread = first_thread + warp.thread(0);
            shadow.last_branch = {};
            shadow.steered = 0;
        }
    }

    void block_ended(const Block& block) override {
        for (const auto& variable : block.shared) recorder_.shadow().forget(*variable);
        for (const Warp& warp : block.warps) {
            if (warp.stack) recorder_.shadow().forget(*warp.stack);
        }
    }

    void follow(Warp& warp, const Instruction& in, LaneMask lanes) override {
        begin(warp, in, lanes);
        switch (now_.meaning->form) {
            case Meaning::move:
            case Meaning::arithmetic:
            case Meaning::selection:
                for (const unsigned lane : EachLane{lanes}) now_.results[lane] = formula_result(lane);
                break;
            case Meaning::shuffle: shuffle(lanes); break;
            case Meaning::combination: combine(lanes); break;
            case Meaning::matrix_product: multiply_matrices(); break;
            case Meaning::access:
            case Meaning::atomic: now_.address = now_.shadow->rows[in.a.row]; [[fallthrough]];
            case Meaning::unfollowed: now_.results = {};
        }
        in.run(warp, in, lanes);
        std::vector<TraceStep>& steps = recorder_.trace().steps;
        for (const unsigned lane : EachLane{now_.unfinished})
            steps[now_.results[lane].step].bits = warp.read(in.d, lane);
        if (in.sets_rows) forget_refused_loads(lanes);
        if (!in.d || now_.meaning->form == Meaning::access) return;
        for (const unsigned lane : EachLane{lanes}) {
            const Followed result = now_.results[lane];
            held(in.d.row, lane) = result;
            if (in.d.kind != Operand::wide) continue;
            Followed& high = held(in.d.row + 1, lane) = result;
            if (result.step != no_step) high.step = part_of(result.step, word_bytes, word_bytes, lane);
        }
    }

    void branching(Warp& warp, const Instruction& in, LaneMask lanes, LaneMask taken) override {
        begin(warp, in, lanes);
        const Pc pc = warp.pc_of(in);
        const auto [entry, is_new] = forks_.try_emplace(pc);
        if (is_new) entry->second = fork_at(*program_, pc);
        const Fork fork = entry->second;
        WarpShadow& shadow = *now_.shadow;
        for (const unsigned lane : EachLane{lanes}) {
            const Followed guard = held(in.guard.row, lane);
            const bool ends_short_circuit = guard.test == 0 && pc - shadow.last_join[lane] <= longest_short_circuit_end;
            if (!ends_short_circuit) shadow.last_branch[lane] = guard;
            shadow.last_join[lane] = fork.join;
            if (fork.has_accesses) note_detours(lane, has_lane(taken, lane) ? pc + 1 : in.target, fork);
            if (guard.step == no_step) continue;
            shadow.steered |= lane_bit(lane);
            shadow.steering[lane] = {.step = guard.step, .join = fork.join, .depth = depth_of(warp, lane)};
        }
    }

    void requested(const Request& request) override {
        if (request.kind == AccessKind::store) ++now_.stores;
    }

    void accessing(const Access& access) override {
        const AccessKind kind = access.request.kind;
        if (kind != AccessKind::store && kind != AccessKind::update) return;
        for (const unsigned lane : EachLane{access.lanes}) {
            if (kind == AccessKind::update) update(access, lane);
            for (unsigned word = 0; word < access.values.size(); ++word) store(access, lane, word);
        }
    }

    void loaded(const Access& access, unsigned word, RowId row) override {
        const unsigned bytes = std::min(access.request.bytes, word_bytes);
        const LaneMask filled = lanes_loaded_into(row);
        for (const unsigned lane : EachLane{access.lanes}) {
            TraceStep model = access_step(lane);
            model.bits = now_.warp->rows[row][lane];
            Followed value =
                recorder_.load(*access.region, offset_in_region(access, lane) + word * word_bytes, bytes, model);
            // A matrix is loaded half a word at a time.
            if (has_lane(filled, lane)) {
                TraceStep both = new_step(TraceKind::pair, lane);
                both.a = held(row, lane).step;
                both.b = value.step;
                both.within = bytes;
                both.bits = recorder_.trace().steps[both.a].bits | model.bits << (bytes * byte_bits);
                value.step = recorder_.add(both);
            }
            held(row, lane) = value;
        }
        now_.loaded.emplace_back(row, access.lanes);
    }

    void passed(const Warp& warp, std::uint64_t to, std::uint64_t from, std::uint64_t bytes) override {
        recorder_.shadow().copy(*warp.stack, to, *warp.stack, from, bytes, 0);
    }

private:
    void begin(Warp& warp, const Instruction& in, LaneMask lanes) {
        lane_instructions_ += std::popcount(lanes) + 1;
        if (lane_instructions_ > most_lane_instructions) throw Halt{};
        const Pc pc = warp.pc_of(in);
        now_.warp = &warp;
        now_.shadow = &warps_.at(&warp);
        now_.in = &in;
        now_.meaning = &meanings_[pc];
        now_.unfinished = 0;
        now_.stores = 0;
        now_.loaded.clear();
        for (const unsigned lane : EachLane{now_.shadow->steered & lanes}) {
            const Steering& steering = now_.shadow->steering[lane];
            const std::size_t depth = depth_of(warp, lane);
            const bool has_joined = depth < steering.depth || (depth == steering.depth && pc >= steering.join);
            if (has_joined) now_.shadow->steered &= ~lane_bit(lane);
        }
    }

    Followed& held(RowId row, unsigned lane) const { return now_.shadow->rows[row][lane]; }

    [[nodiscard]] StepId steering_of(unsigned lane) const {
        if (now_.in->guard && now_.in->flow == Flow::next) return held(now_.in->guard.row, lane).step;
        return has_lane(now_.shadow->steered, lane) ? now_.shadow->steering[lane].step : no_step;
    }

    TraceStep new_step(TraceKind kind, unsigned lane) {
        return {.thread = now_.shadow->first_thread + lane,
                .line = recorder_.line_of(now_.warp->where(*now_.in, lane)),
                .kind = kind,
                .form = now_.meaning->result,
                .from = now_.meaning->operands};
    }

    TraceStep access_step(unsigned lane) {
        TraceStep step = new_step(TraceKind::load, lane);
        step.because = now_.address[lane].step != no_step ? now_.address[lane].step : steering_of(lane);
        step.indices = now_.address[lane].indices;
        return step;
    }

    StepId part_of(StepId whole, unsigned from, unsigned bytes, unsigned lane) {
        TraceStep part = new_step(TraceKind::part, lane);
        part.a = whole;
        part.within = from;
        part.bytes = bytes;
        part.bits = truncate(recorder_.trace().steps[whole].bits >> (from * byte_bits), bytes * byte_bits);
        return recorder_.add(part);
    }

    /// A 64-bit value is loaded a word at a time.
    StepId whole_of(Operand operand, unsigned lane) {
        const StepId low = held(operand.row, lane).step;
        const Bits bits = now_.warp->read(operand, lane);
        if (operand.kind != Operand::wide || recorder_.trace().steps[low].bits == bits) return low;
        TraceStep both = new_step(TraceKind::pair, lane);
        both.bits = bits;
        both.a = low;
        both.b = held(operand.row + 1, lane).step;
        both.within = word_bytes;
        return recorder_.add(both);
    }

    /// What is not followed becomes a step here.
    StepId step_of(Operand operand, unsigned lane) {
        if (!operand) return no_step;
        if (held(operand.row, lane).step != no_step) return whole_of(operand, lane);
        const bool is_unset = has_lane(now_.warp->unset(operand), lane);
        TraceStep step = new_step(is_unset ? TraceKind::unknown : TraceKind::constant, lane);
        step.bits = now_.warp->read(operand, lane);
        step.because = steering_of(lane);
        step.indices = held(operand.row, lane).indices;
        return recorder_.add(step);
    }

    StepId add_result(const TraceStep& step, unsigned lane) {
        now_.unfinished |= lane_bit(lane);
        return recorder_.add(step);
    }

    /// The comparison that a predicate's value is owed to. Of two that are joined, it is one that gives the answer.
    Pc deciding_test(unsigned lane) {
        const Instruction& in = *now_.in;
        const Warp& warp = *now_.warp;
        if (now_.meaning->kind == TraceKind::compare) {
            const Pc test = warp.pc_of(in) + 1;
            now_.shadow->tests[test][lane] = {number_in(warp.read(in.a, lane), in.type),
                                              number_in(warp.read(in.b, lane), in.type)};
            return test;
        }
        const Bits a = warp.read(in.a, lane);
        const bool second_decides = in.b && (in.formula(in, {a, warp.read(in.b, lane)}) & 1) != a;
        return held(second_decides ? in.b.row : in.a.row, lane).test;
    }

    Followed selection_result(unsigned lane) {
        const Instruction& in = *now_.in;
        const Operand chosen = now_.warp->read(in.c, lane) != 0 ? in.a : in.b;
        Followed result = held(chosen.row, lane);
        if (held(in.c.row, lane).step == no_step) return result;
        TraceStep choice = new_step(TraceKind::choice, lane);
        choice.a = step_of(chosen, lane);
        choice.because = held(in.c.row, lane).step;
        result.step = add_result(choice, lane);
        return result;
    }

    Followed formula_result(unsigned lane) {
        const Instruction& in = *now_.in;
        const Meaning& meaning = *now_.meaning;
        if (meaning.form == Meaning::selection) return selection_result(lane);
        const Followed a = held(in.a.row, lane);
        const Followed b = held(in.b.row, lane);
        const Followed c = held(in.c.row, lane);
        Followed result{.indices = static_cast<Indices>(meaning.indices | a.indices | b.indices | c.indices)};
        if (in.d.kind == Operand::predicate) result.test = deciding_test(lane);
        if (meaning.form == Meaning::move) {
            result.step = a.step;
            // Which constant it is, the data has decided.
            const bool is_chosen = a.step == no_step && meaning.indices == 0 && steering_of(lane) != no_step;
            if (is_chosen && in.d.kind != Operand::wide) result.step = step_of(in.a, lane);
            return result;
        }
        const bool counts =
            meaning.kind == TraceKind::add && in.d.kind == Operand::word && steering_of(lane) != no_step;
        if ((a.step | b.step | c.step) == no_step && !counts) return result;

        TraceStep step = new_step(meaning.kind, lane);
        step.a = step_of(in.a, lane);
        step.b = step_of(in.b, lane);
        step.c = step_of(in.c, lane);
        step.within = meaning.within;
        if (meaning.kind == TraceKind::part) step.bytes = in.type.bits / byte_bits;
        result.step = add_result(step, lane);
        return result;
    }

    void shuffle(LaneMask lanes) {
        const Instruction& in = *now_.in;
        for (const unsigned lane : EachLane{lanes}) {
            const unsigned from = lane_shuffled_to(*now_.warp, in, lane);
            now_.results[lane] = {.indices = held(in.a.row, from).indices};
            if (has_lane(lanes, from) && held(in.a.row, from).step == no_step) continue;
            TraceStep step = new_step(has_lane(lanes, from) ? TraceKind::shuffle : TraceKind::unknown, lane);
            if (has_lane(lanes, from)) step.a = held(in.a.row, from).step;
            now_.results[lane].step = add_result(step, lane);
        }
    }

    void combine(LaneMask lanes) {
        const Instruction& in = *now_.in;
        now_.results = {};
        const auto is_followed = [&](unsigned lane) { return held(in.a.row, lane).step != no_step; };
        LaneMask left = 0;
        for (const unsigned lane : EachLane{lanes}) left |= is_followed(lane) ? lanes : 0;
        while (left != 0) {
            const LaneMask group =
                (now_.warp->grid.meeting.groups[first_lane(left)] | lane_bit(first_lane(left))) & left;
            StepId all = no_step;
            for (const unsigned lane : EachLane{group}) {
                TraceStep step = new_step(now_.meaning->kind, lane);
                step.a = all;
                step.b = step_of(in.a, lane);
                all = all == no_step ? step.b : recorder_.add(step);
            }
            for (const unsigned lane : EachLane{group}) {
                TraceStep step =
                    new_step(now_.meaning->kind == TraceKind::add ? TraceKind::shuffle : TraceKind::other, lane);
                step.a = all;
                now_.results[lane].step = add_result(step, lane);
            }
            left &= ~group;
        }
    }

    /// Its elements, row by row. `rows` is left at the next matrix.
    std::vector<StepId> gather_matrix(const Fragment& fragment, std::span<const RowId>& rows) {
        std::vector<StepId> cells(fragment.rows() * fragment.columns());
        const unsigned bytes = word_bytes / fragment.per_register();
        for (unsigned number = 0; number < fragment.registers(); ++number) {
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                const StepId word = step_of(word_in(rows[number]), lane);
                for (unsigned part = 0; part < fragment.per_register(); ++part) {
                    cells[fragment.index(lane, number, part)] = part_of(word, part * bytes, bytes, lane);
                }
            }
        }
        rows = rows.subspan(fragment.registers());
        return cells;
    }

    void multiply_matrices() {
        const ProductFragments fragments = fragments_of_product(*now_.in);
        std::span<const RowId> rows = now_.in->rows;
        const std::vector<StepId> a = gather_matrix(fragments.a, rows);
        const std::vector<StepId> b = gather_matrix(fragments.b, rows);
        const std::vector<StepId> c = gather_matrix(fragments.c, rows);
        const MatrixSizes sizes = fragments.d.sizes;
        for (unsigned number = 0; number < rows.size(); ++number) {
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                TraceStep halves = new_step(TraceKind::pair, lane);
                halves.within = word_bytes / 2;
                for (unsigned part = 0; part < fragments.d.per_register(); ++part) {
                    const unsigned at = fragments.d.index(lane, number, part);
                    TraceStep term = new_step(TraceKind::multiply_add, lane);
                    term.c = c[at];
                    for (unsigned i = 0; i < sizes.k; ++i) {
                        term.a = a[at / sizes.n * sizes.k + i];
                        term.b = b[i * sizes.n + at % sizes.n];
                        term.c = recorder_.add(term);
                    }
                    (part == 0 ? halves.a : halves.b) = term.c;
                }
                held(rows[number], lane) = {.step = halves.b == no_step ? halves.a : recorder_.add(halves)};
            }
        }
    }

    [[nodiscard]] LaneMask lanes_loaded_into(RowId row) const {
        LaneMask lanes = 0;
        for (const auto& [target, filled] : now_.loaded) lanes |= target == row ? filled : 0;
        return lanes;
    }

    void forget_refused_loads(LaneMask lanes) {
        for (const RowId row : now_.in->rows) {
            for (const unsigned lane : EachLane{lanes & ~lanes_loaded_into(row)}) {
                held(row, lane) = {.step = recorder_.add(new_step(TraceKind::unknown, lane))};
            }
        }
    }

    void store(const Access& access, unsigned lane, unsigned word) {
        const Instruction& in = *now_.in;
        const unsigned bytes = std::min(access.request.bytes, word_bytes);
        const std::uint64_t offset = offset_in_region(access, lane) + word * word_bytes;
        const RowId row = access.values[word];
        if (access.region->kind == Region::Kind::stack) {
            recorder_.keep_in_stack(*access.region, offset, bytes, held(row, lane));
            return;
        }
        TraceStep step = access_step(lane);
        step.bits = now_.warp->rows[row][lane];
        if (in.d && in.d.row == row) {
            // A matrix goes through a spare row, one part of one register after another.
            const unsigned parts = word_bytes / bytes;
            step.a = step_of(word_in(in.rows[(now_.stores - 1) / parts]), lane);
            step.within = (now_.stores - 1) % parts * bytes;
        } else {
            step.a = step_of(word_in(row), lane);
        }
        recorder_.store(*access.region, offset, bytes, step);
    }

    void update(const Access& access, unsigned lane) {
        const Instruction& in = *now_.in;
        const std::uint64_t offset = offset_in_region(access, lane);
        TraceStep step = access_step(lane);
        step.is_atomic = 1;
        std::memcpy(&step.bits, &access.page->bytes[access.offsets[lane]], in.bytes);
        const StepId before = recorder_.load(*access.region, offset, in.bytes, step).step;
        now_.results[lane].step = before;
        if (in.d) now_.unfinished |= lane_bit(lane);

        step.a = step_of(in.b, lane);
        TraceStep& operand = recorder_.trace().steps[step.a];
        if (operand.kind == TraceKind::constant && step.because != no_step) {
            TraceStep counted = operand;
            counted.because = step.because;
            step.a = recorder_.add(counted);
        }
        if (now_.meaning->kind != TraceKind::store) {
            TraceStep after = new_step(now_.meaning->kind, lane);
            after.a = before;
            after.b = step.a;
            after.c = step_of(in.c, lane);
            step.a = recorder_.add(after);
        }
        recorder_.store(*access.region, offset, in.bytes, step);
    }

    void note_detours(unsigned lane, Pc start, const Fork& fork) {
        Trace& trace = recorder_.trace();
        if (start >= fork.join) return;
        if (detour_instructions_ > most_detour_instructions || trace.detours.size() > most_detours) {
            trace.has_every_detour = false;
            return;
        }
        Warp& warp = *now_.warp;
        const OtherWay way = other_ways_->walk(warp, lane, warp.pc_of(*now_.in), start, fork,
                                               [&](RowId row) { return held(row, lane).indices; });
        detour_instructions_ += way.instructions;
        if (!way.is_whole) trace.has_every_detour = false;

        const Followed decider = now_.shadow->last_branch[lane];
        const Compared compared = decider.test != 0 ? now_.shadow->tests[decider.test][lane] : Compared{};
        const LoopEnd at_branch = way.comes_round ? LoopEnd::just_before : LoopEnd::no;
        for (const WouldAccess& access : way.accesses) {
            const ShadowByte there = recorder_.shadow().at(*access.region, access.offset);
            trace.detours.push_back({.left = compared.left,
                                     .right = compared.right,
                                     .thread = now_.shadow->first_thread + lane,
                                     .line = recorder_.line_of(warp.where(*now_.in, lane)),
                                     .access_line = recorder_.line_of(*access.where),
                                     .place = recorder_.shadow().place_of(*access.region),
                                     .offset = static_cast<std::uint32_t>(access.offset),
                                     .held = there.step,
                                     .within = there.within,
                                     .tested = decider.step,
                                     .tested_indices = decider.indices,
                                     .address_indices = access.indices,
                                     .bytes = static_cast<std::uint8_t>(access.bytes),
                                     .writes = access.writes,
                                     .ends_loop = access.is_later ? LoopEnd::rounds_before : at_branch,
                                     .is_compared = decider.test != 0});
        }
    }

    Recorder recorder_;
    Machine& machine_;
    std::uint64_t host_site_ = 0;
    std::uint64_t lane_instructions_ = 0;
    std::uint64_t detour_instructions_ = 0;

    // Of the launch at hand.
    const Program* program_ = nullptr;
    std::vector<Meaning> meanings_;
    std::unordered_map<Pc, Fork> forks_;
    std::optional<OtherWays> other_ways_;
    std::unordered_map<const Warp*, WarpShadow> warps_;
    Doing now_;
};

}  // namespace

std::unique_ptr<Follower> follow_values(Machine& machine) { return std::make_unique<Tracer>(machine); }

}  // namespace kgrade::emulator
