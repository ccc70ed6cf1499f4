// Host code's touches of closed pages. A fault tells the worker of one touch, and opens a whole chunk. Where a kernel
// is still using other bytes of that chunk, the processor takes a single step and the chunk closes again.
#include <ucontext.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

namespace kgrade::runtime {
namespace {

struct sigaction earlier_fault_action;
struct sigaction earlier_trap_action;

/// For the whole program, since each takes as long as some thousands of plain accesses.
int steps_left = 10'000;

/// What to close again after the instruction at hand.
struct Step {
    static constexpr int most_chunks = 8;

    struct Opened {
        std::uint64_t address;
        Access before;
    };

    Opened opened[most_chunks];
    int count;
};

thread_local Step step{};
thread_local std::uint64_t latest_fault = 0;

/// False on a processor that lets no program step itself.
bool set_stepping([[maybe_unused]] void* context, [[maybe_unused]] bool on) {
#ifdef __x86_64__
    constexpr greg_t trap_flag = 0x100;
    greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
    flags = on ? flags | trap_flag : flags & ~trap_flag;
    return true;
#else
    return false;
#endif
}

/// Not every system says whether a fault is of a write. One that repeats on a page that can be read is.
void open_for_touch(Mirror& mirror, std::uint64_t address, void* context, bool may_step) {
    const Access before = mirror.access_at(address);
    const bool repeats = std::exchange(latest_fault, address) == address;
    if (before == Access::write || (before == Access::read && !repeats)) return;
    const bool contested = mirror.open(address, 1, before == Access::none ? Access::read : Access::write);
    if (!contested || !may_step || steps_left == 0 || step.count == Step::most_chunks) return;
    if (!set_stepping(context, true)) return;
    --steps_left;
    step.opened[step.count] = {address, before};
    ++step.count;
}

void on_page_fault(int /*signal*/, siginfo_t* info, void* context) {
    const int program_errno = errno;
    const bool in_own_code = current_site == 0;
    const ApiCall api_call(pointer_to(faulting_site() + 1));
    const std::uint64_t address = address_of(info->si_addr);
    Mirror* mirror = mirror_at(info->si_addr);
    if (mirror != nullptr && mirror->guards(address)) {
        open_for_touch(*mirror, address, context, in_own_code);
    } else if (is_near_mirror(address)) {
        report(wire::HostFault::outside_managed_memory);
    } else {
        sigaction(SIGSEGV, &earlier_fault_action, nullptr);  // The instruction faults again.
    }
    errno = program_errno;
}

void on_step(int signal, siginfo_t* /*info*/, void* context) {
    if (step.count == 0) {
        sigaction(signal, &earlier_trap_action, nullptr);
        raise(signal);
        return;
    }
    KGRADE_API_CALL;
    set_stepping(context, false);
    while (step.count > 0) {
        --step.count;
        const Step::Opened opened = step.opened[step.count];
        if (Mirror* mirror = mirror_at(pointer_to(opened.address))) mirror->narrow(opened.address, opened.before);
    }
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& earlier) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaction(signal, &action, &earlier);
}

}  // namespace

void serve_page_faults() {
    device_limits();  // A handler must not be the first to ask.
    handle(SIGSEGV, on_page_fault, earlier_fault_action);
    handle(SIGTRAP, on_step, earlier_trap_action);
}

}  // namespace kgrade::runtime
