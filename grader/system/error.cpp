#include "system/error.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace kgrade {
namespace {

std::atomic<int> pending_signal{0};

void note_signal(int signal) { pending_signal = signal; }

}  // namespace

void throw_system_error(const std::string& action) {
    throw MachineError(action + ": " + std::generic_category().message(errno));
}

void catch_interrupts() {
    struct sigaction action {};
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction inherited {};
        sigaction(signal, nullptr, &inherited);
        const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
        if (!under_nohup) sigaction(signal, &action, nullptr);
    }
}

void throw_if_interrupted() {
    const int signal = pending_signal;
    if (signal != 0) throw Interrupted{signal};
}

}  // namespace kgrade
