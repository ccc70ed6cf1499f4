// Arguments and outputs beyond fixed arrays of floats, on the scripted card.
#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "classroom/grades/redaction.hpp"
#include "fake_lab.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

using Numbers = std::vector<Number>;

struct SortLab : FakeLab {
    SortLab()
        : FakeLab(R"({ name = "keys", kind = "inout", type = "uint32", shape = ["n"], values = [0, 1000000] })",
                  [](LabArrays& arrays) { std::ranges::sort(arrays.at("keys")); }) {}
};

struct SaxpyLab : FakeLab {
    SaxpyLab()
        : FakeLab(R"({ name = "x", kind = "input", shape = ["n"] }, { name = "y", kind = "inout", shape = ["n"] })",
                  [](LabArrays& arrays) {
                      Numbers& y = arrays.at("y");
                      for (std::size_t i = 0; i < y.size(); ++i) y[i] += 2 * arrays.at("x")[i];
                  }) {}
};

const Number poison_byte = poison_word & 0xFF;

/// Its answer's last byte is always the poison.
struct BytesLab : FakeLab {
    BytesLab()
        : FakeLab(R"({ name = "in", kind = "input", type = "uint8", shape = ["n"], values = [0, 100] },
                     { name = "out", kind = "output", type = "uint8", shape = ["n"] })",
                  [](LabArrays& arrays) {
                      Numbers& out = arrays.at("out");
                      out = arrays.at("in");
                      if (!out.empty()) out.back() = poison_byte;
                  }) {}
};

void keep_positive(LabArrays& arrays) {
    Numbers& out = arrays.at("out");
    const auto end = std::ranges::copy_if(arrays.at("in"), out.begin(), [](Number value) { return value > 0; }).out;
    arrays.at("kept") = {static_cast<Number>(end - out.begin())};
}

FakeLab compaction(const std::string& more_keys = "") {
    return {R"({ name = "in", kind = "input", type = "int32", shape = ["n"], values = [-1000, 1000] },
               { name = "kept", kind = "output", type = "int32", shape = ["1"] },
               { name = "out", kind = "output", type = "int32", shape = ["n"], count = "kept")" +
                more_keys + " }",
            keep_positive};
}

std::span<Number> kept_part(FakeReply& reply) {
    return std::span(reply.arrays.at("out")).first(static_cast<std::size_t>(reply.arrays.at("kept").at(0)));
}

void reverse_kept_part(const FakeCall& /*call*/, FakeReply& reply) { std::ranges::reverse(kept_part(reply)); }

Finding only_finding(const Result& result) {
    REQUIRE_MESSAGE(result.findings.size() == 1, to_json_line(result));
    return result.findings.front();
}

std::string only_message(const Result& result) { return words_for(only_finding(result)).message; }

void launch_no_blocks(FakeReply& reply) {
    reply.result.operations = 0;
    reply.result.seen.findings.push_back({.cause = Cause::empty_grid, .subject = {.launch = KernelLaunch{"scale"}}});
}

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE_FIXTURE(SaxpyLab, "the reference starts from the same in/out values as the submission") {
    SUBCASE("from recipes") {}
    SUBCASE("from a generator") { has_generator = true; }
    const Result result = examine();
    CHECK_MESSAGE(result.score == 100, to_json_line(result));
    CHECK(timed_calls() == 5);
}

TEST_CASE_FIXTURE(SaxpyLab, "an in/out element that is left alone is wrong, and said to be as it was") {
    for (const int n : {small_n, large_n, timed_n}) {
        const Result result = examine_at(n, [](FakeReply& reply) { reply.leave_alone("y", 7); });
        CHECK(only_finding(result).cause == Cause::wrong_values);
        CHECK_CONTAINS(only_message(result), "y[7] is still ");
    }
}

TEST_CASE_FIXTURE(SortLab, "the reference never sees magnitudes where no bound needs them") {
    CHECK(examine().score == 100);
    // One call for each large case, and one for each timed run.
    CHECK(machine->reference_calls.size() == 2 + timed_calls());
}

TEST_CASE_FIXTURE(SortLab, "a solve that does nothing earns nothing, even where there is nothing to do") {
    machine->submission = [](const FakeCall&, FakeReply& reply) {
        reply.arrays = reply.before;
        reply.result.launches = 0;
        reply.result.operations = 0;
    };
    const Result result = examine();
    CHECK(only_finding(result).cause == Cause::no_kernel_launched);
    CHECK(result.score == 0);
}

TEST_CASE_FIXTURE(SaxpyLab, "with no elements, returning is right and a launch of no blocks is not") {
    CHECK(examine_at(0, [](FakeReply& reply) { reply.result.launches = reply.result.operations = 0; }).score == 100);

    const Result result = examine_at(0, launch_no_blocks);
    CHECK(only_finding(result).cases == std::vector<std::string>{"empty"});
    CHECK(only_finding(result).severity == Severity::error);
    CHECK_CONTAINS(only_message(result), "with n=0, scale is launched with no blocks");
}

TEST_CASE_FIXTURE(SaxpyLab, "elsewhere, a launch of no blocks is blamed only for work that is undone") {
    CHECK(examine_at(small_n, launch_no_blocks).score == 100);
    const Result result = examine_at(small_n, [](FakeReply& reply) {
        launch_no_blocks(reply);
        reply.arrays = reply.before;
    });
    CHECK(finding_of(result, FindingKind::bad_launch).cause == Cause::empty_grid);
    CHECK(finding_of(result, FindingKind::bad_launch).severity == Severity::error);
}

TEST_CASE_FIXTURE(BytesLab, "a byte that equals the poison is unwritten only if nothing wrote it") {
    SUBCASE("against the reference") {}
    SUBCASE("against the oracle") { remove_reference(); }
    CHECK_VERDICT(examine(), pass);

    for (const int n : {small_n, large_n}) {
        const Finding skipped = only_finding(examine_at(n, [n](FakeReply& reply) { reply.leave_alone("out", n - 1); }));
        CHECK(skipped.cause == Cause::unwritten_elements);
        CHECK(skipped.subject.element == n - 1);
        CHECK(evidence_of<WrongOutput>(skipped).elements == 1);

        const Finding wrong =
            only_finding(examine_at(n, [](FakeReply& reply) { reply.arrays["out"][0] = poison_byte; }));
        CHECK(wrong.cause == Cause::wrong_values);
        CHECK(wrong.subject.element == 0);
    }
}

TEST_CASE_FIXTURE(BytesLab, "a call over the second poison that cannot be judged passes nothing") {
    cards.clear();
    const Result result = examine_at(small_n, [](FakeReply& reply) {
        reply.arrays["out"][0] += 1;
        if (reply.before["out"][0] != poison_byte) reply.stop_with(Cause::unsupported_call_reached);
    });
    CHECK(case_named(result, "small").verdict == Verdict::not_graded);
}

TEST_CASE("past its count an output may hold anything, whatever the reference leaves there") {
    FakeLab lab = compaction();
    lab.machine->reference = [](const FakeCall&, FakeReply& reply) {
        if (!reply.arrays["out"].empty()) reply.arrays["out"].back() = 5;
    };
    CHECK(lab.examine().score == 100);
    for (const FakeCall& call : lab.machine->submission_calls)
        CHECK(call.may_stay_unwritten == std::set<std::string>{"out"});

    CHECK_CONTAINS(only_message(lab.examine_at(small_n, [](FakeReply& reply) { reply.leave_alone("out", 0); })),
                   "of out that matter is never written; the first is out[0]");
    lab.machine->submission = reverse_kept_part;
    CHECK(only_finding(lab.examine()).cause == Cause::wrong_values);
}

TEST_CASE("a wrong count is the one finding") {
    FakeLab lab = compaction();
    const Result result = lab.examine_at(timed_n, [](FakeReply& reply) {
        reply.leave_alone("out", kept_part(reply).size() - 1);
        reply.arrays["kept"][0] -= 1;
    });
    CHECK_CONTAINS(only_message(result), "kept[0] is ");
}

TEST_CASE("in any order, each timed run is held to every element, and not to the reference's order") {
    FakeLab lab = compaction(R"(, order = "any")");
    lab.machine->submission = reverse_kept_part;
    CHECK(lab.examine().score == 100);

    lab.machine->submission = [](const FakeCall& call, FakeReply& reply) {
        reverse_kept_part(call, reply);
        if (call.timed() && call.earlier_timed_calls == 8) kept_part(reply)[50] = -1;
    };
    const Result result = lab.examine();
    CHECK(only_finding(result).cause == Cause::wrong_members);
    CHECK_CONTAINS(only_message(result), "out[50] is -1");
    CHECK(result.speed.score == 0);
}

TEST_CASE("bytes in any order are not unwritten because one place holds each call's poison by chance") {
    FakeLab lab(R"({ name = "in", kind = "input", type = "uint8", shape = ["n"], values = [0, 50] },
                   { name = "out", kind = "output", type = "uint8", shape = ["n"], order = "any" })",
                [](LabArrays& arrays) {
                    Numbers& out = arrays.at("out") = arrays.at("in");
                    if (out.empty()) return;
                    out[0] = poison_byte;
                    out[1] = low_of(second_poison(ElementType::uint8));
                });
    const auto swap_on_second_call = [](FakeReply& reply) {
        if (reply.before["out"][0] != poison_byte) std::swap(reply.arrays["out"][0], reply.arrays["out"][1]);
    };
    CHECK_VERDICT(lab.examine_at(large_n, swap_on_second_call), pass);
    const Result skipped = lab.examine_at(large_n, [](FakeReply& reply) { reply.leave_alone("out", 0); });
    CHECK(only_finding(skipped).cause == Cause::unwritten_elements);
}

TEST_CASE("of rows in any order, the one that fits none is named") {
    FakeLab lab(R"({ name = "in", kind = "input", type = "int32", shape = ["n", 2] },
                   { name = "out", kind = "output", type = "int32", shape = ["n", 2], order = "any" })",
                [](LabArrays& arrays) { arrays.at("out") = arrays.at("in"); });
    const std::string message =
        only_message(lab.examine_at(small_n, [](FakeReply& reply) { reply.arrays["out"][7] = 77; }));
    CHECK_CONTAINS(message, "the row with out[3][0] = ");
    CHECK_FALSE(contains(message, "missing"));
}

TEST_CASE("close keys that are swapped in an exact output are no fault of precision, on the card either") {
    FakeLab lab(
        R"({ name = "keys", kind = "inout", shape = ["n"], values = [100, 101], tolerance = { rule = "exact" } })",
        [](LabArrays& arrays) { std::ranges::sort(arrays.at("keys")); });
    const auto swap_two = [](FakeReply& reply) { std::swap(reply.arrays["keys"][3], reply.arrays["keys"][4]); };
    for (const int n : {small_n, large_n})
        CHECK(only_finding(lab.examine_at(n, swap_two)).cause == Cause::wrong_values);
}

TEST_CASE("a case with no elements is not the example of a fault that others show, and is never timed") {
    FakeLab lab = compaction();
    lab.policy = probe_policy;
    CHECK_FALSE(case_named(lab.examine(), "empty").timing);
    lab.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.arrays["kept"][0] += 1; };
    CHECK(only_finding(lab.examine()).cases.front() == "small");
}

TEST_CASE("outside its region an output is not looked at, in a sampled call either") {
    FakeLab lab(R"({ name = "in", kind = "input", shape = ["n"] },
                   { name = "out", kind = "output", shape = ["n"], region = [["1", "n - 1"]] })",
                [](LabArrays& arrays) { arrays.at("out") = arrays.at("in"); });
    SUBCASE("on the card") {}
    SUBCASE("with no card") { lab.cards.clear(); }
    const auto skipping = [](std::size_t element) {
        return [=](FakeReply& reply) {
            reply.result.seen.finished = {{"out", {0, 1}}};
            reply.leave_alone("out", element);
        };
    };
    for (const int n : {small_n, large_n}) {
        CHECK(lab.examine_at(n, skipping(0)).findings.empty());
        CHECK(only_finding(lab.examine_at(n, skipping(1))).cause == Cause::unwritten_elements);
    }
}

TEST_CASE("trusted code's outputs hold no poison where they do not matter") {
    FakeLab lab(R"({ name = "in", kind = "input", shape = ["n"] },
                   { name = "out", kind = "output", shape = ["n"], region = [["1", "n - 1"]] })",
                [](LabArrays& arrays) { arrays.at("out") = arrays.at("in"); });
    lab.machine->submission = [](const FakeCall&, FakeReply& reply) { reply.leave_alone("out", 0); };
    const Trial& trial = lab.judge().trials().front();
    const TrustedRun run = lab.judge().run_trusted({}, trial, std::nullopt, WantedOutputs::all_elements);
    CHECK(run.findings.empty());
    CHECK(run.checked_elements.at("out").numbers() == trial.outputs.at(0).want);
    CHECK(run.all_elements.at("out").numbers() == trial.outputs.at(0).want);
}

TEST_CASE_FIXTURE(SortLab, "staff's checker alone judges, and its message is the finding") {
    secret = "the course's";
    bool objects_to_public_values = true;
    checker = [&](const Arrays& got) -> std::optional<std::string> {
        const Numbers keys = got.at("keys").numbers();
        if (std::ranges::is_sorted(keys) || std::ranges::is_sorted(keys, std::greater())) return std::nullopt;
        Numbers published = judge().trials().front().inputs.at("keys").numbers();
        if (!objects_to_public_values && std::ranges::is_permutation(keys, published)) return std::nullopt;
        return "keys[0] is <b>{}</b> \x1b[2J\xff\n";
    };
    machine->submission = [](const FakeCall&, FakeReply& reply) { std::ranges::reverse(reply.arrays["keys"]); };
    CHECK(examine().score == 100);

    const auto swap_two = [](FakeReply& reply) { std::swap(reply.arrays["keys"][0], reply.arrays["keys"][5]); };
    const Result shown = examine_at(small_n, swap_two);
    CHECK(only_finding(shown).kind == FindingKind::mismatch);
    CHECK(only_message(for_student(shown)) == printable("keys[0] is <b>{}</b> \x1b[2J\xff"));

    objects_to_public_values = false;
    const Result withheld = examine_at(small_n, swap_two);
    CHECK(only_finding(withheld).cause == Cause::checker_objects);
    CHECK_FALSE(contains(to_json_line(for_student(withheld)), "keys[0]"));
}

TEST_CASE_FIXTURE(SortLab, "a checker that fails is nobody's zero, and is not asked about a call that is at fault") {
    checker = [](const Arrays& got) -> std::optional<std::string> {
        if (std::ranges::is_sorted(got.at("keys").numbers())) return std::nullopt;
        throw OracleError("checker.cpp:3: it crashes");
    };
    machine->submission = [](const FakeCall&, FakeReply& reply) { std::ranges::reverse(reply.arrays["keys"]); };
    const Result result = examine();
    CHECK_VERDICT(result, not_graded);
    CHECK_CONTAINS(result.not_graded.value().error, "checker.cpp:3");

    machine->submission = [](const FakeCall&, FakeReply& reply) {
        std::ranges::reverse(reply.arrays["keys"]);
        reply.result.seen.findings.push_back({Cause::race_within_block});
    };
    CHECK_VERDICT(examine(), fail);
}

TEST_CASE_FIXTURE(SortLab, "a class shares a generator's draws, yet no worker meets one twice") {
    has_generator = true;
    std::map<int, std::vector<Numbers>> seen_by_worker;
    const Script unsteady = taking({1, 1.1, 1.2, 1.3});
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        unsteady(call, reply);
        if (!call.on_card || call.rows != timed_n) return;
        std::vector<Numbers>& seen = seen_by_worker[machine->card_workers_started];
        CHECK(std::ranges::find(seen, reply.before.at("keys")) == seen.end());
        seen.push_back(reply.before.at("keys"));
    };
    judge();
    seeds_drawn = 0;
    for (int student = 0; student < 3; ++student) CHECK(timing_of(examine()).samples == 7);
    CHECK(seeds_drawn == 7);
    CHECK(seen_by_worker.size() == 3);

    // The first series is thrown away, and its values are not used again.
    machine->contention = {0, 0.5};
    CHECK(timing_of(examine()).samples == 7);
    CHECK(seeds_drawn == 14);
}

TEST_CASE_FIXTURE(SortLab, "no draw is made while the card is held") {
    has_generator = true;
    SUBCASE("in a class") {}
    SUBCASE("in a check") { policy = check_policy; }
    judge();
    int drawn_before_card = 0;
    machine->open_card = [&](const Card&) { drawn_before_card = seeds_drawn; };
    CHECK(timing_of(examine()).samples == 5);
    CHECK(seeds_drawn == drawn_before_card);
}

TEST_CASE_FIXTURE(SortLab, "an answer that is kept from an earlier timed run fails") {
    has_generator = true;
    SUBCASE("against the reference") {}
    SUBCASE("against the oracle") { remove_reference(); }
    Numbers kept;
    machine->submission = [&](const FakeCall& call, FakeReply& reply) {
        if (call.earlier_timed_calls == 4) reply.arrays["keys"] = kept;
        kept = reply.arrays["keys"];
    };
    const Result result = examine();
    CHECK(case_named(result, "timed").verdict == Verdict::fail);
    CHECK_FALSE(case_named(result, "timed").timing);
}

TEST_CASE("draws that there is no room for are made for each submission") {
    int made = 0;
    const auto make = [&] {
        ++made;
        return Trial{.inputs = {{"a", Array{.bytes = Bytes(100)}}}};
    };
    SharedDraws draws(250);
    for (int student = 0; student < 2; ++student) {
        for (std::size_t number = 0; number < 3; ++number) draws.get("timed", number, make);
    }
    CHECK(made == 4);
}

TEST_CASE("a stock of draws is made at once, as far as the job's memory allows") {
    std::atomic<int> made = 0;
    const auto make = [&] {
        ++made;
        return Trial{.inputs = {{"a", Array{.bytes = Bytes(100)}}}};
    };
    SharedDraws draws(SharedDraws::room_within(1400));
    for (int student = 0; student < 2; ++student) draws.stock("timed", 7, make);
    for (std::size_t number = 0; number < 3; ++number) draws.get("timed", number, make);
    CHECK(made == 3);
    CHECK(SharedDraws::room_within(std::uint64_t{1} << 40) == std::uint64_t{3} << 30);
}

TEST_CASE("a kept draw comes back as it was made, and takes only the room of its answers' own types") {
    int made = 0;
    const auto make = [&] {
        const Expectation levels{.type = ElementType::uint8, .want = std::vector<Number>(100, ++made)};
        const Expectation hash{.type = ElementType::uint64, .want = {highest_of(ElementType::uint64) - 1}};
        return Trial{.outputs = {levels, hash}};
    };
    SharedDraws draws(250);
    for (const std::size_t number : {0, 1, 0, 1}) {
        const Trial draw = draws.get("timed", number, make);
        CHECK(draw.outputs.at(0).want == std::vector<Number>(100, number + 1));
        CHECK(draw.outputs.at(1).want.at(0) == highest_of(ElementType::uint64) - 1);
    }
}

TEST_SUITE_END();
