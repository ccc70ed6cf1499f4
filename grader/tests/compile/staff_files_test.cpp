#include "compile/staff_files.hpp"

#include "compile/builder.hpp"
#include "fixture.hpp"
#include "system/error.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

constexpr const char* scaling_launcher = R"(#include "lib/block.cuh"
__global__ void scale(float* x,
                      int n);  // Yours.
void run(float* x, int n) { scale<<<(n + block - 1) / block, block>>>(x, n); }
)";

std::string all_words(const Build& build) {
    std::string text;
    for (const Finding& finding : build.findings) text += words_for(finding).message + "\n";
    return text;
}

/// A course with one assignment, whose sources are to be written.
struct LabOnDisk {
    LabOnDisk() {
        assignment.name = "lab";
        assignment.function = "run";
        assignment.arguments = {{.name = "x", .kind = ArgumentKind::output},
                                {.name = "n", .kind = ArgumentKind::size, .type = ElementType::int32}};
    }

    void write(const std::string& path, std::string_view text) const {
        write_file(course.assignment_folder("lab") / path, text);
    }

    void ask_for_kernel_alone() {
        assignment.launcher = "launch.cu";
        write("launch.cu", scaling_launcher);
        write("lib/block.cuh",
              "#pragma once\nconstexpr int block = 64;\n__device__ inline float twice(float* x) { return 2 * *x; }\n");
        write("kernel.cu", "__global__ void scale(float* x, int n) {}\n");
    }

    [[nodiscard]] StaffFiles staff() const { return StaffFiles::load(course, assignment); }

    [[nodiscard]] Build build(const std::string& text, const StaffFiles::Files& headers = {}) const {
        const Builder builder(Toolchain::find(), 80, {}, std::nullopt, staff());
        return builder.build(assignment, {.name = "mine.cu", .text = text, .headers = headers});
    }

    TemporaryFolder folder;
    Course course{.root = folder.path()};
    Assignment assignment;
};

}  // namespace

TEST_CASE("functions are found however they are laid out, and calls and comments are not taken for them") {
    const std::string text = R"(// void run(int) {}
#define CALL run(1);
template <int N>
__global__ void __launch_bounds__(N * (2))
    first(float* x,
          int n);
__device__ int counter = size(3);
__device__ float table[size(2)];
static __device__ inline float second(float x) { return x; }
void other() { if (run(2)) { run(3); } }
auto run(int n) -> void {
    // To do.
})";
    const std::vector<FunctionText> found = device_functions(text);
    REQUIRE(found.size() == 2);
    CHECK(found[0].head == "template <int N> __global__ void __launch_bounds__(N * (2)) first(float* x, int n)");
    CHECK(found[0].body == FunctionText::Body::none);
    CHECK(found[1].name == "second");
    CHECK(found[1].body == FunctionText::Body::written);
    CHECK_FALSE(definition_of("first", text));
    CHECK(definition_of("run", text).value_or(FunctionText{}).line == 11);
    CHECK(definition_of("run", text).value_or(FunctionText{}).body == FunctionText::Body::empty);
}

TEST_CASE("a header that the stub includes is staff's, unless the course shows that students fill it in") {
    LabOnDisk lab;
    lab.write("kernel.cu",
              "#include \"check.h\"\n#include \"blank.h\"\n#include \"tune.h\"\nvoid run(float*, int) {}\n");
    lab.write("check.h", "#define CHECK(call) call\n");
    lab.write("blank.h", "__global__ void fill(float* x) {\n  // Yours.\n}\n");
    lab.write("tune.h", "constexpr int tile = 1;\n");
    lab.write("unused.h", "int unused;\n");
    const fs::path reference = lab.course.reference_file("lab");
    write_file(reference, "#include \"check.h\"\n#include \"tune.h\"\n");
    write_file(reference.parent_path() / "check.h", "// The same.\r\n#define CHECK(call)  call\r\n");
    write_file(reference.parent_path() / "tune.h", "constexpr int tile = 32;\n");
    const auto paths = [](const StaffFiles::Files& files) {
        std::string all;
        for (const auto& [path, text] : files) all += path + " ";
        return all;
    };
    CHECK(paths(lab.staff().supplied()) == "check.h ");
    CHECK(paths(lab.staff().editable()) == "blank.h tune.h ");

    const Submission built = lab.staff().completed({.headers = {{"check.h", "mine"}, {"blank.h", "mine"}}});
    CHECK(built.headers.at("check.h") == "#define CHECK(call) call\n");
    CHECK(built.headers.at("blank.h") == "mine");
    CHECK(built.headers.at("tune.h") == "constexpr int tile = 1;\n");

    const Submission forgetful{.text = "#include \"blank.h\"\n#include \"tune.h\"\n#include \"check.h\"\n",
                               .headers = {{"blank.h", "#include \"tune.h\"\n"}}};
    const std::vector<Finding> told = lab.staff().stand_ins(forgetful);
    REQUIRE(told.size() == 1);
    CHECK_CONTAINS(words_for(told[0]).message, "tune.h is not among your files");
    CHECK(lab.staff().stand_ins({.text = "void run(float*, int) {}"}).empty());

    lab.assignment.supplied = {"tune.h", "unused.h"};
    lab.assignment.editable = {"check.h"};
    CHECK(paths(lab.staff().supplied()) == "tune.h unused.h ");
    CHECK(paths(lab.staff().editable()) == "blank.h check.h ");
}

TEST_CASE("a change to any of staff's files changes the builder's fingerprint, and a course with none keeps it") {
    LabOnDisk lab;
    lab.write("kernel.cu", "void run(float*, int) {}\n");
    const auto fingerprint = [&] {
        return Builder(Toolchain::find(), 80, {}, std::nullopt, lab.staff()).fingerprint();
    };
    CHECK(fingerprint() == Builder(Toolchain::find(), 80, {}).fingerprint());
    lab.ask_for_kernel_alone();
    const std::string before = fingerprint();
    edit_file(lab.course.assignment_folder("lab") / "lib/block.cuh", "64", "128");
    CHECK(fingerprint() != before);
}

TEST_CASE("a launcher that includes the stub is refused") {
    LabOnDisk lab;
    lab.ask_for_kernel_alone();
    lab.write("launch.cu", "#include \"kernel.cu\"\n");
    CHECK_CONTAINS(input_error_of([&] { static_cast<void>(lab.staff()); }), "launch.cu includes kernel.cu");
}

TEST_CASE("a student's changed copies are named and not built, and staff's lines are not taken for theirs") {
    LabOnDisk lab;
    lab.ask_for_kernel_alone();
    const fs::path mine = lab.folder.path() / "mine";
    write_file(mine / "kernel.cu",
               "#include \"Lib\\Block.cuh\"\n#include \"launch.cu\"\n#define block 1\n"
               "__global__ void __launch_bounds__(64) scale(float* __restrict__ y, const int) { *y = twice(y); }\n");
    write_file(mine / "lib/block.cuh", "// Reformatted.\n#pragma once\n\nconstexpr int block=32;\n#error not built\n");
    write_file(mine / "launch.cu", replace_all(scaling_launcher, "\n", "\r\n"));
    const Submission submission = lab.staff().load_solution(mine / "kernel.cu");

    const Build build = lab.build(submission.text, submission.headers);
    REQUIRE_MESSAGE(build.program, all_words(build));
    REQUIRE_MESSAGE(build.findings.size() == 1, all_words(build));
    CHECK(build.findings[0].where.line == 4);
    CHECK_CONTAINS(words_for(build.findings[0]).message, "your copy of lib/block.cuh differs");
    CHECK_FALSE(contains(build.program->ptx, "/submission/lib/"));

    write_file(mine / "kernel.cu", "");
    write_file(mine / "launch.cu", replace_all(scaling_launcher, "block>>>", "1>>>"));
    const std::vector<Finding> told = lab.staff().changed_copies(lab.staff().load_solution(mine / "kernel.cu"));
    REQUIRE(told.size() == 2);
    CHECK(told[0].where == SourceLine{"launch.cu", 4});
}

TEST_CASE("a kernel that is missing or declared otherwise is explained at the student's line") {
    LabOnDisk lab;
    lab.ask_for_kernel_alone();
    const auto check_error = [&](const std::string& source, Cause cause, int line) {
        CAPTURE(source);
        const Build build = lab.build(source);
        REQUIRE(build.findings.size() == 1);
        CHECK(name_of(build.findings[0].cause) == name_of(cause));
        CHECK(build.findings[0].where.line == line);
        return words_for(build.findings[0]).message;
    };
    CHECK_CONTAINS(check_error("__global__ void scaled(float* x, int n) {}", Cause::kernel_missing, 0),
                   "__global__ void scale(float* x, int n)");
    check_error("\n__global__ void scale(float* x, long n) {}", Cause::kernel_signature, 2);
    check_error("\n__device__ void scale(float* x, int n) {}", Cause::kernel_signature, 2);
    check_error("\n__global__ void scale(float* x, int n) { x[i] = 0; }", Cause::compiler_error, 2);
    check_error("__global__ void scale(float* x, int n) {}\nvoid run(float*, int) {}", Cause::function_is_supplied, 2);
}

// The linker lets a submission's function stand in for the runtime's. It must never get to choose for one of staff's.
TEST_CASE("a student's own definition never takes the place of staff's") {
    LabOnDisk lab;
    lab.ask_for_kernel_alone();
    for (const char* own : {
             "__attribute__((weak)) void run(float*, int) {}",
             "__device__ float twice(float* x) { return 3; }",
             R"(void mine(float*, int) asm("_Z3runPfi"); void mine(float*, int) {})",
         }) {
        const Build build = lab.build(std::string("__global__ void scale(float* x, int n) {}\n") + own);
        CHECK_MESSAGE(!build.program, std::string(own));
        CHECK_MESSAGE(contains_any(all_words(build), {"own code defines", "already been defined", "already defined"}),
                      all_words(build));
    }
}

TEST_CASE("a launcher that does not build with the stub is the course's fault") {
    LabOnDisk lab;
    lab.ask_for_kernel_alone();
    lab.write("launch.cu", replace_all(scaling_launcher, "n + block", "n + blok"));
    try {
        static_cast<void>(lab.build("__global__ void scale(float* x, int n) { *x = 1; }"));
        FAIL("the student was charged");
    } catch (const InputError& error) {
        CHECK_CONTAINS(error_text(error), "launch.cu:4: identifier \"blok\" is undefined");
    }
}

TEST_CASE("a function may share a library's name, and spell its 64-bit integers either way") {
    LabOnDisk lab;
    lab.assignment.function = "sort";
    lab.assignment.arguments = {{.name = "a", .type = ElementType::int64},
                                {.name = "b", .kind = ArgumentKind::output, .type = ElementType::uint64},
                                {.name = "c", .kind = ArgumentKind::output, .type = ElementType::float16}};
    const std::string head = "#include <algorithm>\n#include <cstdint>\nusing namespace std;\n";
    // Defining one of the runtime's functions is no error either.
    const Build right =
        lab.build(head +
                  "extern \"C\" cudaError_t cudaMemGetInfo(size_t*, size_t*) { return cudaSuccess; }\n"
                  "void sort(const int64_t*, unsigned long long*, half*) { void* p; cudaMalloc(&p, 1); }");
    CHECK_MESSAGE(right.program, all_words(right));
    const Build overloaded =
        lab.build(head + "__global__ void sort(uint64_t*, int) {}\nvoid sort(const int64_t*, uint64_t*, half*) {}");
    CHECK_MESSAGE(overloaded.program, all_words(overloaded));
    const Build wrong = lab.build(head + "void sort(const uint64_t*, uint64_t*, half*) {}");
    REQUIRE(wrong.findings.size() == 1);
    CHECK(wrong.findings[0].cause == Cause::solve_signature);
    CHECK(wrong.findings[0].where.line == 4);
}
