// Reading rosters.
#include "classroom.hpp"
#include "classroom/folder/class_text.hpp"

namespace kgrade::testing {
namespace {

std::string people_in(const std::string& csv, const Encoding& encoding = {}) {
    std::string all;
    const Roster roster(class_text(csv, "roster.csv", encoding));
    for (const Enrolled& one : roster.people()) all += join(one.ids, "/") + ":" + one.name + "|";
    return all;
}

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE("a roster reads the same however it was saved") {
        const std::string wanted = "007/ana:Example, Ana|8/zoe:Zoë \"Z\" Model|";
        CHECK(people_in("id,name,login\n007,\"Example, Ana\",ana\n8,\"Zoë \"\"Z\"\" Model\",zoe\n") == wanted);
        const std::string semicolons =
            "Class list, spring;;\r\n\r\nLogin ; ID;Name\r\nana;007;Example, Ana\r\n;;\r\nzoe;8;Zo\xEB \"Z\" Model";
        const Encoding western("windows-1252");
        CHECK(people_in(semicolons, western) == wanted);
        CHECK(people_in(semicolons) == replace_all(wanted, "ë", "\xEB"));
        CHECK(people_in("id,name\n8,Zoë\n", western) == "8:Zoë|");
        std::string utf16 = "\xFF\xFE";
        for (const char letter : replace_all(semicolons, ";", "\t")) utf16 += std::string{letter, '\0'};
        CHECK(people_in(utf16) == wanted);
        CHECK(people_in("\xEF\xBB\xBFIdentifier,Full name\nParticipant 90211,Ana\n") == "90211:Ana|");
        CHECK_CONTAINS(input_error_of([] { people_in("id,name\n1,Ana\n1,Bo\n"); }),
                       "roster.csv:3: the id 1 is also Ana's");
        CHECK_CONTAINS(input_error_of([] { people_in("id,name\n1,\"Ana\n2,Bo\n"); }), "roster.csv:2: a quote");
        CHECK_CONTAINS(input_error_of([] { people_in("id,name\n1,Example, Ana\n"); }), "more cells");
        CHECK_CONTAINS(input_error_of([] { people_in("id,name\n1,Ana\n,Ted\n"); }), "roster.csv:3: Ted has no id");
        CHECK_CONTAINS(input_error_of([] { people_in("Ana\nBo\n"); }), "no header row");
    }

    TEST_CASE("Moodle's participants are found in any column, and nothing else is taken for them") {
        CHECK(people_in("Full name,Identifier\nAna,Participant 1\nBo,Participant 2\n") == "1:Ana|2:Bo|");
        for (const std::string total : {"Total,", "Total,1", "Total (1),", "Total 1,"})
            CHECK(people_in("Identifier,Full name\nParticipant 1,Ana\n" + total + "\n") == "1:Ana|");
        CHECK(people_in("Identifier,Full name\nParticipant 1,Ana\nbo2,Bo\n") == "1:Ana|bo2:Bo|");
        CHECK(people_in("Identifier,Courriel\nParticipant 1,ana@example.edu\n") == "1:|");
        CHECK(people_in("Class,login,name,room\nSection 1,ana,Ana,A\nSection 1,bo,Bo,A\n") == "ana:Ana|bo:Bo|");
        CHECK(people_in("Seat,id,name,room\nWorkstation 1,7,Ana,A\nWorkstation 2,8,Bo,A\n") == "7:Ana|8:Bo|");
        CHECK_CONTAINS(people_in("id\n软件2101\n软件2102\n网络2101\n"), "网络2101");
        CHECK(people_in("Identifier,name\nstudent12,Ana\nbo,Bo\n") == "student12:Ana|bo:Bo|");
    }

    TEST_CASE("a roster may be pasted from Markdown") {
        CHECK(people_in("```csv\nid,name\n1,Ana\n2,Bo\n```\n") == "1:Ana|2:Bo|");
        CHECK(people_in("~~~\nlogin\nana\n~~~\n") == "ana:|");
        CHECK(people_in("| id | name |\n|:---|-----:|\n| 1 | Ana |\n") == "1:Ana|");
    }
}

}  // namespace kgrade::testing
