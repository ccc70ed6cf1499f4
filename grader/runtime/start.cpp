// The program's real `main`: the linker's --wrap=main puts it in place of any that the student left in.
#include <execinfo.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>
#include <vector>

#include "runtime/link.hpp"

/// Generated from the spec. Each element points at one argument's value.
extern "C" void kgrade_call(void* const* arguments);
extern "C" char __executable_start, etext;

namespace kgrade::runtime {
namespace {

/// The arguments of the running call. They are read-only, so that writing to a host input shows.
char* argument_bytes = nullptr;
std::uint64_t argument_size = 0;

/// The innermost frame in this program, which passes over the C library's when memcpy faults or abort is called.
__attribute__((noinline)) std::uint64_t faulting_site(int own_frames) {
    void* frames[48];
    const int depth = backtrace(frames, 48);
    for (int i = own_frames; i < depth; ++i) {
        const std::uint64_t address = address_of(frames[i]);
        if (address < address_of(&__executable_start) || address >= address_of(&etext)) continue;
        return i == own_frames ? address : address - 1;
    }
    return 0;
}

void report_signal(int signal, siginfo_t* info, void* /*context*/) {
    // This function, faulting_site and the kernel's return stub come first.
    if (current_site == 0) current_site = faulting_site(3);
    const std::uint64_t address = address_of(info->si_addr);
    const bool in_arguments = signal == SIGSEGV && address - address_of(argument_bytes) < argument_size;
    report(in_arguments ? wire::HostFault::host_input_written : wire::HostFault::signal, signal, address);
    _exit(1);
}

/// Runs before the student's static initialisers. It only improves findings: nothing's safety rests on it.
__attribute__((constructor(101))) void prepare() {
    static char signal_stack[1 << 16];
    setvbuf(stdout, nullptr, _IONBF, 0);
    void* first_use[1];
    backtrace(first_use, 1);
    const stack_t stack{signal_stack, 0, sizeof signal_stack};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = report_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigaction(signal, &action, nullptr);
    std::set_new_handler([] { report(wire::HostFault::host_memory); });
}

void receive_arguments() {
    KGRADE_API_CALL;
    if (argument_bytes != nullptr) munmap(argument_bytes, argument_size);
    argument_size = ask(wire::Call::next).payload_bytes;
    argument_bytes =
        static_cast<char*>(mmap(nullptr, argument_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    receive_bytes(argument_bytes, argument_size);
    mprotect(argument_bytes, argument_size, PROT_READ);
}

void call_solve() {
    std::vector<void*> starts;
    std::vector<bool> by_pointer;
    for (std::uint64_t at = 0; at < argument_size;) {
        wire::Value value{};
        std::memcpy(&value, argument_bytes + at, sizeof value);
        starts.push_back(argument_bytes + at + sizeof value);
        by_pointer.push_back(value.by_pointer != 0);
        at += sizeof value + value.bytes;
    }
    std::vector<void*> arguments = starts;
    for (std::size_t i = 0; i < starts.size(); ++i) {
        if (by_pointer[i]) arguments[i] = &starts[i];
    }
    last_error = cudaSuccess;
    kgrade_call(arguments.data());
}

}  // namespace
}  // namespace kgrade::runtime

extern "C" int __wrap_main() {
    while (true) {
        kgrade::runtime::receive_arguments();
        kgrade::runtime::call_solve();
    }
}

/// The build points every CUDA call that this runtime lacks here, so that the cases which avoid it are still judged.
extern "C" void kgrade_unsupported_call() {
    KGRADE_API_CALL;
    kgrade::runtime::report(kgrade::wire::HostFault::unsupported_call);
}
