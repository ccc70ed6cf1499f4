#pragma once

#include "cli/options.hpp"

namespace kgrade {

void add_grade_command(Options& program);
void add_report_command(Options& program);
void add_show_command(Options& program);
void add_export_command(Options& program);
void add_shard_command(Options& program);

}  // namespace kgrade
