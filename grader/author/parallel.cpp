#include "author/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <vector>

#include "system/error.hpp"

namespace kgrade {
namespace {

/// Those that this process may use, which in a cluster's job are not all of the machine's.
std::size_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work,
                          const std::function<void(std::size_t)>& done) {
    std::mutex guard;
    std::vector<bool> finished(count);
    std::size_t started = 0;
    std::size_t reported = 0;
    std::exception_ptr failure;
    const auto serve = [&] {
        std::unique_lock lock(guard);
        try {
            while (started < count && !failure) {
                const std::size_t number = started++;
                lock.unlock();
                throw_if_interrupted();
                work(number);
                lock.lock();
                finished[number] = true;
                while (reported < count && finished[reported]) done(reported++);
            }
        } catch (...) {
            if (!lock.owns_lock()) lock.lock();
            if (!failure) failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> threads(std::min(count, usable_cores()));
        for (std::jthread& thread : threads) thread = std::jthread(serve);
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace kgrade
