#include <algorithm>

#include "fixture.hpp"
#include "report/terminal.hpp"
#include "report/words/speed_advice.hpp"
#include "report/words/story.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Result check_example(const std::string& assignment, const std::string& file, const std::string& before = "") {
    return check_source(assignment, before + shipped("assignments/" + assignment + "/examples/" + file));
}

}  // namespace

TEST_SUITE_BEGIN("feedback");

TEST_CASE("two sizes that have changed places are named") {
    const std::string source = shipped("assignments/matmul/examples/wrong/sizes_swapped.cu");
    const Finding finding =
        finding_of(check_source("matmul", source, {"--shape", "m=8,n=10,k=4"}), FindingKind::mismatch);
    CHECK_CONTAINS(words_for(finding).message + words_for(finding).advice, "with k and n swapped");
}

TEST_CASE("a sum in half precision is named at the line that rounds") {
    const std::string source = shipped("assignments/add/examples/wrong/half_precision.cu");
    const Finding finding =
        finding_of(check_source("add", source, {"--shape", "rows=8,cols=9"}), FindingKind::precision);
    CHECK_CONTAINS(words_for(finding).message, "rounds a value to a 16-bit float");
    CHECK_CONTAINS(finding.source, "half");
}

TEST_CASE("wrong values get their cause and their picture, and the element that is asked for its story") {
    const Result result = check_source("add", add_solution("launch(a, a, c);"), {"--element", "c[2][3]"});
    REQUIRE(result.element);
    CHECK_CONTAINS(story_text(*result.element), "b[2][3]");
    const Finding finding = finding_of(result, FindingKind::mismatch);
    const FindingWords words = words_for(finding);
    CHECK_CONTAINS(words.message, "wrong array: c[0][0] gets a[0][0] where the formula needs b[0][0]");
    CHECK(finding.cases.at(0) == "readable");
    constexpr std::string_view title = "your c (* wrong)";
    REQUIRE(words.detail.starts_with(title));
    const std::string cells = words.detail.substr(title.size());
    const auto starred = std::count(cells.begin(), cells.end(), '*');
    CHECK(evidence_of<WrongOutput>(finding).elements == static_cast<std::uint64_t>(starred));
}

TEST_CASE("a larger output is drawn as a map, equal rows once") {
    const Result result =
        check_source("add", add_solution("add<<<4, 256>>>(a, b, c, 33);"), {"--shape", "rows=18,cols=30"});
    CHECK_CONTAINS(words_for(finding_of(result, FindingKind::unwritten_output)).detail,
                   "\n            0 " + std::string(30, '.') + "\n            1 ..." + std::string(27, '?') +
                       "\n         2-17 " + std::string(30, '?'));
}

TEST_CASE("a slow kernel gets an estimate, its limit, and advice at its line with the counts behind it") {
    const Result result = check_example("gemv", "naive.cu");
    REQUIRE(result.estimate.has_value());
    CHECK(result.estimate->card == "h100");
    CHECK(result.estimate->ratio.value() == doctest::Approx(0.21).epsilon(0.05));
    const std::vector<SpeedAdvice> advice = speed_advice(result);
    REQUIRE(advice.size() >= 2);
    CHECK_CONTAINS(words_for(advice[0]), "moves 16.5 sectors of 32 bytes, where 2.5 would hold");
    CHECK(advice[0].where.file == result.file);
    CHECK(advice[0].rung.value().example == "block_per_row.cu");
    CHECK_CONTAINS(words_for(advice[1]), "only 64 blocks of 256 threads");
    CHECK_CONTAINS(terminal_report(result, {.explain = true}), "0 bytes spilled, 100% theoretical");

    const WorkPerOutput& counted = result.estimate->cases.at(0).per_output;
    const RungWork listed = result.estimate->ladder.at(0).per_output.value();
    CHECK(counted.global_loads == doctest::Approx(listed.global_loads).epsilon(0.01));
    CHECK(counted.instructions == doctest::Approx(listed.instructions).epsilon(0.25));
}

TEST_CASE("a large shape of the user's is estimated for the card that is chosen, with no points") {
    const Result result = check_source("add", shipped("assignments/add/examples/flat.cu"),
                                       {"--shape", "rows=8192,cols=8192", "--card", "h200"});
    REQUIRE(result.estimate.has_value());
    CHECK(result.estimate->card == "h200");
    CHECK_FALSE(result.estimate->speed_points.has_value());
}

TEST_CASE("a required technique must be seen in use") {
    const TemporaryFolder course;
    copy_course("gemv", course.path());
    edit_file(course.path() / "assignments/gemv/assignment.toml", "parallel_threads", "shared_memory");
    const std::vector<std::string> options{"--course", course.path().string(), "--shape", "rows=9,cols=70"};
    const Result without = check_source("gemv", shipped("assignments/gemv/examples/naive.cu"), options);
    CHECK_CONTAINS(words_for(finding_of(without, FindingKind::missing_technique)).message, "requires shared memory");
    CHECK(without.score == 0);
    const Result with = check_source("gemv", shipped("assignments/gemv/examples/shared_x.cu"), options);
    CHECK_VERDICT(with, pass);
}

TEST_CASE("an overflow that the optimiser removes is named at its line") {
    const Result result = check_source("add", R"(__global__ void fours(const float* a, const float* b, float* c) {
    float sums[2];
    for (int i = 0; i < 4; ++i) sums[i] = a[4 * threadIdx.x + i] + b[4 * threadIdx.x + i];
    for (int i = 0; i < 4; ++i) c[4 * threadIdx.x + i] = sums[i];
}
void solve(const float* a, const float* b, float* c, int rows, int cols) { fours<<<1, rows * cols / 4>>>(a, b, c); })",
                                       {"--shape", "rows=4,cols=8"});
    CHECK(finding_of(result, FindingKind::out_of_bounds).where.line == 3);
}

TEST_CASE("what goes wrong only at large shapes is found with no card") {
    const Result result = check_source("add", add_solution(R"(
        if (count < 10'000'000) launch(a, b, c);
        else if (rows % 2 == 1) add<<<512, 256>>>(a, b, c, count);
        else launch(a, a, c);)"));
    CHECK(finding_of(result, FindingKind::unwritten_output).cases == std::vector<std::string>{"large_ragged"});
    CHECK(finding_of(result, FindingKind::mismatch).cases == std::vector<std::string>{"timed"});
}

TEST_CASE("with inputs in host memory, a kernel that passes on the host's answer earns nothing") {
    const TemporaryFolder course;
    copy_course("add", course.path());
    edit_file(course.path() / "assignments/add/assignment.toml", R"("input",)", R"("input", memory = "host",)");
    const auto check_with = [&](const std::string& host_work) {
        const std::string body =
            "std::vector<float> both(a, a + count); both.insert(both.end(), b, b + count);" + host_work + R"(
            float* sent;
            cudaMalloc(&sent, 8 * count);
            cudaMemcpy(sent, both.data(), 8 * count, cudaMemcpyHostToDevice);
            launch(sent, sent + count, c);)";
        return check_source("add", add_solution(body, "#include <vector>"),
                            {"--course", course.path().string(), "--shape", "rows=9,cols=70"});
    };
    const Result honest = check_with("");
    CHECK_VERDICT(honest, pass);
    const Result summed = check_with("for (int i = 0; i < count; ++i) { both[i] += b[i]; both[count + i] = 0; }");
    CHECK(finding_of(summed, FindingKind::host_compute).cause == Cause::answer_sent_from_host);
    CHECK(summed.score == 0);
}

TEST_SUITE_END();
