// The steps by which library code is timed, on a driver that only takes notes.
#include "tuning/native_card.hpp"

#include <doctest/doctest.h>

#include <optional>

#include "fake_driver.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// It launches a kernel of that name on the default stream.
NativeCall call_launching(const std::string& kernel) {
    const auto launch = [kernel] {
        CUfunction function = nullptr;
        cuModuleGetFunction(&function, nullptr, kernel.c_str());
        cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
    };
    return {.file = kernel + ".cu", .queue_work = launch, .require_no_error = [] {}};
}

/// A card with one output.
struct NotedNativeCard {
    NotedNativeCard() {
        fake_driver() = {};
        card.emplace(Card{.uuid = "fake"}, "");
        card->allocate({.name = "c", .role = BufferRole::output, .bytes = 400});
        fake_driver().calls.clear();
    }

    std::optional<NativeCard> card;
    NativeCall library = call_launching("library");
};

std::string steps_on_default_stream() {
    std::vector<DriverCall> calls = fake_driver().calls;
    std::erase_if(calls, [](const DriverCall& call) { return !call.on_default_stream; });
    return noted_steps(calls);
}

}  // namespace

TEST_CASE_FIXTURE(NotedNativeCard, "a library is timed by a submission's steps, all on the stream that it uses") {
    const Timing timing = card->time({library}, {});
    CHECK(timing.milliseconds == 1);
    CHECK(timing.samples == 21);

    const std::string clock_reading = "watch, download, wait";
    const std::string gated = "hold, [read_pieces], [read_pieces], [event], [library], [event]";
    const std::string one_run = join({clock_reading, gated, clock_reading}, ", ");
    CHECK(steps_on_default_stream().ends_with(one_run + ", " + one_run));
}

TEST_CASE_FIXTURE(NotedNativeCard, "a library's buffers are filled before it starts, and read after it ends") {
    card->run(library);
    CHECK(noted_steps().starts_with("wait, library, event, event, query, elapsed, upload, count_written"));
    CHECK(steps_on_default_stream() == "library, event, event");
}

TEST_CASE_FIXTURE(NotedNativeCard, "two calls take turns to go first, on values that are drawn once for both") {
    std::string steps;
    const auto step = [&](const char* name) { return [&steps, name] { steps += name; }; };
    const NativeCall first{.queue_work = step("first "), .require_no_error = [] {}};
    const NativeCall second{.queue_work = step("second "), .require_no_error = [] {}};
    const Timing timing = card->time({first, second}, {.draw = step("draw "), .load = step("load ")});
    CHECK(steps.starts_with("draw load first load second draw load second load first draw"));
    CHECK(timing.ratio == 1);
}

TEST_CASE_FIXTURE(NotedNativeCard, "a library's faults name its file") {
    fake_driver().next_written_counts = {0, 1};
    CHECK_THROWS_WITH_AS(card->run(library), "library.cu writes past the end of c on the GPU", MachineError);

    fake_driver().work_ends = CUDA_ERROR_ILLEGAL_ADDRESS;
    CHECK_THROWS_WITH_AS(card->time({library}, {}), doctest::Contains("cannot run library.cu"), MachineError);
}

TEST_CASE_FIXTURE(NotedNativeCard, "once a library has passed the limit, the card is asked nothing more") {
    fake_driver().milliseconds = 61'000;
    CHECK_THROWS_WITH(card->time({library}, {}), "library.cu runs past the limit of 60 s");

    fake_driver().calls.clear();
    CHECK_THROWS_WITH(card->release_buffers(), "the card is still running library.cu");
    card.reset();
    CHECK(noted_steps() == "");
}
