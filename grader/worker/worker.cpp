#include "worker/worker.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <span>

#include "device/card_limits.hpp"
#include "emulator/emulator.hpp"
#include "gpu/cards.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// Nothing depends on its being heard.
void tell_kgrade(const LaunchProgress& progress) {
    [[maybe_unused]] const ssize_t written = write(progress_pipe, &progress, sizeof progress);
}

}  // namespace

Answer Worker::answer(const Order& order) {
    try {
        return std::visit([this](const auto& particular) { return this->carry_out(particular); }, order);
    } catch (const std::bad_alloc&) {
        return {.error = "the worker ran out of memory"};
    } catch (const std::exception& error) {
        return {.error = error.what()};
    }
}

Answer Worker::carry_out(const ListOrder& /*order*/) { return {.cards = list_cards()}; }

Answer Worker::carry_out(const OpenOrder& order) {
    // First of all: kgrade sends them before it waits for the answer, even one that says the device cannot be opened.
    for (const ProgramCode& code : order.programs) {
        programs_.push_back({.code = code});
        if (!code.has_main) programs_.back().socket = receive_descriptor(order_socket);
    }
    rules_ = order.rules;
    limits_ = limits_of(order.model);
    open_device(order, limits_);
    loan_ = std::make_unique<CardLoan>([this] { return lend_card(); }, [this] { take_back_card(); });
    if (gpu_ != nullptr) limits_.addresses = gpu_->addresses();
    for (ServedProgram& program : programs_) {
        if (!program.code.has_main) serve(program);
    }
    return {};
}

void Worker::serve(ServedProgram& program) {
    if (program.server) program.server->release_scratch();
    const ProgramSocket socket(program.socket.get(), [this] {
        loan_->note_look();
        return ask_kgrade(WorkerQuestion::look);
    });
    program.server = std::make_unique<RuntimeServer>(*device_, limits_, rules_, program.code, socket, loan_.get());
}

bool Worker::lend_card() {
    if (gpu_ != nullptr && !gpu_->has_room_for_others()) return false;
    ask_kgrade(WorkerQuestion::lend_card);
    return true;
}

void Worker::take_back_card() {
    ask_kgrade(WorkerQuestion::take_back_card);
    if (gpu_ != nullptr) gpu_->resume_call();
}

void Worker::open_device(const OpenOrder& order, const DeviceLimits& limits) {
    if (!order.card) {
        device_ = make_emulator({
            .multiprocessors = limits.multiprocessors,
            .warps_per_multiprocessor = limits.threads_per_multiprocessor / warp_size,
            .memory_bytes = limits.memory_bytes,
            .instruction_limit = order.instruction_limit,
            .tell_progress = order.rules.is_users_own ? tell_kgrade : nullptr,
            .is_users_own = order.rules.is_users_own,
        });
    } else if (gpu_ == nullptr) {
        std::unique_ptr<Gpu> opened = open_gpu(*order.card, order.instruments);
        gpu_ = opened.get();
        device_ = std::move(opened);
    }
}

Answer Worker::carry_out(const CloseOrder& /*order*/) {
    programs_.clear();
    buffers_.clear();
    pieces_ = Bytes();
    gpu().clear();
    return {};
}

Answer Worker::carry_out(const ContentionOrder& /*order*/) { return {.contention = gpu().contention()}; }

Answer Worker::carry_out(const ArrangeOrder& order) {
    // A shape that comes again keeps its addresses, as it does between timed calls, so that a solution which takes
    // the same pointers for the same values fails without a card too.
    const auto is_placed = [](const Buffer& wanted, const PlacedBuffer& placed) {
        const Buffer& held = placed.buffer;
        return wanted.name == held.name && wanted.role == held.role && wanted.type == held.type &&
               wanted.shape == held.shape && wanted.bytes == held.bytes &&
               wanted.may_stay_unwritten == held.may_stay_unwritten;
    };
    if (std::equal(order.buffers.begin(), order.buffers.end(), buffers_.begin(), buffers_.end(), is_placed)) return {};

    for (const PlacedBuffer& placed : buffers_) device_->release(placed.start);
    buffers_.clear();
    for (const Buffer& buffer : order.buffers) {
        const std::optional<Address> start = device_->allocate(buffer);
        if (!start) {
            throw MachineError("the device has too little free memory for the case; is something else using it?");
        }
        buffers_.push_back({.buffer = buffer, .start = *start});
    }
    return {};
}

Answer Worker::carry_out(const StoreOrder& order) {
    const std::uint64_t bytes = buffers_.at(order.buffer).buffer.bytes;
    pieces_.reserve(bytes);
    pieces_.insert(pieces_.end(), order.data.begin(), order.data.end());
    if (pieces_.size() < bytes) return {};
    device_->store(start_of(order.buffer), pieces_);
    pieces_.clear();
    return {};
}

Answer Worker::carry_out(const GenerateOrder& order) {
    device_->generate(start_of(order.buffer), order.recipe);
    return {};
}

Answer Worker::carry_out(const PoisonOrder& order) {
    device_->poison(start_of(order.buffer));
    return {};
}

Answer Worker::carry_out(const CallOrder& order) {
    ServedProgram& program = programs_.at(order.program);
    if (program.code.has_main) {
        program.socket = receive_descriptor(order_socket);
        serve(program);
    }
    if (gpu_ != nullptr) gpu_->set_time_limit(order.seconds);
    loan_->begin_call(order.mode == CallMode::timed ? std::optional(program.launches) : std::nullopt);
    Answer answer{.call = program.server->call(order, buffers_)};
    program.launches = answer.call.launches;
    std::fflush(stdout);
    return answer;
}

Answer Worker::carry_out(const FetchOrder& order) {
    const Address start = start_of(order.buffer);
    const std::size_t element_bytes = size_of(buffers_.at(order.buffer).buffer.type);
    Answer answer;
    if (order.indices.empty()) {
        answer.data.resize(order.count * element_bytes);
        device_->fetch(start + order.first * element_bytes, answer.data);
        return answer;
    }
    if (gpu_ != nullptr) return {.data = gpu_->gather(start, order.indices)};
    answer.data.resize(order.indices.size() * element_bytes);
    std::span<std::byte> rest = answer.data;
    for (const std::uint64_t index : order.indices) {
        device_->fetch(start + index * element_bytes, rest.first(element_bytes));
        rest = rest.subspan(element_bytes);
    }
    return answer;
}

Answer Worker::carry_out(const CompareOrder& order) {
    const Address got = start_of(order.got);
    const Address want = start_of(order.want);
    const Address scale = start_of(order.scale);
    return {.comparison = gpu().compare(got, want, scale, order.bound)};
}

Address Worker::start_of(std::size_t buffer) const { return buffers_.at(buffer).start; }

Gpu& Worker::gpu() {
    if (gpu_ == nullptr) throw MachineError("the emulator was given an order that is for a GPU");
    return *gpu_;
}

}  // namespace kgrade
