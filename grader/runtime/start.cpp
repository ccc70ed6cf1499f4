// The program's real `main`: the linker's --wrap=main puts it in place of the student's.
#include <execinfo.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <new>
#include <vector>

#include "runtime/link.hpp"
#include "runtime/mirrors.hpp"

// The build generates one of these two.
/// Calls `solve`. Each element points at one argument's value.
extern "C" __attribute__((weak)) void kgrade_call(void* const* arguments);
/// Calls the student's `main`.
extern "C" __attribute__((weak)) int kgrade_main(int count, char** words, char** environment);

// The linker puts these round the program's own code.
extern "C" char __executable_start;
extern "C" char etext;

namespace kgrade::runtime {
namespace {

struct HostArgument {
    HostArray array;
    std::uint64_t place;
    bool is_output;
};

// The arguments of the running call.
std::list<HostArgument> host_arguments;
char* argument_bytes = nullptr;
std::uint64_t argument_size = 0;

bool is_in_program(std::uint64_t address) {
    return address >= address_of(&__executable_start) && address < address_of(&etext);
}

void report_signal(int signal, siginfo_t* info, void* /*context*/) {
    if (current_site == 0) current_site = faulting_site();
    wire::ReportFault request{};
    request.fault = wire::HostFault::signal;
    request.signal = signal;
    request.address = address_of(info->si_addr);
    if (signal == SIGSEGV && is_in_host_input(request.address)) request.fault = wire::HostFault::host_input_written;
    ask(request);
    _exit(1);
}

void catch_signals() {
    // The first backtrace loads a library, which a signal handler cannot safely do.
    void* frame = nullptr;
    backtrace(&frame, 1);

    // The handler has a stack of its own, since the fault may be that the program's is full.
    static char signal_stack[1 << 16];
    stack_t stack{};
    stack.ss_sp = signal_stack;
    stack.ss_size = sizeof signal_stack;
    sigaltstack(&stack, nullptr);

    struct sigaction action {};
    action.sa_sigaction = report_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigaction(signal, &action, nullptr);
}

/// Runs before the student's static initialisers. It only improves findings: nothing's safety rests on it.
__attribute__((constructor(101))) void prepare() {
    setvbuf(stdout, nullptr, _IONBF, 0);
    catch_signals();
    std::set_new_handler([] { report(wire::HostFault::host_memory); });
}

void receive_arguments() {
    KGRADE_API_CALL;
    if (argument_bytes != nullptr) munmap(argument_bytes, argument_size);
    argument_size = ask(wire::AwaitArguments{}).payload_bytes;
    if (argument_size == 0) return;
    void* pages = mmap(nullptr, argument_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    argument_bytes = static_cast<char*>(pages);
    receive_bytes(argument_bytes, argument_size);
}

/// Host code may have passed over a failed malloc or pthread_create, and its wrong output is then perhaps the machine's
/// doing.
void report_refused_request() {
    if (errno != ENOMEM && errno != EAGAIN) return;
    KGRADE_API_CALL;
    report(wire::HostFault::request_refused);
}

/// Returns where its pointer lies. An input is read-only, so that writing to it shows.
void* import_host_argument(std::uint64_t place, wire::Passing passing) {
    KGRADE_API_CALL;
    HostArgument& argument = host_arguments.emplace_back();
    argument = {import_array({place, wire::ImportedAs::declared, 1}), place, passing == wire::Passing::host_output};
    const bool is_readable = !is_withheld(argument.array.start);
    if (!argument.is_output && is_readable) mprotect(argument.array.start, argument.array.page_bytes, PROT_READ);
    return &argument.array.start;
}

void return_host_arguments() {
    KGRADE_API_CALL;
    for (const HostArgument& argument : host_arguments) {
        const HostArray& array = argument.array;
        mprotect(array.start, array.page_bytes, PROT_READ | PROT_WRITE);
        if (argument.is_output) hand_in(argument.place, array.start, array.bytes);
        remove_registrations(array.start, array.bytes);
        std::free(array.start);
    }
    host_arguments.clear();
}

void call_solve() {
    std::vector<void*> arguments;
    for (std::uint64_t at = 0; at < argument_size;) {
        wire::Argument header{};
        std::memcpy(&header, argument_bytes + at, sizeof header);
        at += sizeof header;
        const bool is_value = header.passing == wire::Passing::value;
        arguments.push_back(is_value ? argument_bytes + at : import_host_argument(arguments.size(), header.passing));
        at += header.bytes;
    }
    last_error = cudaSuccess;
    errno = 0;
    kgrade_call(arguments.data());
    report_refused_request();
    return_host_arguments();
}

}  // namespace

bool is_in_host_input(std::uint64_t address) {
    return std::any_of(host_arguments.begin(), host_arguments.end(), [&](const HostArgument& argument) {
        return !argument.is_output && address - address_of(argument.array.start) < argument.array.page_bytes;
    });
}

__attribute__((noinline)) std::uint64_t faulting_site() {
    constexpr int most_frames = 48;
    constexpr int own_frames = 3;  // This function, the handler and the kernel's return stub.
    void* frames[most_frames];
    const int depth = backtrace(frames, most_frames);
    for (int frame = own_frames; frame < depth; ++frame) {
        const std::uint64_t address = address_of(frames[frame]);
        if (!is_in_program(address)) continue;
        // The first is the faulting instruction. The others are return addresses, just past their calls.
        return frame == own_frames ? address : address - 1;
    }
    return 0;
}

}  // namespace kgrade::runtime

extern "C" int __wrap_main(int count, char** words, char** environment) {
    using namespace kgrade::runtime;
    if (kgrade_main != nullptr) {
        receive_arguments();
        std::atexit(report_refused_request);
        errno = 0;
        return kgrade_main(count, words, environment);
    }
    while (true) {
        receive_arguments();
        call_solve();
    }
}

/// The build points every CUDA call that this runtime lacks here, so that the cases which avoid it are still judged.
extern "C" void kgrade_unsupported_call() {
    KGRADE_API_CALL;
    kgrade::runtime::report(kgrade::wire::HostFault::unsupported_call);
}
