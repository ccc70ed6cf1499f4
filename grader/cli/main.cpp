#include <fmt/core.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "report/words.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/interrupts.hpp"

namespace kgrade {
namespace {

int complain(const std::exception& error, int status) {
    // The signal may have reached a child first, and be the cause of the error.
    throw_if_interrupted();
    std::fputs(fmt::format("kgrade: {}\n", printable(error_text(error))).c_str(), stderr);
    return status;
}

int run(int argc, char** argv) {
    Options program("kgrade builds CUDA kernels, checks them, times them and scores them, with a GPU or without.",
                    "kgrade " KGRADE_VERSION,
                    "Exit status: 0 done or passed, 1 the submission failed, 2 bad usage or input, 3 not graded.");
    add_check_command(program);
    add_run_command(program);
    add_sweep_command(program);
    add_bench_command(program);
    add_calibrate_command(program);
    add_classroom_commands(program);
    add_author_commands(program);
    add_doctor_command(program);
    add_list_command(program);
    add_inputs_command(program);
    const int status = program.run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_system_error("cannot write the output");
    return status;
}

int status_of_run(int argc, char** argv) {
    try {
        catch_interrupts();
        const int status = run(argc, argv);
        throw_if_interrupted();
        return status;
    } catch (const InputError& error) {
        return complain(error, exit_bad_input);
    } catch (const std::exception& error) {
        return complain(error, exit_not_graded);
    }
}

}  // namespace
}  // namespace kgrade

int main(int argc, char** argv) {
    using namespace kgrade;
    try {
        return status_of_run(argc, argv);
    } catch (const Interrupted& interrupted) {
        end_by_signal(interrupted.signal);
    }
}
