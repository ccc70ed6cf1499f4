// What a submission and the worker say to each other. The submission sends a Request and its payload, and waits for a
// Reply and its payload. Both ends are built on one machine, so structs go as they lie in memory. The worker trusts
// nothing here: student code can write to the socket as freely as our runtime does.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace kgrade::wire {

constexpr int socket_number = 3;

/// Every field is one of these, so no struct has padding.
using Word = std::uint64_t;

/// Each has a struct below, a case in `RuntimeServer::serve`, and a caller in runtime/.
enum class Call : Word {
    await_arguments,
    allocate,
    release,
    upload,
    download,
    copy,
    fill,
    find_symbol,
    describe_kernel,
    launch,
    set_shared_limit,
    count_resident_blocks,
    synchronize,
    describe_device,
    report_fault,
    select_stream,
    record_event,
    await_event,
    reset_device,
    touch,
    refresh,
    write_back,
    import_array,
    offer_solution,
    hand_in,
};

/// Room for any of the structs below, which are stored in it and read from it whole.
template <int Words>
class Fields {
public:
    template <class Struct>
    void store(const Struct& value) {
        static_assert(sizeof value <= sizeof words_);
        if constexpr (!std::is_empty_v<Struct>) std::memcpy(words_, &value, sizeof value);
    }

    template <class Struct>
    [[nodiscard]] Struct as() const {
        static_assert(sizeof(Struct) <= sizeof words_);
        Struct value;
        std::memcpy(&value, words_, sizeof value);
        return value;
    }

private:
    Word words_[Words] = {};
};

struct Request {
    Call call = Call::await_arguments;
    Word site = 0;     ///< The calling instruction in the student's host code.
    Fields<9> fields;  ///< The struct that `call` names.
    Word payload_bytes = 0;
};

struct Reply {
    Word error = 0;    ///< A cudaError_t.
    Fields<2> fields;  ///< The request's `Result`, if it has one.
    Word payload_bytes = 0;
};

/// The errors that the worker replies with. It does not have CUDA's runtime headers.
constexpr Word invalid_value = 1;
constexpr Word out_of_memory = 2;
constexpr Word invalid_configuration = 9;
constexpr Word cooperative_launch_too_large = 720;

// The call of `solve`.

/// `solve` has returned, or the program has started. The reply's payload is an Argument and its bytes, for each.
struct AwaitArguments {
    static constexpr Call call = Call::await_arguments;
};

enum class Passing : Word {
    value,  ///< A device pointer is one too.
    host_input,
    host_output,  ///< An in/out array is one too.
};

struct Argument {
    Word bytes;  ///< With the padding that aligns the next one. An array in host memory has none, and is imported.
    Passing passing;
};

// Arrays in host memory. Each is named by its place among the call's arguments.

/// A libwb program's arguments are its inputs and then its output. The path of an input is this and its place.
constexpr const char* input_file_prefix = "input";

/// The first three are in the order of wb.h's kinds.
enum class ImportedAs : Word { real, integer, text, declared };

struct ArrayExtents {
    Word rows;
    Word columns;
    Word channels;
};

/// The reply's payload is an ImportedArray, and then the values. Those of an output are poison.
struct ImportArray {
    static constexpr Call call = Call::import_array;
    Word argument;
    ImportedAs as;
    Word rank;  ///< How many extents the program asks for.
};

struct ImportedArray {
    ArrayExtents extents;
    Word bytes;
};

/// Of a long array, a sampled call gets only this much. An upload from that array then has no payload.
constexpr Word bytes_before_withheld = 65536;

/// Before a libwb program hands its output in. Wrong extents end the call.
struct OfferSolution {
    static constexpr Call call = Call::offer_solution;
    Word rank;
    ArrayExtents extents;

    struct Result {
        Word argument;
        Word bytes;
    };
};

/// The payload is the whole output.
struct HandIn {
    static constexpr Call call = Call::hand_in;
    Word argument;
};

// Streams and events. The runtime numbers them, and never uses a number twice.

constexpr Word default_stream = 0;

struct Stream {
    Word number;
    Word non_blocking;  ///< It neither waits for the default stream nor holds it up.
};

/// The stream of the requests that follow, in later calls of `solve` too. At first it is the default one.
struct SelectStream {
    static constexpr Call call = Call::select_stream;
    Stream stream;
};

struct RecordEvent {
    static constexpr Call call = Call::record_event;
    Word event;
};

/// The stream waits, and the host does not.
struct AwaitEvent {
    static constexpr Call call = Call::await_event;
    Word event;
};

enum class Awaited : Word { device, stream, event };

/// The host waits.
struct Synchronize {
    static constexpr Call call = Call::synchronize;
    Awaited with;
    Word event;
};

// Memory.

struct Pitched {
    Word start;
    Word pitch;  ///< Bytes from one row to the next.
};

/// `rows` runs of `width` bytes.
struct Extent {
    Word width;
    Word rows;
};

/// The host's end of a copy.
struct HostSide {
    Pitched pinned;  ///< It starts at zero for pageable memory.
    Word blocking;   ///< The call is not one of the `Async` ones.
};

/// What an allocation stands for. Each is plain device memory.
enum class MemoryKind : Word {
    device,
    managed,
    pinned,         ///< Host memory that a kernel has been given.
    pinned_unused,  ///< Host memory that a kernel may never be given. It gets no address if that would cost much.
};

struct Allocate {
    static constexpr Call call = Call::allocate;
    Word bytes;
    Word in_stream;  ///< As cudaMallocAsync.
    MemoryKind kind;

    struct Result {
        Word address;
        Word unset_word;  ///< What each 32 bits of it hold.
    };
};

struct Release {
    static constexpr Call call = Call::release;
    Word address;
    Word in_stream;  ///< As cudaFreeAsync.
};

/// The payload is the rows, packed.
struct Upload {
    static constexpr Call call = Call::upload;
    Pitched to;
    Extent extent;
    HostSide from;
};

/// The reply's payload is the rows, packed.
struct Download {
    static constexpr Call call = Call::download;
    Pitched from;
    Extent extent;
    HostSide to;
};

struct Copy {
    static constexpr Call call = Call::copy;
    Pitched to;
    Pitched from;
    Extent extent;
};

struct Fill {
    static constexpr Call call = Call::fill;
    Pitched to;
    Extent extent;
    Word byte;
};

/// The payload is the mangled name of a `__device__` or `__constant__` variable.
struct FindSymbol {
    static constexpr Call call = Call::find_symbol;

    struct Result {
        Word address;
        Word bytes;
    };
};

// Managed and mapped memory is device memory of which the program keeps a copy: see runtime/mirror.hpp.

struct Span {
    Word start;
    Word bytes;
};

/// Host code is about to use its copy of these bytes. It serves only to find races.
struct Touch {
    static constexpr Call call = Call::touch;
    Span bytes;
    Word writes;
    Span nearby;  ///< What host code could then use in the same way without asking again.

    struct Result {
        Word contested;  ///< This use is no race, but another nearby would be.
    };
};

constexpr Word longest_refresh = 1 << 24;

/// The payload is the program's copy of the bytes, and the reply's is the device's. There are at most that many.
struct Refresh {
    static constexpr Call call = Call::refresh;
    Span bytes;
    Word wanted;  ///< The address that host code is about to use.
};

/// The payload is what host code has written to its copy. It belongs to no stream, and comes before all later work.
struct WriteBack {
    static constexpr Call call = Call::write_back;
    Word start;
};

// Kernels.

/// The payload is the mangled name. The reply's payload is a Kernel, and then its Parameters.
struct DescribeKernel {
    static constexpr Call call = Call::describe_kernel;
};

struct Kernel {
    Word id;
    Word registers;
    Word static_shared;
    Word dynamic_shared_limit;
    Word local_bytes;
    Word max_threads;
};

struct Parameter {
    Word offset;
    Word bytes;
};

struct Dim3 {
    Word x;
    Word y;
    Word z;
};

/// The payload is the parameters, each at its offset.
struct Launch {
    static constexpr Call call = Call::launch;
    Word kernel;
    Dim3 grid;
    Dim3 block;
    Word dynamic_shared;
    Word cooperative;
};

struct SetSharedLimit {
    static constexpr Call call = Call::set_shared_limit;
    Word kernel;
    Word bytes;
};

struct CountResidentBlocks {
    static constexpr Call call = Call::count_resident_blocks;
    Word kernel;
    Word threads;
    Word dynamic_shared;

    struct Result {
        Word blocks;
    };
};

// The device, and the host code itself.

/// The reply's payload is the DeviceLimits.
struct DescribeDevice {
    static constexpr Call call = Call::describe_device;

    struct Result {
        Word free_bytes;
    };
};

/// Waits for the device, frees all that the program has allocated, and gives its variables their first values.
struct ResetDevice {
    static constexpr Call call = Call::reset_device;
};

enum class HostFault : Word {
    signal,
    host_input_written,
    host_memory,
    host_pointer_as_device,
    device_pointer_as_host,
    unknown_symbol,
    kernel_called_plainly,
    outside_managed_memory,
    unsupported_call,
    request_refused,
    event_time_read,
    no_room_for_mirror,
};

/// It can only count against the sender.
struct ReportFault {
    static constexpr Call call = Call::report_fault;
    HostFault fault;
    Word signal;   ///< Zero where there is none.
    Word address;  ///< That the signal is about.
};

}  // namespace kgrade::wire
