#include "report/words.hpp"
#include "fixture.hpp"
#include "result/signs.hpp"
#include "result/staff_code_error.hpp"
#include "system/text.hpp"

using namespace kgrade;

namespace {

Subject two_threads_at(Storage storage, std::int64_t element) {
    return {.launch = KernelLaunch{"product", {4, 2}, {16, 16}},
            .actor = Actor{{3, 1, 0}, {0, 1, 0}, Action::read},
            .second_actor = Actor{{2, 0, 0}, {0, 1, 0}, Action::write},
            .storage = std::move(storage),
            .element = element};
}

}  // namespace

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

TEST_CASE("the allowed error is given only where there is one") {
    const auto message_at = [](double allowed_error) {
        const Subject subject{.storage = Storage{StorageKind::argument, "y", {3}}, .element = 0};
        const WrongOutput wrong{.elements = 1, .compared = 3, .got = 100, .want = 101, .allowed_error = allowed_error};
        return words_for(Finding{Cause::wrong_values, subject, wrong}).message;
    };
    CHECK(message_at(0.25).ends_with("y[0] is 100, but should be 101 within 0.25"));
    CHECK(message_at(0).ends_with("y[0] is 100, but should be 101"));
}

TEST_CASE("a fault in the course's code is worded where it is shown") {
    const StaffCodeError<InputError> error("solution.cu:3", {Cause::host_division_by_zero});
    CHECK(error_text(error) == "solution.cu:3: host code divides an integer by zero");
    CHECK(error_text(InputError("plain")) == "plain");
}

TEST_CASE("advice on a race fits who takes part in it") {
    const Actor writer{.action = Action::write};
    Finding blocks{.cause = Cause::race_between_blocks, .subject = {.actor = writer, .second_actor = writer}};
    CHECK(words_for(blocks).advice.starts_with("Two blocks have been given one element"));
    blocks.related.line = 3;
    CHECK(words_for(blocks).advice.starts_with("Blocks run in any order"));
    blocks.related = blocks.where;
    blocks.subject.second_actor = Actor{.action = Action::update};
    CHECK(words_for(blocks).advice.starts_with("Blocks run in any order"));
    blocks.subject.second_actor = Actor{.action = Action::read};
    CHECK(words_for(blocks).advice.starts_with("Blocks run in any order"));

    Finding steps{.cause = Cause::race_within_warp, .subject = blocks.subject};
    steps.clue = Clue{Sign::no_barrier_between};
    CHECK(contains(words_for(steps).advice, "__syncwarp()"));
    steps.cause = Cause::race_within_block;
    CHECK_FALSE(contains(words_for(steps).advice, "__syncwarp()"));
}
