#include "system/parallel.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "system/error.hpp"
#include "system/threads.hpp"

namespace kgrade {
namespace {

/// Which items are started, finished and collected.
class Schedule {
public:
    explicit Schedule(const ParallelWork& job)
        : most_ahead_(std::max<std::size_t>(job.most_ahead, 1)), finished_(job.count) {}

    /// Waits until another may start. Empty if there is no more to do.
    std::optional<std::size_t> start_next() {
        std::unique_lock lock(mutex_);
        const auto over = [&] { return cancelled_ || started_ == finished_.size(); };
        changed_.wait(lock, [&] { return over() || started_ - collected_ < most_ahead_; });
        if (over()) return std::nullopt;
        return started_++;
    }

    void finish(std::size_t item) {
        const std::lock_guard lock(mutex_);
        finished_[item] = true;
        changed_.notify_all();
    }

    /// Waits for the next in order to finish. Empty if there is no more to come.
    std::optional<std::size_t> collect_next() {
        std::unique_lock lock(mutex_);
        const auto over = [&] { return cancelled_ || collected_ == finished_.size(); };
        changed_.wait(lock, [&] { return over() || finished_[collected_]; });
        if (over()) return std::nullopt;
        changed_.notify_all();
        return collected_++;
    }

    void cancel() {
        const std::lock_guard lock(mutex_);
        cancelled_ = true;
        changed_.notify_all();
    }

private:
    std::size_t most_ahead_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<bool> finished_;
    std::size_t started_ = 0;
    std::size_t collected_ = 0;
    bool cancelled_ = false;
};

}  // namespace

void run_in_parallel(const ParallelWork& job) {
    Schedule schedule(job);
    const auto work = [&] {
        while (const auto item = schedule.start_next()) {
            throw_if_interrupted();
            job.work(*item);
            schedule.finish(*item);
        }
    };
    const auto collect = [&] {
        while (const auto item = schedule.collect_next()) {
            if (job.then) job.then(*item);
        }
    };
    ThreadGroup pool([&] { schedule.cancel(); });
    const std::size_t threads = std::min(std::max<std::size_t>(job.threads, 1), job.count);
    for (std::size_t thread = 0; thread < threads; ++thread) pool.start(work);
    pool.run_here(collect);
    pool.join();
}

}  // namespace kgrade
