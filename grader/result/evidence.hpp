// The figures and texts behind a finding. The files in causes/ say which type each cause has.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "result/diagnosis.hpp"
#include "result/place.hpp"
#include "spec/technique.hpp"
#include "system/one_of.hpp"
#include "system/stored_names.hpp"

namespace kgrade {

/// Text that is not ours: a compiler's message, a symbol, a piece of the source.
struct Quote {
    std::string text;
};

struct Amount {
    std::uint64_t value = 0;
};

/// In bytes, or a count.
struct Limit {
    std::uint64_t allowed = 0;
    std::uint64_t requested = 0;  ///< Where it is known.
    std::uint64_t in_use = 0;
};

struct TimeLimit {
    double seconds = 0;
};

/// Architectures as nvcc names them: "sm_90a".
struct NeededCard {
    std::string needed;
    std::string built_for;
};

struct ProgramEnd {
    int status = 0;
    int signal = 0;
};

struct HostTraffic {
    std::uint64_t bytes_read_back = 0;
    std::uint64_t bytes_sent_after = 0;
};

enum class TransferKind { copy_from, copy_to, fill };

constexpr auto stored_names(TransferKind) { return std::array{"copy_from", "copy_to", "fill"}; }

/// One side of a copy, or a fill.
struct MemoryTransfer {
    TransferKind kind = TransferKind::copy_from;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::uint64_t storage_bytes = 0;
};

struct SharedOptIn {
    std::uint64_t requested = 0;
    std::uint64_t allowed = 0;
    int architecture = 0;
};

struct LaunchNeeds {
    std::uint64_t allowed_threads = 0;
    int registers = 0;  ///< Of each thread.
};

enum class WorkKind { launch, copy, fill };

constexpr auto stored_names(WorkKind) { return std::array{"launch", "copy", "fill"}; }

/// One side of a race between streams.
struct StreamWork {
    WorkKind kind = WorkKind::launch;
    std::string kernel;  ///< Of a launch, as in the source.
    bool writes = false;
    bool on_default_stream = false;
};

/// In the order in which the host issued them. `where` is the later one's call, and `related` the earlier one's.
struct UnorderedWork {
    StreamWork earlier;
    StreamWork later;
};

enum class SpanEnd { unknown, barrier, kernel_end };

constexpr auto stored_names(SpanEnd) { return std::array{"unknown", "barrier", "kernel_end"}; }

/// Of a race within a block: the stretch between two barriers of the whole block that holds both accesses. A barrier
/// has no line if the threads waited on different ones.
struct BarrierSpan {
    std::uint64_t barriers_passed = 0;  ///< With none, the stretch begins with the kernel.
    SourceLine begins_at;
    SpanEnd end = SpanEnd::unknown;
    SourceLine ends_at;
};

struct BadAccess {
    std::uint64_t bytes = 0;
    bool straddles_end = false;  ///< Its first elements are in bounds.
    std::uint64_t address = 0;   ///< Only where it is near no buffer.
};

enum class UnsetKind { variable, nan_literal, local, shared, scratch, output, absent_lane, copy_in_flight };

constexpr auto stored_names(UnsetKind) {
    return std::array{"variable", "nan_literal", "local",       "shared",
                      "scratch",  "output",      "absent_lane", "copy_in_flight"};
}

/// Where an unset value came from.
struct UnsetValue {
    UnsetKind kind = UnsetKind::variable;
    std::string name;  ///< Of the shared array or the output.
    SourceLine where;
    SourceLine made_at;           ///< Of scratch, as in its `Storage`.
    std::uint64_t host_site = 0;  ///< Likewise.
};

enum class Feature {
    statement,  ///< One that is yet to be named, or that has no name.
    instruction,
    directive,
    operand,
    function,
    variable,
    kernel_without_ptx,
    partial_matrix_instruction,
    // The emulator's own limits.
    memory_touched,
    resident_registers,
    recursion_in_many_threads,
    shared_memory_size,
    stack_frame_size,
    kernel_length,
    call_nesting,
    call_length,
};

constexpr auto stored_names(Feature) {
    return std::array{"statement",
                      "instruction",
                      "directive",
                      "operand",
                      "function",
                      "variable",
                      "kernel_without_ptx",
                      "partial_matrix_instruction",
                      "memory_touched",
                      "resident_registers",
                      "recursion_in_many_threads",
                      "shared_memory_size",
                      "stack_frame_size",
                      "kernel_length",
                      "call_nesting",
                      "call_length"};
}

/// Something valid that the emulator cannot run.
struct EmulatorGap {
    Feature feature = Feature::statement;
    std::string name;          ///< As in the PTX.
    std::string syntax_error;  ///< From the PTX reader.
    std::uint64_t limit = 0;   ///< Of `call_length`, in warp instructions.

    friend bool operator==(const EmulatorGap&, const EmulatorGap&) = default;
};

struct Story;

/// The subject names the output and the first element at fault, which `got` and `want` are of.
struct WrongOutput {
    std::uint64_t elements = 0;  ///< At fault.
    std::uint64_t compared = 0;  ///< With `ignored`, fewer than the output has if it was sampled.
    Number got = 0;
    Number want = 0;
    std::optional<double> allowed_error;  ///< Only where every error is small enough for that to matter.
    std::vector<Diagnosis> diagnoses;
    std::optional<ErrorMap> map;
    std::uint64_t ignored = 0;           ///< Elements that do not matter.
    bool unchanged = false;              ///< The argument is in/out, and `got` is the value that it came with.
    std::shared_ptr<const Story> story;  ///< Of one element at fault, if the data could be followed.
};

struct WrongShape {
    Shape given;
    Shape wanted;
};

struct TooFast {
    double milliseconds = 0;
    double floor_milliseconds = 0;
};

/// All that is known of a finding from a record that has no cause, or one that this kgrade does not know.
struct StoredWords {
    std::string message;
    std::string advice;
    std::string detail;
};

using Evidence = OneOf<Quote, Amount, Limit, TimeLimit, ProgramEnd, HostTraffic, MemoryTransfer, SharedOptIn,
                       LaunchNeeds, BadAccess, UnsetValue, EmulatorGap, WrongOutput, TooFast, Technique, StoredWords,
                       UnorderedWork, NeededCard, WrongShape, BarrierSpan>;

}  // namespace kgrade
