// Holds staff's code to its limits, and tells kgrade where it was when it went wrong.
#pragma once

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <exception>

#include "problem/oracle_program/held_array.hpp"

namespace kgrade::oracle_program {

inline double seconds_on(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

/// For a signal handler, so it allocates nothing.
inline std::uint64_t resident_bytes() {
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

/// It lives while staff's code runs. The clock is the processor's, so a busy machine stops nothing, and it starts again
/// whenever the code has got further, so only a loop that leads nowhere is stopped.
class Watch {
public:
    /// `range` is where an oracle stores the range that it is asked for.
    Watch(const Request& request, const std::deque<HeldArray>& arrays, const FencedMemory* range = nullptr)
        : request_(request), arrays_(arrays), range_(range) {
        current = this;
    }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { current = nullptr; }

    void note_finished_call() { finished_calls_ = finished_calls_ + 1; }
    [[nodiscard]] double seconds() const { return seconds_on(CLOCK_MONOTONIC) - start_; }

    static void install() {
        // A stack of their own, for code that has overflowed its.
        static char stack[1 << 16];
        const stack_t spare{.ss_sp = stack, .ss_flags = 0, .ss_size = sizeof stack};
        sigaltstack(&spare, nullptr);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
            handle(fault, on_fault, SA_RESETHAND);
        }
        handle(SIGPROF, on_tick, SA_RESTART);
        handle(wake_signal, on_waking, 0);
        std::set_terminate(on_uncaught_exception);
        std::atexit([] { report_fault({.outcome = Outcome::ending}); });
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

    static void on_fault(int number, siginfo_t* fault, void* /*context*/) {
        const Watch* watch = current;
        if (number == SIGSEGV && watch != nullptr) watch->check_fences(fault->si_addr);
        report_fault({.outcome = Outcome::ending});
        raise(number);  // It has its usual effect again, once this returns.
    }

    static void on_tick(int /*number*/, siginfo_t* /*tick*/, void* /*context*/) {
        const int earlier_errno = errno;
        Watch* watch = current;
        if (watch != nullptr) {
            watch->check_limits();
            watch->report_share_when_due();
        }
        errno = earlier_errno;
    }

    static void on_waking(int /*number*/, siginfo_t* /*waking*/, void* /*context*/) {
        give_up({.outcome = Outcome::asleep});
    }

    /// Nothing has been unwound yet, so the frames still lead to the throw.
    [[noreturn]] static void on_uncaught_exception() {
        if (!std::current_exception()) std::abort();
        try {
            throw;
        } catch (const std::bad_alloc&) {
            give_up({.outcome = Outcome::out_of_memory});
        } catch (const std::exception& error) {
            give_up({.outcome = Outcome::threw}, error.what());
        } catch (...) {
            give_up({.outcome = Outcome::threw}, "it is no std::exception");
        }
    }

    void check_fences(const void* address) const {
        if (range_ != nullptr && range_->in_fence(address)) give_up({.outcome = Outcome::stored_outside});
        for (const HeldArray& array : arrays_) {
            if (array.memory() == nullptr || !array.memory()->in_fence(address)) continue;
            give_up({.outcome = Outcome::past_the_end, .source = array.place()});
        }
    }

    [[nodiscard]] std::size_t progress() const {
        if (range_ != nullptr) return finished_calls_ + range_->count_stored();
        std::size_t stored = 0;
        if (request_.task == Task::one_pass) {
            for (const HeldArray& array : arrays_) stored += array.memory()->count_stored();
        }
        return stored;
    }

    [[nodiscard]] double share_done() const {
        if (request_.index_count > 0) {
            return static_cast<double>(finished_calls_) / static_cast<double>(request_.index_count);
        }
        const HeldArray& output = arrays_[request_.output];
        // An in/out array is full from the start, and so shows nothing.
        if (range_ == nullptr && !output.starts_as_zeros()) return 0;
        const FencedMemory& stored = range_ != nullptr ? *range_ : *output.memory();
        return static_cast<double>(stored.count_stored()) / static_cast<double>(stored.count());
    }

    void report_share_when_due() {
        const double now = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        const double between = request_.seconds_between_reports;
        if (between == 0 || arrays_.empty() || now - last_report_ < between) return;
        const Reply reply{.outcome = Outcome::working, .share = share_done()};
        send_bytes(&reply, sizeof reply);
        last_report_ = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    }

    void check_limits() {
        if (resident_bytes() > request_.memory_bytes) give_up({.outcome = Outcome::out_of_memory});
        const double now = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        if (now - last_progress_ < request_.stalled_seconds) return;
        const std::size_t progress_now = progress();
        if (progress_now <= most_progress_) give_up({.outcome = Outcome::stalled});
        most_progress_ = progress_now;
        last_progress_ = now;
    }

    static inline std::atomic<Watch*> current = nullptr;

    const Request& request_;
    const std::deque<HeldArray>& arrays_;
    const FencedMemory* range_;
    volatile std::size_t finished_calls_ = 0;
    std::size_t most_progress_ = range_ == nullptr ? progress() : 0;
    double last_progress_ = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    double last_report_ = last_progress_;
    double start_ = seconds_on(CLOCK_MONOTONIC);
};

}  // namespace kgrade::oracle_program
