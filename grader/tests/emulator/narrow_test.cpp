// Elements of less than a word, in/out arrays, and arrays with no elements.
#include <algorithm>

#include "emulated_call.hpp"
#include "values/array.hpp"

using namespace kgrade;

namespace {

struct NarrowCall : EmulatedCall {
    NarrowCall() : EmulatedCall(compiled("narrow")) {}

    /// An input or an in/out array holds whole numbers from 1 to `largest`.
    Address array(const std::string& name, BufferRole role, std::int64_t count, ElementType type = ElementType::uint8,
                  double largest = 100) {
        const Buffer buffer{.name = name, .role = role, .bytes = count * size_of(type), .type = type, .shape = {count}};
        const Address start = device->allocate(buffer).value_or(0);
        if (role != BufferRole::output)
            device->generate(start, {.type = type, .low = 1, .high = largest, .whole = true});
        return start;
    }

    [[nodiscard]] bool used(Technique technique) const {
        return std::ranges::count(observations.techniques, technique) > 0;
    }

    Address in = array("in", BufferRole::input, 64);
};

std::string report_on_bytes(const std::string& kernel, int n, Config config = one_warp) {
    NarrowCall call;
    call.launch(kernel, config, call.in, call.array("out", BufferRole::output, 64), n);
    return call.report();
}

}  // namespace

TEST_CASE("an unset byte is found beside set ones") {
    CHECK(report_on_bytes("staged_bytes", 32) == "");
    CHECK(report_on_bytes("staged_bytes", 31)
              .starts_with("error uninitialized @read tile: thread 31 of block 0 computes out[31]"));

    NarrowCall call;
    const Address out = call.array("out", BufferRole::output, 8);
    call.launch("first_bytes", one_warp, call.in, out, 5);
    call.launch("add_to_bytes", one_warp, call.in, out, 6);
    CHECK(call.report().starts_with("error uninitialized @add: thread 5 of block 0 computes out[5] from the garbage"));
}

TEST_CASE("a copy or a fill of some bytes leaves their neighbours as they were") {
    const auto after = [](int count, const auto& transfer) {
        NarrowCall call;
        const Address out = call.array("out", BufferRole::output, 8), scratch = call.scratch(8);
        call.launch("first_bytes", one_warp, call.in, scratch, 5);
        call.launch("first_bytes", one_warp, call.in, out, count);
        call.run(transfer(out, scratch));
        call.launch("add_to_bytes", one_warp, call.in, out, 8);
        return headlines(call.report());
    };
    const auto copy = [](std::uint64_t offset, std::uint64_t bytes) {
        return [=](Address out, Address scratch) { return Operation{Copy{{out + offset}, {scratch}, {bytes}}}; };
    };
    const auto fill_five = [](Address out, Address) { return Operation{Fill{{out}, {5}, 0}}; };
    const std::string unset = "error uninitialized @add";
    CHECK(after(8, copy(0, 5)) == "");
    CHECK(after(8, copy(0, 6)) == unset);
    CHECK(after(8, copy(0, 8)) == unset);
    CHECK(after(3, copy(3, 5)) == "");
    CHECK(after(2, copy(3, 5)) == unset);
    CHECK(after(0, fill_five) == unset);
}

TEST_CASE("bytes race only with themselves") {
    CHECK(report_on_bytes("first_bytes", 64, two_warps) == "");
    CHECK(report_on_bytes("bytes_without_barrier", 64, two_warps).starts_with("error race"));
    CHECK(report_on_bytes("all_raise_one_byte", 5, two_warps).starts_with("warning race"));
    CHECK(report_on_bytes("spare_byte", 5).starts_with("warning race"));
}

TEST_CASE("each element of an output starts as its type's poison") {
    NarrowCall call;
    for (const ElementTraits& traits : element_types) {
        const Address out = call.array("out", BufferRole::output, 3, traits.type);
        const Array got{.type = traits.type, .shape = {3}, .bytes = call.read<std::byte>(out, 3 * traits.size)};
        CHECK((got.is_unwritten(0) && got.is_unwritten(1) && got.is_unwritten(2)));
    }
}

TEST_CASE("an in/out array may be read, written and left alone") {
    NarrowCall call;
    const Address y = call.array("y", BufferRole::inout, 8);
    std::vector<std::uint8_t> expected = call.read<std::uint8_t>(y, 8);
    for (int i = 0; i < 5; ++i) expected[i] += call.read<std::uint8_t>(call.in, 8)[i];
    call.launch("add_to_bytes", one_warp, call.in, y, 5);
    CHECK(call.read<std::uint8_t>(y, 8) == expected);
    CHECK(call.report() == "");
}

TEST_CASE("an unset value spoils an in/out array, but not an output whose elements need not all matter") {
    const auto report_with = [](BufferRole role, bool may_stay_unwritten) {
        NarrowCall call;
        const Buffer out{.name = "out",
                         .role = role,
                         .bytes = 32,
                         .type = ElementType::uint8,
                         .may_stay_unwritten = may_stay_unwritten};
        call.launch("staged_bytes", one_warp, call.in, call.device->allocate(out).value_or(0), 9);
        return headlines(call.report());
    };
    CHECK(report_with(BufferRole::inout, false) == "error uninitialized @read tile");
    CHECK(report_with(BufferRole::output, true) == "");
}

TEST_CASE("an array with no elements has none to touch") {
    NarrowCall call;
    const Address out = call.array("out", BufferRole::output, 0);
    call.device->poison(out);
    call.run({Fill{{out}, {0}, 0}});
    call.launch("first_bytes", one_warp, call.array("none", BufferRole::input, 0), out, 0);
    call.launch("all_raise_one_byte", {{1}, {1}}, call.in, out, 0);
    CHECK(call.report().ends_with(": thread 0 of block 0 writes out[0], but out has no elements"));
    CHECK(call.observations.findings.size() == 1);
}

TEST_CASE("tensor cores multiply halves from global memory, onto floats or halves") {
    for (const char* kernel : {"onto_floats", "onto_halves"}) {
        NarrowCall call;
        const Address a = call.array("a", BufferRole::input, 256, ElementType::float16, 9),
                      out = call.output("out", {256});
        call.launch(kernel, one_warp, a, out, 16);
        const std::vector<Float16> halves = call.read<Float16>(a, 256);
        call.check(out, 256, [&](int i) {
            float sum = 1;
            for (int k = 0; k < 16; ++k) sum += halves[i / 16 * 16 + k] * halves[i % 16 * 16 + k];
            return sum;
        });
        CHECK(call.report() == "");
        CHECK(call.used(Technique::tensor_cores));
    }
    NarrowCall call;
    call.launch("fragments_only", one_warp, call.in, call.output("out", {256}), 0);
    CHECK(call.report() == "");
    CHECK_FALSE(call.used(Technique::tensor_cores));
}

TEST_CASE("a tile's rows must be aligned") {
    const auto with_stride = [](int stride) {
        NarrowCall call;
        call.launch("onto_floats", one_warp, call.array("a", BufferRole::input, 400, ElementType::float16),
                    call.output("out", {256}), stride);
        return headlines(call.report());
    };
    CHECK(with_stride(24) == "");
    CHECK(with_stride(18) == "warning misaligned @tile");
    CHECK(with_stride(17) == "error misaligned @tile");
}

TEST_CASE("streams count where some work need not wait for all that came before") {
    const auto uses_streams = [](bool second_waits) {
        NarrowCall call;
        const Address scratch = call.scratch(8);
        const Precedence first{.past = {{1}}, .follows_all_earlier = true};
        const Precedence beside{.past = {{0, 2}}, .chain = 1};
        const Precedence behind{.past = {{2}}, .follows_all_earlier = true};
        call.run({.work = Fill{{scratch}, {4}, 0}, .precedence = first});
        call.run({.work = Fill{{scratch + 4}, {4}, 0}, .precedence = second_waits ? behind : beside});
        call.report();
        return call.used(Technique::streams);
    };
    CHECK(uses_streams(false));
    CHECK_FALSE(uses_streams(true));
}
