#pragma once

#include <vector>

#include "device/kernel_table.hpp"
#include "worker/allocation_table.hpp"
#include "worker/orders.hpp"

namespace kgrade {

struct PlacedBuffer {
    Buffer buffer;
    Address start = 0;
};

constexpr std::uint64_t operation_limit = 50'000;
constexpr std::size_t allocation_limit = 4096;

/// Serves one program's socket: checks each request, queues the work, and runs it when a reply needs it or `solve`
/// returns.
class RuntimeServer {
public:
    RuntimeServer(Device& device, const DeviceLimits& limits, const ProgramRules& rules, const ProgramCode& code,
                  int socket);

    CallReport call(const CallOrder& order, const std::vector<PlacedBuffer>& buffers);

private:
    // cudaError_t values.
    static constexpr std::uint64_t invalid_value = 1;
    static constexpr std::uint64_t invalid_configuration = 9;

    /// Leaves the request at hand. It never gets past `call`.
    struct Stop {
        CallEnd end;
    };

    void serve_until_next();
    void serve(const wire::Request& request);
    Bytes pack_arguments(const std::vector<PlacedBuffer>& buffers);
    void add_resources(KernelProfile& profile) const;

    // attendant_memory.cpp
    void allocate(std::uint64_t bytes);
    void release(Address start);
    void upload(const wire::Request& request);
    void download(const wire::Request& request);
    void describe_symbol(const std::string& name);
    void require_access(TransferKind kind, Pitched rows, Extent extent);

    // attendant_kernels.cpp
    void describe_kernel(const std::string& name);
    void launch(const wire::Request& request);
    void set_shared_limit(KernelInfo& kernel, std::uint64_t bytes);
    KernelInfo& kernel_at(std::uint64_t id);

    void enqueue(Operation operation, std::uint64_t information_bytes);
    void flush();
    void note(Finding finding);
    [[noreturn]] void stop(Finding finding);
    [[noreturn]] void stop_at_limit(Cause cause, Limit limit);
    [[noreturn]] void stop_malformed();
    void receive(std::span<std::byte> data);
    std::string receive_name(const wire::Request& request);
    void reply(wire::Reply header = {}, std::span<const std::byte> payload = {});
    void send(std::span<const std::byte> data);
    void spend(Transfer transfer, Clock::time_point start);

    Device& device_;
    DeviceLimits limits_;
    ProgramRules rules_;
    int socket_;
    ModuleId module_;
    std::vector<KernelInfo> kernels_;
    AllocationTable allocations_;
    bool started_ = false;

    // Of the running call.
    const CallOrder* order_ = nullptr;
    CallReport report_;
    std::vector<Finding> findings_;
    std::vector<Operation> queue_;
    std::vector<Address> freed_;
    std::uint64_t queued_bytes_ = 0;
    std::uint64_t operations_ = 0;
    std::uint64_t site_ = 0;
    double host_seconds_ = 0;
    std::vector<std::uint32_t> largest_shared_;  ///< Dynamic, by kernel.
};

}  // namespace kgrade
