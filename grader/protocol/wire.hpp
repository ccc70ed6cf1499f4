// What a submission and the worker say to each other. The submission sends a Request and its payload, and waits for a
// Reply and its payload. Both ends are built on one machine, so structs go as they lie in memory. The worker trusts
// nothing here: student code can write to the socket as freely as our runtime does.
#pragma once

#include <cstdint>

namespace kgrade::wire {

constexpr int socket_number = 3;

enum class Call : std::uint64_t {
    next,      ///< `solve` has returned, or the program has started. Reply: one Value and its bytes per argument.
    allocate,  ///< bytes -> address
    release,   ///< address
    upload,    ///< to, pitch, width, rows; payload: the rows, packed
    download,  ///< from, pitch, width, rows -> payload
    copy,      ///< to, pitch, from, pitch, width, rows
    fill,      ///< to, pitch, width, rows, byte
    symbol,    ///< payload: name -> address, bytes
    kernel,    ///< payload: name -> payload: Kernel, then its Parameters
    launch,    ///< kernel, grid x y z, block x y z, shared bytes; payload: parameters
    set_shared_limit,  ///< kernel, bytes
    occupancy,         ///< kernel, threads, shared bytes -> blocks
    synchronize,
    limits,   ///< -> payload: DeviceLimits
    trouble,  ///< HostFault, detail. It can only count against the sender.
};

enum class HostFault : std::uint64_t {
    signal,  ///< The signal's number, and the faulting address after it.
    host_input_written,
    host_memory,
    host_pointer_as_device,
    device_pointer_as_host,
    unknown_symbol,
    kernel_called_plainly,
    pinned_memory_in_kernel,
    unsupported_call,
};

struct Request {
    Call call;
    std::uint64_t site;  ///< The calling instruction in the student's host code.
    std::uint64_t values[8];
    std::uint64_t payload_bytes;
};

struct Reply {
    std::uint64_t error;  ///< A cudaError_t.
    std::uint64_t values[2];
    std::uint64_t payload_bytes;
};

struct Value {
    std::uint64_t bytes;
    std::uint64_t by_pointer;  ///< A host array: `solve` gets the address of the bytes.
};

struct Kernel {
    std::uint64_t id;
    std::uint64_t registers;
    std::uint64_t static_shared;
    std::uint64_t dynamic_shared_limit;
    std::uint64_t local_bytes;
    std::uint64_t max_threads;
};

struct Parameter {
    std::uint64_t offset;
    std::uint64_t bytes;
};

}  // namespace kgrade::wire
