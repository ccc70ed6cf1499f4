#include "cli/authoring/commands.hpp"

#include "cli/commands.hpp"

namespace kgrade {

void add_authoring_commands(Options& program) { add_dataset_command(program); }

}  // namespace kgrade
