#include "author/native_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "problem/plan.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Expressions are C++ as they stand, given variables that are named after the sizes.
std::string arguments_code(const Assignment& assignment) {
    std::string code;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size))
        code += fmt::format("    [[maybe_unused]] const long {0} = kgrade_sizes.at(\"{0}\");\n", size->name);
    code += "    return {\n";
    for (const Argument& argument : assignment.arguments) {
        const char* role = argument.kind == ArgumentKind::size     ? "size"
                           : argument.kind == ArgumentKind::scalar ? "scalar"
                           : argument.kind == ArgumentKind::output ? "output"
                           : argument.on_host                      ? "host_input"
                                                                   : "input";
        code += fmt::format("        {{\"{}\", Role::{}, ElementType::{}, {{{}}}}},\n", argument.name, role,
                            spec_name(argument.type), join(argument.shape, ", "));
    }
    return code + "    };\n";
}

std::string case_code(const Assignment& assignment, const Case& one) {
    std::vector<std::string> sizes;
    for (const auto& [name, value] : one.sizes) sizes.push_back(fmt::format("{{\"{}\", {}}}", name, value));
    std::string recipes;
    for (const auto& [name, array] : input_recipes(assignment, one, public_seed)) {
        const Recipe& recipe = *array.recipe;
        recipes +=
            fmt::format("\n        {{\"{}\", {{ElementType::{}, {:#x}, {:#x}, {:#}, {:#}, {}}}}},", name,
                        spec_name(recipe.type), recipe.key, recipe.stream, recipe.low, recipe.high, recipe.whole);
    }
    return fmt::format("{{\"{}\", {{{}}}, {{{}\n    }}}}", one.name, join(sizes, ", "), recipes);
}

}  // namespace

std::string native_description(const Assignment& assignment) {
    std::string cases;
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        cases += "    " + case_code(assignment, one) + ",\n";
    }
    const auto first_public =
        std::find_if(assignment.cases.begin(), assignment.cases.end(), [](const Case& one) { return !one.hidden; });
    return fmt::format(R"(// Generated from the assignment's spec.
#include "assignment.hpp"

namespace kgrade::native {{

std::vector<Argument> arguments_at([[maybe_unused]] const Sizes& kgrade_sizes) {{
{}}}

const std::vector<Case> public_cases = {{
{}}};

const Case free_shape = {};

}}  // namespace kgrade::native
)",
                       arguments_code(assignment), cases, case_code(assignment, {"shape", first_public->sizes}));
}

}  // namespace kgrade
