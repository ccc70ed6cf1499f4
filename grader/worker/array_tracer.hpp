// Tells which of a program's own allocations hold an argument, by the values that go into them and come out of them, so
// that findings can call them by its name, and the emulator knows where an unset value matters.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "device/operation.hpp"
#include "values/element.hpp"
#include "worker/orders.hpp"

namespace kgrade {

class ArrayTracer {
public:
    ArrayTracer() = default;
    /// `known` is what another call of the same program has shown.
    explicit ArrayTracer(std::vector<TracedAllocation> known) : known_(std::move(known)) {}

    /// What the next allocation from `site` is known to hold, if anything.
    [[nodiscard]] const TracedAllocation* expected_at(std::uint64_t site) const;
    void allocated(std::uint64_t site, Address start);

    // Each `data` starts with the array's first value.
    void imported(std::size_t argument, ElementType type, std::span<const std::byte> data);
    void uploaded(Address to, std::span<const std::byte> data);
    void downloaded(Address from, std::span<const std::byte> data);
    void handed_in(std::size_t argument, ElementType type, std::span<const std::byte> data);

    [[nodiscard]] const std::vector<TracedAllocation>& traced() const { return traced_; }
    /// Whether every output that was expected in an allocation has come from it.
    [[nodiscard]] bool confirms_outputs() const;

private:
    struct Import {
        std::size_t argument;
        ElementType type;
        Bytes first_bytes;
    };

    struct Made {
        TracedAllocation place;
        Bytes first_bytes_read;
    };

    void trace(const Made& made, std::size_t argument, ElementType type, bool is_output);

    std::vector<TracedAllocation> known_;
    std::vector<TracedAllocation> traced_;
    std::map<std::uint64_t, std::uint64_t> counts_;  ///< Of allocations, by site.
    std::map<Address, Made> made_;
    std::map<std::size_t, Import> imports_;  ///< By argument.
};

}  // namespace kgrade
