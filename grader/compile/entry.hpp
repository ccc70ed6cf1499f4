#pragma once

#include "compile/entry_point.hpp"

namespace kgrade {

/// It goes when its last caller has.
inline std::string entry_source(const Assignment& assignment, const std::vector<Macro>& macros,
                                const std::string& source) {
    return EntryPoint(assignment).source(source, macros);
}

}  // namespace kgrade
