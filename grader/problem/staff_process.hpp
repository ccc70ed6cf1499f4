#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "sandbox/lasting_child.hpp"
#include "system/descriptor.hpp"

namespace kgrade {

/// A running oracle, generator or checker, and the socket to it. It may pass from thread to thread. What it prints goes
/// to kgrade's standard error.
class StaffProcess {
public:
    /// `role` is "oracle", for messages.
    StaffProcess(const std::filesystem::path& program, std::string role);

    /// If the process has ended, the next `receive` tells.
    void send(std::span<const std::byte> data);
    /// False if the process ends first. One that sleeps for `asleep_seconds` is asked to report that. Throws a
    /// MachineError if it sleeps on.
    [[nodiscard]] bool receive(std::span<std::byte> data, double asleep_seconds);
    /// For after `receive` has failed, or the process has said that it ends. Throws a MachineError if it was killed
    /// from outside.
    Ending ending();

private:
    std::string role_;
    DescriptorPair socket_ = make_socket_pair();
    LastingChild child_;
};

}  // namespace kgrade
