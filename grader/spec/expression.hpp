#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

using Sizes = std::map<std::string, std::int64_t, std::less<>>;

/// In alphabetical order.
std::vector<std::string> size_names(const Sizes& sizes);

/// Whole-number arithmetic on the sizes: + - * / %, brackets, min(a, b) and max(a, b). Division rounds towards zero.
/// Throws an InputError for bad syntax, an unknown name, division by zero or overflow.
std::int64_t evaluate(std::string_view expression, const Sizes& sizes);

}  // namespace kgrade
