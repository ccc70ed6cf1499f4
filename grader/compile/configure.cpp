#include "compile/configure.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <map>
#include <utility>

#include "compile/cache.hpp"
#include "compile/host_compiler.hpp"
#include "compile/vendor_libraries.hpp"
#include "system/digest.hpp"
#include "system/environment.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/installation.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::map<std::string, std::string> template_files(const Toolchain& toolchain) {
    const fs::path data = data_folder();
    std::map<std::string, std::string> files{{"graded/entry.cu", ""}};
    for (const std::string name : {"meson.build", "meson_options.txt", "graded/meson.build"}) {
        files[name] = read_file(student_template() / name);
    }
    for (const std::string folder : {"grader/protocol/", "grader/runtime/"}) {
        for (const auto& entry : fs::directory_iterator(data / folder)) {
            files["graded/" + folder + entry.path().filename().string()] = read_file(entry.path());
        }
    }
    for (const auto& [name, text] : stand_in_headers(toolchain.cuda_include)) {
        files["graded/stand_ins/" + name] = text;
    }
    return files;
}

std::string meson_string(const std::string& text) {
    const std::string backslashes_doubled = replace_all(text, "\\", "\\\\");
    return "'" + replace_all(backslashes_doubled, "'", "\\'") + "'";
}

std::string native_file(const Toolchain& toolchain) {
    std::vector<std::string> nvcc = toolchain.nvcc_command();
    for (std::string& word : nvcc) word = meson_string(word);
    std::string text =
        fmt::format("[binaries]\ncuda = [{}]\ncpp = {}\n", join(nvcc, ", "), meson_string(toolchain.host_compiler));
    // The sandbox lets a submission load only the system's libraries.
    if (const auto library = own_cxx_library(toolchain.host_compiler)) {
        text += fmt::format("[properties]\ncxx_library = [{}, '-static-libgcc']\n", meson_string(*library));
    }
    return text;
}

/// Meson says only that a compiler does not work. Why is in its log.
std::string why_step_failed(const Toolchain& toolchain, const fs::path& folder, const Finished& step) {
    const fs::path log_file = folder / "build/meson-logs/meson-log.txt";
    const std::string log = fs::exists(log_file) ? read_file(log_file) : "";
    if (contains(log, "bits/mathcalls.h") && contains(log, "exception specification is incompatible")) {
        return fmt::format(
            "the C library of {} is too new for CUDA {}: both declare the same maths functions. Install a newer "
            "toolkit, as the wheel's extra [cuda] does, or name in NVCC_CCBIN a g++ that has older headers, such as "
            "conda-forge's with sysroot_linux-64=2.28",
            toolchain.host_compiler.string(), toolchain.cuda_version);
    }
    return fmt::format("student_template cannot be configured with {} and {}:\n{}", toolchain.nvcc.string(),
                       toolchain.host_compiler.string(), trim(step.output));
}

void run_step(const Toolchain& toolchain, const fs::path& folder, std::vector<std::string> arguments) {
    // CXXFLAGS and its kin are left out, so that every machine builds alike. The rest is what Meson's Python may need.
    std::vector<std::string> environment = environment_of({"HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME"});
    environment.push_back(fmt::format("PATH={}:{}", toolchain.search_path, environment_variable("PATH")));
    environment.push_back("NINJA=" + toolchain.ninja.string());
    environment.emplace_back("LC_ALL=C.UTF-8");
    environment.emplace_back("CUDA_VISIBLE_DEVICES=");  // Meson's compiler check must not disturb a timing.
    constexpr double most_seconds = 600;
    const Command command{.arguments = std::move(arguments), .environment = std::move(environment), .folder = folder};
    const Finished step = run_tool(command, most_seconds);
    if (step.ending.succeeded()) return;
    require_healthy_machine();
    throw MachineError(why_step_failed(toolchain, folder, step));
}

}  // namespace

ConfiguredTemplate::ConfiguredTemplate(Toolchain toolchain, int architecture)
    : toolchain_(std::move(toolchain)), architecture_(architecture), files_(template_files(toolchain_)) {
    key_ = digest_of({toolchain_.fingerprint, std::to_string(architecture), cache_folder().string()}).hex();
    for (const auto& [name, content] : files_) key_ = digest_of({key_, name, content}).hex();
}

fs::path ConfiguredTemplate::folder() const {
    return cached_folder("templates", key_, [&](const fs::path& place) { configure(place); });
}

void ConfiguredTemplate::configure(const fs::path& place) const {
    const fs::path meson = require_program("meson", "meson");
    const std::string notice = fmt::format("Preparing to build for sm_{} with CUDA {}; this happens once.\n",
                                           architecture_, toolchain_.cuda_version);
    std::fputs(notice.c_str(), stderr);
    Progress progress(2);
    for (const auto& [path, content] : files_) write_file(place / "src" / path, content);
    write_file(place / "tools.ini", native_file(toolchain_));
    run_step(
        toolchain_, place,
        {meson.string(), "setup", "build", "src", "--native-file=tools.ini", "-Dgraded=true",
         fmt::format("-Darchitecture={}", architecture_), "-Dtoolkit_headers=" + toolchain_.cuda_include.string()});
    progress.finish_item("configured the compilers");
    run_step(toolchain_, place, {toolchain_.ninja.string(), "-C", "build", "graded/libruntime.a"});
    progress.finish_item("compiled the runtime");
}

}  // namespace kgrade
