// Which techniques a call was seen to use, for assignments that require one. Code that never runs counts for nothing.
#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "emulator/checks/observers.hpp"
#include "emulator/instructions/collective.hpp"
#include "emulator/instructions/matrix.hpp"
#include "emulator/instructions/mbarrier.hpp"

namespace kgrade::emulator {
namespace {

/// How many threads work side by side, going by their accesses to global memory: all of those, over the longest chain.
/// So idle threads, threads that all do the same, and a token launch beside a serial one add little.
class Parallelism {
public:
    void begin_block(const Block& block) {
        traces_.resize(std::max<std::size_t>(traces_.size(), block.slot + 1));
        traces_[block.slot] = {};
    }

    void count(const Request& request) {
        constexpr std::uint64_t odd_multiplier = 0x9E37'79B9'7F4A'7C15;
        const unsigned first = first_lane(request.lanes);
        LaneMask elsewhere = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            elsewhere |= lane_bit_if(request.low[lane] != request.low[first], lane);
        }
        WarpTrace& trace = traces_[request.warp.block.slot][request.warp.number];
        ++trace.steps;
        trace.accesses += 1 + std::popcount(elsewhere & request.lanes);
        trace.digest = (trace.digest + request.address(first)) * odd_multiplier;
        launch_.most_steps = std::max(launch_.most_steps, trace.steps);
        launch_.most_accesses = std::max(launch_.most_accesses, trace.accesses);
    }

    /// A warp that went to the same addresses as the one before it has only repeated that one's work.
    void end_block(const Block& block) {
        for (const WarpTrace& trace : traces_[block.slot]) {
            if (trace.steps == 0 || trace.digest == launch_.last_digest) continue;
            launch_.finished_accesses += trace.accesses;
            launch_.last_digest = trace.digest;
        }
    }

    /// It may have been cut short before any block ended.
    void end_launch() {
        accesses_ += std::max(launch_.finished_accesses, launch_.most_accesses);
        chain_ += launch_.most_steps;
        launch_ = {};
    }

    [[nodiscard]] bool is_evident() const {
        constexpr std::uint64_t fewest_threads = 4;
        return chain_ > 0 && accesses_ >= fewest_threads * chain_;
    }

private:
    struct WarpTrace {
        std::uint64_t steps = 0;
        std::uint64_t accesses = 0;
        std::uint64_t digest = 0;  ///< Of the first lane's addresses.
    };

    struct LaunchTally {
        std::uint64_t most_steps = 0;     ///< Of one warp.
        std::uint64_t most_accesses = 0;  ///< Likewise.
        std::uint64_t finished_accesses = 0;
        std::uint64_t last_digest = 0;
    };

    std::vector<std::array<WarpTrace, most_warps_per_block>> traces_;  ///< By the block's slot, then by warp.
    LaunchTally launch_;
    std::uint64_t accesses_ = 0;
    std::uint64_t chain_ = 0;
};

class Techniques final : public Observer {
public:
    explicit Techniques(const Machine& machine) : machine_(machine) {}

    void operation_began(const Operation& operation) override { note_order(operation.precedence); }

    void download_began(const CopyToHost& copy) override {
        note_order(copy.precedence);
        // A sample ends here, so the turn of the next stream would never be seen.
        if (machine_.sampled && copy.precedence && !copy.precedence->on_default_stream) note(Technique::streams);
    }

    void block_began(const Block& block) override { parallelism_.begin_block(block); }
    void block_ended(const Block& block) override { parallelism_.end_block(block); }
    void launch_ended(const Grid&) override { parallelism_.end_launch(); }

    void requested(const Request& request) override {
        const Space space = request.instruction.space;
        if (request.lanes != 0 && (space == Space::global || space == Space::generic)) parallelism_.count(request);
    }

    void accessing(const Access& access) override {
        const Request& request = access.request;
        if (request.kind == AccessKind::load) note_load(*access.region, request.bytes);
        if (request.kind == AccessKind::update) {
            note(is_mbarrier(request.instruction) ? Technique::barriers : Technique::atomics);
        }
    }

    void barrier_opening(const Block&, unsigned) override { note(Technique::barriers); }

    void lanes_met(const Warp&, const Instruction& instruction, LaneMask, LaneMask) override {
        if (is_shuffle(instruction)) note(Technique::warp_shuffle);
        if (is_matrix_product(instruction)) note(Technique::tensor_cores);
    }

    void call_ended(Observations& observations, bool) override {
        if (parallelism_.is_evident()) note(Technique::parallel_threads);
        for (std::size_t i = 0; i < used_.size(); ++i) {
            if (used_[i]) observations.techniques.push_back(static_cast<Technique>(i));
        }
    }

private:
    void note(Technique technique) { used_[static_cast<std::size_t>(technique)] = true; }

    /// Streams count only where some work may run beside other work.
    void note_order(const std::optional<Precedence>& precedence) {
        if (precedence && !precedence->follows_all_earlier) note(Technique::streams);
    }

    void note_load(const Region& region, unsigned bytes) {
        if (region.kind == Region::Kind::shared) note(Technique::shared_memory);
        if (region.kind == Region::Kind::constant) note(Technique::constant_memory);
        if (region.kind == Region::Kind::buffer && bytes > size_of(region.buffer.type)) note(Technique::vector_loads);
    }

    const Machine& machine_;
    std::array<bool, stored_names(Technique{}).size()> used_{};
    Parallelism parallelism_;
};

}  // namespace

std::unique_ptr<Observer> watch_techniques(const Machine& machine) { return std::make_unique<Techniques>(machine); }

}  // namespace kgrade::emulator
