// What a card is asked to do, and in which order, on a driver that only takes notes.
#include <doctest/doctest.h>

#include "fake_driver.hpp"
#include "gpu/gpu.hpp"
#include "system/text.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// A card with one input and one output, on which a timed call has run before.
class NotedCard {
public:
    NotedCard() {
        fake_driver() = {};
        gpu_ = open_gpu(0, "");
        gpu_->load({});
        gpu_->set_time_limit(1);
        gpu_->allocate({.name = "a", .role = BufferRole::input, .bytes = 400});
        gpu_->allocate({.name = "c", .role = BufferRole::output, .bytes = 400});
        call(CallMode::timed, 1);
    }

    Gpu& gpu() { return *gpu_; }

    /// Of a `solve` that launches a kernel called "add" so many times. Only this call's steps are kept.
    Observations call(CallMode mode, std::size_t launches) {
        fake_driver().calls.clear();
        const Operation launch{.work = Launch{.kernel = "add"}, .host_site = 7};
        gpu_->begin_call(mode);
        gpu_->run(std::vector(launches, launch));
        return gpu_->end_call();
    }

private:
    std::unique_ptr<Gpu> gpu_;
};

}  // namespace

TEST_CASE_FIXTURE(NotedCard, "a timed call meets a rested card and a cold cache, behind the gate") {
    const Observations seen = call(CallMode::timed, 2);
    const std::string clock_reading = "watch, download, wait";
    const std::string pages_then_cache = "[read_pieces], [read_pieces], [read_pieces]";
    const std::string margin = "upload, count_written, download, wait";
    CHECK(noted_steps() ==
          join({"wait, unpin L2", clock_reading, "hold", pages_then_cache,
                "[event], [add], [add], [event], query, elapsed", clock_reading, margin, margin, "wait"},
               ", "));
    CHECK(seen.milliseconds.value() == 1);
    CHECK(seen.clock_ghz == 2);
}

TEST_CASE_FIXTURE(NotedCard, "a look for other programs is always made afresh after a timed call") {
    gpu().contention();
    call(CallMode::timed, 1);
    fake_driver().calls.clear();
    gpu().contention();
    CHECK(times_called("watch") == 1);
}

TEST_CASE_FIXTURE(NotedCard, "a long call goes through the gate in pieces, and only the first is cold") {
    CHECK(call(CallMode::timed, 300).milliseconds.value() == 2);
    CHECK(times_called("hold") == 2);
    CHECK(times_called("read_pieces") == 3);
}

TEST_CASE_FIXTURE(NotedCard, "a checked call waits for each operation, and adds up their times") {
    CHECK(call(CallMode::checked, 3).milliseconds.value() == 3);
    CHECK(times_called("query") == 3);
    CHECK(times_called("hold") + times_called("watch") + times_called("read_pieces") == 0);
}

TEST_CASE_FIXTURE(NotedCard, "scattered elements come in one copy, and leave nothing behind on the card") {
    const Address buffer = gpu().allocate({.name = "b", .role = BufferRole::output, .bytes = 400}).value();
    fake_driver().calls.clear();
    CHECK(gpu().gather(buffer, std::vector<std::uint64_t>{3, 50, 99}).size() == 12);
    CHECK(noted_steps() == "upload, gather, download, fill bytes, wait");
}

TEST_CASE_FIXTURE(NotedCard, "a card is lent only with room to spare, and rests when a timed call has it back") {
    CHECK(gpu().has_room_for_others());
    fake_driver().free_share = 0.75;
    CHECK_FALSE(gpu().has_room_for_others());

    for (const CallMode mode : {CallMode::checked, CallMode::timed}) {
        gpu().begin_call(mode);
        fake_driver().calls.clear();
        fake_driver().next_clocks_ghz = {1.5};
        gpu().resume_call();
        CHECK(times_called("watch") == (mode == CallMode::timed ? 2 : 0));
        gpu().end_call();
    }
}

TEST_CASE_FIXTURE(NotedCard, "a timed call that has the card back meets nothing that others left in its caches") {
    const std::vector<Operation> piece{{.work = Launch{.kernel = "add"}}};
    gpu().begin_call(CallMode::timed);
    gpu().run(piece);
    gpu().resume_call();
    fake_driver().calls.clear();
    gpu().run(piece);
    CHECK(times_called("read_pieces") == 3);
    CHECK(gpu().end_call().milliseconds.value() == 2);
}

TEST_CASE_FIXTURE(NotedCard, "a throttled card is rested, but one that stays slow is waited for only once") {
    fake_driver().next_clocks_ghz = {1.5, 1.9};
    call(CallMode::timed, 1);
    CHECK(times_called("watch") == 4);

    fake_driver().next_clocks_ghz = {1.985};
    call(CallMode::timed, 1);
    CHECK(times_called("watch") == 2);

    fake_driver().full_clock_ghz = 1.5;
    CHECK(call(CallMode::timed, 1).clock_ghz == 1.5);
    CHECK(times_called("watch") == 102);
    call(CallMode::timed, 1);
    CHECK(times_called("watch") == 2);
}

TEST_CASE_FIXTURE(NotedCard, "the time limit is for all of a call's operations together") {
    fake_driver().milliseconds = 400;
    CHECK(call(CallMode::checked, 2).findings.empty());
    const Observations seen = call(CallMode::checked, 5);
    REQUIRE(seen.findings.size() == 1);
    CHECK(seen.findings[0].cause == Cause::gpu_time_limit);
    CHECK(times_called("add") == 3);
}

TEST_CASE_FIXTURE(NotedCard, "a kernel that never ends is given up, and not waited for again") {
    gpu().set_time_limit(0.01);
    fake_driver().work_ends = CUDA_ERROR_NOT_READY;
    const Observations seen = call(CallMode::timed, 1);
    CHECK(seen.findings.at(0).cause == Cause::gpu_time_limit);
    CHECK_FALSE(seen.milliseconds.has_value());
    CHECK(fake_driver().calls.back().name == "query");
}

TEST_CASE_FIXTURE(NotedCard, "a fault names its kernel only if that ran alone") {
    fake_driver().work_ends = CUDA_ERROR_ILLEGAL_ADDRESS;
    const Finding alone = call(CallMode::checked, 2).findings.at(0);
    CHECK(alone.cause == Cause::gpu_illegal_address);
    CHECK(alone.subject.launch.value().kernel == "add");
    CHECK(alone.host_site == 7);

    const Finding together = call(CallMode::timed, 2).findings.at(0);
    CHECK_FALSE(together.subject.launch.has_value());
    CHECK(together.host_site == 0);
}

TEST_CASE_FIXTURE(NotedCard, "a write beside an output is found, and the margins are poisoned again") {
    fake_driver().next_written_counts = {1, 0};
    CHECK(call(CallMode::checked, 1).findings.at(0).cause == Cause::gpu_writes_before_start);

    fake_driver().next_written_counts = {0, 1};
    const Finding past_end = call(CallMode::checked, 1).findings.at(0);
    CHECK(past_end.cause == Cause::gpu_writes_past_end);
    CHECK(past_end.subject.storage.value().name == "c");
    CHECK(times_called("fill words") == 2);
    CHECK(times_called("fill bytes") == 0);
}

TEST_CASE_FIXTURE(NotedCard, "a margin that starts within a word is poisoned from its first byte") {
    gpu().clear();
    gpu().load({});
    gpu().allocate({.name = "c", .role = BufferRole::output, .bytes = 401});
    fake_driver().next_written_counts = {0, 1};
    call(CallMode::checked, 1);
    CHECK(times_called("fill bytes") == 3);
}
