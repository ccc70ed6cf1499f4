#include "compile/missing_symbols.hpp"

#include <algorithm>
#include <cctype>

#include "compile/diagnostics.hpp"
#include "compile/vendor_libraries.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// As "glFlush" is of "gl", and "glue" is not.
bool has_prefix_word(std::string_view name, std::string_view prefix) {
    return skip_prefix(name, prefix) && !name.empty() && std::isupper(static_cast<unsigned char>(name.front())) != 0;
}

/// Those with which tutorials draw their results, or share out their work.
bool belongs_to_host_library(std::string_view name) {
    constexpr std::string_view prefixes[] = {"gl", "glu", "glut", "glew", "glfw", "MPI_"};
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return has_prefix_word(name, prefix); });
}

/// A C++ function's name comes with its parameters, and is the student's own whatever it starts with.
bool is_c_function(const std::string& name) { return std::ranges::all_of(name, is_identifier_letter); }

/// The runtime's are cudaMalloc and __cudaRegisterVar, and the driver's cuMemAlloc.
bool belongs_to_cuda(std::string_view name) {
    return name.starts_with("cuda") || name.starts_with("__cuda") || has_prefix_word(name, "cu");
}

}  // namespace

std::vector<MissingSymbol> missing_symbols(std::string_view log) {
    constexpr std::size_t most_symbols = 100;
    std::vector<MissingSymbol> symbols;
    for (const std::string_view line : split(log, '\n')) {
        const bool echoes_source = line.starts_with(' ');
        if (echoes_source) continue;
        const std::string name(between(line, "undefined reference to `", "'"));
        const auto same = [&](const MissingSymbol& earlier) { return earlier.name == name; };
        if (name.empty() || std::any_of(symbols.begin(), symbols.end(), same)) continue;
        symbols.push_back({name, student_line(line)});
        if (symbols.size() == most_symbols) break;
    }
    return symbols;
}

std::vector<MissingSymbol> missing_device_symbols(std::string_view log) {
    std::vector<MissingSymbol> symbols;
    for (const std::string_view line : split(log, '\n')) {
        const std::string name(between(line, "'", "'"));
        if (contains(line, "Unresolved extern") && !name.empty()) symbols.push_back({readable_symbol(name)});
    }
    return symbols;
}

Finding finding_for(const MissingSymbol& symbol) {
    const std::string& name = symbol.name;
    const bool c_function = is_c_function(name);
    // NVIDIA's headers turn a call into its latest version.
    const std::string as_called = replace_all(name, "_v2", "");
    if (name == "main" || name == "__real_main") return {.cause = Cause::main_missing};
    if (c_function && names_vendor_library(name)) {
        return {.cause = Cause::forbidden_library, .evidence = Quote{as_called}, .where = symbol.where};
    }
    if (c_function && belongs_to_cuda(name)) {
        return {.cause = Cause::missing_runtime_call, .evidence = Quote{as_called}, .where = symbol.where};
    }
    return {.cause = Cause::undefined_symbol, .evidence = Quote{name}, .where = symbol.where};
}

Finding finding_in_own_program(const MissingSymbol& symbol) {
    Finding finding = finding_for(symbol);
    const bool of_host_library = is_c_function(symbol.name) && belongs_to_host_library(symbol.name);
    if (finding.cause != Cause::forbidden_library && !of_host_library) return finding;
    return {.cause = Cause::library_not_linked, .evidence = finding.evidence, .where = finding.where};
}

}  // namespace kgrade
