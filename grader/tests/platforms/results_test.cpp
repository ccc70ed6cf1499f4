// What Gradescope shows and counts, from records that are made up here.
#include "../classroom/lab_class.hpp"
#include "classroom/export/exports.hpp"
#include "result/json_forms.hpp"

namespace kgrade::testing {
namespace {

constexpr std::size_t covert = 2;

struct OneUpload : Classroom {
    OneUpload() {
        write("in", {{"kernel.cu", right_add()}});
        take("in", {}, {.student = "ana"});
    }

    /// It passes, on the emulator.
    [[nodiscard]] RunRecord emulated() const {
        RunRecord record = passing("ana");
        record.result.device = DeviceKind::emulator;
        record.result.speed_obstacle = SpeedObstacle{};
        record.result.cases.pop_back();
        return record;
    }

    [[nodiscard]] Json results_of(const RunRecord& record, const ExportRequest& request = {.partial = true}) const {
        fs::remove_all(*this / "results/store");
        take("in", {}, {.student = "ana"});
        folder().claim_card("Test Card");
        folder().add("ana", "add", record);
        return results(request);
    }

    [[nodiscard]] Json results(const ExportRequest& request = {.partial = true}) const {
        const Gradebook grades = book();
        return Json::parse(gradescope_results(grades, grades.grades(), request).content);
    }

    [[nodiscard]] ExportRequest with_metadata(const std::string& text) const {
        write(".", {{"submission_metadata.json", text}});
        return {.template_file = *this / "submission_metadata.json", .partial = true};
    }
};

void fail_case(RunRecord& record, std::size_t index, FindingKind kind = FindingKind::mismatch) {
    CaseResult& one = record.result.cases.at(index);
    one.verdict = record.result.verdict = Verdict::fail;
    for (Finding& finding : record.result.findings) {
        if (finding.kind != kind) continue;
        finding.cases.push_back(one.name);
        return;
    }
    record.result.findings.push_back(
        {.evidence = StoredWords{"wrong in " + one.name}, .kind = kind, .cases = {one.name}, .hidden = one.hidden});
}

/// All that a student gets before the grades are published. The site shows the total only if it shows every test.
std::string seen_at_once(Json results) {
    Json& tests = results.at("tests");
    const std::size_t all = tests.size();
    const auto is_withheld = [](const Json& test) { return test.at("visibility") != "visible"; };
    tests.erase(std::remove_if(tests.begin(), tests.end(), is_withheld), tests.end());
    if (tests.size() < all) results.erase("score");
    results.erase("leaderboard");
    return results.dump();
}

double sum_over_tests(const Json& results, const char* field) {
    double sum = 0;
    for (const Json& test : results.at("tests")) sum += test.at(field).get<double>();
    return sum;
}

void check_score(const Json& results, double score, double maximum) {
    INFO(results.dump(1));
    CHECK(results.at("score").get<double>() == doctest::Approx(score).epsilon(1e-3));
    CHECK(sum_over_tests(results, "score") == doctest::Approx(score).epsilon(1e-3));
    CHECK(sum_over_tests(results, "max_score") == doctest::Approx(maximum).epsilon(1e-3));
}

std::string output_without_grade(const Json& results) {
    CHECK_FALSE(results.contains("score"));
    REQUIRE(results.at("tests").size() == 1);
    CHECK(sum_over_tests(results, "score") + sum_over_tests(results, "max_score") == 0);
    CHECK_FALSE(results.at("extra_data").at("graded").get<bool>());
    return replace_all(results.at("output").get<std::string>(), "\n", " ");
}

}  // namespace

TEST_SUITE("Gradescope") {
    TEST_CASE_FIXTURE(OneUpload, "the points that were judged fill the maximum, and the tests add up to the score") {
        edit_file(course().spec_file("add"), "whole = true", "whole = true, weight = 2");
        RunRecord record = emulated();
        check_score(results_of(record), 100, 100);

        fail_case(record, 1);
        check_score(results_of(record), 75, 100);
        ExportRequest request = with_metadata(R"({"assignment": {"total_points": "20.0", "due_date": null}})");
        check_score(results(request), 15, 20);
        CHECK(results(request).at("tests").at(0).at("score").get<double>() == 10);
        request.points = "7.5";
        check_score(results(request), 5.63, 7.5);

        check_score(results_of(passing("ana", 0.5)), 85, 100);
        write("results", {{"adjustments.csv", "id,override,reason\nana,50%,appeal\n"}});
        check_score(results(), 50, 100);
    }

    TEST_CASE_FIXTURE(OneUpload, "points finer than a hundredth leave no case unjudged") {
        edit_file(course().spec_file("add"), "correctness = 70", "correctness = 33.333");
        check_score(results_of(emulated(), with_metadata(R"({"assignment": {"total_points": "20.0"}})")), 20, 20);
    }

    TEST_CASE_FIXTURE(OneUpload, "an upload that has only an override is not said to be missing") {
        write("results", {{"adjustments.csv", "id,override,reason\nana,50%,read by staff\n"}});
        check_score(results(), 50, 100);
        CHECK_FALSE(contains(results().dump(), "Nothing was handed in"));
    }

    TEST_CASE_FIXTURE(OneUpload, "no other export takes --points, which it would ignore") {
        CHECK_CONTAINS(run({"export", "results", "--to", "canvas", "--points", "10"}).err, "--to gradescope");
    }

    TEST_CASE_FIXTURE(LabClass, "a lab's parts share the maximum, and one that is missing is named") {
        write("in", {{"add.cu", right_add("a")}, {"sub.cu", right_add("b")}});
        take("in", {}, {.student = "ana"});
        folder().claim_card("Test Card");
        folder().add("ana", "add", passing("ana"));
        RunRecord record = passing("ana", 1, "sub");
        fail_case(record, covert);
        folder().add("ana", "sub", record);
        const Gradebook grades = book();
        const Json results = Json::parse(gradescope_results(grades, grades.grades(), {.points = "40"}).content);
        // All of add's 10, and three quarters of the 14 that sub has for correctness.
        check_score(results, 20.5, 40);
        CHECK_CONTAINS(seen_at_once(results), "this one is scale.cu");
        CHECK_FALSE(contains(seen_at_once(results), "mismatch"));
    }

    TEST_CASE_FIXTURE(OneUpload, "what shows at once is the same whatever the hidden cases did") {
        edit_file(course().spec_file("add"), "cases = [",
                  "cases = [{name = 'vast', sizes = {rows = 9000, cols = 9000}, scale = 'large', hidden = true},");
        write("results", {{"policy.toml", "format = 1\n[late]\ndue = '2026-03-01'\ntime_zone = 'UTC'\npercent = 10"}});
        const ExportRequest late = with_metadata(R"({"created_at": "2026-03-02T08:00:00.000000-07:00"})");
        for (const bool fails_in_public : {false, true}) {
            RunRecord base = emulated();
            std::erase_if(base.result.cases, [](const CaseResult& one) { return one.name == "vast"; });
            if (fails_in_public) fail_case(base, 1);
            const Json best = results_of(base, late);
            CHECK(contains(seen_at_once(best), "wrong in one") == fails_in_public);
            CHECK_CONTAINS(seen_at_once(best), "costs 10%");

            std::vector<RunRecord> worse(4, base);
            fail_case(worse[0], covert);
            fail_case(worse[1], covert, FindingKind::race);
            worse[1].result.checks = {Check::bounds};
            fail_case(worse[2], covert, FindingKind::host_compute);
            worse[3].result.cases.push_back({.name = "vast", .hidden = true});
            fail_case(worse[3], covert + 1);
            for (const RunRecord& record : worse) {
                const Json json = results_of(record, late);
                CHECK(seen_at_once(json) == seen_at_once(best));
                CHECK(json.at("score").get<double>() < best.at("score").get<double>());
                check_score(json, json.at("score").get<double>(), 100);
            }
        }
    }

    TEST_CASE_FIXTURE(OneUpload, "speed points would tell of the hidden cases, so they are withheld too") {
        RunRecord record = passing("ana", 0.5);
        const std::string seen = seen_at_once(results_of(record));
        fail_case(record, covert);
        record.result.cases.back().timing.reset();
        CHECK(seen_at_once(results_of(record)) == seen);
    }

    TEST_CASE_FIXTURE(OneUpload, "where a public case could not be judged, a hidden failure brings no grade either") {
        const ExportRequest on_site = with_metadata(R"({"assignment": {}})");
        RunRecord record = emulated();
        record.result.cases.at(1).verdict = Verdict::not_graded;
        record.result.findings.push_back({.evidence = StoredWords{"a texture"},
                                          .kind = FindingKind::unsupported,
                                          .severity = Severity::note,
                                          .cases = {"one"}});
        RunRecord failing = record;
        fail_case(failing, covert);
        record.result.not_graded = NotGraded{NotGraded::Reason::emulator_gap};
        const Json passing_results = results_of(record, on_site);
        CHECK_CONTAINS(output_without_grade(passing_results), "Do without it");
        CHECK_CONTAINS(output_without_grade(passing_results), "a texture");
        CHECK_FALSE(contains(output_without_grade(passing_results), "staff will look"));
        CHECK(results_of(failing, on_site).dump() == passing_results.dump());
        CHECK(results().at("score").get<double>() == 50);
    }

    TEST_CASE_FIXTURE(LabClass, "a student is told of a file that may be for another assignment or part") {
        const auto output = [&] {
            const Gradebook grades = book();
            const Json results = Json::parse(gradescope_results(grades, grades.grades(), {}).content);
            return replace_all(results.at("output").get<std::string>(), "\n", " ");
        };
        write("in", {{"mine.cu", right_add()}});
        take("in", {}, {.student = "ana"});
        CHECK_CONTAINS(output(), "If mine.cu is your solution to it, call that sub.cu");
        CHECK_CONTAINS(output(), "this one is scale.cu");

        lab = "add";
        fs::remove_all(*this / "results");
        write("twin", {{"sub.cu", right_add()}});
        take("twin", {}, {.student = "ana"});
        folder().add("ana", "add", passing("ana"));
        CHECK_CONTAINS(output(), "sub.cu was graded as add, though it seems to be for sub");
    }

    TEST_CASE_FIXTURE(OneUpload, "with no hidden case, nothing is withheld") {
        edit_file(course().spec_file("add"), ", hidden = true", "");
        CHECK_CONTAINS(seen_at_once(results_of(emulated())), R"({"score":100,)");
    }

    TEST_CASE_FIXTURE(OneUpload, "lateness is by the site's times, with the student's own extension") {
        const auto uploaded_by = [&](const std::string& users) {
            return with_metadata(R"({"created_at": "2026-03-06T00:30:12.365935-08:00",
                "assignment": {"due_date": "2026-03-04T23:59:00.000000-08:00", "total_points": "50.0"},
                "users": [)" + users +
                                 "]}");
        };
        const std::string plain = R"({"email": "bo@example.edu"})";
        check_score(results_of(emulated(), uploaded_by(plain)), 50, 50);

        write("results", {{"policy.toml", "format = 1\n[late]\ndue = '2020-01-01'\ntime_zone = 'UTC'\npercent = 10"}});
        check_score(results(uploaded_by(plain)), 40, 50);
        check_score(results(uploaded_by(R"({"assignment": {"due_date": "2026-03-05T23:59:00-08:00"}})")), 45, 50);
        check_score(results(uploaded_by(R"({"assignment": {"due_date": "2026-03-06T00:30:00-08:00"}}, )" + plain)), 50,
                    50);
        for (const char* damaged : {"{", "[]", R"({"created_at": "soon"})", R"({"assignment": {"total_points": "x"}})"})
            CHECK_CONTAINS(input_error_of([&] { static_cast<void>(results(with_metadata(damaged))); }),
                           "metadata.json");
    }

    TEST_CASE_FIXTURE(OneUpload, "where there is no grade, the results say what to do and state no zero") {
        RunRecord fault = emulated();
        fault.result.verdict = Verdict::not_graded;
        fault.result.not_graded = NotGraded{.error = "no room for SECRET"};
        const std::string said = output_without_grade(results_of(fault));
        CHECK_CONTAINS(said, "no fault of yours");
        CHECK_FALSE(contains(said, "SECRET"));

        const auto output_for = [&](const ZipEntries& files) {
            fs::remove_all(*this / "in");
            fs::remove_all(*this / "results");
            fs::create_directory(*this / "in");
            write("in", files);
            take("in", {}, {.student = "ana"});
            return output_without_grade(results());
        };
        CHECK_CONTAINS(output_for({}), "Upload your solution");
        CHECK_CONTAINS(output_for({{"notes.txt", "notes"}}), "only notes.txt. Upload again");
        CHECK_CONTAINS(output_for({{"a.cu", right_add("a")}, {"b.cu", wrong_add()}}), "a.cu, b.cu. Upload again");
        const Ran ran = run({"export", "results", "--to", "gradescope"});
        CHECK(ran.status == 3);
        CHECK_CONTAINS(output_without_grade(Json::parse(ran.out)), "b.cu");
    }
}

}  // namespace kgrade::testing
