#include "cli/commands.hpp"

namespace kgrade {

void add_classes_commands(Options& /*program*/) {}

}  // namespace kgrade
