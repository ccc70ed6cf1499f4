// A result through its JSON and back.
#include <cmath>

#include "fixture.hpp"
#include "report/view.hpp"
#include "report/words.hpp"
#include "result/result_json.hpp"
#include "result/signs.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Finding stored_and_read(const Finding& finding) {
    Result result;
    result.findings = {finding};
    return result_from_json(to_json_line(result)).findings.at(0);
}

}  // namespace

TEST_CASE("a result comes back unchanged from its JSON") {
    Result result;
    result.cases = {{.name = "timed", .verdict = Verdict::pass, .timing = Timing{.ratio = 0.5}}};
    result.findings = {{.cause = Cause::race_in_lockstep, .where = {"a.cu", 3}, .related = {"b.cuh", 4}},
                       {.cause = Cause::gpu_time_limit, .costs_speed_only = true}};
    result.notices = {{.reason = Notice::Reason::smaller_shape, .name = "timed", .ran_sizes = "n=9"}};
    result.speed_obstacle = {.reason = SpeedObstacle::Reason::not_the_course_card, .card = "H100"};
    result.not_graded = {.reason = NotGraded::Reason::technique_unseen, .technique = Technique::atomics};
    result.speed_guide = SpeedGuide{.reference_times = {{"timed", 2}}, .targets = {{30, 0.8}}};
    const Result back = result_from_json(to_json_line(result));
    CHECK(to_json_line(back) == to_json_line(result));
    CHECK(back.findings.at(0).related.line == 4);
    CHECK(back.cases.at(0).timing.value_or(Timing{}).ratio == 0.5);
}

TEST_CASE("a clue of a sign that is unknown is dropped, and its finding kept") {
    Result result;
    result.findings = {{.cause = Cause::misused_call, .where = {"a.cu", 3}}};
    result.findings[0].clue = Clue{Sign::fill_of_no_bytes};
    const std::string stored = to_json_line(result);
    CHECK(result_from_json(stored).findings.at(0).clue.has_value());
    const Finding read = result_from_json(replace_all(stored, "fill_of_no_bytes", "retired")).findings.at(0);
    CHECK_FALSE(read.clue.has_value());
    CHECK(read.cause == Cause::misused_call);
    CHECK(read.where.line == 3);
}

TEST_CASE("every cause has words, and keeps them through a record") {
    const std::vector<Evidence> all_evidence{Quote{"said"},
                                             Amount{7},
                                             Limit{3ULL << 30, 5, 6},
                                             TimeLimit{2.5},
                                             ProgramEnd{0, 11},
                                             HostTraffic{8, 9},
                                             MemoryTransfer{TransferKind::fill, 1, 2, 3},
                                             SharedOptIn{4, 5, 90},
                                             LaunchNeeds{512, 96},
                                             BadAccess{16, true, 77},
                                             UnsetValue{UnsetKind::shared, "tile", {"b.cuh", 2}},
                                             EmulatorGap{Feature::operand, "%x", "why"},
                                             WrongOutput{2, 80, 1.5, 2.5, 0.25},
                                             TooFast{1, 2},
                                             Technique::atomics};
    const Subject subject{.launch = KernelLaunch{"product", {4, 2}, {16, 16}},
                          .actor = Actor{{3, 1, 0}, {0, 1, 0}, Action::read},
                          .second_actor = Actor{{2, 0, 0}, {1, 1, 0}, Action::update},
                          .storage = Storage{StorageKind::argument, "a", {8, 10}},
                          .element = 83};
    for (const char* name : stored_names(Cause{})) {
        CAPTURE(name);
        const Cause cause = from_name<Cause>(name).value_or(Cause::stored_words);
        if (cause == Cause::stored_words) continue;
        bool has_words = false;
        for (const Evidence& evidence : all_evidence) {
            const Finding finding{cause, subject, evidence, {"a.cu", 3}, {"a.cu", 9}};
            const FindingWords before = words_for(finding);
            const FindingWords after = words_for(stored_and_read(finding));
            if (!before.message.empty()) has_words = true;
            CHECK(after.message == before.message);
            CHECK(after.advice == before.advice);
            CHECK(after.detail == before.detail);
        }
        CHECK(has_words);
    }
}

TEST_CASE("values that JSON has no number for come back from a record") {
    WrongOutput wrong{.elements = 2, .compared = 3, .got = NAN, .want = -INFINITY};
    wrong.map = ErrorMap{1, 1, {{Mark::wrong, Mark::right, Mark::unwritten}}, {NAN, 2, 0}, {-INFINITY, 2, 3}};
    wrong.diagnoses = {{.pattern = Pattern::last_terms_missing, .size = "k", .terms = 41, .terms_summed = 32}};
    const Subject subject{.storage = Storage{StorageKind::argument, "y", {3}}, .element = 0};
    const FindingWords words = words_for(stored_and_read({Cause::wrong_values, subject, wrong}));
    CHECK(words.message == "2 of the 3 elements of y are wrong; y[0] is nan, but should be -inf");
    CHECK_CONTAINS(words.advice, "with k=41, the result is the sum of just the first 32");
    CHECK_CONTAINS(words.detail, "nan*   2    ?");
}

TEST_CASE("each part of a diagnosis comes back from a record") {
    WrongOutput wrong;
    wrong.diagnoses = {
        {.pattern = Pattern::axes_swapped, .input = "mask", .axis_order = {2, 0, 1}},
        {.pattern = Pattern::sizes_swapped,
         .size = "k",
         .other_size = "n",
         .arrays = {{"a", {"m", "k"}}, {"x", {"n + 1"}}}},
        {.pattern = Pattern::first_block_only, .written = {8, 32}},
    };
    const std::string advice = words_for(stored_and_read({.cause = Cause::wrong_values, .evidence = wrong})).advice;
    CHECK_CONTAINS(advice, "where mask[z][y][x] is meant, mask[x][z][y] is read");
    CHECK_CONTAINS(advice, "with k and n swapped");
    CHECK_CONTAINS(advice, "here it is a[m][k], x[n + 1].");
    CHECK_CONTAINS(advice, "the first 8 x 32 elements");
}

TEST_CASE("a record keeps the bytes of a quoted line that is not UTF-8") {
    const Finding stored = stored_and_read({.cause = Cause::race_within_block,
                                            .where = {"a.cu", 3},
                                            .related = {"a.cu", 9},
                                            .source = "x = 1;  // caf\xe9",
                                            .related_source = "y = x;  // café"});
    CHECK(stored.source == "x = 1;  // caf\\xe9");
    CHECK(stored.related_source == "y = x;  // café");
}

TEST_CASE("a record's words are ignored where it has data, and kept where its cause is unknown") {
    Result result;
    result.findings = {{.cause = Cause::operation_limit, .evidence = Limit{50}}};
    const std::string reworded = replace_all(to_json_line(result), "launches and copies in one call", "things");
    CHECK_CONTAINS(words_for(result_from_json(reworded).findings.at(0)).message, "50 launches and copies");
    const Finding unknown = result_from_json(replace_all(reworded, "operation_limit", "later_limit")).findings.at(0);
    CHECK(unknown.kind == FindingKind::limit);
    CHECK(words_for(unknown).message == "solve passes the limit of 50 things");
}

TEST_CASE("a record in words alone still marks an untouched stub, and a machine with no GPU") {
    const Result result = result_from_json(R"({
        "format": 1, "score": 0, "max_score": 70, "speed": {"score": 0, "max_score": 30},
        "speed_obstacle": "it needs a GPU",
        "cases": [{"name": "one", "verdict": "fail"}],
        "findings": [{"kind": "unwritten_output", "severity": "error", "cases": ["one"],
                      "message": "not written yet: solve launches no kernel"}]})");
    CHECK(ResultView(result).fails_as_one);
    CHECK(score_text(result) == "0 of 70; 30 more need a GPU");
}

TEST_CASE("what is no result, or a later one, is refused") {
    CHECK_CONTAINS(input_error_of([] { result_from_json("[]"); }), "not a kgrade result");
    CHECK_CONTAINS(input_error_of([] { result_from_json(R"({"format": 2})"); }), "update kgrade");
    CHECK_CONTAINS(input_error_of([] { result_from_json(R"({"format": 1, "verdict": "maybe"})"); }), "'maybe'");
}
