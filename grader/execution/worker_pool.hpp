// Making a GPU context takes longer than judging a submission. So a GPU worker that has met no fault is cleared and
// kept for the next one. The emulator's workers start quickly, and are never kept.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "execution/machine.hpp"

namespace kgrade {

/// Keeps at most one idle worker for each card. It serves many threads, and may serve the judges of one course.
class WorkerPool {
public:
    explicit WorkerPool(std::shared_ptr<Machine> machine = local_machine()) : machine_(std::move(machine)) {}

    [[nodiscard]] Machine& machine() const { return *machine_; }

    /// Ends the card's idle worker, so that the next lease gets a new one.
    void release(const Card& card);
    void release_all();

private:
    friend class WorkerLease;

    /// Null if the card has no idle worker.
    std::unique_ptr<WorkerSession> take(const Card& card);
    void keep(const Card& card, std::unique_ptr<WorkerSession> worker);

    std::shared_ptr<Machine> machine_;
    std::mutex mutex_;
    std::map<std::string, std::unique_ptr<WorkerSession>> idle_;  ///< By the card's UUID.
};

/// An open session, on one thread. Its worker goes back to the pool if every call returned with no error.
class WorkerLease {
public:
    WorkerLease(WorkerPool& pool, const SessionSetup& setup, const std::vector<const Program*>& programs);
    WorkerLease(const WorkerLease&) = delete;
    WorkerLease& operator=(const WorkerLease&) = delete;
    ~WorkerLease();

    Answer ask(const Order& order) { return worker_->ask(order); }
    CallResult call(const CallOrder& order);

    /// Whether the worker served an earlier lease.
    [[nodiscard]] bool worker_was_used() const { return worker_was_used_; }

private:
    WorkerPool& pool_;
    std::optional<Card> card_;
    std::unique_ptr<WorkerSession> worker_;
    bool worker_was_used_ = false;
    bool met_fault_ = false;
};

}  // namespace kgrade
