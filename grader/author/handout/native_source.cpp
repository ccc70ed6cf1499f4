#include "author/handout/native_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "problem/bound_arguments.hpp"
#include "problem/input_source.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string_view enumerator_of(Passing passing) {
    switch (passing) {
        case Passing::device_buffer: return "Passing::device_buffer";
        case Passing::host_array: return "Passing::host_array";
        case Passing::value: return "Passing::value";
    }
    return {};
}

/// Expressions are C++ as they stand, given variables that are named after the sizes.
std::string arguments_code(const Assignment& assignment) {
    std::string code;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        code += fmt::format("    [[maybe_unused]] const long {0} = kgrade_sizes.at(\"{0}\");\n", size->name);
    }
    code += "    return {\n";
    for (const Argument& argument : assignment.arguments) {
        const bool is_output = argument.kind == ArgumentKind::output;
        code += fmt::format("        {{\"{}\", {}, ElementType::{}, {{{}}}, {}}},\n", argument.name,
                            enumerator_of(passing_of(argument)), traits_of(argument.type).spec_name,
                            join(argument.shape, ", "), is_output);
    }
    return code + "    };\n";
}

std::string recipe_code(const Recipe& recipe) {
    return fmt::format("{{ElementType::{}, {:#x}, {:#x}, {:#}, {:#}, {}}}", traits_of(recipe.type).spec_name,
                       recipe.key, recipe.stream, recipe.low, recipe.high, recipe.whole);
}

std::string case_code(const Assignment& assignment, const Case& one) {
    std::vector<std::string> sizes;
    for (const auto& [name, value] : one.sizes) sizes.push_back(fmt::format("{{\"{}\", {}}}", name, value));
    std::string recipes;
    for (const auto& [name, array] : input_recipes(assignment, one, public_seed)) {
        recipes += fmt::format("\n        {{\"{}\", {}}},", name, recipe_code(*array.recipe));
    }
    return fmt::format("{{\"{}\", {{{}}}, {{{}\n    }}}}", one.name, join(sizes, ", "), recipes);
}

}  // namespace

std::string native_description(const Assignment& assignment) {
    std::string cases;
    for (const Case& one : assignment.cases) {
        if (!one.hidden) cases += "    " + case_code(assignment, one) + ",\n";
    }
    const auto first_public =
        std::find_if(assignment.cases.begin(), assignment.cases.end(), [](const Case& one) { return !one.hidden; });
    const Case free_shape{.name = "shape", .sizes = first_public->sizes};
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
                       arguments_code(assignment), cases, case_code(assignment, free_shape));
}

}  // namespace kgrade
