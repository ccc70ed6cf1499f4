// Streams, events and synchronisation. All work runs in the order of issue. The worker is told what CUDA itself would
// order, so that it can find the races.
#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

/// The student's own stopwatch reads the host's clock. Grades never depend on it.
struct CUevent_st {
    std::uint64_t number = 0;
    bool timed = true;
    bool recorded = false;
    std::chrono::steady_clock::time_point time;
};

namespace kgrade::runtime {
namespace {

constexpr int least_priority = 0;
constexpr int greatest_priority = -5;

struct StreamSettings {
    unsigned flags = cudaStreamDefault;
    int priority = least_priority;
};

/// By their numbers, which are also their handles.
std::map<std::uint64_t, StreamSettings>& created_streams() {
    static std::map<std::uint64_t, StreamSettings> streams;
    return streams;
}

/// For a stream or an event. None comes twice, and none is a handle that CUDA reserves.
std::uint64_t new_number() {
    static std::uint64_t latest = address_of(cudaStreamPerThread);
    ++latest;
    return latest;
}

StreamSettings settings_of(cudaStream_t stream) {
    const auto found = created_streams().find(address_of(stream));
    if (found == created_streams().end()) return {};
    return found->second;
}

/// A handle that names no stream is taken for the default one.
wire::Stream on_wire(cudaStream_t stream) {
    if (stream == cudaStreamPerThread) {
        thread_local const std::uint64_t own_number = new_number();
        return {own_number, false};
    }
    if (created_streams().count(address_of(stream)) == 0) return {wire::default_stream, false};
    return {address_of(stream), settings_of(stream).flags == cudaStreamNonBlocking};
}

}  // namespace

void select_stream(cudaStream_t stream) {
    static std::uint64_t selected = wire::default_stream;
    const wire::Stream wanted = on_wire(stream);
    if (wanted.number != selected) ask(wire::SelectStream{wanted});
    selected = wanted.number;
}

cudaError_t wait_for(wire::Synchronize awaited) {
    const cudaError_t error = record_error(ask(awaited).error);
    refresh_registrations();
    return error;
}

}  // namespace kgrade::runtime

using namespace kgrade;
using namespace kgrade::runtime;

extern "C" {

cudaError_t cudaDeviceSynchronize() {
    KGRADE_API_CALL;
    return wait_for({wire::Awaited::device, 0});
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    if (least != nullptr) *least = least_priority;
    if (greatest != nullptr) *greatest = greatest_priority;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
    KGRADE_API_CALL;
    const std::uint64_t number = new_number();
    created_streams()[number] = {flags & cudaStreamNonBlocking,
                                 std::clamp(priority, greatest_priority, least_priority)};
    *stream = reinterpret_cast<cudaStream_t>(number);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, least_priority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
    KGRADE_API_CALL;
    *flags = settings_of(stream).flags;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
    KGRADE_API_CALL;
    *priority = settings_of(stream).priority;
    return cudaSuccess;
}

/// It waits for nothing.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    KGRADE_API_CALL;
    created_streams().erase(address_of(stream));
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    KGRADE_API_CALL;
    select_stream(stream);
    return wait_for({wire::Awaited::stream, 0});
}

/// The answer is always that the work is done, and a program that is told so has waited for it.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
    KGRADE_API_CALL;
    if (event == nullptr) return record_error(cudaErrorInvalidResourceHandle);
    select_stream(stream);
    return record_error(ask(wire::AwaitEvent{event->number}).error);
}

// A host function runs at once. It may tell any thread that its turn has come, so the host has waited for the stream.

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    const cudaError_t error = cudaStreamSynchronize(stream);
    function(data);
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned /*flags*/) {
    const cudaError_t error = cudaStreamSynchronize(stream);
    callback(stream, error, data);
    return error;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    KGRADE_API_CALL;
    *event = new CUevent_st;
    (*event)->number = new_number();
    (*event)->timed = (flags & cudaEventDisableTiming) == 0;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    KGRADE_API_CALL;
    if (event == nullptr) return record_error(cudaErrorInvalidResourceHandle);
    select_stream(stream);
    const wire::Reply reply = ask(wire::RecordEvent{event->number});
    event->time = std::chrono::steady_clock::now();
    event->recorded = true;
    return record_error(reply.error);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    KGRADE_API_CALL;
    if (event == nullptr) return record_error(cudaErrorInvalidResourceHandle);
    return wait_for({wire::Awaited::event, event->number});
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

/// Like a query, it tells the program that both events have happened.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    KGRADE_API_CALL;
    for (cudaEvent_t event : {start, end}) {
        if (event == nullptr || !event->recorded || !event->timed) return record_error(cudaErrorInvalidResourceHandle);
        cudaEventSynchronize(event);
    }
    static bool has_been_read = false;
    if (!std::exchange(has_been_read, true)) report(wire::HostFault::event_time_read);
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return cudaSuccess;
}

}  // extern "C"
