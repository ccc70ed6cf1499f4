// Runs one block of a kernel's skeleton, and counts all that it does.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "emulator/assembler/assembly.hpp"
#include "emulator/machine/grid.hpp"
#include "emulator/survey/footprint.hpp"
#include "emulator/survey/loop_skipper.hpp"

namespace kgrade::emulator {

/// What is worked out once for a kernel. The program must outlive it.
struct SurveyedKernel {
    explicit SurveyedKernel(const Program& program);

    Dataflow flow;
    Assembly assembly;
    std::optional<Program> skeleton;  ///< Empty if the kernel cannot be surveyed.
    Loops loops;
};

struct BlockCounts {
    std::map<std::uint32_t, Workload> lines;  ///< By their places in `Module::lines`.
    CriticalPath path;
    BlockFootprint footprint;

    [[nodiscard]] bool is_busy() const { return !footprint.uses.empty(); }
};

/// `index` is the block's linear one. Throws what `run_grid` does, and SampleEnd once the machine's work passes
/// `work_limit`.
BlockCounts survey_block(Machine& machine, SurveyedKernel& kernel, const Launch& launch, std::uint64_t index,
                         std::uint64_t work_limit);

}  // namespace kgrade::emulator
