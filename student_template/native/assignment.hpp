// What the native program knows of its assignment. `kgrade handout` writes the definitions, in generated/.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "values/recipe.hpp"

/// Calls `solve`. Each element points at one argument's value.
extern "C" void kgrade_call(void* const* arguments);

namespace kgrade::native {

using Sizes = std::map<std::string, long>;

/// How `solve` gets an argument.
enum class Passing { device_buffer, host_array, value };

struct Argument {
    std::string name;
    Passing passing;
    ElementType type;
    Shape shape;
    bool has_values;  ///< An input, a scalar or an in/out array.
    bool is_output;
};

struct Case {
    std::string name;
    Sizes sizes;
    std::map<std::string, Recipe> recipes;  ///< None if the values are imported, or come from a generator.
    bool is_listed = true;
};

/// In `solve`'s order.
std::vector<Argument> arguments_at(const Sizes& sizes);

extern const char* const assignment_name;
extern const std::vector<Case> public_cases;
/// Has the values that `kgrade check --shape` uses.
extern const Case free_shape;

// For the shapes' expressions.
inline long min(long left, long right) { return left < right ? left : right; }
inline long max(long left, long right) { return left < right ? right : left; }

}  // namespace kgrade::native
