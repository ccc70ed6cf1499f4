#include "emulator/survey/call_survey.hpp"

#include <algorithm>
#include <bit>
#include <variant>

#include "emulator/reach/reach.hpp"

namespace kgrade::emulator {
namespace {

// In units of `Machine::work`.
constexpr std::uint64_t work_for_first_launch = 3'000'000;
/// After this much, a launch like an earlier one is taken to be the same.
constexpr std::uint64_t work_for_repeats = 10'000'000;
constexpr std::uint64_t work_for_call = 30'000'000;
constexpr std::size_t most_surveyed_launches = 256;
constexpr std::size_t longest_surveyed_kernel = 50'000;
/// Days of a card's time. Counts far beyond it would overflow.
constexpr double most_thread_instructions = 9e18;

/// The first two, and then each that follows four times as many as the one before it.
bool is_worth_surveying(std::uint64_t earlier_launches) {
    return earlier_launches == 0 ||
           (std::has_single_bit(earlier_launches) && std::countr_zero(earlier_launches) % 2 == 0);
}

double bytes_of(Extent extent) { return static_cast<double>(extent.width) * static_cast<double>(extent.rows); }

}  // namespace

void CallSurvey::count_launch(const Program& program, const Launch& launch) {
    Series& series = series_[{&program, launch.grid.volume(), launch.block.volume()}];
    const std::uint64_t earlier = series.launches++;
    if (earlier > 0 && (!is_worth_surveying(earlier) || machine_.work > work_for_repeats)) {
        ++counts_.launches[series.latest_surveyed].launches;
        return;
    }

    if (counts_.launches.size() == most_surveyed_launches) throw Halt{};
    if (launch.cooperative || program.code.size() > longest_surveyed_kernel) throw Halt{};
    SurveyedKernel& kernel = kernels_.try_emplace(&program, program).first->second;
    if (!kernel.skeleton) throw Halt{};
    const Dim3 effective = effective_blocks(sketches_.of(*program.module, launch.kernel), launch, machine_.work);
    const SurveyBudget budget{.enough = work_for_first_launch / (1 + counts_.launches.size()), .limit = work_for_call};
    series.latest_surveyed = counts_.launches.size();
    try {
        counts_.launches.push_back(survey_launch(machine_, kernel, launch, effective, budget));
    } catch (const SampleEnd&) {
        throw Halt{};
    }
    if (!(counts_.launches.back().workload.thread_instructions < most_thread_instructions)) throw Halt{};
    machine_.observers.clear();
    machine_.work_skipped = true;
}

void CallSurvey::count_download(const CopyToHost& copy) { counts_.transfers.bytes_read_back = bytes_of(copy.extent); }

void CallSurvey::count_operation(const Operation& operation) {
    TransferCounts& transfers = counts_.transfers;
    if (const auto* upload = std::get_if<Upload>(&operation.work)) {
        if (upload->by_host_code) return;
        transfers.bytes_uploaded += bytes_of(upload->extent);
    } else if (const auto* fill = std::get_if<Fill>(&operation.work)) {
        transfers.bytes_written += bytes_of(fill->extent);
    } else if (const auto* copy = std::get_if<Copy>(&operation.work)) {
        transfers.bytes_read += bytes_of(copy->extent);
        transfers.bytes_written += bytes_of(copy->extent);
    } else {
        if (operation.precedence && !operation.precedence->follows_all_earlier && !counts_.launches.empty()) {
            counts_.launches_may_overlap = true;
        }
        return;
    }
    ++transfers.operations;
}

}  // namespace kgrade::emulator
