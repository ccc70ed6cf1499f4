#include "gpu/instruments.hpp"

#include <algorithm>
#include <thread>

namespace kgrade {
namespace {

constexpr unsigned block_threads = 256;

}  // namespace

Instruments::Instruments(const std::string& image, const DeviceLimits& limits, CUstream stream)
    : stream_(stream), blocks_(8 * limits.multiprocessors) {
    require(driver().cuModuleLoadData(&module_, image.data()), "load kgrade's own kernels");
    require(driver().cuMemAlloc(&tally_, 256), "allocate memory");
    void* gate = nullptr;
    require(driver().cuMemHostAlloc(&gate, 64, CU_MEMHOSTALLOC_DEVICEMAP), "pin memory");
    gate_ = static_cast<unsigned*>(gate);
    gate_[0] = 0;
    // Replacement is not strictly by age, so one cache's worth would leave some lines in place.
    ballast_.bytes = std::uint64_t{3} * limits.l2_bytes / 16 * 16;
}

template <class... Arguments>
void Instruments::launch(const char* name, unsigned blocks, unsigned threads, Arguments... arguments) {
    CUfunction function = nullptr;
    require(driver().cuModuleGetFunction(&function, module_, name), "find kgrade's own kernels");
    void* pointers[] = {static_cast<void*>(&arguments)...};
    require(driver().cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream_, pointers, nullptr),
            "run kgrade's own kernels");
}

template <class Tally>
Address Instruments::start_tally(const Tally& zero) {
    require(driver().cuMemcpyHtoDAsync(tally_, &zero, sizeof zero, stream_), "copy");
    return tally_;
}

template <class Tally>
Tally Instruments::read_tally() {
    Tally tally{};
    require(driver().cuMemcpyDtoHAsync(&tally, tally_, sizeof tally, stream_), "copy");
    require(driver().cuStreamSynchronize(stream_), "run kgrade's own kernels");
    return tally;
}

void Instruments::generate(Range buffer, const Recipe& recipe) {
    launch("generate", blocks_, block_threads, recipe, buffer.start, buffer.bytes / 4);
}

Comparison Instruments::compare(ElementType type, Address got, Address want, Address scale, std::uint64_t count,
                                const Bound& bound) {
    launch("compare", blocks_, block_threads, type, got, want, scale, count, bound, start_tally(Comparison{}));
    return read_tally<Comparison>();
}

std::uint64_t Instruments::count_written(Range range) {
    if (range.bytes == 0) return 0;
    launch("count_written", blocks_, block_threads, range.start, range.bytes / 4, start_tally(std::uint64_t{0}));
    return read_tally<std::uint64_t>();
}

Watched Instruments::watch(std::uint64_t nanoseconds) {
    launch("watch", 1, 1, nanoseconds, tally_);
    return read_tally<Watched>();
}

double Instruments::contention() {
    const Watched watched = watch(6'000'000);
    return static_cast<double>(watched.lost_ns) / static_cast<double>(watched.total_ns);
}

double Instruments::clock_ghz() {
    const Watched watched = watch(100'000);
    const double clock = static_cast<double>(watched.cycles) / static_cast<double>(watched.total_ns);
    full_clock_ghz_ = std::max(full_clock_ghz_, clock);
    return clock;
}

void Instruments::await_full_clock() {
    double clock = clock_ghz();
    for (int rest = 0; rest < 40 && clock < 0.995 * full_clock_ghz_; ++rest) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        clock = clock_ghz();
    }
    // A card that has grown warm does not come back, and must not be waited for each time.
    if (clock < 0.995 * full_clock_ghz_) full_clock_ghz_ = clock;
}

void Instruments::touch_pages(Range range) {
    constexpr std::uint64_t step = 1 << 16;
    launch("sweep", blocks_, block_threads, range.start, range.bytes / step, step / 16, tally_);
}

void Instruments::chill_cache() {
    launch("sweep", blocks_, block_threads, ballast_.start, ballast_.bytes / 16, std::uint64_t{1}, tally_);
}

void Instruments::close_gate() {
    if (ballast_.start == 0) {
        CUdeviceptr start = 0;
        require(driver().cuMemAlloc(&start, ballast_.bytes), "allocate memory");
        require(driver().cuMemsetD8Async(start, 0, ballast_.bytes, stream_), "clear memory");
        ballast_.start = start;
    }
    constexpr std::uint64_t patience_ns = 250'000'000;
    gate_[0] = ticket_++;
    launch("hold", 1, 1, gate_, ticket_, patience_ns);
}

void Instruments::open_gate() { gate_[0] = ticket_; }

}  // namespace kgrade
