#include <set>

#include "analysis/speed_guide.hpp"
#include "author/handout/carried_card.hpp"
#include "author/handout/public_files.hpp"
#include "compile/toolchain.hpp"
#include "device/card_models.hpp"
#include "execution/grading_card.hpp"
#include "fixture.hpp"
#include "report/words/speed_guide.hpp"
#include "result/score.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

const SpeedRecord recorded{
    .card = {.name = "Grader", .peak_bytes_per_second = 3e12, .peak_flops = 50e12},
    .times = {{.assignment = "matmul", .case_name = "timed", .milliseconds = 3}},
};

/// The lines that declare or launch a kernel, in the course's references and examples.
std::set<std::string> telling_lines_of_solutions(const fs::path& root) {
    std::set<std::string> lines;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
        const bool is_reference = entry.path().filename() == "solution.cu";
        const bool is_example = entry.is_regular_file() && contains(entry.path().string(), "/examples/");
        if (!is_reference && !is_example) continue;
        const std::string text = read_file(entry.path());
        for (const std::string_view line : split(text, '\n')) {
            if (contains(line, "<<<") || contains(line, "__global__")) lines.emplace(trim(line));
        }
    }
    return lines;
}

Assignment straight_matmul() {
    Assignment matmul = Course::open(data_folder()).assignment("matmul");
    matmul.points = {.correctness = 70, .speed = 30, .curve = {{.ratio = 0.75, .share = 1}}};
    return matmul;
}

Result guided(const std::optional<Card>& card, const std::string& sizes = "m=4096 n=4096 k=4096") {
    Result result;
    result.verdict = Verdict::pass;
    result.cases = {
        {.name = "timed", .sizes = sizes, .timing = Timing{.milliseconds = 8, .flops = 120e9, .bytes = 2e8}}};
    add_speed_guide(result, straight_matmul(), recorded, card);
    return result;
}

}  // namespace

TEST_SUITE_BEGIN("handouts");

TEST_CASE("a handout holds no reference, example, hidden case or secret, and check needs no arguments in it") {
    const TemporaryFolder folder;
    const fs::path root = folder.path() / "course";
    const fs::path out = folder.path() / "out";
    copy_course("gemv", root);
    const Course course = Course::open(root);
    const std::string marker = "for staff only";
    const fs::path gemv = course.assignment_folder("gemv");
    for (const fs::path& file : {course.spec_file("gemv"), gemv / "notes.txt", gemv / "answers.png",
                                 gemv / "solved.cuh", root / "datasets/gemv/one_row.h5"})
        write_file(file, "# " + marker + "\n" + (fs::exists(file) ? read_file(file) : ""));
    write_file(gemv / "README.md", read_file(gemv / "README.md") + "![](figures/rows.png)\n");
    write_file(gemv / "figures/rows.png", "a figure");
    write_file(root / "course.toml", "format = 1\nsource = \"https://example.edu/kgrade.git\"\n");
    std::set<std::string> secrets{marker, course.secret(), "hidden = true"};
    for (const Case& one : course.assignment("gemv").cases) {
        if (one.hidden) secrets.insert('"' + one.name + '"');
    }
    secrets.merge(telling_lines_of_solutions(root));
    const Ran written = run_kgrade({"handout", "gemv", "--out", out, "--device", "cpu"}, root);
    REQUIRE_MESSAGE(written.status == 0, written.err);
    REQUIRE(secrets.size() > 10);
    for (const auto& entry : fs::recursive_directory_iterator(out)) {
        if (!entry.is_regular_file()) continue;
        const std::string text = read_file(entry.path());
        for (const std::string& secret : secrets)
            CHECK_MESSAGE(!contains(text, secret), (entry.path().string() + " has " + secret));
    }
    CHECK(fs::exists(out / "assignments/gemv/figures/rows.png"));
    const std::string readme = read_file(out / "README.md");
    CHECK(split(readme, '\n').size() <= 36);
    CHECK_CONTAINS(readme, "git clone https://example.edu/kgrade.git");
    CHECK_FALSE(contains(readme, "@"));

    write_file(out / "assignments/gemv/kernel.cu", shipped("assignments/gemv/examples/warp_per_row.cu"));
    CHECK_CONTAINS(run_kgrade({"handout", "gemv", "--out", out}, root).err, "exists already");
    write_file(out / "handout.toml", SpeedRecord{recorded.card, {{"gemv", "timed_tall", 0.5}}}.text());
    const Ran checked = run_kgrade({"check", "--device", "cpu"}, out);
    CHECK(checked.status == 0);
    CHECK_CONTAINS(checked.out, "Speed is graded on the Grader, where the reference takes 0.5 ms");
    CHECK_CONTAINS(checked.out, "Estimate for the H100");
    CHECK_CONTAINS(checked.out, "of the 30 speed points");
    CHECK(run_kgrade({"check", "--shape", "rows=3,cols=70", "--device", "cpu"}, out / "datasets").status == 0);
    CHECK_CONTAINS(run_kgrade({"check"}, root).err, "name the file");

    write_file(gemv / "kernel.cu", shipped("assignments/gemv/examples/naive.cu"));
    CHECK_CONTAINS(run_kgrade({"handout", "gemv", "--out", "leaky", "--device", "cpu"}, root).err,
                   "give the solution away");
    CHECK_FALSE(fs::exists(root / "leaky"));
}

TEST_CASE("a handout is built for the card that it was written on, or else for the one that its course names") {
    const TemporaryFolder folder;
    const Course course{.root = data_folder(), .card = "H200"};
    const auto handout_for = [&](const char* name, const SpeedRecord& record) {
        const Course handout{.root = folder.path() / name};
        write_project_files(course, {"add"}, record, handout);
        write_file(handout.card_file(), card_to_carry(course, {}, record, [](const std::string&) {}).text());
        return Course::open(handout.root);
    };
    const Toolchain toolchain{.architectures = {80, 90}};
    const Course named = handout_for("named", {});
    CHECK(grading_card(named, toolchain).name == "NVIDIA H200");
    CHECK(CardFile::read(named.card_file()).description.value().name == "h200");

    Card at_hand = typical_card(90);
    at_hand.attributes.back() = 7;
    const Course described = handout_for("described", {.card = at_hand});
    CHECK(grading_card(described, toolchain).attributes == at_hand.attributes);
    CHECK(CardFile::read(described.card_file()).description.value().name == "h100");
}

TEST_CASE("the time that a score needs earns that score") {
    const std::vector<CurvePoint> curve{{0.1, 0}, {0.2, 0.5}, {0.4, 0.5}, {0.8, 0.9}};
    for (const double share : {0.1, 0.5, 0.7, 0.9})
        CHECK(speed_share(curve, ratio_for_share(curve, share).value_or(0)) == doctest::Approx(share));
    CHECK_FALSE(ratio_for_share(curve, 1));
    CHECK_CONTAINS(speed_section(straight_matmul(), recorded), "| 15 | 8 ms |\n| 22.5 | 5.333 ms |\n| 30 | 4 ms |");
}

TEST_CASE("students see points on the grading card's model, and a share of the ceiling on any other") {
    const Result same = guided(recorded.card);
    CHECK_CONTAINS(notices_of(same).at(0),
                   "about 15.0 of the 30 speed points. 22.5 points need 5.333 ms; 30 points need 4 ms.");
    CHECK(same.speed.score == 0);
    CHECK(notices_of(guided(Card{.name = "Laptop", .peak_bytes_per_second = 2e11, .peak_flops = 30e12})).at(0) ==
          "As a guide only: timed reaches 50% of this card's ceiling of 30000 GFLOP/s in float32. Speed is graded on "
          "the Grader, where the reference reaches 80% of the ceiling.");
    CHECK_FALSE(contains(notices_of(guided(recorded.card, "m=2048 n=4096 k=4096")).at(0), "reference"));
}

TEST_SUITE_END();
