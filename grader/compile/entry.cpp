#include "compile/entry.hpp"

#include <fmt/core.h>

#include "system/text.hpp"

namespace kgrade {

std::string entry_source(const Assignment& assignment, const std::vector<Macro>& macros, const std::string& source) {
    std::vector<std::string> types;
    std::vector<std::string> values;
    for (const Argument& argument : assignment.arguments) {
        types.push_back(parameter_type(argument));
        values.push_back(fmt::format("*static_cast<{}*>(arguments[{}])", types.back(), values.size()));
    }
    std::string definitions;
    for (const Macro& macro : macros) definitions += fmt::format("#define {} {}\n", macro.name, macro.value);
    // All but the last line come first, out of reach of the student's macros.
    return fmt::format(R"(// Generated from the assignment's spec.
#if CUDART_VERSION >= 13000
// Textbooks use this call, which CUDA 13 dropped. As a template it gives way to a student's own.
template <class = void>
cudaError_t cudaThreadSynchronize() {{ return cudaDeviceSynchronize(); }}
#endif
using kgrade_solve_type = void({});
extern kgrade_solve_type* kgrade_solve;
extern "C" void kgrade_call(void* const* arguments) {{
    kgrade_solve({});
}}
{}#include "{}"
kgrade_solve_type* kgrade_solve = solve;
)",
                       join(types, ", "), join(values, ", "), definitions, source);
}

}  // namespace kgrade
