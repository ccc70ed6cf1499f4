// docs/instructors.md, followed from each kind of download to its upload.
#include <nlohmann/json.hpp>

#include "classroom.hpp"

namespace kgrade::testing {
namespace {

/// Speed differs from run to run, so these classes have none. Their grades are then final on either device.
struct UntimedClass : Classroom {
    UntimedClass() {
        edit_file(*this / "assignments/add/assignment.toml", "speed = 30\ncurve = [[0.0, 0.0], [1.0, 1.0]]",
                  "speed = 0");
    }

    [[nodiscard]] std::string exported(std::vector<std::string> options) const {
        options.insert(options.begin(), {"export", "results", "--to"});
        const Ran ran = run(options);
        REQUIRE_MESSAGE(ran.status == 0, ran.err);
        return ran.out;
    }

    [[nodiscard]] std::string names_in(const std::string& zip) const {
        write_file(*this / "feedback.zip", zip);
        std::string names;
        const Download download(*this / "feedback.zip", {});
        for (const DownloadEntry& entry : download.entries()) names += entry.path + "\n";
        return names;
    }
};

}  // namespace

TEST_SUITE("instructor guide") {
    TEST_CASE_FIXTURE(UntimedClass, "Canvas") {
        write("submissions.zip", {{"exampleana_4410_77001_kernel-1.cu",
                                   replace_all(replace_all(right_add(), "add", "sum"), " c[i]", "\n c[i]")},
                                  {"samplebo_LATE_4411_77015_mine.cu", wrong_add()},
                                  {"mockcy_4412_77020_kernel.cu", "#include \"plus.cuh\"\n"},
                                  {"mockcy_4412_77021_plus-1.cuh", right_add()},
                                  {"mockcy_4412_77022_first_try.cu", wrong_add()}});
        const std::string head = "Student,ID,SIS Login ID,Section,Lab 2 (5501)\n    Points Possible,,,,10.00\n";
        write(".", {{"gradebook.csv", head + "Ana,4410,ana,A,\nBo,4411,bo,A,\nCy,4412,cy,A,\nDi,4413,di,A,\n"}});
        CHECK_CONTAINS(grade("submissions.zip", {"--roster", "gradebook.csv"}).out, "Cy (4412) needs a decision");
        CHECK(verdicts() == "4410 pass 70; 4411 fail 0; 4412 needs_decision; 4413 missing");
        CHECK_CONTAINS(read_file(*this / "results/index.html"),
                       "As <code>assignments/add/examples/plain.cu</code>: <a href=\"feedback/4410.html\">");

        CHECK_CONTAINS(grade("submissions.zip", {"--only", "cy", "--file", "kernel.cu"}).out,
                       "needs decision -> 70 of 70");
        edit_file(*this / "results/adjustments.csv", "4411,Bo,,", "4411,Bo,35,one index off");
        CHECK_CONTAINS(run({"report", "results"}).out, "0 of 70 -> 35 of 70");
        CHECK_CONTAINS(grade("submissions.zip").err, "0 submissions to run; 3 up to date");
        CHECK(exported({"canvas", "--template", "gradebook.csv"}) ==
              head + "Ana,4410,ana,A,10.00\nBo,4411,bo,A,5.00\nCy,4412,cy,A,10.00\nDi,4413,di,A,\n");
        CHECK_CONTAINS(names_in(exported({"canvas-feedback"})), "samplebo_LATE_4411_77015_mine.cu\n");

        const std::string feedback = read_file(*this / "results/feedback/4411.txt");
        CHECK_CONTAINS(feedback, "c[3][9]");
        CHECK_FALSE((contains(feedback, "covert") || contains(feedback, "one index off")));
        for (const char* file : {"results/feedback/4410.html", "results/feedback/4411.html"}) {
            const std::string page = read_file(*this / file);
            for (const char* view : {"class=\"warp\"", " wrote it at "}) CHECK_MESSAGE(contains(page, view), view);
            CHECK_FALSE(contains(page, "covert"));
        }
        const std::string shown = run({"show", "results", "bo"}).out;
        for (const char* part : {"covert", "one index off", "History", "if (i < count - 1)"})
            CHECK_CONTAINS(shown, part);
    }

    TEST_CASE_FIXTURE(UntimedClass, "Moodle") {
        write("GPU-Lab 2-77.zip",
              {{"Zoë Model_90211_assignsubmission_file/lab.zip", zip_of({{"lab/kernel.cu", right_add()}})}});
        const std::string sheet =
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
            "Participant 90211,Zoë Model,Submitted,,50.00,\"Thursday, 5 March 2026, 1:10 AM\",-\n"
            "Participant 90212,Bo Sample,No submission,,50.00,-,-\n";
        write(".", {{"worksheet.csv", sheet}});
        grade("GPU-Lab 2-77.zip", {"--roster", "worksheet.csv"});
        for (const char* key : {"[late]", "due =", "time_zone =", "percent ="})
            edit_file(*this / "results/policy.toml", std::string("# ") + key, key);
        CHECK(exported({"moodle", "--template", "worksheet.csv"}) ==
              replace_all(sheet, "Submitted,,", "Submitted,45.00,"));
        CHECK(names_in(exported({"moodle-feedback"})) ==
              "Zoë Model_90211_assignsubmission_file/feedback.html\n"
              "Zoë Model_90211_assignsubmission_file/feedback.txt\n");
    }

    TEST_CASE_FIXTURE(UntimedClass, "Gradescope") {
        write("export.zip", {{"assignment_5501_export/submission_880012/kernel.cu", right_add()},
                             {"assignment_5501_export/submission_metadata.yml", R"(---
submission_880012:
  :submitters:
  - :name: Ana Example
    :sid: '0012345'
  - :name: Bo Sample
    :email: bo@example.edu
  :created_at: 2026-03-04 22:58:07.120000000 Z
  :results:
    output: |
      :sid: '666'
...
submission_880013:
  :submitters:
  - :name: Cy Mock
    :sid: '0012347'
)"}});
        grade("export.zip");
        CHECK(verdicts() == "0012345 pass 70; 0012347 missing; bo@example.edu pass 70");
        const auto results = nlohmann::json::parse(exported({"gradescope", "--only", "12345"}));
        CHECK(results.at("score").get<double>() == 70);
        CHECK(results.at("tests").at(0).at("status").get<std::string>() == "passed");
        CHECK(results.at("tests").back().at("visibility").get<std::string>() == "after_published");
    }

    TEST_CASE_FIXTURE(Classroom, "one student's folder, as in an autograder or CI") {
        write("submission", {{"mine.cu", right_add()}, {"notes.pdf", "%PDF"}});
        grade("submission", {"--student", "ana"});
        CHECK(verdicts() == "ana pass 70");
        const Result result = result_from_json(run({"show", "results", "ana", "--json"}).out);
        CHECK(result.complete == on_gpu());
        const Ran strict = run({"export", "results", "--to", "gradescope"});
        CHECK(strict.status == (on_gpu() ? 0 : 2));
        CHECK(contains(strict.err, "--partial") != on_gpu());
        CHECK(nlohmann::json::parse(run({"export", "results", "--to", "gradescope", "--partial"}).out)
                  .at("score")
                  .get<double>() == doctest::Approx(100 * result.score.value() / result.max_score).epsilon(1e-3));
        CHECK_CONTAINS(run({"export", "results", "--to", "junit"}).out,
                       "<testcase classname=\"add.ana\" name=\"readable\"></testcase>");

        // A folder that was sent to a colleague has no course beside it.
        fs::remove_all(*this / "assignments");
        CHECK_CONTAINS(run({"report", "results"}).out, "1 student; 1 pass");
    }
}

}  // namespace kgrade::testing
