// Where a launch can write: idle blocks are left out, and a sample is judged as far as that is sound.
#include <algorithm>
#include <random>

#include "emulated_call.hpp"
#include "emulator/reach/span.hpp"

using namespace kgrade;

namespace {

using emulator::Span;
using Whole = std::int64_t;

struct SpanOperation {
    const char* name;
    Span (*on_spans)(Span, Span);
    Whole (*on_values)(Whole, Whole);
    Whole least_second = -40;
};

constexpr SpanOperation span_operations[] = {
    {"sum", emulator::sum, [](Whole a, Whole b) { return a + b; }},
    {"product", emulator::product, [](Whole a, Whole b) { return a * b; }},
    {"quotient", emulator::quotient, [](Whole a, Whole b) { return a / b; }, 1},
    {"remainder", emulator::remainder, [](Whole a, Whole b) { return a % b; }, 1},
    {"least", emulator::least, [](Whole a, Whole b) { return std::min(a, b); }},
    {"greatest", emulator::greatest, [](Whole a, Whole b) { return std::max(a, b); }},
    {"shifted_left", emulator::shifted_left, [](Whole a, Whole b) { return a << (b % 48); }, 0},
    {"shifted_right", emulator::shifted_right, [](Whole a, Whole b) { return a >> (b % 48); }, 0},
    {"bits_in_both", emulator::bits_in_both, [](Whole a, Whole b) { return a & b; }},
    {"bits_in_either", emulator::bits_in_either, [](Whole a, Whole b) { return a | b; }},
    {"is_less", emulator::is_less, [](Whole a, Whole b) -> Whole { return a < b ? 1 : 0; }},
    {"is_equal", emulator::is_equal, [](Whole a, Whole b) -> Whole { return a == b ? 1 : 0; }},
};

struct SpanAndValue {
    Span span;
    Whole value;
};

/// Exact, closed or open.
SpanAndValue draw_span(std::mt19937& random, Whole least) {
    const auto between = [&](Whole low, Whole high) { return std::uniform_int_distribution<Whole>(low, high)(random); };
    const Whole low = between(least, 40);
    const Whole form = between(0, 2);
    if (form == 0) return {Span::exactly(low), low};
    const Whole high = low + between(1, 300);
    return {{low, form == 1 ? high : Span::limit}, between(low, high)};
}

bool holds(Span span, Whole value) { return span.low <= value && value <= span.high; }

constexpr int elements = 1 << 22;
constexpr Config whole_grid{{elements / 256}, {256}};
constexpr Config fixed_grid{{100}, {256}};

struct LargeCall : EmulatedCall {
    LargeCall() : EmulatedCall(compiled("reach"), CallMode::sampled) { device->generate(in, {}); }

    /// Ends the call. Empty if all of the output may be written.
    std::optional<std::uint64_t> most_elements_written() {
        report();
        for (const Finding& finding : observations.findings) {
            if (finding.cause != Cause::output_out_of_reach) continue;
            // An error would be taken for the reason why host code never returned.
            CHECK(finding.severity == Severity::note);
            return evidence_of<Amount>(finding).value;
        }
        return std::nullopt;
    }

    /// Ends the call.
    std::vector<std::uint64_t> finished_elements() {
        report();
        if (observations.finished.empty()) return {};
        return observations.finished.front().indices;
    }

    Address out = output("out", {elements});
    Address in = float_array("in", BufferRole::input, {elements});
};

}  // namespace

TEST_CASE("a span holds every value that its operation can give") {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
    for (const SpanOperation& operation : span_operations) {
        int escapes = 0;
        int bounded = 0;
        for (int i = 0; i < 2000; ++i) {
            const SpanAndValue a = draw_span(random, -40);
            const SpanAndValue b = draw_span(random, operation.least_second);
            const Span result = operation.on_spans(a.span, b.span);
            if (!holds(result, operation.on_values(a.value, b.value))) ++escapes;
            if (result.is_known()) ++bounded;
        }
        CAPTURE(std::string(operation.name));
        CHECK(escapes == 0);
        CHECK(bounded > 200);
    }
}

TEST_CASE("a span is read modulo its type's width") {
    const ptx::Type u8 = ptx::type_named("u8").value();
    const ptx::Type s8 = ptx::type_named("s8").value();
    CHECK(emulator::read_as({256, 260}, u8) == Span{0, 4});
    CHECK(emulator::read_as({250, 260}, u8) == Span{0, 255});
    CHECK(emulator::read_as({250, 260}, s8) == Span{-6, 4});
    CHECK(emulator::read_as({-2, -1}, u8) == Span{254, 255});
    CHECK(emulator::read_as({100, Span::limit}, u8) == Span{0, 255});
}

TEST_CASE("a grid that is far too large gives its output, and a warning") {
    const Config huge{{1 << 22}, {256}};
    CHECK(headlines(report_on("reach", "guarded", huge, 1000, input_at)) == "warning bad_launch");
    CHECK(headlines(report_on("reach", "striding", huge, 1000, input_at)) == "warning bad_launch");
    const Config past_32_bits{{65'535, 4000}, {100}};
    CHECK(headlines(report_on("reach", "row_by_division", past_32_bits, 1000, input_at)) == "warning bad_launch");

    EmulatedCall call(compiled("reach"));
    const Address in = call.input("in", {40, 40}), out = call.output("out", {40, 40});
    CHECK(call.launch("guarded_square", {{60'000, 60'000}, {16, 16}}, in, out, 40));
    CHECK(call.report().find("of its 3600000000 blocks, at most 9 write anything") != std::string::npos);
    call.check(out, 1600, input_at);
}

TEST_CASE("the customary 65,535 blocks get no warning") {
    CHECK(report_on("reach", "striding", {{65'535}, {256}}, 1000, input_at) == "");
}

TEST_CASE("the grid of a kernel that writes nothing gets no warning") {
    EmulatedCall call(compiled("reach"));
    CHECK(call.launch("guarded", {{1 << 22}, {256}}, call.input("in", {1}), call.output("out", {1}), 0));
    CHECK(call.report() == "");
}

TEST_CASE("no block is left out that does something") {
    const Config oversized{{8192}, {32}};
    CHECK(report_on("reach", "from_the_last_block", oversized, 100, input_at) == "");
    CHECK(headlines(report_on("reach", "one_far_block_strays", oversized, 100)) == "error out_of_bounds @stray");
    CHECK(headlines(report_on("reach", "guards_only_its_store", oversized, 96)) == "error out_of_bounds @unguarded");
    CHECK(headlines(report_on("reach", "index_wraps", oversized, 32)) == "error race @wrapped @wrapped");
}

TEST_CASE_FIXTURE(LargeCall, "work that cannot cover an output is found") {
    SUBCASE("too few threads") {
        launch("guarded", fixed_grid, in, out, elements);
        CHECK(most_elements_written() == 100 * 256);
    }
    SUBCASE("two launches add up") {
        launch("guarded", fixed_grid, in, out, elements);
        launch("guarded", fixed_grid, in, out + sizeof(float) * 50'000, elements);
        CHECK(most_elements_written() == 200 * 256);
    }
    SUBCASE("a fill that is too short") {
        run({Fill{{out}, {elements}, 0}});
        CHECK(most_elements_written() == elements / sizeof(float));
    }
}

TEST_CASE_FIXTURE(LargeCall, "work that may cover an output is not accused") {
    SUBCASE("a thread for each element") { launch("guarded", whole_grid, in, out, elements); }
    SUBCASE("a loop") { launch("striding", fixed_grid, in, out, elements); }
    SUBCASE("a fill first") {
        run({Fill{{out}, {sizeof(float) * elements}, 0}});
        launch("guarded", fixed_grid, in, out, elements);
    }
    SUBCASE("in parts, of which the sample runs few") {
        constexpr int part = elements / 256;
        for (std::uint64_t first = 0; first < elements; first += part) {
            launch("guarded", {{part / 256}, {256}}, in + sizeof(float) * first, out + sizeof(float) * first, part);
        }
    }
    CHECK_FALSE(most_elements_written());
}

TEST_CASE_FIXTURE(LargeCall, "the elements that sampled blocks have finished are named") {
    launch("guarded", whole_grid, in, out, elements);
    const std::vector<std::uint64_t> finished = finished_elements();
    REQUIRE(finished.size() == 96);
    CHECK(finished.front() == 0);
    CHECK(finished.back() == elements - 1);
    for (const std::uint64_t index : finished) {
        CHECK(read(out + sizeof(float) * index, 1) == read(in + sizeof(float) * index, 1));
    }
}

TEST_CASE_FIXTURE(LargeCall, "a fill finishes the last element, if no launch can reach it") {
    run({Fill{{out}, {sizeof(float) * elements}, 0}});
    SUBCASE("a grid that is too small") {
        launch("guarded", fixed_grid, in, out, elements);
        CHECK(std::ranges::count(finished_elements(), elements - 1) == 1);
    }
    SUBCASE("one that can reach it") {
        launch("counts_up", whole_grid, in, out, elements);
        CHECK(finished_elements().empty());
    }
}

TEST_CASE_FIXTURE(LargeCall, "an element that other work may still change is not finished") {
    SUBCASE("a later launch") {
        launch("clears", whole_grid, in, out, elements);
        launch("guarded", whole_grid, in, out, elements);
    }
    SUBCASE("later atomics") {
        launch("clears", whole_grid, in, out, elements);
        launch("counts_up", whole_grid, in, out, elements);
    }
    SUBCASE("a later copy") {
        launch("clears", whole_grid, in, out, elements);
        run({Copy{{out}, {in}, {sizeof(float) * elements}}});
    }
    SUBCASE("a block that it signals to") { launch("stores_then_signals", whole_grid, in, out, elements); }
    CHECK(finished_elements().empty());
}

TEST_CASE("a sample lets an in/out array stay partly unwritten, and offers its end for comparing") {
    EmulatedCall call(compiled("reach"), CallMode::sampled);
    const Address y = call.float_array("y", BufferRole::inout, {elements});
    call.device->generate(y, {});
    call.launch("guarded", fixed_grid, y, y, elements);
    CHECK(call.report() == "");
    CHECK(call.observations.finished.at(0).indices.back() == elements - 1);
}
