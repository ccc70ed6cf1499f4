#include "cli/commands.hpp"

namespace kgrade {

void add_speed_commands(Options& /*program*/) {}

}  // namespace kgrade
