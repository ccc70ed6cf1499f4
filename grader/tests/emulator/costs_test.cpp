#include "emulated_call.hpp"

using namespace kgrade;

namespace {

LineCounts counts_at(const EmulatedCall& call, const std::string& marker) {
    for (const LineCounts& line : call.observations.profiles.at(0).lines) {
        if (marker_at(line.where) == marker) return line;
    }
    FAIL("no counts at ", marker);
    return {};
}

/// Sectors, ideal sectors and cache lines.
std::vector<std::uint64_t> load_cost(Dim3 block, int first, int stride) {
    EmulatedCall call(compiled("costs"));
    call.launch("strided", {{1}, block}, call.input("in", {2048}), call.output("out", {32}), first, stride);
    CHECK(call.report() == "");
    const LineCounts load = counts_at(call, "load");
    CHECK(load.global_loads == 1);
    CHECK(counts_at(call, "store").store_sectors == 4);
    return {load.load_sectors, load.ideal_sectors, load.cache_lines};
}

std::uint64_t conflicts(const char* kernel, int stride) {
    EmulatedCall call(compiled("costs"));
    call.launch(kernel, {{1}, {32}}, call.output("out", {32}), stride);
    CHECK(call.report() == "");
    CHECK(counts_at(call, "broadcast").shared_requests == 1);
    CHECK(counts_at(call, "broadcast").bank_conflicts == 0);
    return counts_at(call, "banks").bank_conflicts;
}

constexpr int large = 1 << 28;
constexpr Config large_grid{{large / 256}, {256}};

struct Sampled : EmulatedCall {
    Sampled() : EmulatedCall(compiled("costs"), CallMode::sampled) { device->generate(in, {}); }

    Address out = output("out", {large});
    Address in = float_array("in", BufferRole::input, {large});
};

}  // namespace

TEST_CASE("sectors and cache lines of one request") {
    using Counts = std::vector<std::uint64_t>;
    CHECK(load_cost({32}, 0, 1) == Counts{4, 4, 1});
    CHECK(load_cost({32}, 1, 1) == Counts{5, 4, 2});
    CHECK(load_cost({32}, 31, -1) == Counts{4, 4, 1});
    CHECK(load_cost({32}, 0, 0) == Counts{1, 1, 1});
    CHECK(load_cost({32}, 0, 64) == Counts{32, 4, 32});
    CHECK(load_cost({8, 4}, 0, 1) == Counts{4, 4, 4});
}

TEST_CASE("bank conflicts") {
    CHECK(conflicts("banked_words", 1) == 0);
    CHECK(conflicts("banked_words", 2) == 1);
    CHECK(conflicts("banked_words", 32) == 31);
    CHECK(conflicts("banked_words", 33) == 0);
    CHECK(conflicts("banked_vectors", 1) == 0);
    CHECK(conflicts("banked_vectors", 2) == 4);
}

TEST_CASE("idle threads, over launches of one configuration") {
    EmulatedCall call(compiled("costs"));
    const Address in = call.input("in", {6}), out = call.output("out", {36});
    for (int i = 0; i < 2; ++i) call.launch("idle_halo", {{2}, {8, 8}}, in, out, 0);
    CHECK(call.report() == "");
    REQUIRE(call.observations.profiles.size() == 1);
    const KernelProfile& profile = call.observations.profiles[0];
    CHECK(profile.launches == 2);
    CHECK(profile.threads == 4 * 64);
    CHECK(profile.storing_threads == 4 * 18);
    const LineCounts inner = counts_at(call, "inner");
    CHECK(inner.threads == 4 * 18);
    CHECK(inner.active_lanes == 18 * inner.instructions);
}

TEST_CASE("a sample of a large launch finds faults and gives counts") {
    Sampled call;
    std::string expected;
    SUBCASE("in the last block") {
        call.launch("overruns_at_the_end", large_grid, call.in, call.out, large);
        expected = "error out_of_bounds @next";
    }
    SUBCASE("on a path that small sizes never take") {
        CHECK(report_on("costs", "large_path_races", {{2}, {256}}, 512) == "");
        call.launch("large_path_races", large_grid, call.in, call.out, large);
        expected = "error race @stage @use";
    }
    SUBCASE("in an output") {
        call.launch("adds_to_output", large_grid, call.in, call.out, large);
        expected = "error uninitialized @add";
    }
    CHECK(headlines(call.report()) == expected);
    CHECK(call.observations.profiles.at(0).threads == 48 * 256);
    CHECK(call.observations.checks.empty());
}

TEST_CASE("a sample accuses nobody of what the blocks left out would have done") {
    Sampled call;
    SUBCASE("indices from an earlier launch") {
        const Address indices = call.scratch(4ULL * large);
        CHECK(call.launch("make_indices", large_grid, indices, large));
        CHECK(call.launch("gather_twice", large_grid, indices, call.in, call.out));
    }
    SUBCASE("a copy too large to make") {
        CHECK(call.run({Copy{{call.out}, {call.in}, {4ULL * large}}}));
        CHECK(call.launch("adds_to_output", large_grid, call.in, call.out, large));
    }
    CHECK(call.report() == "");
}

TEST_CASE("a sampled block that is too long to finish gives no finding and no counts") {
    Sampled call;
    CHECK(call.launch("long_loop", large_grid, call.in, call.out, large));
    CHECK(call.report() == "");
    CHECK(call.observations.profiles.empty());
}

TEST_CASE("each line keeps its most wasteful request, lane by lane") {
    EmulatedCall call(compiled("costs"));
    const Address in = call.input("in", {2048});
    for (const int stride : {1, 16, 2}) call.launch("strided", {{1}, {24}}, in, call.output("out", {24}), 3, stride);
    call.launch("banked_vectors", one_warp, call.output("vectors", {32}), 2);
    CHECK(call.report() == "");
    const auto request_at = [&](const std::string& marker) {
        for (const WarpRequest& request : call.observations.warp_requests) {
            if (marker_at(request.where) == marker) return request;
        }
        return WarpRequest{};
    };

    const WarpRequest load = request_at("load");
    CHECK(load.storage.name == "in");
    CHECK(load.actor.action == Action::read);
    CHECK(load.lanes == 0xFF'FFFF);
    REQUIRE(load.offsets.size() == 24);
    CHECK(load.offsets[2] == 4 * (3 + 2 * 16));
    CHECK(load.cost == 24);
    CHECK(load.least_cost == 3);

    const WarpRequest store = request_at("banks");
    CHECK(store.storage.kind == StorageKind::shared);
    CHECK(store.lane_bytes == 16);
    CHECK(store.cost == 8);
    CHECK(store.least_cost == 4);
}

TEST_CASE("a request that leaves its array is not kept") {
    EmulatedCall call(compiled("costs"));
    call.launch("strided", one_warp, call.input("in", {16}), call.output("out", {32}), 0, 1);
    CHECK(headlines(call.report()) == "error out_of_bounds @load");
    for (const WarpRequest& request : call.observations.warp_requests) CHECK(request.storage.name == "out");
}
