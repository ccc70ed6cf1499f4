// What a page has in it. browser_test.py sees what it does.
#include <numeric>

#include "fixture.hpp"
#include "report/html/race_figure.hpp"
#include "report/html/warp_figure.hpp"
#include "report/result_html.hpp"

using namespace kgrade;

namespace {

constexpr std::size_t page_limit = 2'000'000;

std::size_t occurrences(std::string_view text, std::string_view part) {
    return (replace_all(text, part, std::string(part) + "+").size() - text.size());
}

WarpRequest strided_request(StorageKind kind, std::uint32_t lane_bytes, std::int64_t stride_bytes) {
    WarpRequest request{.where = {"kernel.cu", 1},
                        .launch = {.kernel = "k", .block = {16, 4}},
                        .actor = {.thread = {0, 2, 0}, .block = {0, 0, 0}, .action = Action::read},
                        .storage = {.kind = kind, .name = "x", .shape = {64, 32}},
                        .element_bytes = 4,
                        .lane_bytes = lane_bytes,
                        .lanes = ~0U};
    for (int lane = 0; lane < 32; ++lane) request.offsets.push_back(lane * stride_bytes);
    return request;
}

std::size_t passes_drawn(std::uint32_t lane_bytes, std::int64_t stride_bytes) {
    return occurrences(warp_figure(strided_request(StorageKind::shared, lane_bytes, stride_bytes)).text,
                       "<small>pass ");
}

/// Each output needs a row of `x`, and reads the next.
TracedCase shifted_rows(std::int64_t height, std::int64_t width) {
    TracedCase traced{
        .name = "small",
        .arrays = {{"x", {height + 1, width}, std::vector<Number>((height + 1) * width, 0.5)}, {"y", {height}}},
        .launches = {{.kernel = "k", .block = {1024}}}};
    const auto row = [&](std::int64_t number) {
        std::vector<std::int64_t> elements(width);
        std::iota(elements.begin(), elements.end(), number * width);
        return std::vector<ArrayElements>{{0, elements}};
    };
    for (std::uint32_t i = 0; i < height; ++i) {
        traced.outputs.push_back({.array = 1,
                                  .element = i,
                                  .mark = i + 1 == height ? Mark::wrong : Mark::right,
                                  .got = 2,
                                  .want = i + 1 == height ? 3.0L : 2.0L,
                                  .actor = Actor{{i, 0, 0}, {0, 0, 0}, Action::write},
                                  .where = {"kernel.cu", 1},
                                  .read = row(i + 1),
                                  .needed = row(i)});
    }
    return traced;
}

Finding race_of(Dim3 second_block) {
    return {.cause = Cause::race_within_block,
            .subject = {.launch = KernelLaunch{.grid = {2}, .block = {64}},
                        .actor = Actor{{5, 0, 0}, {0, 0, 0}, Action::read},
                        .second_actor = Actor{{40, 0, 0}, second_block, Action::write},
                        .storage = Storage{.kind = StorageKind::shared, .name = "tile"},
                        .element = 7},
            .where = {"kernel.cu", 9},
            .related = {"kernel.cu", 6}};
}

}  // namespace

TEST_CASE("lanes are drawn on the cache lines and the sectors that they use") {
    WarpRequest request = strided_request(StorageKind::argument, 4, 4);
    const auto drawn = [&](std::string_view part) { return occurrences(warp_figure(request).text, part); };
    // The key has one sector of its own.
    CHECK(drawn("class=\"bytes\"") == 1);
    CHECK(drawn("class=\"moved\"") == 4 + 1);
    request.lead = 8;
    CHECK(drawn("class=\"bytes\"") == 2);
    CHECK(drawn("class=\"moved\"") == 5 + 1);
    request = strided_request(StorageKind::argument, 4, 128);
    CHECK(drawn("class=\"bytes\"") == 32);
    CHECK(drawn("Lane 17 is thread (1, 3) of block 0. It reads x[17][0].") == 1);
    request.lanes = 1;
    CHECK(warp_figure(request).empty());
}

TEST_CASE("lanes are drawn in as many passes as the banks need") {
    CHECK(passes_drawn(4, 4) == 1);
    CHECK(passes_drawn(4, 0) == 1);
    CHECK(passes_drawn(1, 1) == 1);
    CHECK(passes_drawn(4, 8) == 2);
    CHECK(passes_drawn(4, 128) == 32);
    CHECK(passes_drawn(4, 132) == 1);
    CHECK(passes_drawn(8, 8) == 2);
    CHECK(passes_drawn(16, 32) == 8);
}

TEST_CASE("a race is drawn between its barriers, in the order of its lines") {
    Finding race = race_of({0, 0, 0});
    race.evidence = BarrierSpan{2, {"kernel.cu", 4}, SpanEnd::barrier, {"kernel.cu", 11}};
    std::string rest = race_figure(race).text;
    for (const char* part :
         {"no. 2, on line 4", "thread 40 of block 0</b> writes element 7 of __shared__ tile on line 6",
          "thread 5 of block 0</b> reads", "no. 3, on line 11"}) {
        REQUIRE_MESSAGE(contains(rest, part), rest);
        rest.erase(0, rest.find(part));
    }
    CHECK_CONTAINS(race_figure(race_of({1, 0, 0})).text, "in different blocks");
    CHECK(race_figure({Cause::race_with_host}).empty());
}

TEST_CASE("symptoms are folded under their cause") {
    Result result;
    for (const std::string message : {"first cause", "a symptom", "second cause"}) {
        result.findings.push_back({.evidence = StoredWords{message}, .folded = message == "a symptom"});
    }
    const std::string page = result_html(ResultView(result), {}).text;
    const std::string_view folded = between(page, "<details class=\"folded\">", "</details>");
    CHECK(occurrences(folded, "<article") == 1);
    CHECK_CONTAINS(folded, "a symptom");
    CHECK(page.find("first cause") < page.find("a symptom"));
    CHECK(page.find("a symptom") < page.find("second cause"));
}

TEST_CASE("a stored result gives the same page, and its elements take little room") {
    Result result{.file = "kernel.cu", .findings = {race_of({0, 0, 0})}};
    result.findings[0].evidence = BarrierSpan{2, {"kernel.cu", 4}, SpanEnd::kernel_end};
    result.warp_requests = {strided_request(StorageKind::shared, 4, 8)};
    result.traced_case = shifted_rows(20, 10);
    std::vector<TracedOutput>& outputs = result.traced_case->outputs;
    outputs[0].needed = outputs[0].read = {{0, {9, 7, 5, 6, 20}}};
    outputs[1].read.reset();
    outputs[2] = {.array = 1, .element = 2, .mark = Mark::unwritten, .want = 4, .actor = Actor{{2, 0, 0}, {0, 0, 0}}};
    const Submission source = Submission::from_text("kernel.cu", "one\n");
    const std::string stored = to_json_line(result);
    const std::string page = check_page({{result, source}});
    CHECK(check_page({{result_from_json(stored), source}}) == page);
    CHECK_CONTAINS(stored, R"("read":[[0,40,10,1]],"needed":[[0,30,10,1]])");
    CHECK_CONTAINS(page, "y[19] is 2, and should be 3. In k, thread 19 of block 0 wrote it at kernel.cu:1.");
    CHECK_CONTAINS(page, "y[2] was never written, and should be 4. In k, thread 2 of block 0 turned away from it.");
}

TEST_CASE("a page stays under 2 MB, and keeps what matters most") {
    std::string text;
    for (int line = 1; line <= 9000; ++line) text += fmt::format("line {};{}\n", line, std::string(100, '"'));
    Result result{.file = "kernel.cu"};
    for (int line = 8000; line < 8100; ++line) {
        result.findings.push_back({.cause = Cause::stored_words,
                                   .evidence = StoredWords{.message = std::string(20'000, '<')},
                                   .where = {"kernel.cu", line}});
        result.warp_requests.push_back(strided_request(StorageKind::argument, 4, 128));
        result.warp_requests.back().where.line = line;
    }
    result.traced_case = shifted_rows(512, 200);
    const CheckedFile file{result, Submission::from_text("kernel.cu", text)};

    const std::string page = check_page({file});
    CHECK(page.size() < page_limit);
    for (const char* part : {"id=\"line8000\"", "class=\"warp\"", "y[511] is 2", "more findings", "only part of it"})
        CHECK_MESSAGE(contains(page, part), part);
    const std::string parts = check_page({file, file, file});
    CHECK(parts.size() < page_limit);
    CHECK(occurrences(parts, "id=\"part3-line8000\"") == 1);
}

TEST_CASE("a page of many files stays under 2 MB too") {
    Result result{.file = "kernel.cu", .cases = {{.name = "small", .printed = std::string(4000, '"')}}};
    result.findings = {{.cause = Cause::stored_words, .evidence = StoredWords{.message = std::string(5000, '<')}}};
    const CheckedFile file{result, Submission::from_text("kernel.cu", "one\n")};
    for (const std::size_t count : {60, 300}) {
        const std::string page = check_page(std::vector(count, file));
        CHECK(page.size() < page_limit);
        CHECK(occurrences(page, "no room for all of this result") == count);
        CHECK(occurrences(page, "<article") == (count == 60 ? count : 0));
    }
}
