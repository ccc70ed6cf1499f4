#include "gpu/instruments.hpp"

#include <algorithm>
#include <vector>

#include "system/arithmetic.hpp"

namespace kgrade {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned blocks_per_multiprocessor = 8;
constexpr std::size_t tally_bytes = 256;
constexpr std::size_t most_slots = 4096;
constexpr std::uint64_t contention_watch_ns = 6'000'000;

}  // namespace

Instruments::Instruments(const std::string& image, const DeviceLimits& limits, CUstream stream)
    : stream_(stream),
      full_card_{.blocks = blocks_per_multiprocessor * limits.multiprocessors, .threads = block_threads} {
    require(driver().cuModuleLoadData(&module_, image.data()), "load kgrade's own kernels");
    require(driver().cuMemAlloc(&tally_, tally_bytes), "allocate memory");
    require(driver().cuMemAlloc(&slots_, most_slots * sizeof(std::uint64_t)), "allocate memory");
}

/// Nothing checks `arguments` against the kernel's parameters: each must have the size that instruments.cu declares.
template <class... Arguments>
void Instruments::launch(const char* name, Grid grid, Arguments... arguments) {
    CUfunction function = nullptr;
    require(driver().cuModuleGetFunction(&function, module_, name), "find kgrade's own kernels");
    void* pointers[] = {static_cast<void*>(&arguments)...};
    require(driver().cuLaunchKernel(function, grid.blocks, 1, 1, grid.threads, 1, 1, 0, stream_, pointers, nullptr),
            "run kgrade's own kernels");
}

template <class Tally>
void Instruments::start_tally(const Tally& zero) {
    static_assert(sizeof(Tally) <= tally_bytes);
    require(driver().cuMemcpyHtoDAsync(tally_, &zero, sizeof zero, stream_), "copy");
}

template <class Tally>
Tally Instruments::read_tally() {
    Tally tally{};
    require(driver().cuMemcpyDtoHAsync(&tally, tally_, sizeof tally, stream_), "copy");
    require(driver().cuStreamSynchronize(stream_), "run kgrade's own kernels");
    return tally;
}

void Instruments::generate(Range buffer, const Recipe& recipe) {
    launch("generate", full_card_, recipe, buffer.start, buffer.bytes);
}

Comparison Instruments::compare(ElementType type, Address got, Address want, Address scale, std::uint64_t count,
                                const Bound& bound) {
    start_tally(Comparison{});
    launch("compare", full_card_, type, got, want, scale, count, bound, tally_);
    return read_tally<Comparison>();
}

Bytes Instruments::gather(Address elements, std::size_t element_bytes, std::span<const std::uint64_t> indices) {
    Bytes gathered;
    for (std::size_t first = 0; first < indices.size(); first += most_slots) {
        const auto piece = indices.subspan(first, std::min(indices.size() - first, most_slots));
        std::vector<std::uint64_t> slots(piece.size());
        require(driver().cuMemcpyHtoDAsync(slots_, piece.data(), piece.size_bytes(), stream_), "copy");
        launch("gather", full_card_, elements, std::uint64_t{element_bytes}, slots_, std::uint64_t{piece.size()});
        require(driver().cuMemcpyDtoHAsync(slots.data(), slots_, piece.size_bytes(), stream_), "copy");
        // They may be answers, and a later kernel can address them.
        require(driver().cuMemsetD8Async(slots_, 0, piece.size_bytes(), stream_), "clear memory");
        require(driver().cuStreamSynchronize(stream_), "run kgrade's own kernels");
        for (const std::uint64_t& slot : slots) {
            const auto element = std::as_bytes(std::span(&slot, 1)).first(element_bytes);
            gathered.insert(gathered.end(), element.begin(), element.end());
        }
    }
    return gathered;
}

void Instruments::poison(Range range) {
    constexpr std::uint64_t word_bytes = sizeof poison_word;
    const Address end = range.start + range.bytes;
    Address next = range.start;
    for (; next % word_bytes != 0; ++next) {
        const auto byte = static_cast<unsigned char>(poison_word >> (8 * (next % word_bytes)));
        require(driver().cuMemsetD8Async(next, byte, 1, stream_), "fill memory");
    }
    require(driver().cuMemsetD32Async(next, poison_word, (end - next) / word_bytes, stream_), "fill memory");
}

void Instruments::poison_elements(Range buffer, ElementType type) {
    const std::uint32_t word = poison_word_for(size_of(type));
    if (word == poison_word || buffer.bytes == 0) return;
    launch("repeat_word", full_card_, word, buffer.start, buffer.bytes);
}

std::uint64_t Instruments::count_written(Range range) {
    if (range.bytes == 0) return 0;
    start_tally(std::uint64_t{0});
    launch("count_written", full_card_, range.start, range.bytes, tally_);
    return read_tally<std::uint64_t>();
}

Watched Instruments::watch(std::uint64_t nanoseconds) {
    launch("watch", Grid{}, nanoseconds, tally_);
    return read_tally<Watched>();
}

double Instruments::contention() {
    const Watched watched = watch(contention_watch_ns);
    return static_cast<double>(watched.lost_ns) / static_cast<double>(watched.total_ns);
}

void Instruments::read_pieces(Range range, std::uint64_t step_bytes) {
    const std::uint64_t count = divide_up(range.bytes, step_bytes);
    launch("read_pieces", full_card_, range.start, count, step_bytes / piece_bytes, tally_);
}

void Instruments::hold(const volatile unsigned* opened, unsigned ticket, std::uint64_t patience_ns) {
    launch("hold", Grid{}, opened, ticket, patience_ns);
}

}  // namespace kgrade
