#include "gpu/event_timer.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "system/clock.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// Beyond a call's limit, for the work that is queued before its first event.
constexpr double grace_seconds = 0.3;

/// Most calls end within this. A longer one is not worth a whole core.
constexpr double spinning_seconds = 0.02;
constexpr std::chrono::microseconds polling_pause{500};

CUevent make_event() {
    CUevent event = nullptr;
    require(driver().cuEventCreate(&event, CU_EVENT_DEFAULT), "make an event");
    return event;
}

}  // namespace

EventTimer::EventTimer(CUstream stream) : stream_(stream), start_(make_event()), stop_(make_event()) {}

void EventTimer::reset() {
    milliseconds_ = 0;
    charged_seconds_ = 0;
}

CUresult EventTimer::enclose(const QueueWork& queue_work) {
    const Clock::time_point start = Clock::now();
    const CUresult started = driver().cuEventRecord(start_, stream_);
    if (started != CUDA_SUCCESS) return started;
    const CUresult queued = queue_work();
    if (queued != CUDA_SUCCESS) return queued;
    const CUresult stopped = driver().cuEventRecord(stop_, stream_);
    queueing_seconds_ = seconds_since(start);
    return stopped;
}

CUresult EventTimer::await(double limit_seconds) {
    const CUresult result = poll_stop(limit_seconds - charged_seconds_);
    if (result != CUDA_SUCCESS) return result;
    add_elapsed();
    if (charged_seconds_ > limit_seconds) return CUDA_ERROR_NOT_READY;
    return CUDA_SUCCESS;
}

CUresult EventTimer::run(const QueueWork& queue_work, double limit_seconds) {
    const CUresult queued = enclose(queue_work);
    if (queued != CUDA_SUCCESS) return queued;
    return await(limit_seconds);
}

void EventTimer::add_elapsed() {
    float elapsed = 0;
    require(driver().cuEventElapsedTime(&elapsed, start_, stop_), "read its clock");
    milliseconds_ += elapsed;
    charged_seconds_ += std::max(elapsed / 1e3 - queueing_seconds_, 0.0);
}

CUresult EventTimer::poll_stop(double seconds) {
    // A virtual machine's card is paused with it.
    AwakeClock clock;
    double waited = 0;
    double most_wait = seconds + grace_seconds;
    while (true) {
        // The clock is read first, so that a host that was stalled still takes one last look.
        waited += clock.lap();
        const CUresult result = driver().cuEventQuery(stop_);
        if (result != CUDA_ERROR_NOT_READY || waited > most_wait) return result;
        throw_if_interrupted();
        if (waited <= spinning_seconds) continue;

        const bool has_started = driver().cuEventQuery(start_) == CUDA_SUCCESS;
        waited += clock.lap();
        if (has_started) most_wait = std::min(most_wait, waited + seconds);
        std::this_thread::sleep_for(polling_pause);
    }
}

}  // namespace kgrade
