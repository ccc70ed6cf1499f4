#include <cstring>
#include <set>

#include "emulated_call.hpp"
#include "protocol/address_space.hpp"

using namespace kgrade;

TEST_CASE("buffers start poisoned, and gigabytes are made only where they are read") {
    EmulatedCall call(handwritten(""));
    constexpr std::uint64_t bytes = std::uint64_t{8} << 30;
    const Address buffer = call.scratch(bytes), last = buffer + bytes - 16;
    CHECK(in_device_range(buffer));
    CHECK(buffer % 256 == 0);
    CHECK(call.read<std::uint32_t>(last, 1)[0] == poison_word);
    const Recipe recipe{.key = 5};
    call.device->generate(buffer, recipe);
    CHECK(call.read<std::uint32_t>(last, 4)[3] == value_group(recipe, bytes / 16 - 1).words[3]);
    call.run({Fill{{buffer}, {bytes}, 1}});
    CHECK(call.read<std::uint32_t>(last, 1)[0] == 0x0101'0101);
    call.device->poison(buffer);
    CHECK(call.read<std::uint32_t>(last, 1)[0] == poison_word);
    CHECK_FALSE(call.device->allocate({.bytes = std::uint64_t{1} << 42}));
}

TEST_CASE("pitched copies, fills and downloads") {
    EmulatedCall call(handwritten(""));
    const Address in = call.input("in", {4, 5}), padded = call.zeroed(2 << 20);
    // The rows straddle pages.
    const Pitched rows{padded + 4088, 4096};
    call.run({Copy{rows, {in, 20}, {20, 4}}});
    call.run({Fill{{rows.start + 4, 4096}, {4, 4}, 0}});
    std::vector<float> packed(20);
    call.device->download(rows, {20, 4}, std::as_writable_bytes(std::span(packed)));
    for (int i = 0; i < 20; ++i) CHECK(packed[i] == (i % 5 == 1 ? 0 : input_at(i)));
}

TEST_CASE("addresses are reused only when freed, however many buffers come and go") {
    EmulatedCall call(handwritten(""));
    const Address kept = call.input("in", {4});
    std::set<Address> live{kept};
    for (int i = 0; i < 3000; ++i) {
        const Address buffer = call.scratch(1000);
        REQUIRE(in_device_range(buffer));
        REQUIRE(live.insert(buffer).second);
        if (i > 2000) continue;
        call.device->release(buffer);
        live.erase(buffer);
    }
    call.check(kept, 4, input_at);
}
