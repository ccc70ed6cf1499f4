#pragma once

#include "problem/staff_entry.hpp"

namespace kgrade {

/// Calls an oracle of either form: one pass over all outputs, or a range of one. Source N is the Nth argument.
StaffEntry oracle_entry(const Assignment& assignment);

}  // namespace kgrade
