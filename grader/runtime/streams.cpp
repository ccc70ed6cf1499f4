// Streams, events and synchronisation. All work runs in the order of issue, so a stream is only a name.
#include <chrono>

#include "runtime/link.hpp"

struct CUstream_st {};

/// The student's own stopwatch reads the host's clock. Grades never depend on it.
struct CUevent_st {
    std::chrono::steady_clock::time_point time;
    bool recorded = false;
};

using namespace kgrade;
using namespace kgrade::runtime;

extern "C" {

cudaError_t cudaDeviceSynchronize() {
    KGRADE_API_CALL;
    return record_error(ask(wire::Synchronize{}).error);
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    constexpr unsigned name_count = 1024;
    static CUstream_st names[name_count];
    static unsigned next = 0;
    KGRADE_API_CALL;
    *stream = &names[next];
    next = (next + 1) % name_count;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return cudaStreamCreate(stream); }
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) { return cudaStreamCreate(stream); }
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    *event = new CUevent_st;
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return cudaEventCreate(event); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
    KGRADE_API_CALL;
    if (event == nullptr) return record_error(cudaErrorInvalidResourceHandle);
    const cudaError_t error = cudaDeviceSynchronize();
    event->time = std::chrono::steady_clock::now();
    event->recorded = true;
    return error;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaSuccess; }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (start == nullptr || end == nullptr || !start->recorded || !end->recorded) {
        return record_error(cudaErrorInvalidResourceHandle);
    }
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return cudaSuccess;
}

}  // extern "C"
