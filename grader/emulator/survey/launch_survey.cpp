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
        const std::uint64_t work_before = machine_.work;
        const std::uint64_t inner =
            linear({inner_index(effective_.x), inner_index(effective_.y), inner_index(effective_.z)});
        BlockCounts inner_block = run(inner);
        const std::uint64_t affordable = budget_.enough / (machine_.work - work_before);
        add_sample(inner_block, std::clamp<std::uint64_t>(affordable / 2, 1, most_spread_blocks));
        const std::uint64_t idle = launch_.grid.volume() - effective_.volume();
        if (idle > 0) add(run(launch_.grid.volume() - 1), static_cast<double>(idle));
        find_overlaps(inner, inner_block.footprint, affordable / 2);
        return totals();
    }

private:
    [[nodiscard]] std::uint64_t linear(Dim3 at) const {
        return (std::uint64_t{at.z} * launch_.grid.y + at.y) * launch_.grid.x + at.x;
    }

    BlockCounts run(std::uint64_t index) { return survey_block(machine_, kernel_, launch_, index, budget_.limit); }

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
        rereads_.add(block.footprint.rereads, weight);
        rewrites_.add(block.footprint.rewrites, weight);
        for (const auto& [key, use] : block.footprint.uses) {
            BufferUse& total = uses_[key];
            total.kind = use.kind;
            total.buffer_bytes = use.buffer_bytes;
            total.sectors += weight * use.sectors;
            total.lines += weight * use.lines;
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
        for (const std::uint64_t distance : distances) {
            if (distance > inner || (distance > 1 && !has_unexplained_overlap())) return;
            const BlockCounts earlier = run(inner - distance);
            if (distance == 1) note_runs(footprint, earlier.footprint);
            for (const auto& [key, share] : footprint.take_overlap(earlier.footprint)) {
                const auto use = uses_.find(key);
                if (use != uses_.end()) use->second.overlaps.push_back({static_cast<double>(distance), share});
            }
        }
    }

    void note_runs(const BlockFootprint& footprint, const BlockFootprint& before) {
        for (const auto& [key, share] : footprint.run_starts(before)) {
            const auto use = uses_.find(key);
            if (use != uses_.end()) use->second.runs = share * use->second.sectors;
        }
    }

    /// Whether the sectors that no neighbour has shown yet are more than their buffer holds.
    [[nodiscard]] bool has_unexplained_overlap() const {
        constexpr double sampling_margin = 1.02;
        return std::ranges::any_of(uses_, [](const auto& entry) {
            const BufferUse& use = entry.second;
            double own = 1;
            for (const Overlap& overlap : use.overlaps) own -= overlap.share;
            return own * use.sectors * sector_bytes > sampling_margin * use.buffer_bytes;
        });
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
            counts_.longest_block = most_instructions_ * counts_.busy_blocks / busy_instructions_;
        }
        counts_.rereads = rereads_.classes();
        counts_.rewrites = rewrites_.classes();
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

    LaunchCounts counts_;
    std::map<std::uint32_t, Workload> lines_;
    std::map<UseKey, BufferUse> uses_;
    ReuseCounts rereads_;
    ReuseCounts rewrites_;
    double busy_instructions_ = 0;
    double most_instructions_ = 0;
};

}  // namespace

LaunchCounts survey_launch(Machine& machine, SurveyedKernel& kernel, const Launch& launch, Dim3 effective,
                           SurveyBudget budget) {
    return LaunchSurvey(machine, kernel, launch, effective, budget).survey();
}

}  // namespace kgrade::emulator
