// Registration, launches and kernel attributes. The functions that start with __cuda are what nvcc's host code calls.
#include <cstring>
#include <map>
#include <vector>

#include "protocol/address_space.hpp"
#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes;
    void* stream;
    std::uint64_t site;
};

struct Described {
    wire::Kernel kernel{};
    std::vector<wire::Parameter> parameters;
};

struct Registry {
    std::map<const void*, const char*> kernel_names;
    std::map<const void*, const char*> symbol_names;
    std::map<const void*, Symbol> symbols;
};

/// Registration runs among the static initialisers, in no fixed order with ours.
Registry& registry() {
    static Registry one;
    return one;
}

thread_local std::vector<Configuration> configurations;

bool describe(const void* function, Described& described) {
    const auto name = registry().kernel_names.find(function);
    if (name == registry().kernel_names.end()) return false;
    const wire::Reply reply = ask(wire::Call::kernel, {}, name->second, std::strlen(name->second));
    if (reply.error != cudaSuccess) return false;
    described.parameters.resize((reply.payload_bytes - sizeof described.kernel) / sizeof(wire::Parameter));
    receive_bytes(&described.kernel, sizeof described.kernel);
    receive_bytes(described.parameters.data(), reply.payload_bytes - sizeof described.kernel);
    return true;
}

}  // namespace

bool is_device_address(std::uint64_t address) {
    for (const auto& entry : registry().symbols) {
        if (address - entry.second.address < entry.second.bytes) return true;
    }
    return in_device_range(address);
}

Symbol find_symbol(const void* host_shadow) {
    const auto name = registry().symbol_names.find(host_shadow);
    if (name == registry().symbol_names.end()) {
        report(wire::HostFault::unknown_symbol);
        return {};
    }
    const wire::Reply reply = ask(wire::Call::symbol, {}, name->second, std::strlen(name->second));
    return registry().symbols[host_shadow] = {reply.values[0], reply.values[1]};
}

}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;

extern "C" {

// The worker takes device code from the build's own files, so the binary that the program holds is ignored.
void** __cudaRegisterFatBinary(void* /*binary*/) {
    static void* handle = nullptr;
    return &handle;
}
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }

void __cudaRegisterFunction(void**, const char* function, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
    registry().kernel_names[function] = name;
}

void __cudaRegisterVar(void**, const char* shadow, char*, const char* name, int, std::size_t, int, int) {
    registry().symbol_names[shadow] = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
    KGRADE_API_CALL;
    configurations.push_back({grid, block, shared_bytes, stream, current_site});
    return 0;
}

/// The launch that follows comes from nvcc's stub, so the student's own line is carried over to it.
static thread_local std::uint64_t launch_site = 0;

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
    KGRADE_API_CALL;
    if (configurations.empty()) {
        report(wire::HostFault::kernel_called_plainly);
        return outcome(cudaErrorMissingConfiguration);
    }
    const Configuration top = configurations.back();
    configurations.pop_back();
    *grid = top.grid;
    *block = top.block;
    *shared_bytes = top.shared_bytes;
    *static_cast<void**>(stream) = top.stream;
    launch_site = top.site;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t /*stream*/) {
    KGRADE_API_CALL;
    if (launch_site != 0) current_site = launch_site;
    launch_site = 0;
    Described described;
    if (!describe(function, described)) return outcome(cudaErrorInvalidDeviceFunction);
    std::vector<char> bytes;
    for (const wire::Parameter& parameter : described.parameters) {
        bytes.resize(parameter.offset + parameter.bytes);
        std::memcpy(&bytes[parameter.offset], *arguments++, parameter.bytes);
    }
    for (const wire::Parameter& parameter : described.parameters) {
        for (std::uint64_t at = 0, word = 0; at + sizeof word <= parameter.bytes; at += sizeof word) {
            std::memcpy(&word, &bytes[parameter.offset + at], sizeof word);
            if (is_pinned_address(word)) report(wire::HostFault::pinned_memory_in_kernel);
        }
    }
    const Values values{described.kernel.id, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes};
    return outcome(ask(wire::Call::launch, values, bytes.data(), bytes.size()).error);
}

// From CUDA 13, a launch goes through a handle. Ours is the function's own address.
cudaError_t __cudaGetKernel(const void** handle, const void* function) {
    *handle = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    KGRADE_API_CALL;
    Described described;
    if (!describe(function, described)) return outcome(cudaErrorInvalidDeviceFunction);
    *attributes = {};
    attributes->numRegs = static_cast<int>(described.kernel.registers);
    attributes->sharedSizeBytes = described.kernel.static_shared;
    attributes->localSizeBytes = described.kernel.local_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(described.kernel.max_threads);
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(described.kernel.dynamic_shared_limit);
    attributes->ptxVersion = attributes->binaryVersion = device_limits().architecture;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    KGRADE_API_CALL;
    Described described;
    if (!describe(function, described)) return outcome(cudaErrorInvalidDeviceFunction);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        return outcome(
            ask(wire::Call::set_shared_limit, {described.kernel.id, static_cast<std::uint64_t>(value)}).error);
    }
    // The carve-out is a hint, which a runtime may ignore.
    if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout) report(wire::HostFault::unsupported_call);
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*hint*/) { return cudaSuccess; }

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
    KGRADE_API_CALL;
    Described described;
    if (!describe(function, described)) return outcome(cudaErrorInvalidDeviceFunction);
    const Values values{described.kernel.id, static_cast<std::uint64_t>(threads), shared_bytes};
    *blocks = static_cast<int>(ask(wire::Call::occupancy, values).values[0]);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   std::size_t shared_bytes, unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

}  // extern "C"
