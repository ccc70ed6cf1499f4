#include "result/order.hpp"

#include "report/terminal.hpp"
#include "result/story.hpp"
#include "tests/clues/study.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Finding seen(Cause cause, std::vector<std::string> cases = {"small"}) {
    return {.cause = cause, .cases = std::move(cases)};
}

/// The causes, with the folded ones in parentheses.
std::string order_of(std::vector<Finding> findings) {
    put_causes_first(findings);
    std::vector<std::string> names;
    for (const Finding& one : findings) {
        const std::string name(name_of(one.cause));
        names.push_back(one.folded ? "(" + name + ")" : name);
    }
    return join(names, " ");
}

}  // namespace

TEST_CASE("a wrong value folds under an error of its own case, and under no other") {
    CHECK(order_of({seen(Cause::wrong_values), seen(Cause::past_the_end)}) == "past_the_end (wrong_values)");
    CHECK(order_of({seen(Cause::wrong_values), seen(Cause::past_the_end, {"large"})}) == "past_the_end wrong_values");
    CHECK(order_of({seen(Cause::race_in_lockstep), seen(Cause::wrong_values)}) == "wrong_values race_in_lockstep");
    CHECK(order_of({seen(Cause::past_the_end), seen(Cause::race_within_block)}) == "past_the_end race_within_block");
}

TEST_CASE("an output whose cause is known goes before the bare symptoms of other cases") {
    Story story;
    story.slip.emplace();
    Finding traced = seen(Cause::wrong_values);
    traced.evidence = WrongOutput{.story = std::make_shared<Story>(story)};
    CHECK(order_of({seen(Cause::past_the_end, {"large"}), traced}) == "wrong_values past_the_end");
    CHECK(order_of({seen(Cause::past_the_end), traced}) == "past_the_end (wrong_values)");
}

TEST_CASE("the holes that equal keys leave fold under them, in any case") {
    const auto order_with = [](Slip::Kind kind) {
        Story story;
        story.slip.emplace().kind = kind;
        Finding traced = seen(Cause::wrong_values);
        traced.is_root = true;
        traced.evidence = WrongOutput{.story = std::make_shared<Story>(story)};
        Finding hole = seen(Cause::unset_branch, {"large"});
        hole.evidence = UnsetValue{.kind = UnsetKind::scratch};
        return order_of({hole, traced});
    };
    CHECK(order_with(Slip::Kind::ties_collide) == "wrong_values (unset_branch)");
    CHECK(order_with(Slip::Kind::row_length) == "wrong_values unset_branch");
}

TEST_CASE("one size in place of another explains the wrong outputs of other cases") {
    Finding past = seen(Cause::past_the_end, {"tall"});
    past.clue = Clue{.sign = Sign::wrong_row_length, .code = "row * rows"};
    Finding again = seen(Cause::race_of_equal_values);
    again.clue = past.clue;
    CHECK(order_of({past, again}) == "past_the_end (race_of_equal_values)");
    CHECK(order_of({past, seen(Cause::unwritten_elements)}) == "past_the_end (unwritten_elements)");
    past.clue = Clue{Sign::test_off_by_one};
    CHECK(order_of({past, seen(Cause::unwritten_elements)}) == "past_the_end unwritten_elements");
}

TEST_CASE("one size in place of another explains neither lost precision nor a slip on another line") {
    Finding past = seen(Cause::past_the_end, {"tall"});
    past.where = line(5);
    past.clue = Clue{Sign::test_of_other_parameter, line(4)};
    const auto order_with_slip_on = [&](int number) {
        Story story;
        story.slip.emplace();
        Finding traced = seen(Cause::wrong_values);
        traced.where = line(number);
        traced.evidence = WrongOutput{.story = std::make_shared<Story>(story)};
        return order_of({past, traced});
    };
    CHECK(order_with_slip_on(4) == "past_the_end (wrong_values)");
    CHECK(order_with_slip_on(5) == "past_the_end (wrong_values)");
    CHECK(order_with_slip_on(9) == "past_the_end wrong_values");
    CHECK(order_of({past, seen(Cause::wrong_values)}) == "past_the_end (wrong_values)");
    CHECK(order_of({past, seen(Cause::coarse_values)}) == "past_the_end coarse_values");
}

TEST_CASE("what a large case cannot reach folds under the known reason for a gap in that array") {
    Story story;
    story.slip.emplace();
    Finding gap = seen(Cause::unwritten_elements);
    gap.subject.storage = Storage{.name = "sums"};
    gap.where = line(4);
    gap.evidence = WrongOutput{.story = std::make_shared<Story>(story)};
    Finding large = seen(Cause::output_out_of_reach, {"large"});
    large.subject = gap.subject;
    CHECK(order_of({gap, large}) == "unwritten_elements (output_out_of_reach)");
    large.subject.storage = Storage{.name = "counts"};
    CHECK(order_of({gap, large}) == "unwritten_elements output_out_of_reach");
}

TEST_CASE("a race that does no harm in one case folds under the same race where it does") {
    Finding race = seen(Cause::race_within_block);
    race.where = line(4);
    race.subject.storage = Storage{.name = "tile"};
    Finding harmless = seen(Cause::race_of_equal_values, {"one"});
    harmless.where = race.where;
    harmless.subject = race.subject;
    CHECK(order_of({harmless, race}) == "race_within_block (race_of_equal_values)");
    race.where = line(5);
    CHECK(order_of({harmless, race}) == "race_within_block race_of_equal_values");
    race.where = harmless.where;
    race.subject.storage = Storage{.name = "sums"};
    CHECK(order_of({harmless, race}) == "race_within_block race_of_equal_values");
}

TEST_CASE("a harmless second store folds under a bad index on its line") {
    Finding again = seen(Cause::race_of_equal_values);
    CHECK(order_of({again, seen(Cause::past_the_end)}) == "past_the_end (race_of_equal_values)");
    again.where = line(9);
    CHECK(order_of({again, seen(Cause::past_the_end)}) == "past_the_end race_of_equal_values");
}

TEST_CASE("a warning stands where the error that it explains would") {
    Finding unset = seen(Cause::unset_output);
    unset.evidence = UnsetValue{.kind = UnsetKind::shared};
    CHECK(order_of({unset, seen(Cause::wrong_values), seen(Cause::left_before_barrier)}) ==
          "left_before_barrier (unset_output) (wrong_values)");
}

TEST_CASE("a root leaves alone what it cannot cause, and what is hidden") {
    Finding root = seen(Cause::misused_call, {});
    root.is_root = true;
    Finding hidden = seen(Cause::wrong_values);
    hidden.hidden = true;
    CHECK(order_of({seen(Cause::missing_technique), hidden, seen(Cause::past_the_end), root}) ==
          "misused_call (past_the_end) missing_technique wrong_values");
}

TEST_CASE("folding does not tell that two findings share a later case, which may be hidden") {
    Finding root = seen(Cause::empty_grid, {"one", "unseen"});
    root.is_root = true;
    CHECK(order_of({root, seen(Cause::wrong_values, {"ragged", "one"})}) == "empty_grid (wrong_values)");
    CHECK(order_of({root, seen(Cause::wrong_values, {"ragged", "unseen"})}) == "empty_grid wrong_values");
}

TEST_CASE("what is folded takes one line, until all is asked for") {
    Result result;
    result.findings = {seen(Cause::kernel_null_pointer), seen(Cause::no_work_queued)};
    put_causes_first(result.findings);
    CHECK_CONTAINS(terminal_report(result, {}), "Likely from this too: unwritten_output.");
    CHECK_FALSE(contains(terminal_report(result, {}), "queues no work"));
    CHECK_CONTAINS(terminal_report(result, {.explain = true}), "queues no work");
}

TEST_CASE("a barrier that some threads pass by explains a wrong value, and one that they leave before does not") {
    Finding left = seen(Cause::left_before_barrier);
    left.clue = Clue{Sign::barrier_under_test};
    CHECK(order_of({seen(Cause::wrong_values), left}) == "left_before_barrier (wrong_values)");
    left.clue = Clue{Sign::exit_before_barrier};
    CHECK(order_of({seen(Cause::wrong_values), left}) == "wrong_values left_before_barrier");
}

TEST_CASE("a kernel that does not end is not told that its grid is too small") {
    CHECK(order_of({seen(Cause::endless_loop), seen(Cause::output_out_of_reach, {"large"})}) ==
          "endless_loop (output_out_of_reach)");
}

TEST_CASE("a fault with a clue goes before a stray index with none, unless it follows from that") {
    Finding endless = seen(Cause::endless_loop);
    CHECK(order_of({seen(Cause::past_the_end), endless}) == "past_the_end endless_loop");
    endless.clue = Clue{Sign::condition_never_changes};
    CHECK(order_of({seen(Cause::past_the_end), endless}) == "endless_loop past_the_end");
    CHECK(order_of({seen(Cause::misaligned_access), endless}) == "misaligned_access endless_loop");

    Finding past = seen(Cause::past_the_end);
    past.subject.storage = Storage{.name = "tile"};
    Finding met = seen(Cause::race_within_block);
    met.subject = past.subject;
    met.clue = Clue{Sign::no_barrier_between};
    CHECK(order_of({past, met}) == "past_the_end (race_within_block)");
}
