#include "fake_driver.hpp"

#include <cstdint>
#include <cstring>
#include <list>

#include "gpu/watched.hpp"

namespace kgrade::testing {

FakeDriver& fake_driver() {
    static FakeDriver driver;
    return driver;
}

std::string noted_steps(const std::vector<DriverCall>& calls) {
    std::string steps;
    for (const DriverCall& call : calls) {
        if (!steps.empty()) steps += ", ";
        steps += call.behind_gate ? "[" + call.name + "]" : call.name;
    }
    return steps;
}

int times_called(const std::string& name) {
    int times = 0;
    for (const DriverCall& call : fake_driver().calls) {
        if (call.name == name) ++times;
    }
    return times;
}

}  // namespace kgrade::testing

namespace {

using kgrade::testing::fake_driver;

constexpr std::size_t granularity = 2 << 20;

std::list<std::string> function_names;  // A CUfunction points to one.
std::list<std::vector<std::byte>> pinned_memory;
std::string latest_kernel;

// The parameters of the latest `hold`.
const unsigned* gate_opened = nullptr;
unsigned gate_ticket = 0;

CUresult note(const std::string& name) {
    const bool gate_closed = gate_opened != nullptr && *gate_opened != gate_ticket;
    fake_driver().calls.push_back({name, gate_closed});
    return CUDA_SUCCESS;
}

CUresult note(const std::string& name, CUstream stream) {
    note(name);
    fake_driver().calls.back().on_default_stream = stream == nullptr;
    return CUDA_SUCCESS;
}

template <class Value>
Value next_or(std::deque<Value>& script, Value usual) {
    if (script.empty()) return usual;
    const Value next = script.front();
    script.pop_front();
    return next;
}

void write_latest_kernels_result(void* place) {
    if (latest_kernel == "watch") {
        const double clock_ghz = next_or(fake_driver().next_clocks_ghz, fake_driver().full_clock_ghz);
        const kgrade::Watched watched{.total_ns = 1000, .cycles = static_cast<std::uint64_t>(1000 * clock_ghz)};
        std::memcpy(place, &watched, sizeof watched);
    } else if (latest_kernel == "count_written") {
        const std::uint64_t count = next_or(fake_driver().next_written_counts, 0);
        std::memcpy(place, &count, sizeof count);
    }
}

}  // namespace

// The calls that answer something.

CUresult cuGetErrorName(CUresult, const char** name) {
    *name = "CUDA_ERROR_FAKE";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult, const char** text) {
    *text = "a scripted error";
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* start, size_t bytes, size_t, CUdeviceptr hint, unsigned long long) {
    *start = fake_driver().grant(hint, bytes);
    if (*start == 0) return CUDA_ERROR_OUT_OF_MEMORY;
    return note("reserve addresses");
}

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*, CUmemAllocationGranularity_flags) {
    *bytes = granularity;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    *total = 80 * granularity;
    *free = static_cast<size_t>(fake_driver().free_share * static_cast<double>(*total));
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* start, size_t) {
    *start = granularity;
    return note("allocate");
}

CUresult cuMemHostAlloc(void** start, size_t bytes, unsigned) {
    *start = pinned_memory.emplace_back(bytes).data();
    return note("pin");
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
    static char handle;
    *stream = reinterpret_cast<CUstream>(&handle);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
    *function = reinterpret_cast<CUfunction>(&function_names.emplace_back(name));
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        CUstream stream, void** parameters, void**) {
    latest_kernel = *reinterpret_cast<const std::string*>(function);
    note(latest_kernel, stream);
    if (latest_kernel == "hold") {
        std::memcpy(static_cast<void*>(&gate_opened), parameters[0], sizeof(void*));
        std::memcpy(&gate_ticket, parameters[1], sizeof gate_ticket);
    }
    return CUDA_SUCCESS;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   unsigned, CUstream stream, void**) {
    return note(*reinterpret_cast<const std::string*>(function) + " cooperatively", stream);
}

CUresult cuMemcpyDtoHAsync(void* place, CUdeviceptr, size_t, CUstream stream) {
    if (fake_driver().runs_kernels) write_latest_kernels_result(place);
    return note("download", stream);
}

CUresult cuEventQuery(CUevent) {
    note("query");
    return fake_driver().work_ends;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent, CUevent) {
    *milliseconds = fake_driver().milliseconds;
    return note("elapsed");
}

// Those that are only noted.

CUresult cuCtxResetPersistingL2Cache() { return note("unpin L2"); }
CUresult cuEventRecord(CUevent, CUstream stream) { return note("event", stream); }
CUresult cuMemFreeHost(void*) { return note("unpin"); }
CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc*, size_t) { return note("protect"); }
CUresult cuMemUnmap(CUdeviceptr, size_t) { return note("unmap"); }
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D*, CUstream stream) { return note("copy rows", stream); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream stream) { return note("copy", stream); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr, const void*, size_t, CUstream stream) { return note("upload", stream); }
CUresult cuMemsetD2D8Async(CUdeviceptr, size_t, unsigned char, size_t, size_t, CUstream stream) {
    return note("fill rows", stream);
}
CUresult cuMemsetD32Async(CUdeviceptr, unsigned, size_t, CUstream stream) { return note("fill words", stream); }
CUresult cuMemsetD8Async(CUdeviceptr, unsigned char, size_t, CUstream stream) { return note("fill bytes", stream); }
CUresult cuStreamSynchronize(CUstream stream) { return note("wait", stream); }

// The slices.

CUresult cuDeviceGetCount(int* count) {
    *count = fake_driver().slices;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int index) {
    *device = index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
    uuid->bytes[0] = static_cast<char>(device);
    return CUDA_SUCCESS;
}

#undef cuDeviceGetUuid
/// The first version gives every slice the id of the whole card.
extern "C" CUresult cuDeviceGetUuid(CUuuid*, CUdevice) { return CUDA_SUCCESS; }

// Those that have no bearing on a time.

CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuDeviceGetAttribute(int*, CUdevice_attribute, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDeviceGetName(char*, int, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int*) { return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent*, unsigned) { return CUDA_SUCCESS; }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuMemCreate(CUmemGenericAllocationHandle*, size_t, const CUmemAllocationProp*, unsigned long long) {
    return CUDA_SUCCESS;
}
CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long) {
    return CUDA_SUCCESS;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuModuleGetGlobal(CUdeviceptr*, size_t*, CUmodule, const char*) { return CUDA_ERROR_NOT_FOUND; }
CUresult cuModuleLoadData(CUmodule*, const void*) { return CUDA_SUCCESS; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
