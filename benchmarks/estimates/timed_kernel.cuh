// What time_kernels.cu and the units that kernel_set.py writes have in common.
#pragma once

#include <cstddef>
#include <vector>

struct TimedKernel {
    const char* name;
    const char* assignment;
    void* solve;
};

std::vector<TimedKernel>& timed_kernels();

template <class Solve>
bool enlist(const char* name, const char* assignment, Solve* solve) {
    timed_kernels().push_back({name, assignment, reinterpret_cast<void*>(solve)});
    return true;
}

// Memory that lasts until the next call of a `solve`.
void* take_scratch(size_t bytes);

// Under kgrade these calls are queued like launches, and cost no wait. A unit gives them the runtime's names.
namespace queued {

template <class T>
cudaError_t allocate(T** memory, size_t bytes) {
    *memory = static_cast<T*>(take_scratch(bytes));
    return cudaSuccess;
}

inline cudaError_t release(void*) { return cudaSuccess; }

template <class T>
cudaError_t copy_to_symbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                           cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind);
}

}  // namespace queued
