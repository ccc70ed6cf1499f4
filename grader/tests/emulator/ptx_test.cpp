// PTX that nvcc would not write: inline assembly can put anything there.
#include <random>

#include "emulated_call.hpp"
#include "ptx/merge.hpp"
#include "ptx/parser.hpp"
#include "report/words.hpp"

using namespace kgrade;

namespace {

std::string report_on_ptx(const std::string& body, const std::string& declarations = "") {
    EmulatedCall call(handwritten(body, declarations));
    call.launch("k", {{1}, {1}}, call.zeroed(64));
    return call.report();
}

std::uint32_t result_of(const std::string& body) {
    EmulatedCall call(handwritten(body + "\nst.u32 [%out], %r0;"));
    const Address out = call.zeroed(64);
    call.launch("k", {{1}, {1}}, out);
    CHECK(call.report() == "");
    return call.read<std::uint32_t>(out, 1)[0];
}

/// `%clock` at the start of a full block. The rest of the kernel counts only by its length and its registers.
std::uint32_t clock_before(const std::string& rest) {
    EmulatedCall call({.ptx = ".entry k(.param .u64 out) { .reg .b32 %r<9>; .reg .b64 %d<9>; .reg .pred %p;"
                              "mov.u32 %r0, %clock; mov.u32 %r1, %tid.x; setp.ne.u32 %p, %r1, 0; @%p ret;"
                              "ld.param.u64 %d0, [out]; st.u32 [%d0], %r0; ret;" +
                              rest + "}"});
    const Address out = call.zeroed(4);
    call.launch("k", {{1}, {1024}}, out);
    CHECK(call.report() == "");
    return call.read<std::uint32_t>(out, 1)[0];
}

}  // namespace

TEST_CASE("merged modules share what is visible, and keep apart their own names and their files") {
    const std::string first = R"(.version 8.0
        .extern .func (.param .b32 r) f(); .extern .global .u32 v; .global .b8 $str[1] = {1}; .weak .func w() { ret; }
        .entry k() { .loc 1 2 3
        ld.u8 %r, [$str]; }
        .file 1 "a.cu")";
    const std::string second = R"(.version 8.0
        .visible .global .u32 v = 5; .global .b8 $str[1] = {2}; .weak .func w() { trap; }
        .visible .func (.param .b32 r) f() { .loc 1 4 5, function_name $L, inlined_at 1 6 7
        ld.u8 %r, [$str]; }
        .file 1 "b.cu")";
    CHECK(ptx::merge({first, second}) == R"(.version 8.0
.visible .func (.param .b32 r) f();
.global .b8 $str[1] = {1};
.visible .global .u32 v = 5;
.global .b8 $str$unit2[1] = {2};
.weak .func w() { ret; }
.entry k() { .loc 1 2 3
        ld.u8 %r, [$str]; }
.visible .func (.param .b32 r) f() { .loc 2 4 5, function_name $L, inlined_at 2 6 7
        ld.u8 %r, [$str$unit2]; }
.file 1 "a.cu"
.file 2 "b.cu"
)");
}

TEST_CASE("a syntax error has a line, a column and a caret") {
    CHECK_THROWS_WITH_AS(ptx::parse(".version 8.0\n.entry k(.param .u64 7) {}"),
                         "kernel.ptx:2:22: expected a name\n.entry k(.param .u64 7) {}\n                     ^",
                         ptx::SyntaxError);
    EmulatedCall call({.ptx = ".entry k() {"});
    CHECK_FALSE(call.launch("k", {}));
    CHECK(call.report() == "note unsupported: the emulator does not support this PTX");
    CHECK(words_for(call.observations.findings[0]).detail.starts_with("kernel.ptx:1:13: expected '}'"));
}

TEST_CASE("an unknown instruction, modifier or directive is named, if it is executed") {
    const std::string lacks = "note unsupported: the emulator does not support ";
    CHECK(report_on_ptx("frob.b32 %r0, 1;") == lacks + "the instruction frob.b32");
    CHECK(report_on_ptx("add.odd.s32 %r0, 1, 2;") == lacks + "the instruction add.odd.s32");
    CHECK(report_on_ptx("copysign.sat.f32 %r0, 1.0, 2.0;") == lacks + "the instruction copysign.sat.f32");
    CHECK(report_on_ptx(".frob 1;") == lacks + "the directive .frob");
    CHECK(report_on_ptx("mov.u32 %r0, %envreg3;") == lacks + "the operand %envreg3");
    CHECK(report_on_ptx("bra over; frob.b32 %r0, [1,; over:") == "");
    CHECK(report_on_ptx("setp.eq.u32 %p0, 1, 2; @%p0 frob.b32 %r0;") == "");
}

TEST_CASE("gaps on one line fold only if they are the same") {
    const std::string lacks = "note unsupported: the emulator does not support ";
    CHECK(report_on_ptx("frob.b32 %r0; frob.b32 %r1;") == lacks + "the instruction frob.b32");
    CHECK(report_on_ptx("frob.b32 %r0; frob.b64 %d0;") ==
          lacks + "the instruction frob.b32\n" + lacks + "the instruction frob.b64");
    // Neither of these has a name.
    const std::string partial_warp = "ldmatrix.sync.aligned.m8n8.x1.b16 {%r1}, [%out];";
    CHECK(report_on_ptx("mov.u32 %r0, tile;" + partial_warp, ".shared .b8 tile[1000000];") ==
          lacks + "this much shared memory\n" + lacks + "a matrix instruction that only part of a warp runs");
}

TEST_CASE("an unset output is counted in its own elements") {
    EmulatedCall call(handwritten("st.b64 [%out+8], %d0; st.b64 [%out+24], %d0;"));
    const Buffer doubles{.name = "out",
                         .role = BufferRole::output,
                         .bytes = 4 * sizeof(double),
                         .type = ElementType::float64,
                         .shape = {4}};
    call.launch("k", {}, call.device->allocate(doubles).value_or(0));
    REQUIRE(call.report().starts_with("error uninitialized: thread 0 of block 0 computes out[1] from"));
    CHECK(call.observations.findings[0].count == 2);
}

TEST_CASE("scopes, expressions and branch tables") {
    CHECK(result_of("mov.u32 %r0, 1; { .reg .b32 %r0; mov.u32 %r0, 2; }") == 1);
    CHECK(result_of("mov.u32 %r0, (1 << 4) + 2 * 0x3 - 010; /* a\ncomment */") == 14);
    CHECK(result_of("mov.f32 %r0, -1.5e+0;") == 0xBFC0'0000);
    CHECK(result_of("mov.u32 %r0, 5; t: .branchtargets a, b; brx.idx 1, t; a: mov.u32 %r0, 6; b:") == 5);
    CHECK(result_of("mov.u32 %r0, 0; { a: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 3; @%p0 bra a; }"
                    "{ a: add.u32 %r0, %r0, 2; setp.lt.u32 %p0, %r0, 9; @%p0 bra a; }") == 9);
}

TEST_CASE("a loop with two entries runs") {
    CHECK(result_of("mov.u32 %r0, 0; setp.eq.u32 %p0, 1, 1; @%p0 bra b; a: add.u32 %r0, %r0, 10;"
                    "b: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 20; @%p0 bra a;") == 23);
}

// Limits strike and samples end by this count, so a change in it can change a grade.
TEST_CASE("the work of setting up a block is fixed") {
    CHECK(clock_before("") == 17968);
    CHECK(clock_before("mov.u64 %d1, 0;") == 21408);
    CHECK(clock_before("cp.async.ca.shared.global [%r1], [%d0+64], 4;") == 20544);
    CHECK(clock_before("wmma.load.c.sync.aligned.row.m16n16k16.f16 {%r2, %r3, %r4, %r5}, [%d0];") == 22256);
}

TEST_CASE("declarations cost nothing for their size") {
    CHECK(report_on_ptx(".reg .b64 %big<4000000000>; mov.b64 %big3999999999, 1; st.u8 [huge+30000000000], 1;",
                        ".global .b8 huge[32000000000];") == "");
    CHECK(report_on_ptx(".local .b8 frame[4000000000];") ==
          "note unsupported: the emulator does not support a stack frame of more than 512 KiB");
    CHECK(report_on_ptx("mov.b32 %r0, " + std::string(100'000, '(') + ";").starts_with("note unsupported"));
    CHECK(report_on_ptx(std::string(100'000, '{')).starts_with("note unsupported"));
}

TEST_CASE("a variable has the alignment that it asks for, or the kernel does not run") {
    for (const std::string space : {".shared", ".global", ".const"}) {
        INFO(space);
        const auto declared = [&](const std::string& alignment) { return space + " .align " + alignment + " .b8 v;"; };
        CHECK(result_of(declared("4096") + "mov.u64 %d0, v; cvt.u32.u64 %r0, %d0;") % 4096 == 0);
        CHECK(report_on_ptx("mov.u64 %d0, v;", declared("8192")) ==
              "note unsupported: the emulator does not support the operand v");
        CHECK(report_on_ptx("mov.u64 %d0, v;", declared("4096")) == "");
    }
}

TEST_CASE("a forged file name cannot point outside the submission") {
    DeviceCode code = handwritten(".loc 1 3 1\ntrap;", ".file 1 \"/submission/../secret.cu\"");
    code.source_root = "/submission/";
    EmulatedCall call(code);
    call.launch("k", {}, Address{});
    CHECK(call.device->end_call().findings.at(0).where == SourceLine{});
}

TEST_CASE("damaged PTX ends in findings and never in a crash") {
    const DeviceCode intact = compiled("faults");
    std::mt19937 random(1);
    int ran = 0;
    for (int round = 0; round < 300; ++round) {
        DeviceCode code = intact;
        for (int edit = 0; edit < 20; ++edit) {
            code.ptx[random() % code.ptx.size()] = code.ptx[random() % code.ptx.size()];
        }
        EmulatedCall call(code, CallMode::checked, {.instruction_limit = 100'000});
        const bool finished =
            call.launch("into_next_shared", {{1}, {31}}, call.input("in", {32}), call.output("out", {32}), 32);
        if (finished) ++ran;
        CHECK((finished || !call.device->end_call().findings.empty()));
    }
    CHECK(ran > 0);
}
