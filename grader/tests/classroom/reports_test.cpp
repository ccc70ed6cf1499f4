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
        RunRecord first = passing("1", 0.5);
        RunRecord second = passing("2");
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
        RunRecord third = passing("3");
        third.result.verdict = Verdict::not_graded;
        third.result.not_graded = NotGraded{.error = "no room for SECRET"};
        folder().add("1", "add", first);
        folder().add("2", "add", second);
        folder().add("3", "add", third);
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
        const std::string summary = publish(grades, false).summary;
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

    TEST_CASE_FIXTURE(MixedClass, "not graded is no result for Gradescope, and never a zero") {
        const Gradebook grades = book();
        const Export alone = gradescope_results(grades, {grades.grade(grades.list().at("3"))}, {});
        CHECK_FALSE(alone.has_grade);
        CHECK(alone.content.starts_with(R"({"output":"NOT GRADED)"));
        CHECK_FALSE(contains(exported(gradescope_results).content, "NOT GRADED"));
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
