#include "emulator/survey/block_survey.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "emulator/machine/access.hpp"
#include "emulator/machine/scheduler.hpp"
#include "emulator/survey/requests.hpp"
#include "emulator/survey/skeleton.hpp"
#include "emulator/survey/tickets.hpp"
#include "emulator/survey/warp_clock.hpp"

namespace kgrade::emulator {
namespace {

// In units of `Machine::work`, beyond what the machine counts.
constexpr std::uint64_t work_per_timed_instruction = 2;
constexpr std::uint64_t work_per_request = 20;
constexpr std::uint64_t work_per_touch = 16;
constexpr std::uint64_t work_per_further_counter = 64;

/// Of a loop that loads, adds and compares-and-swaps in shared memory.
constexpr double cycles_per_try = 90;

void add_time(CriticalPath& path, const CriticalPath& time, double weight) {
    path.load_waits += weight * time.load_waits;
    path.cycles += weight * time.cycles;
}

Space space_of(const Request& request) {
    if (request.instruction.space == Space::constant) return Space::constant;
    const Address address = request.address(first_lane(request.lanes));
    if (in_window(address, shared_window)) return Space::shared;
    return in_window(address, local_window) ? Space::local : Space::global;
}

BufferUse::Kind kind_of_use(AccessKind kind) {
    if (kind == AccessKind::load) return BufferUse::Kind::read;
    return kind == AccessKind::store ? BufferUse::Kind::write : BufferUse::Kind::update;
}

class BlockCounter final : public Observer {
public:
    BlockCounter(SurveyedKernel& kernel, const Launch& launch, std::uint64_t index)
        : kernel_(kernel), index_(index), blocks_(launch.grid.volume()), runs_(kernel.flow.size()) {
        for (Pc pc = 0; pc < kernel.flow.size(); ++pc) runs_[pc].space = kernel.flow.at(pc).space;
        const WarpState fresh{.clock = WarpClock(kernel.flow, kernel.assembly, launch.resources.registers)};
        for (std::uint64_t thread = 0; thread < launch.block.volume(); thread += warp_size) warps_.push_back(fresh);
    }

    void ran(const Warp& warp, Pc begin, Pc end, LaneMask lanes) override {
        WarpState& state = warps_[warp.number];
        state.skipper.move_to(begin);
        const double weight = state.skipper.weight();
        const double threads = weight * std::popcount(lanes);
        charge(warp, (end - begin) * work_per_timed_instruction);
        for (Pc pc = begin; pc < end; ++pc) {
            Runs& runs = runs_[pc];
            runs.warps += weight;
            runs.threads += threads;
            const CriticalPath time = state.clock.advance(pc, runs.space);
            add_time(state.since_barrier, time, weight);
            runs.time.cycles += weight * time.cycles;
            if (time.load_waits > 0) runs_[state.clock.awaited()].time.load_waits += weight * time.load_waits;
            for (; timed_touches_ < touches_.size() && touches_[timed_touches_].turn == pc; ++timed_touches_) {
                touches_[timed_touches_].turn = join_words(state.clock.turn(), phases_);
            }
        }
    }

    void requested(const Request& request) override {
        const Pc pc = request.warp.pc_of(request.instruction);
        const Purpose purpose = kernel_.flow.purpose(pc);
        const Assembled& assembled = kernel_.assembly[pc];
        if (assembled.bytes == 0 || purpose == Purpose::mbarrier || request.kind == AccessKind::landing) return;
        WarpState& state = warps_[request.warp.number];
        state.skipper.move_to(pc);
        double weight = state.skipper.weight() / assembled.rounds_served;
        // The emulator moves a transposed tile element by element, and a card a word at a time.
        const bool moves_matrix = purpose == Purpose::matrix_load || purpose == Purpose::matrix_store;
        if (moves_matrix && request.bytes < word_bytes) weight *= static_cast<double>(request.bytes) / word_bytes;

        charge(request.warp, work_per_request);
        Workload& workload = counts_.lines[request.instruction.line];
        const Space space = space_of(request);
        runs_[pc].space = space;
        if (space == Space::constant) {
            count_constant(request, weight, workload);
        } else if (space == Space::local) {
            count_local(request, weight, workload);
        } else if (space == Space::shared) {
            const unsigned bytes = moves_matrix ? request.bytes : assembled.bytes;
            if (const unsigned tries = count_shared(request, bytes, weight, workload))
                add_tries(request, tries, weight);
        } else {
            const RequestLines lines(request);
            count_global(request, lines, weight, workload);
            add_touches(request, lines, assembled);
        }
    }

    void barrier_opening(const Block&, unsigned) override { end_phase(); }

    void end_round(Warp& warp, Pc end, LaneMask lanes) {
        WarpState& state = warps_[warp.number];
        state.skipper.end_round(warp, lanes, end, kernel_.loops.at(end), state.effort);
    }

    void take_tickets(Warp& warp, const Instruction& in, LaneMask lanes) {
        const Request request = make_request(warp, in, AccessKind::update, lanes);
        requested(request);
        const bool takes_one = has_modifier(in, "inc");
        const auto count_of = [&](unsigned lane) { return takes_one ? 1 : warp.read(in.b, lane); };
        std::map<Address, std::uint64_t> totals;
        for (const unsigned lane : EachLane{lanes}) totals[request.address(lane)] += count_of(lane);
        charge(warp, (totals.size() - 1) * work_per_further_counter);
        for (const auto& [address, total] : totals) tickets_.try_emplace(address, index_, blocks_, total);
        for (const unsigned lane : EachLane{lanes}) {
            warp.write(in.d, lane, tickets_.at(request.address(lane)).take(count_of(lane)));
        }
    }

    /// Where the answer hangs on what an earlier kernel wrote, either will do.
    void settle_choice(Warp& warp, const Instruction& in, LaneMask lanes) const {
        kernel_.flow.at(warp.pc_of(in)).run(warp, in, lanes);
        for (const unsigned lane : EachLane{lanes & warp.unset(in.d)}) warp.write(in.d, lane, 1);
    }

    BlockCounts finish(Memory& memory) {
        end_phase();
        for (Pc pc = 0; pc < runs_.size(); ++pc) {
            if (runs_[pc].warps > 0) count_instruction(pc, counts_.lines[kernel_.flow.at(pc).line]);
        }
        counts_.footprint = BlockFootprint(std::move(touches_), memory, counts_.lines);
        return std::move(counts_);
    }

private:
    struct WarpState {
        WarpClock clock;
        LoopSkipper skipper;
        CriticalPath since_barrier;
        std::uint64_t effort = 0;
    };

    /// Of one instruction.
    struct Runs {
        double warps = 0;
        double threads = 0;
        CriticalPath time;
        Space space = Space::generic;  ///< Of its latest request.
    };

    /// The atomics on shared floats since the last barrier.
    struct Contest {
        std::map<Word, double> updates;  ///< By address.
        double tries = 0;
        std::uint32_t line = 0;
    };

    void charge(const Warp& warp, std::uint64_t work) {
        warp.grid.work += work;
        warps_[warp.number].effort += work;
    }

    void add_touches(const Request& request, const RequestLines& lines, const Assembled& assembled) {
        const WarpState& state = warps_[request.warp.number];
        charge(request.warp, lines.all().size() * work_per_touch);
        // Its turn is known only once the clock has come to it.
        LineTouch touch{.turn = request.warp.pc_of(request.instruction),
                        .warp = request.warp.number,
                        .source_line = request.instruction.line,
                        .jumps = state.skipper.jumps(),
                        .weight = static_cast<float>(state.skipper.weight()),
                        .innermost_weight = static_cast<float>(state.skipper.innermost_weight()),
                        .kind = kind_of_use(request.kind),
                        .passes_l1_by = assembled.passes_l1_by};
        for (const RequestLines::Line& line : lines.all()) {
            touch.line = line.number;
            touch.sectors = line.sectors();
            touches_.push_back(touch);
        }
    }

    void add_tries(const Request& request, unsigned tries, double weight) {
        warps_[request.warp.number].since_barrier.cycles += weight * tries * cycles_per_try;
        counts_.lines[request.instruction.line].cycles += weight * tries * cycles_per_try;
        contest_.line = request.instruction.line;
        contest_.tries += weight * tries;
        for (const unsigned lane : EachLane{request.lanes}) contest_.updates[request.low[lane]] += weight;
    }

    /// The updates of one word follow each other whichever warp makes them, and meanwhile the other warps try in vain.
    CriticalPath settle_contest() {
        const Contest contest = std::exchange(contest_, {});
        if (contest.tries == 0) return {};
        double hottest = 0;
        for (const auto& [address, updates] : contest.updates) hottest = std::max(hottest, updates);
        const double rivals = static_cast<double>(warps_.size()) * hottest / contest.tries;
        count_tries(contest.tries * std::max(rivals / 2 - 1, 0.0), counts_.lines[contest.line]);
        return {.cycles = hottest * cycles_per_try};
    }

    void end_phase() {
        CriticalPath slowest = settle_contest();
        for (WarpState& state : warps_) {
            const CriticalPath time = std::exchange(state.since_barrier, {});
            if (usual_cycles(time) > usual_cycles(slowest)) slowest = time;
            state.clock.begin_phase();
        }
        add_time(counts_.path, slowest, 1);
        ++phases_;
    }

    void count_instruction(Pc pc, Workload& workload) const {
        const Runs& runs = runs_[pc];
        const Cost& cost = kernel_.assembly[pc].cost;
        workload.instructions += runs.warps * cost.instructions;
        workload.thread_instructions += runs.threads * cost.instructions;
        workload.float32 += runs.warps * cost.float32;
        workload.logic += runs.warps * cost.logic;
        workload.float64 += runs.warps * cost.float64;
        workload.special += runs.warps * cost.special;
        workload.tensor_products += runs.warps * cost.tensor_products;
        workload.division_instructions += runs.warps * cost.division_instructions;
        workload.load_waits += runs.time.load_waits;
        workload.cycles += runs.time.cycles;
        if (kernel_.flow.purpose(pc) == Purpose::shuffle) workload.shuffles += runs.warps;
        if (kernel_.flow.purpose(pc) == Purpose::barrier) workload.barriers += runs.warps;
    }

    SurveyedKernel& kernel_;
    const std::uint64_t index_;
    const std::uint64_t blocks_;
    std::vector<WarpState> warps_;
    std::vector<Runs> runs_;
    std::vector<LineTouch> touches_;
    std::size_t timed_touches_ = 0;
    Contest contest_;
    std::map<Address, Tickets> tickets_;
    std::uint32_t phases_ = 0;
    BlockCounts counts_;
};

/// A skeleton runs only under a BlockCounter.
BlockCounter& counter_of(const Warp& warp) { return dynamic_cast<BlockCounter&>(*warp.grid.machine.observers.at(0)); }

void end_round(Warp& warp, const Instruction& in, LaneMask lanes) {
    counter_of(warp).end_round(warp, warp.pc_of(in), lanes);
    warp.park({in.target, lanes});
}

void take_tickets(Warp& warp, const Instruction& in, LaneMask lanes) { counter_of(warp).take_tickets(warp, in, lanes); }
void settle_choice(Warp& warp, const Instruction& in, LaneMask lanes) {
    counter_of(warp).settle_choice(warp, in, lanes);
}

}  // namespace

SurveyedKernel::SurveyedKernel(const Program& program)
    : flow(program), assembly(assemble(flow)), skeleton(skeleton_of(flow, {end_round, take_tickets, settle_choice})) {
    if (!skeleton) return;
    loops = find_loops(flow, *skeleton);
    // A jump over rounds would not move the counter on.
    const auto draws = [](const Instruction& in) { return in.run == take_tickets; };
    for (auto& [end, loop] : loops) {
        if (std::any_of(&skeleton->code[flow.at(end).target], &skeleton->code[end], draws)) loop = {};
    }
}

BlockCounts survey_block(Machine& machine, SurveyedKernel& kernel, const Launch& launch, std::uint64_t index,
                         std::uint64_t work_limit) {
    auto owned = std::make_unique<BlockCounter>(kernel, launch, index);
    BlockCounter& counter = *owned;
    machine.observers.clear();
    machine.observers.push_back(std::move(owned));

    Grid grid(machine, kernel.skeleton.value(), launch, {.count = 1, .warps = most_warps_per_block});
    grid.sample = {index};
    run_grid(grid, {.per_block = work_limit, .total = work_limit});
    return counter.finish(machine.memory);
}

}  // namespace kgrade::emulator
