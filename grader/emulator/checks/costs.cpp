// What each source line costs: instructions, active lanes, sectors and bank conflicts, and its costliest requests.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "emulator/checks/costliest_requests.hpp"
#include "emulator/checks/observers.hpp"
#include "emulator/checks/traffic.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t most_profiles = 64;

/// Where an instruction is counted.
struct Account {
    std::uint32_t line;  ///< Into the profile's lines.
    Pc line_end;         ///< The next instruction of another line.
};

/// All launches of one kernel that have the same grid and block.
struct CountedKernel {
    const Program* program;
    KernelProfile profile;
    std::vector<Account> accounts;   ///< By instruction.
    std::vector<RequestRank> ranks;  ///< By instruction: the highest that has been offered.
};

/// The threads of a block that have been counted.
struct CountedLanes {
    std::vector<LaneMask> on_line;  ///< By warp, then line.
    std::array<LaneMask, most_warps_per_block> storing;
};

[[gnu::cold]] CountedKernel begin_counting(const Grid& grid) {
    const std::vector<Instruction>& code = grid.program.code;
    const std::vector<SourceLine>& lines = grid.program.module->lines;
    CountedKernel kernel{
        .program = &grid.program,
        .profile = {.kernel = grid.launch.kernel, .grid = grid.launch.grid, .block = grid.launch.block, .launches = 0},
        .ranks = std::vector<RequestRank>(code.size())};

    // The profile has the kernel's own lines, in the order of the source.
    std::map<SourceLine, std::uint32_t> positions;
    for (const Instruction& instruction : code) positions[lines[instruction.line]] = 0;
    for (auto& [line, position] : positions) {
        position = kernel.profile.lines.size();
        kernel.profile.lines.push_back({line});
    }

    for (Pc begin = 0; begin < code.size();) {
        Pc end = begin;
        while (end < code.size() && code[end].line == code[begin].line) ++end;
        const Account account{.line = positions[lines[code[begin].line]], .line_end = end};
        for (; begin < end; ++begin) kernel.accounts.push_back(account);
    }
    return kernel;
}

class Costs final : public Observer {
public:
    void launch_began(const Grid& grid) override {
        current_ = kernel_for(grid);
        if (current_ != nullptr) ++current_->profile.launches;
    }

    void launch_ended(const Grid& grid) override {
        if (grid.machine.sampled && !block_finished_) misleading_ = true;
        block_finished_ = false;
    }

    void block_began(const Block& block) override {
        if (current_ == nullptr) return;
        if (counted_.size() <= block.slot) counted_.resize(block.slot + 1);
        counted_[block.slot].on_line.assign(block.warps.size() * current_->profile.lines.size(), 0);
        counted_[block.slot].storing = {};
        current_->profile.threads += current_->profile.block.volume();
    }

    void block_ended(const Block&) override { block_finished_ = true; }

    void ran(const Warp& warp, Pc begin, Pc end, LaneMask lanes) override {
        if (current_ == nullptr) return;
        std::vector<LineCounts>& lines = current_->profile.lines;
        LaneMask* counted = &counted_[warp.block.slot].on_line[warp.number * lines.size()];
        // Counting bits is a call on processors without an instruction for it, so the usual cases go round it.
        const unsigned active = lanes == all_lanes ? warp_size : std::popcount(lanes);
        for (Pc pc = begin; pc < end;) {
            const Account account = current_->accounts[pc];
            const Pc instructions = std::min(account.line_end, end) - pc;
            LineCounts& counts = lines[account.line];
            counts.instructions += instructions;
            counts.active_lanes += instructions * active;
            const LaneMask newcomers = lanes & ~counted[account.line];
            if (newcomers != 0) {
                counts.threads += newcomers == lanes ? active : std::popcount(newcomers);
                counted[account.line] |= lanes;
            }
            pc += instructions;
        }
    }

    void requested(const Request& request) override {
        cost_ = {};
        if (current_ == nullptr || request.kind == AccessKind::landing) return;
        const Account account = current_->accounts[request.warp.pc_of(request.instruction)];
        LineCounts& counts = current_->profile.lines[account.line];
        const Address address = request.address(first_lane(request.lanes));
        if (request.instruction.space == Space::constant) {
            ++counts.constant_requests;
        } else if (in_device_range(address)) {
            count_global(request, counts);
        } else if (in_window(address, shared_window)) {
            ++counts.shared_requests;
            const unsigned conflicts = bank_conflicts(request);
            counts.bank_conflicts += conflicts;
            const unsigned least = fewest_passes(request);
            cost_ = {.actual = least + conflicts, .least = least};
        }
    }

    void accessing(const Access& access) override {
        if (cost_.actual == 0) return;
        const Request& request = access.request;
        const RequestCost cost = std::exchange(cost_, {});
        const RequestRank rank = rank_of(request, cost);
        RequestRank& highest = current_->ranks[request.warp.pc_of(request.instruction)];
        if (rank > highest && costliest_.offer(request, *access.region, cost)) highest = rank;
    }

    void call_ended(Observations& observations, bool) override {
        observations.warp_requests = costliest_.take();
        if (misleading_) return;
        for (CountedKernel& kernel : kernels_) {
            std::erase_if(kernel.profile.lines, [](const LineCounts& counts) { return counts.instructions == 0; });
            observations.profiles.push_back(std::move(kernel.profile));
        }
    }

private:
    /// Null once there are too many.
    CountedKernel* kernel_for(const Grid& grid) {
        for (CountedKernel& kernel : kernels_) {
            const bool same_extents =
                kernel.profile.grid == grid.launch.grid && kernel.profile.block == grid.launch.block;
            if (kernel.program == &grid.program && same_extents) return &kernel;
        }
        if (kernels_.size() == most_profiles) return nullptr;
        kernels_.push_back(begin_counting(grid));
        return &kernels_.back();
    }

    void count_global(const Request& request, LineCounts& counts) {
        const GlobalTraffic traffic = global_traffic(request);
        cost_ = {.actual = traffic.sectors, .least = traffic.ideal_sectors};
        counts.cache_lines += traffic.cache_lines;
        counts.ideal_sectors += traffic.ideal_sectors;
        if (request.kind == AccessKind::load) {
            ++counts.global_loads;
            counts.load_sectors += traffic.sectors;
            return;
        }
        ++counts.global_stores;
        counts.store_sectors += traffic.sectors;
        LaneMask& storing = counted_[request.warp.block.slot].storing[request.warp.number];
        current_->profile.storing_threads += std::popcount(request.lanes & ~storing);
        storing |= request.lanes;
    }

    CostliestRequests costliest_;
    RequestCost cost_;  ///< Of the request at hand, until its first access names its array.
    std::vector<CountedKernel> kernels_;
    CountedKernel* current_ = nullptr;
    std::vector<CountedLanes> counted_;  ///< By slot.
    bool block_finished_ = false;        ///< In this launch.
    bool misleading_ = false;            ///< A sample covered only the start of a kernel.
};

}  // namespace

std::unique_ptr<Observer> watch_costs() { return std::make_unique<Costs>(); }

}  // namespace kgrade::emulator
