#include "problem/oracle_process.hpp"

#include <unistd.h>

namespace kgrade {
namespace {

/// The instructor's code is trusted, so it has kgrade's environment and working directory, and no confinement.
Command oracle_command(const std::filesystem::path& program, int socket) {
    return {
        .arguments = {program.string()},
        .environment = whole_environment(),
        .folder = ".",
        .descriptors = {socket},
    };
}

}  // namespace

OracleProcess::OracleProcess(const std::filesystem::path& program)
    : child_(oracle_command(program, socket_.theirs.get()), STDERR_FILENO) {
    socket_.theirs = Descriptor();
}

void OracleProcess::send(std::span<const std::byte> data) { send_all(socket_.ours.get(), data); }

bool OracleProcess::receive(std::span<std::byte> data) {
    return receive_all(socket_.ours.get(), data) == Transfer::done;
}

Ending OracleProcess::ending() {
    // Its socket closes a moment before it can be waited for.
    constexpr double patience_seconds = 5;
    child_.get().wait_for(patience_seconds);
    return child_.get().stop();
}

}  // namespace kgrade
