// What kgrade tells the worker. The worker knows nothing of assignments, cases or verdicts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "device/card.hpp"
#include "device/device.hpp"
#include "spec/libwb_layout.hpp"
#include "values/bound.hpp"
#include "values/recipe.hpp"

namespace kgrade {

/// The worker's descriptor for orders.
constexpr int order_socket = 3;

struct ProgramCode {
    std::string ptx;
    std::string cubin;
    std::string resources;  ///< What `ptxas -v` printed.
    bool has_main = false;  ///< Each call is then a whole run of the program, whose socket follows the CallOrder.
};

struct ProgramRules {
    std::uint64_t scratch_bytes = 0;  ///< That it may hold from cudaMalloc.
    bool allow_thrust = false;
    bool allow_cub = false;
    /// Nothing is graded, and the user is watching: no limit holds on the number of calls or on all their work.
    bool is_users_own = false;
};

/// Answered with the cards. It is the only order to a worker that is not confined.
struct ListOrder {};

/// The socket of each program that has no `main` follows it. After a CloseOrder it may come again, for the same card.
struct OpenOrder {
    std::optional<int> card;  ///< Its index. With none, the emulator.
    Card model;  ///< What the programs are told of their device, and whose limits they are held to, on either.
    std::uint64_t instruction_limit = 0;
    std::string instruments;  ///< For a card that is not yet open: the fat binary of kgrade's own kernels.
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

/// One piece of a buffer's values. The pieces come in order, and reach the device with the last.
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

/// How a libwb program has an array.
struct LibwbView {
    LibwbForm form = LibwbForm::vector;
    std::uint64_t padded_length = 0;  ///< It counts where it is more than the array's own.
};

struct CallArgument {
    std::optional<std::size_t> buffer;  ///< With none, `bytes` are the value.
    Bytes bytes;
    bool host_array = false;    ///< The program gets the buffer's values in host memory, and not its address.
    bool is_handed_in = false;  ///< Of a host array: the buffer takes what the program makes of it.
    std::optional<LibwbView> libwb;
};

/// One of a program's own allocations, which holds an array that it has in host memory.
struct TracedAllocation {
    std::uint64_t site = 0;
    std::uint64_t turn = 0;    ///< Among a call's allocations from that site.
    std::size_t argument = 0;  ///< Its place in the call.
    ElementType type = ElementType::float32;
    bool is_output = false;
};

/// What the student's own copies to the host get.
enum class ReadBack {
    faithful,
    scrambled,      ///< Wrong values, to learn whether the output depends on them. What steers a loop stays right.
    all_scrambled,  ///< That too.
    replayed,       ///< `CallOrder::replayed` while that lasts, and then noise.
};

/// One call of a program's `solve`, or one run of its `main`.
struct CallOrder {
    std::size_t program = 0;
    std::vector<CallArgument> arguments;
    CallMode mode = CallMode::checked;
    double seconds = 0;  ///< For the host code, and again for the GPU.
    ReadBack read_back = ReadBack::faithful;
    std::uint64_t sent_bytes_to_keep = 0;  ///< For `CallReport::sent`, and again for its `read_back`.
    /// The `CallReport::steering` of another call, which steers this one's loops while it lasts; or its `read_back`.
    Bytes replayed;
    bool is_dry = false;                   ///< Nothing runs on the device. The read-backs must be replayed.
    std::vector<TracedAllocation> traced;  ///< From another call.

    [[nodiscard]] bool has_host_output() const { return std::ranges::any_of(arguments, &CallArgument::is_handed_in); }
};

/// The given elements, or else `count` of them from `first`.
struct FetchOrder {
    std::size_t buffer = 0;
    std::vector<std::uint64_t> indices;
    std::uint64_t first = 0;
    std::uint64_t count = 0;
};

/// Three buffers, compared on the card.
struct CompareOrder {
    std::size_t got = 0;
    std::size_t want = 0;
    std::size_t scale = 0;
    Bound bound;
};

/// A new order also needs its fields listed in channel.cpp, and a `Worker::carry_out`.
using Order = std::variant<ListOrder, OpenOrder, ArrangeOrder, StoreOrder, GenerateOrder, PoisonOrder, CallOrder,
                           FetchOrder, CompareOrder, CloseOrder, ContentionOrder>;

}  // namespace kgrade
