#include <algorithm>
#include <limits>

#include "estimate/estimate.hpp"
#include "estimate/model.hpp"
#include "surveyed_call.hpp"
#include "timed_set.hpp"

using namespace kgrade;

namespace {

constexpr Config thread_for_each{{SurveyedCall::elements / 256}, {256}};
constexpr Config thread_for_four{{SurveyedCall::elements / 1024}, {256}};

const CardDescription& h100() {
    static const CardDescription card = shipped_card("h100");
    return card;
}

CaseEstimate estimated(const std::string& kernel, Config config, int n = SurveyedCall::elements,
                       const CardDescription& card = h100()) {
    return estimate_case(survey_of(kernel, config, n), SurveyedCall::elements, card).value();
}

bool has_saving(const CaseEstimate& estimate, Waste waste) {
    const std::vector<Saving>& savings = estimate.launches.at(0).savings;
    return std::ranges::find(savings, waste, &Saving::waste) != savings.end();
}

CardLaunch on_h100(const LaunchCounts& counts) {
    static const Fitted fitted;
    return {.counts = counts, .card = h100(), .fitted = fitted};
}

/// One block that reads so many bytes, and then reads them again.
LaunchCounts reading_twice(double bytes) {
    const double sectors = bytes / sector_bytes;
    const double lines = bytes / cache_line_bytes;
    return {.grid = {1},
            .block = {1024},
            .busy_blocks = 1,
            .workload = {.load_sectors = 2 * sectors, .load_lines = 2 * lines},
            .buffers = {{.buffer_bytes = bytes, .sectors = sectors, .lines = lines, .reuse = {{lines, sectors}}}}};
}

/// A block on each multiprocessor, with 100,000 cycles of arithmetic and no waits.
LaunchCounts only_arithmetic(std::uint32_t threads) {
    const std::uint32_t blocks = h100().multiprocessors;
    const double instructions = 400'000.0 * blocks;
    return {.grid = {blocks},
            .block = {threads},
            .busy_blocks = static_cast<double>(blocks),
            .workload = {.instructions = instructions, .float32 = instructions}};
}

double cycles_in_l2(const Workload& workload, const std::vector<BufferUse>& buffers = {}) {
    const LaunchCounts counts{.workload = workload, .buffers = buffers};
    return l2_cycles(on_h100(counts), workload, {});
}

}  // namespace

TEST_SUITE_BEGIN("model");

TEST_CASE("a plain copy waits for device memory, and is told of no waste that it lacks") {
    const CaseEstimate estimate = estimated("copy_quads", thread_for_four);
    CHECK(estimate.limit == SpeedLimit::dram);
    CHECK(estimate.per_output.global_loads == doctest::Approx(0.25));
    CHECK(estimate.per_output.dram_bytes == doctest::Approx(8));
    for (const Waste waste : {Waste::scattered_loads, Waste::scattered_stores, Waste::few_blocks, Waste::repeated_loads,
                              Waste::operand_loads, Waste::small_blocks, Waste::atomics, Waste::barriers}) {
        CHECK_MESSAGE(!has_saving(estimate, waste), name_of(waste));
    }
}

TEST_CASE("what a remedy is said to save is near what the mended kernel does save") {
    const CaseEstimate scattered = estimated("copy_columns", thread_for_each);
    const Saving& saving = scattered.launches.at(0).savings.at(0);
    CHECK(saving.waste == Waste::scattered_loads);
    CHECK(marker_at(saving.lines.at(0).where) == "scattered load");
    const double mended = estimated("copy", thread_for_each).milliseconds;
    CHECK((scattered.milliseconds - saving.milliseconds) / mended == doctest::Approx(1).epsilon(0.1));
}

TEST_CASE("a few blocks wait for their loads, and would gain most from being more") {
    const CaseEstimate estimate = estimated("stride_through", {{4}, {256}});
    CHECK(estimate.limit == SpeedLimit::latency);
    const LaunchEstimate& launch = estimate.launches.at(0);
    CHECK(marker_at(launch.limits.at(0).lines.at(0).where) == "load");
    CHECK(launch.savings.at(0).waste == Waste::few_blocks);
}

TEST_CASE("atomics on one address take turns") {
    SurveyedCall call;
    call.launch("sum_into_one", thread_for_each, call.in, call.zeroed(sizeof(float)), SurveyedCall::elements);
    const CaseEstimate estimate = estimate_case(*call.counts(), 1, h100()).value();
    CHECK(estimate.limit == SpeedLimit::atomics);
    const Saving& saving = estimate.launches.at(0).savings.at(0);
    CHECK(saving.waste == Waste::atomics);
    CHECK(marker_at(saving.lines.at(0).where) == "atomic");
}

TEST_CASE("what all blocks come back to is not fetched again for each") {
    CardDescription small_cache = h100();
    small_cache.l2_bytes = 4 << 20;
    const int columns = SurveyedCall::elements / 1024;
    SurveyedCall call;
    call.launch("rows_in_turn", {{256}, {256}}, call.in, call.zeroed(sizeof(float) * (columns + 1024)), columns);
    const CaseEstimate estimate = estimate_case(*call.counts(), SurveyedCall::elements, small_cache).value();
    CHECK(estimate.per_output.dram_bytes == doctest::Approx(4).epsilon(0.05));
}

TEST_CASE("waits for a small array that stays in L1 are short, however much else comes from device memory") {
    const int length = 1024;
    SurveyedCall call;
    call.launch("first_thread_sums_vector", thread_for_each, call.in, call.zeroed(sizeof(float) * (length + 1)),
                length);
    const CallCounts counts = *call.counts();
    const LaunchCounts& launch = counts.launches.at(0);
    CHECK(launch.buffers.at(0).share_of_waits < 0.02);
    CHECK(launch.buffers.at(1).share_of_waits > 0.98);

    const LaunchEstimate estimate = estimate_case(counts, 1, h100()).value().launches.at(0);
    const double cycles_of_wait =
        estimate.milliseconds * 1e6 * h100().clock_ghz / estimate.waves / launch.path.load_waits;
    CHECK(cycles_of_wait < h100().l2_latency_cycles / 2);
}

TEST_CASE("blocks that read nothing do not shorten the waits of those that do") {
    CallCounts counts = survey_of("stride_through", {{8}, {256}}, SurveyedCall::elements);
    const double all_read = estimate_milliseconds(counts, h100()).value();
    counts.launches.at(0).buffers.at(0).share_of_waits /= 2;
    CHECK(estimate_milliseconds(counts, h100()).value() == doctest::Approx(all_read));
}

TEST_CASE("stores that straddle sectors cost more in a long loop than with a thread for each") {
    const auto slowing = [](const char* kernel, Config config) {
        SurveyedCall call;
        call.launch(kernel, config, call.in, call.out + sizeof(float), SurveyedCall::elements - 1);
        return estimate_milliseconds(*call.counts(), h100()).value() / estimated(kernel, config).milliseconds;
    };
    CHECK(slowing("stride_through", {{1024}, {256}}) > 1.3);
    CHECK(slowing("copy", thread_for_each) < 1.15);
}

TEST_CASE("L1 loses some lines well before it is full and keeps some well after, where L2 hardly does") {
    const auto l1_misses = [](double filled) {
        const LaunchCounts counts = reading_twice(filled * 256 * 1024);
        return l1_misses_of(on_h100(counts), residency_of(on_h100(counts))).rereads;
    };
    const auto l2_misses = [](double filled) {
        const LaunchCounts counts = reading_twice(filled * h100().l2_bytes);
        return dram_traffic_of(on_h100(counts), residency_of(on_h100(counts))).rereads;
    };
    CHECK(l1_misses(0.05) < 0.02);
    CHECK(l1_misses(0.5) > 0.1);
    CHECK(l1_misses(2) < 0.9);
    CHECK(l1_misses(20) > 0.98);
    CHECK(l2_misses(0.5) < 0.02);
    CHECK(l2_misses(2) > 0.9);
}

TEST_CASE("waits hide behind work, the better the more warps run free of barriers") {
    const auto cycles = [](std::uint32_t threads, double barriers) {
        LaunchCounts counts = only_arithmetic(threads);
        counts.path.load_waits = 100'000 / h100().l2_latency_cycles;
        counts.workload.barriers = barriers;
        return time_of(on_h100(counts)).cycles;
    };
    CHECK(cycles(1024, 0) > 100'000);
    CHECK(cycles(1024, 0) < cycles(128, 0));
    CHECK(cycles(128, 0) < 150'000);
    CHECK(cycles(1024, 1e6) > 1.3 * cycles(1024, 0));
}

TEST_CASE("at barriers, a wait for memory holds up more work than as long a chain of instructions") {
    const auto slowing = [](double barriers) {
        LaunchCounts loading = only_arithmetic(1024);
        loading.workload.barriers = barriers;
        LaunchCounts chained = loading;
        loading.path.load_waits = 30'000 / h100().l2_latency_cycles;
        chained.path.cycles = 30'000 / Fitted{}.chain_slack;
        return time_of(on_h100(loading)).cycles / time_of(on_h100(chained)).cycles;
    };
    CHECK(slowing(0) == doctest::Approx(1));
    CHECK(slowing(1e6) > 1.05);
}

TEST_CASE("a written sector costs L2 more in a line of its own, and less close after another write to it") {
    const Workload lone{.store_sectors = 1000, .store_lines = 1000};
    CHECK(cycles_in_l2(lone) > 2 * cycles_in_l2({.store_sectors = 1000, .store_lines = 250}));

    const auto share_if_written_again = [&](double lines_between) {
        const BufferUse written{.kind = BufferUse::Kind::write, .reuse = {{lines_between, 900}}};
        return cycles_in_l2(lone, {written}) / cycles_in_l2(lone);
    };
    CHECK(share_if_written_again(1) < 0.8);
    CHECK(share_if_written_again(100) == doctest::Approx(1));
}

TEST_CASE("spills cost L2 the same, whatever the kernel's own writes are like") {
    const auto cost_of_spills = [](Workload work, const std::vector<BufferUse>& buffers) {
        const double without = cycles_in_l2(work, buffers);
        work.local_passes = 100;
        return cycles_in_l2(work, buffers) - without;
    };
    const double alone = cost_of_spills({}, {});
    REQUIRE(alone > 0);
    const BufferUse following{.kind = BufferUse::Kind::write, .reuse = {{1, 900}}};
    CHECK(cost_of_spills({.store_sectors = 1000, .store_lines = 250}, {following}) / alone == doctest::Approx(1));
    CHECK(cost_of_spills({.store_sectors = 1000, .store_lines = 1000}, {}) / alone == doctest::Approx(1));
}

TEST_CASE("an atomic of one lane costs L2 what a lone write does, and more than one of a whole sector") {
    const double lone = cycles_in_l2({.atomic_lanes = 1000, .atomic_rounds = 1000});
    CHECK(lone == doctest::Approx(cycles_in_l2({.store_sectors = 1000, .store_lines = 1000})));
    CHECK(lone > 1.5 * cycles_in_l2({.atomic_lanes = 8000, .atomic_rounds = 1000}));
}

TEST_CASE("the card decides: doubles are the limit where it has few lanes for them") {
    CardDescription gaming_card = h100();
    gaming_card.float64_lanes = 2;
    CHECK(estimated("in_doubles", thread_for_four, 8).limit == SpeedLimit::dram);
    const CaseEstimate estimate = estimated("in_doubles", thread_for_four, 8, gaming_card);
    CHECK(estimate.limit == SpeedLimit::float64);
    CHECK(estimate.launches.at(0).savings.at(0).waste == Waste::float64);
}

TEST_CASE("one block more than the card holds costs a whole wave") {
    const auto with_blocks = [](std::uint32_t blocks) {
        return estimated("sum_rolled", {{blocks}, {32}}, 10'000).milliseconds;
    };
    const std::uint32_t wave = h100().multiprocessors * h100().blocks_per_multiprocessor;
    CHECK(with_blocks(wave + 1) > 1.4 * with_blocks(wave));
}

TEST_CASE("large idle blocks keep busy ones waiting for a place") {
    const std::uint32_t needed = SurveyedCall::elements / 1024;
    const CaseEstimate oversized = estimated("copy", {{4 * needed}, {1024}});
    CHECK(oversized.limit == SpeedLimit::latency);
    CHECK(oversized.milliseconds > 1.8 * estimated("copy", {{needed}, {1024}}).milliseconds);
}

TEST_CASE("what dropping idle blocks would save is promised for no other remedy") {
    const CaseEstimate oversized = estimated("copy", {{16 * thread_for_each.grid.x}, {256}});
    const std::vector<Saving>& savings = oversized.launches.at(0).savings;
    REQUIRE(has_saving(oversized, Waste::idle_blocks));
    const double for_idle_blocks = std::ranges::find(savings, Waste::idle_blocks, &Saving::waste)->milliseconds;
    CHECK(for_idle_blocks > 0.8 * oversized.milliseconds);
    for (const Saving& saving : savings) {
        INFO(name_of(saving.waste));
        if (saving.waste == Waste::last_wave) CHECK(saving.milliseconds < 0.05 * oversized.milliseconds);
        CHECK(saving.milliseconds <= for_idle_blocks);
    }
}

TEST_CASE("idle blocks start all over the card, however few are busy") {
    const std::uint32_t blocks = 1 << 20;
    const double starts = blocks * h100().block_start_cycles / h100().multiprocessors / h100().clock_ghz / 1e6;
    for (const int busy : {0, 1, 64, 500}) {
        INFO(busy);
        CHECK(estimated("copy", {{blocks}, {256}}, busy * 256).milliseconds / starts ==
              doctest::Approx(1).epsilon(0.1));
    }
}

TEST_CASE("there is no estimate from counts that are no numbers") {
    CallCounts counts = survey_of("copy", thread_for_each, 1000);
    counts.launches.at(0).path.cycles = std::numeric_limits<double>::infinity();
    CHECK(!estimate_milliseconds(counts, h100()));
}

TEST_CASE("there is no estimate for a card that cannot hold a block") {
    CallCounts counts = survey_of("copy", thread_for_each, 1000);
    CHECK(estimate_milliseconds(counts, h100()));
    counts.launches.at(0).resources.shared_bytes = h100().shared_per_multiprocessor;
    CHECK(!estimate_milliseconds(counts, h100()));
}

TEST_CASE("nor for small launches that may run side by side") {
    CallCounts small = survey_of("stride_through", {{4}, {256}}, 1000);
    CallCounts large = survey_of("copy", thread_for_each, SurveyedCall::elements);
    small.launches_may_overlap = large.launches_may_overlap = true;
    CHECK(!estimate_milliseconds(small, h100()));
    CHECK(estimate_milliseconds(large, h100()));

    // One that is soon over hardly matters, whatever it runs beside.
    large.launches.at(0).launches = 10;
    large.launches.push_back(small.launches.at(0));
    CHECK(estimate_milliseconds(large, h100()));
}

TEST_SUITE_END();
