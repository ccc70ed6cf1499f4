#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/operation.hpp"
#include "emulator/program/instruction.hpp"
#include "result/finding.hpp"

namespace kgrade::emulator {

/// Something that the emulator lacks. It becomes a finding only if a kernel reaches it.
using Unsupported = EmulatorGap;

// Generic addresses of the memories that are not global. They lie outside the device range.
constexpr Address shared_window = 0x3000'0000'0000;
constexpr Address local_window = 0x3100'0000'0000;
constexpr Address parameter_window = 0x3200'0000'0000;
constexpr Address function_window = 0x3300'0000'0000;

/// Shared variables lie this far apart, so that an index past one does not land in the next. No power of two, because
/// wrong indices often are.
constexpr std::uint32_t shared_spacing = 0x41'3000;
constexpr std::uint32_t stack_base = 0x4000'0000;

struct Module {
    ptx::Module syntax;
    std::optional<Unsupported> gap;  ///< Why the text could not be parsed.
    std::map<std::string, std::size_t, std::less<>> functions;
    std::map<std::string, std::size_t, std::less<>> variables;
    std::map<const ptx::Variable*, Address> addresses;  ///< Of global and constant variables.
    std::vector<SourceLine> lines;                      ///< The student's lines. The first stands for none.
    std::vector<std::uint32_t> line_of_location;
};

/// A part of a stack frame.
struct Slot {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
};

struct Routine {
    Pc entry = 0;
    RowId frame_pointer = 0;
    std::uint32_t frame_bytes = 0;
    std::vector<Slot> results, parameters;
    std::vector<Operand> registers;  ///< What a recursive call must save.
};

struct CallSite {
    RowId frame_pointer = 0;
    std::vector<Slot> results, arguments;
};

struct SharedVariable {
    std::string name;
    std::uint64_t bytes = 0;  ///< Zero for the launch's dynamic shared memory.
};

struct Grid;

/// A row whose values are known before a warp starts.
struct Preset {
    enum Kind : std::uint8_t { constant, undefined, parameter, thread_register, block_register };

    RowId row = 0;
    Kind kind = constant;
    std::uint32_t value = 0;  ///< The constant, or the parameter's offset.
    std::uint32_t (*read)(const Warp&, unsigned lane) = nullptr;
};

/// A kernel and all that it can call, ready to run. Callees come before callers and each loop is in one piece, so
/// running the lanes with the lowest program counter first reconverges them as early as possible.
struct Program {
    const Module* module = nullptr;
    std::vector<Instruction> code;
    RowId rows = 2;
    std::vector<Preset> presets;
    std::map<std::size_t, Routine> routines;  ///< By the function's index in the module.
    std::size_t kernel = 0;
    std::uint32_t parameter_bytes = 0;
    std::uint32_t stack_bytes = 0;
    std::vector<SharedVariable> shared;
    std::vector<CallSite> calls;
    std::vector<Unsupported> gaps;
};

/// Throws Unsupported when the kernel as a whole is beyond the emulator.
Program link(const Module& module, const std::string& kernel);

}  // namespace kgrade::emulator
