#include "compile/host_compiler.hpp"

#include <fmt/core.h>
#include <gnu/libc-version.h>

#include <optional>

#include "compile/programs.hpp"
#include "system/environment.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The header that refuses a newer compiler is the only place that says which.
int newest_gcc_for(const CudaToolkit& toolkit) {
    const fs::path header = toolkit.include / "crt/host_config.h";
    if (!fs::exists(header)) {
        throw MachineError(
            fmt::format("the toolkit of {} has no crt/host_config.h; install its headers", toolkit.nvcc.string()));
    }
    constexpr int if_none_is_refused = 30;
    const std::optional<std::int64_t> newest = parse_integer(between(read_file(header), "#if __GNUC__ > ", "\n"));
    return static_cast<int>(newest.value_or(if_none_is_refused));
}

/// It may name a folder, a program on PATH, or the C compiler, which cannot link C++.
std::optional<fs::path> compiler_named_for_nvcc() {
    fs::path named = environment_variable("NVCC_CCBIN");
    if (named.empty()) return std::nullopt;
    if (fs::is_directory(named)) return fs::absolute(named / "g++");
    std::string name = replace_all(named.filename().string(), "gcc", "g++");
    if (name.ends_with("cc")) name.replace(name.size() - 1, 1, "++");
    if (!named.has_parent_path()) return find_program(name);
    return fs::absolute(named.replace_filename(name));
}

std::vector<fs::path> host_compiler_candidates(const CudaToolkit& toolkit, int newest) {
    std::vector<fs::path> candidates;
    const auto offer = [&](const std::optional<fs::path>& program) {
        if (program && is_program(*program)) candidates.push_back(*program);
    };
    offer(compiler_named_for_nvcc());
    // A conda toolkit has a compiler and C headers that suit it. The system's own folder says nothing of the kind.
    const fs::path beside = toolkit.nvcc.parent_path();
    if (beside != "/usr/bin") offer(beside / "g++");
    offer(beside / "x86_64-conda-linux-gnu-g++");
    offer(fetched_programs_folder() / "g++");
    offer(find_program("g++"));
    for (int version = newest; version >= oldest_gcc; --version) {
        offer(find_program(fmt::format("g++-{}", version)));
        offer(fmt::format("/opt/rh/gcc-toolset-{}/root/usr/bin/g++", version));
    }
    return candidates;
}

std::optional<std::string> objection_to(const fs::path& compiler, const CudaToolkit& toolkit, int newest) {
    const Finished asked = ask_program(compiler, {"-E", "-dM", "-xc++", "-include", "features.h", "/dev/null"});
    if (!asked.ending.succeeded()) return fmt::format("{} does not run ({})", compiler.string(), trim(asked.output));
    const auto macro = [&](const std::string& name) {
        return parse_integer(between(asked.output, "#define " + name + " ", "\n")).value_or(0);
    };
    const std::int64_t version = macro("__GNUC__");
    if (version == 0 || macro("__clang__") != 0) return compiler.string() + " is not GNU's compiler";
    if (version < oldest_gcc) return fmt::format("{} is g++ {}, which is too old", compiler.string(), version);
    if (version > newest) {
        return fmt::format("{} is g++ {}, which is too new for CUDA {}", compiler.string(), version, toolkit.version);
    }
    // conda's compilers bring their own C library to link with.
    const std::string_view running = gnu_get_libc_version();
    const std::int64_t built_for = macro("__GLIBC_MINOR__");
    if (built_for > parse_integer(split(running, '.').at(1)).value_or(built_for)) {
        return fmt::format("{} builds for glibc 2.{}, and this machine has {}", compiler.string(), built_for, running);
    }
    return std::nullopt;
}

/// Empty where the compiler answers with the bare name, having none of its own.
fs::path ask_for_path(const fs::path& compiler, const std::string& option) {
    const fs::path answer = trim(ask_program(compiler, {option}).output);
    std::error_code missing;
    if (!answer.is_absolute()) return {};
    return fs::canonical(answer, missing);
}

}  // namespace

fs::path choose_host_compiler(const CudaToolkit& toolkit) {
    const int newest = newest_gcc_for(toolkit);
    const std::vector<fs::path> candidates = host_compiler_candidates(toolkit, newest);
    if (candidates.empty()) {
        throw MachineError("g++ was not found on PATH; install it (apt install g++, or dnf install gcc-c++)");
    }
    std::string first_objection;
    for (const fs::path& candidate : candidates) {
        const std::optional<std::string> objection = objection_to(candidate, toolkit, newest);
        if (!objection) return candidate;
        if (first_objection.empty()) first_objection = *objection;
    }
    // Every toolkit accepts it, and distributions package it long before and after their own.
    constexpr int advised = 12;
    throw MachineError(fmt::format(
        "{0}. Install a g++ from {1} to {2} beside it (apt install g++-{3}, dnf install gcc-toolset-{3}, or "
        "conda-forge's gxx={3} with sysroot_linux-64=2.28), load such a module, or name one in NVCC_CCBIN",
        first_objection, oldest_gcc, newest, advised));
}

CompilerParts CompilerParts::of(const fs::path& compiler) {
    CompilerParts parts{.compiler_proper = ask_for_path(compiler, "-print-prog-name=cc1plus")};
    if (parts.compiler_proper.empty()) parts.compiler_proper = fs::canonical(require_program("cc1plus", "g++"));
    // PREFIX/libexec/gcc/TARGET/VERSION/cc1plus
    const fs::path target_folder = parts.compiler_proper.parent_path().parent_path();
    parts.target = target_folder.filename();
    parts.prefix = target_folder.parent_path().parent_path().parent_path();
    for (const std::string name : {"as", "ld"}) {
        const fs::path own = ask_for_path(compiler, "-print-prog-name=" + name);
        parts.binutils.push_back(own.empty() ? require_program(name, "binutils") : own);
    }
    return parts;
}

std::optional<fs::path> own_cxx_library(const fs::path& compiler) {
    fs::path library = ask_for_path(compiler, "-print-file-name=libstdc++.a");
    if (library.empty() || lies_within(library, "/usr/lib")) return std::nullopt;
    return library;
}

}  // namespace kgrade
