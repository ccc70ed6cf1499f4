#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* right_add = "assignments/add/examples/flat.cu";

void expect_refusal(const Ran& ran, int status, std::string_view cause) {
    CHECK(ran.status == status);
    CHECK(ran.out.empty());
    CHECK_CONTAINS(ran.err, cause);
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE("bad usage and a machine that lacks something each get one message that names the cause") {
    expect_refusal(run_kgrade({"check", "nothing.cu", "-a", "add"}), 2, "cannot read nothing.cu: No such file");
    expect_refusal(run_kgrade({"check", right_add, "-a", "matmull"}), 2,
                   "unknown assignment 'matmull'; did you mean 'matmul'?");
    expect_refusal(run_kgrade({"check", "README.md"}), 2, "add -a with one of add, conv3d, gemv, matmul");
    expect_refusal(run_kgrade({"check", right_add, "--encoding", "gkb"}), 2, "unknown encoding 'gkb'");
    expect_refusal(run_kgrade({"chek"}), 2, "did you mean 'check'?");
    expect_refusal(run_kgrade({"check", right_add, "--shape", "rows=4"}), 2, "cols is missing");
    expect_refusal(run_kgrade({"check", right_add, "--dataset", "datasets/gemv/one.h5"}), 2,
                   "belongs to the assignment 'gemv'");
    expect_refusal(run_kgrade({"check", right_add}, {}, {"KGRADE_NVCC=/nowhere/nvcc"}), 3, "nvcc was not found");
    expect_refusal(run_kgrade({"check", right_add, "--device", "gpu"}, {}, {"CUDA_VISIBLE_DEVICES="}), 3,
                   "there is no usable GPU");
}

TEST_CASE("a damaged dataset is named, and generating it again mends it") {
    const TemporaryFolder course;
    copy_course("add", course.path());
    const fs::path file = course.path() / "datasets/add/tall.h5";
    fs::resize_file(file, fs::file_size(file) / 2);
    const std::vector<std::string> check{"check", right_add, "--device", "cpu"};
    expect_refusal(run_kgrade(check, course.path()), 2, "datasets/add/tall.h5: it is damaged");
    CHECK(run_kgrade({"dataset", "generate", "--device", "cpu"}, course.path()).status == 0);
    const Ran ran = run_kgrade(check, course.path());
    CHECK_CONTAINS(ran.out, "PASS         70 of 70; 30 more need a GPU");
    CHECK_FALSE(contains(ran.out, "\x1B"));
}

TEST_CASE("a reference that disagrees with the oracle replaces no dataset") {
    const TemporaryFolder course;
    copy_course("add", course.path());
    write_file(course.path() / "reference/add/solution.cu", add_solution("launch(a, a, c);"));
    expect_refusal(run_kgrade({"dataset", "generate", "--device", "cpu"}, course.path()), 2,
                   "disagrees with the oracle");
    CHECK(read_file(course.path() / "datasets/add/readable.h5") == shipped("datasets/add/readable.h5"));
}

TEST_CASE("--dataset and --shape run one case, and a shape too large to emulate is not graded") {
    const std::string source = shipped(right_add);
    const Result one = check_source("add", source, {"--dataset", (data_folder() / "datasets/add/wide.h5").string()});
    CHECK_VERDICT(one, pass);
    REQUIRE(one.cases.size() == 1);
    CHECK(one.cases[0].sizes == "rows=2 cols=2053");
    const Result large = check_source("add", source, {"--shape", "rows=9000,cols=9000"});
    CHECK_VERDICT(large, not_graded);
    CHECK_CONTAINS(why_not_graded(large), "needs a GPU");
}

TEST_CASE("list, doctor, --help and --version") {
    CHECK_CONTAINS(run_kgrade({"list"}, "/").out,
                   "void solve(const float* a, const float* x, float* y, int rows, int cols)");
    const Ran doctor = run_kgrade({"doctor"});
    CHECK(doctor.status == 0);
    CHECK_CONTAINS(doctor.out, "ok    emulator");
    CHECK_CONTAINS(run_kgrade({"--help"}).out, "Exit status");
    CHECK_CONTAINS(run_kgrade({"check", "--help"}).out, "--shape");
    CHECK(run_kgrade({"--version"}).out.starts_with("kgrade 0."));
}

TEST_SUITE_END();
