#include "analysis/speed_advice.hpp"

#include "fixture.hpp"
#include "report/words/speed_advice.hpp"

using namespace kgrade;

namespace {

/// A kernel that fills the card, with one line on which every lane works and nothing is wasted.
Result with_a_sound_kernel() {
    const LineCounts line{.where = {"a.cu", 4},
                          .instructions = 1000,
                          .active_lanes = 32'000,
                          .global_loads = 100,
                          .load_sectors = 400,
                          .ideal_sectors = 400,
                          .shared_requests = 100,
                          .cache_lines = 100};
    Result result;
    result.profiled_large = true;
    result.profiles = {{.grid = {4096},
                        .block = {256},
                        .registers = 32,
                        .occupancy = 1,
                        .lines = {line},
                        .threads = 256,
                        .storing_threads = 256}};
    return result;
}

std::string only_advice(const Result& result) {
    const std::vector<SpeedAdvice> advice = speed_advice(result);
    REQUIRE(advice.size() == 1);
    return words_for(advice[0]);
}

}  // namespace

TEST_CASE("each waste gets its own advice, and no other") {
    Result result = with_a_sound_kernel();
    REQUIRE(speed_advice(result).empty());
    KernelProfile& kernel = result.profiles[0];

    SUBCASE("idle lanes") {
        kernel.lines[0].active_lanes = 8'000;
        CHECK_CONTAINS(only_advice(result), "only 25% of a warp's lanes are active");
    }
    SUBCASE("bank conflicts") {
        kernel.lines[0].bank_conflicts = 700;
        CHECK_CONTAINS(only_advice(result), "about 7.0 extra passes");
    }
    SUBCASE("spills") {
        kernel.spill_bytes = 120;
        CHECK_CONTAINS(only_advice(result), "spills 120 bytes");
    }
    SUBCASE("low occupancy, unless many registers make up for it") {
        kernel.occupancy = 0.25;
        CHECK_CONTAINS(only_advice(result), "holds only 25% of the warps");
        kernel.registers = 128;
        CHECK(speed_advice(result).empty());
    }
    SUBCASE("few threads, unless the shape is small") {
        kernel.grid = {4};
        CHECK_CONTAINS(only_advice(result), "1024 threads in 4 blocks");
        result.profiled_large = false;
        CHECK(speed_advice(result).empty());
    }
}

TEST_CASE("advice is about the busiest kernel, and the weightiest comes first") {
    Result result = with_a_sound_kernel();
    KernelProfile busiest = result.profiles[0];
    busiest.launches = 2;
    busiest.spill_bytes = 80;
    busiest.occupancy = 0.125;
    result.profiles[0].lines[0].bank_conflicts = 700;
    result.profiles.push_back(busiest);
    const std::vector<SpeedAdvice> advice = speed_advice(result);
    REQUIRE(advice.size() == 2);
    CHECK(advice[0].slowdown == Slowdown::low_occupancy);
    CHECK(advice[1].slowdown == Slowdown::spills);
}
