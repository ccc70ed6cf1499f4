// The parts of an assignment.toml that have a source file of their own, and what their readers share.
#pragma once

#include <filesystem>
#include <string>

#include "spec/assignment.hpp"
#include "spec/settings.hpp"

namespace kgrade {

/// Letters, digits and '_', since names end up in generated C++ and in file names.
std::string read_identifier(const Setting& setting);
/// An identifier that C++ and kgrade's generated code leave free.
std::string read_cpp_name(const Setting& setting);
/// It must be sound at the `largest` sizes.
std::string read_expression(const Setting& setting, const Sizes& largest);
/// TOML's own integers end at 2^63 - 1, so an end of a uint64's range may be given in quotes.
std::optional<Number> quoted_whole_number(const Setting& end);
/// Whether `values` is the word that stands for all of an integer type.
bool is_whole_range(const Setting& values);
/// `[low, high]`, one number for both, or that word. An end that is an expression is taken at `sizes`.
ValueRange read_value_range(const Setting& values, ElementType type, const Sizes& sizes);
Tolerance read_tolerance(const Setting& table);

/// Returns each size's largest value.
Sizes read_arguments(const Setting& list, Assignment& assignment);

/// The assignment has its arguments and its cases.
LibwbLayout read_libwb_layout(const Setting& table, const Assignment& assignment, const Sizes& largest);

/// `function`, `launcher`, `supplied` and `editable`, of the spec in `file`.
void read_source_keys(const Setting& root, const std::filesystem::path& file, Assignment& assignment);

}  // namespace kgrade
