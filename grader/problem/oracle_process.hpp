#pragma once

#include <cstddef>
#include <filesystem>
#include <future>
#include <memory>
#include <span>
#include <thread>

#include "sandbox/child.hpp"
#include "system/descriptor.hpp"

namespace kgrade {

/// A running oracle program, and the socket to it. It may pass from thread to thread. What it prints goes to kgrade's
/// standard error.
class OracleProcess {
public:
    explicit OracleProcess(const std::filesystem::path& program);
    OracleProcess(const OracleProcess&) = delete;
    OracleProcess& operator=(const OracleProcess&) = delete;
    ~OracleProcess();

    /// If the process has ended, the next `receive` tells.
    void send(std::span<const std::byte> data);
    /// False if the process ends first.
    [[nodiscard]] bool receive(std::span<std::byte> data);
    /// For after `receive` has failed.
    Ending ending();

private:
    Descriptor socket_;
    std::unique_ptr<Child> child_;
    /// A Child dies with the thread that made it, so this thread makes it, and then only waits to be dismissed.
    std::thread parent_;
    std::promise<void> dismissal_;
};

}  // namespace kgrade
