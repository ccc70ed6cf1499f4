#include "execution/worker_pool.hpp"

#include <exception>

#include "device/card_limits.hpp"
#include "execution/device_error.hpp"

namespace kgrade {

void WorkerPool::release(const Card& card) {
    while (take(card)) continue;
}

void WorkerPool::release_all() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
}

std::unique_ptr<WorkerSession> WorkerPool::take(const Card& card) {
    const std::lock_guard lock(mutex_);
    std::vector<std::unique_ptr<WorkerSession>>& workers = idle_[card.uuid];
    if (workers.empty()) return nullptr;
    std::unique_ptr<WorkerSession> worker = std::move(workers.back());
    workers.pop_back();
    return worker;
}

void WorkerPool::keep(const Card& card, std::unique_ptr<WorkerSession> worker) {
    const std::lock_guard lock(mutex_);
    idle_[card.uuid].push_back(std::move(worker));
}

std::unique_ptr<WorkerSession> WorkerPool::open_new_on(const Card& card, const SessionSetup& setup,
                                                       const std::vector<const Program*>& programs) {
    if (is_stuck(card)) throw DeviceStuck();
    try {
        std::unique_ptr<WorkerSession> worker = machine_->start_worker(setup);
        worker->open(setup, programs);
        return worker;
    } catch (const DeviceStuck&) {
        const std::lock_guard lock(mutex_);
        stuck_.insert(card.uuid);
        throw;
    } catch (const MachineError& error) {
        throw DeviceError(error.what());
    }
}

bool WorkerPool::is_stuck(const Card& card) {
    const std::lock_guard lock(mutex_);
    return stuck_.contains(card.uuid);
}

WorkerLease::WorkerLease(WorkerPool& pool, const SessionSetup& setup, const std::vector<const Program*>& programs)
    : pool_(pool), card_(setup.card) {
    if (card_) worker_ = pool.take(*card_);
    worker_was_used_ = worker_ != nullptr;
    if (card_ && !worker_was_used_) {
        worker_ = pool.open_new_on(*card_, setup, programs);
        return;
    }
    if (!card_) worker_ = pool.machine().start_worker(setup);
    worker_->open(setup, programs);
}

WorkerLease::~WorkerLease() {
    if (!card_ || std::uncaught_exceptions() > 0) return;
    if (!give_back()) pool_.release(*card_);
}

bool WorkerLease::give_back() {
    if (is_spent_ || sharing_of(*card_) == CardSharing::one_process) return false;
    try {
        worker_->close();
        pool_.keep(*card_, std::move(worker_));
        return true;
    } catch (...) {
        // The worker then ends with the lease, which is always safe.
        return false;
    }
}

CallResult WorkerLease::call(const CallOrder& order) {
    CallResult result = worker_->call(order);
    if (result.end != CallEnd::returned || has_error(result.seen.findings)) is_spent_ = true;
    return result;
}

}  // namespace kgrade
