// Registration, launches and kernel attributes. The functions that start with __cuda are what nvcc's host code calls.
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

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
    std::map<Mirror*, const char*> managed_names;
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

std::vector<char> pack_arguments(const std::vector<wire::Parameter>& parameters, void* const* arguments) {
    std::vector<char> packed;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const wire::Parameter& parameter = parameters[i];
        packed.resize(parameter.offset + parameter.bytes);
        std::memcpy(packed.data() + parameter.offset, arguments[i], parameter.bytes);
        map_pointers_in(packed.data() + parameter.offset, parameter.bytes);
    }
    return packed;
}

enum class Cooperation { none, whole_grid };

cudaError_t launch_kernel(const void* function, const cudaLaunchConfig_t& shape, void** arguments,
                          Cooperation cooperation) {
    const std::optional<KernelDescription> description = describe_kernel(function);
    if (!description) return record_error(cudaErrorInvalidDeviceFunction);
    const std::vector<char> packed = pack_arguments(description->parameters, arguments);
    wire::Launch launch{};
    launch.kernel = description->kernel.id;
    launch.grid = {shape.gridDim.x, shape.gridDim.y, shape.gridDim.z};
    launch.block = {shape.blockDim.x, shape.blockDim.y, shape.blockDim.z};
    launch.dynamic_shared = shape.dynamicSmemBytes;
    launch.cooperative = cooperation == Cooperation::whole_grid;
    lend_mirrors_to_device();
    select_stream(shape.stream);
    return record_error(ask(launch, packed.data(), packed.size()).error);
}

/// Any other is a hint, or lets work start early, which it then does not.
bool changes_what_runs(const cudaLaunchAttribute& attribute) {
    if (attribute.id != cudaLaunchAttributeClusterDimension) return false;
    const auto& cluster = attribute.val.clusterDim;
    return cluster.x > 1 || cluster.y > 1 || cluster.z > 1;
}

/// Null unless the attribute has the launch record one.
cudaEvent_t event_of(const cudaLaunchAttribute& attribute) {
    if (attribute.id == cudaLaunchAttributeProgrammaticEvent) return attribute.val.programmaticEvent.event;
#if CUDART_VERSION >= 12030
    if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent) return attribute.val.launchCompletionEvent.event;
#endif
    return nullptr;
}

Symbol symbol_named(const char* name) { return result_of(wire::FindSymbol{}, name, std::strlen(name)); }

}  // namespace

bool is_device_address(std::uint64_t address) {
    for (const auto& entry : registry().symbols) {
        const Symbol& symbol = entry.second;
        if (address - symbol.address < symbol.bytes) return true;
    }
    return device_limits().addresses.holds(address);
}

void find_variables_again() {
    registry().symbols.clear();
    for (const auto& [mirror, name] : registry().managed_names) mirror->move_on_device(symbol_named(name).address);
}

Symbol find_symbol(const void* host_shadow) {
    const Mirror* managed = mirror_at(host_shadow);
    if (managed != nullptr && managed->kind == Mirror::Kind::variable)
        return {address_of(managed->host()), managed->bytes};
    const auto entry = registry().symbol_names.find(host_shadow);
    if (entry == registry().symbol_names.end()) {
        report(wire::HostFault::unknown_symbol);
        return {};
    }
    const Symbol symbol = symbol_named(entry->second);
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

/// Host code reaches a `__managed__` variable through the pointer.
void __cudaRegisterManagedVar(void**, void** pointer, char*, const char* name, int, std::size_t, int, int) {
    KGRADE_API_CALL;
    const Symbol symbol = symbol_named(name);
    const wire::Allocate::Result on_device{symbol.address, 0};
    Mirror& mirror = add_mirror(std::make_unique<Mirror>(Mirror::Kind::variable, symbol.bytes, on_device));
    registry().managed_names[&mirror] = name;
    *pointer = mirror.host();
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
    return launch_kernel(function, {grid, block, shared_bytes, stream, nullptr, 0}, arguments, Cooperation::none);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        std::size_t shared_bytes, cudaStream_t stream) {
    KGRADE_API_CALL;
    return launch_kernel(function, {grid, block, shared_bytes, stream, nullptr, 0}, arguments, Cooperation::whole_grid);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* shape, const void* function, void** arguments) {
    KGRADE_API_CALL;
    if (shape == nullptr || (shape->attrs == nullptr && shape->numAttrs != 0)) {
        return record_error(cudaErrorInvalidValue);
    }
    const std::vector<cudaLaunchAttribute> attributes(shape->attrs, shape->attrs + shape->numAttrs);
    Cooperation cooperation = Cooperation::none;
    for (const cudaLaunchAttribute& attribute : attributes) {
        if (changes_what_runs(attribute)) report(wire::HostFault::unsupported_call);
        const bool cooperates = attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative != 0;
        if (cooperates) cooperation = Cooperation::whole_grid;
    }
    const cudaError_t error = launch_kernel(function, *shape, arguments, cooperation);
    for (const cudaLaunchAttribute& attribute : attributes) {
        if (cudaEvent_t event = event_of(attribute)) cudaEventRecord(event, shape->stream);
    }
    return error;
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
cudaError_t cudaFuncSetSharedMemConfig(const void* /*function*/, cudaSharedMemConfig /*hint*/) { return cudaSuccess; }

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
