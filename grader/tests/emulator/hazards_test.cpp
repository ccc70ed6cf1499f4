#include "emulated_call.hpp"

using namespace kgrade;

namespace {

std::string hazard(const std::string& kernel, Config config, int n = 64) {
    return report_on("hazards", kernel, config, n);
}

}  // namespace

TEST_CASE("a race names both threads and both lines, once") {
    CHECK(
        hazard("no_barrier_after_stores", two_warps) ==
        "error race @stage @use: thread 32 of block 0 writes element 32 of __shared__ staged, and thread 0 reads it on "
        "line 7, with nothing to say which comes first");
    CHECK(hazard("blocks_share_output", {{2}, {32}}) ==
          "error race @no block index @no block index: thread 0 of block 1 writes out[0], and thread 0 of block 0 "
          "writes it on the same line, with nothing to say which comes first");
}

TEST_CASE("a race within a block lies between two of its barriers") {
    // The barriers that it has passed, then the two lines relative to the finding's, or 0 for none.
    const auto span_in = [](const std::string& kernel, Config config, SpanEnd end) -> std::vector<int> {
        EmulatedCall call(compiled("hazards"));
        call.launch(kernel, config, call.input("in", {192}), call.output("out", {192}), 192);
        call.report();
        const Finding& race = call.observations.findings.at(0);
        const auto* span = race.evidence.find<BarrierSpan>();
        if (span == nullptr) return {};
        CHECK(span->end == end);
        const auto away = [&](const SourceLine& where) { return where.line == 0 ? 0 : where.line - race.where.line; };
        return {static_cast<int>(span->barriers_passed), away(span->begins_at), away(span->ends_at)};
    };
    CHECK(span_in("no_barrier_after_stores", two_warps, SpanEnd::kernel_end) == std::vector{0, 0, 0});
    CHECK(span_in("rival_stores_are_read", two_warps, SpanEnd::barrier) == std::vector{0, 0, 1});
    CHECK(span_in("single_buffered", two_warps, SpanEnd::barrier) == std::vector{1, -1, -1});
    CHECK(span_in("blocks_share_output", {{2}, {32}}, SpanEnd::unknown).empty());
}

TEST_CASE("races in shared memory, whichever thread happened to run first") {
    CHECK(headlines(hazard("lucky_order", two_warps)) == "error race @later @first");
    CHECK(headlines(hazard("single_buffered", two_warps, 192)) == "error race @read @refill");
    CHECK(headlines(hazard("unrolled_single_buffer", two_warps, 192)) == "error race @refill @read");
    CHECK(headlines(hazard("syncwarp_between_warps", two_warps)) == "error race @other warp @own");
    CHECK(headlines(hazard("earlier_reader", two_warps)) == "error race @overwrite @read");
    CHECK(headlines(hazard("rival_stores_are_read", two_warps)) == "error race @rivals @rivals");
    CHECK(headlines(hazard("scale_read_early", two_warps)).starts_with("error race"));
    CHECK(headlines(hazard("range_tested_early", two_warps)) == "error race @early @set");
    CHECK(headlines(hazard("sum_read_early", two_warps)) == "error race @early @add");
    CHECK(headlines(hazard("volatile_without_barrier", two_warps)) == "error race @plain @volatile");
}

TEST_CASE("a race is an error even where the data makes the values equal") {
    const auto on_ones = [](const std::string& kernel) {
        EmulatedCall call(compiled("hazards"));
        const Address in = call.float_array("in", BufferRole::input, {192});
        call.device->generate(in, {.low = 1, .high = 1});
        call.launch(kernel, two_warps, in, call.output("out", {192}), 192);
        return headlines(call.report());
    };
    CHECK(on_ones("single_buffered") == "error race @read @refill");
    CHECK(on_ones("rival_stores_are_read") == "error race @rivals @rivals");
    CHECK(on_ones("partial_sums_to_one_element") == "error race @each warp @each warp");
    CHECK(on_ones("comparisons_to_one_element") == "error race @always true @always true");
}

TEST_CASE("a plain read beside an atomic maximum is a warning") {
    CHECK(headlines(hazard("peeks_before_maximum", two_warps)) == "warning race @maximum @peek");
}

TEST_CASE("a thread that a refused load misleads hides no race of the others, and is the cause of no finding") {
    CHECK(headlines(hazard("bad_index_beside_race", two_warps)) ==
          "error out_of_bounds @before\nerror race @shared sum @shared sum");
    CHECK(headlines(hazard("bad_index_before_barrier", two_warps)) == "error out_of_bounds @before");
}

TEST_CASE("a store that repeats another does not excuse a reader that comes after neither") {
    CHECK(headlines(hazard("repeated_store_read_early", two_warps)) == "error race @early @both");
}

TEST_CASE("volatile data is told from a flag by its use, whatever its type") {
    CHECK(headlines(hazard("volatile_integers_without_barrier", two_warps)) == "error race @plain @volatile");
    for (const std::string type : {"f32", "b32", "u32"}) {
        INFO(type);
        const auto with_use = [&](const std::string& store, const std::string& use) {
            EmulatedCall call(
                handwritten("mov.u32 %r0, %tid.x; setp.eq.u32 %p0, %r0, 0; setp.eq.u32 %p1, %r0, 32;"
                            "@%p0 " +
                            store + type + " [%out], %r0; @!%p1 ret; ld.volatile." + type + " %r1, [%out];" + use));
            call.launch("k", two_warps, call.output("out", {2}));
            return headlines(call.report());
        };
        const std::string copy = "st.b32 [%out+4], %r1;";
        const std::string test = "setp.eq.b32 %p2, %r1, 7; @%p2 ret;";
        CHECK(with_use("st.", copy) == "error race");
        CHECK(with_use("st.volatile.", copy) == "warning race");
        CHECK(with_use("st.", test) == "warning race");
        CHECK(with_use("st.volatile.", test) == "");
    }
}

TEST_CASE("a load that was lifted above its test is only a warning, whatever its width") {
    const auto with_load = [](const std::string& load) {
        EmulatedCall call(
            handwritten(".reg .b16 %h; .shared .align 4 .b8 cell[4]; mov.u32 %r0, %tid.x;"
                        "setp.ne.u32 %p0, %r0, 0; @!%p0 st.shared.u32 [cell], 1;" +
                        load + "@%p0 bra done; st.u32 [%out], %r1; done:"));
        call.launch("k", two_warps, call.output("out", {1}));
        return headlines(call.report());
    };
    CHECK(with_load("ld.shared.u32 %r1, [cell];") == "warning race");
    CHECK(with_load("ld.shared.u16 %r1, [cell];") == "warning race");
    CHECK(with_load("ld.shared.u8 %h, [cell]; cvt.u32.u16 %r2, %h; and.b32 %r1, %r2, 255;") == "warning race");
    CHECK(with_load("ld.shared.b16 %h, [cell]; cvt.f32.f16 %r1, %h;") == "warning race");
    CHECK(with_load("ld.shared.u16 %r1, [cell]; ld.shared.u16 %r2, [cell+2];") == "warning race");
    CHECK(with_load("ld.shared.u16 %r1, [cell]; @!%p0 ld.shared.u16 %r2, [cell+2];") == "warning race");
    CHECK(with_load("ld.shared.u16 %r2, [cell]; add.u32 %r1, %r2, %r0;") == "error race");
    CHECK(with_load("ld.shared.u16 %r2, [cell]; add.u32 %r3, %r2, %r0; cvt.rn.f32.u32 %r1, %r3;") == "error race");
}

TEST_CASE("a spare word in many launches hides no later race") {
    EmulatedCall call(compiled("hazards"));
    const Address in = call.input("in", {64}), spare = call.scratch(128);
    for (int i = 0; i < 300; ++i) call.launch("blocks_share_output", {{2}, {32}}, in, spare, 64);
    call.launch("rival_stores_are_read", two_warps, in, call.output("out", {64}), 64);
    CHECK(headlines(call.report()) == "error race @rivals @rivals\nwarning race @no block index @no block index");
}

TEST_CASE("rival stores to scratch are an error once a copy reads them, and none once it has overwritten them") {
    EmulatedCall call(compiled("hazards"));
    const Address scratch = call.scratch(256), out = call.output("out", {64});
    call.run({Fill{{scratch}, {256}, 0}});
    call.launch("blocks_share_output", {{2}, {32}}, call.input("in", {64}), scratch + 64, 64);
    std::string severity = "error";
    SUBCASE("a copy") { call.run({Copy{{out}, {scratch}, {68}}}); }
    SUBCASE("a read-back") { call.device->begin_download({.from = {scratch + 188}, .extent = {4}}); }
    SUBCASE("a copy of the rows on either side") {
        call.run({Copy{{out, 64}, {scratch, 192}, {64, 2}}});
        severity = "warning";
    }
    SUBCASE("a copy to other scratch") {
        call.run({Copy{{call.scratch(256)}, {scratch}, {256}}});
        severity = "warning";
    }
    SUBCASE("a fill before the read") {
        call.run({Fill{{scratch + 64}, {128}, 0}});
        call.launch("adds_one", two_warps, scratch, out, 64);
        severity = "warning";
    }
    CHECK(headlines(call.report()) == severity + " race @no block index @no block index");
}

TEST_CASE("races within a warp") {
    CHECK(headlines(hazard("lockstep_assumed", one_warp)) == "error race @mirror @own");
    CHECK(headlines(hazard("disjoint_syncwarps", one_warp)) == "error race @read @write");
}

TEST_CASE("races between blocks") {
    CHECK(hazard("cleared_by_one_block", {{1}, {32}}) == "");
    CHECK(headlines(hazard("cleared_by_one_block", {{2}, {32}})) == "error race @add @clear");
    CHECK(headlines(hazard("handoff_without_fence", {{3}, {1}})) == "error race @gather @partial");
    CHECK(headlines(hazard("fence_before_the_write", {{3}, {1}})) == "error race @gather @partial");
}

TEST_CASE("one launch comes after another") {
    EmulatedCall call(compiled("hazards"));
    const Address in = call.input("in", {64}), staged = call.scratch(256), out = call.output("out", {64});
    call.launch("blocks_share_output", two_warps, in, staged, 64);
    call.launch("blocks_share_output", {{1}, {32}}, staged + 128, out, 64);
    call.launch("adds_one", {{1}, {16}}, out + 64, out, 64);
    CHECK(call.report() == "");
    CHECK(call.observations.checks ==
          std::vector{Check::bounds, Check::alignment, Check::races, Check::unset_values, Check::barriers});
}

TEST_CASE("the race check says so when it has to stop") {
    EmulatedCall call(handwritten("mov.u32 %r0, %ctaid.x; mad.wide.u32 %d0, %r0, 4096, %out; st.u32 [%d0], 1;"));
    CHECK(call.launch("k", {{5000}, {1}}, call.scratch(5000 * 4096)));
    CHECK(headlines(call.report()) == "note limit");
    CHECK(call.observations.checks ==
          std::vector{Check::bounds, Check::alignment, Check::unset_values, Check::barriers});
}

TEST_CASE("asynchronous copies need both a wait and a barrier") {
    const auto found = [](const char* kernel) { return headlines(report_on("libraries", kernel, two_warps, 320)); };
    CHECK(found("waits_too_little").starts_with("error uninitialized"));
    CHECK(found("waits_without_barrier").find("error race") != std::string::npos);
    CHECK(found("barrier_object_once") == "error race @read @refill");
}

TEST_CASE("an unsupported instruction hides no race, and its result accuses nobody") {
    CHECK(headlines(hazard("race_behind_a_gap", two_warps)) == "note unsupported @gap\nerror race @stage @use");
    EmulatedCall call(compiled("hazards"));
    CHECK_FALSE(call.launch("branches_on_a_gap", one_warp, Address{}, call.output("out", {32}), 32));
    CHECK(call.report() == "note unsupported @gap: the emulator does not support the instruction vadd.u32.u32.u32");
    CHECK(call.observations.checks.empty());
}

TEST_CASE("unset values that reach an output") {
    CHECK(headlines(hazard("unset_sum", one_warp)) == "error uninitialized @store @sum");
    CHECK(headlines(hazard("unset_unrolled_sum", one_warp)) == "error uninitialized @store @sum");
    CHECK(headlines(hazard("unset_times_zero", one_warp)) == "error uninitialized @store @halo");
    CHECK(hazard("unset_local", one_warp).find("an element of a local array") != std::string::npos);
    CHECK(hazard("adds_to_output", one_warp) ==
          "error uninitialized @add: thread 0 of block 0 computes out[0] from the garbage that out starts with, which "
          "this line reads");
    CHECK(headlines(hazard("adds_atomically", one_warp)) == "error uninitialized @atomic");
    CHECK(hazard("shuffle_from_absent", one_warp, 32) == "");
    CHECK(hazard("shuffle_from_absent", one_warp, 20).find("from a lane that takes no part") != std::string::npos);
}

TEST_CASE("unset scratch is followed through launches and copies") {
    EmulatedCall call(compiled("hazards"));
    const Address first = call.scratch(128), second = call.scratch(128), out = call.output("out", {32});
    call.run({Fill{{first}, {120}, 0}});
    call.launch("adds_one", one_warp, first, second, 32);
    call.run({Copy{{out}, {second}, {128}}});
    CHECK(call.report() ==
          "error uninitialized @add one: out[30] is computed from an element of a cudaMalloc buffer that nothing has "
          "written when this line reads it");
    CHECK(call.observations.findings.at(0).count == 2);
}

TEST_CASE("unset values that reach an address or a branch") {
    CHECK(hazard("unset_index", one_warp)
              .starts_with("error uninitialized @index: thread 31 of block 0 computes an address"));
    CHECK(hazard("unset_condition", one_warp)
              .starts_with("error uninitialized @condition: thread 31 of block 0 branches on"));
}

TEST_CASE("barriers that part of a block misses") {
    CHECK(headlines(hazard("barrier_for_one_warp", two_warps)) == "error barrier_divergence @guarded @common");
    CHECK(hazard("barrier_in_uneven_loop", two_warps, 128) == "");
    CHECK(headlines(hazard("barrier_in_uneven_loop", two_warps, 100)) ==
          "error barrier_divergence @in loop @after loop");
    CHECK(headlines(hazard("mask_too_wide", one_warp)) == "warning barrier_divergence @wide mask");
}
