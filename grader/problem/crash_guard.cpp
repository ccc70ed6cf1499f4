#include "problem/crash_guard.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <mutex>

#include "system/error.hpp"

namespace kgrade {
namespace {

thread_local sigjmp_buf* way_back = nullptr;
thread_local Crash last_crash;
struct sigaction earlier_segv {};
struct sigaction earlier_fpe {};

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
    if (way_back == nullptr) {
        // Not the oracle's: the instruction runs again, and faults under the earlier handler.
        sigaction(signal, signal == SIGSEGV ? &earlier_segv : &earlier_fpe, nullptr);
        return;
    }
    last_crash = {signal, info->si_addr};
    siglongjmp(*way_back, 1);
}

/// Each time, since whoever had the signals before may have taken them back.
void install_handlers() {
    static std::mutex guard;
    const std::lock_guard lock(guard);
    struct sigaction action {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO;
    for (const int signal : {SIGSEGV, SIGFPE}) {
        struct sigaction earlier {};
        sigaction(signal, &action, &earlier);
        if (earlier.sa_sigaction != on_crash) (signal == SIGSEGV ? earlier_segv : earlier_fpe) = earlier;
    }
}

}  // namespace

FencedMemory::FencedMemory(std::size_t bytes, std::size_t fence_bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t usable = (bytes + page - 1) / page * page;
    length_ = usable + fence_bytes + page;
    void* const start = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw_system_error("cannot reserve memory for the oracle");
    if (mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, length_);
        throw MachineError("there is too little memory for the oracle's output");
    }
    start_ = static_cast<char*>(start);
    fence_ = start_ + usable;
    data_ = fence_ - bytes;
}

FencedMemory::~FencedMemory() { munmap(start_, length_); }

Crash run_catching_crashes(const std::function<void()>& work) {
    install_handlers();
    struct Disarm {
        ~Disarm() { way_back = nullptr; }
    } const disarm;
    sigjmp_buf here;
    if (sigsetjmp(here, 1) != 0) return last_crash;
    way_back = &here;
    work();
    return {};
}

}  // namespace kgrade
