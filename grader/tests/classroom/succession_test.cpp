#include <chrono>

#include "classroom.hpp"
#include "classroom/intake/remembered_rosters.hpp"

namespace kgrade::testing {

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(Classroom, "a download under the name of an earlier one adds to it") {
        const std::string roster = "id\n1\n2\n";
        write("submissions.zip", {{"ana_1_50_a.cu", right_add()}});
        take("submissions.zip", roster);
        write("submissions.zip", {{"bo_2_51_b.cu", right_add()}});
        CHECK(outcomes(take("submissions.zip", roster)) == "1=a.cu 2=b.cu");
        CHECK_CONTAINS(notices(), "--drop ID removes it): 1");
        CHECK(outcomes(take("submissions.zip", roster, {.dropped = {"1"}})) == "1=missing 2=b.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "the later upload counts, whichever download is graded first") {
        std::string older;
        std::string newer;
        SUBCASE("by Canvas's attachments") {
            older = "ana_1_99_old.cu";
            newer = "ana_1_100_new.cu";
        }
        SUBCASE("by Blackboard's times") {
            older = "Lab_1_attempt_2026-03-04-10-00-00_old.cu";
            newer = "Lab_1_attempt_2026-03-05-09-00-00_new.cu";
        }
        write("older.zip", {{older, wrong_add()}});
        write("newer.zip", {{newer, right_add()}});
        take("older.zip");
        CHECK(outcomes(take("newer.zip")) == "1=new.cu");
        CHECK(outcomes(take("older.zip")) == "1=new.cu");
        fs::remove_all(*this / "results");
        take("newer.zip");
        CHECK(outcomes(take("older.zip")) == "1=new.cu");
        CHECK_CONTAINS(notices(), "Keeping a later upload");

        take("older.zip", {}, {.only = "1", .file = "old.cu"});
        CHECK(outcomes(take("older.zip")) == "1=old.cu");
        CHECK(outcomes(take("newer.zip")) == "1=old.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "a late upload does not replace the one that came after an extension") {
        write("older.zip", {{"ana_LATE_1_50_old.cu", wrong_add()}});
        write("newer.zip", {{"ana_1_60_new.cu", right_add()}});
        SUBCASE("graded in their order") { take("older.zip"); }
        SUBCASE("with the newer first") {}
        CHECK(outcomes(take("newer.zip")) == "1=new.cu");
        CHECK(outcomes(take("older.zip")) == "1=new.cu");
        CHECK_CONTAINS(attention_to("1"), "may be the later");
    }

    TEST_CASE_FIXTURE(Classroom, "the first times to come are of the uploads that come with them") {
        write("first.zip", {{"ana.cu", wrong_add()}, {"bo.cu", wrong_add()}});
        take("first.zip");
        write("second.zip", {{"ana.cu", right_add()}});
        const ClassList list = take("second.zip", "id,submitted\nana,2026-03-06 10:00\nbo,2026-03-04 10:00\n");
        CHECK(list.at("ana").submitted == "2026-03-06 10:00");
        CHECK(list.at("bo").submitted == "2026-03-04 10:00");
    }

    TEST_CASE_FIXTURE(Classroom, "where nothing proves the order of two uploads, staff are asked") {
        write(".", {{"first/ana/old.cu", wrong_add()}, {"second/ana/new.cu", right_add()}});
        SUBCASE("with files of one age, the one graded last counts") {
            take("first");
            take("second");
        }
        SUBCASE("older files do not replace newer ones") {
            const fs::path file = *this / "first/ana/old.cu";
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(24));
            take("second");
            take("first");
        }
        CHECK(outcomes(take("first")) == "ana=new.cu");
        CHECK_CONTAINS(attention_to("ana"), "may be the later");
        take("second", {}, {.only = "ana", .file = "new.cu"});
        CHECK(outcomes(take("first")) == "ana=new.cu");
        CHECK_FALSE(contains(attention_to("ana"), "may be the later"));
    }

    TEST_CASE_FIXTURE(Classroom, "a new upload never has the time of the one before it") {
        const std::string roster = "id,submitted\nana,2026-03-04 10:00\nbo,\n";
        write("in", {{"ana.cu", wrong_add()}, {"bo.cu", wrong_add()}});
        CHECK(take("in", roster).at("ana").submitted == "2026-03-04 10:00");
        write("results",
              {{"policy.toml", "format = 1\n[late]\ndue = \"2026-03-04 23:59\"\ntime_zone = \"UTC\"\npercent = 10\n"},
               {"adjustments.csv", "id,submitted\nbo,2026-03-04 11:00\n"}});

        write("in", {{"ana.cu", right_add()}, {"bo.cu", right_add()}});
        for (int run = 0; run < 2; ++run) CHECK(take("in", roster).at("ana").submitted.empty());
        for (const char* id : {"ana", "bo"}) folder().add(id, "add", passing(id));
        CHECK_CONTAINS(attention_to("ana"), "no submission time");
        CHECK_CONTAINS(attention_to("bo"), "has sent a new upload since");

        take("in", replace_all(roster, "03-04", "03-05"));
        write("results", {{"adjustments.csv", "id,submitted\nbo,2026-03-06 11:00\n"}});
        CHECK(score_of("ana") == "90 of 100");
        CHECK(score_of("bo") == "80 of 100");
    }

    TEST_CASE_FIXTURE(Classroom, "rosters add up, until staff replace them") {
        const auto people_after = [&](const std::string& csv) {
            RememberedRosters rosters(folder(), {});
            const TextFile file(csv, "roster.csv");
            rosters.add(file, Roster(file));
            rosters.save(folder());
            const RememberedRosters read_again(folder(), {});
            std::string all;
            for (const Enrolled& one : read_again.together().people()) all += join(one.ids, "/") + ":" + one.name + "|";
            return all;
        };
        people_after("id,name\n1,Ana Example\n2,Bo Sample\n");
        CHECK(people_after("id,name\n3,Cy Mock\n") == "1:Ana Example|2:Bo Sample|3:Cy Mock|");
        CHECK(people_after("id,login\n2,bo\n") == "1:Ana Example|2/bo:Bo Sample|3:Cy Mock|");
        CHECK_CONTAINS(input_error_of([&] { people_after("id,name\n1,Di Model\n2,Ed Proxy\n"); }), "--replace-roster");

        write("in", {{"1.cu", right_add()}});
        take("in", "id\n1\n2\n");
        CHECK(outcomes(take("in", "id\n3\n")) == "1=1.cu 2=missing 3=missing");
        CHECK(outcomes(take("in", "id\n3\n", {.replaces_roster = true})) == "1=1.cu 3=missing");
    }

    TEST_CASE("a second download adds to the class") {
        const Classroom room;
        room.write("first.zip", {{"ana.cu", right_add()}, {"bo.cu", wrong_add()}});
        room.write("late.zip", {{"bo/new.cu", right_add()}, {"cy.cu", right_add()}});
        room.take("first.zip");
        CHECK(outcomes(room.take("late.zip")) == "ana=ana.cu bo=new.cu cy=cy.cu");
    }
}

}  // namespace kgrade::testing
