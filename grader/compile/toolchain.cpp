#include "compile/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

/// A compiler cache's stand-in is passed over: it would carry one submission's output to the next.
bool is_program(const fs::path& path) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    return !missing && fs::is_regular_file(real) && access(real.c_str(), X_OK) == 0 && real.filename() != "ccache";
}

fs::path find_nvcc() {
    if (const std::string chosen = variable("KGRADE_NVCC"); !chosen.empty()) {
        if (is_program(chosen)) return fs::canonical(chosen);
        throw MachineError(fmt::format("nvcc was not found: KGRADE_NVCC is {}, which is not a program", chosen));
    }
    if (const auto found = find_program("nvcc")) return fs::canonical(*found);
    for (const std::string& root : {variable("CUDA_HOME"), variable("CUDA_PATH"), std::string("/usr/local/cuda")}) {
        if (!root.empty() && is_program(fs::path(root) / "bin/nvcc")) return fs::canonical(fs::path(root) / "bin/nvcc");
    }
    throw MachineError(
        "nvcc was not found, and kgrade needs it even with no GPU. Install CUDA Toolkit 12 or 13 and put its bin "
        "folder "
        "on PATH, or start kgrade through ./run, which can fetch it");
}

/// A conda toolkit works with the compiler beside it, which may not be the first on PATH.
fs::path find_host_compiler(const fs::path& nvcc) {
    const fs::path beside = nvcc.parent_path() / "g++";
    return is_program(beside) ? beside : require_program("g++", "g++");
}

/// Some Python packages put a launcher script on PATH; it could not run in the sandbox.
fs::path find_ninja() {
    fs::path ninja = fs::canonical(require_program("ninja", "ninja-build"));
    if (!read_file(ninja).starts_with("#!")) return ninja;
    if (is_program("/usr/bin/ninja")) return fs::canonical("/usr/bin/ninja");
    throw MachineError(fmt::format("{} is a script; install the ninja program itself (ninja-build)", ninja.string()));
}

fs::path prefix_of(const fs::path& program) { return program.parent_path().parent_path(); }

fs::path find_cuda_include(const fs::path& nvcc) {
    for (const char* place :
         {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include", "/usr/include"}) {
        if (fs::exists(prefix_of(nvcc) / place / "cuda_runtime_api.h")) return prefix_of(nvcc) / place;
    }
    throw MachineError(
        fmt::format("the toolkit of {} has no cuda_runtime_api.h; install its runtime headers", nvcc.string()));
}

std::string ask_nvcc(const fs::path& nvcc, const char* option) {
    const Finished asked = run_to_end({{nvcc.string(), option}, whole_environment()}, 60);
    if (!asked.ending.succeeded())
        throw MachineError(fmt::format("{} {} failed: {}", nvcc.string(), option, asked.output));
    return asked.output;
}

/// What is on PATH may be a script that starts the real nvcc, beside which the rest of the toolkit lies.
fs::path behind_launcher(const fs::path& nvcc) {
    constexpr std::uintmax_t longest_script = 1 << 16;
    if (fs::file_size(nvcc) > longest_script || !read_file(nvcc).starts_with("#!")) return nvcc;
    const Finished asked =
        run_to_end({{nvcc.string(), "--dryrun", "-E", "-x", "cu", "/dev/null"}, whole_environment()}, 60);
    const fs::path real = fs::path(between(asked.output, "_HERE_=", "\n")) / "nvcc";
    // Debian's script lies in the same prefix as its toolkit, and chooses the host compiler.
    const bool elsewhere = real.is_absolute() && is_program(real) && !lies_within(real, prefix_of(nvcc) / "lib");
    return elsewhere ? fs::canonical(real) : nvcc;
}

std::string identity_of(const fs::path& program) {
    return fmt::format("{} {} {}", program.string(), fs::file_size(program),
                       fs::last_write_time(program).time_since_epoch().count());
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
    const std::string path = variable("PATH") + ":" + (data_folder() / ".toolkit/bin").string();
    for (const std::string_view folder : split(path, ':')) {
        if (folder.starts_with('/') && is_program(fs::path(folder) / name)) return fs::path(folder) / name;
    }
    return std::nullopt;
}

fs::path require_program(const std::string& name, const std::string& package) {
    if (auto found = find_program(name)) return *found;
    throw MachineError(fmt::format("{} was not found on PATH; install the package {}", name, package));
}

Toolchain Toolchain::find() {
    Toolchain tools;
    tools.nvcc = behind_launcher(find_nvcc());
    tools.host_compiler = find_host_compiler(tools.nvcc);
    tools.ninja = find_ninja();
    tools.cuda_include = find_cuda_include(tools.nvcc);
    tools.cuda_version = between(ask_nvcc(tools.nvcc, "--version"), ", V", "\n");
    if (parse_integer(split(tools.cuda_version, '.')[0]).value_or(0) < 12) {
        throw MachineError(
            fmt::format("{} is CUDA {}, and kgrade needs 12 or 13", tools.nvcc.string(), tools.cuda_version));
    }
    const std::string codes = ask_nvcc(tools.nvcc, "--list-gpu-code");
    for (const std::string_view code : split(codes, '\n')) {
        const auto number = code.starts_with("sm_") ? parse_integer(code.substr(3)) : std::nullopt;
        if (number) tools.architectures.push_back(static_cast<int>(*number));
    }
    if (tools.architectures.empty()) throw MachineError(tools.nvcc.string() + " lists no GPU architectures");
    std::sort(tools.architectures.begin(), tools.architectures.end());
    tools.fingerprint =
        digest_of({identity_of(tools.nvcc), tools.cuda_version, identity_of(tools.host_compiler)}).hex();
    return tools;
}

bool Toolchain::supports(int architecture) const {
    return std::binary_search(architectures.begin(), architectures.end(), architecture);
}

std::string Toolchain::search_path() const {
    return fmt::format("{}:{}:/usr/bin:/bin", host_compiler.parent_path().string(), nvcc.parent_path().string());
}

Command Toolchain::confined(std::vector<std::string> arguments, const fs::path& folder,
                            const std::vector<fs::path>& hidden) const {
    Confinement box{Role::compiler, library_folders(), {folder, "/dev/null"}, hidden};
    box.readable.insert(box.readable.end(), {"/bin", "/etc/alternatives", "/etc/nvcc.profile", ninja, cuda_include});
    // Not the whole of each prefix, which may be /usr/local or a home folder.
    for (const fs::path& prefix :
         {fs::path("/usr"), prefix_of(nvcc), prefix_of(host_compiler), prefix_of(fs::canonical(host_compiler))}) {
        for (const char* part : {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets",
                                 "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"}) {
            box.readable.push_back(prefix / part);
        }
    }
    box.readable.push_back(prefix_of(ninja) / "lib");
    box.memory_bytes = std::uint64_t{compile_memory_gb} << 30;
    box.background = true;
    box.cpu_seconds = compile_seconds;
    box.file_bytes = 256 << 20;
    // The compiler's own libraries may be found through LD_LIBRARY_PATH, as with a cluster's modules.
    std::vector<std::string> environment = environment_of({"LD_LIBRARY_PATH"});
    environment.insert(environment.end(), {"PATH=" + search_path(), "LC_ALL=C", "TMPDIR=" + folder.string()});
    return {std::move(arguments), std::move(environment), folder, box};
}

}  // namespace kgrade
