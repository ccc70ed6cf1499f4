// Meson runs these under tools/slurm-node. They are skipped by default, so that they never reach a real cluster.
#include "classroom.hpp"

namespace kgrade::testing {

TEST_SUITE("slurm" * doctest::skip()) {
    TEST_CASE_FIXTURE(Classroom, "a job array outlives its waiter and a requeue") {
        write("in", {{"ana.cu", right_add()},
                     {"bo.cu", wrong_add()},
                     {"cy.cu", wrong_add()},
                     {"di.cu", right_add("di")},
                     {"ed.cu", right_add("ed")}});
        const std::string command =
            grade_line("in") + " --slurm --shards 2 -j 1 --partition spare --account course --gres token:1 --time 7";
        const Ran first = shell(command + R"( &
        until ls results/store/results/ana/*.json || ! kill -0 $!; do sleep 0.05; done
        task=$(squeue --noheader --format=%F | head -1)_0
        scontrol requeue $task && kill $! && wait $!
        until scontrol update job=$task StartTime=now || ((++tries > 100)); do sleep 0.2; done
        scontrol show job $task)");
        for (const char* part : {"Restarts=1", "Partition=spare", "Account=course", "token:1", "TimeLimit=00:07:00"})
            CHECK_CONTAINS(first.out + first.err, part);

        const Ran second = shell("SQUEUE_PARTITION=main SQUEUE_STATES=completed " + command);
        CHECK_MESSAGE(second.status == 0, second.err);
        CHECK(verdicts() == "ana pass 70; bo fail 0; cy fail 0; di pass 70; ed pass 70");
        for (const char* id : {"ana", "bo", "cy", "di", "ed"}) CHECK(runs_of(id) == 1);
        CHECK(std::distance(fs::directory_iterator(folder().jobs()), fs::directory_iterator()) == 1);

        grade("in", {"--only", "bo", "--launcher", "srun -N1 -n1 -p main"});
        CHECK(runs_of("bo") == 2);
        const Ran refused = shell(grade_line("in") + " --again --slurm --partition none");
        CHECK(refused.status == 2);
        CHECK_CONTAINS(refused.err, "nvalid partition");
    }
}

}  // namespace kgrade::testing
