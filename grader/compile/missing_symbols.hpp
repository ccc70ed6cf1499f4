// What the linker could not find.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "result/finding.hpp"

namespace kgrade {

struct MissingSymbol {
    std::string name;
    SourceLine where;
};

/// Each once, in the linker's order.
std::vector<MissingSymbol> missing_symbols(std::string_view log);
/// Likewise, of what ptxas could not find. They have no line.
std::vector<MissingSymbol> missing_device_symbols(std::string_view log);

/// `forbidden_call` for a library's function, `unsupported` for CUDA's own, and `compile_error` for the rest.
Finding finding_for(const MissingSymbol& symbol);
/// Where no assignment forbids anything, a library's function is `unsupported` too.
Finding finding_in_own_program(const MissingSymbol& symbol);

}  // namespace kgrade
