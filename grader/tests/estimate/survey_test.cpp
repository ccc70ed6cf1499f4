#include "surveyed_call.hpp"

using namespace kgrade;
using doctest::Approx;

namespace {

constexpr int elements = SurveyedCall::elements;

LaunchCounts launch_counts(const std::string& kernel, Config config, int n) {
    return survey_of(kernel, config, n).launches.at(0);
}

Workload workload_at(const LaunchCounts& counts, const std::string& marker) {
    for (const LineWorkload& line : counts.lines) {
        if (marker_at(line.where) == marker) return line.workload;
    }
    FAIL("no counts at ", marker);
    return {};
}

}  // namespace

TEST_SUITE_BEGIN("survey");

TEST_CASE("a loop of half a million rounds is counted exactly, on its lines") {
    const int n = elements - 77;
    const LaunchCounts counts = launch_counts("stride_through", one_warp, n);
    CHECK(workload_at(counts, "load").load_lanes == Approx(n).epsilon(1e-9));
    CHECK(workload_at(counts, "load").global_stores == 0);
    CHECK(workload_at(counts, "store").store_bytes == Approx(4.0 * n).epsilon(1e-9));
}

TEST_CASE("so are nested loops with barriers, one of which counts down") {
    const int n = 100'000;
    const Workload work = launch_counts("nested_with_barriers", two_warps, n).workload;
    CHECK(work.global_loads == Approx(2.0 * n * 33'334).epsilon(1e-9));
    CHECK(work.barriers == Approx(2.0 * n * 2).epsilon(1e-9));
}

TEST_CASE("blocks that differ are sampled from all over the grid") {
    const double blocks = 10'000;
    const LaunchCounts counts = launch_counts("triangle", {{10'000}, {32}}, 0);
    CHECK(counts.workload.global_loads == Approx(blocks * (blocks + 1) / 2).epsilon(0.03));
    CHECK(counts.longest_block == Approx(2).epsilon(0.05));
}

TEST_CASE("idle blocks are told from busy ones, however few those are") {
    const LaunchCounts counts = launch_counts("copy", {{1 << 22}, {256}}, 1 << 20);
    CHECK(counts.busy_blocks == Approx(4096));
    CHECK(counts.workload.store_lanes == Approx(1 << 20));
}

TEST_CASE("sectors that the block above has read too are found, with its distance") {
    const LaunchCounts counts = launch_counts("rows_above", {{16, 4000}, {256}}, 4096);
    const BufferUse& input = counts.buffers.at(0);
    REQUIRE(input.kind == BufferUse::Kind::read);
    REQUIRE(input.overlaps.size() == 1);
    CHECK(input.overlaps[0].distance == 16);
    CHECK(input.overlaps[0].share == Approx(0.5));
    CHECK(counts.buffers.at(1).overlaps.empty());
}

TEST_CASE("blocks that update neighbouring words move on to a new sector with every eighth") {
    const BufferUse sums = launch_counts("sum_into_column", {{4096, 64}, {32}}, 0).buffers.at(1);
    REQUIRE(sums.overlaps.size() == 2);
    CHECK(sums.overlaps[0].share == Approx(7.0 / 8));
    CHECK(sums.overlaps[1].distance == 4096);
    CHECK(sums.overlaps[1].share == Approx(1.0 / 8));
}

TEST_CASE("a sector that is read again is known by the lines read in between") {
    // Each of 40 lines comes again after the other 39.
    const LaunchCounts counts = launch_counts("read_twice", one_warp, 40);
    CHECK(counts.workload.first_sectors == 160);
    const std::vector<Reuse>& rereads = counts.buffers.at(0).reuse;
    REQUIRE(rereads.size() == 1);
    CHECK(rereads[0].lines_between == 39);
    CHECK(rereads[0].sectors == 160);
}

TEST_CASE("shared loads are merged only where their alignment can be proved") {
    const Workload aligned = launch_counts("aligned_row", one_warp, 0).workload;
    CHECK(aligned.shared_loads == 8);
    CHECK(aligned.bank_conflicts == 31);
    const Workload padded = launch_counts("padded_row", one_warp, 0).workload;
    CHECK(padded.shared_loads == 32);
    CHECK(padded.bank_conflicts == 0);
}

TEST_CASE("so are those of neighbouring rounds, unless the loop's pointer itself is not aligned") {
    CHECK(launch_counts("walk_from_start", one_warp, 0).workload.shared_loads == Approx(60));
    CHECK(launch_counts("walk_from_inside", one_warp, 0).workload.shared_loads == Approx(240));
}

TEST_CASE("loads are in flight together, unless the loop stays rolled or a store may alias them") {
    const auto loads_per_wait = [](const char* kernel) {
        return 4096 / launch_counts(kernel, one_warp, 4096).path.load_waits;
    };
    CHECK(loads_per_wait("sum_unrolled") > 8);
    CHECK(loads_per_wait("sum_unrolled") <= 16);
    CHECK(loads_per_wait("sum_rolled") == Approx(1).epsilon(0.05));
    CHECK(loads_per_wait("copy_in_loop") == Approx(1).epsilon(0.05));
}

TEST_CASE("guarded loads are in flight together even where their addresses take a dozen instructions") {
    CHECK(launch_counts("guarded_far_loads", one_warp, 99).path.load_waits == Approx(1).epsilon(0.2));
}

TEST_CASE("neither 64-bit counters nor the pointers of __ldg crowd out a loop's loads") {
    const Workload wide = launch_counts("row_by_column", one_warp, 1024).workload;
    CHECK(wide.global_loads / wide.load_waits > 7);
    const Workload hinted = launch_counts("dot_with_hints", one_warp, 1 << 16).workload;
    CHECK(hinted.global_loads / hinted.load_waits > 7);
    CHECK(hinted.instructions / hinted.global_loads < 2.5);
}

TEST_CASE("no load passes a division, which has a branch in it") {
    CHECK(launch_counts("two_products", one_warp, 3).path.load_waits == Approx(1).epsilon(0.1));
    CHECK(launch_counts("two_quotients", one_warp, 3).path.load_waits == Approx(2).epsilon(0.1));
}

TEST_CASE("a loop of three known rounds is written out, and costs less than one whose rounds are not known") {
    const auto counts_of = [](const char* kernel) { return launch_counts(kernel, {{8, 3}, {32}}, 64); };
    const LaunchCounts known = counts_of("known_planes");
    const LaunchCounts unknown = counts_of("unknown_planes");
    CHECK(known.workload.global_loads == unknown.workload.global_loads);
    CHECK(known.workload.instructions < unknown.workload.instructions);
    CHECK(known.path.load_waits < unknown.path.load_waits);
}

TEST_CASE("blocks that take their work from a queue do all of it once") {
    SurveyedCall call;
    const int items = 100'000;
    const std::uint32_t threads = 100 * 32;
    call.launch("take_from_queue", {{100}, {32}}, call.in, call.zeroed(4 * elements), items);
    const Workload work = call.counts()->launches.at(0).workload;
    CHECK(work.load_lanes == Approx(items).epsilon(0.01));
    CHECK(work.atomic_lanes == Approx(items + threads).epsilon(0.01));
}

TEST_CASE("loops that are too deep for their usual stretches are still counted exactly") {
    const double n = 60;
    CHECK(launch_counts("three_long_loops", {{500}, {1024}}, 60).workload.global_loads == Approx(500 * 32 * n * n * n));
}

TEST_CASE("and so are those whose blocks take most of the survey even then") {
    const double n = 60;
    const Workload work = launch_counts("three_scattered_loops", {{8, 8, 8}, {1024}}, 60).workload;
    CHECK(work.global_loads == Approx(512 * 32 * n * n * n));
}

TEST_CASE("blocks that share sectors are found far off, where they go round a buffer or read it at random") {
    const Config config{{elements / 256}, {256}};
    const std::vector<Overlap> laps = launch_counts("read_in_laps", config, elements).buffers.at(0).overlaps;
    REQUIRE(laps.size() == 1);
    CHECK(laps[0].distance == elements / 256 / 32);

    // Each sector is read for each of its eight words.
    const std::vector<Overlap> random = launch_counts("read_at_random", config, elements).buffers.at(0).overlaps;
    REQUIRE(!random.empty());
    CHECK(random.back().distance == Approx(elements / 256.0 / 8).epsilon(0.1));
    CHECK(random.back().share == Approx(7.0 / 8).epsilon(0.1));
}

TEST_CASE("a fragment's rows meet in the banks unless they are padded") {
    const Workload padded = launch_counts("load_fragment", one_warp, 72).workload;
    CHECK(padded.shared_load_passes == 4);
    CHECK(padded.bank_conflicts == 0);
    CHECK(launch_counts("load_fragment", one_warp, 64).workload.shared_load_passes == 4 * 8);
}

TEST_CASE("what an earlier launch wrote may choose between two ways to divide") {
    SurveyedCall call;
    const Address scratch = call.zeroed(4 * elements);
    call.launch("copy", {{elements / 256}, {256}}, call.in, scratch, elements);
    call.launch("divide_what_was_written", one_warp, scratch, call.out, 1000);
    const std::shared_ptr<const CallCounts> counts = call.counts();
    REQUIRE(counts != nullptr);
    CHECK(counts->launches.at(1).workload.store_lanes == 32);
}

TEST_CASE("a branch on the input goes as the input's values say") {
    const Workload work = launch_counts("store_positive", one_warp, 100'000).workload;
    CHECK(work.global_loads == Approx(100'000));
    CHECK(work.global_stores == Approx(50'000).epsilon(0.1));
}

TEST_CASE("a thousand launches, fills and copies are all counted, from a few surveys") {
    SurveyedCall call;
    const Address scratch = call.zeroed(4000);
    call.run({Copy{{scratch}, {call.in}, {3000}}});
    for (int launch = 0; launch < 1000; ++launch) call.launch("copy", {{64}, {256}}, call.in, call.out, elements);
    const CallCounts counts = *call.counts();
    CHECK(counts.launches.size() < 10);
    std::uint64_t launches = 0;
    for (const LaunchCounts& launch : counts.launches) launches += launch.launches;
    CHECK(launches == 1000);
    CHECK(counts.transfers.operations == 2);
    CHECK(counts.transfers.bytes_read == 3000);
    CHECK(counts.transfers.bytes_written == 7000);
}

TEST_CASE("there are no counts where the course of a kernel cannot be known") {
    SurveyedCall call;
    SUBCASE("it tries again until a compare-and-swap succeeds") {
        call.launch("sum_by_swaps", {{1000}, {1}}, call.in, call.zeroed(4), 1000);
    }
    SUBCASE("it branches on what an earlier launch wrote") {
        const Address scratch = call.zeroed(4 * elements);
        call.launch("copy", {{elements / 256}, {256}}, call.in, scratch, elements);
        call.launch("store_positive", one_warp, scratch, call.out, 1000);
    }
    CHECK(call.counts() == nullptr);
}

TEST_CASE("nor where they would overflow, or fill the memory") {
    SurveyedCall call;
    SUBCASE("the loops would take years") { call.launch("three_long_loops", one_warp, call.in, call.out, 1 << 30); }
    SUBCASE("each of a million words is a counter") {
        call.launch("draw_from_each_word", {{1}, {1024}}, call.in, call.zeroed(4 << 20), 1 << 20);
    }
    CHECK(call.counts() == nullptr);
}

TEST_CASE("a survey reports nothing, even of a kernel that leaves its arrays") {
    SurveyedCall call;
    call.launch("store_positive", one_warp, call.in, call.out, elements);
    CHECK(call.report() == "");
}

TEST_SUITE_END();
