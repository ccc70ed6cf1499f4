#include "problem/staff_build.hpp"

#include <fmt/core.h>

#include <optional>
#include <set>
#include <vector>

#include "compile/cache.hpp"
#include "compile/limits.hpp"
#include "compile/live_code.hpp"
#include "compile/source_text.hpp"
#include "sandbox/child.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/health.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_compiler_output = 3000;
/// What the compiler calls the code that follows staff's.
constexpr std::string_view generated_file = "the call generated from the spec";

fs::path include_folder() { return data_folder() / "grader"; }

/// Returns what the compiler said, if it failed.
std::optional<std::string> compile_in(const fs::path& folder, const Toolchain& toolchain,
                                      const std::vector<std::string>& arguments) {
    Command command{.environment = whole_environment(), .folder = folder};
    command.arguments = {
        toolchain.host_compiler.string(),
        "-std=c++20",
        "-O2",
        "-ffp-contract=off",  // The float32 oracle stands for plain sequential arithmetic, alike on every machine.
        "-fwrapv",
        "-fsigned-char",
        "-fno-strict-aliasing",
        "-fno-diagnostics-show-caret",
        "-fPIC",
        "-I" + include_folder().string(),
    };
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    const Finished compiled = run_to_end(command, compile_seconds);
    if (compiled.ending.succeeded()) return std::nullopt;
    require_healthy_machine();
    return std::string(trim(compiled.output));
}

/// Of all that goes into every such program.
std::string shared_part_key(const Toolchain& toolchain) {
    const fs::directory_iterator own_files(include_folder() / "problem/oracle_program");
    std::set<fs::path> files(fs::begin(own_files), fs::end(own_files));
    files.insert({include_folder() / "values/element.hpp", include_folder() / "values/recipe.hpp"});
    std::string sources;
    for (const fs::path& file : files) sources += read_file(file);
    return digest_of({toolchain.fingerprint, sources}).hex();
}

fs::path shared_part_object(const Toolchain& toolchain, const std::string& key) {
    const fs::path source = include_folder() / "problem/oracle_program/main.cpp";
    const fs::path folder = cached_folder("oracle-main", key, [&](const fs::path& place) {
        const auto complaint = compile_in(place, toolchain, {"-c", source.string(), "-o", "main.o"});
        if (complaint) throw MachineError(fmt::format("cannot compile {}:\n{}", source.string(), *complaint));
    });
    return folder / "main.o";
}

/// Where a function whose name starts so first stands; 0 if none does.
std::size_t line_of_function(const StaffSource& source, const std::string& name) {
    const std::string code = live_code(source.text);
    const std::vector<std::string_view> lines = split(code, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::size_t at = lines[i].find(" " + name);
        if (at != std::string_view::npos && contains(lines[i].substr(at), "(")) return i + 1;
    }
    return 0;
}

/// Less the way from kgrade's own call to staff's function, which says nothing of the mistake.
std::string staff_part_of(const std::string& complaint, const StaffEntry& entry) {
    std::string kept;
    for (const std::string_view line : split(complaint, '\n')) {
        const bool is_own_error = contains(line, " error: ") && !contains(line, misfit_mark);
        if (line.starts_with(generated_file) && !is_own_error) continue;
        if (!line.starts_with(entry.role + ".cpp: In ")) kept += fmt::format("\n{}", line);
    }
    return kept;
}

[[noreturn]] void refuse_source(const StaffSource& source, const StaffEntry& entry, const std::string& complaint) {
    const std::string first_error(between(complaint + "\n", " error: ", "\n"));
    if (contains(first_error, misfit_mark)) {
        throw InputError(fmt::format("{}: the {} does not compile: no function fits. The spec asks for:\n{}",
                                     source.place(line_of_function(source, entry.function)), entry.role,
                                     entry.wanted_signatures));
    }
    // The compiler knows the file by a short name, so that copies of a course share one program.
    const std::string located =
        replace_all(staff_part_of(complaint, entry), "\n" + entry.role + ".cpp:", "\n" + source.file + ":");
    throw InputError(fmt::format("{} does not compile:{}\nThe spec asks for:\n{}", source.file,
                                 located.substr(0, most_compiler_output), entry.wanted_signatures));
}

}  // namespace

StaffSource StaffSource::read(const fs::path& path) {
    return {.file = path.string(), .text = source_text(read_file(path), path.string())};
}

std::string StaffSource::digest() const { return digest_of({text}).hex(); }

std::string StaffSource::place(std::size_t line) const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

fs::path build_staff_program(const Toolchain& toolchain, const StaffSource& source, const StaffEntry& entry) {
    const std::string code =
        fmt::format(R"(#include "problem/oracle_program/{}"
#line 1 "{}.cpp"
{}

#line 1 "{}"
{}static_assert(kgrade_fits, "{}");
)",
                    entry.prelude, entry.role, compilable_source(source.text), generated_file, entry.code, misfit_mark);
    const std::string shared_key = shared_part_key(toolchain);
    const fs::path shared_part = shared_part_object(toolchain, shared_key);
    const fs::path folder = cached_folder("oracles", digest_of({shared_key, code}).hex(), [&](const fs::path& place) {
        write_file(place / "source.cpp", code);
        // With lines and at fixed addresses, so that `staff_line_at` can place a crash.
        std::vector<std::string> arguments{"source.cpp", shared_part.string(), "-g1", "-no-pie", "-pthread"};
        if (entry.role != "oracle") arguments.emplace_back("-Werror=return-type");
        arguments.insert(arguments.end(), {"-Wl,--wrap=main", "-o", entry.role});
        if (const auto complaint = compile_in(place, toolchain, arguments)) refuse_source(source, entry, *complaint);
    });
    return folder / entry.role;
}

std::size_t staff_line_at(const fs::path& program, const std::string& role, std::span<const std::uint64_t> addresses) {
    const std::optional<fs::path> tool = find_program("addr2line");
    if (!tool || addresses.empty()) return 0;
    Command command{.environment = whole_environment(), .folder = "."};
    command.arguments = {tool->string(), "--inlines", "--basenames", "-e", program.string()};
    for (const std::uint64_t address : addresses) command.arguments.push_back(fmt::format("{:#x}", address));
    const Finished lookup = run_to_end(command, compile_seconds);
    for (std::string_view place : split(lookup.output, '\n')) {
        if (!skip_prefix(place, role + ".cpp:")) continue;
        const std::int64_t line = parse_integer(leading_word(place)).value_or(0);
        if (line > 0) return static_cast<std::size_t>(line);
    }
    return 0;
}

}  // namespace kgrade
