// How the runs of every case, on both devices, become one result.
#include <map>

#include "fake_course.hpp"
#include "judge/merged_findings.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

using Names = std::vector<std::string>;

/// Off by far more than float32 would be, and by less than half precision would.
void round_coarsely(FakeReply& reply) {
    for (float& value : reply.output) value *= 1.0005F;
}

void stop_at_emulator_gap(const FakeCall& call, FakeReply& reply) {
    if (!call.on_card && call.rows == small_rows) reply.stop_with(Cause::emulator_gap);
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("a fault is said once, with the cases that show it, and before its symptoms") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.rows == small_rows) reply.output.front() = 7;
        if (call.rows == large_rows || call.rows == timed_rows) reply.stop_with(Cause::past_the_end);
    };
    const Result result = fake.examine();
    REQUIRE(result.findings.size() == 2);
    CHECK(result.findings[0].kind == FindingKind::out_of_bounds);
    CHECK(result.findings[0].cases == Names{"large", "timed"});
    CHECK(result.findings[1].kind == FindingKind::mismatch);
    CHECK(result.findings[1].cases == Names{"small"});
}

TEST_CASE("a line's lanes come from its largest case, and never from secret values") {
    FakeCourse fake;
    fake.cards.clear();
    fake.secret = "a secret";
    std::map<int, int> calls;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        // A case runs on its public values first.
        const bool is_repeat = ++calls[call.rows] > 1;
        std::vector<WarpRequest>& requests = reply.result.seen.warp_requests;
        requests.push_back({.where = {stub_name, 1}, .offsets = {call.rows}});
        if (call.rows == small_rows) requests.push_back({.where = {stub_name, is_repeat ? 3 : 2}});
    };
    const Result result = fake.examine();
    REQUIRE(calls[small_rows] > 1);
    REQUIRE(result.warp_requests.size() == 2);
    CHECK(result.warp_requests[0].offsets == std::vector<std::int64_t>{timed_rows});
    CHECK(result.warp_requests[1].where.line == 2);
    CHECK(result.warp_requests[1].sizes == case_named(result, "small").sizes);
}

TEST_CASE("each wrong output has its own finding and its own cause") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        if (call.rows != small_rows) return;
        reply.output.front() = 7;
        reply.result.seen.findings = {{.cause = Cause::coarse_values, .subject = {.storage = Storage{.name = "d"}}},
                                      {.cause = Cause::wrong_values, .subject = {.storage = Storage{.name = "e"}}}};
    };
    std::map<std::string, FindingKind> kinds;
    for (const Finding& finding : fake.examine().findings) kinds[finding.subject.storage.value().name] = finding.kind;
    CHECK(kinds ==
          decltype(kinds){{"c", FindingKind::mismatch}, {"d", FindingKind::precision}, {"e", FindingKind::mismatch}});
}

TEST_CASE("no finding is dropped, however many there are") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall&, FakeReply& reply) {
        for (int line = 1; line <= 100; ++line) {
            reply.result.seen.findings.push_back({.cause = Cause::past_the_end, .where = {stub_name, line}});
        }
    };
    CHECK(fake.examine().findings.size() == 100);
}

TEST_CASE("coarse values are a fault of precision, unless some case has a gross error") {
    FakeCourse fake;
    FindingKind kind = FindingKind::precision;
    SUBCASE("alone") {
        fake.machine->submission = [](const FakeCall&, FakeReply& reply) { round_coarsely(reply); };
    }
    SUBCASE("beside a gross error") {
        kind = FindingKind::mismatch;
        fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
            round_coarsely(reply);
            if (call.rows == other_small_rows) reply.output.front() = 7;
        };
    }
    const Result result = fake.examine();
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].kind == kind);
    CHECK(result.findings[0].cases.size() == 4);
}

TEST_CASE("a hidden case's gross error does not change what is said of a public case") {
    const Trial open{.info = {.name = "open"}};
    const Trial hidden{.info = {.name = "closed", .hidden = true}, .secret = true};
    const Subject output{.storage = Storage{.name = "c"}};
    std::vector<Finding> findings;
    add_merged_findings(findings,
                        {{.trial = &open, .findings = {{Cause::coarse_values, output}}},
                         {.trial = &hidden, .findings = {{Cause::wrong_values, output}}, .grossly_wrong = {"c"}}});
    REQUIRE(findings.size() == 2);
    CHECK(findings[0].kind == FindingKind::precision);
    CHECK(findings[1].kind == FindingKind::mismatch);
    CHECK(findings[1].hidden);
}

TEST_CASE("a race between two lines is one finding, whichever of them a case meets first") {
    FakeCourse fake;
    fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        Finding race{.cause = Cause::race_of_unread_writes, .where = {stub_name, 3}, .related = {stub_name, 5}};
        if (call.rows == other_small_rows) std::swap(race.where, race.related);
        reply.result.seen.findings = {race};
    };
    const Result result = fake.examine();
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].cases.size() == 4);
}

TEST_CASE("the card judges a case that the emulator cannot, and with no card it is not graded") {
    FakeCourse fake;
    fake.machine->submission = stop_at_emulator_gap;
    SUBCASE("with a card") { CHECK(fake.examine().score == 100); }
    SUBCASE("with none") {
        fake.cards.clear();
        const Result result = fake.examine();
        CHECK_VERDICT(result, not_graded);
        REQUIRE(result.not_graded);
        CHECK(result.not_graded->reason == NotGraded::Reason::emulator_gap);
    }
}

TEST_CASE("a required technique is called missing only if the emulator saw every small case to its end") {
    FakeCourse fake;
    fake.required_techniques = {Technique::shared_memory};
    SUBCASE("one case uses it") {
        fake.machine->submission = [](const FakeCall& call, FakeReply& reply) {
            if (call.rows == small_rows) reply.result.seen.techniques = {Technique::shared_memory};
        };
        CHECK(fake.examine().score == 100);
    }
    SUBCASE("none does") { CHECK(has_kind(fake.examine().findings, FindingKind::missing_technique)); }
    SUBCASE("one case was cut short") {
        fake.machine->submission = stop_at_emulator_gap;
        const Result result = fake.examine();
        CHECK_FALSE(has_kind(result.findings, FindingKind::missing_technique));
        REQUIRE(result.not_graded);
        CHECK(result.not_graded->reason == NotGraded::Reason::technique_unseen);
    }
}

TEST_CASE("parallel threads are asked of the spec's own cases, and not of a shape that the user chose") {
    FakeCourse fake;
    fake.required_techniques = {Technique::parallel_threads};
    CHECK(has_kind(fake.examine().findings, FindingKind::missing_technique));

    const Problem& problem = fake.judge().problem();
    const Case chosen{.name = "shape", .sizes = {{"rows", 1}, {"cols", 2}}};
    fake.judge().set_trials({problem.seeded_trial(chosen, public_seed)}, probe_policy);
    CHECK_VERDICT(fake.examine(), pass);
}

TEST_CASE("a kernel that only a card can run is taken to be parallel, unless it has one thread") {
    FakeCourse fake;
    fake.required_techniques = {Technique::parallel_threads};
    std::uint32_t threads = 128;
    fake.machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.on_card) return;
        reply.stop_with(Cause::emulator_gap);
        reply.result.seen.profiles = {{.grid = {1, 1, 1}, .block = {threads, 1, 1}}};
    };
    CHECK(fake.examine().score == 100);
    threads = 1;
    CHECK(fake.examine().not_graded.value().reason == NotGraded::Reason::technique_unseen);
}

TEST_CASE("serial work is not excused by the cases in which it runs out of time") {
    FakeCourse fake;
    fake.cards.clear();
    fake.required_techniques = {Technique::parallel_threads};
    fake.secret = "secret";
    Cause cause = Cause::instruction_limit;
    fake.machine->submission = [&](const FakeCall&, FakeReply& reply) {
        if (fake.machine->submission_calls.size() > 1) reply.stop_with(cause);
    };
    CHECK(has_kind(fake.examine().findings, FindingKind::missing_technique));

    cause = Cause::past_the_end;
    fake.machine->submission_calls.clear();
    CHECK_FALSE(has_kind(fake.examine().findings, FindingKind::missing_technique));
}

TEST_CASE("what does not build fails each case that this machine could have run") {
    FakeCourse fake;
    Names left_for_a_card;
    SUBCASE("with a card") {}
    SUBCASE("with none") {
        fake.cards.clear();
        left_for_a_card = {"large", "timed"};
    }
    const Result result = fake.examine("#error");
    CHECK(result.score == 0);
    CHECK(result.needs_gpu == left_for_a_card);
    CHECK(fake.machine->submission_calls.empty());
}

TEST_SUITE_END();
