// The zip, unpacked and run as the site does it. The wheel is a stand-in, so that nothing is built or fetched.
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

#include <future>

#include "../classroom/classroom.hpp"
#include "result/json_forms.hpp"
#include "wheels.hpp"

namespace kgrade::testing {
namespace {

/// As in a container that has neither Landlock nor user namespaces. The filter binds one thread and its children.
Ran with_no_file_confinement(const std::function<Ran()>& work) {
    const auto filtered = [&] {
        constexpr int landlock_create_ruleset = 444;
        const scmp_arg_cmp new_user{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER};
        const std::unique_ptr<void, void (*)(void*)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
        seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(ENOSYS), landlock_create_ruleset, 0);
        for (const int call : {SCMP_SYS(unshare), SCMP_SYS(clone)})
            seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EPERM), call, 1, new_user);
        REQUIRE(seccomp_load(filter.get()) == 0);
        return work();
    };
    return std::async(std::launch::async, filtered).get();
}

/// A right solution that prints which of these files it can open.
std::string prying_add(const std::vector<fs::path>& files) {
    std::string body = "launch(a, b, c);\n";
    for (const fs::path& file : files) {
        body += "printf(\"" + file.filename().string() + " is %s\\n\", fopen(\"" + file.string() +
                "\", \"r\") ? \"open\" : \"closed\");\n";
    }
    return add_solution(body, "#include <cstdio>");
}

struct Site : Classroom {
    Site() { write(".", {{stand_in_wheel_name, stand_in_wheel()}}); }

    [[nodiscard]] Ran write_zip(std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {"handout", "add", "--for", "gradescope", "--out", "autograder.zip", "--wheel",
                                         stand_in_wheel_name});
        return run(options);
    }

    [[nodiscard]] Ran in_root(const std::string& script) const {
        return run_program({"bash", "-ec", script}, root.path(), {"KGRADE_CACHE=" + cache_folder().string()});
    }

    [[nodiscard]] Ran upload(const std::string& source) const {
        write_file(root.path() / "submission/kernel.cu", source);
        return in_root("./run_autograder");
    }

    [[nodiscard]] Json results() const { return Json::parse(read_file(root.path() / "results/results.json")); }
    [[nodiscard]] std::string output() const { return results().at("output"); }

    TemporaryFolder root;
};

}  // namespace

TEST_SUITE("Gradescope") {
    TEST_CASE_FIXTURE(Site, "the zip sets itself up, grades an upload, and always leaves results") {
        write(".", {{"late.toml", "format = 1\n[late]\ndue = '2020-01-01'\ntime_zone = 'UTC'\npercent = 10"},
                    {"reference/tables/sines.inc", "0"},
                    {"reference/next_week/solution.cu", ""}});
        const Ran written = write_zip({"--policy", "late.toml"});
        REQUIRE_MESSAGE(written.status == 0, written.err);
        const Ran set_up = in_root("python3 -m zipfile -e " + shell_quoted((*this / "autograder.zip").string()) +
                                   " source; bash source/setup.sh; install source/run_autograder .");
        REQUIRE_MESSAGE(set_up.status == 0, (set_up.out + set_up.err));
        const Course packed = Course::open(root.path() / "source/course");
        CHECK(packed.secret() == course().secret());
        CHECK(fs::exists(packed.root / "reference/tables/sines.inc"));
        CHECK_FALSE(fs::exists(packed.reference_file("next_week")));

        const fs::path metadata = root.path() / "submission_metadata.json";
        write_file(metadata, R"({"created_at": "2026-03-05T09:00:00-08:00",
            "assignment": {"due_date": "2026-03-04T23:59:00-08:00", "total_points": "20.0"}})");
        const std::string prying = prying_add({packed.secret_file(), packed.reference_file("add"),
                                               packed.spec_file("add"), metadata, root.path() / "run_autograder"});
        Ran ran = with_no_file_confinement([&] { return upload(prying); });
        if (geteuid() == 0) {
            CHECK_CONTAINS(output(), "run_autograder is open");
        } else {
            // Only root can close the course by itself.
            CHECK_CONTAINS(output(), "NOT GRADED");
            ran = upload(prying);
        }
        REQUIRE_MESSAGE(results().contains("score"), (ran.out + ran.err));
        CHECK(results().at("score").get<double>() == 18);
        for (const std::string name : {"course.secret", "solution.cu", "assignment.toml", "submission_metadata.json"})
            CHECK_CONTAINS(output(), name + " is closed");

        fs::remove(root.path() / "submission/kernel.cu");
        CHECK(in_root("echo notes > submission/notes.txt; ./run_autograder").status == 0);
        CHECK_CONTAINS(output(), "only notes.txt");

        const fs::path kgrade = root.path() / "kgrade/bin/kgrade";
        write_file(kgrade, "#!/bin/sh\necho '{\"score\":'; kill -KILL $$\n");
        CHECK(upload(right_add()).status == 0);
        CHECK_CONTAINS(output(), "no fault of yours");

        write_file(kgrade, "#!/bin/sh\nexec sleep 600\n");
        edit_file(root.path() / "source/settings.sh", "seconds=580", "seconds=0.1");
        CHECK(upload(right_add()).status == 0);
        CHECK_CONTAINS(output(), "did not finish");
    }

    TEST_CASE_FIXTURE(Site, "what an autograder cannot do is refused before any work") {
        write(".", {{"marks.toml", "format = 1\n[[marks]]\nname = 'report'\npoints = 5"}});
        CHECK_CONTAINS(write_zip({"--policy", "marks.toml"}).err, "--points");
        CHECK_CONTAINS(write_zip({"--policy", "absent.toml"}).err, "absent.toml");
        CHECK_CONTAINS(write_zip({"--points", "many"}).err, "takes a number");
        CHECK_CONTAINS(run({"handout", "add", "--for", "gradscope", "--out", "a.zip"}).err, "'gradescope'?");
        CHECK_CONTAINS(run({"handout", "add", "--for", "gradescope", "--out", "reference"}).err, "ends in .zip");
        CHECK_CONTAINS(run({"handout", "add", "--out", "out", "--points", "5"}).err, "--for gradescope");
        edit_file(course().spec_file("add"), "correctness = 70", "correctness = 0");
        CHECK_CONTAINS(write_zip().err, "everyone would get 0");
        CHECK_FALSE(fs::exists(*this / "autograder.zip"));
    }

    TEST_CASE_FIXTURE(Site, "no kind of handout takes a wheel that has a solution or a secret") {
        for (const std::string path : {"reference/add/solution.cu", "assignments/add/examples/a.cu", "course.secret"}) {
            write(".", {{stand_in_wheel_name, stand_in_wheel({{"kgrade/share/kgrade/" + path, "x"}})}});
            CHECK_CONTAINS(write_zip().err, path + ", which students must not get");
            CHECK_CONTAINS(run({"handout", "add", "--out", "out", "--wheel", stand_in_wheel_name}).err, path);
            CHECK_CONTAINS(
                run({"handout", "add", "--for", "colab", "--out", "a.ipynb", "--wheel", stand_in_wheel_name}).err,
                path);
        }
        write(".", {{stand_in_wheel_name, "<html>"}});
        CHECK_CONTAINS(write_zip().err, "as a wheel");
    }

    TEST_CASE_FIXTURE(Site, "a handout carries the wheel, and its README starts by installing that") {
        const Ran written = run({"handout", "add", "--out", "out", "--wheel", stand_in_wheel_name, "--device", "cpu"});
        REQUIRE_MESSAGE(written.status == 0, written.err);
        CHECK(read_file(*this / "out" / stand_in_wheel_name) == read_file(*this / stand_in_wheel_name));
        const std::string readme = read_file(*this / "out/README.md");
        CHECK_CONTAINS(between(readme, "```sh\n", "\n"), std::string(stand_in_wheel_name) + "[cuda]");
    }
}

}  // namespace kgrade::testing
