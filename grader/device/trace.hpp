// The way of every value through one call, as the emulator records it. Only what comes of memory is followed: what is
// worked out from indices and parameters alone appears as a constant, where it is first used.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "device/operation.hpp"
#include "result/subject.hpp"

namespace kgrade {

/// An index into `Trace::steps`. A step names only earlier ones.
using StepId = std::uint32_t;
constexpr StepId no_step = 0;

/// A block's index in `Trace::blocks` times `threads_per_traced_block`, plus the thread's number within it.
using ThreadId = std::uint32_t;
constexpr ThreadId threads_per_traced_block = 1024;

/// A bit for each of threadIdx.x, y and z, and then of blockIdx, that a value was worked out from.
using Indices = std::uint8_t;
constexpr unsigned first_block_index_bit = 3;

/// A comment says what the operands of a `TraceStep` are, where they are not simply those of the arithmetic.
enum class TraceKind : std::uint8_t {
    unknown,  ///< An unset register, a refused load, or the result of what is not followed.
    constant,
    // Whole stretches of memory, in which `within` picks the bytes.
    found,     ///< What `place` held when the call began.
    transfer,  ///< What an upload or a fill brought: transfer number `via`. The `bits` of a fill are its byte.
    // The same value, somewhere else.
    load,     ///< Of `a`, from `place`.
    store,    ///< Of `a`, to `place`, over `c`.
    shuffle,  ///< Of `a`.
    choice,   ///< Of `a`, by a test of the data.
    part,     ///< Of `a`, from byte `within`.
    pair,     ///< `within` bytes of `a`, and then `b`.
    // Arithmetic.
    add,
    subtract,
    multiply,
    multiply_add,
    divide,
    negate,
    convert,
    compare,
    other,
};

/// How bits are taken for a number.
struct NumberForm {
    enum Kind : std::uint8_t { whole, whole_with_sign, real, bfloat };

    Kind kind = whole;
    std::uint8_t bytes = 0;

    [[nodiscard]] bool is_real() const { return kind >= real; }
};

struct TraceStep {
    std::uint64_t bits = 0;  ///< The result.
    StepId a = no_step;
    StepId b = no_step;
    StepId c = no_step;
    StepId because = no_step;  ///< The data that gave it its address, or else that let its thread come this way.
    ThreadId thread = 0;
    std::uint32_t line = 0;    ///< Into `Trace::lines`.
    std::uint32_t place = 0;   ///< Into `Trace::places`.
    std::uint32_t offset = 0;  ///< Within the place.
    std::uint32_t within = 0;  ///< The byte of `a` at which the value starts.
    std::uint32_t via = 0;     ///< Of a load: the last copy that the bytes went through. Into `Trace::transfers`.
    TraceKind kind = TraceKind::unknown;
    std::uint8_t bytes = 0;
    NumberForm form;      ///< Of an arithmetic step's result.
    NumberForm from;      ///< Of its operands.
    Indices indices = 0;  ///< Of a store's address, or of a constant.
    std::uint8_t is_atomic = 0;
};

// They cross from the worker as they lie in memory.
static_assert(std::has_unique_object_representations_v<TraceStep>);

/// An argument, an allocation or a variable. The blocks' copies of a shared array are one place.
struct TracedPlace {
    Storage storage;  ///< With a shape only if it is an argument or stands for one.
    std::uint64_t bytes = 0;
    bool is_given = false;  ///< It held an input when the call began.
};

/// Bytes that come of one step.
struct ByteRun {
    std::uint32_t offset = 0;  ///< Within the snapshot.
    std::uint32_t bytes = 0;
    StepId step = no_step;
    std::uint32_t within = 0;
    std::uint32_t via = 0;
};

/// Some memory at one moment.
struct Snapshot {
    std::uint32_t place = 0;
    Bytes data;
    std::vector<ByteRun> runs;  ///< In order, and with no gaps.
};

enum class Carriage : std::uint8_t { upload, download, copy, fill };

struct TracedTransfer {
    Carriage kind = Carriage::copy;
    std::uint32_t place = 0;  ///< What it writes; of a download, what it reads.
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::uint64_t host_site = 0;
    StepId first_later_step = no_step;
    Snapshot carried;  ///< Of an upload, only the data.
};

/// Whether a thread leaves a loop at a branch, and how long before an access. A `break` may be several rounds before
/// it.
enum class LoopEnd : std::uint8_t { no, just_before, rounds_before };

/// An access that a thread would have made, had it gone the other way at a branch.
struct Detour {
    double left = 0;  ///< What the test compared.
    double right = 0;
    ThreadId thread = 0;
    std::uint32_t line = 0;  ///< Of the branch.
    std::uint32_t access_line = 0;
    std::uint32_t place = 0;
    std::uint32_t offset = 0;
    StepId held = no_step;  ///< What lay there.
    std::uint32_t within = 0;
    StepId tested = no_step;  ///< The comparison, if it was of data.
    Indices tested_indices = 0;
    Indices address_indices = 0;
    std::uint8_t bytes = 0;
    bool writes = false;
    LoopEnd ends_loop = LoopEnd::no;
    bool is_compared = false;  ///< Whether `left` and `right` are known.

    [[nodiscard]] bool leaves_loop() const { return ends_loop != LoopEnd::no; }
    [[nodiscard]] bool is_later() const { return ends_loop == LoopEnd::rounds_before; }
};

struct TracedBlock {
    std::uint32_t launch = 0;
    Dim3 index;
};

struct TracedLaunch {
    KernelLaunch launch;
    std::uint64_t host_site = 0;
};

/// The first step, line and transfer stand for none.
struct Trace {
    std::vector<TraceStep> steps;
    std::vector<SourceLine> lines;
    std::vector<TracedTransfer> transfers;
    std::vector<TracedPlace> places;
    std::vector<TracedLaunch> launches;
    std::vector<TracedBlock> blocks;
    std::vector<Detour> detours;
    bool has_every_detour = true;
    std::vector<Snapshot> remains;  ///< What each small buffer that was written held at its end.
};

}  // namespace kgrade
