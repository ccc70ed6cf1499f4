#include "execution/machine.hpp"

#include <thread>

#include "execution/hardware.hpp"
#include "execution/process_session.hpp"

namespace kgrade {
namespace {

class LocalMachine final : public Machine {
public:
    std::unique_ptr<WorkerSession> start_worker(const SessionSetup& setup) override {
        return start_process_session(setup);
    }

    Descriptor reserve(const Card& card) override { return lock_card(card); }

    void sleep(std::chrono::milliseconds duration) override { std::this_thread::sleep_for(duration); }
};

}  // namespace

std::shared_ptr<Machine> local_machine() { return std::make_shared<LocalMachine>(); }

}  // namespace kgrade
