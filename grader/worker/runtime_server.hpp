#pragma once

#include <map>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "device/kernel_table.hpp"
#include "protocol/limits.hpp"
#include "protocol/wire.hpp"
#include "system/units.hpp"
#include "worker/allocation_table.hpp"
#include "worker/answers.hpp"
#include "worker/array_tracer.hpp"
#include "worker/card_loan.hpp"
#include "worker/host_arrays.hpp"
#include "worker/orders.hpp"
#include "worker/program_socket.hpp"
#include "worker/stream_order.hpp"

namespace kgrade {

/// Launches, copies, fills and allocations in one call of `solve`.
constexpr std::uint64_t operation_limit = 50'000;
/// Held at one time.
constexpr std::size_t allocation_limit = 4096;

/// The emulator leaves a longer copy out of a sampled call, so the values of a longer array are of no use there.
constexpr std::uint64_t largest_sampled_import = mebibyte;

/// Serves one program's socket: checks each request, queues the work, and runs it when a reply needs it or `solve`
/// returns.
class RuntimeServer {
public:
    RuntimeServer(Device& device, const DeviceLimits& limits, const ProgramRules& rules, const ProgramCode& code,
                  ProgramSocket socket, CardLoan* loan = nullptr);

    CallReport call(const CallOrder& order, const std::vector<PlacedBuffer>& buffers);
    /// Frees what the program still holds from cudaMalloc, once it has ended.
    void release_scratch();

private:
    /// What starts afresh with each call of `solve`.
    struct CallState {
        CallMode mode = CallMode::checked;
        ReadBack read_back = ReadBack::faithful;
        std::uint64_t sent_bytes_to_keep = 0;
        Bytes replayed;
        std::uint64_t read_back_place = 0;  ///< Of the next one, in `replayed` and in the report.
        bool is_dry = false;
        std::uint64_t steering_bytes = 0;  ///< Read back since the last launch.
        CallReport report;
        std::vector<Finding> findings;
        StreamOrder order;
        std::vector<Operation> queue;
        std::uint64_t queued_bytes = 0;
        std::vector<Address> freed;                 ///< The device releases these once the queue has run.
        std::uint64_t operations = 0;               ///< All that count against `operation_limit`.
        std::vector<std::uint32_t> largest_shared;  ///< Dynamic, by kernel.

        std::map<std::size_t, HostArray> host_arrays;  ///< By their places among the arguments.
        bool has_host_output = false;
        bool withholds_values = false;  ///< Of some host array, in a sampled call.
        ArrayTracer tracer;
    };

    /// The only way to it, since the card may be on loan.
    Device& device();
    void begin_call(const CallOrder& order);
    Bytes pack_arguments(const std::vector<CallArgument>& arguments, const std::vector<PlacedBuffer>& buffers);
    CallReport end_call();

    void serve_to_the_end();
    void serve_until_idle();
    void serve(const wire::Request& request);
    std::string receive_name(std::uint64_t bytes);
    void describe_device();
    void report_fault(const wire::ReportFault& request);

    /// `data_bytes` is how much the host code chose of what the operation carries.
    void enqueue(Operation operation, std::uint64_t data_bytes);
    void run_queue();
    void count_runtime_call();
    [[nodiscard]] bool has_too_many_operations() const;

    void note(Finding finding);
    [[noreturn]] void stop(Finding finding);
    [[noreturn]] void stop_at_limit(Cause cause, Limit limit);
    [[noreturn]] void stop_malformed();

    // runtime_server_memory.cpp
    void allocate(const wire::Allocate& request);
    [[nodiscard]] bool has_spare_room(std::uint64_t bytes) const;
    void refuse_allocation(std::uint64_t bytes);
    void release(const wire::Release& request);
    void reset_device();
    void upload(const wire::Upload& request, std::uint64_t payload_bytes);
    void receive_values(Upload& work, std::uint64_t payload_bytes);
    void download(const wire::Download& request);
    bool steers_loop(Address from, std::uint64_t bytes);
    bool take_steering_bytes(std::uint64_t bytes);
    void send_steering(Pitched from, Extent extent);
    void pass_on_steering(Bytes& data);
    void count_read_back(std::uint64_t bytes);
    void send_rows(Pitched from, Extent extent);
    void read_back(Pitched from, Extent extent, Bytes& data);
    void copy(const wire::Copy& request);
    void fill(const wire::Fill& request);
    void find_symbol(const std::string& name);
    void require_access(TransferKind kind, Pitched rows, Extent extent);
    [[nodiscard]] std::uint64_t free_bytes() const;

    // runtime_server_host_arrays.cpp
    void take_host_arrays(const CallOrder& order, const std::vector<PlacedBuffer>& buffers);
    void import_array(const wire::ImportArray& request);
    void offer_solution(const wire::OfferSolution& request);
    void hand_in(const wire::HandIn& request, std::uint64_t payload_bytes);
    void name_if_traced(Buffer& allocation) const;
    void note_leaks();
    void settle_traces(CallReport& report) const;

    // runtime_server_mirrors.cpp
    void touch(const wire::Touch& request);
    void refresh(const wire::Refresh& request, std::uint64_t payload_bytes);
    void pass_on_changes(const wire::Refresh& request, const Bytes& held, Bytes& data);
    void write_back(const wire::WriteBack& request, std::uint64_t payload_bytes);
    void require_mirrored(wire::Span bytes);

    // runtime_server_streams.cpp
    void select_stream(const wire::SelectStream& request);
    void record_event(const wire::RecordEvent& request);
    void await_event(const wire::AwaitEvent& request);
    void synchronize(const wire::Synchronize& request);
    void catch_up();

    // runtime_server_kernels.cpp
    void describe_kernel(const std::string& name);
    void launch(const wire::Launch& request, std::uint64_t payload_bytes);
    void set_shared_limit(const wire::SetSharedLimit& request);
    void count_resident_blocks(const wire::CountResidentBlocks& request);
    KernelInfo& kernel_at(std::uint64_t id);
    void add_resources(KernelProfile& profile) const;

    Device& device_;
    CardLoan* loan_;
    DeviceLimits limits_;
    ProgramRules rules_;
    ProgramSocket socket_;
    ModuleId module_;
    std::vector<KernelInfo> kernels_;
    AllocationTable allocations_{limits_.addresses};
    bool has_main_;
    bool started_ = false;
    std::uint64_t site_ = 0;  ///< Of the request at hand.
    wire::Stream stream_{.number = wire::default_stream};
    CallState call_;
};

}  // namespace kgrade
