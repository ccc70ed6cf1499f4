#include <cmath>

#include "fixture.hpp"
#include "report/words.hpp"
#include "result/result_json.hpp"
#include "result/staff_code_error.hpp"

using namespace kgrade;

namespace {

Subject two_threads_at(Storage storage, std::int64_t element) {
    return {.launch = KernelLaunch{"product", {4, 2}, {16, 16}},
            .actor = Actor{{3, 1, 0}, {0, 1, 0}, Action::read},
            .second_actor = Actor{{2, 0, 0}, {0, 1, 0}, Action::write},
            .storage = std::move(storage),
            .element = element};
}

Finding stored_and_read(const Finding& finding) {
    Result result;
    result.findings = {finding};
    return result_from_json(to_json_line(result)).findings.at(0);
}

}  // namespace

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
    for (const char* name : stored_names(Cause{})) {
        CAPTURE(name);
        const Cause cause = from_name<Cause>(name).value_or(Cause::stored_words);
        if (cause == Cause::stored_words) continue;
        bool has_words = false;
        for (const Evidence& evidence : all_evidence) {
            const Finding finding{
                cause, two_threads_at({StorageKind::argument, "a", {8, 10}}, 83), evidence, {"a.cu", 3}, {"a.cu", 9}};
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

TEST_CASE("a finding names its threads and its element from data") {
    Finding race{.cause = Cause::race_within_block,
                 .subject = two_threads_at({StorageKind::shared, "tile", {256}}, 19),
                 .where = {"a.cu", 9},
                 .related = {"b.cuh", 4}};
    CHECK(words_for(race).message ==
          "thread (3, 1) of block (0, 1) reads element 19 of __shared__ tile, and thread (2, 0) writes it on b.cuh:4, "
          "with nothing to say which comes first");
    const Finding early{Cause::before_the_start, two_threads_at({StorageKind::argument, "a", {8, 10}}, -1)};
    CHECK(words_for(early).message == "thread (3, 1) of block (0, 1) reads a[0][-1], before its start");
}

TEST_CASE("values that JSON has no number for come back from a record") {
    WrongOutput wrong{.elements = 2, .compared = 3, .got = NAN, .want = -INFINITY};
    wrong.map = ErrorMap{1, 1, {{Mark::wrong, Mark::right, Mark::unwritten}}, {NAN, 2, 0}, {-INFINITY, 2, 3}};
    wrong.diagnoses = {{Pattern::last_terms_missing, {"k"}, {41, 32}}};
    const Subject subject{.storage = Storage{StorageKind::argument, "y", {3}}, .element = 0};
    const FindingWords words = words_for(stored_and_read({Cause::wrong_values, subject, wrong}));
    CHECK(words.message == "2 of the 3 elements of y are wrong; y[0] is nan, but should be -inf");
    CHECK_CONTAINS(words.advice, "with k=41, the result is the sum of just the first 32");
    CHECK_CONTAINS(words.detail, "nan*   2    ?");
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

TEST_CASE("a fault in the course's code is worded where it is shown") {
    const StaffCodeError<InputError> error("solution.cu:3", {Cause::host_division_by_zero});
    CHECK(error_text(error) == "solution.cu:3: host code divides an integer by zero");
    CHECK(error_text(InputError("plain")) == "plain");
}
