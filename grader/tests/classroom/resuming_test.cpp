#include "classroom.hpp"

namespace kgrade::testing {

TEST_SUITE("resuming") {
    TEST_CASE_FIXTURE(Classroom, "a run that is stopped or killed resumes, also beside a second one") {
        write("clones", {{"ana/kernel.cu", right_add()},
                         {"bo/kernel.cu", add_solution("*(volatile int*)0 = 1;")},
                         {"cy/kernel.cu", wrong_add()},
                         {"di/kernel.cu", right_add("di")}});
        const auto stopped_after = [&](const std::string& id, const std::string& signal) {
            return shell(grade_line("clones") + " -j 1 & until ls results/store/results/" + id +
                         "/*.json || ! kill -0 $!; do sleep 0.05; done; kill -" + signal + " $!; wait $!")
                .status;
        };
        CHECK(stopped_after("ana", "INT") == 130);
        CHECK(stopped_after("bo", "KILL") == 137);
        CHECK_CONTAINS(run({"report", "results"}).out, "di has not been run yet");

        CHECK(shell(grade_line("clones") + " & " + grade_line("clones") + " && wait $!").status == 0);
        CHECK(verdicts() == "ana pass 70; bo fail 0; cy fail 0; di pass 70");
        for (const char* id : {"ana", "bo", "cy", "di"}) CHECK(runs_of(id) == 1);

        write("clones", {{"cy/kernel.cu", right_add("mended")}});
        write_file(fs::directory_iterator(*this / "results/store/results/di")->path(), "{\"format\":");
        const Ran again = grade("clones");
        CHECK_CONTAINS(again.err, "2 submissions to run (1 new, 1 source changed); 2 up to date");
        CHECK_CONTAINS(again.out, "0 of 70 -> 70 of 70");
        CHECK_CONTAINS(again.out, "damaged");
        grade("clones", {"--only", "cy"});
        CHECK(runs_of("cy") == 3);
        CHECK(runs_of("ana") == 1);
    }

    TEST_CASE_FIXTURE(Classroom, "a launcher's lost node leaves its share for the next run") {
        write("in", {{"ana.cu", right_add()}, {"bo.cu", wrong_add()}});
        write(".", {{"launch", "if [ \"$5\" = 1 ]; then echo node lost; exit 1; fi; exec \"$@\""}});
        const Ran first = shell(grade_line("in") + " --launcher 'sh launch' --shards 2");
        CHECK(first.status == 3);
        CHECK_CONTAINS(first.err, "node lost");
        CHECK(verdicts() == "ana pass 70; bo not_graded");
        grade("in", {"--launcher", "sh launch"});
        CHECK(verdicts() == "ana pass 70; bo fail 0");
    }

    TEST_CASE_FIXTURE(Classroom, "a roster's bytes are kept until --encoding names them, and then it is remembered") {
        // With no source and a launcher, nothing is built.
        write(".", {{"in/1/essay.pdf", "%PDF"}, {"roster.csv", "id,name\n1,Zo\xEB\n"}});
        const auto name = [&] { return folder().class_list().at("1").name; };
        CHECK_CONTAINS(grade("in", {"--launcher", "true", "--roster", "roster.csv"}).err, "--encoding");
        CHECK(name() == "Zo\xEB");
        grade("in", {"--launcher", "true", "--encoding", "windows-1252"});
        CHECK(name() == "Zoë");
        CHECK_FALSE(contains(grade("in", {"--launcher", "true"}).err, "--encoding"));
        CHECK(name() == "Zoë");

        write("results", {{"adjustments.csv", "id,comment\n1,Tr\xE8s bien\n"}});
        CHECK_CONTAINS(run({"report", "results"}).err, "--encoding");
        CHECK_CONTAINS(run({"show", "results", "1", "--encoding", "windows-1252"}).out, "Très bien");
    }

    TEST_CASE_FIXTURE(Classroom, "bad usage is refused with its cause") {
        write("in", {{"ana.cu", right_add()}});
        write("papers", {{"essay.pdf", "%PDF"}});
        for (const auto& [rest, cause] : {std::pair("nowhere", "no such file"),
                                          {"papers", "found no submissions"},
                                          {"papers/essay.pdf", "no archive"},
                                          {"in --only anna", "did you mean 'ana'"},
                                          {"in --file x.cu", "needs --only"},
                                          {"in --encoding none", "unknown encoding"},
                                          {"in --gres gpu:1", "need --slurm"},
                                          {"in --roster in/ana.cu", "no header row"}}) {
            const Ran ran = shell(grade_line(rest));
            CHECK(ran.status == 2);
            CHECK_CONTAINS(ran.err, cause);
        }
        CHECK_CONTAINS(run({"show", "in", "ana"}).err, "not a result folder");
        CHECK_CONTAINS(run({"export", "results", "--to", "canvs"}).err, "did you mean 'canvas'");
    }
}

}  // namespace kgrade::testing
