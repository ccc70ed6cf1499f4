#include <algorithm>

#include "fixture.hpp"
#include "report/terminal.hpp"
#include "report/words/speed_advice.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

Result check_example(const std::string& assignment, const std::string& file, const std::string& before = "") {
    return check_source(assignment, before + shipped("assignments/" + assignment + "/examples/" + file));
}

std::string all_advice(const Result& result) {
    std::string text;
    for (const Finding& finding : result.findings) text += words_for(finding).advice + "\n";
    return text;
}

}  // namespace

TEST_SUITE_BEGIN("feedback");

TEST_CASE("each pattern of errors gets its own diagnosis, and no other") {
    const struct {
        const char* assignment;
        const char* example;
        const char* words;
    } patterns[] = {
        {"add", "grid_rounds_down", "last partial tile is unwritten"},
        {"add", "one_block", "Only the first block"},
        {"matmul", "result_transposed", "result is transposed"},
        {"matmul", "b_transposed", "with b transposed"},
        {"matmul", "sizes_swapped", "with k and n swapped"},
        {"matmul", "grid_axes_swapped", "grid is too small"},
        {"gemv", "last_columns_dropped", "last terms of each sum are missing"},
        {"conv3d", "mask_flipped", "mask flipped along every axis"},
        {"conv3d", "mask_axes_swapped", "mask[x][y][z] is read"},
        {"conv3d", "border_clamped", "Only the border"},
        {"add", "half_precision", "coarser than"},
    };
    for (const auto& pattern : patterns) {
        const std::string advice =
            all_advice(check_example(pattern.assignment, std::string("wrong/") + pattern.example + ".cu"));
        INFO(std::string(pattern.example), ": ", advice);
        for (const auto& other : patterns) CHECK(contains(advice, other.words) == (&other == &pattern));
        if (contains(pattern.example, "grid_axes")) CHECK_CONTAINS(advice, "Only non-square shapes fail");
    }
}

TEST_CASE("errors that fit no pattern get no diagnosis, but still their picture") {
    const Result result = check_source("add", add_solution("launch(a, a, c);"));
    const Finding finding = finding_of(result, FindingKind::mismatch);
    const FindingWords words = words_for(finding);
    CHECK(words.advice.empty());
    CHECK(finding.cases.at(0) == "readable");
    constexpr std::string_view title = "your c (* wrong)";
    REQUIRE(words.detail.starts_with(title));
    const std::string cells = words.detail.substr(title.size());
    const auto starred = std::count(cells.begin(), cells.end(), '*');
    CHECK(words.message.starts_with(std::to_string(starred) + " of the 40"));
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
