// One source file for each command.
#pragma once

#include "cli/options.hpp"

namespace kgrade {

void add_check_command(Options& program);
void add_tuning_commands(Options& program);
void add_classes_commands(Options& program);
void add_authoring_commands(Options& program);
void add_doctor_command(Options& program);
void add_list_command(Options& program);

}  // namespace kgrade
