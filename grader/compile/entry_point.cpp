#include "compile/entry_point.hpp"

#include <fmt/core.h>

#include "spec/course.hpp"
#include "system/text.hpp"

namespace kgrade {

EntryPoint::EntryPoint(const Assignment& assignment) : signature_(assignment.signature()) {
    for (const Argument& argument : assignment.arguments) parameter_types_.push_back(parameter_type(argument));
}

Submission EntryPoint::empty_solution() const { return Submission::from_text(stub_name, signature_ + " {}"); }

std::string EntryPoint::source(const std::string& student_file, const std::vector<Macro>& macros) const {
    std::vector<std::string> values;
    values.reserve(parameter_types_.size());
    for (const std::string& type : parameter_types_) {
        values.push_back(fmt::format("*static_cast<{}*>(arguments[{}])", type, values.size()));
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
                       join(parameter_types_, ", "), join(values, ", "), definitions, student_file);
}

}  // namespace kgrade
