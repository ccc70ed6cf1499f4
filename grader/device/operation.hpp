// The work that `solve` queues. The worker has checked every range and launch configuration before a device sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "device/precedence.hpp"
#include "result/place.hpp"

namespace kgrade {

using Bytes = std::vector<std::byte>;
using Address = std::uint64_t;
using ModuleId = std::size_t;

struct Range {
    Address start = 0;
    std::uint64_t bytes = 0;
};

/// `rows` runs of `width` bytes. A plain copy is one row.
struct Extent {
    std::uint64_t width = 0;
    std::uint64_t rows = 1;
};

struct Pitched {
    Address start = 0;
    std::uint64_t pitch = 0;  ///< Bytes from one row to the next.
};

/// As ptxas reports them.
struct KernelResources {
    int registers = 0;
    std::uint64_t shared_bytes = 0;
    std::uint64_t local_bytes = 0;  ///< Of each thread's stack, its spills included.
    std::uint64_t spill_bytes = 0;  ///< That all its spilling instructions store together.
};

struct Launch {
    ModuleId module = 0;
    std::string kernel;  ///< The mangled name.
    Dim3 grid;
    Dim3 block;
    std::uint32_t dynamic_shared = 0;
    Bytes parameters;  ///< Each at its own alignment, as the kernel declares them.
    /// The blocks that one multiprocessor holds at a time, by their threads, registers and shared memory.
    std::uint32_t resident_blocks = UINT32_MAX;
    bool cooperative = false;  ///< All its blocks are resident at once, and may wait for each other.
    std::vector<std::uint64_t> parameter_offsets;
    KernelResources resources;
};

struct Upload {
    Pitched to;
    Extent extent;
    Bytes data;                            ///< Rows packed.
    std::optional<Pitched> pinned_source;  ///< Where a card would read the rows while the copy runs.
    bool staged = false;                   ///< The host waited for its turn, and went on once the bytes had been taken.
    bool by_host_code = false;  ///< What it wrote to managed or mapped memory. To the program this is no copy.
};

struct Copy {
    Pitched to;
    Pitched from;
    Extent extent;
};

struct Fill {
    Pitched to;
    Extent extent;
    std::uint8_t value = 0;
};

struct Operation {
    std::variant<Launch, Upload, Copy, Fill> work;
    std::uint64_t host_site = 0;           ///< For findings that have no line in a kernel.
    std::optional<Precedence> precedence;  ///< Empty where it is ordered against every other operation of the call.
};

/// The student's own read-back.
struct CopyToHost {
    Pitched from;
    Extent extent;
    std::optional<Pitched> pinned_target;
    std::uint64_t host_site = 0;
    std::optional<Precedence> precedence;
};

/// Host code's use of managed or mapped memory.
struct HostTouch {
    Range bytes;
    bool writes = false;
    Range nearby;      ///< Includes `bytes`.
    Frontier awaited;  ///< The operations that the host knows to have ended.
    std::uint64_t host_site = 0;
};

}  // namespace kgrade
