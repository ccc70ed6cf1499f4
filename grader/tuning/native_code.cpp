#include "tuning/native_code.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <utility>

#include "compile/cache.hpp"
#include "compile/entry_point.hpp"
#include "sandbox/child.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* error_query = R"(extern "C" const char* kgrade_last_error() {
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
)";

constexpr const char* entry_file = "entry.cu";
constexpr const char* library_file = "code.so";

/// A library's headers, and the link, take longer than a student's file.
constexpr double native_compile_seconds = 3 * compile_seconds;

/// Where the main file lies while it is built.
std::string built_path(const Submission& source) { return "source/" + source.built_name(); }

/// The line of a failed build's output that is most worth showing.
std::string first_complaint(std::string_view output) {
    constexpr std::size_t most_letters = 400;
    for (const std::string_view line : split(output, '\n')) {
        if (contains_any(line, {"error", "cannot find", "undefined reference"})) return std::string(trim(line));
    }
    return std::string(trim(output).substr(0, most_letters));
}

std::vector<std::string> nvcc_command(const Toolchain& toolchain, int architecture,
                                      const std::vector<std::string>& link) {
    // The device code's flags are student_template's.
    std::vector<std::string> command = toolchain.nvcc_command();
    command.insert(
        command.end(),
        {"-std=c++17", "-O3", "-lineinfo", fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture),
         "-Wno-deprecated-gpu-targets", "-shared", "-Xcompiler=-fPIC", entry_file, "-o", library_file});
    for (const char* folder : {"lib", "lib64"}) {
        command.push_back("-Xlinker=-rpath=" + (toolchain.cuda_include.parent_path() / folder).string());
    }
    for (const std::string& name : link) command.push_back("-l" + name);
    return command;
}

}  // namespace

NativeCode::NativeCode(const Toolchain& toolchain, int architecture, const fs::path& file, const Submission& source,
                       const std::vector<std::string>& link, const std::string& wrapper)
    : file_(file.string()) {
    const std::string source_path = built_path(source);
    const std::string entry = error_query + wrapper;
    const std::vector<std::string> command = nvcc_command(toolchain, architecture, link);

    const std::string key = digest_of({toolchain.fingerprint, join(command, "\n"), entry, source.digest()}).hex();
    const fs::path folder = cached_folder("native", key, [&](const fs::path& place) {
        write_file(place / entry_file, entry);
        source.write_for_compiler(place / source_path);
        const Finished built = run_tool({command, whole_environment(), place}, native_compile_seconds);
        if (built.ending.succeeded()) return;
        const std::string complaint = replace_all(first_complaint(built.output), source_path, file.filename().string());
        throw MachineError(fmt::format("{} does not build: {}", file_, complaint));
    });
    handle_ = dlopen((folder / library_file).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw MachineError(fmt::format("{} does not load: {}", file_, dlerror()));
}

NativeCode NativeCode::of_file(const Toolchain& toolchain, int architecture, const fs::path& file) {
    const Submission source = Submission::load(file);
    return {toolchain, architecture, file, source, {}, fmt::format("#include \"{}\"\n", built_path(source))};
}

NativeCode NativeCode::of_solve(const Toolchain& toolchain, int architecture, const Assignment& assignment,
                                const fs::path& file, const std::vector<std::string>& link, const StaffFiles& staff) {
    const Submission own = Submission::load(file);
    const bool has_function = own.line_that_defines(assignment.function).line != 0;
    const Submission source = has_function ? staff.with_headers(own) : staff.completed(own);
    return {toolchain, architecture, file, source, link, EntryPoint(assignment).source(built_path(source), source)};
}

NativeCall NativeCode::call(std::function<void()> queue_work) const {
    return {.file = file_, .queue_work = std::move(queue_work), .require_no_error = [this] { require_no_error(); }};
}

void* NativeCode::address_of(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw MachineError(fmt::format("{} has no function {}", file_, name));
    return address;
}

void NativeCode::require_no_error() const {
    const auto last_error = function<const char*()>("kgrade_last_error");
    const char* error = last_error();
    if (error != nullptr) throw MachineError(fmt::format("{} fails: {}", file_, error));
}

}  // namespace kgrade
