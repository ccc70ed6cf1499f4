#include "tuning/native.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "compile/cache.hpp"
#include "compile/entry.hpp"
#include "compile/submission.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* source_path = "source/main.cu";

constexpr const char* error_query = R"(extern "C" const char* kgrade_last_error() {
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
)";

std::string first_complaint(std::string_view output) {
    for (const std::string_view line : split(output, '\n')) {
        if (contains(line, "error") || contains(line, "cannot find") || contains(line, "undefined reference"))
            return std::string(trim(line));
    }
    return std::string(trim(output).substr(0, 400));
}

}  // namespace

NativeCode::NativeCode(const Toolchain& toolchain, int architecture, const fs::path& file,
                       const std::vector<std::string>& link, const std::string& entry)
    : file_(file.string()) {
    const Submission source = Submission::load(file);
    const std::string main = error_query + (entry.empty() ? fmt::format("#include \"{}\"\n", source_path) : entry);
    // The device code's flags are student_template's.
    std::vector<std::string> arguments{toolchain.nvcc.string(),
                                       "-ccbin",
                                       toolchain.host_compiler.string(),
                                       "-std=c++17",
                                       "-O3",
                                       "-lineinfo",
                                       fmt::format("-gencode=arch=compute_{0},code=sm_{0}", architecture),
                                       "-Wno-deprecated-gpu-targets",
                                       "-shared",
                                       "-Xcompiler=-fPIC",
                                       "entry.cu",
                                       "-o",
                                       "code.so"};
    for (const char* folder : {"lib", "lib64"})
        arguments.push_back("-Xlinker=-rpath=" + (toolchain.cuda_include.parent_path() / folder).string());
    for (const std::string& name : link) arguments.push_back("-l" + name);

    const std::string key = digest_of({toolchain.fingerprint, join(arguments, "\n"), main, source.digest()}).hex();
    const fs::path folder = cached_folder("native", key, [&](const fs::path& place) {
        write_file(place / "entry.cu", main);
        write_file(place / source_path, source.text + "\n");
        for (const auto& [path, text] : source.headers) write_file(place / "source" / path, text + "\n");
        const Finished built = run_to_end({arguments, whole_environment(), place}, 3 * compile_seconds);
        if (built.ending.succeeded()) return;
        throw MachineError(
            fmt::format("{} does not build: {}", file_,
                        replace_all(first_complaint(built.output), source_path, file.filename().string())));
    });
    handle_ = dlopen((folder / "code.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw MachineError(fmt::format("{} does not load: {}", file_, dlerror()));
}

NativeCode NativeCode::of_solve(const Toolchain& toolchain, int architecture, const Assignment& assignment,
                                const fs::path& file, const std::vector<std::string>& link) {
    return {toolchain, architecture, file, link, entry_source(assignment, {}, source_path)};
}

void* NativeCode::address_of(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw MachineError(fmt::format("{} has no function {}", file_, name));
    return address;
}

void NativeCode::require_no_error() const {
    if (const char* error = function<const char*()>("kgrade_last_error")())
        throw MachineError(fmt::format("{} fails: {}", file_, error));
}

}  // namespace kgrade
