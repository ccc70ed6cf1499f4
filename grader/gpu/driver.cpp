#include "gpu/driver.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "system/error.hpp"

namespace kgrade {
namespace {

/// cuda.h renames many calls to a versioned symbol. A driver older than the header may have only the plain one.
void* find_call(void* library, const char* versioned, const char* plain) {
    for (const char* name : {versioned, plain}) {
        if (void* call = dlsym(library, name)) return call;
    }
    throw MachineError(fmt::format("the NVIDIA driver is too old: it has no {}", plain));
}

std::string describe_with(const Driver& calls, CUresult result) {
    const char* name = nullptr;
    const char* text = nullptr;
    calls.cuGetErrorName(result, &name);
    calls.cuGetErrorString(result, &text);
    if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", static_cast<int>(result));
    return fmt::format("{} ({})", text, name);
}

Driver load_driver() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) throw NoCard();
    Driver calls;
// Through a second macro, a name is expanded before it is quoted.
#define KGRADE_TEXT(name) #name
#define KGRADE_FIND(name) \
    calls.name = reinterpret_cast<decltype(calls.name)>(find_call(library, KGRADE_TEXT(name), #name));
    KGRADE_DRIVER_CALLS(KGRADE_FIND)
#undef KGRADE_FIND
#undef KGRADE_TEXT

    // CUDA 12's header names the first version, which gives all MIG slices of a card the same id.
    calls.cuDeviceGetUuid =
        reinterpret_cast<decltype(calls.cuDeviceGetUuid)>(find_call(library, "cuDeviceGetUuid_v2", "cuDeviceGetUuid"));

    const CUresult result = calls.cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY) throw NoCard();
    if (result != CUDA_SUCCESS) throw MachineError("the NVIDIA driver does not start: " + describe_with(calls, result));
    return calls;
}

}  // namespace

const Driver& driver() {
    static const Driver calls = load_driver();
    return calls;
}

std::string describe(CUresult result) { return describe_with(driver(), result); }

void require(CUresult result, const char* action) {
    if (result != CUDA_SUCCESS) throw MachineError(fmt::format("the GPU cannot {}: {}", action, describe(result)));
}

}  // namespace kgrade
