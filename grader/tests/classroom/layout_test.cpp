// Whose files are whose, in each kind of download.
#include "classroom.hpp"

namespace kgrade::testing {

TEST_SUITE("class records") {
    TEST_CASE("an upload whose name holds no owner goes by its whole name") {
        const Classroom room;
        room.write("in", {{"_assignsubmission_file/kernel.cu", right_add()}, {"ana/kernel.cu", right_add()}});
        CHECK(outcomes(room.take("in")) == "_assignsubmission_file=kernel.cu ana=kernel.cu");
    }

    TEST_CASE("a folder gives each student and each file an outcome") {
        const Classroom room;
        const std::string stub = "// mine\r\n" + shipped("assignments/add/kernel.cu");
        room.write("in/wrapper", {{"ana.cu", right_add()},
                                  {"bo.cu.txt", right_add()},
                                  {"README.txt", "Hand in void solve."},
                                  {"__MACOSX/._ana.cu", "junk"},
                                  {"cy/lab/src/mine.cu", right_add()},
                                  {"cy/lab/src/main.cu", "void solve(float*); int main() {}"},
                                  {"cy/lab/kernel.cu", stub},
                                  {"cy/backup/mine.cu", right_add()},
                                  {"di/kernel.cu", right_add()},
                                  {"di/kernel_v2.cu", wrong_add()},
                                  {"ed/kernel.cu", stub},
                                  {"flo/report.pdf", "%PDF"},
                                  {"lab2-gil/.git/old.cu", wrong_add()},
                                  {"lab2-gil/kernel.cu", right_add()},
                                  {"李雷.zip", zip_of({{"作业/inner.zip", zip_of({{"加.cu", right_add()}})}})}});
        fs::create_directories(room / "in/wrapper/hal");
        const ClassList list = room.take("in", "id,name\nana,Ana\ngil,Gil\nivy,Ivy\n");
        CHECK(outcomes(list) ==
              "ana=ana.cu bo=bo.cu.txt cy=mine.cu di=needs a decision ed=untouched stub "
              "flo=needs a decision hal=missing ivy=missing lab2-gil=kernel.cu 李雷=加.cu");
        CHECK(list.at("gil").name == "Gil");
        CHECK(list.at("bo").off_roster);
        CHECK(list.at("di").work_on("add").candidates.size() == 2);
        CHECK(list.at("cy").files.size() == 4);
        REQUIRE(list.strays.size() == 1);
        CHECK(list.strays[0].path == "wrapper/README.txt");
    }

    TEST_CASE("a class of one is not taken for a wrapper") {
        const Classroom room;
        room.write("in", {{"ana/kernel.cu", right_add()}, {"ana/old.cu", wrong_add()}});
        CHECK(outcomes(room.take("in")) == "ana=needs a decision");
    }

    TEST_CASE("a lone clone is one student, whatever it holds") {
        const Classroom room;
        SUBCASE("a copy of the handout") {
            room.write("in/task-ana",
                       {{"assignments/add/kernel.cu", right_add()}, {"native/main.cpp", "int main() {}"}});
        }
        SUBCASE("folders of its own") {
            room.write("in/task-ana",
                       {{".git/HEAD", ""}, {"v1/kernel.cu", right_add()}, {"v2/kernel.cu", right_add()}});
        }
        CHECK(outcomes(room.take("in")) == "task-ana=kernel.cu");
    }

    TEST_CASE("Canvas's names") {
        const Classroom room;
        room.write("in.zip", {{"exampleana_4410_77001_kernel-2.cu", "#include \"inc/Tile.h\"\n" + right_add()},
                              {"exampleana_4410_77002_tile-3f2b8c1e-5a47-4d09-9b1e-0c6d2a7e4f10.h", "// tile"},
                              {"samplebo_LATE_4411_77015_2_scan.cu", right_add()},
                              {"team_7_4412_77020_lab2-1.zip", zip_of({{"lab2/kernel.cu", right_add()}})},
                              {"LATE_anon_b8TnW_77032_add.cu", right_add()},
                              {"mockcy_4413_text.html", "<p>sorry</p>"}});
        const ClassList list =
            room.take("in.zip", "id,name,group\n4410,Ana,A\n4411,Bo,A\n4412,Di,Team 7\n4414,Ed,Team 7\n4415,Flo,A\n");
        CHECK(outcomes(list) ==
              "4410=kernel-2.cu 4411=2_scan.cu 4412=kernel.cu 4413=needs a decision 4414=kernel.cu "
              "4415=missing b8TnW=add.cu");
        CHECK(room.folder().source_of(list.at("4410"), "add").headers.at("inc/Tile.h") == "// tile");
        CHECK(list.at("4410").return_name == "exampleana_4410_77001_kernel-2.cu");
        CHECK(list.at("4411").marked_late);
        CHECK(list.at("b8TnW").marked_late);
        CHECK_FALSE(list.at("4410").marked_late);
    }

    TEST_CASE("names that only look like Canvas's") {
        const Classroom room;
        room.write("in", {{"lab_1_2_ana.cu", right_add()}, {"lab_1_2_bo.cu", right_add()}});
        CHECK(room.take("in").students.size() == 2);
        room.write("in", {{"cy_2026_11_04.cu", right_add()}, {"di_2026_11_05.cu", right_add()}});
        CHECK(room.take("in").students.size() == 4);
    }

    TEST_CASE("Moodle's and Blackboard's names") {
        const Classroom room;
        room.write("in.zip", {{"Zoë Model_11_assignsubmission_file/src/a.cu", right_add()},
                              {"Bo Sample_12_assignsubmission_file_/b.cu", right_add()},
                              {"Bo Sample_12_assignsubmission_onlinetext/onlinetext.html", "hello"},
                              {"Cy Mock_13_assignsubmission_file_my_kernel.cu", right_add()}});
        const ClassList list = room.take("in.zip");
        CHECK(outcomes(list) == "11=a.cu 12=b.cu 13=my_kernel.cu");
        CHECK(list.at("11").name == "Zoë Model");
        fs::remove_all(room / "results");
        room.write("in.zip", {{"Lab_2_a_ex_attempt_2026-03-04-22-58-07_new.cu", right_add()},
                              {"Lab_2_a_ex_attempt_2026-03-03-10-00-00_old.cu", wrong_add()},
                              {"Lab_2_a_ex_attempt_2026-03-04-22-58-07.txt", "Name: Ana"},
                              {"Lab_2_bo_attempt_2026-03-04-20-00-00_b.cu", right_add()}});
        CHECK(outcomes(room.take("in.zip")) == "a_ex=new.cu bo=b.cu");
        CHECK(room.book().list().at("a_ex").submitted == "2026-03-04 22:58:07");
    }

    TEST_CASE("a bad archive or a link costs only its own student") {
        const Classroom room;
        ZipEntries crowd(upload_limits.entries + 1, {"x", ""});
        std::string nest = zip_of({{"kernel.cu", right_add()}});
        for (int depth = 0; depth < deepest_archive; ++depth) nest = zip_of({{"in.zip", nest}});
        const std::string intact = zip_of({{"kernel.cu", right_add()}});
        const std::string canary = (room / "canary.cu").string();
        room.write("in", {{"ana.zip", intact},
                          {"crowd.zip", zip_of(crowd)},
                          {"cut.zip", intact.substr(0, intact.size() - 30)},
                          {"escape.zip", zip_of({{"../../../../../.." + canary, right_add()}, {canary, right_add()}})},
                          {"nest.zip", nest}});
        fs::create_directories(room / "in/link");
        fs::create_symlink(room / "reference/add/solution.cu", room / "in/link/kernel.cu");
        REQUIRE(
            room.shell("tar -C in/link -cf in/packed.tar . && truncate -s 300M big.cu && tar -Sczf in/bomb.tgz big.cu")
                .status == 0);
        const ClassList list = room.take("in");
        CHECK(list.at("ana").work_on("add").state == SubmissionState::submitted);
        CHECK_CONTAINS(words_for(list.at("bomb").work_on("add").open_question.value()), "limit of 256 MB");
        CHECK_CONTAINS(words_for(list.at("crowd").work_on("add").open_question.value()), "limit of 10000 entries");
        CHECK_CONTAINS(words_for(list.at("cut").work_on("add").open_question.value()), "damaged");
        CHECK_CONTAINS(words_for(list.at("escape").work_on("add").open_question.value()), "leads out of the archive");
        CHECK_CONTAINS(words_for(list.at("nest").work_on("add").open_question.value()), "limit of 3 archives");
        CHECK_CONTAINS(words_for(list.at("link").work_on("add").open_question.value()), "it is a link");
        CHECK_CONTAINS(words_for(list.at("packed").work_on("add").open_question.value()), "it is a link");
        CHECK_FALSE(fs::exists(canary));
        CHECK_CONTAINS(input_error_of([&] { room.take("in/cut.zip"); }), "damaged");
    }
}

}  // namespace kgrade::testing
