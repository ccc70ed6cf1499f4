// Each file in mistakes/ makes many mistakes, chosen by one size, so that it is compiled once for all of them.
#include <fmt/core.h>

#include <map>
#include <regex>

#include "analysis/explain.hpp"
#include "analysis/story/smaller.hpp"
#include "fixture.hpp"
#include "report/words/story.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

struct Blame {
    int line = 0;
    std::string words;
};

/// By the mistake's number.
std::map<int, Blame> blames_in(const std::string& source) {
    const std::regex comment(R"(// (\d+): (.*?)(?=  //|$))");
    std::map<int, Blame> blames;
    int number = 0;
    for (const std::string_view line : split(source, '\n')) {
        ++number;
        const std::cregex_iterator end;
        for (std::cregex_iterator match(line.data(), line.data() + line.size(), comment); match != end; ++match) {
            blames[std::stoi(match->str(1))] = {number, match->str(2)};
        }
    }
    return blames;
}

/// For the mistakes that show only with values from a range of their own.
using RangesByMistake = std::map<int, std::map<std::string, ValueRange>>;

class Mistakes {
public:
    /// `sizes` ends in the name of the one that is `base` for the right solution, and one more for each mistake.
    Mistakes(const char* course, const std::string& lab, const std::string& sizes, int base,
             const RangesByMistake& ranges = {})
        : source_(shipped("grader/tests/core/mistakes/" + lab + ".cu")),
          blames_(blames_in(source_)),
          judge_(Course::locate((data_folder() / course).string()), lab, parse_device_choice("cpu")) {
        std::vector<Trial> trials;
        for (int mistake = 0; mistake <= blames_.rbegin()->first; ++mistake) {
            const std::string shape = fmt::format("{}={}", sizes, base + mistake);
            Case one{.name = std::to_string(mistake), .sizes = judge_.assignment().parse_sizes(shape)};
            if (ranges.contains(mistake)) one.values = ranges.at(mistake);
            trials.push_back(judge_.problem().seeded_trial(one, one.name));
        }
        judge_.set_trials(std::move(trials), probe_policy);
        judgement = judge_.examine(Submission::from_text("kernel.cu", source_));
        REQUIRE_MESSAGE(judgement.rerun, to_json_line(judgement.result));
    }

    /// As if only that case had failed.
    [[nodiscard]] Stories stories_of(int mistake, const StoryWishes& wishes = {}) const {
        std::vector<Outcome> outcomes = judgement.outcomes;
        for (Outcome& outcome : outcomes) {
            if (outcome.trial != &trial(mistake)) outcome.got.clear();
        }
        return tell_stories(judge_.problem(), outcomes, judgement.rerun.get(), wishes);
    }

    void check_each() const {
        for (const auto& entry : blames_) {
            const Blame& blame = entry.second;
            const Stories stories = stories_of(entry.first);
            const auto has_cause = [](const auto& story) { return story->slip.has_value(); };
            const auto story = std::ranges::find_if(stories.of_faults, has_cause);
            INFO("mistake ", entry.first, ": ",
                 stories.of_faults.empty() ? "" : story_text(*stories.of_faults[0]).substr(0, 600));
            CHECK_FALSE(stories.of_faults.empty());
            CHECK((story == stories.of_faults.end()) == (blame.words == "no cause"));
            if (story == stories.of_faults.end()) continue;
            const FindingWords words = slip_words(**story);
            CHECK_CONTAINS(words.message + ". " + words.advice, blame.words);
            CHECK((*story)->slip->deed.where.line == blame.line);
        }
    }

    [[nodiscard]] std::string story_of(int mistake, const std::string& element) const {
        const Stories stories =
            stories_of(mistake, {.trial = &trial(mistake), .element = parse_element(element, trial(mistake))});
        REQUIRE(stories.element);
        return story_text(*stories.element);
    }

    [[nodiscard]] std::string line(int number) const { return std::string(split(source_, '\n').at(number - 1)); }
    [[nodiscard]] const Trial& trial(int mistake) const { return judge_.trials().at(mistake); }
    [[nodiscard]] const Problem& problem() const { return judge_.problem(); }

private:
    std::string source_;
    std::map<int, Blame> blames_;
    SubmissionJudge judge_;

public:
    Judgement judgement;
};

constexpr const char* second_course = "examples/semester";

}  // namespace

TEST_CASE("a matrix product") {
    const Mistakes mistakes(".", "matmul", "n=13,k=11,m", 20);
    mistakes.check_each();

    {
        INFO("a right element has its story too");
        const std::string story = mistakes.story_of(0, "c[9][10]");
        CHECK_CONTAINS(story, "which is right");
        CHECK_CONTAINS(story, "by thread (2, 1) of block (1, 1)");
        CHECK_CONTAINS(story, "stores element 8 of __shared__ of_a");
        CHECK_CONTAINS(story, "a[9][10] * b[10][10]");
        CHECK_CONTAINS(story, "The formula has the same.");
        CHECK(mistakes.story_of(0, "c[127]") == story);
        CHECK_CONTAINS(mistakes.story_of(4, "c[3, 2]"), "(missing)");
    }
    {
        INFO("an element that does not exist is refused");
        for (const char* text : {"a[0][0]", "c[1][x]", "c[1][2][3]", "c[1", "c", "c[20][0]", "c[-1][0]", "c[260]"}) {
            CHECK_THROWS_AS(parse_element(text, mistakes.trial(0)), InputError);
        }
    }
    {
        INFO("a whole case has what each output read, and what it needs");
        const TracedCase traced = mistakes.stories_of(4, {.whole_case = true}).whole_case.value();
        REQUIRE(traced.outputs.size() == 24 * 13);
        const TracedOutput& output = traced.outputs[14];
        CHECK(output.mark == Mark::wrong);
        CHECK(output.actor.value().thread == Dim3{1, 1, 0});
        CHECK(output.read.value().at(1).elements.back() == 9 * 13 + 1);
        CHECK(output.needed.value().at(1).elements.back() == 10 * 13 + 1);
    }
    {
        INFO("the finding points at the cause, keeps its verdict, and is stored whole");
        const Result result = explain(mistakes.problem(), mistakes.judgement, mistakes.stories_of(1));
        const Finding finding = finding_of(result, FindingKind::unwritten_output);
        CHECK_CONTAINS(finding.source, "col < n - 1");
        CHECK(result.score == mistakes.judgement.result.score);
        CHECK(to_json_line(result_from_json(to_json_line(result))) == to_json_line(result));
    }
    {
        INFO("a secret case is never run again");
        Trial secret = mistakes.trial(4);
        secret.secret = true;
        CHECK(mistakes.judgement.rerun->trace(mistakes.trial(4), Rerun::Code::as_judged).has_value());
        CHECK_FALSE(mistakes.judgement.rerun->trace(secret, Rerun::Code::as_judged).has_value());
        CHECK(mistakes.judgement.rerun->outputs(mistakes.trial(4)).has_value());
        CHECK_FALSE(mistakes.judgement.rerun->outputs(secret).has_value());
        CHECK_FALSE(mistakes.judgement.rerun->trace(mistakes.trial(4), Rerun::Code::as_judged, &secret).has_value());
    }
}

TEST_CASE("a window, with its mask in constant memory") {
    Mistakes(".", "conv3d", "depth=3,height=4,width", 5).check_each();
}

TEST_CASE("a scan over several launches") {
    const Mistakes mistakes(second_course, "scan", "n", 150);
    mistakes.check_each();

    INFO("an input that is only copied to the output is not called unused");
    CHECK(mistakes.stories_of(17).of_faults.at(0)->slip.value().kind == Slip::Kind::term_unread);
}

TEST_CASE("a libwb program that adds up on the host") {
    const Mistakes mistakes(second_course, "reduce", "n", 150);
    mistakes.check_each();
    const std::string story = mistakes.story_of(0, "sum");
    CHECK_CONTAINS(story, "the host copies to x");
    CHECK_CONTAINS(story, "the host copies back from totals");
    CHECK_CONTAINS(story, "It is the sum of 150 terms");
}

TEST_CASE("counts, by atomics") { Mistakes(second_course, "histogram", "n", 600).check_each(); }

TEST_CASE("a table that is looked up") {
    const Mistakes mistakes(second_course, "equalise", "height=8,width", 5);
    mistakes.check_each();

    INFO("with no cause, the line that makes the value is shown with its numbers");
    const Story story = *mistakes.stories_of(9).of_faults.at(0);
    CHECK_CONTAINS(mistakes.line(story.worker.value().where.line), "9: no cause");
    CHECK(std::regex_match(working_text(story.working.value()), std::regex(R"((255 \* \d+|\d+ \* 255) / 11\d)")));

    INFO("what a cast has cut off is not shown as if it were used");
    const Story with_cast = *mistakes.stories_of(10).of_faults.at(0);
    CHECK(std::regex_match(working_text(with_cast.working.value()), std::regex(R"(\d+ \* \d+ / \d+)")));
}

TEST_CASE("an update in place") { Mistakes(second_course, "saxpy", "n", 20).check_each(); }

TEST_CASE("a sort in place") { Mistakes(second_course, "sort", "n", 33, {{17, {{"keys", {0, 20}}}}}).check_each(); }

TEST_CASE("a filter, in any order") { Mistakes(second_course, "compact", "n", 100).check_each(); }

TEST_CASE("copies, and the shares of threads") { Mistakes(second_course, "copies", "n", 300).check_each(); }

TEST_CASE("a warp for each row") {
    const Mistakes mistakes(".", "gemv", "rows=6,cols", 70);
    mistakes.check_each();

    INFO("a long case is made as small as still fails");
    const Problem& problem = mistakes.problem();
    const Trial whole = problem.shape_trial(problem.assignment().parse_sizes("rows=40,cols=1100"));
    const auto smaller = [&](std::int64_t rows, std::int64_t cols) {
        const auto fails = [&](const Trial& one) {
            return one.info.sizes.at("rows") >= rows && one.info.sizes.at("cols") >= cols;
        };
        const std::optional<Trial> trial = smaller_trial(problem, whole, fails);
        return trial ? problem.assignment().describe(trial->info.sizes) : "none";
    };
    CHECK(smaller(1, 33) == "rows=3 cols=33");
    CHECK(smaller(4, 34) == "rows=40 cols=65");
    CHECK(smaller(4, 1025) == "none");
}

TEST_CASE("tensor cores") {
    const Mistakes mistakes(second_course, "hgemm", "n=9,k=7,m", 10);
    mistakes.check_each();
    CHECK_CONTAINS(mistakes.story_of(0, "c[3][8]"), "The formula has the same.");
}
