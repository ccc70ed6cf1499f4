// What is said and shown of wrong outputs that are in/out, images, or only partly judged.
#include <functional>

#include "analysis/error_map.hpp"
#include "fixture.hpp"
#include "function_oracle.hpp"
#include "problem/problem.hpp"
#include "report/error_picture.hpp"
#include "report/result_html.hpp"
#include "report/terminal.hpp"
#include "result/result_json.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

/// Turns the right values of an output into what a submission leaves.
using Spoiling = std::function<void(std::vector<Number>& values, const Trial& trial)>;

/// Two small cases of a lab whose arguments end in `h` and `w`, run by a submission that makes one slip.
struct SlippedLab {
    SlippedLab(const std::string& arguments, const FunctionOracle::Formula& formula, const Spoiling& slip)
        : assignment(parse_assignment("lab", spec_with(arguments), "spec")),
          problem(assignment, {std::make_shared<FunctionOracle>(assignment, formula)}),
          output(*assignment.outputs().at(0)) {
        for (const Case& one : assignment.cases) trials.push_back(problem.seeded_trial(one, "seed"));
        for (const Trial& trial : trials) {
            const Expectation& expected = trial.outputs.at(0);
            std::vector<Number> values = expected.want;
            slip(values, trial);
            const Arrays got{{output.name, Array::from_values(expected.type, expected.shape, values)}};
            outcomes.push_back({.trial = &trial, .status = Status::failed, .got = got});
        }
    }

    static std::string spec_with(const std::string& arguments) {
        return "format = 1\ntitle = \"Lab\"\narguments = [" + arguments + R"(,
            { name = "h", kind = "size", max = 200 }, { name = "w", kind = "size", max = 200 }]
            cases = [{ name = "first", sizes = { h = 10, w = 15 } }, { name = "second", sizes = { h = 23, w = 110 } }]
            [work]
            flops = "h * w"
            bytes = "h * w")";
    }

    /// With the map of one case.
    [[nodiscard]] Result result(std::size_t place) const {
        const Subject subject{.storage = Storage{StorageKind::argument, output.name, trials[place].outputs[0].shape},
                              .element = 0};
        const WrongOutput wrong{.elements = 1, .map = error_map(diff_of(outcomes[place], output.name).value(), output)};
        Result all;
        all.findings.push_back({Cause::wrong_values, subject, wrong});
        return all;
    }

    Assignment assignment;
    Problem problem;
    const Argument& output;
    std::vector<Trial> trials;
    std::vector<Outcome> outcomes;
};

double doubled(const OracleQuery& query, std::uint64_t index) {
    return 2 * static_cast<double>(query.inputs.at("x").at(index));
}

const ErrorMap& map_in(const Result& result) { return evidence_of<WrongOutput>(result.findings.at(0)).map.value(); }

constexpr const char* colour_image =
    R"({ name = "x", kind = "output", type = "uint8", shape = ["h", "w", 3], image = true })";

double orange(const OracleQuery& /*query*/, std::uint64_t index) { return std::array{255, 128, 0}[index % 3]; }

void lose_red(std::vector<Number>& values, const Trial& /*trial*/) {
    for (std::size_t i = 0; i < values.size(); i += 3) values[i] = 0;
}

}  // namespace

TEST_CASE("an output in any order gets no map") {
    const auto first_wrong = [](std::vector<Number>& values, const Trial&) { values[0] = 100; };
    const SlippedLab lab(R"({ name = "x", kind = "inout", shape = ["h * w"], order = "any" })", doubled, first_wrong);
    CHECK_FALSE(diff_of(lab.outcomes[0], "x").has_value());
}

TEST_CASE("what lies outside a region is shown as not mattering, whatever it holds") {
    const auto spoil = [](std::vector<Number>& values, const Trial&) { values[0] = values[16] = 100; };
    const SlippedLab lab(R"({ name = "x", kind = "inout", shape = ["h", "w"], region = [[1, "h"], [1, "w"]] })",
                         doubled, spoil);
    const Result result = lab.result(0);
    CHECK(map_in(result).marks[0][0] == Mark::ignored);
    CHECK(map_in(result).marks[1][1] == Mark::wrong);
    CHECK_CONTAINS(words_for(result.findings[0]).detail, "- does not matter");
}

TEST_CASE("an image's key names what does not matter only where there is any") {
    const auto page_of = [](const char* argument) {
        return result_html(ResultView(SlippedLab(argument, orange, lose_red).result(1)), {}).text;
    };
    CHECK_CONTAINS(page_of(colour_image), "blue unwritten)");
    CHECK_CONTAINS(page_of(R"({ name = "x", kind = "output", type = "uint8", shape = ["h", "w", 3], image = true, )"
                           R"(region = [[4, "h"], [0, "w"], [0, 3]] })"),
                   "dark grey does not matter");
}

TEST_CASE("a wrong image is kept, and drawn in colour, in letters and on a page") {
    const SlippedLab lab(colour_image, orange, lose_red);
    const Result result = result_from_json(to_json_line(lab.result(1)));
    const ErrorMap& map = map_in(result);
    CHECK(map.got_pixels == Pixels(12, std::vector<std::uint32_t>(55, 0x008000)));
    CHECK(map.want_pixels == Pixels(12, std::vector<std::uint32_t>(55, 0xFF8000)));

    CHECK_CONTAINS(terminal_report(result, {.colour = true}), "\x1b[38;2;0;128;0;48;2;0;128;0m\u2580");
    const std::string letters = std::string(30, ':') + "  " + std::string(30, '+') + "  " + std::string(30, 'x') + "\n";
    CHECK_CONTAINS(terminal_report(result, {}), letters);
    // "BM", then the size: 54 bytes of header, and 12 rows that are padded to 168 bytes.
    CHECK_CONTAINS(result_html(ResultView(result), {}).text,
                   R"(<img alt="your x" src="data:image/bmp;base64,Qk0WCAAA)");
}

TEST_CASE("a wrong 64-bit integer is stored and shown to its last digit") {
    const Subject subject{.storage = Storage{StorageKind::argument, "y", {3}}, .element = 0};
    Result result;
    const WrongOutput wrong{.elements = 1,
                            .compared = 3,
                            .got = lowest_of(ElementType::int64) + 1,
                            .want = highest_of(ElementType::uint64)};
    result.findings.push_back({Cause::wrong_values, subject, wrong});
    const Result stored = result_from_json(to_json_line(result));
    CHECK(words_for(stored.findings.at(0))
              .message.ends_with("is -9223372036854775807, but should be 18446744073709551615"));
}

TEST_CASE("an output of one element is named, and not counted") {
    const Subject subject{.storage = Storage{StorageKind::argument, "sum", {1}}, .element = 0};
    const WrongOutput wrong{.elements = 1, .compared = 1, .got = 3, .want = 4};
    CHECK(words_for(Finding{Cause::wrong_values, subject, wrong}).message == "sum[0] is 3, but should be 4");
    CHECK(words_for(Finding{Cause::unwritten_elements, subject, wrong}).message == "sum[0] is never written");
}

TEST_CASE("an element with no value may have been copied from memory that has none") {
    const Subject subject{.storage = Storage{StorageKind::argument, "sum", {1}}, .element = 0};
    const WrongOutput wrong{.elements = 1, .compared = 1};
    CHECK(words_for(Finding{Cause::unwritten_elements, subject, wrong}).advice.starts_with("A copy from memory"));
    CHECK(words_for(Finding{Cause::wrong_values, subject, wrong}).advice.empty());
}

TEST_CASE("a mark for several elements says only that some of them are unwritten") {
    ErrorMap map;
    map.rows_per_mark = 1;
    map.columns_per_mark = 1;
    CHECK(key_to_marks(map).ends_with("? unwritten"));
    map.rows_per_mark = 14;
    CHECK(key_to_marks(map).ends_with("? some unwritten"));
}
