#include "classroom.hpp"
#include "classroom/export/exports.hpp"
#include "classroom/pages/publish.hpp"
#include "classroom/run/device_code.hpp"
#include "system/error.hpp"

namespace kgrade::testing {
namespace {

constexpr const char* awkward = "=1+1<img src=x>\"&\x1b[2J";

/// 1 has 85 points, 2 fails the hidden case, 3 is not graded and 4 is missing.
struct MixedClass : Classroom {
    MixedClass() {
        write("in", {{"1.cu", right_add()}, {"2.cu", wrong_add()}, {"3.cu", right_add("3")}});
        take("in", "id,name\n1,Ana Example\n" + csv_line({"2", awkward}) + "3,Cy\n4,Di\n");
        Record first = passing("1", 0.5);
        Record second = passing("2");
        first.device_code = second.device_code = "same";
        second.result.verdict = second.result.cases[2].verdict = Verdict::fail;
        second.result.cases[0].printed = awkward;
        second.result.findings = {{.evidence = StoredWords{"c[6][12] is SECRET", "SECRET", "SECRET"},
                                   .where = {"2.cu", 4},
                                   .kind = FindingKind::mismatch,
                                   .cases = {"covert"},
                                   .hidden = true},
                                  {.evidence = StoredWords{awkward, "", "MAP"},
                                   .kind = FindingKind::race,
                                   .severity = Severity::warning,
                                   .cases = {"readable", "covert"}}};
        Record third = passing("3");
        third.result.verdict = Verdict::not_graded;
        third.result.not_graded = NotGraded{.error = "no room for SECRET"};
        folder().add("1", first);
        folder().add("2", second);
        folder().add("3", third);
    }

    [[nodiscard]] Export exported(Exporter exporter, const std::string& sheet = {},
                                  const std::string& column = {}) const {
        write(".", {{"sheet.csv", sheet}});
        const Gradebook grades = book();
        return exporter(grades, grades.grades(), {sheet.empty() ? fs::path() : *this / "sheet.csv", column});
    }
};

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(MixedClass, "students see no hidden case and no other student, and their text stays text") {
        const Gradebook grades = book();
        const std::string summary = publish(grades, grades.grades(), false);
        const std::string page = read_file(*this / "results/feedback/2.html");
        const std::string junit = exported(junit_report).content;
        for (const std::string& text :
             {page, read_file(*this / "results/feedback/2.txt"), junit, read_file(*this / "results/feedback/3.html"),
              std::string(split(exported(gradescope_results).content, '\n')[1])}) {
            for (const char* secret : {"SECRET", "covert", "cols=13", "Ana", "\x1b"})
                CHECK_MESSAGE(!contains(text, secret), text);
            CHECK_CONTAINS(text, "hidden 1");
        }
        CHECK_CONTAINS(page, "class=\"flagged\">    if (i &lt; count - 1)");
        CHECK_CONTAINS(page, "<pre>MAP</pre>");
        CHECK_CONTAINS(junit, "name=\"add.3\" tests=\"1\" failures=\"0\" errors=\"1\"");

        const std::string index = read_file(*this / "results/index.html");
        for (const std::string& text : {page, index, junit})
            CHECK_FALSE((contains(text, "<img") || contains(text, "<script>alert")));
        for (const char* part :
             {"covert", "1 of 2", "1 &times; mismatch", "Identical device code", "no room for SECRET"})
            CHECK_CONTAINS(index, part);
        CHECK_CONTAINS(read_file(*this / "results/grades.csv"), "\n2,\"'=1+1<img");
        CHECK_CONTAINS(summary, "4 students; 1 pass, 1 fail, 1 not graded, 1 missing");
    }

    TEST_CASE_FIXTURE(MixedClass, "a Canvas gradebook changes only in the cells that get a grade") {
        const std::string sheet =
            "Student,ID,Section,Lab 1 (11),Lab 2 (12),Final Score\n"
            ",,,Manual Posting,,\n"
            "    Points Possible,,,5.00,20.00,(read only)\n"
            "\"Example, Ana\",1,A,4.50,,=1\n"
            "Bo,2,A,,EX,\n"
            "Cy,3,A,1,7.25,\n"
            "Di,4,A,,,\n";
        const std::string wanted = replace_all(sheet, "4.50,,", "4.50,17.00,");
        CHECK(exported(canvas_gradebook, sheet, "lab 2").content == wanted);
        const std::string resaved =
            "\xEF\xBB\xBFGrades\r\n\r\n" + replace_all(replace_all(sheet, ",", ";"), "; Ana", ", Ana");
        CHECK(exported(canvas_gradebook, resaved, "Lab 2 (12)").content == wanted);
        CHECK(exported(canvas_gradebook, replace_all(sheet, "\n", ",\n"), "Lab 2").content == wanted);
        CHECK_CONTAINS(exported(canvas_gradebook, replace_all(sheet, "Points Possible", "Puntos"), "Lab 2").content,
                       "17.00");
        CHECK_CONTAINS(join(exported(canvas_gradebook, sheet, "Lab 1").remarks, "\n"),
                       "An earlier grade is replaced: 1");
        CHECK_CONTAINS(refusal_of([&] { static_cast<void>(exported(canvas_gradebook, sheet)); }),
                       "'Lab 1 (11)', 'Lab 2 (12)'");
        CHECK_CONTAINS(
            refusal_of([&] { static_cast<void>(exported(canvas_gradebook, "Student,ID,Section,L (1)\nX,9,,\n")); }),
            "no row");
        CHECK(exported(canvas_gradebook, {}, "Lab 2")
                  .content.starts_with("Student,ID,Section,Lab 2\nAna Example,1,,85.00\n"));
    }

    TEST_CASE_FIXTURE(MixedClass, "a Moodle worksheet keeps its decimal mark, its locks and its maximum") {
        write("results", {{"adjustments.csv", "id,override,reason\n4,120,extra credit\n"}});
        const Export output = exported(moodle_worksheet,
                                       "Identifier;Grade;Maximum Grade;Grade can be changed;Feedback comments\n"
                                       "Participant 1;;10,00;Yes;kept\nParticipant 2;3,00;10,00;No;\n"
                                       "Participant 3;;10,00;Yes;\nParticipant 4;;10,00;Yes;\n");
        CHECK(output.content ==
              "Identifier,Grade,Maximum Grade,Grade can be changed,Feedback comments\n"
              "Participant 1,\"8,50\",\"10,00\",Yes,kept\nParticipant 2,\"3,00\",\"10,00\",No,\n"
              "Participant 3,,\"10,00\",Yes,\nParticipant 4,\"10,00\",\"10,00\",Yes,\n");
    }

    TEST_CASE_FIXTURE(MixedClass, "not graded is no result for Gradescope, and never a zero") {
        const Gradebook grades = book();
        CHECK_THROWS_AS(gradescope_results(grades, {grades.grade(grades.list().at("3"))}, {}), MachineError);
    }

    TEST_CASE("device code is compared without its names and lines") {
        const std::string ptx =
            ".visible .entry _Z3addPf(.param .u64 _Z3addPf_param_0) {\n"
            "\t.loc 1 4 5\n\tld.param.u64 %rd1, [_Z3addPf_param_0]; // a\n\tadd.s64 %rd2, %rd1, 4;\n}\n";
        const std::string digest = device_code_digest(ptx);
        CHECK(digest == device_code_digest(replace_all(replace_all(ptx, "_Z3addPf", "sum"), "1 4 5", "2 9 1")));
        CHECK(digest != device_code_digest(replace_all(ptx, "%rd1, 4", "%rd1, 8")));
        CHECK(digest != device_code_digest(replace_all(ptx, "add.s64", "sub.s64")));
        CHECK(device_code_digest(".version 8.0\n").empty());
    }
}

}  // namespace kgrade::testing
