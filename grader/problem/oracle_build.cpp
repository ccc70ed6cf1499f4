#include "problem/oracle_build.hpp"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "compile/cache.hpp"
#include "compile/limits.hpp"
#include "compile/source_text.hpp"
#include "problem/bound_arguments.hpp"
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

fs::path include_folder() { return data_folder() / "grader"; }

/// The function that the instructor writes for one output.
std::string function_for(const Assignment& assignment, const Argument& output) {
    if (assignment.of_kind(ArgumentKind::output).size() == 1) return "oracle";
    return "oracle_" + output.name;
}

/// An oracle takes `solve`'s arguments, less the other outputs.
struct OracleParameter {
    std::string declaration;
    std::string value;  ///< In the generated call.
};

std::vector<OracleParameter> parameters_for(const Assignment& assignment, const Argument& output) {
    std::vector<OracleParameter> parameters;
    for (std::size_t place = 0; place < assignment.arguments.size(); ++place) {
        const Argument& argument = assignment.arguments[place];
        const std::string input =
            fmt::format("kgrade_input<{}>{{sources[{}]}}", traits_of(argument.type).cpp_name, place);
        if (&argument == &output) {
            parameters.push_back({"Real* " + argument.name, "result"});
        } else if (passing_of(argument) == Passing::value) {
            parameters.push_back({parameter_type(argument) + " " + argument.name, input + "[0]"});
        } else if (argument.kind == ArgumentKind::input) {
            parameters.push_back({"auto " + argument.name, input});
        }
    }
    parameters.push_back({"long first", "first"});
    parameters.push_back({"long last", "last"});
    return parameters;
}

/// Defines the `kgrade_oracle` that the prelude declares.
std::string oracle_entry_code(const Assignment& assignment) {
    std::string calls;
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) {
        std::vector<std::string> values;
        for (const OracleParameter& parameter : parameters_for(assignment, *output)) values.push_back(parameter.value);
        const auto place = output - assignment.arguments.data();
        calls += fmt::format("    if (output == {}) {}<Real>({});\n", place, function_for(assignment, *output),
                             join(values, ", "));
    }
    return fmt::format(R"(
#line 1 "the call generated from the spec"
template <class Real>
void kgrade_dispatch(int output, kgrade_source* const* sources, Real* result, long first, long last) {{
{}}}
void kgrade_oracle(int output, kgrade_source* const* sources, float* result, long first, long last) {{
    kgrade_dispatch(output, sources, result, first, last);
}}
void kgrade_oracle(int output, kgrade_source* const* sources, double* result, long first, long last) {{
    kgrade_dispatch(output, sources, result, first, last);
}}
)",
                       calls);
}

std::string wanted_signatures(const Assignment& assignment) {
    std::vector<std::string> lines;
    for (const Argument* output : assignment.of_kind(ArgumentKind::output)) {
        std::vector<std::string> declarations;
        for (const OracleParameter& parameter : parameters_for(assignment, *output)) {
            declarations.push_back(parameter.declaration);
        }
        lines.push_back(fmt::format("  template <class Real> void {}({})", function_for(assignment, *output),
                                    join(declarations, ", ")));
    }
    return join(lines, "\n");
}

/// Returns what the compiler said, if it failed.
std::optional<std::string> compile_in(const fs::path& folder, const Toolchain& toolchain,
                                      const std::vector<std::string>& arguments) {
    Command command{.environment = whole_environment(), .folder = folder};
    command.arguments = {
        toolchain.host_compiler.string(),
        "-std=c++20",
        "-O2",
        "-ffp-contract=off",  // The float32 oracle stands for plain sequential arithmetic, alike on every machine.
        "-fno-strict-aliasing",
        "-fno-diagnostics-show-caret",
        "-fPIC",
        "-I" + include_folder().string(),
    };
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    const Finished compiled = run_to_end(command, compile_seconds);
    if (compiled.ending.succeeded()) return std::nullopt;
    require_healthy_machine();
    return std::string(trim(compiled.output).substr(0, most_compiler_output));
}

/// Of all that goes into every oracle's program.
std::string shared_part_key(const Toolchain& toolchain) {
    std::string sources;
    for (const char* file : {"problem/oracle_program/main.cpp", "problem/oracle_program/messages.hpp",
                             "problem/oracle_program/prelude.hpp", "values/element.hpp", "values/recipe.hpp"}) {
        sources += read_file(include_folder() / file);
    }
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

}  // namespace

fs::path build_oracle_program(const Toolchain& toolchain, const Assignment& assignment, const std::string& text,
                              const std::string& file) {
    const std::string code =
        fmt::format("#include \"problem/oracle_program/prelude.hpp\"\n#line 1 \"oracle.cpp\"\n{}{}",
                    compilable_source(text), oracle_entry_code(assignment));
    const std::string shared_key = shared_part_key(toolchain);
    const fs::path shared_part = shared_part_object(toolchain, shared_key);
    const fs::path folder = cached_folder("oracles", digest_of({shared_key, code}).hex(), [&](const fs::path& place) {
        write_file(place / "oracle.cpp", code);
        const auto complaint = compile_in(
            place, toolchain, {"oracle.cpp", shared_part.string(), "-pthread", "-Wl,--wrap=main", "-o", "oracle"});
        if (!complaint) return;
        throw InputError(fmt::format("{} does not compile:\n{}\nThe spec asks for:\n{}", file, *complaint,
                                     wanted_signatures(assignment)));
    });
    return folder / "oracle";
}

}  // namespace kgrade
