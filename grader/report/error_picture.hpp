#pragma once

#include <optional>
#include <string>

#include "result/diagnosis.hpp"
#include "result/subject.hpp"

namespace kgrade {

/// A small output whole, beside what it should be, with the wrong cells marked; a larger one as a map of marks. An
/// image is drawn in letters.
std::string error_picture(const ErrorMap& map, const Storage& output);

/// The first of those alone. Empty if the values do not fit.
std::optional<std::string> side_by_side(const ErrorMap& map, const Storage& output);

char symbol_of(Mark mark);
bool has_ignored(const ErrorMap& map);
/// ". right   X wrong" and so on.
std::string key_to_marks(const ErrorMap& map);

}  // namespace kgrade
