// The grader's own kernels. instruments.cpp launches them.
#include "gpu/watched.hpp"
#include "values/comparison.hpp"
#include "values/recipe.hpp"

using namespace kgrade;
using Count = Comparison::Count;

namespace {

__device__ Count first_index() { return Count{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ Count stride() { return Count{gridDim.x} * blockDim.x; }

__device__ Count nanoseconds() {
    Count now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

template <class Element>
__device__ void compare_as(const void* got, const void* want, const void* scale, Count count, Bound bound,
                           Comparison* total) {
    Comparison own;
#pragma unroll 4
    for (Count i = first_index(); i < count; i += stride()) {
        own.add(i, static_cast<const Element*>(got)[i], static_cast<const Element*>(want)[i],
                static_cast<const Element*>(scale)[i], bound);
    }
    if (own.wrong + own.unwritten == 0) return;
    atomicAdd(&total->unwritten, own.unwritten);
    atomicAdd(&total->wrong, own.wrong);
    atomicAdd(&total->gross, own.gross);
    atomicMin(&total->first_unwritten, own.first_unwritten);
    atomicMin(&total->first_wrong, own.first_wrong);
#if __CUDA_ARCH__ >= 600
    atomicAdd(&total->error_squares, own.error_squares);
    atomicAdd(&total->want_squares, own.want_squares);
#endif
}

}  // namespace

extern "C" __global__ void generate(Recipe recipe, std::uint32_t* words, Count count) {
    for (Count group = first_index(); group * 4 < count; group += stride()) {
        const ValueGroup values = value_group(recipe, group);
        if (group * 4 + 4 <= count) {
            reinterpret_cast<ValueGroup*>(words)[group] = values;
            continue;
        }
#pragma unroll
        for (int i = 0; i < 3; ++i) {
            if (group * 4 + i < count) words[group * 4 + i] = values.words[i];
        }
    }
}

extern "C" __global__ void compare(ElementType type, const void* got, const void* want, const void* scale, Count count,
                                   Bound bound, Comparison* total) {
    if (type == ElementType::float32) compare_as<float>(got, want, scale, count, bound, total);
    if (type == ElementType::float64) compare_as<double>(got, want, scale, count, bound, total);
    if (type == ElementType::int32) compare_as<int>(got, want, scale, count, bound, total);
}

extern "C" __global__ void count_written(const std::uint32_t* words, Count count, Count* written) {
    for (Count i = first_index(); i < count; i += stride()) {
        if (words[i] != poison_word) atomicAdd(written, Count{1});
    }
}

/// Reads, rather than writes: dirty lines would be written back on the next kernel's time.
extern "C" __global__ void sweep(const uint4* lines, Count count, Count step, Count* unread) {
    unsigned seen = 0;
    for (Count i = first_index(); i < count; i += stride()) {
        const uint4 line = __ldcg(lines + i * step);
        seen |= line.x | line.y | line.z | line.w;
    }
    if (seen == 1) *unread = seen;  // Keeps the compiler from dropping the loads.
}

extern "C" __global__ void watch(Count duration, Watched* watched) {
    constexpr Count longest_step = 100'000;
    const Count before = nanoseconds();
    Count start = before;
    while (start == before) start = nanoseconds();  // Some cards' timers move only once a microsecond.
    const long long first_cycle = clock64();
    Count now = start;
    Count lost = 0;
    while (now - start < duration) {
        const Count last = now;
        now = nanoseconds();
        if (now - last > longest_step) lost += now - last;
    }
    *watched = {now - start, lost, static_cast<Count>(clock64() - first_cycle)};
}

/// Holds the stream until the host has queued the work behind it. It gives up after a while, since the driver may
/// itself wait for the stream before it accepts more.
extern "C" __global__ void hold(const volatile unsigned* opened, unsigned ticket, Count patience) {
    const Count start = nanoseconds();
    while (*opened != ticket && nanoseconds() - start < patience) continue;
}
