// What each source line costs: instructions, active lanes, sectors and bank conflicts.
#include <algorithm>

#include "emulator/checks/observers.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::size_t most_profiles = 64;
constexpr unsigned sector_bytes = 32, cache_line_bytes = 128;

void count_sectors(const Request& request, LineCounts& counts) {
    std::array<Address, warp_size> sectors;
    std::array<std::uint32_t, warp_size> used;  // A bit for each byte.
    unsigned found = 0, lines = 0, bytes = 0;
    const std::uint32_t span = all_lanes >> (sector_bytes - request.bytes);
    Address highest = 0;
    for (const unsigned lane : EachLane{request.lanes}) {
        const Address sector = request.address(lane) / sector_bytes;
        unsigned at = sector > highest ? 0 : found;
        while (at > 0 && sectors[at - 1] != sector) --at;
        if (at == 0) {
            const auto same_line = [&](Address other) { return (other ^ sector) < cache_line_bytes / sector_bytes; };
            const bool known_line = sector > highest ? found > 0 && same_line(highest)
                                                     : std::any_of(sectors.begin(), sectors.begin() + found, same_line);
            lines += known_line ? 0 : 1;
            highest = std::max(highest, sector);
            sectors[found] = sector;
            used[found] = 0;
            at = ++found;
        }
        used[at - 1] |= span << request.low[lane] % sector_bytes;
    }
    for (unsigned i = 0; i < found; ++i) bytes += std::popcount(used[i]);
    const bool loads = request.kind == AccessKind::load;
    ++(loads ? counts.global_loads : counts.global_stores);
    (loads ? counts.load_sectors : counts.store_sectors) += found;
    counts.cache_lines += lines;
    counts.ideal_sectors += (bytes + sector_bytes - 1) / sector_bytes;
}

/// The 32 banks serve 128 bytes in a pass, so wide accesses go half or a quarter of a warp at a time.
unsigned bank_conflicts(const Request& request) {
    const unsigned shift = std::countr_zero(std::max(request.bytes, 4U)), width = 128 >> shift;
    unsigned conflicts = 0;
    for (unsigned first = 0; first < warp_size; first += width) {
        const LaneMask lanes = request.lanes & all_lanes >> (warp_size - width) << first;
        if (lanes == 0) continue;
        // Most requests stay within 128 bytes, where no two words share a bank.
        const std::uint32_t base = request.low[first_lane(lanes)];
        LaneMask beyond = 0;
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            beyond |= lane_bits[lane] & (request.low[lane] - base >= 128 ? all_lanes : 0);
        }
        if ((beyond & lanes) == 0) continue;
        std::array<std::array<std::uint32_t, warp_size>, warp_size> queues;
        std::array<std::uint8_t, warp_size> lengths{};
        for (const unsigned lane : EachLane{lanes}) {
            const std::uint32_t unit = request.low[lane] >> shift, bank = unit & (width - 1);
            unsigned at = 0;
            while (at < lengths[bank] && queues[bank][at] != unit) ++at;
            if (at == lengths[bank]) queues[bank][lengths[bank]++] = unit;
        }
        conflicts += *std::max_element(lengths.begin(), lengths.end()) - 1;
    }
    return conflicts;
}

class Costs final : public Observer {
public:
    void launch_began(const Grid& grid) override {
        const Launch& launch = grid.launch;
        auto known = std::find_if(kernels_.begin(), kernels_.end(), [&](const Kernel& kernel) {
            return kernel.program == &grid.program && kernel.profile.grid == launch.grid &&
                   kernel.profile.block == launch.block;
        });
        if (known == kernels_.end() && kernels_.size() < most_profiles) known = kernels_.insert(known, prepare(grid));
        current_ = known == kernels_.end() ? nullptr : &*known;
        if (current_ != nullptr) ++current_->profile.launches;
    }

    void launch_ended(const Grid& grid) override {
        lopsided_ = lopsided_ || (grid.machine.sampled && !block_finished_);
        block_finished_ = false;
    }

    void block_ended(const Block&) override { block_finished_ = true; }

    void block_began(const Block& block) override {
        if (current_ == nullptr) return;
        if (reached_.size() <= block.slot) reached_.resize(block.slot + 1);
        reached_[block.slot].lines.assign(block.warps.size() * current_->profile.lines.size(), 0);
        reached_[block.slot].stores = {};
        current_->profile.threads += block.warps.front().grid.launch.block.volume();
    }

    void ran(const Warp& warp, Pc begin, Pc end, LaneMask lanes) override {
        if (current_ == nullptr) return;
        std::vector<LineCounts>& lines = current_->profile.lines;
        LaneMask* reached = &reached_[warp.block.slot].lines[warp.number * lines.size()];
        const unsigned active = lanes == all_lanes ? warp_size : std::popcount(lanes);
        for (Pc pc = begin; pc < end;) {
            const Place place = current_->places[pc];
            const Pc count = std::min(place.line_end, end) - pc;
            LineCounts& counts = lines[place.line];
            counts.instructions += count;
            counts.active_lanes += count * active;
            if (const LaneMask fresh = lanes & ~reached[place.line]; fresh != 0) {
                counts.threads += fresh == lanes ? active : std::popcount(fresh);
                reached[place.line] |= lanes;
            }
            pc += count;
        }
    }

    void requested(const Request& request) override {
        if (current_ == nullptr || request.kind == AccessKind::landing) return;
        LineCounts& counts = current_->profile.lines[current_->places[request.warp.pc_of(request.instruction)].line];
        const Address address = request.address(first_lane(request.lanes));
        if (request.instruction.space == Space::constant) {
            ++counts.constant_requests;
        } else if (in_device_range(address)) {
            count_sectors(request, counts);
            if (request.kind == AccessKind::load) return;
            LaneMask& stored = reached_[request.warp.block.slot].stores[request.warp.number];
            current_->profile.storing_threads += std::popcount(request.lanes & ~stored);
            stored |= request.lanes;
        } else if (address >> 32 == shared_window >> 32) {
            ++counts.shared_requests;
            counts.bank_conflicts += bank_conflicts(request);
        }
    }

    void call_ended(Observations& observations, bool) override {
        if (lopsided_) return;
        for (Kernel& kernel : kernels_) {
            std::erase_if(kernel.profile.lines, [](const LineCounts& counts) { return counts.instructions == 0; });
            observations.profiles.push_back(std::move(kernel.profile));
        }
    }

private:
    struct Place {
        std::uint32_t line;  ///< Into the profile's lines.
        Pc line_end;         ///< The next instruction of another line.
    };

    struct Kernel {
        const Program* program;
        KernelProfile profile;
        std::vector<Place> places;  ///< By instruction.
    };

    /// The lanes of a block that have been counted.
    struct Reached {
        std::vector<LaneMask> lines;  ///< By warp, then line.
        std::array<LaneMask, warp_size> stores;
    };

    static Kernel prepare(const Grid& grid) {
        const auto& code = grid.program.code;
        const auto& lines = grid.program.module->lines;
        Kernel kernel{&grid.program, {grid.launch.kernel, grid.launch.grid, grid.launch.block, 0}};
        const auto in_source_order = [&](std::uint32_t a, std::uint32_t b) { return lines[a] < lines[b]; };
        std::map<std::uint32_t, std::uint32_t, decltype(in_source_order)> numbers(in_source_order);
        for (const Instruction& instruction : code) numbers[instruction.line];
        for (auto& entry : numbers) {
            entry.second = kernel.profile.lines.size();
            kernel.profile.lines.push_back({lines[entry.first]});
        }
        kernel.places.resize(code.size());
        for (Pc pc = code.size(); pc-- > 0;) {
            const bool continues = pc + 1 < code.size() && code[pc + 1].line == code[pc].line;
            kernel.places[pc] = continues ? kernel.places[pc + 1] : Place{numbers[code[pc].line], pc + 1};
        }
        return kernel;
    }

    std::vector<Kernel> kernels_;
    Kernel* current_ = nullptr;
    bool block_finished_ = false;
    bool lopsided_ = false;         ///< A sample covered only the start of a kernel, so its counts would mislead.
    std::vector<Reached> reached_;  ///< By slot.
};

}  // namespace

std::unique_ptr<Observer> watch_costs() { return std::make_unique<Costs>(); }

}  // namespace kgrade::emulator
