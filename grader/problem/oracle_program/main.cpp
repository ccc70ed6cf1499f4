// The process round an instructor's oracle. It answers kgrade's requests until the socket closes. It is compiled on the
// user's machine, and linked with each oracle.
//
// It turns slips into messages, and is no defence against malice. It reports the faults that only it can tell apart;
// the others simply end it, and kgrade reads how.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <new>
#include <optional>
#include <vector>

#include "problem/oracle_program/messages.hpp"
#include "problem/oracle_program/prelude.hpp"

namespace kgrade::oracle_program {
namespace {

void receive_bytes(void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t got = recv(socket_descriptor, static_cast<char*>(data) + done, bytes - done, 0);
        if (got <= 0) _exit(0);
        done += got;
    }
}

void send_bytes(const void* data, std::size_t bytes) {
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t sent = send(socket_descriptor, static_cast<const char*>(data) + done, bytes - done, 0);
        if (sent <= 0) _exit(0);
        done += sent;
    }
}

[[noreturn]] void give_up(Outcome outcome) {
    const Reply reply{.outcome = outcome};
    send_bytes(&reply, sizeof reply);
    _exit(1);
}

double seconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// Keeps the last group that was made, since sums mostly walk along a row.
struct Input : kgrade_source {
    std::vector<char> bytes;
    Recipe recipe;
    long held_group = -1;
    ValueGroup held_values{};
};

const void* make_group(kgrade_source* source, long group) {
    auto& input = *static_cast<Input*>(source);
    if (input.held_group != group) input.held_values = value_group(input.recipe, group);
    input.held_group = group;
    return &input.held_values;
}

void receive_input(Input& input) {
    Source source;
    receive_bytes(&source, sizeof source);
    input.bytes.resize(source.bytes);
    receive_bytes(input.bytes.data(), source.bytes);
    input.data = source.bytes == 0 ? nullptr : input.bytes.data();
    input.make_group = make_group;
    input.count = static_cast<long>(source.count);
    input.overrun = false;
    input.recipe = source.recipe;
}

/// Zeroed elements that end at a stretch of addresses which fault. Storing from element `first` on, and not from the
/// start, is the commonest slip, and it lands there.
class FencedOutput {
public:
    FencedOutput(std::size_t count, std::size_t fence_count, std::size_t element_bytes)
        : count_(count), element_bytes_(element_bytes) {
        const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
        const std::size_t bytes = count * element_bytes;
        const std::size_t usable = (bytes + page - 1) / page * page;
        length_ = usable + fence_count * element_bytes + page;
        void* const start = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
        start_ = static_cast<char*>(start);
        fence_ = start_ + usable;
        data_ = fence_ - bytes;
        std::fill(data_, fence_, 0);  // Keeps the page faults off the clock.
    }
    FencedOutput(const FencedOutput&) = delete;
    FencedOutput& operator=(const FencedOutput&) = delete;
    ~FencedOutput() { munmap(start_, length_); }

    [[nodiscard]] void* data() const { return data_; }
    [[nodiscard]] bool in_fence(const void* address) const { return address >= fence_ && address < start_ + length_; }

    /// How many elements are no longer zero.
    [[nodiscard]] std::size_t count_stored() const {
        std::size_t stored = 0;
        for (std::size_t i = 0; i < count_; ++i) {
            const char* element = data_ + i * element_bytes_;
            if (std::any_of(element, element + element_bytes_, [](char byte) { return byte != 0; })) ++stored;
        }
        return stored;
    }

private:
    std::size_t count_;
    std::size_t element_bytes_;
    std::size_t length_ = 0;
    char* start_ = nullptr;
    char* data_ = nullptr;
    char* fence_ = nullptr;
};

/// For a signal handler, so it allocates nothing.
std::uint64_t resident_bytes() {
    char text[128] = {};
    const int file = open("/proc/self/statm", O_RDONLY);
    const bool known = pread(file, text, sizeof text - 1, 0) > 0;
    close(file);
    if (!known) return 0;
    // The second field is the resident pages.
    char* second_field = nullptr;
    std::strtoull(text, &second_field, 10);
    return std::strtoull(second_field, nullptr, 10) * sysconf(_SC_PAGESIZE);
}

/// Holds the oracle to its limits while it runs. The clock is the processor's, so a busy machine stops nothing, and it
/// starts again whenever the oracle has got further, so only a loop that leads nowhere is stopped.
class Watch {
public:
    Watch(const Request& request, const FencedOutput& output)
        : request_(request), output_(output), last_progress_(seconds_on(CLOCK_PROCESS_CPUTIME_ID)) {
        current = this;
    }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { current = nullptr; }

    void note_finished_call() { finished_calls_ = finished_calls_ + 1; }

    static void install() {
        // A stack of their own, for an oracle that has overflowed its.
        static char stack[1 << 16];
        const stack_t spare{.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof stack};
        sigaltstack(&spare, nullptr);
        handle(SIGSEGV, on_bad_address, SA_RESETHAND);
        handle(SIGPROF, on_tick, SA_RESTART);
        constexpr timeval tick{.tv_sec = 0, .tv_usec = 50'000};
        const itimerval ticking{.it_interval = tick, .it_value = tick};
        setitimer(ITIMER_PROF, &ticking, nullptr);
    }

private:
    static void handle(int number, void (*handler)(int, siginfo_t*, void*), unsigned flags) {
        struct sigaction action {};
        action.sa_sigaction = handler;
        action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | flags);
        sigaction(number, &action, nullptr);
    }

    /// If this returns, the instruction faults again, and that ends the process.
    static void on_bad_address(int /*number*/, siginfo_t* fault, void* /*context*/) {
        const Watch* watch = current;
        if (watch != nullptr && watch->output_.in_fence(fault->si_addr)) give_up(Outcome::stored_outside);
    }

    static void on_tick(int /*number*/, siginfo_t* /*tick*/, void* /*context*/) {
        const int oracles_errno = errno;
        Watch* watch = current;
        if (watch != nullptr) watch->check_limits();
        errno = oracles_errno;
    }

    void check_limits() {
        if (resident_bytes() > request_.memory_bytes) give_up(Outcome::out_of_memory);
        const double now = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        if (now - last_progress_ < request_.stalled_seconds) return;
        const std::size_t progress = finished_calls_ + output_.count_stored();
        if (progress <= most_progress_) give_up(Outcome::stalled);
        most_progress_ = progress;
        last_progress_ = now;
    }

    static inline std::atomic<Watch*> current = nullptr;

    const Request& request_;
    const FencedOutput& output_;
    double last_progress_;
    std::size_t most_progress_ = 0;
    volatile std::size_t finished_calls_ = 0;
};

/// The request is left on the socket.
Request next_request() {
    Request request;
    if (recv(socket_descriptor, &request, sizeof request, MSG_PEEK | MSG_WAITALL) <= 0) _exit(0);
    return request;
}

/// The oracle's globals are made before `main`. This holds that work to the first request's limits.
struct GlobalsWatch {
    Request request = next_request();
    FencedOutput no_output{0, 0, sizeof(float)};
    Watch watch{request, no_output};
};

constinit std::optional<GlobalsWatch> globals_watch;

/// 101 is the earliest place that a program may ask for.
[[gnu::constructor(101)]] void prepare_process() {
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // What it prints just before a crash is not lost.
    Watch::install();
    globals_watch.emplace();
}

struct Answer {
    std::vector<double> values;
    double seconds = 0;
};

template <class Real>
Answer every_element(const Request& request, kgrade_source* const* sources) {
    const FencedOutput output(request.output_count, request.output_count, sizeof(Real));
    auto* const stored = static_cast<Real*>(output.data());
    Answer answer;
    {
        Watch watch(request, output);
        const double start = seconds_on(CLOCK_MONOTONIC);
        kgrade_oracle(request.output, sources, stored, 0, static_cast<long>(request.output_count));
        answer.seconds = seconds_on(CLOCK_MONOTONIC) - start;
    }
    answer.values.assign(stored, stored + request.output_count);
    return answer;
}

template <class Real>
Answer chosen_elements(const Request& request, kgrade_source* const* sources, const std::vector<long>& indices) {
    const FencedOutput output(1, request.output_count, sizeof(Real));
    auto* const stored = static_cast<Real*>(output.data());
    Answer answer;
    Watch watch(request, output);
    const double start = seconds_on(CLOCK_MONOTONIC);
    for (const long index : indices) {
        *stored = 0;
        kgrade_oracle(request.output, sources, stored, index, index + 1);
        answer.values.push_back(*stored);
        watch.note_finished_call();
    }
    answer.seconds = seconds_on(CLOCK_MONOTONIC) - start;
    return answer;
}

template <class Real>
Answer evaluate(const Request& request, kgrade_source* const* sources, const std::vector<long>& indices) {
    if (indices.empty()) return every_element<Real>(request, sources);
    return chosen_elements<Real>(request, sources, indices);
}

void serve_request() {
    Request request;
    receive_bytes(&request, sizeof request);
    std::vector<Input> inputs(request.arguments);
    std::vector<kgrade_source*> sources;
    for (Input& input : inputs) {
        receive_input(input);
        sources.push_back(&input);
    }
    std::vector<long> indices(request.index_count);
    receive_bytes(indices.data(), indices.size() * sizeof(long));

    const auto evaluate_in_precision = request.in_float64 ? evaluate<double> : evaluate<float>;
    const Answer answer = evaluate_in_precision(request, sources.data(), indices);
    std::fflush(stdout);

    for (int argument = 0; argument < request.arguments; ++argument) {
        if (!inputs[argument].overrun) continue;
        const Reply reply{.outcome = Outcome::read_outside, .argument = argument};
        send_bytes(&reply, sizeof reply);
        return;
    }
    const Reply reply{.seconds = answer.seconds};
    send_bytes(&reply, sizeof reply);
    send_bytes(answer.values.data(), answer.values.size() * sizeof(double));
}

}  // namespace
}  // namespace kgrade::oracle_program

/// The linker's --wrap=main puts this in place of any `main` that is left in the oracle.
extern "C" int __wrap_main() {
    using namespace kgrade::oracle_program;
    globals_watch.reset();
    try {
        while (true) serve_request();
    } catch (const std::bad_alloc&) {
        give_up(Outcome::out_of_memory);
    }
}
