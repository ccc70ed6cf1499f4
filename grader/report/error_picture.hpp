#pragma once

#include <string>

#include "result/diagnosis.hpp"
#include "result/subject.hpp"

namespace kgrade {

/// A small output whole, beside what it should be, with the wrong cells marked; a larger one as a map of marks.
std::string error_picture(const ErrorMap& map, const Storage& output);

}  // namespace kgrade
