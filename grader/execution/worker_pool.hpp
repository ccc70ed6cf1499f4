// Making a GPU context takes longer than judging a submission. So a GPU worker that has met no fault is cleared and
// kept for the next one. The emulator's workers start quickly, and are never kept. Nor is one on a card in
// exclusive mode, where it would shut out whoever has the card's lock next.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "execution/machine.hpp"

namespace kgrade {

/// A card has one worker, and one more for each that has lent it out at the same time. It serves many threads, and may
/// serve the judges of one course.
class WorkerPool {
public:
    explicit WorkerPool(std::shared_ptr<Machine> machine = local_machine()) : machine_(std::move(machine)) {}

    [[nodiscard]] Machine& machine() const { return *machine_; }

    /// Ends the card's idle workers, so that the next lease gets a new one.
    void release(const Card& card);
    void release_all();

private:
    friend class WorkerLease;

    /// A card whose driver has once hung is given up, so that a whole class does not wait for it.
    std::unique_ptr<WorkerSession> open_new_on(const Card& card, const SessionSetup& setup,
                                               const std::vector<const Program*>& programs);
    [[nodiscard]] bool is_stuck(const Card& card);
    /// The one that was kept last. Null if the card has no idle worker.
    std::unique_ptr<WorkerSession> take(const Card& card);
    void keep(const Card& card, std::unique_ptr<WorkerSession> worker);

    std::shared_ptr<Machine> machine_;
    std::mutex mutex_;
    std::map<std::string, std::vector<std::unique_ptr<WorkerSession>>> idle_;  ///< By the card's UUID.
    std::set<std::string> stuck_;                                              ///< Likewise.
};

/// An open session, on one thread. Its worker goes back to the pool if every call returned with no error. If not,
/// the card's idle workers end too, so that the submission's next lease has none that has served another.
class WorkerLease {
public:
    /// Whatever keeps a card from opening is a DeviceError.
    WorkerLease(WorkerPool& pool, const SessionSetup& setup, const std::vector<const Program*>& programs);
    WorkerLease(const WorkerLease&) = delete;
    WorkerLease& operator=(const WorkerLease&) = delete;
    ~WorkerLease();

    Answer ask(const Order& order) { return worker_->ask(order); }
    CallResult call(const CallOrder& order);

    /// The worker then ends with the lease.
    void retire() { is_spent_ = true; }

    /// Whether the worker served an earlier lease.
    [[nodiscard]] bool worker_was_used() const { return worker_was_used_; }

private:
    /// False if the worker cannot be kept.
    bool give_back();

    WorkerPool& pool_;
    std::optional<Card> card_;
    std::unique_ptr<WorkerSession> worker_;
    bool worker_was_used_ = false;
    bool is_spent_ = false;
};

}  // namespace kgrade
