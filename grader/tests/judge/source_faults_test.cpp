// What the run of an unoptimised build adds to a failure.
#include <algorithm>

#include "fake_course.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Finding fault_at(int line, Cause cause = Cause::past_the_end) {
    return {.cause = cause, .subject = {.actor = Actor{}, .storage = Storage{.name = "a"}}, .where = {stub_name, line}};
}

std::vector<int> lines_of(const Result& result) {
    std::vector<int> lines;
    lines.reserve(result.findings.size());
    for (const Finding& finding : result.findings) lines.push_back(finding.where.line);
    return lines;
}

/// Both builds show their findings in every small case.
struct TwoBuilds : FakeCourse {
    Result judged() {
        cards.clear();
        machine->submission = [this](const FakeCall& call, FakeReply& reply) {
            if (call.mode == CallMode::sampled) return;
            reply.result.seen.findings = call.unoptimised ? unoptimised : optimised;
            if (is_wrong && !call.unoptimised) reply.output.front() = 7;
        };
        return examine("debuggable");
    }

    [[nodiscard]] std::ptrdiff_t reruns() const {
        return std::ranges::count_if(machine->submission_calls, &FakeCall::unoptimised);
    }

    std::vector<Finding> optimised;
    std::vector<Finding> unoptimised;
    bool is_wrong = false;
};

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE_FIXTURE(TwoBuilds, "an access that the optimiser moved is named where it was written, in every case") {
    optimised = {fault_at(3)};
    unoptimised = {fault_at(6)};
    const Result result = judged();
    REQUIRE(lines_of(result) == std::vector{6});
    CHECK(result.findings[0].cases.size() == 2);
    CHECK(reruns() == 1);
}

TEST_CASE_FIXTURE(TwoBuilds, "accesses that the optimiser removed keep their order, and the first has the symptom") {
    is_wrong = true;
    unoptimised = {fault_at(8), fault_at(11)};
    const Result result = judged();
    REQUIRE(lines_of(result) == std::vector{8, 0, 11});
    CHECK(result.findings[1].folded);
    CHECK_FALSE(result.findings[2].folded);
}

TEST_CASE_FIXTURE(TwoBuilds, "what only an unoptimised build would do is no fault") {
    is_wrong = true;
    unoptimised = {fault_at(4, Cause::misaligned_access), fault_at(5, Cause::instruction_limit)};
    CHECK(lines_of(judged()) == std::vector{0});
}

TEST_CASE_FIXTURE(TwoBuilds, "an unoptimised build neither makes a failure nor clears one") {
    SUBCASE("it would fail") {
        unoptimised = {fault_at(6)};
        CHECK_VERDICT(judged(), pass);
        CHECK(reruns() == 0);
    }
    SUBCASE("it passes") {
        optimised = {fault_at(3)};
        CHECK(lines_of(judged()) == std::vector{3});
    }
}

TEST_SUITE_END();
