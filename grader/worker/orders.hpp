// What kgrade tells the worker, and what it hears back. The worker knows nothing of assignments, cases or verdicts.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "device/card.hpp"
#include "device/device.hpp"
#include "system/descriptor.hpp"
#include "values/comparison.hpp"

namespace kgrade {

using Bytes = std::vector<std::byte>;

/// The worker's descriptor for orders.
constexpr int order_socket = 3;

struct ProgramCode {
    std::string ptx;
    std::string cubin;
    std::string resources;
};

struct ProgramRules {
    std::uint64_t scratch_bytes = 0;
    bool allow_thrust = false;
    bool allow_cub = false;
};

/// Answered with the cards. It is the only order to a worker that is not confined.
struct ListOrder {};

/// Each program's socket follows it. After a CloseOrder it may come again, for the same card.
struct OpenOrder {
    int card = -1;         ///< The emulator when negative.
    int architecture = 0;  ///< Whose limits the emulator takes.
    std::uint64_t instruction_limit = 0;
    std::string instruments;
    ProgramRules rules;
    std::vector<ProgramCode> programs;
};

/// Drops the programs and everything of theirs on the card, and keeps the context.
struct CloseOrder {};

/// Answered with the share of the card's time that goes to other processes.
struct ContentionOrder {};

/// Replaces the buffers that later orders name by their place in this list.
struct ArrangeOrder {
    std::vector<Buffer> buffers;
};

struct StoreOrder {
    std::size_t buffer = 0;
    Bytes data;
};

struct GenerateOrder {
    std::size_t buffer = 0;
    Recipe recipe;
};

struct PoisonOrder {
    std::size_t buffer = 0;
};

struct CallArgument {
    int buffer = -1;  ///< If negative, `bytes` are the value, or the host array.
    Bytes bytes;
    bool host_array = false;
};

struct CallOrder {
    std::size_t program = 0;
    std::vector<CallArgument> arguments;
    CallMode mode = CallMode::checked;
    double seconds = 0;     ///< For the host code, and again for the GPU.
    bool scramble = false;  ///< Read-backs get wrong values, to learn whether the output depends on them.
};

/// The given elements, or else `count` of them from `first`.
struct FetchOrder {
    std::size_t buffer = 0;
    std::vector<std::uint64_t> indices;
    std::uint64_t first = 0;
    std::uint64_t count = 0;
};

struct CompareOrder {
    std::size_t got = 0;
    std::size_t want = 0;
    std::size_t scale = 0;
    Bound bound;
};

using Order = std::variant<ListOrder, OpenOrder, ArrangeOrder, StoreOrder, GenerateOrder, PoisonOrder, CallOrder,
                           FetchOrder, CompareOrder, CloseOrder, ContentionOrder>;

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
    std::uint64_t launches = 0;    ///< Refused ones too.
    std::uint64_t operations = 0;  ///< Launches, copies and fills that were queued.
    std::uint64_t bytes_read_back = 0;
    std::uint64_t bytes_sent_after = 0;  ///< To the device, in any form, since the first read-back.
    std::uint64_t read_back_site = 0;
};

struct Answer {
    std::string error;  ///< A fault of the worker or the machine.
    std::vector<Card> cards;
    Bytes data;
    Comparison comparison;
    CallReport call;
    double contention = 0;
};

// Each returns false, or nothing, when the other end has gone.
bool send_order(int socket, const Order& order);
std::optional<Order> receive_order(int socket);
bool send_answer(int socket, const Answer& answer);
std::optional<Answer> receive_answer(int socket);

}  // namespace kgrade
