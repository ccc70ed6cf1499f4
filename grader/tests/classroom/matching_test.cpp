#include "classroom.hpp"

namespace kgrade::testing {
namespace {

/// An upload under each name, all of them different.
ZipEntries uploads_called(const std::vector<std::string>& names) {
    ZipEntries files;
    for (const std::string& name : names) files.emplace_back(name, right_add(name));
    return files;
}

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(Classroom, "a login is matched whole") {
        write("in", uploads_called({"kim.h/kernel.cu", "kim.c.cu", "kim.j.zip.cu", "lee.txt/kernel.cu"}));
        CHECK(outcomes(take("in", "login\nkim\nkim.c\nkim.h\nkim.j\nlee\nlee.txt\n")) ==
              "kim=missing kim.c=kim.c.cu kim.h=kernel.cu kim.j=kim.j.zip.cu lee=missing lee.txt=kernel.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "a login may end as a file's name does") {
        write("in", uploads_called({"kim.tar.cu", "lee.cu.cu"}));
        CHECK(outcomes(take("in", "login\nkim.tar\nlee\nlee.cu\n")) ==
              "kim.tar=kim.tar.cu lee=missing lee.cu=missing lee.cu_upload=lee.cu.cu");
        CHECK_CONTAINS(attention_to("lee.cu_upload"), "may be the upload of lee, lee.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "a name that only holds a login is a question, and keeps a zero from being given") {
        write("in", uploads_called({"jo-ann.cu", "bo_final.cu", "kernel-2.cu"}));
        write("results", {{"policy.toml", "format = 1\nmissing_is_zero = true\n"}});
        const std::string roster = "id\nann\nbo\n2\ncy\n";
        CHECK(outcomes(take("in", roster)) ==
              "2=missing ann=missing bo=missing bo_final=bo_final.cu cy=missing jo-ann=jo-ann.cu "
              "kernel-2=kernel-2.cu");
        CHECK_CONTAINS(attention_to("bo_final"), "may be the upload of bo");
        CHECK_CONTAINS(attention_to("bo"), "unless it is bo_final");
        CHECK(score_of("bo") == "no grade");
        CHECK(score_of("cy") == "0 of 100");

        const std::string settled = "2=missing ann=missing bo=bo_final.cu cy=missing kernel-2=kernel-2.cu";
        fs::remove(*this / "in/jo-ann.cu");
        CHECK(outcomes(take("in", roster, {.matches = {"bo_final=bo"}, .dropped = {"jo-ann"}})) == settled);
        CHECK(outcomes(take("in", roster)) == settled);
        CHECK(score_of("ann") == "0 of 100");
        CHECK_CONTAINS(input_error_of([&] { take("in", roster, {.matches = {"kernel-2=di"}}); }), "the id 'di'");
        CHECK_CONTAINS(input_error_of([&] { take("in", roster, {.matches = {"other=bo"}}); }), "no upload has");
    }

    TEST_CASE_FIXTURE(Classroom, "staff's matches hold from run to run, and can be put right") {
        write("in", uploads_called({"ana.cu", "bo.cu"}));
        const std::string roster = "id\nana\nbo\ncy\n";
        const std::string swapped = "ana=bo.cu bo=ana.cu cy=missing";
        take("in", roster);
        CHECK(outcomes(take("in", roster, {.matches = {"ana=bo", "bo=ana"}})) == swapped);
        CHECK(outcomes(take("in", roster)) == swapped);
        write("late", uploads_called({"di.cu"}));
        CHECK(outcomes(take("late", roster)) == swapped + " di=di.cu");
        CHECK(outcomes(take("in", roster, {.matches = {"ana=cy"}})) == "ana=bo.cu bo=missing cy=ana.cu di=di.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "two students of one name get neither's upload") {
        write("in", uploads_called({"Ana Example.cu"}));
        CHECK(outcomes(take("in", "id,name\n1,Ana Example\n2,Ana Example\n")) ==
              "1=missing 2=missing Ana Example=Ana Example.cu");
        CHECK_CONTAINS(attention_to("Ana Example"), "1, 2");
    }

    TEST_CASE_FIXTURE(Classroom, "clones lose the prefix that they share") {
        write("in", uploads_called({"gpu-one-ann/kernel.cu", "gpu-one-jo-ann/kernel.cu", "gpu-one-al-bo/kernel.cu"}));
        const ClassList list = take("in", "login\nann\njo-ann\nbo\n");
        CHECK(list.at("ann").id == "gpu-one-ann");
        CHECK(list.at("jo-ann").id == "gpu-one-jo-ann");
        CHECK(list.at("bo").work_on("add").state == SubmissionState::missing);
    }

    TEST_CASE_FIXTURE(Classroom, "Moodle's number for a group is not a participant's, in any language") {
        write("in.zip",
              uploads_called({"Red_2_assignsubmission_file/red.cu", "Di Model_4_assignsubmission_file/d.cu"}));
        const auto worksheet = [](const std::string& header, const std::string& word) {
            return replace_all(
                header + "\n@1,Ana Example,x,Red\n@2,Bo Sample,x,Blue\n@3,Cy Mock,x,Red\n@4,Di Model,x,\n", "@", word);
        };
        for (const auto& [header, word] : {std::pair("Identifier,Full name,Status,Group", "Participant "),
                                           {"Identifiant,Nom complet,Statut,Groupe", "Participant "},
                                           {"Идентификатор,Полное имя,Статус,Группа", "Участник"},
                                           {"識別子,氏名,ステータス,グループ", "参加者"}}) {
            fs::remove_all(*this / "results");
            for (int run = 0; run < 2; ++run)
                CHECK(outcomes(take("in.zip", worksheet(header, word))) == "1=red.cu 2=missing 3=red.cu 4=d.cu");
        }
    }

    TEST_CASE_FIXTURE(Classroom, "a group that the roster does not know is a question") {
        const std::string roster = "id,name\n1,Ana Example\n2,Bo Sample\n3,Cy Mock\n";
        SUBCASE("from Moodle") {
            write("in.zip", uploads_called({"Red_2_assignsubmission_file/red.cu"}));
            CHECK(outcomes(take("in.zip", roster)) == "1=missing 2=missing 3=missing Red_2=red.cu");
            CHECK(outcomes(take("in.zip", roster, {.matches = {"Red_2=1", "Red_2=3"}})) ==
                  "1=red.cu 2=missing 3=red.cu");
        }
        SUBCASE("from Canvas") {
            write("in.zip", uploads_called({"red_1_50_red.cu"}));
            CHECK(outcomes(take("in.zip", roster)) == "1=red.cu 2=missing 3=missing");
            CHECK_CONTAINS(notices(), "1 (red)");
            take("in.zip", roster, {.matches = {"1=1", "1=3"}});
        }
        CHECK(outcomes(take("in.zip", roster)) == "1=red.cu 2=missing 3=red.cu");
        CHECK(notices().empty());
    }

    TEST_CASE_FIXTURE(Classroom, "Canvas's lower case hides no name or group, in any script") {
        write("in.zip", uploads_called({"équiperouge_1_50_red.cu", "образецбо_2_51_b.cu"}));
        const std::string roster =
            "id,name,group\n1,Ana Example,Équipe Rouge\n2,\"Образец, Бо\",\n3,Cy Mock,Équipe Rouge\n";
        CHECK(outcomes(take("in.zip", roster)) == "1=red.cu 2=b.cu 3=red.cu");
        CHECK(notices().empty());
    }

    TEST_CASE_FIXTURE(Classroom, "a section, a marker or a partner is no group") {
        SUBCASE("a section") {
            write("in.zip", uploads_called({"a_1_50_a.cu"}));
            CHECK(outcomes(take("in.zip", "Student,ID,Section\nAna Example,1,A\nBo Sample,2,A\n")) ==
                  "1=a.cu 2=missing");
        }
        write("in.zip", uploads_called({"Di Model_9_assignsubmission_file/d.cu"}));
        SUBCASE("a marker") {
            CHECK(outcomes(take("in.zip", "Identifier,Full name,Marker\nParticipant 1,Ana Example,Di Model\n")) ==
                  "1=missing 9=d.cu");
        }
        SUBCASE("a partner") {
            CHECK(outcomes(take("in.zip", "id,name,partner\n1,Ana Example,Di Model\n")) == "1=missing 9=d.cu");
            CHECK_CONTAINS(attention_to("1"), "unless it is 9");
        }
    }

    TEST_CASE_FIXTURE(Classroom, "an address that is not the login is a question") {
        write("in", uploads_called({"ana.cu"}));
        CHECK(outcomes(take("in", "login,email\naex1,ana@example.edu\n")) == "aex1=missing ana=ana.cu");
        CHECK_CONTAINS(attention_to("aex1"), "unless it is ana");
    }

    TEST_CASE_FIXTURE(Classroom, "a file in one student's folder is theirs, whatever it is called") {
        write("in", uploads_called({"Ana Example/2.cu"}));
        CHECK(outcomes(take("in", "id,name\n1,Ana Example\n2,Bo Sample\n")) == "2=missing Ana Example=2.cu");
    }

    TEST_CASE_FIXTURE(Classroom, "Canvas's number for one student may be another's student number") {
        write("in.zip", uploads_called({"exampleana_20_50_a.cu"}));
        CHECK(outcomes(take("in.zip", "Student,ID,SIS User ID\n\"Sample, Bo\",10,20\n\"Example, Ana\",20,30\n")) ==
              "10=missing 20=a.cu");
    }
}

}  // namespace kgrade::testing
