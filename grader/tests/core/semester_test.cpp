// The second course, examples/semester.
#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* lab_names[] = {"copies",   "kernel_only", "saxpy",   "reduce", "scan", "histogram",
                                     "equalise", "spmv",        "compact", "sort",   "hgemm"};

fs::path semester_folder() { return data_folder() / "examples/semester"; }

}  // namespace

TEST_SUITE_BEGIN("semester");

TEST_CASE("every lab is sound, with nothing to warn of") {
    // In a copy, since validate makes the course's secret.
    const TemporaryFolder folder;
    fs::copy(semester_folder(), folder.path(), fs::copy_options::recursive);
    std::string device = "cpu";
    if (on_gpu()) device = "gpu";
    const Ran ran = run_kgrade({"validate", "--device", device}, folder.path());
    CHECK_MESSAGE(ran.status == 0, ran.out, ran.err);
    for (const std::string lab : lab_names) CHECK_CONTAINS(ran.out, lab + " is sound: 0 errors, 0 warnings");
    CHECK_CONTAINS(ran.out, "patterns is sound: 0 errors, 0 warnings");
}

TEST_CASE("every lab has three wrong examples") {
    for (const std::string lab : lab_names) {
        const fs::directory_iterator wrong(semester_folder() / "assignments" / lab / "examples/wrong");
        CHECK_MESSAGE(std::distance(fs::begin(wrong), fs::end(wrong)) >= 3, lab);
    }
}

TEST_CASE("a copy that overruns a buffer names the buffer, and not the host's array") {
    const TemporaryFolder folder;
    write_file(folder.path() / "kept.cu", R"(
__global__ void twice(float* p, int n) {
    for (int i = 0; i < n; ++i) p[i] *= 2;
}
void solve(const float* a, const float* b, float* c, int n) {
    static float* kept = nullptr;
    if (kept == nullptr) cudaMalloc(&kept, n * sizeof(float));
    cudaMemcpy(kept, a, n * sizeof(float), cudaMemcpyHostToDevice);
    twice<<<1, 1>>>(kept, n);
    cudaMemcpy(c, kept, n * sizeof(float), cudaMemcpyDeviceToHost);
})");
    const Ran ran = run_kgrade({"check", folder.path() / "kept.cu", "-a", "copies", "--device", "cpu", "--explain"},
                               semester_folder());
    CHECK_CONTAINS(ran.out, "of kept (allocated at kept.cu:7), which has 40");
}

TEST_CASE("the datasets stay under a megabyte") {
    std::uintmax_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator(semester_folder() / "datasets")) {
        if (entry.is_regular_file()) bytes += entry.file_size();
    }
    CHECK(bytes < 1'000'000);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("new from a lab");

TEST_CASE("a copy under another name grades its own reference") {
    const TemporaryFolder folder;
    const Ran made = run_kgrade({"new", "lab4", "--from", "spmv"}, folder.path());
    REQUIRE_MESSAGE(made.status == 0, made.err);
    CHECK_CONTAINS(made.out, "reference/lab4/generator.cpp");
    CHECK(run_kgrade({"check", "reference/lab4/solution.cu", "--device", "cpu"}, folder.path()).status == 0);
    CHECK_CONTAINS(run_kgrade({"new", "lab4", "--from", "scan"}, folder.path()).err, "exists already");
}

TEST_CASE("a lab brings its parts, and writes nothing where one would replace the instructor's") {
    const TemporaryFolder folder;
    write_file(folder.path() / "assignments/scan/README.md", "mine");
    const Ran refused = run_kgrade({"new", "--from", "patterns"}, folder.path());
    CHECK(refused.status == 2);
    CHECK_CONTAINS(refused.err, "a part called scan");
    CHECK(!fs::exists(folder.path() / "assignments/reduce"));

    fs::remove_all(folder.path() / "assignments/scan");
    REQUIRE(run_kgrade({"new", "--from", "patterns"}, folder.path()).status == 0);
    CHECK(fs::exists(folder.path() / "assignments/patterns/lab.toml"));
    CHECK(run_kgrade({"dataset", "verify"}, folder.path()).status == 0);
    CHECK(fs::exists(folder.path() / "datasets/histogram/one_bin.h5"));
}

TEST_CASE("a misspelt lab gets a suggestion, and no name at all gets an example") {
    const TemporaryFolder folder;
    CHECK_CONTAINS(run_kgrade({"new", "--from", "equalize"}, folder.path()).err, "'equalise'");
    CHECK_CONTAINS(run_kgrade({"new"}, folder.path()).err, "kgrade new lab1");
    CHECK(fs::is_empty(folder.path()));
}

TEST_SUITE_END();
