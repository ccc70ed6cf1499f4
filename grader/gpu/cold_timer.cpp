#include "gpu/cold_timer.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "device/timed_runs.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

constexpr std::size_t gate_bytes = 64;
/// The gate then opens by itself, since the driver may wait for the stream before it accepts more work.
constexpr std::uint64_t gate_patience_ns = 250'000'000;

/// Replacement is not strictly by age, so one cache's worth would leave some lines in place.
constexpr std::uint64_t caches_of_ballast = 3;
/// No page of the card is smaller.
constexpr std::uint64_t page_bytes = 64 * kibibyte;

constexpr std::uint64_t clock_reading_ns = 100'000;
constexpr int most_rests = 100;
constexpr std::chrono::milliseconds one_rest{2};

}  // namespace

Gate::Gate(Instruments& instruments) : instruments_(instruments) {
    void* pinned = nullptr;
    require(driver().cuMemHostAlloc(&pinned, gate_bytes, CU_MEMHOSTALLOC_DEVICEMAP), "pin memory");
    opened_ = static_cast<unsigned*>(pinned);
    open();
}

void Gate::close() {
    open();  // An exception may have left the last one closed.
    ++ticket_;
    instruments_.hold(opened_, ticket_, gate_patience_ns);
}

void Gate::open() { *opened_ = ticket_; }

ColdTimer::ColdTimer(Instruments& instruments, const DeviceLimits& limits)
    : instruments_(instruments), gate_(instruments), events_(instruments.stream()) {
    const std::uint64_t pieces = caches_of_ballast * limits.l2_bytes / Instruments::piece_bytes;
    ballast_.bytes = pieces * Instruments::piece_bytes;
}

void ColdTimer::begin(std::vector<Range> arguments) {
    arguments_ = std::move(arguments);
    events_.reset();
    resume();
}

void ColdTimer::resume() {
    chilled_ = false;
    // Not every card can pin lines in L2, so a refusal means that there is nothing to undo.
    driver().cuCtxResetPersistingL2Cache();
    await_full_clock();
}

CUresult ColdTimer::run(const QueueWork& queue_work, double limit_seconds) {
    if (ballast_.start == 0) make_ballast();  // Allocating may wait for the stream, so not behind the gate.
    gate_.close();
    if (!chilled_) chill_cache();
    const CUresult queued = events_.enclose(queue_work);
    gate_.open();
    if (queued != CUDA_SUCCESS) return queued;
    return events_.await(limit_seconds);
}

double ColdTimer::clock_ghz() {
    const Watched watched = instruments_.watch(clock_reading_ns);
    const double clock = static_cast<double>(watched.cycles) / static_cast<double>(watched.total_ns);
    full_clock_ghz_ = std::max(full_clock_ghz_, clock);
    return clock;
}

/// A hungry kernel leaves the card throttled for a moment, which would slow the next one.
void ColdTimer::await_full_clock() {
    double clock = clock_ghz();
    for (int rest = 0; rest < most_rests && is_throttled(clock, full_clock_ghz_); ++rest) {
        std::this_thread::sleep_for(one_rest);
        clock = clock_ghz();
    }
    // A card that has grown warm does not come back, and must not be waited for each time.
    if (is_throttled(clock, full_clock_ghz_)) full_clock_ghz_ = clock;
}

void ColdTimer::make_ballast() {
    CUdeviceptr start = 0;
    require(driver().cuMemAlloc(&start, ballast_.bytes), "allocate memory");
    require(driver().cuMemsetD8Async(start, 0, ballast_.bytes, instruments_.stream()), "clear memory");
    ballast_.start = start;
}

void ColdTimer::chill_cache() {
    // Changing a mapping's protection empties the address caches, which a program on the real runtime finds warm.
    for (const Range argument : arguments_) instruments_.read_pieces(argument, page_bytes);
    instruments_.read_pieces(ballast_, Instruments::piece_bytes);
    chilled_ = true;
}

}  // namespace kgrade
