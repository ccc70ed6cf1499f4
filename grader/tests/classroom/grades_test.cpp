#include "classroom.hpp"
#include "classroom/pages/grades_table.hpp"
#include "classroom/run/local.hpp"
#include "classroom/run/pending.hpp"
#include "device/card_models.hpp"
#include "system/error.hpp"

namespace kgrade::testing {
namespace {

constexpr const char* late_policy = R"(format = 1
[late]
due = "2026-03-04 23:59"
time_zone = "America/Chicago"
percent = 10
most_percent = 50
)";

/// Ana passes at half the reference's speed, for 85 points. Bo handed in nothing.
struct SmallClass : Classroom {
    SmallClass() {
        write("in", {{"ana.cu", right_add()}});
        take("in", "id,name,sid\nana,Ana,0042\nbo,Bo,0043\n");
        folder().add("ana", "add", passing("ana", 0.5));
    }

    [[nodiscard]] std::string score(const std::string& id = "ana") const { return score_of(id); }

    [[nodiscard]] std::string score_with(const std::string& adjustments) const {
        write("results", {{"adjustments.csv", adjustments}});
        return score();
    }

    [[nodiscard]] RerunCriteria criteria() const {
        return {.conditions = course_conditions(course(), course().assignment("add")),
                .card = folder().card(),
                .has_gpu = true,
                .can_time = true};
    }

    [[nodiscard]] std::optional<RunReason> reason(const RerunCriteria& now) const {
        return reason_to_run(folder().history("ana", "add").records,
                             folder().class_list().at("ana").work_on("add").source, now);
    }
};

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE("times as people write them") {
        const auto utc = [](const char* text, DateOrder order = DateOrder::unknown) {
            return moment_text(parse_moment(text, {"America/Chicago", order}));
        };
        for (const char* text :
             {"2026-03-04 22:58", "2026-03-04T22:58:07-06:00", "2026-03-05 04:58:07.120000000 Z",
              "2026-03-04 20:58:07 -0800", "Wednesday, March 4, 2026, 10:58 PM", "4 Mar 2026 22:58", "4.3.2026 22:58",
              "2026/3/4 22:58", "22:58 Wed 4th March 26", "2026-03-05 10:28 +05:30", "5 Mar 2026 05:58 GMT+1",
              "'2026-03-04 22:58", "46085.95694", "46085,95694"}) {
            CHECK_MESSAGE(utc(text) == "2026-03-05 04:58 UTC", std::string(text));
        }
        CHECK(utc("3/4/26 10:58 pm", DateOrder::month_first) == "2026-03-05 04:58 UTC");
        CHECK(utc("3/14/2026 12:05 AM") == "2026-03-14 05:05 UTC");
        CHECK(utc("Sept 1, 2026 at 00:30 AM") == "2026-09-01 05:30 UTC");
        CHECK(utc("3/3/2026 12:00") == "2026-03-03 18:00 UTC");
        // The clocks skip the first of these, and show the second twice.
        CHECK(utc("2026-03-08 02:30") == "2026-03-08 08:30 UTC");
        CHECK(utc("2026-11-01 01:30") == "2026-11-01 06:30 UTC");
        // These lie beyond the changes that any zone's file lists.
        CHECK(utc("2050-01-04 12:00") == "2050-01-04 18:00 UTC");
        CHECK(utc("2050-07-04 12:00") == "2050-07-04 17:00 UTC");
        CHECK(utc("14/3/2026") == "2026-03-15 04:59 UTC");
        CHECK_CONTAINS(input_error_of([&] { utc("3/4/2026 22:58"); }), "day first or month first");
        for (const char* text : {"2026-02-30", "2026-03-04 25:00", "2026-03-04 22:60", "2026-03-04 13:00 pm", "soon",
                                 "46085", "2026-03-04 22:58 CEST"})
            CHECK_CONTAINS(input_error_of([&] { utc(text); }), "is not a time");
        CHECK(is_time_zone("Asia/Shanghai"));
        CHECK_FALSE(is_time_zone("Chicago"));
    }

    TEST_CASE_FIXTURE(SmallClass, "points, weights and the curve change grades with no rerun") {
        const fs::path spec = *this / "assignments/add/assignment.toml";
        CHECK(score() == "85 of 100");
        edit_file(spec, "[1.0, 1.0]]", "[0.5, 1.0]]  # kinder");
        edit_file(spec, "correctness = 70", "correctness = 60");
        edit_file(spec, "whole = true", "whole = true, weight = 3");
        CHECK(score() == "90 of 90");
        CHECK_FALSE(reason(criteria()).has_value());
        edit_file(spec, "cols = 13", "cols = 14");
        CHECK(reason(criteria()) == RunReason::spec_changed);
        const Gradebook grades = book();
        CHECK_CONTAINS(words_for(grades.grade(grades.list().at("ana")).concerns.at(0)), "before the spec");
    }

    TEST_CASE_FIXTURE(SmallClass, "only what changed is run again") {
        RerunCriteria now = criteria();
        now.conditions.toolchain = "newer";
        CHECK(reason(now) == RunReason::toolchain_changed);
        now.has_gpu = now.can_time = false;
        CHECK_FALSE(reason(now).has_value());
        edit_file(*this / "reference/add/solution.cu", "void solve", "void  solve");
        CHECK(reason(criteria()) == RunReason::reference_changed);
        write_file(*this / "datasets/add/one.h5", "other");
        CHECK(reason(criteria()) == RunReason::datasets_changed);
        write("in", {{"ana.cu", right_add("again")}});
        take("in");
        CHECK(reason(criteria()) == RunReason::source_changed);
        CHECK(score() == "no grade");
    }

    TEST_CASE_FIXTURE(SmallClass, "an emulated result is run again for another card, if it says which it had") {
        fs::remove_all(*this / "results/store/results");
        RunRecord record = passing("ana");
        record.result.device = DeviceKind::emulator;
        folder().add("ana", "add", record);
        RerunCriteria now{.conditions = record.conditions};
        now.conditions.emulated_card = card_condition(*card_named("H200"));
        CHECK_FALSE(reason(now).has_value());

        record.conditions.emulated_card = card_condition(*card_named("H100"));
        folder().add("ana", "add", record);
        CHECK(reason(now) == RunReason::emulated_card_changed);
        now.conditions = record.conditions;
        CHECK_FALSE(reason(now).has_value());
    }

    TEST_CASE_FIXTURE(SmallClass, "a lesser result never replaces a good one") {
        RunRecord record = passing("ana");
        SUBCASE("not graded") {
            record.result.verdict = Verdict::not_graded;
            record.result.not_graded = NotGraded{.error = "the disk is full"};
        }
        SUBCASE("from the emulator") { record.result.device = DeviceKind::emulator; }
        SUBCASE("from a busy card") { record.result.speed_obstacle = {SpeedObstacle::Reason::card_busy}; }
        SUBCASE("from another model") { record.result.card = "Other Card"; }
        folder().add("ana", "add", record);
        CHECK(score() == "85 of 100");
        folder().add("ana", "add", passing("ana", 0.1));
        CHECK(score() == "73 of 100");
    }

    TEST_CASE_FIXTURE(SmallClass, "times from another model of card earn nothing until they are taken again") {
        folder().forget_card();
        folder().claim_card("Other Card");
        CHECK(score() == "70 of 70");
        CHECK(reason(criteria()) == RunReason::not_timed_on_card);
    }

    TEST_CASE_FIXTURE(SmallClass, "lateness costs only what the policy says") {
        CHECK(score_with("id,submitted\nana,2026-03-06 00:10\n") == "85 of 100");
        write("results", {{"policy.toml", late_policy}});
        CHECK(score() == "68 of 100");
        CHECK(score_with("id,submitted\nana,2026-03-04 23:59:40\n") == "85 of 100");
        CHECK(score_with("id,submitted\nana,2026-03-05 06:00 UTC\n") == "76.5 of 100");
        CHECK(score_with("id,submitted\nana,2026-04-01\n") == "42.5 of 100");
        CHECK(score_with("id,submitted,extension\nana,2026-03-06 00:10,1\n") == "76.5 of 100");
        CHECK(score_with("id,submitted,extension\nana,2026-03-06 00:10,25 h\n") == "85 of 100");
        CHECK(score_with("id,submitted,extension\nana,2026-03-06 00:10,2026-03-06\n") == "85 of 100");
        write("results", {{"policy.toml", late_policy + std::string("per = \"hour\"\ngrace_minutes = 15\n")}});
        CHECK(score_with("id,submitted\nana,2026-03-05 00:10\n") == "85 of 100");
        CHECK(score_with("id,submitted\nana,2026-03-05 01:10\n") == "68 of 100");
    }

    TEST_CASE_FIXTURE(SmallClass, "a day of extension or of lateness ends at the deadline's time on the clock") {
        // The clocks go forward on 8 March.
        write("results", {{"policy.toml", late_policy}});
        CHECK(score_with("id,submitted,extension\nana,2026-03-09 23:59,5\n") == "85 of 100");
        CHECK(score_with("id,submitted,extension\nana,2026-03-10 00:30,5 days\n") == "76.5 of 100");
        CHECK(score_with("id,submitted,extension\nana,2026-03-10 00:30,120 h\n") == "85 of 100");
        CHECK(score_with("id,submitted,extension\nana,2026-03-09 00:30,3\n") == "68 of 100");
        // They go back on 1 November.
        write("results", {{"policy.toml", replace_all(late_policy, "03-04", "10-31")}});
        CHECK(score_with("id,submitted,extension\nana,2026-11-01 23:45,1\n") == "85 of 100");
        CHECK(score_with("id,submitted\nana,2026-11-01 23:45\n") == "76.5 of 100");
    }

    TEST_CASE_FIXTURE(SmallClass, "a spreadsheet's number for a date is no count of days") {
        write("results", {{"policy.toml", late_policy}});
        CHECK(score_with("id,submitted,extension\nana,2026-03-07 13:00,46088.5\n") == "76.5 of 100");
        CHECK_CONTAINS(input_error_of([&] { static_cast<void>(score_with("id,extension\nana,46088\n")); }),
                       "2026-03-07");
    }

    TEST_CASE_FIXTURE(SmallClass, "a mark may be called anything, and an entry that changes nothing is named") {
        write("results", {{"policy.toml", "format = 1\n[[marks]]\nname = \"notes taken\"\npoints = 10\n"}});
        CHECK(score_with("id,notes taken,note to self\nana,4,ask again\n") == "89 of 110");
        CHECK_CONTAINS(input_error_of([&] { static_cast<void>(score_with("id,notebook\nana,4\n")); }),
                       "unknown column");
        CHECK(score_with("id,extension,\nana,2,7\n") == "85 of 100");
        const std::string notices = join(book().notices(), "\n");
        CHECK_CONTAINS(notices, "Column 3");
        CHECK_CONTAINS(notices, "no [late]");
    }

    TEST_CASE_FIXTURE(SmallClass, "an override neither changes its scale nor lapses in silence") {
        const auto notices_of_report = [&] {
            const Gradebook now = book();
            const std::vector<Grade> grades = now.grades();
            std::string notices = join(notices_of_adjustments(now, grades), "\n");
            write("results", {{"grades.csv", grades_csv(now, grades)}});
            return notices;
        };
        CHECK(score_with("id,override,reason\nana,35 of 70,appeal\nbo,80,ill\n") == "50 of 100");
        CHECK(notices_of_report().empty());
        edit_file(*this / "assignments/add/assignment.toml", "correctness = 70", "correctness = 170");
        CHECK(score() == "100 of 200");
        CHECK(notices_of_report().ends_with("share: bo (was 80 of 100)"));

        folder().forget_card();
        CHECK(score_with("id,override,reason\nbo,170,ill\n") == "170 of 170");
        const std::string notices = notices_of_report();
        CHECK_CONTAINS(notices, "gone from adjustments.csv for: ana");
        CHECK_CONTAINS(notices, "out of the full 200");
    }

    TEST_CASE_FIXTURE(SmallClass, "what the machine cut short is run again, and what the code did is not") {
        RunRecord record = passing("ana");
        record.result.verdict = Verdict::not_graded;
        record.result.not_graded = NotGraded{.error = "cannot fork"};
        folder().add("ana", "add", record);
        CHECK(reason(criteria()) == RunReason::not_graded_before);
        folder().add("ana", "add", passing("ana"));
        CHECK_FALSE(reason(criteria()).has_value());

        fs::remove_all(*this / "results/store/results");
        record.result.verdict = Verdict::fail;
        folder().add("ana", "add", record);
        CHECK(reason(criteria()) == RunReason::not_graded_before);
        record.result.not_graded = NotGraded{.reason = NotGraded::Reason::emulator_gap};
        folder().add("ana", "add", record);
        CHECK_FALSE(reason(criteria()).has_value());
    }

    TEST_CASE_FIXTURE(SmallClass, "marks and overrides") {
        CHECK(score("bo") == "no grade");
        write("results",
              {{"policy.toml", "format = 1\nmissing_is_zero = true\n[[marks]]\nname = \"Report\"\npoints = 10\n"}});
        CHECK(score("bo") == "0 of 110");
        CHECK(score() == "85 of 100");
        CHECK(score_with("ID;report;Notes\n42.0;7,5;seen\n") == "92.5 of 110");
        CHECK(score_with("id,override,reason\nANA,50,appeal\n") == "50 of 110");
        const auto refusal = [&](const char* csv) {
            return input_error_of([&] { static_cast<void>(score_with(csv)); });
        };
        CHECK_CONTAINS(refusal("id,override\nana,50\n"), "adjustments.csv:2: an override needs its reason");
        CHECK_CONTAINS(refusal("id,report\nana,11\n"), "from 0 to 10");
        CHECK_CONTAINS(refusal("id,report\nanna,1\n"), "did you mean 'ana'");
        CHECK_CONTAINS(refusal("id,name,report\n,Ana,1\n"), "adjustments.csv:2: this row has no id");
        CHECK_CONTAINS(refusal("id,overide\nana,1\n"), "did you mean 'override'");
        CHECK_CONTAINS(refusal("id,report\nana,1\n0042,2\n"), "earlier row");
        CHECK_CONTAINS(refusal("id,report\nZo\xEB,1\n"), "--encoding");
    }

    TEST_CASE("grading needs files to be confined, or staff's word") {
        CHECK_THROWS_AS(require_confinement(false, FileConfinement::none), MachineError);
        CHECK_NOTHROW(require_confinement(true, FileConfinement::none));
        CHECK_NOTHROW(require_confinement(false, FileConfinement::landlock));
        CHECK_NOTHROW(require_confinement(false, FileConfinement::namespaces));
    }
}

}  // namespace kgrade::testing
