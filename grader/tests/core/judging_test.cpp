#include <algorithm>
#include <cmath>
#include <set>

#include "device/kernel_table.hpp"
#include "fixture.hpp"
#include "problem/trial.hpp"
#include "worker/launch_rules.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_SUITE_BEGIN("units");

TEST_CASE("the bound is sharp, and nothing that is not a number passes it") {
    const Bound bound{.per_scale = 32 * 0x1p-24};
    CHECK(within(bound, 1 + 32 * 0x1p-24 * 4, 1, 4));
    CHECK_FALSE(within(bound, 1 + 33 * 0x1p-24 * 4, 1, 4));
    CHECK_FALSE(within(bound, NAN, 1, 4));
    CHECK_FALSE(within(bound, NAN, NAN, NAN));
    CHECK_FALSE(within(bound, INFINITY, 1, INFINITY));
    CHECK(within({}, -0.0, 0.0, 0));
}

TEST_CASE("samples are spread over the array and take in its edges") {
    const std::vector<std::uint64_t> indices = sample_indices({1000, 777}, 2048, 5);
    CHECK(std::set(indices.begin(), indices.end()).size() == 2048);
    CHECK(indices.front() == 0);
    CHECK(indices.back() == 776999);
    CHECK(std::count_if(indices.begin(), indices.end(), [](std::uint64_t index) { return index % 777 == 776; }) > 50);
    CHECK(sample_indices({2, 3}, 2048, 5).size() == 6);
}

TEST_CASE("kernels' parameters and resources are read from the compiler's output") {
    const auto kernels = read_kernel_table(
        ".visible .entry k(\n\t.param .u32 k_0,\n\t.param .u64 .ptr .align 1 k_1,\n\t.param .u8 k_2,\n"
        "\t.param .align 16 .b8 k_3[32]\n)\n.maxntid 16, 16, 1\n{\n\t.param .b64 inner;\n}\n",
        "ptxas info    : Function properties for k\n    8 bytes stack frame, 4 bytes spill stores\n"
        "ptxas info    : Used 130 registers, used 1 barriers, 2048 bytes smem\n");
    REQUIRE(kernels.size() == 1);
    KernelInfo kernel = kernels[0];
    CHECK(kernel.parameters[1].offset == 8);
    CHECK(kernel.parameter_bytes == 64);
    CHECK(kernel.spill_bytes == 4);
    CHECK_FALSE(refuse_launch(kernel, {1, 65535, 1}, {256, 1, 1}, 47104));
    CHECK(refuse_launch(kernel, {1, 65536, 1}, {256, 1, 1}, 0));
    CHECK(refuse_launch(kernel, {}, {257, 1, 1}, 0));
    CHECK(refuse_launch(kernel, {}, {256, 1, 1}, 47105));
    CHECK(refuse_launch(kernel, {}, {1U << 31, 1U << 31, 4}, 0));
    kernel.declared_threads = 1024;
    CHECK_FALSE(refuse_launch(kernel, {}, {384, 1, 1}, 0));
    CHECK(refuse_launch(kernel, {}, {385, 1, 1}, 0));
}

TEST_SUITE_END();
