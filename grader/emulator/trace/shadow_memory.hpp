// For each byte of memory, the step that its value comes of.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "device/trace.hpp"
#include "emulator/machine/region.hpp"

namespace kgrade::emulator {

struct ShadowByte {
    StepId step = no_step;  ///< In a stack, none for a value that is not followed.
    std::uint32_t within = 0;
    std::uint32_t via = 0;
    Indices indices = 0;
};

class ShadowMemory {
public:
    explicit ShadowMemory(Trace& trace) : trace_(trace) {}

    ShadowByte& at(const Region& region, std::uint64_t offset);
    /// Its index in the trace, which gains it if it is new.
    std::uint32_t place_of(const Region& region) { return shadow_of(region).place; }
    /// How many bytes from `offset` on, up to `bytes`, are one stretch of one step.
    unsigned run_length(const Region& region, std::uint64_t offset, unsigned bytes);
    void copy(const Region& to, std::uint64_t to_offset, const Region& from, std::uint64_t from_offset,
              std::uint64_t bytes, std::uint32_t via);
    /// Adds the bytes to the snapshot's end.
    void append_to(Snapshot& snapshot, Region& region, std::uint64_t offset, std::uint64_t bytes);

    [[nodiscard]] bool knows(const Region& region) const { return shadows_.contains(&region); }
    /// For a region that ends, or that a new block takes over.
    void forget(const Region& region);
    /// How many bytes have had a shadow.
    [[nodiscard]] std::uint64_t bytes_shadowed() const { return chunks_made_ * chunk_bytes; }

private:
    static constexpr std::uint64_t chunk_bytes = 128;
    using Chunk = std::array<ShadowByte, chunk_bytes>;

    struct Shadow {
        std::uint32_t place = 0;
        StepId found = no_step;
        std::unordered_map<std::uint64_t, Chunk> chunks;
    };

    Shadow& shadow_of(const Region& region);
    std::uint32_t new_place(const Region& region);

    Trace& trace_;
    std::unordered_map<const Region*, Shadow> shadows_;
    std::map<std::pair<std::string, std::uint64_t>, std::uint32_t> shared_places_;  ///< By name and size.
    std::uint64_t chunks_made_ = 0;
    // Nearly every byte follows one in the same chunk.
    const Region* recent_region_ = nullptr;
    std::uint64_t recent_number_ = 0;
    Chunk* recent_chunk_ = nullptr;
};

}  // namespace kgrade::emulator
