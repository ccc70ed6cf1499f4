// Names and sources that are not UTF-8.
#include "classroom.hpp"
#include "system/digest.hpp"

namespace kgrade::testing {

TEST_SUITE("class records") {
    TEST_CASE("a zip's names are UTF-8, or else in the stated encoding, or else CP437") {
        const Classroom room;
        // zip_of flags any name beyond ASCII as UTF-8, so the bytes go in afterwards.
        const auto zip_with = [&](const std::string& name) {
            const std::string blank(name.size(), '#');
            write_file(room / "in.zip", replace_all(zip_of({{blank, right_add()}}), blank, name));
            fs::remove_all(room / "results");
        };
        zip_with(encode_text("Zoë/größe.cu", Encoding("cp437")));
        CHECK(outcomes(room.take("in.zip")) == "Zoë=größe.cu");
        CHECK_CONTAINS(room.notices(), "CP437");
        zip_with("Zoe\u0308/kernel.cu");
        CHECK(outcomes(room.take("in.zip")) == "Zo\u00EB=kernel.cu");
        // The second byte of the last letter is a backslash's.
        const Encoding japanese("cp932");
        zip_with(encode_text("学生/機能.cu", japanese));
        CHECK(outcomes(room.take("in.zip", {}, {.encoding = japanese})) == "学生=機能.cu");
        zip_with(encode_text("ana/機能.cu", japanese));
        CHECK(room.take("in.zip").at("ana").work_on("add").state == SubmissionState::submitted);
    }

    TEST_CASE("--encoding converts the sources and names that are in it, and stops nobody") {
        const Classroom room;
        const Encoding gbk("gbk");
        const std::string source = right_add("向量");
        const std::string broken = right_add("\xFF\xFF");
        room.write(
            "in", {{encode_text("学生.cu", gbk), encode_text(source, gbk)}, {"utf8.cu", source}, {"other.cu", broken}});
        const ClassList list = room.take("in", {}, {.encoding = gbk});
        CHECK(room.folder().source_of(list.at("学生"), "add").text == source);
        CHECK(room.folder().source_of(list.at("utf8"), "add").text == source);
        CHECK(room.folder().source_of(list.at("other"), "add").text == broken);

        fs::remove_all(room / "results");
        const IntakeRequest unstated{.source = room / "in"};
        const IntakeOutcome outcome =
            take_in(unstated, Download(unstated.source, {}), {}, room.course(), room.folder());
        REQUIRE(outcome.notices.size() == 2);
        CHECK_CONTAINS(outcome.notices[0], "\\xc9\\xfa.cu is not UTF-8");
        CHECK_CONTAINS(outcome.notices[1], "--encoding");
    }

    TEST_CASE("a damaged archive is its student's, whatever the encoding of its name") {
        const Classroom room;
        room.write("in", {{"ana.cu", right_add()}, {"zo\xEB.zip", "cut short"}});
        CHECK(outcomes(room.take("in")) == "ana=ana.cu zo\\xeb=needs a decision");
    }

    TEST_CASE("a run without --encoding loses no student and no name that an earlier one read") {
        const Classroom room;
        const Encoding gbk("gbk");
        const std::string roster = "id,name\n1,学生\n";
        const auto with_roster_unread = [&] { return room.take("in", encode_text(roster, gbk)); };
        SUBCASE("by the names of the files") {
            room.write("in", {{encode_text("学生.cu", gbk), right_add()}});
            room.take("in", {}, {.encoding = gbk});
            CHECK_CONTAINS(input_error_of([&] { room.take("in"); }), "--encoding");
        }
        SUBCASE("by the names of the files, beside a roster in UTF-8") {
            room.write("in", {{encode_text("学生.cu", gbk), right_add()}});
            room.take("in", "id\n学生\n", {.encoding = gbk});
            CHECK_CONTAINS(input_error_of([&] { room.take("in", "id\n学生\n"); }), "--encoding");
        }
        SUBCASE("by the names in a second download") {
            for (const char* folder : {"in", "late"}) room.write(folder, {{encode_text("学生.cu", gbk), right_add()}});
            room.take("in", {}, {.encoding = gbk});
            CHECK_CONTAINS(input_error_of([&] { room.take("late"); }), "--encoding");
        }
        SUBCASE("by a roster that ties names to ids") {
            room.write("in", {{"学生.cu", right_add()}});
            room.take("in", roster);
            CHECK_CONTAINS(input_error_of(with_roster_unread), "--encoding");
        }
        SUBCASE("by a roster that ties logins to ids") {
            const std::string logins = "id,login\n1,学生\n";
            room.write("in", {{"学生.cu", right_add()}});
            room.take("in", logins);
            CHECK_CONTAINS(input_error_of([&] { room.take("in", encode_text(logins, gbk)); }), "--encoding");
        }
        SUBCASE("by a roster whose ids suffice") {
            room.write("in", {{"1.cu", right_add()}});
            room.take("in", roster);
            CHECK(with_roster_unread().at("1").name == "学生");
        }
    }

    TEST_CASE("a student can withdraw though another's file has a name that is not UTF-8") {
        const Classroom room;
        room.write("in", {{"ana/kernel.cu", right_add()}, {"ana/r\xE9sum\xE9.pdf", "%PDF"}, {"zoë.cu", right_add()}});
        room.take("in", "id\nana\nzoë\n");
        fs::remove(room / "in/zoë.cu");
        CHECK(outcomes(room.take("in", "id\nana\n", {.dropped = {"zoë"}})) == "ana=kernel.cu");
    }

    TEST_CASE("a late student whose id is plain is nobody else, whatever their name") {
        const Classroom room;
        room.write("in", {{"zoë.cu", right_add()}});
        room.write("late", {{"bo.cu", right_add()}});
        room.take("in");
        CHECK(outcomes(room.take("late", "id,name\nzoë,Zoe\nbo,B\xF6\n")) == "bo=bo.cu zoë=zoë.cu");
    }

    TEST_CASE("a choice lapses for a new upload that has a byte-order mark in its middle") {
        const Classroom room;
        room.write("in/ana", {{"a.cu", right_add()}, {"b.cu", wrong_add()}});
        const std::string roster = "id\nana\n";
        room.take("in", roster, {.only = "ana", .file = "b.cu"});
        room.write("in/ana", {{"a.cu", right_add() + "\n\xFF\xFEx\n"}});
        CHECK(outcomes(room.take("in", roster)) == "ana=needs a decision");
    }

    TEST_CASE("a choice stored in format 1 holds for an upload that is not UTF-8") {
        const Classroom room;
        room.write("in/ana", {{"a.cu", "// \xCF\xF2\xC1\xBF\nvoid solve() {}\n"},
                              {"b.cu", "// f\xFCr\r\n// caf\xE9 noir\r\nvoid\xA0solve() {}\r\n"},
                              {"\xB1\xA8\xB8\xE6.pdf", "%PDF"}});
        const std::string roster = "id\nana\n";
        ClassList list = room.take("in", roster, {.only = "ana", .file = "b.cu"});
        // As format 1 has them.
        list.students.at(0).upload = "772f31cb297dcc4275d22f3854a76280";
        list.students.at(0).modified = 0;
        room.folder().save(list);
        SUBCASE("while it is the same") { CHECK(outcomes(room.take("in", roster)) == "ana=b.cu"); }
        SUBCASE("until it changes") {
            room.write("in/ana", {{"a.cu", "// \xCF\xF2\nvoid solve() {}\n"}});
            CHECK(outcomes(room.take("in", roster)) == "ana=needs a decision");
        }
    }

    TEST_CASE("an upload stored in format 1 keeps its time, though a zip's names are now read otherwise") {
        const Classroom room;
        const std::string blank = "####.pdf";
        const std::string zip = zip_of({{"kernel.cu", right_add()}, {blank, "%PDF"}});
        write_file(room / "in/ana.zip", replace_all(zip, blank, encode_text("报告.pdf", Encoding("gbk"))));
        const std::string roster = "id,submitted\nana,2026-03-04 10:00\n";
        ClassList list = room.take("in", roster, {.encoding = Encoding("gbk")});
        // As format 1 has them.
        Student& stored = list.students.at(0);
        stored.upload = digest_of({digest_of({"", stored.work_on("add").source}).hex(), "报告.pdf"}).hex();
        stored.modified = 0;
        room.folder().save(list);
        CHECK(room.take("in", roster).at("ana").submitted == "2026-03-04 10:00");
    }

    TEST_CASE("a choice holds whether or not --encoding is given") {
        const Classroom room;
        const Encoding gbk("gbk");
        room.write("in/ana", {{"a.cu", encode_text(right_add("向量"), gbk)},
                              {"b.cu", wrong_add()},
                              {encode_text("报告.pdf", gbk), "%PDF"}});
        const std::string roster = "id\nana\n";
        room.take("in", roster, {.only = "ana", .file = "b.cu"});
        CHECK(outcomes(room.take("in", roster, {.encoding = gbk})) == "ana=b.cu");
        CHECK(outcomes(room.take("in", roster)) == "ana=b.cu");
    }

    TEST_CASE("a name from macOS fits the same name on the roster") {
        const Classroom room;
        room.write("in", {{"zoe\u0308.cu", right_add()}});
        const ClassList list = room.take("in", "id,name\nzo\u00EB,Student One\n");
        REQUIRE(list.students.size() == 1);
        CHECK(list.students[0].name == "Student One");
    }
}

}  // namespace kgrade::testing
