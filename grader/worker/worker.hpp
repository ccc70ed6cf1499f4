#pragma once

#include <memory>
#include <vector>

#include "gpu/gpu.hpp"
#include "system/descriptor.hpp"
#include "worker/answers.hpp"
#include "worker/card_loan.hpp"
#include "worker/orders.hpp"
#include "worker/runtime_server.hpp"

namespace kgrade {

/// Holds one device, the buffers of a case, and a server for each program.
class Worker {
public:
    /// A fault of the worker or the machine comes back as the answer's `error`.
    Answer answer(const Order& order);

private:
    struct ServedProgram {
        ProgramCode code;
        Descriptor socket;
        std::unique_ptr<RuntimeServer> server;
        std::uint64_t launches = 0;  ///< Of its last call.
    };

    static Answer carry_out(const ListOrder& order);
    Answer carry_out(const OpenOrder& order);
    Answer carry_out(const CloseOrder& order);
    Answer carry_out(const ContentionOrder& order);
    Answer carry_out(const ArrangeOrder& order);
    Answer carry_out(const StoreOrder& order);
    Answer carry_out(const GenerateOrder& order);
    Answer carry_out(const PoisonOrder& order);
    Answer carry_out(const CallOrder& order);
    Answer carry_out(const FetchOrder& order);
    Answer carry_out(const CompareOrder& order);

    /// A new server replaces the last run's, so nothing of that run is left.
    void serve(ServedProgram& program);
    void open_device(const OpenOrder& order, const DeviceLimits& limits);
    bool lend_card();
    void take_back_card();
    [[nodiscard]] Address start_of(std::size_t buffer) const;
    Gpu& gpu();

    std::unique_ptr<Device> device_;
    Gpu* gpu_ = nullptr;  ///< The device, if it is a GPU.
    std::unique_ptr<CardLoan> loan_;
    DeviceLimits limits_;
    ProgramRules rules_;
    std::vector<ServedProgram> programs_;
    std::vector<PlacedBuffer> buffers_;
    Bytes pieces_;  ///< Of the buffer that is being stored.
};

}  // namespace kgrade
