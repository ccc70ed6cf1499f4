#include "problem/oracle_process.hpp"

#include <unistd.h>

namespace kgrade {

OracleProcess::OracleProcess(const std::filesystem::path& program) {
    DescriptorPair sockets = make_socket_pair();
    socket_ = std::move(sockets.ours);
    const Command command{
        .arguments = {program.string()},
        .environment = whole_environment(),
        .descriptors = {sockets.theirs.get()},
    };
    std::packaged_task<void()> start([&] { child_ = std::make_unique<Child>(command, STDERR_FILENO); });
    std::future<void> started = start.get_future();
    parent_ = std::thread([task = std::move(start), dismissed = dismissal_.get_future()]() mutable {
        task();
        dismissed.wait();
    });
    try {
        started.get();
    } catch (...) {
        dismissal_.set_value();
        parent_.join();
        throw;
    }
}

OracleProcess::~OracleProcess() {
    child_->stop();
    dismissal_.set_value();
    parent_.join();
}

void OracleProcess::send(std::span<const std::byte> data) { send_all(socket_.get(), data); }

bool OracleProcess::receive(std::span<std::byte> data) { return receive_all(socket_.get(), data) == Transfer::done; }

Ending OracleProcess::ending() {
    // Its socket closes a moment before it can be waited for.
    constexpr double patience_seconds = 5;
    child_->wait_for(patience_seconds);
    return child_->stop();
}

}  // namespace kgrade
