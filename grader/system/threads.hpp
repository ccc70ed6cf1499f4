#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace kgrade {

/// Threads that fail together: the first exception, `Interrupted` too, comes out of `join`.
class ThreadGroup {
public:
    /// `on_failure` must make the other threads end.
    explicit ThreadGroup(std::function<void()> on_failure);
    ~ThreadGroup();

    void start(std::function<void()> work);
    /// The calling thread takes part, and a failure of its own counts like any other's.
    void run_here(const std::function<void()>& work);
    void join();

private:
    void fail();

    std::function<void()> on_failure_;
    std::atomic<bool> failed_{false};
    std::exception_ptr failure_;
    std::vector<std::jthread> threads_;
};

/// A queue that makes those who fill it wait for those who empty it.
template <class Item>
class BoundedQueue {
public:
    explicit BoundedQueue(std::size_t capacity) : capacity_(capacity) {}

    /// Drops the item if the queue is closed.
    void put(Item item) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || items_.size() < capacity_; });
        if (!closed_) items_.push_back(std::move(item));
        changed_.notify_all();
    }

    /// Empty once the queue is closed and has run out.
    std::optional<Item> take() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return closed_ || !items_.empty(); });
        if (items_.empty()) return std::nullopt;
        std::optional<Item> item = std::move(items_.front());
        items_.pop_front();
        changed_.notify_all();
        return item;
    }

    void close() {
        const std::lock_guard lock(mutex_);
        closed_ = true;
        changed_.notify_all();
    }

private:
    std::size_t capacity_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Item> items_;
    bool closed_ = false;
};

}  // namespace kgrade
