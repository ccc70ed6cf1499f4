#include "problem/staff_process.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "problem/oracle_program/messages.hpp"
#include "sandbox/limits.hpp"
#include "system/activity.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// The instructor's code is trusted, so it has kgrade's environment and working directory, and no confinement.
Command staff_command(const std::filesystem::path& program, int socket) {
    return {
        .arguments = {program.string()},
        .environment = whole_environment(),
        .folder = ".",
        .descriptors = {socket},
    };
}

}  // namespace

StaffProcess::StaffProcess(const std::filesystem::path& program, std::string role)
    : role_(std::move(role)), child_(staff_command(program, socket_.theirs.get()), STDERR_FILENO) {
    socket_.theirs = Descriptor();
}

void StaffProcess::send(std::span<const std::byte> data) { send_all(socket_.ours.get(), data); }

bool StaffProcess::receive(std::span<std::byte> data, double asleep_seconds) {
    // The program keeps the limit on processor time itself.
    constexpr double seconds_to_report = 5;
    OwnTime time(child_.get().id());
    bool was_woken = false;
    while (time.asleep_seconds() < asleep_seconds + seconds_to_report) {
        const Transfer state = receive_until(socket_.ours.get(), data, deadline_in(1e-3 * milliseconds_between_looks));
        if (state != Transfer::late) return state == Transfer::done;
        time.look();
        if (was_woken || time.asleep_seconds() < asleep_seconds) continue;
        kill(child_.get().id(), oracle_program::wake_signal);
        was_woken = true;
    }
    throw MachineError(
        fmt::format("the assignment's {} sleeps or waits for {} s, and gives no answer", role_, asleep_seconds));
}

Ending StaffProcess::ending() {
    // Its socket closes a moment before it can be waited for.
    constexpr double patience_seconds = 5;
    const std::optional<Ending> ending = child_.get().wait_for(patience_seconds);
    if (ending && ending->came_from_outside()) {
        throw MachineError(fmt::format("the assignment's {} {}", role_, why_killed(*ending)));
    }
    return child_.get().stop();
}

}  // namespace kgrade
