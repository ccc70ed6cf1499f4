// What is read from PTX without running it: the kernel table and the canonical form.
#include "device/kernel_table.hpp"

#include <doctest/doctest.h>

#include "ptx/canonical_form.hpp"
#include "ptx/parser.hpp"
#include "worker/launch_rules.hpp"

namespace kgrade {
namespace {

KernelInfo only_kernel(const std::string& text, const std::string& resources = "") {
    const std::vector<KernelInfo> kernels = read_kernel_table(text, resources);
    REQUIRE(kernels.size() == 1);
    return kernels[0];
}

const std::string source_files = R"(
    .file 1 "/submission/kernel.cu"
    .file 2 "/cuda/include/thrust/reduce.h"
    .file 3 "/cuda/include/cub/block/block_scan.cuh"
    .file 4 "/submission/cub/mine.cuh"
)";

}  // namespace

TEST_CASE("parameters lie at their own alignment, and not that of what they point at") {
    const KernelInfo kernel = only_kernel(R"(.visible .entry k(.param .u8 flag, .param .u64 .ptr .global .align 1 data,
        .param .f16x2 pair, .param .align 8 .b8 record[12], .param .b128 wide) { .param .b64 inner; })");
    std::vector<std::uint64_t> offsets;
    for (const wire::Parameter& parameter : kernel.parameters) offsets.push_back(parameter.offset);
    CHECK(offsets == std::vector<std::uint64_t>{0, 8, 16, 24, 48});
    CHECK(kernel.parameter_bytes == 64);
}

TEST_CASE("each kind of header that nvcc writes is read") {
    const auto bytes_of = [](const std::string& header) {
        const KernelInfo kernel = only_kernel(".visible .entry " + header + "\n{\n}");
        CHECK(kernel.header_understood);
        return kernel.parameter_bytes;
    };
    CHECK(bytes_of("_Z1kv()") == 0);
    CHECK(bytes_of("a$b(.param .u8 c, .param .u16 s, .param .f32 f, .param .f64 d)") == 16);
    CHECK(bytes_of("half(.param .u8 c, .param .align 2 .b8 h[2])") == 4);
    CHECK(bytes_of("int128(.param .u8 c, .param .align 16 .b8 i[16])") == 32);
    CHECK(bytes_of("large(.param .align 4 .b8 record[32764])") == 32764);
    CHECK(bytes_of("aligned(.param .align 16384 .b8 record[16384])") == 16384);
    CHECK(bytes_of("bounded(.param .u32 n) .maxntid 128, 1, 1 .minnctapersm 1 .maxclusterrank 4") == 4);
    CHECK(bytes_of("few_registers(.param .u32 n) .maxnreg 32") == 4);
    CHECK(bytes_of("cluster(.param .u32 n) .explicitcluster .reqnctapercluster 2, 1, 1") == 4);
    CHECK(bytes_of("sized(.param .u32 n) .blocksareclusters .reqntid 64, 2, 1") == 4);
}

TEST_CASE("launch bounds are read among other attributes") {
    CHECK(only_kernel(".entry k() {}").declared_threads == 1024);
    CHECK(only_kernel(".entry k() .pragma \"nounroll\"; .maxntid 16, 8 .minnctapersm 2 {}").declared_threads == 128);
    CHECK(only_kernel(".entry k() .maxntid 4294967296, 4294967296 {}").declared_threads == 1024);
}

TEST_CASE("ptxas's figures go to the kernel that they follow") {
    const KernelInfo kernel = only_kernel(".entry k() {}",
                                          "ptxas info    : Function properties for k\n"
                                          "    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n"
                                          "ptxas info    : Used 130 registers, used 1 barriers, 2048 bytes smem\n"
                                          "ptxas info    : Function properties for helper\n"
                                          "    64 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n");
    CHECK(kernel.local_bytes == 8);
    CHECK(kernel.spill_bytes == 4);
    CHECK(kernel.threads_by_registers() == 384);
    CHECK(kernel.dynamic_shared_limit() == 46 * 1024);
}

TEST_CASE("the table is read from a module that the emulator's parser refuses") {
    const std::string text = R"(
        .global .texref image;
        .func (.reg .u32 result) in_registers(.reg .u32 value) { ret; }
        .entry k(.param .u32 n) .newattribute 3 {
            tex.2d.v4.f32.s32 {%f1, %f2, %f3, %f4}, [image, {%r1, %r2}]; .loc 2 10 1
            .newdirective 1;
        })" + source_files;
    CHECK_THROWS_AS(ptx::parse(text), ptx::SyntaxError);
    const KernelInfo kernel = only_kernel(text);
    CHECK(kernel.parameter_bytes == 4);
    CHECK(kernel.uses_thrust);
}

TEST_CASE("a kernel whose header is not understood is marked, and spoils no other") {
    const auto kernels = read_kernel_table(".entry odd(.param .texref p) {}\n.entry plain(.param .u32 n) {}", "");
    REQUIRE(kernels.size() == 2);
    CHECK_FALSE(kernels[0].header_understood);
    CHECK(kernels[1].header_understood);
    CHECK(kernels[1].parameter_bytes == 4);
}

TEST_CASE("a library is known by the files that a kernel has code from") {
    const auto kernels = read_kernel_table(R"(
        .entry own() { .loc 1 5 1 .loc 4 2 1 ret; }
        .entry with_thrust() { { .loc 2 7 1, function_name $name, inlined_at 1 9 1 } }
        .entry with_cub() { .loc 3 7 1 }
    )" + source_files,
                                           "");
    REQUIRE(kernels.size() == 3);
    CHECK_FALSE(refuse_library(kernels[0], {}));
    CHECK(refuse_library(kernels[1], {}).value().cause == Cause::forbidden_thrust_or_cub);
    CHECK(refuse_library(kernels[2], {}).value().cause == Cause::forbidden_thrust_or_cub);
    CHECK(refuse_library(kernels[1], {.allow_cub = true}).value().cause == Cause::forbidden_thrust);
    CHECK_FALSE(refuse_library(kernels[2], {.allow_cub = true}));
    CHECK_FALSE(refuse_library({.uses_thrust = true, .uses_cub = true}, {.allow_cub = true}));
    CHECK_FALSE(refuse_library(kernels[1], {.allow_thrust = true}));
    CHECK_FALSE(refuse_library(kernels[2], {.allow_thrust = true}));
}

TEST_CASE("a library is seen wherever its code stands") {
    SUBCASE("in a function that is not inlined") {
        CHECK(only_kernel(".entry k() { call helper; }\n.func helper() { .loc 3 1 1 }" + source_files).uses_cub);
    }
    SUBCASE("in a kernel that is declared before it is defined") {
        CHECK(only_kernel(".entry k();\n.entry k() { .loc 3 1 1 }" + source_files).uses_cub);
    }
    SUBCASE("after a comment that looks like another kernel") {
        CHECK(only_kernel(".entry k() { /*\n.entry other()\n{\n*/ .loc 3 1 1 }" + source_files).uses_cub);
    }
    SUBCASE("in a file that has a second name") {
        CHECK(only_kernel(".entry k() { .file 3 \"/submission/a.cu\"\n.loc 3 1 1 }" + source_files).uses_cub);
    }
}

TEST_CASE("the canonical form is the one whose digests result folders hold") {
    const std::string text =
        ".version 9.0\n.target sm_80\n.address_size 64\n"
        ".visible .entry _Z1kPf(.param .u64 _Z1kPf_param_0)\n{\n"
        "\t.reg.b32 %r<2>; // a\n\t.loc\t1 4 5\n\t.pragma \"no unroll\";\n"
        "$L__BB0_1:\n\tld.shared::cta.f32 %f1, [_Z1kPf_param_0+-4]; /* b */\n\tmov.f64 %fd1, 1.5e+0;\n}\n"
        "\t.file\t1 \"/submission/kernel.cu\"\n\t.section\t.debug_str\n\t{\n.b8 95\n\t}\n";
    CHECK(ptx::canonical_form(text) ==
          " .address_size 64 .visible .entry #0( .param .u64 #1){ .reg.b32 %r< 2>; .pragma\" #2 #3\";"
          " #4: ld.shared:: cta.f32 %f1,[ #1+- 4];/* #5*/ mov.f64 %fd1, 1.5e+ 0;}");
}

}  // namespace kgrade
