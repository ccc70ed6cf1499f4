// `kgrade run`, as a learner uses it.
#include <fmt/core.h>

#include "compile/program_files.hpp"
#include "fixture.hpp"
#include "result/json_forms.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

class ProgramFolder {
public:
    explicit ProgramFolder(std::initializer_list<std::pair<const char*, std::string>> files) {
        for (const auto& [name, text] : files) write_file(path() / name, text);
    }

    [[nodiscard]] const fs::path& path() const { return folder_.path(); }

    /// `line` is the rest of a shell's command line, after the device.
    [[nodiscard]] Ran run(const std::string& line, const std::string& within = ".") const {
        const std::string command = fmt::format("\"$0\" run --device {} {}", on_gpu() ? "gpu" : "cpu", line);
        return run_program({"/bin/sh", "-c", command, (helper_folder() / "kgrade").string()}, path() / within);
    }

private:
    TemporaryFolder folder_;
};

Json json_at_end_of(const Ran& ran) { return Json::parse(split(trim(ran.err), '\n').back()); }

constexpr const char* main_of_several = R"(#include <cstdio>
#include <cstdlib>
#include <scale.cuh>
extern "C" int offset(void);
void describe(const cudaDeviceProp& card);
static __device__ int own = 1;
template <class T> __global__ void both(T* x) { x[threadIdx.x] += 100; }
static __global__ void step(int* x) { x[threadIdx.x] = scaled(x[threadIdx.x]) + own + bias; printf("in main's\n"); }
int main(int count, char** words) {
    int value = 0, from_file = 0, *x;
    if (scanf("%d", &value) != 1 || fscanf(fopen(words[1], "r"), "%d", &from_file) != 1) return 9;
    printf("%s %s %s %s\n", words[0], words[2], words[3], __FILE__);
    value += from_file + offset();
    cudaMalloc(&x, sizeof value);
    cudaMemcpy(x, &value, sizeof value, cudaMemcpyHostToDevice);
    step<<<1, 1>>>(x);
    both<<<1, 1>>>(x);
    finish(x);
    cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(x);
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    describe(card);
    fprintf(fopen("answer.txt", "w"), "%d", value);
    fprintf(stderr, "no end of line");
    return system("pause") == 0;
}
)";

constexpr const char* second_of_several = R"(#include <cstdio>
#include "../include/scale.cuh"
__device__ int bias = 20;
static __device__ int own = 4000;
__device__ int scaled(int x) { return FACTOR * x; }
template <class T> __global__ void both(T* x) { x[threadIdx.x] += 100; }
static __global__ void step(int* x) { *x += own++; printf("in the second's\n"); }
void finish(int* x) { step<<<1, 1>>>(x); both<<<1, 1>>>(x); }
)";

constexpr const char* faulty_program = R"(#include <cstdio>
#include "kernels.cuh"
int main() {
    float* ones; double* sums;
    cudaMalloc(&ones, 100 * sizeof(float));
    cudaMalloc((void**)&sums, 90 * sizeof(double));
    cudaMemset(ones, 0, 100 * sizeof(float));
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    copy<<<1, 100>>>(ones, sums);
    cudaEventRecord(end);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, end);
    cudaFree(sums);
    puts("done");
}
)";

}  // namespace

TEST_SUITE_BEGIN("programs");

TEST_CASE(
    "a program of CUDA, C++ and C has its streams, its arguments and its files, and device code that spans them") {
    const ProgramFolder program({
        {"my work/main.cu", main_of_several},
        {"more/second.cu", second_of_several},
        {"include/scale.cuh", "extern __device__ int bias;\n__device__ int scaled(int);\nvoid finish(int*);\n"},
        {"my work/offset.c", "int offset(void) { int class = ON; return class; }"},
        {"my work/card.cpp",
         "#include <cstdio>\n#include <cuda_runtime.h>\n"
         "void describe(const cudaDeviceProp& card) { std::puts(card.clockRate > 0 ? \"ticks\" : \"stands\"); }"},
        {"number.txt", "2"},
        {"my work/typed.txt", "7"},
    });
    const Ran ran = program.run(
        "main.cu ../more/second.cu offset.c card.cpp -I ../include -DFACTOR=3 -D ON --json -- ../number.txt --json 'a "
        "b' "
        "< typed.txt",
        "my work");
    INFO(ran.err);
    CHECK(ran.status == 0);
    CHECK(ran.out == "./main --json a b my work/main.cu\nin main's\nin the second's\nticks\n");
    CHECK(read_file(program.path() / "my work/answer.txt") == "4251");
    CHECK_CONTAINS(ran.err, "no end of line\n{");
    const Json result = json_at_end_of(ran);
    CHECK(result.at("verdict") == "pass");
    CHECK(result.at("launches") == 4);
    CHECK(result.at("findings").empty());
}

TEST_CASE("a program that fails by itself has status 1, and its work is checked to the end") {
    const ProgramFolder program({{"quits.cu", R"(#include <cstdio>
        __global__ void greet() { printf("from the kernel\n"); }
        int main() { greet<<<1, 1>>>(); return 7; })"}});
    const Ran ran = program.run("quits.cu");
    CHECK(ran.status == 1);
    CHECK(ran.out == "from the kernel\n");
    CHECK_CONTAINS(ran.err, "no errors. The program ended with status 7, after 1 launch");
}

TEST_CASE("a program that has run on with unknown values neither passes nor fails" * doctest::skip(on_gpu())) {
    const ProgramFolder program({{"video.cu", R"(
        __global__ void next(int* x) { asm("vadd.u32.u32.u32 %0, %1, 1;" : "=r"(*x) : "r"(threadIdx.x)); }
        int main() {
            int* x;
            cudaMallocManaged(&x, sizeof(int));
            next<<<1, 1>>>(x);
            cudaDeviceSynchronize();
            return *x != 1;
        })"}});
    const Ran ran = program.run("video.cu");
    CHECK(ran.status == 3);
    CHECK_CONTAINS(ran.err, "kgrade: not checked to its end");
    CHECK_CONTAINS(ran.err, "The program ended with status 1");
}

TEST_CASE("a textbook's program runs with its old calls and OpenMP, up to the library that would draw its result") {
    const ProgramFolder program({{"book.cu", R"(#include <cstdio>
        #include <cooperative_groups.h>
        #include <omp.h>
        extern "C" { void glutInit(int*, char**); void glFlush(); void cublasInit(); }
        template <class Step> __global__ void total(int* sums, Step step) {
            int sum = step(threadIdx.x);
            for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down(sum, lanes);
            sum += __popc(__ballot(threadIdx.x % 2)) + 2 * __any(threadIdx.x == 3) + __all(threadIdx.x);
            if (cooperative_groups::this_thread_block().thread_rank() == 0) *sums = sum;
        }
        int main(int count, char** words) {
            int* sums;
            cudaMallocManaged(&sums, 2 * sizeof(int));
            if (count > 1) cublasInit();
            #pragma omp parallel num_threads(2)
            {
                const int times = omp_get_thread_num() + 1;
                total<<<1, 32>>>(sums + times - 1, [=] __device__(int lane) { return times * lane; });
            }
            cudaDeviceSynchronize();
            printf("%d %d\n", sums[0], sums[1]);
            glutInit(&count, words); glFlush();
        })"}});
    const Ran ran = program.run("book.cu");
    INFO(ran.err);
    CHECK(ran.status == 3);
    CHECK(ran.out == "514 1010\n");
    CHECK_CONTAINS(ran.err, "book.cu:22: note: uses glutInit");
    CHECK_CONTAINS(ran.err, "nvcc needs __shfl_down_sync");
    CHECK_FALSE(contains_any(ran.err, {"uses glFlush", "cublasInit", "error:"}));
}

TEST_CASE("findings follow the output, and name an allocation by its line" * doctest::skip(on_gpu())) {
    const ProgramFolder program({
        {"src/faulty.cu", faulty_program},
        {"src/kernels.cuh", "__global__ void copy(float* from, double* to) {\nto[threadIdx.x] = from[threadIdx.x];\n}"},
    });
    const Ran ran = program.run("src/faulty.cu");
    CHECK(ran.status == 1);
    CHECK(ran.out == "done\n");
    CHECK_CONTAINS(ran.err,
                   "src/kernels.cuh:2: error: thread 90 of block 0 writes element 90 of sums (allocated at "
                   "src/faulty.cu:6), which has 90 elements [out_of_bounds]");
    CHECK_CONTAINS(ran.err, "src/faulty.cu:5: warning: ");
    CHECK_CONTAINS(ran.err, "src/faulty.cu:15: note: ");
}

TEST_CASE("garbage that is copied back is an error only where the copy holds nothing else" * doctest::skip(on_gpu())) {
    const ProgramFolder program({{"garbage.cu", R"(__global__ void count(int* sum) { atomicAdd(sum, 1); }
        __global__ void mark(int* marks) { marks[threadIdx.x] = 1; }
        __global__ void twice(int* from, double* to) { to[threadIdx.x] = 2 * from[threadIdx.x]; }
        int main() {
            int host[40], *sum; double wide[40], *doubled;
            int* marks; cudaMalloc(&marks, sizeof host);
            cudaMalloc(&sum, sizeof(int));
            cudaMalloc(&doubled, sizeof wide);
            count<<<1, 32>>>(sum);
            cudaMemcpy(host, sum, sizeof(int), cudaMemcpyDeviceToHost);
            mark<<<1, 32>>>(marks);
            cudaMemcpy(host, marks, 32 * sizeof(int), cudaMemcpyDeviceToHost);
            cudaMemcpy(host, marks, sizeof host, cudaMemcpyDeviceToHost);
            twice<<<1, 40>>>(marks, doubled);
            cudaMemcpy(wide, doubled, sizeof wide, cudaMemcpyDeviceToHost);
            cudaDeviceReset();
        })"}});
    const Ran ran = program.run("garbage.cu");
    CHECK_CONTAINS(ran.err,
                   "garbage.cu:1: error: nothing copies to sum or clears it before the launch: "
                   "element 0 of sum (allocated at garbage.cu:7) is computed from an element of the "
                   "buffer allocated at garbage.cu:7 that nothing has written");
    CHECK_CONTAINS(ran.err,
                   "garbage.cu:13: warning: this copies back 32 bytes that nothing has written, starting "
                   "at byte 128 of marks");
    CHECK_CONTAINS(ran.err,
                   "garbage.cu:3: warning: the store to marks on line 2 does not set all that is read later: "
                   "element 32 of doubled");
    CHECK_CONTAINS(ran.err, "kgrade: 1 error, 2 warnings.");
}

TEST_CASE("a launch that is too large is given up early, with what to do" * doctest::skip(on_gpu())) {
    const ProgramFolder program({{"large.cu", R"(
        __global__ void churn(float* x, int n) {
            float sum = 0;
            for (int i = 0; i < n; ++i) sum += x[i % 64];
            x[64 + blockIdx.x] = sum;
        }
        int main() {
            float* x;
            cudaMalloc(&x, 4 << 20);
            cudaMemset(x, 0, 4 << 20);
            churn<<<1000000, 1>>>(x, 4096);
            cudaFree(x);
        })"}});
    const Ran ran = program.run("large.cu --json");
    CHECK(ran.status == 3);
    const Json result = json_at_end_of(ran);
    CHECK(result.at("exit_status").is_null());
    CHECK(result.at("too_large").at("kernel") == "churn");
    CHECK(result.at("too_large").at("patience") > 2);
    CHECK(result.at("findings").at(0).at("line") == 11);
    CHECK_CONTAINS(result.at("findings").at(0).at("advice").get<std::string>(), "smaller sizes");
}

TEST_CASE("check and run each point to the other" * doctest::skip(on_gpu())) {
    const ProgramFolder files({{"whole.cu", "\nint main() {}"}, {"part.cu", "void solve() {}"}});
    const Ran unnamed = run_kgrade({"check", "whole.cu"}, files.path());
    CHECK(unnamed.status == 2);
    CHECK_CONTAINS(unnamed.err, "kgrade run whole.cu");

    const Ran named = run_kgrade({"check", "whole.cu", "-a", "add", "--device", "cpu"}, files.path());
    CHECK(named.status == 1);
    CHECK_CONTAINS(named.out, "kgrade run whole.cu");
    CHECK_CONTAINS(named.out, "move their launches from main into solve");

    const Ran part = files.run("part.cu");
    CHECK(part.status == 1);
    CHECK_CONTAINS(part.err, "there is no main");
    CHECK_CONTAINS(part.err, "kgrade check");
}

TEST_CASE("a program's files are found as nvcc finds them, and bad ones are named") {
    const ProgramFolder folder({
        {"a/main.cu",
         "#include \"../a/own.h\"\n#include <deep/lib.h>\n#define TABLE \"table.inc\"\n#include TABLE\n"
         "// #include \"unused.h\"\n#include \"../private.txt\"\n#include \"values.txt\""},
        {"a/own.h", "#include \"own.h\""},
        {"a/table.inc", ""},
        {"a/values.txt", ""},
        {"a/unused.h", ""},
        {"private.txt", ""},
        {"lib/deep/lib.h", "#include \"beside.h\""},
        {"lib/deep/beside.h", ""},
    });
    const auto at = [&](const char* name) { return (folder.path() / name).string(); };
    const ProgramSources sources{.files = {at("a/main.cu"), at("a/own.h")}, .include_folders = {at("lib/")}};
    const Submission found = ProgramFiles::gather(sources, {}).submission;
    std::vector<std::string> names;
    for (const auto& [name, text] : found.headers) names.push_back(name);
    CHECK(join(names, " ") == "a/main.cu a/own.h a/table.inc a/values.txt lib/deep/beside.h lib/deep/lib.h");
    CHECK(found.units == std::vector<std::string>{"a/main.cu"});
    CHECK(found.include_folders == std::vector<std::string>{"lib"});

    const auto refusal_of = [&](const std::string& line) {
        const Ran ran = folder.run(line);
        CHECK(ran.status == 2);
        return ran.err;
    };
    CHECK_CONTAINS(refusal_of("a/main.cu 1000"), "cannot read 1000: No such file or directory. The program's own arg");
    CHECK_CONTAINS(refusal_of("a/main.cu private.txt"), "private.txt is no source");
    CHECK_CONTAINS(refusal_of("a/own.h"), "these are all headers");
    CHECK_CONTAINS(refusal_of("a/main.cu -I nowhere"), "-I nowhere: there is no such folder");
    CHECK_CONTAINS(refusal_of("a/main.cu -D =3"), "-D =3 defines no macro");
}

TEST_SUITE_END();
