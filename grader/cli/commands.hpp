// Each of these is in the source file, or the folder, of its name.
#pragma once

#include "cli/options.hpp"
#include "result/result.hpp"

namespace kgrade {

void add_check_command(Options& program);
void add_run_command(Options& program);
void add_sweep_command(Options& program);
void add_bench_command(Options& program);
void add_calibrate_command(Options& program);
void add_classroom_commands(Options& program);
void add_author_commands(Options& program);
void add_doctor_command(Options& program);
void add_inputs_command(Options& program);
void add_list_command(Options& program);

ExitStatus exit_status_for(Verdict verdict);

}  // namespace kgrade
