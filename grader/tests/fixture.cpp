#include "fixture.hpp"

#include <algorithm>

#include "sandbox/child.hpp"
#include "system/environment.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"

namespace kgrade::testing {
namespace {

int shell_status(const Ending& ending) {
    constexpr int after_signal = 128;
    if (ending.signal != 0) return after_signal + ending.signal;
    return ending.status;
}

int documented_status(Verdict verdict) {
    if (verdict == Verdict::pass) return 0;
    if (verdict == Verdict::fail) return 1;
    return 3;
}

}  // namespace

bool on_gpu() { return environment_variable("KGRADE_TEST_DEVICE") == "gpu"; }

Ran run_program(std::vector<std::string> arguments, const fs::path& folder, std::vector<std::string> environment) {
    const TemporaryFolder scratch;
    const fs::path errors = scratch.path() / "stderr";
    arguments.insert(arguments.begin(), environment.begin(), environment.end());
    arguments.insert(arguments.begin(), {"/bin/sh", "-c", R"(exec /usr/bin/env "$@" 2>"$0")", errors.string()});
    const Command command{.arguments = std::move(arguments),
                          .environment = whole_environment(),
                          .folder = folder.empty() ? data_folder() : folder};
    constexpr double most_seconds = 600;
    const Finished run = run_to_end(command, most_seconds, 64 * mebibyte);
    REQUIRE_FALSE(run.timed_out);
    return {.status = shell_status(run.ending), .out = run.output, .err = read_file(errors)};
}

Ran run_kgrade(std::vector<std::string> arguments, const fs::path& folder, std::vector<std::string> environment) {
    arguments.insert(arguments.begin(), (helper_folder() / "kgrade").string());
    return run_program(std::move(arguments), folder, std::move(environment));
}

Result check_source(const std::string& assignment, const std::string& source, std::vector<std::string> options) {
    const TemporaryFolder folder;
    write_file(folder.path() / "kernel.cu", source);
    options.insert(options.begin(),
                   {"check", "kernel.cu", "-a", assignment, "--json", "--device", on_gpu() ? "gpu" : "cpu"});
    const Ran ran = run_kgrade(options, folder.path());
    REQUIRE_MESSAGE(!ran.out.empty(), ran.err);
    Result result = result_from_json(ran.out);
    CHECK(ran.status == documented_status(result.verdict));
    return result;
}

std::string shipped(const std::string& path) { return read_file(data_folder() / path); }

void copy_course(const std::string& assignment, const fs::path& folder) {
    for (const char* part : {"assignments", "reference", "datasets"}) {
        fs::create_directories(folder / part);
        fs::copy(data_folder() / part / assignment, folder / part / assignment, fs::copy_options::recursive);
    }
}

void edit_file(const fs::path& file, std::string_view from, std::string_view to) {
    const std::string text = read_file(file);
    REQUIRE_MESSAGE(contains(text, from), std::string(from));
    write_file(file, replace_all(text, from, to));
}

Finding finding_of(const Result& result, FindingKind kind) {
    const auto found = std::find_if(result.findings.begin(), result.findings.end(),
                                    [&](const Finding& one) { return one.kind == kind; });
    REQUIRE_MESSAGE((found != result.findings.end()), to_json_line(result));
    return *found;
}

std::string add_solution(const std::string& body, const std::string& before) {
    constexpr const char* kernel_line =
        "__global__ void add(const float* a, const float* b, float* c, int count) {"
        " int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < count) c[i] = a[i] + b[i]; }\n";
    constexpr const char* solve_line =
        "void solve(const float* a, const float* b, float* c, int rows, int cols) { const int count = rows * cols;"
        " [[maybe_unused]] auto launch = [&](const float* x, const float* y, float* z) {"
        " add<<<(count + 255) / 256, 256>>>(x, y, z, count); };\n";
    std::string source;
    if (!before.empty()) source = before + "\n#line 1\n";
    return source + kernel_line + solve_line + body + "\n}\n";
}

}  // namespace kgrade::testing
