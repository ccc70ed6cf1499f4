#include "author/handout/native_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "problem/bound_arguments.hpp"
#include "problem/input_source.hpp"
#include "problem/problem_files.hpp"
#include "system/files.hpp"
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
        code += fmt::format("        {{\"{}\", {}, ElementType::{}, {{{}}}, {}, {}}},\n", argument.name,
                            enumerator_of(passing_of(argument)), traits_of(argument.type).spec_name,
                            join(argument.shape, ", "), argument.has_values(), argument.is_output());
    }
    return code + "    };\n";
}

std::string recipe_code(const Recipe& recipe) {
    return fmt::format("{{ElementType::{}, {:#x}, {:#x}, {:#}, {:#}, {}, {}, {}, {}}}",
                       traits_of(recipe.type).spec_name, recipe.key, recipe.stream, recipe.low, recipe.high,
                       recipe.whole, recipe.absolute, recipe.low_rest, recipe.high_rest);
}

/// The `inputs` are recipes. With none, the program asks kgrade for the values.
std::string case_code(const Case& one, const Arrays& inputs) {
    std::vector<std::string> sizes;
    for (const auto& [name, value] : one.sizes) sizes.push_back(fmt::format("{{\"{}\", {}}}", name, value));
    std::string recipes;
    for (const auto& [name, array] : inputs) {
        recipes += fmt::format("\n        {{\"{}\", {}}},", name, recipe_code(array.recipe.value()));
    }
    return fmt::format("{{\"{}\", {{{}}}, {{{}\n    }}}}", one.name, join(sizes, ", "), recipes);
}

bool has_range_that_follows_sizes(const Argument& argument) {
    return !argument.low_expression.empty() || !argument.high_expression.empty();
}

}  // namespace

std::string native_description(const Course& course, const Assignment& assignment) {
    const bool has_generator = fs::exists(generator_file(course, assignment.name));
    bool any_case_has_recipes = false;
    std::string cases;
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        const bool has_recipes = !has_generator && !is_imported(course, assignment, one);
        if (has_recipes) any_case_has_recipes = true;
        const Arrays inputs = has_recipes ? input_recipes(assignment, one, public_seed) : Arrays();
        cases += "    " + case_code(one, inputs) + ",\n";
    }
    const auto first_public =
        std::find_if(assignment.cases.begin(), assignment.cases.end(), [](const Case& one) { return !one.hidden; });
    const Case free_shape{.name = "shape", .sizes = first_public->sizes};
    Arrays free_inputs;
    if (any_case_has_recipes && std::ranges::none_of(assignment.arguments, has_range_that_follows_sizes)) {
        free_inputs = input_recipes(assignment, free_shape, public_seed);
    }
    return fmt::format(R"(// Generated from the assignment's spec.
#include "assignment.hpp"

namespace kgrade::native {{

std::vector<Argument> arguments_at([[maybe_unused]] const Sizes& kgrade_sizes) {{
{}}}

const char* const assignment_name = "{}";

const std::vector<Case> public_cases = {{
{}}};

const Case free_shape = {};

}}  // namespace kgrade::native
)",
                       arguments_code(assignment), assignment.name, cases, case_code(free_shape, free_inputs));
}

}  // namespace kgrade
