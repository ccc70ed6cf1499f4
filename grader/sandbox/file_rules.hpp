#pragma once

#include <vector>

#include "sandbox/confinement.hpp"
#include "system/descriptor.hpp"

namespace kgrade {

/// A confinement's files, as Landlock's rules. `held` gets what must stay open for as long as the child runs.
Descriptor make_file_rules(const Confinement& confinement, std::vector<Descriptor>& held);

/// Safe after fork.
bool enforce_file_rules(int rules, Role role);

}  // namespace kgrade
