// PTX that nvcc would not write: inline assembly can put anything there.
#include <random>

#include "ptx/parser.hpp"
#include "report/words.hpp"
#include "rig.hpp"

using namespace kgrade;

namespace {

std::string report_on_ptx(const std::string& body, const std::string& declarations = "") {
    Rig rig(handwritten(body, declarations));
    rig.launch("k", {{1}, {1}}, rig.zeroed(64));
    return rig.report();
}

std::uint32_t result_of(const std::string& body) {
    Rig rig(handwritten(body + "\nst.u32 [%out], %r0;"));
    const Address out = rig.zeroed(64);
    rig.launch("k", {{1}, {1}}, out);
    CHECK(rig.report() == "");
    return rig.read<std::uint32_t>(out, 1)[0];
}

}  // namespace

TEST_CASE("a syntax error has a line, a column and a caret") {
    CHECK_THROWS_WITH_AS(ptx::parse(".version 8.0\n.entry k(.param .u64 7) {}"),
                         "kernel.ptx:2:22: expected a name\n.entry k(.param .u64 7) {}\n                     ^",
                         ptx::SyntaxError);
    Rig rig({.ptx = ".entry k() {"});
    CHECK_FALSE(rig.launch("k", {}));
    CHECK(rig.report() == "note unsupported: the emulator does not support this PTX");
    CHECK(words_for(rig.observations.findings[0]).detail.starts_with("kernel.ptx:1:13: expected '}'"));
}

TEST_CASE("an unknown instruction, modifier or directive is named, if it is executed") {
    const std::string lacks = "note unsupported: the emulator does not support ";
    CHECK(report_on_ptx("frob.b32 %r0, 1;") == lacks + "the instruction frob.b32");
    CHECK(report_on_ptx("add.odd.s32 %r0, 1, 2;") == lacks + "the instruction add.odd.s32");
    CHECK(report_on_ptx(".frob 1;") == lacks + "the directive .frob");
    CHECK(report_on_ptx("mov.u32 %r0, %envreg3;") == lacks + "the operand %envreg3");
    CHECK(report_on_ptx("bra over; frob.b32 %r0, [1,; over:") == "");
    CHECK(report_on_ptx("setp.eq.u32 %p0, 1, 2; @%p0 frob.b32 %r0;") == "");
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

TEST_CASE("declarations cost nothing for their size") {
    CHECK(report_on_ptx(".reg .b64 %big<4000000000>; mov.b64 %big3999999999, 1; st.u8 [huge+30000000000], 1;",
                        ".global .b8 huge[32000000000];") == "");
    CHECK(report_on_ptx(".local .b8 frame[4000000000];") ==
          "note unsupported: the emulator does not support a stack frame of more than 512 KiB");
    CHECK(report_on_ptx("mov.b32 %r0, " + std::string(100'000, '(') + ";").starts_with("note unsupported"));
    CHECK(report_on_ptx(std::string(100'000, '{')).starts_with("note unsupported"));
}

TEST_CASE("a forged file name cannot point outside the submission") {
    DeviceCode code = handwritten(".loc 1 3 1\ntrap;", ".file 1 \"/submission/../secret.cu\"");
    code.source_root = "/submission/";
    Rig rig(code);
    rig.launch("k", {}, Address{});
    CHECK(rig.device->end_call().findings.at(0).where == SourceLine{});
}

TEST_CASE("damaged PTX ends in findings and never in a crash") {
    const DeviceCode whole = compiled("faults");
    std::mt19937 random(1);
    int ran = 0;
    for (int round = 0; round < 300; ++round) {
        DeviceCode code = whole;
        for (int edit = 0; edit < 20; ++edit)
            code.ptx[random() % code.ptx.size()] = code.ptx[random() % code.ptx.size()];
        Rig rig(code, CallMode::checked, {.instruction_limit = 100'000});
        const bool finished =
            rig.launch("into_next_shared", {{1}, {31}}, rig.input("in", {32}), rig.output("out", {32}), 32);
        ran += finished ? 1 : 0;
        CHECK((finished || !rig.device->end_call().findings.empty()));
    }
    CHECK(ran > 0);
}
