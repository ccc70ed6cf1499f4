#include "compile/toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compile/host_compiler.hpp"
#include "system/digest.hpp"
#include "system/environment.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int oldest_cuda = 12;

bool is_script(const fs::path& program) {
    constexpr std::uintmax_t longest_script = 64 * kibibyte;
    return fs::file_size(program) <= longest_script && read_file(program).starts_with("#!");
}

fs::path find_nvcc() {
    const std::string chosen = environment_variable("KGRADE_NVCC");
    if (!chosen.empty()) {
        if (is_program(chosen)) return fs::canonical(chosen);
        throw MachineError(fmt::format("nvcc was not found: KGRADE_NVCC is {}, which is not a program", chosen));
    }
    if (const auto found = find_program("nvcc")) return fs::canonical(*found);
    for (const std::string& root :
         {environment_variable("CUDA_HOME"), environment_variable("CUDA_PATH"), std::string("/usr/local/cuda")}) {
        const fs::path nvcc = fs::path(root) / "bin/nvcc";
        if (!root.empty() && is_program(nvcc)) return fs::canonical(nvcc);
    }
    const char* way = "start kgrade through ./run, which can fetch it";
    if (python_packages_folder()) way = "install kgrade's wheel with its extra: pip install 'kgrade-....whl[cuda]'";
    throw MachineError(fmt::format(
        "nvcc was not found, and kgrade needs it even with no GPU. Put the bin folder of CUDA Toolkit 12 or 13 on "
        "PATH, or {}",
        way));
}

/// Some Python packages put a launcher script on PATH; it could not run in the sandbox.
fs::path find_ninja() {
    fs::path ninja = fs::canonical(require_program("ninja", python_packages_folder() ? "ninja" : "ninja-build"));
    if (!is_script(ninja)) return ninja;
    if (is_program("/usr/bin/ninja")) return fs::canonical("/usr/bin/ninja");
    throw MachineError(fmt::format("{} is a script; install the program itself (pip install -U ninja, or ninja-build)",
                                   ninja.string()));
}

fs::path prefix_of(const fs::path& program) { return program.parent_path().parent_path(); }

fs::path find_cuda_include(const fs::path& nvcc) {
    const fs::path prefix = prefix_of(nvcc);
    const fs::path places[] = {prefix / "include", prefix / "targets/x86_64-linux/include",
                               prefix / "targets/sbsa-linux/include", "/usr/include"};
    for (const fs::path& place : places) {
        if (fs::exists(place / "cuda_runtime_api.h")) return place;
    }
    throw MachineError(
        fmt::format("the toolkit of {} has no cuda_runtime_api.h; install its runtime headers", nvcc.string()));
}

std::string ask_nvcc(const fs::path& nvcc, const char* option) {
    const Finished asked = ask_program(nvcc, {option});
    if (!asked.ending.succeeded()) {
        throw MachineError(fmt::format("{} {} failed: {}", nvcc.string(), option, asked.output));
    }
    return asked.output;
}

std::string find_cuda_version(const fs::path& nvcc) {
    std::string version(between(ask_nvcc(nvcc, "--version"), ", V", "\n"));
    const std::int64_t major_version = parse_integer(split(version, '.')[0]).value_or(0);
    if (major_version < oldest_cuda) {
        throw MachineError(fmt::format("{} is CUDA {}, and kgrade needs 12 or 13", nvcc.string(), version));
    }
    return version;
}

std::vector<int> find_architectures(const fs::path& nvcc) {
    const std::string codes = ask_nvcc(nvcc, "--list-gpu-code");
    std::vector<int> architectures;
    for (std::string_view code : split(codes, '\n')) {
        if (!skip_prefix(code, "sm_")) continue;
        if (const auto number = parse_integer(code)) architectures.push_back(static_cast<int>(*number));
    }
    if (architectures.empty()) throw MachineError(nvcc.string() + " lists no GPU architectures");
    std::sort(architectures.begin(), architectures.end());
    return architectures;
}

/// What is on PATH may be a script that starts the real nvcc, beside which the rest of the toolkit lies.
fs::path behind_launcher(const fs::path& nvcc) {
    if (!is_script(nvcc)) return nvcc;
    const Finished asked = ask_program(nvcc, {"--dryrun", "-E", "-x", "cu", "/dev/null"});
    const fs::path real = fs::path(between(asked.output, "_HERE_=", "\n")) / "nvcc";
    if (!real.is_absolute() || !is_program(real)) return nvcc;
    // Debian's script lies in the same prefix as its toolkit, and chooses the host compiler.
    if (lies_within(real, prefix_of(nvcc) / "lib")) return nvcc;
    return fs::canonical(real);
}

/// The system's programs load only the system's libraries, unless LD_LIBRARY_PATH leads elsewhere.
std::vector<fs::path> libraries_of_tools(std::vector<fs::path> programs) {
    const auto is_the_systems = [](const fs::path& program) {
        return lies_within(program, "/usr") && !lies_within(program, "/usr/local");
    };
    if (environment_variable("LD_LIBRARY_PATH").empty()) std::erase_if(programs, is_the_systems);
    return libraries_loaded_by(programs);
}

/// Never the whole of a prefix or of a folder in LD_LIBRARY_PATH, which may be a home folder or a virtual environment.
std::vector<fs::path> paths_needed_by(const Toolchain& tools, const CompilerParts& compiler) {
    std::vector<fs::path> programs = compiler.binutils;
    programs.insert(programs.end(), {tools.ninja, tools.host_compiler, compiler.compiler_proper});
    // What a wrapper starts.
    if (is_program(compiler.prefix / "bin/g++")) programs.push_back(compiler.prefix / "bin/g++");

    std::set<fs::path> paths{"/bin", "/etc/alternatives", "/etc/nvcc.profile", tools.cuda_include};
    for (const std::vector<fs::path>& more : {library_folders(), programs, libraries_of_tools(programs)}) {
        paths.insert(more.begin(), more.end());
    }
    for (const fs::path& prefix : {fs::path("/usr"), prefix_of(tools.nvcc), compiler.prefix}) {
        for (const char* part : {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets"}) {
            paths.insert(prefix / part);
        }
    }
    paths.insert(compiler.prefix / compiler.target);
    const fs::path beside_compiler = tools.host_compiler.parent_path();
    if (beside_compiler.filename() == "bin") paths.insert(beside_compiler);
    return {paths.begin(), paths.end()};
}

std::string search_path_of(const Toolchain& tools, const CompilerParts& compiler) {
    std::vector<std::string> folders;
    for (const fs::path& program : compiler.binutils) folders.push_back(program.parent_path());
    folders.insert(folders.end(), {tools.host_compiler.parent_path(), tools.nvcc.parent_path(), "/usr/bin", "/bin"});
    return join(folders, ":");
}

std::string identity_of(const fs::path& program) {
    return fmt::format("{} {} {}", program.string(), fs::file_size(program),
                       fs::last_write_time(program).time_since_epoch().count());
}

}  // namespace

Toolchain Toolchain::find() {
    Toolchain tools;
    tools.nvcc = behind_launcher(find_nvcc());
    tools.ninja = find_ninja();
    tools.cuda_include = find_cuda_include(tools.nvcc);
    tools.cuda_version = find_cuda_version(tools.nvcc);
    tools.architectures = find_architectures(tools.nvcc);
    tools.host_compiler = choose_host_compiler({tools.nvcc, tools.cuda_include, tools.cuda_version});
    const CompilerParts compiler = CompilerParts::of(tools.host_compiler);
    tools.search_path = search_path_of(tools, compiler);
    tools.needed_paths = paths_needed_by(tools, compiler);
    tools.fingerprint =
        digest_of({identity_of(tools.nvcc), tools.cuda_version, identity_of(tools.host_compiler)}).hex();
    return tools;
}

bool Toolchain::supports(int architecture) const {
    return std::binary_search(architectures.begin(), architectures.end(), architecture);
}

std::vector<std::string> Toolchain::nvcc_command() const { return {nvcc, "-ccbin=" + host_compiler.string()}; }

std::vector<std::string> Toolchain::environment() const {
    // The compiler's own libraries may be found through LD_LIBRARY_PATH, as with a cluster's modules.
    std::vector<std::string> variables = environment_of({"LD_LIBRARY_PATH"});
    variables.insert(variables.end(), {"PATH=" + search_path, "LC_ALL=C"});
    // A heap that grows in large steps, on huge pages, halves a compile's page faults and saves a tenth of its time.
    variables.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216");
    return variables;
}

Confinement Toolchain::confinement(const fs::path& folder, const std::vector<fs::path>& unreadable) const {
    return {.role = Role::compiler,
            .readable = needed_paths,
            .writable = {folder, "/dev/null"},
            .hidden = unreadable,
            .memory_bytes = compile_memory_bytes,
            .cpu_seconds = compile_seconds,
            .file_bytes = compile_file_bytes,
            .background = true};
}

Command Toolchain::confined(std::vector<std::string> arguments, const fs::path& folder,
                            const std::vector<fs::path>& unreadable) const {
    std::vector<std::string> variables = environment();
    variables.push_back("TMPDIR=" + folder.string());
    return {.arguments = std::move(arguments),
            .environment = std::move(variables),
            .folder = folder,
            .confinement = confinement(folder, unreadable)};
}

}  // namespace kgrade
