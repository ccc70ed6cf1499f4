// A lab with staff's files, on its way from validate through the handout to grade.
#include "author/validation/handed_out.hpp"
#include "fixture.hpp"
#include "tests/author/remarks.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* doubling_spec = R"(format = 1
title = "Doubling"
function = "doubled"
launcher = "launch.cu"
arguments = [{ name = "x", kind = "inout", shape = ["n"] }, { name = "n", kind = "size", max = 301 }]
cases = [{ name = "ragged", sizes = { n = 301 } }, { name = "again", sizes = { n = 301 } },
         { name = "unseen", sizes = { n = 45 }, hidden = true }]
work = { flops = "n", bytes = "8 * n" }
)";

/// With `body` on line 4.
std::string doubling_kernel(const std::string& body) {
    return "#include \"index.cuh\"\n__global__ void twice(float* x, int n) {\n    const int at = place();\n" + body +
           "\n}\n";
}

void write_doubling_lab(const fs::path& root) {
    const fs::path folder = root / "assignments/twice";
    write_file(folder / "assignment.toml", doubling_spec);
    write_file(folder / "README.md", "Write `__global__ void twice(float* x, int n)`.\n");
    write_file(folder / "index.cuh", R"(#pragma once
__device__ inline int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline void double_up(float* x, int at) { x[at] *= 2; }
)");
    write_file(folder / "launch.cu", R"(__global__ void twice(float* x, int n);
void doubled(float* x, int n) { twice<<<(n + 63) / 64, 64>>>(x, n); }
)");
    write_file(folder / "kernel.cu", doubling_kernel(""));
    write_file(folder / "examples/wrong/no_guard.cu",
               "// Fails with out_of_bounds: no guard.\n" + doubling_kernel("double_up(x, at);  // <- here"));
    write_file(root / "reference/twice/solution.cu", doubling_kernel("if (at < n) double_up(x, at);"));
    write_file(root / "reference/twice/oracle.cpp", R"(template <class Real>
void oracle(auto x, Real* x_out, int n, long first, long last) {
    for (long at = first; at < last; ++at) x_out[at - first] = 2 * Real(x[at]);
})");
    write_file(root / "assignments/week/lab.toml",
               "format = 1\ntitle = \"Week\"\nparts = [{ name = \"twice\" }, { name = \"add\" }]\n");
}

/// The lab "week", of twice and add.
struct Week {
    Week() {
        copy_course("add", root);
        write_doubling_lab(root);
    }

    /// The warnings and errors of validate about the files of twice, and about the lab.
    [[nodiscard]] std::string faults() const {
        const Course course = Course::open(root);
        const Assignment assignment = course.assignment("twice");
        return said(review_staff_files(course, assignment, StaffFiles::load(course, assignment))) +
               said(review_lab(course, Lab::open(course, "week")));
    }

    void add_editable(const std::string& part, const std::string& included_by) const {
        const fs::path place = root / "assignments" / part;
        write_file(place / "mine.cuh", "// Yours.\n");
        write_file(place / included_by, "#include \"mine.cuh\"\n" + read_file(place / included_by));
        edit_file(place / "assignment.toml", "format = 1", "format = 1\neditable = [\"mine.cuh\"]");
    }

    TemporaryFolder folder;
    fs::path root = folder.path() / "course";
    fs::path twice = root / "assignments/twice";
};

}  // namespace

TEST_CASE_FIXTURE(Week, "validate finds files that would not reach students, or not come back" *
                            doctest::test_suite("validating")) {
    SUBCASE("the references' own headers are no concern of students") {
        for (const std::string part : {"twice", "add"}) {
            const fs::path solution = root / "reference" / part / "solution.cu";
            write_file(solution.parent_path() / "tuning.cuh", "#define TUNED_" + part);
            write_file(solution, "#include \"tuning.cuh\"\n" + read_file(solution));
        }
        add_editable("twice", "kernel.cu");
        CHECK(faults() == "");
    }
    SUBCASE("a header that nothing includes") {
        write_file(twice / "lib/extra.cuh", "");
        CHECK_CONTAINS(faults(), "warning: students do not get lib/extra.cuh");
    }
    SUBCASE("an editable file that only a supplied one includes") {
        add_editable("twice", "index.cuh");
        CHECK_CONTAINS(faults(), "error: kernel.cu does not itself include mine.cuh");
    }
    SUBCASE("an editable file of one name in two parts") {
        add_editable("twice", "kernel.cu");
        add_editable("add", "kernel.cu");
        CHECK_CONTAINS(faults(), "error: students edit a mine.cuh for twice too");
    }
    SUBCASE("a launcher with the name that the stub gets") {
        fs::rename(twice / "launch.cu", twice / "twice.cu");
        edit_file(twice / "assignment.toml", "launch.cu", "twice.cu");
        CHECK_CONTAINS(faults(), "give your own twice.cu another name");
    }
    SUBCASE("a launcher without the spec's function") {
        edit_file(twice / "launch.cu", "doubled", "solve");
        CHECK_CONTAINS(faults(), "error: launch.cu does not define doubled");
    }
}

TEST_CASE_FIXTURE(Week, "a kernel-only lab is sound, and staff's files hold in its handout and in grading" *
                            doctest::test_suite("handouts")) {
    const fs::path out = folder.path() / "out";
    const auto run = [](const std::vector<std::string>& arguments, const fs::path& place) {
        std::vector<std::string> on_emulator = arguments;
        on_emulator.insert(on_emulator.end(), {"--device", "cpu"});
        const Ran ran = run_kgrade(on_emulator, place);
        REQUIRE_MESSAGE(ran.status == 0, (ran.out + ran.err));
        return ran.out + ran.err;
    };
    run({"dataset", "generate", "-a", "twice"}, root);
    CHECK_CONTAINS(run_kgrade({"dataset", "verify", "-a", "week"}, root).out, "datasets/twice/ragged.h5");
    const std::string validated = run({"validate", "twice"}, root);
    CHECK_CONTAINS(validated, "index.cuh, launch.cu; students' copies do not count");
    CHECK_CONTAINS(validated, "twice is sound: 0 errors, 0 warnings");

    run({"handout", "week", "--out", out}, root);
    CHECK_CONTAINS(read_file(out / "README.md"), "`assignments/twice/twice.cu`, `assignments/add/add.cu` together");
    CHECK_FALSE(fs::exists(out / "assignments/add/kernel.cu"));
    const fs::path mine = out / "assignments/twice";
    const auto native_guard = [&] {
        return run_program({"sh", out / "native/require_originals.sh", out, "twice", folder.path() / "stamp"});
    };
    CHECK(native_guard().status == 0);
    // Were either of these called in place of the launcher, nothing would be doubled.
    const std::string rivals = "void doubled(float*, long) {}\n#define doubled mine\nvoid doubled(float*, int) {}\n";
    write_file(mine / "twice.cu", read_file(root / "reference/twice/solution.cu") + rivals);
    edit_file(mine / "index.cuh", "*= 2", "*= 3");
    edit_file(mine / "launch.cu", "64>>>", "1>>>");
    CHECK_CONTAINS(native_guard().err, "cp supplied/twice/launch.cu assignments/twice/launch.cu");
    const std::string checked = run({"check", "-a", "twice"}, out);
    CHECK_CONTAINS(checked, "your copy of index.cuh differs");
    CHECK_CONTAINS(checked, "your copy of launch.cu differs");

    // The student hands in the whole handout.
    const std::vector<std::string> grade{"grade", out, "-a", "twice", "--student", "student", "--out", "results"};
    run(grade, root);
    const auto shown = [&] { return run_kgrade({"show", "results", "student"}, root).out; };
    CHECK_CONTAINS(shown(), "your copy of launch.cu differs");
    CHECK_CONTAINS(shown(), "PASS");
    edit_file(root / "assignments/twice/index.cuh", "*= 2", "*= 4");
    run(grade, root);
    CHECK_CONTAINS(shown(), "FAIL");
}
