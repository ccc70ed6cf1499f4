#include "compile/programs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "system/environment.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// pip's folder of scripts need not be on PATH, and NVIDIA's package puts nothing there.
std::optional<fs::path> folder_of_extra(const std::string& name) {
    const std::optional<fs::path> packages = python_packages_folder();
    if (!packages) return std::nullopt;
    if (name == "nvcc") return *packages / "nvidia/cu13/bin";
    if (name != "meson" && name != "ninja") return std::nullopt;
    // PREFIX/lib/pythonX.Y/site-packages, or else the folder of `pip install --target`.
    if (packages->string().ends_with("-packages")) return (*packages / "../../../bin").lexically_normal();
    return *packages / "bin";
}

}  // namespace

bool is_program(const fs::path& path) {
    std::error_code missing;
    const fs::path real = fs::canonical(path, missing);
    if (missing || real.filename() == "ccache") return false;
    return fs::is_regular_file(real) && access(real.c_str(), X_OK) == 0;
}

fs::path fetched_programs_folder() { return data_folder() / ".toolkit/bin"; }

std::optional<fs::path> find_program(const std::string& name) {
    std::vector<fs::path> folders;
    if (const auto of_extra = folder_of_extra(name)) folders.push_back(*of_extra);
    const std::string path = environment_variable("PATH");
    for (const std::string_view folder : split(path, ':')) {
        if (folder.starts_with('/')) folders.emplace_back(folder);
    }
    folders.push_back(fetched_programs_folder());
    for (const fs::path& folder : folders) {
        if (is_program(folder / name)) return folder / name;
    }
    return std::nullopt;
}

fs::path require_program(const std::string& name, const std::string& package) {
    if (auto found = find_program(name)) return *found;
    const char* installer = "the package";
    if (folder_of_extra(name)) installer = "it beside kgrade: pip install";
    throw MachineError(fmt::format("{} was not found on PATH; install {} {}", name, installer, package));
}

Finished ask_program(const fs::path& program, std::vector<std::string> arguments) {
    constexpr double most_seconds = 60;
    arguments.insert(arguments.begin(), program.string());
    std::vector<std::string> environment = whole_environment();
    std::erase_if(environment, [](const std::string& entry) { return entry.starts_with("LC_ALL="); });
    environment.emplace_back("LC_ALL=C");
    return run_tool({.arguments = std::move(arguments), .environment = std::move(environment)}, most_seconds);
}

std::vector<fs::path> libraries_loaded_by(const std::vector<fs::path>& programs) {
    if (programs.empty()) return {};
    // It fails for a script or a static program, and goes on to the others.
    const Finished listed = ask_program("/usr/bin/ldd", {programs.begin(), programs.end()});
    std::set<fs::path> libraries;
    for (std::string_view line : split(listed.output, '\n')) {
        // "\tNAME => PATH (ADDRESS)", or "\tPATH (ADDRESS)" for the loader.
        if (!skip_prefix(line, "\t")) continue;
        const fs::path library = between(line, contains(line, " => ") ? " => " : "", " (0x");
        if (library.is_absolute()) libraries.insert(library);
    }
    return {libraries.begin(), libraries.end()};
}

}  // namespace kgrade
