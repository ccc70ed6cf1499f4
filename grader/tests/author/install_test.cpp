#include "compile/toolchain.hpp"
#include "fixture.hpp"
#include "system/environment.hpp"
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
    CHECK_CONTAINS(graded.err, "this happens once.\n[1/2] configured");
    CHECK_CONTAINS(read_file(home / "results/grades.csv"), "pass,70");
    CHECK(fs::exists(home / ".local/share/kgrade/course.secret"));
    CHECK_CONTAINS(run_program({tree / "bin/kgrade", "dataset", "verify", "-a", "add"}, home).out,
                   "moved here/share/kgrade/datasets/add");
}

TEST_CASE("pip installs a checkout, and that kgrade takes the extra's tools, stays confined and writes its own wheel") {
    const TemporaryFolder folder;
    const fs::path environment = fs::canonical(folder.path()) / "my env";
    REQUIRE(run_program({"python3", "-m", "venv", environment}).status == 0);
    const Ran installed = run_program({environment / "bin/pip", "install", "--no-index", data_folder()}, folder.path(),
                                      {"KGRADE_BUILD=" + helper_folder().string()});
    REQUIRE_MESSAGE(installed.status == 0, (installed.out + installed.err));
    const fs::path packages = fs::directory_iterator(environment / "lib")->path() / "site-packages";
    const fs::path data = packages / "kgrade/share/kgrade";

    // As the extra lays them out. Those on PATH do not work.
    const Toolchain tools = Toolchain::find();
    fs::create_directories(packages / "nvidia/cu13/bin");
    fs::create_symlink(tools.nvcc, packages / "nvidia/cu13/bin/nvcc");
    fs::copy(tools.ninja, environment / "bin/ninja");
    fs::create_directory(folder.path() / "bin");
    for (const char* name : {"nvcc", "ninja"}) fs::create_symlink("/bin/false", folder.path() / "bin" / name);
    const auto check = [&](const std::string& source) {
        write_file(folder.path() / "add.cu", source);
        const std::string path = "PATH=" + (folder.path() / "bin").string() + ":" + environment_variable("PATH");
        return run_program({environment / "bin/kgrade", "check", "add.cu", "--device", "cpu"}, folder.path(),
                           {path, "KGRADE_NVCC="});
    };
    write_file(packages / "notes.h", "#error the compiler read the environment\n");
    const std::string right = shipped("assignments/add/examples/flat.cu");
    const Ran passed = check(right);
    CHECK_MESSAGE(passed.status == 0, (passed.out + passed.err));
    for (const fs::path& file : {packages / "notes.h", data / "reference/add/solution.cu"}) {
        const Ran refused = check("#include \"" + file.string() + "\"\n");
        CHECK(refused.status == 1);
        CHECK_CONTAINS(refused.out, file.filename().string());
        CHECK_FALSE(contains(refused.out, "the compiler read"));
    }

    // What is compiled on the grading machine has all of its sources there.
    const Ran listed = run_program({tools.nvcc, "-M", "-std=c++17", "-I.", "gpu/instruments.cu"}, data / "grader");
    CHECK_MESSAGE(listed.status == 0, listed.err);

    write_file(data / "course.secret", "made after the install");
    const Ran written = run_program({packages / "kgrade/wheel.py", "--students", "out"}, folder.path());
    REQUIRE_MESSAGE(written.status == 0, written.err);
    const std::string names =
        run_program({"python3", "-m", "zipfile", "-l", std::string(trim(written.out))}, folder.path()).out;
    for (const std::string_view name : split(names, '\n')) {
        CHECK_MESSAGE(!contains_any(name, {"/examples", "solution.cu", ".secret"}), std::string(name));
    }
    for (const char* name : {"reference/add/oracle.cpp", "README.md.in", "lib/kgrade/libhdf5",
                             "share/licenses/libseccomp", ".dist-info/RECORD"}) {
        CHECK_MESSAGE(contains(names, name), std::string(name));
    }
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
