#include "problem/oracle_entry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/text.hpp"

namespace kgrade {
namespace {

StaffParameters one_pass_parameters(const Assignment& assignment) {
    StaffParameters parameters;
    for (std::size_t place = 0; place < assignment.arguments.size(); ++place) {
        const Argument& argument = assignment.arguments[place];
        if (!argument.is_output()) {
            parameters.add_constant(argument, place);
            continue;
        }
        const std::string element = traits_of(argument.type).is_integer ? staff_element_name(argument.type) : "Real";
        parameters.add("auto " + argument.name, fmt::format("kgrade_array<{}>(call.sources[{}])", element, place));
    }
    return parameters;
}

/// `solve`'s arguments, less the other outputs.
StaffParameters range_parameters(const Assignment& assignment, const Argument& output) {
    StaffParameters parameters;
    for (std::size_t place = 0; place < assignment.arguments.size(); ++place) {
        const Argument& argument = assignment.arguments[place];
        if (!argument.is_array()) {
            const std::string element = staff_element_name(argument.type);
            parameters.add(element + " " + argument.name,
                           fmt::format("kgrade_input<{}>{{call.sources[{}]}}[0]", element, place));
        } else if (argument.has_values()) {
            parameters.add("auto " + argument.name, fmt::format("kgrade_input<{}>{{call.sources[{}]}}",
                                                                staff_element_name(argument.type), place));
        }
        if (&argument != &output) continue;
        const char* suffix = argument.has_values() ? "_out" : "";
        parameters.add("Real* " + argument.name + suffix, "static_cast<Real*>(call.result)");
    }
    parameters.add("long first", "call.first");
    parameters.add("long last", "call.last");
    return parameters;
}

std::string range_function(const Assignment& assignment, const Argument& output) {
    return assignment.outputs().size() == 1 ? "oracle" : "oracle_" + output.name;
}

}  // namespace

StaffEntry oracle_entry(const Assignment& assignment) {
    const StaffParameters one_pass = one_pass_parameters(assignment);
    std::string code =
        one_pass.call_code("kgrade_one_pass", "oracle", {"oracle<Real>(arguments...)", "oracle(arguments...)"});
    std::string wanted = fmt::format("  template <class Real> void oracle({})\nor, to compute any range by itself:",
                                     one_pass.declarations());
    std::string range_calls;
    std::vector<std::string> ranges_fit;
    for (const Argument* output : assignment.outputs()) {
        const auto place = output - assignment.arguments.data();
        const std::string function = range_function(assignment, *output);
        const std::string caller = fmt::format("kgrade_range_{}", place);
        const StaffParameters range = range_parameters(assignment, *output);
        code += range.call_code(caller, function, {function + "<Real>(arguments...)"});
        wanted += fmt::format("\n  template <class Real> void {}({})", function, range.declarations());
        range_calls += fmt::format("        if (call.output == {}) {}<Real>(call);\n", place, caller);
        ranges_fit.push_back(fmt::format("decltype({}<double>({{}}))::value", caller));
    }
    const auto needs_long_double = [](const Argument* output) { return traits_of(output->type).exceeds_double(); };
    const char* widest = std::ranges::any_of(assignment.outputs(), needs_long_double) ? "long double" : "double";
    code += fmt::format(R"(constexpr bool kgrade_takes_range = {};
constexpr bool kgrade_fits = kgrade_takes_range || decltype(kgrade_one_pass<double>({{}}))::value;
extern const bool kgrade_is_one_pass = !kgrade_takes_range;
template <class Real>
void kgrade_run_in(const kgrade_call& call) {{
    if constexpr (kgrade_takes_range) {{
{}    }} else if constexpr (sizeof(Real) <= sizeof(double)) {{
        static_assert(decltype(kgrade_one_pass<Real>(call))::value, "{}");
        kgrade_one_pass<Real>(call);
    }}
}}
void kgrade_run(const kgrade_call& call) {{
    if (call.real_bytes == sizeof(float)) return kgrade_run_in<float>(call);
    if (call.real_bytes == sizeof(double)) return kgrade_run_in<double>(call);
    kgrade_run_in<{}>(call);
}}
)",
                        join(ranges_fit, " && "), range_calls, misfit_mark, widest);
    return {
        .role = "oracle", .function = "oracle", .prelude = "prelude.hpp", .code = code, .wanted_signatures = wanted};
}

}  // namespace kgrade
