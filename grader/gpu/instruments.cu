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

/// The byte at `place`, in memory that repeats the word.
__device__ unsigned char byte_of(std::uint32_t word, Count place) {
    return static_cast<unsigned char>(word >> (8 * (place % sizeof word)));
}

template <class Element>
__device__ double scale_from(Element stored) {
    return static_cast<double>(stored);
}

/// The magnitudes of a long sum overflow a half, and an infinite scale would let every value pass.
__device__ double scale_from(Float16 stored) {
    constexpr double largest_half = 65504;
    return fmin(static_cast<double>(stored), largest_half);
}

template <class Element>
__device__ void compare_as(const void* got, const void* want, const void* scale, Count count, Bound bound,
                           Comparison* total) {
    Comparison own;
#pragma unroll 4
    for (Count i = first_index(); i < count; i += stride()) {
        const double magnitude = scale_from(static_cast<const Element*>(scale)[i]);
        own.add(i, static_cast<const Element*>(got)[i], static_cast<const Element*>(want)[i], magnitude, bound);
    }
    if (own.wrong + own.unwritten == 0) return;
    atomicAdd(&total->unwritten, own.unwritten);
    atomicAdd(&total->wrong, own.wrong);
    atomicAdd(&total->gross, own.gross);
    atomicMin(&total->first_unwritten, own.first_unwritten);
    atomicMin(&total->first_wrong, own.first_wrong);
#if __CUDA_ARCH__ >= 600  // Older cards cannot add doubles atomically.
    atomicAdd(&total->error_squares, own.error_squares);
    atomicAdd(&total->want_squares, own.want_squares);
#endif
}

}  // namespace

extern "C" __global__ void generate(Recipe recipe, unsigned char* bytes, Count count) {
    constexpr int group_bytes = sizeof(ValueGroup);
    for (Count group = first_index(); group * group_bytes < count; group += stride()) {
        const ValueGroup values = value_group(recipe, group);
        const Count first = group * group_bytes;
        if (first + group_bytes <= count) {
            reinterpret_cast<ValueGroup*>(bytes)[group] = values;
            continue;
        }
#pragma unroll
        for (int i = 0; i < group_bytes; ++i) {
            if (first + i < count) bytes[first + i] = byte_of(values.words[i / sizeof(std::uint32_t)], i);
        }
    }
}

extern "C" __global__ void compare(ElementType type, const void* got, const void* want, const void* scale, Count count,
                                   Bound bound, Comparison* total) {
    visit_element_type(type, [&](auto zero) { compare_as<decltype(zero)>(got, want, scale, count, bound, total); });
}

/// Each slot holds an element's index, and gets the element in its first bytes.
extern "C" __global__ void gather(const unsigned char* elements, Count element_bytes, Count* slots, Count count) {
    for (Count i = first_index(); i < count; i += stride()) {
        const unsigned char* element = elements + slots[i] * element_bytes;
        Count value = 0;
        for (Count byte = 0; byte < element_bytes; ++byte) value |= Count{element[byte]} << (8 * byte);
        slots[i] = value;
    }
}

extern "C" __global__ void repeat_word(std::uint32_t word, unsigned char* bytes, Count count) {
    for (Count i = first_index(); i < count; i += stride()) bytes[i] = byte_of(word, i);
}

/// By bytes, since the margin after an array of narrow elements may start within a word.
extern "C" __global__ void count_written(const unsigned char* bytes, Count count, Count* written) {
    for (Count i = first_index(); i < count; i += stride()) {
        const Count address = reinterpret_cast<Count>(bytes + i);
        if (bytes[i] != byte_of(poison_word, address)) atomicAdd(written, Count{1});
    }
}

/// Reads, rather than writes: dirty lines would be written back on the next kernel's time.
extern "C" __global__ void read_pieces(const uint4* pieces, Count count, Count step, Count* unread) {
    unsigned seen = 0;
    for (Count i = first_index(); i < count; i += stride()) {
        const uint4 piece = __ldcg(pieces + i * step);
        seen |= piece.x | piece.y | piece.z | piece.w;
    }
    if (seen == 1) *unread = seen;  // Keeps the compiler from dropping the loads.
}

extern "C" __global__ void watch(Count duration, Watched* watched) {
    constexpr Count longest_step = 100'000;  // Between two readings, unless another process had the card.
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
    const Count cycles = clock64() - first_cycle;
    *watched = {now - start, lost, cycles};
}

/// Holds the stream until the host has queued the work behind it.
extern "C" __global__ void hold(const volatile unsigned* opened, unsigned ticket, Count patience) {
    const Count start = nanoseconds();
    while (*opened != ticket && nanoseconds() - start < patience) continue;
}
