// Builds a whole program, runs it once, and gathers what the device saw. There is no assignment, and no score.
#pragma once

#include <string>
#include <vector>

#include "compile/program_files.hpp"
#include "execution/hardware.hpp"
#include "result/program_result.hpp"

namespace kgrade {

constexpr int most_patience = 1'000'000;

struct ProgramRequest {
    ProgramSources sources;
    std::vector<std::string> arguments;
    std::vector<fs::path> readable;
    std::vector<fs::path> writable;
    std::vector<fs::path> unreadable;  ///< Even where they lie under what is readable.
    bool on_card = false;
    int patience = 1;  ///< Multiplies the limits on the device's work.
    bool shows_progress = true;
};

/// The course says only which card the emulator is. Throws an InputError or a MachineError.
ProgramResult check_program(const ProgramRequest& request, const Course& course);

}  // namespace kgrade
