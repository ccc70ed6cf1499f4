#include "compile/toolchain.hpp"
#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

TEST_SUITE_BEGIN("installing");

TEST_CASE("the pack grades from anywhere, read-only, as an ordinary user, with its own libraries") {
    const TemporaryFolder folder;
    const fs::path home = folder.path() / "home";
    const fs::path tree = folder.path() / "moved here";
    const Ran packed = run_program({data_folder() / "tools/pack", "pack.tgz"}, folder.path(),
                                   {"KGRADE_BUILD=" + helper_folder().string()});
    REQUIRE_MESSAGE(packed.status == 0, packed.err);
    REQUIRE(run_program({"tar", "xf", "pack.tgz"}, folder.path()).status == 0);
    fs::rename(folder.path() / "kgrade", tree);
    CHECK_CONTAINS(run_program({"ldd", tree / "bin/kgrade"}).out, "moved here/bin/../lib/kgrade/libhdf5");

    write_file(home / "class/student1/kernel.cu", shipped("assignments/add/examples/flat.cu"));
    std::vector<std::string> command{tree / "bin/kgrade", "grade",    "class", "-a", "add", "--out",
                                     "results",           "--device", "cpu"};
    REQUIRE(run_program({"chmod", "-R", "a+rwX", folder.path()}).status == 0);
    REQUIRE(run_program({"chmod", "-R", "a-w", tree}).status == 0);
    // Root could write there all the same.
    if (geteuid() == 0)
        command.insert(command.begin(), {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"});
    const Ran graded = run_program(
        command, home,
        {"HOME=" + home.string(), "XDG_DATA_HOME=", "XDG_CACHE_HOME=", "KGRADE_CACHE=", "TMPDIR=" + home.string()});
    CHECK(run_program({"chmod", "-R", "u+w", tree}).status == 0);
    REQUIRE_MESSAGE(graded.status == 0, (graded.out + graded.err));
    CHECK_CONTAINS(read_file(home / "results/grades.csv"), "pass,70");
    CHECK(fs::exists(home / ".local/share/kgrade/course.secret"));
    CHECK_CONTAINS(run_program({tree / "bin/kgrade", "dataset", "verify", "-a", "add"}, home).out,
                   "moved here/share/kgrade/datasets/add");
}

TEST_CASE("the students' install checks a solution, and has none") {
    const TemporaryFolder folder;
    REQUIRE(run_program({"meson", "install", "-C", helper_folder(), "--no-rebuild", "--tags", "students", "--destdir",
                         folder.path()})
                .status == 0);
    fs::path program;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
        const std::string path = entry.path().string();
        if (path.ends_with("/bin/kgrade")) program = path;
        if (contains(path, "/assignment_template")) continue;
        CHECK_MESSAGE(!(contains(path, "/examples") || path.ends_with("solution.cu") || path.ends_with(".secret")),
                      path);
    }
    // What `new`, `handout` and the build of a submission read from the installation.
    const fs::path data = program.parent_path().parent_path() / "share/kgrade";
    for (const char* file : {"grader/author/assignment_template/course.toml", "grader/values/element.hpp",
                             "grader/values/recipe.hpp", "grader/protocol/wire.hpp", "student_template/README.md.in"}) {
        CHECK_MESSAGE(fs::exists(data / file), std::string(file));
    }
    const Ran ran = run_program(
        {program, "check", data_folder() / "assignments/add/examples/flat.cu", "--device", "cpu"}, folder.path());
    CHECK_MESSAGE(ran.status == 0, (ran.out + ran.err));
}

TEST_CASE("an nvcc behind a launcher script is found, with its toolkit") {
    const TemporaryFolder folder;
    const fs::path script = folder.path() / "bin/nvcc";
    write_file(script, "#!/bin/sh\nexec '" + Toolchain::find().nvcc.string() + "' \"$@\"\n");
    fs::permissions(script, fs::perms::owner_all);
    const Ran ran = run_kgrade({"dataset", "verify", "datasets/add/one.h5"}, {}, {"KGRADE_NVCC=" + script.string()});
    CHECK_MESSAGE(ran.status == 0, ran.err);
}

TEST_SUITE_END();
