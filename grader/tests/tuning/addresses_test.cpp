// Opening a card under drivers that grant different addresses, and where its buffers then lie.
#include <doctest/doctest.h>

#include <algorithm>

#include "fake_driver.hpp"
#include "gpu/gpu.hpp"
#include "system/error.hpp"
#include "system/units.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr std::uint64_t end_of_40_bits = std::uint64_t{1} << 40;

struct FreshDriver {
    FreshDriver() { fake_driver() = {}; }
};

/// The least distance between buffers of 4 MB, which must all lie in the card's range.
std::uint64_t least_gap_among(Gpu& gpu, BufferRole role, int count) {
    constexpr std::uint64_t bytes = 4 * mebibyte;
    std::vector<Address> starts(count);
    for (Address& start : starts) start = gpu.allocate({.role = role, .bytes = bytes}).value();
    std::sort(starts.begin(), starts.end());
    CHECK(gpu.addresses().holds(starts.front()));
    CHECK(gpu.addresses().holds(starts.back() + bytes));
    std::uint64_t least = gpu.addresses().bytes;
    for (int next = 1; next < count; ++next) least = std::min(least, starts[next] - starts[next - 1]);
    REQUIRE(least > bytes);
    return least - bytes;
}

}  // namespace

TEST_CASE_FIXTURE(FreshDriver, "nothing beyond 40 bits is asked for, even after refusals") {
    std::uint64_t highest = 0;
    fake_driver().grant = [&](CUdeviceptr hint, std::size_t bytes) {
        highest = std::max<std::uint64_t>(highest, hint + bytes);
        return CUdeviceptr{0};
    };
    CHECK_THROWS_WITH_AS(open_gpu(0, ""), doctest::Contains("cannot reserve addresses"), MachineError);
    CHECK(highest > 0);
    CHECK(highest <= end_of_40_bits);
}

TEST_CASE_FIXTURE(FreshDriver, "a smaller range in another place is taken") {
    fake_driver().grant = [](CUdeviceptr, std::size_t bytes) { return bytes > 32 * gibibyte ? 0 : 44 * gibibyte; };
    const auto gpu = open_gpu(0, "");
    CHECK(gpu->addresses().start == 44 * gibibyte);
    CHECK(least_gap_among(*gpu, BufferRole::input, 5) >= gibibyte);
    CHECK(gpu->allocate({.role = BufferRole::scratch, .bytes = 7 * gibibyte}));
}

TEST_CASE_FIXTURE(FreshDriver, "a range where host code may have its memory is not used") {
    CUdeviceptr top = 0x7F00'0000'0000;
    fake_driver().grant = [&](CUdeviceptr, std::size_t bytes) { return top -= bytes; };
    const DeviceRange range = open_gpu(0, "")->addresses();
    CHECK(range.start + range.bytes < 0x7000'0000'0000);
}

TEST_CASE_FIXTURE(FreshDriver, "40 bits hold wide gaps around arguments, and many more buffers at narrower ones") {
    CHECK(least_gap_among(*open_gpu(0, ""), BufferRole::output, 10) >= 32 * gibibyte);
    CHECK(least_gap_among(*open_gpu(0, ""), BufferRole::output, 100) >= gibibyte);

    const auto gpu = open_gpu(0, "");
    CHECK(least_gap_among(*gpu, BufferRole::scratch, 4096) >= 8 * mebibyte);
    CHECK(gpu->allocate({.role = BufferRole::scratch, .bytes = 8 * gibibyte}));
}

TEST_CASE_FIXTURE(FreshDriver, "a card that runs no kernel does not open") {
    fake_driver().runs_kernels = false;
    CHECK_THROWS_WITH_AS(open_gpu(0, ""), doctest::Contains("runs none"), MachineError);
}
