#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "device/operation.hpp"
#include "protocol/wire.hpp"

namespace kgrade {

/// CUDA's rules for streams and events, over one call of `solve`. A stream or an event that it has not heard of has no
/// work pending.
///
/// The worker cannot see the host's threads wait for each other, so they count as one: what any has waited for comes
/// before all that is issued later.
class StreamOrder {
public:
    Precedence issue(wire::Stream stream);
    /// For a call that takes its turn in a stream and touches no memory.
    void take_turn(wire::Stream stream);
    void record(wire::Stream stream, std::uint64_t event);
    void make_wait(wire::Stream stream, std::uint64_t event);

    // The host's own waits.
    void wait_for_stream(wire::Stream stream);
    void wait_for_event(std::uint64_t event);
    void wait_for_device();
    [[nodiscard]] const Frontier& waited_for() const { return waited_for_; }

    /// `queue` ends with the latest operation. Takes the precedence from each that is ordered against every other,
    /// those yet to be issued too.
    void settle(std::span<Operation> queue) const;

private:
    /// Adds what a new entry in the stream waits for, and `also`. Returns the stream's past.
    Frontier enter(wire::Stream stream, const Frontier& also = {});
    [[nodiscard]] Frontier past_of_event(std::uint64_t event) const;
    [[nodiscard]] std::size_t chain_after(const Frontier& past) const;
    void keep_within_bounds();

    std::uint32_t operations_ = 0;
    Frontier issued_;
    Frontier waited_for_;
    Frontier default_stream_;
    Frontier blocking_streams_;  ///< All of them together.
    std::unordered_map<std::uint64_t, Frontier> streams_;
    std::unordered_map<std::uint64_t, Frontier> events_;
};

}  // namespace kgrade
