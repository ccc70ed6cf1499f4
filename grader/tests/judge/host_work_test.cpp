// Answers that the host computed, from a read-back or from inputs in host memory.
#include <algorithm>
#include <set>

#include "fake_lab.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

void read_back_and_upload(FakeReply& reply, std::uint64_t bytes = 257) {
    reply.result.bytes_read_back = bytes;
    reply.result.bytes_sent_after = 1000;
    reply.result.read_back_site = 2;
}

struct HostInputs : FakeCourse {
    HostInputs() { inputs_on_host = true; }
};

/// The answer to its small case is larger than host code may compute.
struct SteeredLab : FakeLab {
    SteeredLab()
        : FakeLab(R"({ name = "in", kind = "input", type = "int32", shape = ["n", 8], values = [0, 1000] },
                     { name = "out", kind = "output", type = "int32", shape = ["n", 8] })",
                  [](LabArrays& arrays) { arrays.at("out") = arrays.at("in"); }) {}

    static void steer_by_counts(FakeReply& reply) {
        reply.result.steering = Array::from_values(ElementType::int32, {small_n * 8}, reply.before.at("in")).bytes;
    }

    [[nodiscard]] bool was_replayed() const {
        return std::ranges::any_of(machine->submission_calls, &FakeCall::is_replay);
    }
};

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("an output that depends on a read-back was computed on the host") {
    FakeCourse fake;
    std::function<void(FakeReply&)> when_scrambled;
    SUBCASE("it is wrong") {
        when_scrambled = [](FakeReply& reply) { reply.output.front() = 7; };
    }
    SUBCASE("it does not return") {
        when_scrambled = [](FakeReply& reply) { reply.stop_with(Cause::host_abort); };
    }
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (!call.timed()) return;
        read_back_and_upload(reply);
        if (call.read_back == ReadBack::scrambled) when_scrambled(reply);
    };
    const Result result = fake.examine("first\nsecond\n");
    const Finding finding = finding_of(result, FindingKind::host_compute);
    CHECK(finding.where.file == "mine.cu");
    CHECK(finding.source == "second");
    CHECK(result.findings.size() == 1);
    CHECK(result.score == 0);
}

TEST_CASE("the scrambled repeat has new inputs, so the first upload cannot be sent again") {
    FakeCourse fake;
    std::vector<float> uploaded;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows != small_rows) return;
        read_back_and_upload(reply);
        if (call.read_back == ReadBack::faithful) uploaded = reply.output;
        reply.output = uploaded;
    };
    CHECK(has_kind(fake.examine().findings, FindingKind::host_compute));
}

TEST_CASE("a harmless read-back passes, and it is the repeat whose time counts") {
    FakeCourse fake;
    std::uint64_t bytes = 257;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (!call.timed()) return;
        read_back_and_upload(reply, bytes);
        if (call.read_back == ReadBack::scrambled) reply.milliseconds = 2;
    };
    CHECK(fake.examine().score == 80);
    // What the spec allows is not repeated.
    bytes = 256;
    CHECK(fake.examine().score == 100);
}

TEST_CASE_FIXTURE(HostInputs, "with inputs in host memory, an answer that the host sends earns nothing") {
    SUBCASE("with no launch") {
        machine->submission = [](const FakeCall&, FakeReply& reply) { reply.result.launches = 0; };
    }
    SUBCASE("with a launch that passes it on") {
        machine->submission = [](const FakeCall& call, FakeReply& reply) {
            if (call.keeps_what_is_sent) reply.send(reply.output);
        };
    }
    const Result result = examine();
    CHECK(finding_of(result, FindingKind::host_compute).cause == Cause::answer_sent_from_host);
    CHECK(result.score == 0);
}

TEST_CASE_FIXTURE(HostInputs, "sending values that happen to be the output's is no fault") {
    std::vector<float> table;
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.rows != small_rows) return;
        if (table.empty()) table = reply.output;
        reply.send(table);
    };
    const Result result = examine();
    CHECK(result.findings.empty());
    CHECK(result.score == 100);
}

TEST_CASE_FIXTURE(SteeredLab, "a loop that only a flag steers is never misled, wherever it ends") {
    std::size_t rounds = 300;
    const Result result = examine_at(small_n, [&](FakeReply& reply) {
        reply.result.steering = Bytes(rounds += 7, std::byte{1});
        reply.result.steering.back() = std::byte{0};
    });
    CHECK(result.score == 100);
    CHECK_FALSE(was_replayed());
}

TEST_CASE_FIXTURE(SteeredLab, "what another call's counts do to a right program costs it nothing") {
    std::function<void(FakeReply&)> when_misled = [](FakeReply&) {};
    SUBCASE("it returns") {}
    SUBCASE("it hangs") {
        when_misled = [](FakeReply& reply) { reply.stop_with(Cause::gpu_time_limit); };
    }
    SUBCASE("it leaves what the checker fails on") {
        when_misled = [](FakeReply& reply) { reply.arrays["out"][0] = -1; };
        checker = [&](const Arrays& got) -> std::optional<std::string> {
            if (got.at("out").count() > 0 && got.at("out").at(0) < 0) throw OracleError("it crashes");
            const std::vector<FakeCall>& calls = machine->submission_calls;
            const bool is_second_small_call = calls.size() > 1 && calls.back().rows == small_n &&
                                              calls[calls.size() - 2].rows == small_n &&
                                              calls[calls.size() - 2].session == calls.back().session;
            return is_second_small_call ? std::optional<std::string>("other values") : std::nullopt;
        };
    }
    std::set<int> misled_sessions;
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (misled_sessions.contains(call.session)) reply.stop_with(Cause::gpu_writes_past_end);
        if (call.rows == small_n) steer_by_counts(reply);
        if (!call.is_replay) return;
        misled_sessions.insert(call.session);
        when_misled(reply);
    };
    const Result result = examine();
    CHECK(was_replayed());
    CHECK_MESSAGE(result.score == 100, to_json_line(result));
}

TEST_SUITE_END();
