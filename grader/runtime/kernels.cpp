// Registration, launches and kernel attributes. The functions that start with __cuda are what nvcc's host code calls.
#include <cstring>
#include <map>
#include <optional>
#include <vector>

#include "runtime/link.hpp"

namespace kgrade::runtime {
namespace {

/// What stands between <<< and >>>, and where.
struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t shared_bytes;
    void* stream;
    std::uint64_t site;
};

struct KernelDescription {
    wire::Kernel kernel{};
    std::vector<wire::Parameter> parameters;
};

/// By the address of the stub or the shadow that stands for each in the host program.
struct Registry {
    std::map<const void*, const char*> kernel_names;
    std::map<const void*, const char*> symbol_names;
    std::map<const void*, Symbol> symbols;
};

/// Registration runs among the static initialisers, in no fixed order with ours.
Registry& registry() {
    static Registry instance;
    return instance;
}

thread_local std::vector<Configuration> configurations;

/// A launch comes from nvcc's stub, so the student's own line is carried over to it from its configuration.
thread_local std::uint64_t launch_site = 0;

std::optional<KernelDescription> describe_kernel(const void* function) {
    const auto entry = registry().kernel_names.find(function);
    if (entry == registry().kernel_names.end()) return std::nullopt;
    const char* name = entry->second;
    const wire::Reply reply = ask(wire::DescribeKernel{}, name, std::strlen(name));
    if (reply.error != cudaSuccess) return std::nullopt;

    KernelDescription description;
    receive_bytes(&description.kernel, sizeof description.kernel);
    const std::uint64_t list_bytes = reply.payload_bytes - sizeof description.kernel;
    description.parameters.resize(list_bytes / sizeof(wire::Parameter));
    receive_bytes(description.parameters.data(), list_bytes);
    return description;
}

/// A struct may hold a pointer in any of its words.
void report_pinned_pointers(const char* argument, std::uint64_t bytes) {
    std::uint64_t word = 0;
    for (std::uint64_t at = 0; at + sizeof word <= bytes; at += sizeof word) {
        std::memcpy(&word, argument + at, sizeof word);
        if (is_pinned_address(word)) report(wire::HostFault::pinned_memory_in_kernel);
    }
}

std::vector<char> pack_arguments(const std::vector<wire::Parameter>& parameters, void* const* arguments) {
    std::vector<char> packed;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const wire::Parameter& parameter = parameters[i];
        packed.resize(parameter.offset + parameter.bytes);
        std::memcpy(packed.data() + parameter.offset, arguments[i], parameter.bytes);
    }
    return packed;
}

}  // namespace

bool is_device_address(std::uint64_t address) {
    for (const auto& entry : registry().symbols) {
        const Symbol& symbol = entry.second;
        if (address - symbol.address < symbol.bytes) return true;
    }
    return device_limits().addresses.holds(address);
}

Symbol find_symbol(const void* host_shadow) {
    const auto entry = registry().symbol_names.find(host_shadow);
    if (entry == registry().symbol_names.end()) {
        report(wire::HostFault::unknown_symbol);
        return {};
    }
    const char* name = entry->second;
    const Symbol symbol = result_of(wire::FindSymbol{}, name, std::strlen(name));
    registry().symbols[host_shadow] = symbol;
    return symbol;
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

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
    KGRADE_API_CALL;
    if (configurations.empty()) {
        report(wire::HostFault::kernel_called_plainly);
        return record_error(cudaErrorMissingConfiguration);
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
                             cudaStream_t stream) {
    KGRADE_API_CALL;
    if (launch_site != 0) current_site = launch_site;
    launch_site = 0;
    const std::optional<KernelDescription> description = describe_kernel(function);
    if (!description) return record_error(cudaErrorInvalidDeviceFunction);
    const std::vector<char> packed = pack_arguments(description->parameters, arguments);
    for (const wire::Parameter& parameter : description->parameters) {
        report_pinned_pointers(packed.data() + parameter.offset, parameter.bytes);
    }
    wire::Launch launch{};
    launch.kernel = description->kernel.id;
    launch.grid = {grid.x, grid.y, grid.z};
    launch.block = {block.x, block.y, block.z};
    launch.dynamic_shared = shared_bytes;
    select_stream(stream);
    return record_error(ask(launch, packed.data(), packed.size()).error);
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
    const std::optional<KernelDescription> description = describe_kernel(function);
    if (!description) return record_error(cudaErrorInvalidDeviceFunction);
    const wire::Kernel& kernel = description->kernel;
    *attributes = {};
    attributes->numRegs = static_cast<int>(kernel.registers);
    attributes->sharedSizeBytes = kernel.static_shared;
    attributes->localSizeBytes = kernel.local_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(kernel.dynamic_shared_limit);
    attributes->ptxVersion = device_limits().architecture;
    attributes->binaryVersion = device_limits().architecture;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    KGRADE_API_CALL;
    const std::optional<KernelDescription> description = describe_kernel(function);
    if (!description) return record_error(cudaErrorInvalidDeviceFunction);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        const wire::SetSharedLimit request{description->kernel.id, static_cast<wire::Word>(value)};
        return record_error(ask(request).error);
    }
    // The carve-out is a hint, which a runtime may ignore.
    if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout) report(wire::HostFault::unsupported_call);
    return cudaSuccess;
}

cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*hint*/) { return cudaSuccess; }

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t shared_bytes) {
    KGRADE_API_CALL;
    const std::optional<KernelDescription> description = describe_kernel(function);
    if (!description) return record_error(cudaErrorInvalidDeviceFunction);
    const wire::CountResidentBlocks request{description->kernel.id, static_cast<wire::Word>(threads), shared_bytes};
    *blocks = static_cast<int>(result_of(request).blocks);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   std::size_t shared_bytes, unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

}  // extern "C"
