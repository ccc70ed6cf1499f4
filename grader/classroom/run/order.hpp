#pragma once

#include <string>
#include <vector>

#include "classroom/folder/records.hpp"

namespace kgrade {

/// The students whose work on one part is to be brought up to date. They are in a ClassList.
struct PartOrder {
    std::string part;
    std::vector<const Student*> students;
};

}  // namespace kgrade
