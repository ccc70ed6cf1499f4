// One grade for a lab of several parts.
#include <nlohmann/json.hpp>

#include "classroom/export/exports.hpp"
#include "classroom/pages/publish.hpp"
#include "lab_class.hpp"

namespace kgrade::testing {
namespace {

/// 1 has 25 + 42.5 + 25 points. 2 has 25 for add, and nothing else. 3's sub has not been run, and 4 is missing.
struct GradedLab : LabClass {
    GradedLab() {
        write("in", {{"1/add.cu", right_add()},
                     {"1/sub.cu", right_add("sub")},
                     {"1/scale.cu", scale_solution},
                     {"2/add.cu", right_add()},
                     {"3/add.cu", right_add()},
                     {"3/sub.cu", right_add()}});
        take("in", "id,submitted\n1,2026-03-05 12:00\n2,2026-03-01\n3,2026-03-01\n4,\n");
        for (const char* id : {"1", "2", "3"}) folder().add(id, "add", passing(id));
        folder().add("1", "sub", passing("1", 0.5, "sub"));
        folder().add("1", "scale", passing("1", 1, "scale"));
    }

    [[nodiscard]] std::string exported(Exporter exporter, const ExportRequest& request = {}) const {
        const Gradebook grades = book();
        return exporter(grades, grades.grades(), request).content;
    }
};

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(GradedLab, "parts add up by weight, and a part that was not graded is never a zero") {
        CHECK(score_of("1") == "92.5 of 100");
        CHECK(score_of("2") == "25 of 100");
        CHECK(attention_to("2") == "[sub] handed in nothing, and gets 0; [scale] handed in nothing, and gets 0");
        CHECK(score_of("3") == "no grade");
        CHECK_CONTAINS(attention_to("3"), "[sub] handed in a copy of their file for add");
        CHECK(score_of("4") == "no grade");

        set_parts(R"({ name = "add" }, { name = "sub" }, { name = "scale" })");
        folder().add("1", "sub", passing("1", 1, "sub"));
        CHECK(score_of("1") == "100 of 100");
        CHECK(score_of("2") == "33.33 of 100");
    }

    TEST_CASE_FIXTURE(GradedLab, "until the class is timed, a missing part is out of as much as one that fails") {
        folder().forget_card();
        CHECK(score_of("1") == "70 of 70");
        CHECK(score_of("2") == "17.5 of 70");
    }

    TEST_CASE_FIXTURE(GradedLab, "marks, lateness and an override apply once") {
        write("results", {{"policy.toml",
                           "format = 1\n[late]\ndue = \"2026-03-04 23:59\"\ntime_zone = \"UTC\"\npercent = 10\n"
                           "[[marks]]\nname = \"report\"\npoints = 10\n"},
                          {"adjustments.csv", "id,override,reason,report\n1,,,7.5\n3,50%,agreed,\n"}});
        CHECK(score_of("1") == "90 of 110");
        CHECK(score_of("3") == "55 of 110");
    }

    TEST_CASE_FIXTURE(GradedLab, "a part that is added later is not missing until the download is graded again") {
        set_parts(R"({ name = "add" }, { name = "sub" })");
        take("in");
        CHECK(score_of("1") == "92.5 of 100");
        set_parts(R"({ name = "add" }, { name = "scale" })");
        CHECK(score_of("1") == "no grade");
        CHECK_CONTAINS(attention_to("1"), "graded again");
        take("in");
        CHECK(score_of("1") == "100 of 100");
    }

    TEST_CASE_FIXTURE(GradedLab, "the pages and each export have one grade, and every part") {
        CHECK_CONTAINS(publish(book(), false).summary, "sub: 1 pass, 1 not graded, 2 missing");
        const std::vector<CsvRow> rows = parse_csv(read_file(*this / "results/grades.csv"), ',');
        REQUIRE(rows.size() == 5);
        const auto cell = [&](std::size_t row, const char* key) { return rows[row].cell(rows[0].find({key})); };
        CHECK(cell(1, "score") + " " + cell(1, "correctness") + " " + cell(1, "speed") == "92.5 70 22.5");
        CHECK(cell(1, "subscore") + " " + cell(1, "submaxscore") + " " + cell(1, "subratio") == "42.5 50 0.5000");
        CHECK(cell(2, "verdict") + " " + cell(2, "addverdict") + " " + cell(2, "subverdict") == "fail pass missing");
        for (const char* file : {"results/feedback/2.txt", "results/feedback/2.html"}) {
            for (const char* words : {"25 of 25, pass", "0 of 50, missing", "Its file is sub.cu", "hidden 1"})
                CHECK_CONTAINS(read_file(*this / file), words);
            CHECK_FALSE(contains(read_file(*this / file), "covert"));
        }

        CHECK(exported(canvas_gradebook) == "Student,ID,Section,Week one\n,1,,92.50\n,2,,25.00\n");
        write(".", {{"sheet.csv", "Identifier,Grade,Maximum Grade\nParticipant 1,,10\n"}});
        CHECK_CONTAINS(exported(moodle_worksheet, {.template_file = *this / "sheet.csv"}), "Participant 1,9.25,10");
        const std::string gradescope = exported(gradescope_results);
        CHECK(nlohmann::json::parse(split(gradescope, '\n')[0]).at("score").get<double>() == 92.5);
        CHECK_CONTAINS(gradescope, "sub: readable");
        CHECK_CONTAINS(exported(junit_report), R"(classname="week.2" name="sub: submission"><failure)");
    }
}

TEST_SUITE("instructor guide") {
    TEST_CASE_FIXTURE(LabClass, "a lab of two parts, in shards") {
        set_parts(R"({ name = "add" }, { name = "sub", weight = 3 })");
        write("reference/sub", {{"oracle.cpp", shipped("reference/add/oracle.cpp")}, {"solution.cu", right_add()}});
        REQUIRE(run({"dataset", "generate", "-a", "sub"}).status == 0);
        write("in", {{"ana/add.cu", wrong_add()}, {"ana/sub.cu", right_add()}, {"bo/add.cu", right_add()}});
        grade("in", {"--launcher", "env", "--shards", "2"});
        CHECK(verdicts() == "ana fail 52.5; bo fail 17.5");
        CHECK_CONTAINS(grade("in").err, "add: 0 submissions to run; 2 up to date.\nsub: 0 submissions to run; 1 up");
        CHECK(split(trim(run({"show", "results", "ana", "--json"}).out), '\n').size() == 2);

        const Ran checked = run_kgrade({"check", "-a", "week", "--device", "cpu"}, *this / "in/bo");
        CHECK(checked.status == 1);
        CHECK_CONTAINS(checked.out, "week: 1 of 2 parts pass");
        write(".", {{"Sub-1.cu", "syntax"}});
        CHECK_CONTAINS(run({"check", "Sub-1.cu", "-a", "week", "--device", "cpu"}).out, "sub: Sub-1.cu");

        // As in a handout, of which the student has deleted one part's file.
        write(".", {{"handout.toml", "format = 1\n"}, {"assignments/add/add.cu", "syntax"}});
        fs::remove_all(*this / "assignments/scale");
        CHECK_CONTAINS(run({"check", "--device", "cpu"}).out, "sub.cu  missing");

        fs::remove_all(*this / "assignments");
        CHECK_CONTAINS(run({"show", "results", "bo"}).out, "Its file is sub.cu");
    }
}

}  // namespace kgrade::testing
