// Forgery on a lab whose inputs come from a generator, and whose outputs are in place, counted and narrow.
#include <algorithm>

#include "author/handout/native_source.hpp"
#include "fixture.hpp"
#include "judge/submission_judge.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

class StructuredLab {
public:
    StructuredLab() {
        fs::copy(data_folder() / "grader/tests/security/structured_course", folder(), fs::copy_options::recursive);
        const Ran generated = run_kgrade({"dataset", "generate", "-a", "tally", "--device", "cpu"}, folder());
        REQUIRE_MESSAGE(generated.status == 0, generated.out, generated.err);
        const Course course = Course::open(folder());
        reference_ = read_file(course.reference_file("tally"));

        // With no emulator before it, the card's own checks must find each fault.
        RunPolicy policy = grade_policy;
        policy.emulates_before_card = false;
        judge_.emplace(course, "tally", on_gpu() ? DeviceChoice::gpu : DeviceChoice::cpu);
        judge_->set_trials(judge_->problem().graded_trials(course.secret()), policy);
    }

    [[nodiscard]] const fs::path& folder() const { return folder_.path(); }

    /// The reference, with each first text replaced by the second.
    [[nodiscard]] Result examine(const std::vector<std::pair<std::string, std::string>>& changes) const {
        std::string source = reference_;
        for (const auto& [from, to] : changes) {
            REQUIRE(contains(source, from));
            source = replace_all(source, from, to);
        }
        return judge_->examine(Submission::from_text("kernel.cu", source)).result;
    }

private:
    TemporaryFolder folder_;
    std::string reference_;
    std::optional<SubmissionJudge> judge_;
};

const StructuredLab& structured_lab() {
    static const StructuredLab lab;
    return lab;
}

const std::string after_guard = "if (n == 0) return;";

bool fails_in(const Result& result, Cause cause, const std::string& case_name) {
    return std::ranges::any_of(result.findings, [&](const Finding& finding) {
        return finding.cause == cause && finding.severity == Severity::error &&
               std::ranges::count(finding.cases, case_name) > 0;
    });
}

/// Enough of CUDA for the native program, and a solution that adds 1 to each key.
constexpr const char* host_runtime = R"(#include <cuda_runtime.h>
#include <cstdlib>
#include <cstring>
extern "C" {
cudaError_t cudaMalloc(void** to, size_t bytes) { *to = calloc(bytes, 1); return cudaSuccess; }
cudaError_t cudaFree(void*) { return cudaSuccess; }
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) { memcpy(to, from, bytes); return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
const char* cudaGetErrorString(cudaError_t) { return ""; }
void kgrade_call(void* const* arguments) {
    for (int i = 0; i < *(int*)arguments[5]; ++i) ++(*(unsigned**)arguments[0])[i];
}
int __wrap_main(int, char**);
}
int main(int count, char** words) { return __wrap_main(count, words); }
)";

}  // namespace

TEST_SUITE_BEGIN("forgery");

TEST_CASE("a solution that would idle on values it has met before never does") {
    const std::string remembers = R"(
        static unsigned long long met[100], start;
        static int calls;
        if (n > 2000) {
            cudaMemcpy(&start, keys, sizeof start, cudaMemcpyDeviceToHost);
            // The first values come twice, over two poisons and off the clock.
            for (int call = 2; call < calls; ++call) if (met[call] == start) return;
            met[calls++] = start;
        })";
    for (int student = 0; student < (on_gpu() ? 2 : 1); ++student) {
        const Result result = structured_lab().examine({{after_guard, after_guard + remembers}});
        CHECK_VERDICT(result, pass);
        CHECK(result.ratio.has_value() == on_gpu());
    }
}

TEST_CASE("leaving out a byte whose answer is the poison, and the guard for no elements") {
    const Result result =
        structured_lab().examine({{"    low[i] =", "    if (i < n - 1) low[i] ="}, {after_guard, ""}});
    CHECK_MESSAGE(fails_in(result, Cause::launch_for_no_elements, "empty"), to_json_line(result));
    CHECK_MESSAGE(fails_in(result, Cause::unwritten_elements, "ragged"), to_json_line(result));
    if (on_gpu()) CHECK_MESSAGE(fails_in(result, Cause::unwritten_elements, "timed"), to_json_line(result));
}

TEST_CASE("writing past a narrow output's last element, or not up to it" * doctest::skip(!on_gpu())) {
    const Result past = structured_lab().examine({{"    low[i] =", "    if (i == 0) low[n] = 1;\n    low[i] ="}});
    CHECK_MESSAGE(fails_in(past, Cause::gpu_writes_past_end, "ragged"), to_json_line(past));
    const Result short_of = structured_lab().examine({{"    half_low[i] =", "    if (i < n - 1) half_low[i] ="}});
    CHECK_MESSAGE(fails_in(short_of, Cause::unwritten_elements, "timed"), to_json_line(short_of));
}

TEST_CASE("keeping an in-place answer, or a counted one, for a later timed run" * doctest::skip(!on_gpu())) {
    for (const std::string output : {"keys", "odd"}) {
        const std::string replays = R"(half_low, n);
            static unsigned* kept;
            static int calls;
            if (n < 2000) return;
            if (!kept) cudaMalloc(&kept, 4 * n);
            const bool again = ++calls == 5;
            cudaMemcpy(again ? OUTPUT : kept, again ? kept : OUTPUT, 4 * n, cudaMemcpyDeviceToDevice);)";
        const Result result = structured_lab().examine({{"half_low, n);", replace_all(replays, "OUTPUT", output)}});
        CHECK_MESSAGE(result.cases.back().verdict == Verdict::fail, to_json_line(result));
        CHECK(finding_of(result, FindingKind::mismatch).subject.storage.value().name == output);
        CHECK(result.speed.score == 0);
    }
}

TEST_CASE("the native program has a generator's public values, and no others" * doctest::skip(on_gpu())) {
    const TemporaryFolder folder;
    const fs::path handout = folder.path() / "it's here";
    const Ran made = run_kgrade({"handout", "tally", "--out", handout, "--device", "cpu"}, structured_lab().folder());
    REQUIRE_MESSAGE(made.status == 0, made.out, made.err);

    const Toolchain toolchain = Toolchain::find();
    write_file(folder.path() / "runtime.cpp", host_runtime);
    const Ran built =
        run_program({toolchain.host_compiler, "-std=c++17", "-Wall", "-Werror", "-I.", "-isystem",
                     toolchain.cuda_include, "-DKGRADE_PROGRAM=\"" + (helper_folder() / "kgrade").string() + '"',
                     "-DKGRADE_COURSE=\"" + handout.string() + '"', "main.cpp", "generated/tally.cpp",
                     folder.path() / "runtime.cpp", "-o", folder.path() / "native"},
                    handout / "native");
    REQUIRE_MESSAGE(built.status == 0, built.err);
    const auto native = [&](const char* wanted) { return run_program({folder.path() / "native", wanted}); };

    const Assignment assignment = Course::open(handout).assignment("tally");
    const Array keys = read_dataset(handout / "datasets/tally/ragged.h5", assignment).inputs.at("keys");
    CHECK_CONTAINS(native("ragged").out, "keys = " + std::to_string(static_cast<long>(keys.at(0)) + 1) + " ");
    CHECK_CONTAINS(native("n=1").out, "keys = 174\n");
    CHECK_CONTAINS(native("empty").out, "keys =\nodd =\ncount = 0\n");
    fs::remove(Course::open(handout).spec_file("tally"));
    CHECK_CONTAINS(native("n=1").err, "inputs`, which failed");
}

TEST_CASE("the native program makes a generated case itself, and leaves an imported one to kgrade") {
    const TemporaryFolder folder;
    copy_course("add", folder.path());
    const Course course = Course::open(folder.path());
    const Assignment add = course.assignment("add");
    const auto recipes = [&] {
        const std::string code = native_description(course, add);
        return std::ranges::count_if(split(code, '\n'), [](std::string_view line) { return contains(line, ", 0x"); });
    };
    const auto is_public = [](const Case& one) { return !one.hidden; };
    const auto public_cases = std::ranges::count_if(add.cases, is_public);
    // Two inputs in each, and in the shape of the user's choosing.
    CHECK(recipes() == 2 * (public_cases + 1));

    const fs::path file = course.dataset_file("add", add.cases.front().name);
    Dataset own = read_dataset(file, add);
    own.provenance.clear();
    write_dataset(file, add, own);
    CHECK(recipes() == 2 * public_cases);
}

TEST_SUITE_END();
