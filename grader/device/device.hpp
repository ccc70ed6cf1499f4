// What the worker needs from a GPU or the emulator. A student's fault is a value here: a finding, and `false` where
// the call cannot go on. Exceptions are for faults of the grader or the machine.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/operation.hpp"
#include "result/circumstances.hpp"
#include "result/finding.hpp"
#include "result/profile.hpp"
#include "result/warp_request.hpp"
#include "values/element.hpp"
#include "values/recipe.hpp"

namespace kgrade {

/// One build's device code, in the form that each device runs.
struct DeviceCode {
    std::string ptx;
    std::string cubin;
    std::string source_root;  ///< Line information under this folder (ends in '/') is the student's own.
};

enum class BufferRole {
    input,
    output,
    inout,  ///< Has values before each call, and may be written. An element that is left alone keeps its value.
    scratch,
};

struct Buffer {
    std::string name;  ///< The argument's name; empty for scratch, which comes from cudaMalloc.
    BufferRole role = BufferRole::scratch;
    std::uint64_t bytes = 0;  ///< An argument may have none. It still has an address of its own.
    ElementType type = ElementType::float32;
    Shape shape;  ///< Empty for scratch.
    /// Some elements of this output may not matter, and only the judge knows which. They may hold anything.
    bool may_stay_unwritten = false;
    std::uint64_t host_site = 0;  ///< The call in host code that allocated scratch.

    [[nodiscard]] bool holds_answers() const { return role == BufferRole::output || role == BufferRole::inout; }
};

enum class CallMode {
    checked,   ///< Everything runs, and the outputs will be read.
    timed,     ///< As `checked`, from a cold cache and under the clock. GPU only.
    sampled,   ///< The shape is too large to emulate: at most a few blocks run. Emulator only.
    surveyed,  ///< As sampled, but for counts alone: nothing is checked, and its findings mean nothing.
    traced,    ///< As checked, but it records the way of each value, and its findings mean nothing. Emulator only.
};

/// Some elements of an output that a sampled call has finished: nothing that it left out can have changed them.
struct FinishedElements {
    std::string output;
    std::vector<std::uint64_t> indices;  ///< Rising.
};

struct CallCounts;
struct Trace;

/// What a device saw between `begin_call` and `end_call`.
struct Observations {
    std::vector<Finding> findings;
    std::vector<KernelProfile> profiles;  ///< Kernel, grid, block and lines; the worker adds the resources.
    std::vector<Check> checks;            ///< Those that ran to the end.
    std::optional<double> milliseconds;
    std::vector<Technique> techniques;  ///< Those that were used.
    double clock_ghz = 0;               ///< Of the multiprocessors, straight after a timed call.
    std::vector<FinishedElements> finished;
    double copy_milliseconds = 0;  ///< Of the copies to and from the host, where they are not in `milliseconds`.
    std::shared_ptr<const CallCounts> counts;  ///< Of a surveyed call, unless the survey could not tell.
    std::vector<WarpRequest> warp_requests;
    std::shared_ptr<const Trace> trace;  ///< Of a traced call, unless it grew too long.
};

class Device {
public:
    virtual ~Device() = default;

    virtual ModuleId load(const DeviceCode& code) = 0;
    /// A `__device__` or `__constant__` variable, by its mangled name. Operations may address the range.
    virtual std::optional<Range> symbol(ModuleId module, const std::string& name) = 0;
    /// Gives the variables their first values again. They may move.
    virtual void reset_variables(ModuleId /*module*/) {}

    /// Poisoned, 256-byte aligned, within the device range and far from other buffers. Empty when memory is short.
    virtual std::optional<Address> allocate(const Buffer& buffer) = 0;
    virtual void release(Address buffer) = 0;

    // The grader's own access to entire buffers, between calls. It may write inputs, which kernels cannot.
    virtual void store(Address buffer, std::span<const std::byte> data) = 0;
    virtual void generate(Address buffer, const Recipe& recipe) = 0;
    virtual void poison(Address buffer) = 0;
    virtual void fetch(Address from, std::span<std::byte> data) = 0;

    /// One call of `solve` is `begin_call`, any number of `run` and `download`, then `end_call`. What kernels print
    /// goes to standard output.
    virtual void begin_call(CallMode mode) = 0;
    /// For the rest of this call, copies to and from the host have a clock of their own.
    virtual void time_copies_apart() {}
    /// Runs the operations in order and waits for them. After `false` only `end_call` may follow, and the device is
    /// then discarded.
    virtual bool run(std::span<const Operation> operations) = 0;
    /// Tells the checks of a read-back, before `download` fetches its pieces.
    virtual void begin_download(const CopyToHost& /*download*/) {}
    /// Tells the checks, once all that was issued has run. True if this is no race, but a like touch nearby would be.
    virtual bool note_host_touch(const HostTouch& /*touch*/) { return false; }
    /// The student's own read-back, rows packed. Never called once a sampled call has been given work.
    virtual void download(Pitched from, Extent extent, std::span<std::byte> data) = 0;
    virtual Observations end_call() = 0;
};

}  // namespace kgrade
