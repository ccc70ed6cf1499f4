#include "compile/missing_symbols.hpp"

#include <algorithm>
#include <cctype>

#include "compile/diagnostics.hpp"
#include "compile/vendor_libraries.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The runtime's are cudaMalloc and __cudaRegisterVar, and the driver's cuMemAlloc.
bool belongs_to_cuda(std::string_view name) {
    if (name.starts_with("cuda") || name.starts_with("__cuda")) return true;
    return skip_prefix(name, "cu") && !name.empty() && std::isupper(static_cast<unsigned char>(name.front())) != 0;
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
    // A C++ function's name comes with its parameters, and is the student's own whatever it starts with.
    const bool c_function = std::all_of(name.begin(), name.end(), is_identifier_letter);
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

}  // namespace kgrade
