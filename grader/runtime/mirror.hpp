// Memory that host code and kernels both use. The device has a plain allocation, and the program a copy of it, at the
// same address where that can be had. The copy's pages stay closed while the device's bytes may be newer, so the first
// touch faults and fetches them. What host code has changed goes back before the device next needs it. To the worker
// these are copies like any other, under the same clock and the same guards.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/wire.hpp"

namespace kgrade::runtime {

/// Each includes the one before it.
enum class Access : std::uint8_t { none, read, write };

/// Zeroed pages of the program's own.
class Pages {
public:
    Pages() = default;
    /// They hold `wanted` and the bytes after it if that place is free, or else as many at the same offset in a page.
    /// With no room for them, `data` is null.
    Pages(std::uint64_t wanted, std::uint64_t bytes);
    Pages(Pages&& other) noexcept;
    Pages& operator=(Pages&& other) noexcept;
    ~Pages();

    [[nodiscard]] char* data() const { return data_; }

private:
    char* data_ = nullptr;
    std::uint64_t bytes_ = 0;
};

class Mirror {
public:
    enum class Kind {
        managed,
        variable,    ///< A `__managed__` one.
        pinned,      ///< Plain host memory until a kernel may have its address.
        registered,  ///< Likewise. Its pages hold other things too, so they are never closed.
    };

    /// Only pinned memory may have no address on the device yet.
    Mirror(Kind of_kind, std::uint64_t size, wire::Allocate::Result on_device);
    Mirror(void* registered, std::uint64_t size);

    [[nodiscard]] char* host() const { return host_; }
    [[nodiscard]] std::uint64_t device() const { return device_.address; }
    /// Whether the device's bytes count.
    [[nodiscard]] bool is_shared() const { return !chunks_.empty(); }
    void share();
    /// For a variable, after a reset.
    void move_on_device(std::uint64_t address) { device_.address = address; }

    // The rest are for one that is shared.

    /// Whether a touch there faults on its pages.
    [[nodiscard]] bool guards(std::uint64_t address) const;
    [[nodiscard]] Access access_at(std::uint64_t address) const;
    /// Lets host code use these bytes and their neighbours. True if a like use of one of those would be a race.
    bool open(std::uint64_t address, std::uint64_t count, Access access);
    /// Takes back what `open` has given, so that the next touch is seen too.
    void narrow(std::uint64_t address, Access access);

    /// Sends what host code has changed.
    void write_back();
    /// After `write_back`: the device is given work that may change it.
    void expire();
    /// Fetches now what no fault would.
    void refresh_if_registered();

    const Kind kind;
    const std::uint64_t bytes;
    unsigned flags = 0;  ///< As the program gave them.

private:
    /// Some pages that open and close together.
    struct Chunk {
        Access access = Access::none;
        bool has_twin = false;
        bool stale = false;    ///< The device's bytes may differ from the twin's.
        bool visible = false;  ///< The pages hold the twin's bytes, but for what host code has written since.
        bool written = false;
    };

    /// Offsets from `host_`.
    struct Run {
        std::uint64_t begin;
        std::uint64_t end;
    };

    void make_chunks(Chunk each);
    [[nodiscard]] std::size_t chunk_at(std::uint64_t address) const;
    [[nodiscard]] Run run_of(std::size_t chunk) const;
    [[nodiscard]] wire::Span on_device(Run run) const { return {device() + run.begin, run.end - run.begin}; }
    void protect(std::size_t chunk, Access access);
    void prepare_twin(std::size_t chunk);
    void show(std::size_t chunk, std::uint64_t wanted);
    void fetch(std::size_t chunk, std::uint64_t wanted, char* into);
    [[nodiscard]] std::vector<Run> changes_in(Run run) const;

    wire::Allocate::Result device_{};
    Pages own_pages_;  ///< None for what is registered.
    char* host_;
    Pages twin_;  ///< What the device was last known to hold.
    std::uint64_t chunk_bytes_ = 0;
    std::vector<Chunk> chunks_;
    bool has_expired_ = false;  ///< Every chunk is closed and stale.
};

}  // namespace kgrade::runtime
