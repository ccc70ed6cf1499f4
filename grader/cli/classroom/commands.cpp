#include "cli/classroom/commands.hpp"

#include "cli/commands.hpp"

namespace kgrade {

void add_classroom_commands(Options& program) {
    add_grade_command(program);
    add_report_command(program);
    add_show_command(program);
    add_export_command(program);
    add_shard_command(program);
}

}  // namespace kgrade
