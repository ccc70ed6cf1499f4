// PTX that nvcc seldom writes. The numbers of shared loads are those in ptxas's code for sm_90.
#include <fmt/core.h>

#include "device/counts.hpp"
#include "emulator/assembler/assembly.hpp"
#include "emulator/linker/linker.hpp"
#include "emulator/linker/loader.hpp"
#include "tests/emulator/emulated_call.hpp"

using namespace kgrade;
using doctest::Approx;

namespace {

std::shared_ptr<const CallCounts> counts_of(const std::string& body) {
    EmulatedCall call(handwritten(body, ".shared .align 16 .b8 row[4096];"), CallMode::surveyed);
    call.launch("k", one_warp, call.output("out", {1 << 16}));
    REQUIRE(call.report() == "");
    return call.observations.counts;
}

Workload workload_of(const std::string& body) {
    const std::shared_ptr<const CallCounts> counts = counts_of(body);
    if (!counts) FAIL("no counts");
    return counts->launches.at(0).workload;
}

/// Sums words of `row` through the pointer %r1, and counts its rounds in %r2.
struct Walk {
    int first_byte = 0;
    std::string before_load;
    std::string after_load = "add.s32 %r1, %r1, 4;";
    std::string test;
    std::string after_loop;  ///< It may branch back to `outer`, and count in %r3.

    [[nodiscard]] double shared_loads() const {
        return workload_of(fmt::format(R"(
            mov.u32 %r0, row; add.s32 %r1, %r0, {}; mov.u32 %r3, 0; mov.u32 %r5, 0;
        outer:
            mov.u32 %r2, 0;
        inner:
            {} ld.shared.u32 %r4, [%r1]; add.s32 %r5, %r5, %r4; {}
            {} @%p1 bra inner;
            {} st.global.u32 [%out], %r5;)",
                                       first_byte, before_load, after_load, test, after_loop))
            .shared_loads;
    }
};

std::string for_rounds(int rounds) { return fmt::format("add.s32 %r2, %r2, 1; setp.ne.s32 %p1, %r2, {};", rounds); }

const std::string ten_times = "add.s32 %r3, %r3, 1; setp.ne.s32 %p2, %r3, 10; @%p2 bra outer;";

}  // namespace

TEST_SUITE_BEGIN("assembler");

TEST_CASE("the loads of a loop that is written out merge as far as its rounds go") {
    CHECK(Walk{.test = for_rounds(2)}.shared_loads() == Approx(1));
    CHECK(Walk{.test = for_rounds(3)}.shared_loads() == Approx(1));
    CHECK(Walk{.test = for_rounds(4)}.shared_loads() == Approx(1));
    CHECK(Walk{.test = for_rounds(5)}.shared_loads() == Approx(2));
    CHECK(Walk{.test = for_rounds(30)}.shared_loads() == Approx(8));
    CHECK(Walk{.first_byte = 8, .test = for_rounds(3)}.shared_loads() == Approx(2));
}

TEST_CASE("a loop's rounds are known however it compares its counter, so long as it steps first") {
    CHECK(Walk{.test = "add.s32 %r2, %r2, 4; setp.lt.s32 %p1, %r2, 18;"}.shared_loads() == Approx(2));
    CHECK(Walk{.test = "add.s32 %r2, %r2, 1; setp.le.s32 %p1, %r2, 4;"}.shared_loads() == Approx(2));
    CHECK(Walk{.test = "add.s32 %r2, %r2, -1; setp.ge.s32 %p1, %r2, -4;"}.shared_loads() == Approx(2));
    CHECK(Walk{.test = "add.s32 %r2, %r2, -1; setp.gt.s32 %p1, %r2, -5;"}.shared_loads() == Approx(2));
    CHECK(Walk{.test = "add.s32 %r2, %r2, 1; setp.gt.s32 %p1, 4, %r2;"}.shared_loads() == Approx(1));
    CHECK(Walk{.test = "add.s32 %r2, %r2, -1; setp.gt.s32 %p1, %r2, -4;"}.shared_loads() == Approx(1));
    CHECK(Walk{.test = "setp.lt.s32 %p1, %r2, 4; add.s32 %r2, %r2, 1;"}.shared_loads() == Approx(5));
}

TEST_CASE("rounds merge only if each of them steps the pointer") {
    const std::string step = "add.s32 %r1, %r1, 4;";
    CHECK(Walk{.before_load = step, .after_load = "", .test = for_rounds(7)}.shared_loads() == Approx(2));
    CHECK(Walk{.after_load = "", .test = for_rounds(4), .after_loop = step}.shared_loads() == Approx(4));

    const std::string choice = "mov.u32 %r6, %tid.x; setp.gt.u32 %p3, %r6, %r2;";
    CHECK(Walk{.after_load = choice + "@%p3 " + step, .test = for_rounds(4)}.shared_loads() == Approx(4));
    CHECK(Walk{.after_load = choice + "@%p3 bra past;" + step + "past:", .test = for_rounds(4)}.shared_loads() ==
          Approx(4));
}

TEST_CASE("a load that each round may pass by stays apart from those of the others") {
    const Walk walk{.before_load = "mov.u32 %r6, %tid.x; setp.lt.u32 %p3, %r6, %r2; @%p3 bra past;",
                    .after_load = "past: add.s32 %r1, %r1, 4;",
                    .test = for_rounds(4)};
    CHECK(walk.shared_loads() == Approx(4));
}

TEST_CASE("a pointer that an outer loop carries on is only as aligned as each pass leaves it") {
    CHECK(Walk{.test = for_rounds(4), .after_loop = ten_times}.shared_loads() == Approx(10));
    CHECK(Walk{.test = for_rounds(5), .after_loop = ten_times}.shared_loads() == Approx(50));
    CHECK(Walk{.test = for_rounds(6), .after_loop = ten_times}.shared_loads() == Approx(30));
}

TEST_CASE("the sum for an address is made again only after one of its terms has changed") {
    const auto instructions_with_step_of = [](const char* stepped) {
        return workload_of(fmt::format(R"(
            mov.u32 %r1, %tid.x; mul.wide.u32 %d1, %r1, 4; mul.wide.u32 %d2, %r1, 4;
            add.s64 %d3, %out, %d1; st.global.u32 [%d3], %r1;
            xor.b64 {0}, {0}, 128;
            add.s64 %d4, %out, %d1; st.global.u32 [%d4], %r1;
            add.s64 %d5, %out, %d1; st.global.u32 [%d5], %r1;
            xor.b64 %d1, %d1, %d2; xor.b64 %d2, %d2, %d1;)",
                                       stepped))
            .instructions;
    };
    CHECK(instructions_with_step_of("%d1") - instructions_with_step_of("%d2") == Approx(2));
}

TEST_SUITE_END();
