// kgrade-worker: holds one device, its buffers and its clock, and carries out kgrade's orders until the socket closes.
#include <cstdio>

#include "emulator/emulator.hpp"
#include "gpu/cards.hpp"
#include "gpu/gpu.hpp"
#include "system/error.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {
namespace {

class Worker {
public:
    Answer operator()(const ListOrder& /*order*/) { return {.cards = list_cards()}; }

    Answer operator()(const OpenOrder& order) {
        const DeviceLimits limits =
            order.card.value_or(-1) < 0 ? emulated_limits(order.architecture) : card_limits(*order.card);
        while (sockets_.size() < order.programs.size()) sockets_.push_back(receive_descriptor(order_socket));
        if (order.card.value_or(-1) < 0) {
            device_ = make_emulator({limits.multiprocessors, order.instruction_limit});
        } else if (gpu_ == nullptr) {
            std::unique_ptr<Gpu> opened = open_gpu(*order.card, order.instruments);
            gpu_ = opened.get();
            device_ = std::move(opened);
        }
        for (const ProgramCode& code : order.programs) {
            servers_.emplace_back(*device_, limits, order.rules, code, sockets_[servers_.size()].get());
        }
        return {};
    }

    Answer operator()(const CloseOrder& /*order*/) {
        servers_.clear();
        sockets_.clear();
        buffers_.clear();
        gpu().clear();
        return {};
    }

    Answer operator()(const ContentionOrder& /*order*/) { return {.contention = gpu().contention()}; }

    Answer operator()(const ArrangeOrder& order) {
        for (const PlacedBuffer& placed : std::exchange(buffers_, {})) device_->release(placed.start);
        for (const Buffer& buffer : order.buffers) {
            const auto start = device_->allocate(buffer);
            if (!start)
                throw MachineError("the device has too little free memory for the case; is something else using it?");
            buffers_.push_back({buffer, *start});
        }
        return {};
    }

    Answer operator()(const StoreOrder& order) {
        device_->store(start_of(order.buffer), order.data);
        return {};
    }

    Answer operator()(const GenerateOrder& order) {
        device_->generate(start_of(order.buffer), order.recipe);
        return {};
    }

    Answer operator()(const PoisonOrder& order) {
        device_->poison(start_of(order.buffer));
        return {};
    }

    Answer operator()(const CallOrder& order) {
        if (gpu_ != nullptr) gpu_->set_time_limit(order.seconds);
        Answer answer{.call = servers_.at(order.program).call(order, buffers_)};
        std::fflush(stdout);
        return answer;
    }

    Answer operator()(const FetchOrder& order) {
        const std::size_t size = size_of(buffers_.at(order.buffer).buffer.type);
        Answer answer{.data = Bytes(size * (order.indices.empty() ? order.count : order.indices.size()))};
        if (order.indices.empty()) device_->fetch(start_of(order.buffer) + order.first * size, answer.data);
        for (std::size_t i = 0; i < order.indices.size(); ++i) {
            device_->fetch(start_of(order.buffer) + order.indices[i] * size,
                           std::span(answer.data).subspan(i * size, size));
        }
        return answer;
    }

    Answer operator()(const CompareOrder& order) {
        return {.comparison =
                    gpu().compare(start_of(order.got), start_of(order.want), start_of(order.scale), order.bound)};
    }

private:
    [[nodiscard]] Address start_of(std::size_t buffer) const { return buffers_.at(buffer).start; }

    Gpu& gpu() {
        if (gpu_ == nullptr) throw MachineError("the emulator was given an order that is for a GPU");
        return *gpu_;
    }

    std::vector<Descriptor> sockets_;
    std::unique_ptr<Device> device_;
    Gpu* gpu_ = nullptr;
    std::vector<RuntimeServer> servers_;
    std::vector<PlacedBuffer> buffers_;
};

}  // namespace
}  // namespace kgrade

int main() {
    using namespace kgrade;
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Worker worker;
    while (const auto order = receive_order(order_socket)) {
        Answer answer;
        try {
            answer = std::visit(worker, *order);
        } catch (const std::bad_alloc&) {
            answer.error = "the worker ran out of memory";
        } catch (const std::exception& error) {
            answer.error = error.what();
        }
        if (!send_answer(order_socket, answer)) break;
    }
    _exit(0);  // A kernel may still be running, and tidying up would wait for it.
}
