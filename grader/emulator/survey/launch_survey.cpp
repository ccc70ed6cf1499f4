#include "emulator/survey/launch_survey.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t most_spread_blocks = 48;
/// Where along each axis the block lies whose neighbours are run: inside, and at no round number.
constexpr double inner_place = 0.55;
/// A flat grid hides its rows and planes. Their lengths are most often powers of two.
constexpr std::uint64_t farthest_guessed_neighbour = 4096;
/// In units of `Machine::work`. A block that takes more is run again, with less of each loop.
constexpr std::uint64_t work_for_unhurried_block = 5'000'000;
/// The first, one from a slice, an idle one, and a neighbour along each axis.
constexpr std::uint64_t fewest_further_blocks = 6;

double own_share(const BufferUse& use) {
    double own = 1;
    for (const Overlap& overlap : use.overlaps) own -= overlap.share;
    return own;
}

/// How many times over the sectors that no neighbour has shown would fill their buffer.
double unexplained_passes(const BufferUse& use) {
    return own_share(use) * use.sectors * sector_bytes / use.buffer_bytes;
}

bool has_unexplained_overlap(const BufferUse& use) {
    constexpr double sampling_margin = 1.02;
    return use.buffer_bytes > 0 && unexplained_passes(use) > sampling_margin;
}

double instructions_of(const BlockCounts& block) {
    double sum = 0;
    for (const auto& [line, workload] : block.lines) sum += workload.instructions;
    return sum;
}

std::uint32_t inner_index(std::uint32_t extent) {
    return std::min(static_cast<std::uint32_t>(extent * inner_place) | 1U, extent - 1);
}

class LaunchSurvey {
public:
    LaunchSurvey(Machine& machine, SurveyedKernel& kernel, const Launch& launch, Dim3 effective, SurveyBudget budget)
        : machine_(machine), kernel_(kernel), launch_(launch), effective_(effective), budget_(budget) {}

    LaunchCounts survey() {
        const std::uint64_t inner =
            linear({inner_index(effective_.x), inner_index(effective_.y), inner_index(effective_.z)});
        BlockCounts inner_block = run(inner);
        const std::uint64_t affordable = budget_.enough / work_of_block_;
        if (has_work_left_for(fewest_further_blocks)) {
            add_sample(inner_block, std::clamp<std::uint64_t>(affordable / 2, 1, most_spread_blocks));
        } else {
            add(inner_block, static_cast<double>(effective_.volume()));
        }
        const std::uint64_t idle = launch_.grid.volume() - effective_.volume();
        if (idle > 0) add(run(launch_.grid.volume() - 1), static_cast<double>(idle));
        const std::map<UseKey, Address> lowest = inner_block.footprint.lowest_addresses();
        find_overlaps(inner, inner_block.footprint, affordable / 2);
        find_creeping_updates(inner, lowest);
        for (auto& [key, use] : uses_) add_far_overlap(use);
        return totals();
    }

private:
    [[nodiscard]] std::uint64_t linear(Dim3 at) const {
        return (std::uint64_t{at.z} * launch_.grid.y + at.y) * launch_.grid.x + at.x;
    }

    BlockCounts run_within(std::uint64_t index, std::uint64_t limit) {
        const std::uint64_t before = machine_.work;
        BlockCounts block = survey_block(machine_, kernel_, launch_, index, limit);
        work_of_block_ = std::max(work_of_block_, machine_.work - before);
        return block;
    }

    BlockCounts run(std::uint64_t index) {
        if (is_hurried_) return run_within(index, budget_.limit);
        try {
            return run_within(index, std::min(budget_.limit, machine_.work + work_for_unhurried_block));
        } catch (const SampleEnd&) {
            shorten_stretches(kernel_.loops);
            is_hurried_ = true;
            return run_within(index, budget_.limit);
        }
    }

    [[nodiscard]] bool has_work_left_for(std::uint64_t blocks) const {
        constexpr std::uint64_t margin = 4;  // A quarter more.
        return machine_.work + blocks * (work_of_block_ + work_of_block_ / margin) <= budget_.limit;
    }

    /// By its number within the effective corner.
    BlockCounts run_effective(std::uint64_t number) {
        const std::uint64_t row = number / effective_.x;
        return run(
            linear({static_cast<std::uint32_t>(number % effective_.x), static_cast<std::uint32_t>(row % effective_.y),
                    static_cast<std::uint32_t>(row / effective_.y)}));
    }

    /// The first block may have work of its own, and stands only for itself. Each other comes from a slice of the grid.
    void add_sample(const BlockCounts& inner_block, std::uint64_t spread) {
        const std::uint64_t others = effective_.volume() - 1;
        add(others == 0 ? inner_block : run_effective(0), 1);
        if (others <= spread) {
            for (std::uint64_t number = 1; number <= others; ++number) add(run_effective(number), 1);
            return;
        }
        const double weight = static_cast<double>(others) / static_cast<double>(spread + 1);
        add(inner_block, weight);
        for (std::uint64_t slice = 0; slice < spread; ++slice) {
            const double within = std::fmod(static_cast<double>(slice + 1) * std::numbers::phi, 1);
            const double place = (static_cast<double>(slice) + within) / static_cast<double>(spread);
            add(run_effective(1 + static_cast<std::uint64_t>(place * static_cast<double>(others))), weight);
        }
    }

    void add(const BlockCounts& block, double weight) {
        for (const auto& [line, workload] : block.lines) lines_[line].add(workload, weight);
        if (!block.is_busy()) return;
        counts_.busy_blocks += weight;
        counts_.path.load_waits += weight * block.path.load_waits;
        counts_.path.cycles += weight * block.path.cycles;
        busy_instructions_ += weight * instructions_of(block);
        most_instructions_ = std::max(most_instructions_, instructions_of(block));
        for (const auto& [key, reuse] : block.footprint.reuse) reuse_[key].add(reuse, weight);
        for (const auto& [key, use] : block.footprint.uses) {
            BufferUse& total = uses_[key];
            total.kind = use.kind;
            total.buffer_bytes = use.buffer_bytes;
            total.sectors += weight * use.sectors;
            total.lines += weight * use.lines;
            total.share_of_waits += weight * use.share_of_waits;
        }
    }

    /// The neighbours along the grid's axes, and others while that is cheap and some overlap is unexplained.
    void find_overlaps(std::uint64_t inner, BlockFootprint& footprint, std::uint64_t affordable) {
        const std::set<std::uint64_t> along_axes{1, linear({0, 1, 0}), linear({0, 0, 1})};
        std::set<std::uint64_t> distances = along_axes;
        for (std::uint64_t distance = 2; distance <= farthest_guessed_neighbour; distance *= 2) {
            if (distances.size() < affordable && launch_.grid.volume() == launch_.grid.x) distances.insert(distance);
        }
        if (inner == 0) note_runs(footprint, {});
        const auto is_unexplained = [](const auto& entry) { return has_unexplained_overlap(entry.second); };
        for (const std::uint64_t distance : distances) {
            if (distance > inner || !has_work_left_for(1)) return;
            if (distance > 1 && std::ranges::none_of(uses_, is_unexplained)) return;
            const BlockCounts earlier = run(inner - distance);
            if (distance == 1) note_runs(footprint, earlier.footprint);
            if (distance == 1 && distances.size() < affordable) distances.merge(laps_of(footprint, earlier.footprint));
            for (const auto& [key, share] : footprint.take_overlap(earlier.footprint)) {
                const auto use = uses_.find(key);
                if (use != uses_.end()) use->second.overlaps.push_back({static_cast<double>(distance), share});
            }
        }
    }

    /// Blocks that stride through a buffer come round to the same sectors after so many of them.
    [[nodiscard]] static std::set<std::uint64_t> laps_of(const BlockFootprint& footprint,
                                                         const BlockFootprint& before) {
        std::set<std::uint64_t> laps;
        const std::map<UseKey, Address> earlier = before.lowest_addresses();
        for (const auto& [key, address] : footprint.lowest_addresses()) {
            if (!earlier.contains(key) || earlier.at(key) >= address) continue;
            const auto lap =
                static_cast<std::uint64_t>(footprint.uses.at(key).buffer_bytes) / (address - earlier.at(key));
            if (lap > 1) laps.insert({lap, lap + 1});
        }
        return laps;
    }

    /// Blocks that each update the next word share a sector with the block before, but not with the whole of their row
    /// of the grid. It is the row before that has had the other sectors.
    void find_creeping_updates(std::uint64_t inner, const std::map<UseKey, Address>& lowest) {
        constexpr std::uint64_t words_of_line = cache_line_bytes / word_bytes;
        const auto seems_fixed = [](const auto& entry) {
            constexpr double nearly_all = 0.99;
            const BufferUse& use = entry.second;
            return use.kind == BufferUse::Kind::update && use.overlaps.size() == 1 && use.overlaps[0].distance == 1 &&
                   use.overlaps[0].share > nearly_all;
        };
        if (launch_.grid.volume() == launch_.grid.x || inner % launch_.grid.x < words_of_line) return;
        if (std::ranges::none_of(uses_, seems_fixed) || !has_work_left_for(1)) return;

        const std::map<UseKey, Address> earlier = run(inner - words_of_line).footprint.lowest_addresses();
        for (auto& entry : uses_) {
            auto& [key, use] = entry;
            if (!seems_fixed(entry) || !earlier.contains(key) || earlier.at(key) >= lowest.at(key)) continue;
            const double sectors_onward =
                static_cast<double>(lowest.at(key) - earlier.at(key)) / sector_bytes / words_of_line;
            const double moving = std::min(sectors_onward * counts_.busy_blocks / use.sectors, use.overlaps[0].share);
            use.overlaps[0].share -= moving;
            use.overlaps.push_back({static_cast<double>(launch_.grid.x), moving});
        }
    }

    /// Scattered sectors that no neighbour shares are shared with blocks from all over the grid.
    void add_far_overlap(BufferUse& use) const {
        constexpr double least_own_share = 0.9;
        constexpr double most_sectors_of_line = 3;
        if (!has_unexplained_overlap(use) || own_share(use) < least_own_share) return;
        if (use.sectors > most_sectors_of_line * use.lines) return;
        const double passes = unexplained_passes(use);
        use.overlaps.push_back({std::ceil(counts_.busy_blocks / passes), own_share(use) * (1 - 1 / passes)});
    }

    void note_runs(const BlockFootprint& footprint, const BlockFootprint& before) {
        for (const auto& [key, share] : footprint.run_starts(before)) {
            const auto use = uses_.find(key);
            if (use != uses_.end()) use->second.runs = share * use->second.sectors;
        }
    }

    LaunchCounts totals() {
        counts_.kernel = launch_.kernel;
        counts_.grid = launch_.grid;
        counts_.block = launch_.block;
        counts_.resources = launch_.resources;
        counts_.resources.shared_bytes += launch_.dynamic_shared;
        for (const Assembled& assembled : kernel_.assembly) counts_.code_size += assembled.cost.instructions;
        if (counts_.busy_blocks > 0) {
            counts_.path.load_waits /= counts_.busy_blocks;
            counts_.path.cycles /= counts_.busy_blocks;
            for (auto& [key, use] : uses_) use.share_of_waits /= counts_.busy_blocks;
            counts_.longest_block = most_instructions_ * counts_.busy_blocks / busy_instructions_;
        }
        for (const auto& [key, reuse] : reuse_) uses_.at(key).reuse = reuse.classes();
        for (auto& [key, use] : uses_) counts_.buffers.push_back(std::move(use));

        std::map<SourceLine, Workload> in_source_order;
        for (const auto& [line, workload] : lines_) {
            counts_.workload.add(workload);
            in_source_order[kernel_.flow.program.module->lines[line]].add(workload);
        }
        for (const auto& [where, workload] : in_source_order) counts_.lines.push_back({where, workload});
        return std::move(counts_);
    }

    Machine& machine_;
    SurveyedKernel& kernel_;
    const Launch& launch_;
    const Dim3 effective_;
    const SurveyBudget budget_;
    std::uint64_t work_of_block_ = 1;  ///< The most that one has taken.
    bool is_hurried_ = false;          ///< Its loops' stretches are as short as can be.

    LaunchCounts counts_;
    std::map<std::uint32_t, Workload> lines_;
    std::map<UseKey, BufferUse> uses_;
    std::map<UseKey, ReuseCounts> reuse_;
    double busy_instructions_ = 0;
    double most_instructions_ = 0;
};

}  // namespace

LaunchCounts survey_launch(Machine& machine, SurveyedKernel& kernel, const Launch& launch, Dim3 effective,
                           SurveyBudget budget) {
    return LaunchSurvey(machine, kernel, launch, effective, budget).survey();
}

}  // namespace kgrade::emulator
