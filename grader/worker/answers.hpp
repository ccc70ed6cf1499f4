// What kgrade hears back from the worker: one answer for each order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "device/card.hpp"
#include "device/device.hpp"
#include "values/comparison.hpp"
#include "worker/orders.hpp"

namespace kgrade {

/// After any but `returned`, worker and programs are replaced.
enum class CallEnd {
    returned,
    stopped,    ///< A finding says why.
    vanished,   ///< The program closed its socket.
    stalled,    ///< The host code used up its time.
    cut_short,  ///< A sampled call reached something that it cannot answer, which is nobody's fault.
};

struct CallReport {
    CallEnd end = CallEnd::returned;
    Observations seen;
    std::uint64_t launches = 0;          ///< Refused ones too.
    std::uint64_t operations = 0;        ///< Launches, copies and fills that were queued.
    std::uint64_t bytes_read_back = 0;   ///< Other than those that steer a loop.
    std::uint64_t bytes_sent_after = 0;  ///< To the device, in any form, since the first of them.
    std::uint64_t read_back_site = 0;
    /// The uploads and the launches' parameters, as far as the order keeps them. Each is padded to 8 bytes.
    Bytes sent;
    Bytes steering;  ///< The read-backs that steer a loop, one after another.

    // Of a call whose outputs are in host memory. None of its read-backs counts as steering.
    Bytes read_back;  ///< Kept and padded as `sent` is.
    bool handed_in = false;
    std::vector<TracedAllocation> traced;
};

/// An order fills in one field at most.
struct Answer {
    std::string error;        ///< A fault of the worker or the machine.
    std::vector<Card> cards;  ///< For a ListOrder.
    Bytes data;               ///< For a FetchOrder.
    Comparison comparison;    ///< For a CompareOrder.
    CallReport call;          ///< For a CallOrder.
    double contention = 0;    ///< For a ContentionOrder.
};

}  // namespace kgrade
