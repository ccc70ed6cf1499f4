#include "execution/worker_pool.hpp"

#include <exception>

namespace kgrade {

void WorkerPool::release(const Card& card) { take(card).reset(); }

void WorkerPool::release_all() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
}

std::unique_ptr<WorkerSession> WorkerPool::take(const Card& card) {
    const std::lock_guard lock(mutex_);
    return std::move(idle_[card.uuid]);
}

void WorkerPool::keep(const Card& card, std::unique_ptr<WorkerSession> worker) {
    const std::lock_guard lock(mutex_);
    idle_[card.uuid] = std::move(worker);
}

WorkerLease::WorkerLease(WorkerPool& pool, const SessionSetup& setup, const std::vector<const Program*>& programs)
    : pool_(pool), card_(setup.card) {
    if (card_) worker_ = pool.take(*card_);
    worker_was_used_ = worker_ != nullptr;
    if (!worker_was_used_) worker_ = pool.machine().start_worker(setup);
    worker_->open(setup, programs);
}

WorkerLease::~WorkerLease() {
    if (!card_ || met_fault_ || std::uncaught_exceptions() > 0) return;
    try {
        worker_->close();
        pool_.keep(*card_, std::move(worker_));
    } catch (...) {
        // The worker then ends with the lease, which is always safe.
        return;
    }
}

CallResult WorkerLease::call(const CallOrder& order) {
    CallResult result = worker_->call(order);
    if (result.end != CallEnd::returned || has_error(result.seen.findings)) met_fault_ = true;
    return result;
}

}  // namespace kgrade
