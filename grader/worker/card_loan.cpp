#include "worker/card_loan.hpp"

#include "system/error.hpp"

namespace kgrade {
namespace {

/// Whoever borrows the card may first need a new worker, which takes about so long.
constexpr int patient_milliseconds = 300;
/// A shorter pause is not worth the wait to get the card back.
constexpr int least_pause_milliseconds = 150;

}  // namespace

void CardLoan::begin_call(std::optional<std::uint64_t> timed_launches) {
    timed_launches_ = timed_launches;
    launches_at_use_ = 0;
    was_lent_after_launches_ = false;
}

bool CardLoan::may_be_between_launches() const {
    if (!timed_launches_ || launches_at_use_ == 0) return false;
    return !trusts_launches_ || launches_at_use_ != *timed_launches_;
}

void CardLoan::note_look() {
    ++looks_in_all_;
    ++looks_since_use_;
    const bool is_long = looks_in_all_ * milliseconds_between_looks >= patient_milliseconds &&
                         looks_since_use_ * milliseconds_between_looks >= least_pause_milliseconds;
    if (is_lent_ || !is_long || may_be_between_launches()) return;
    is_lent_ = lend_();
    if (is_lent_ && timed_launches_ && launches_at_use_ != 0) was_lent_after_launches_ = true;
}

void CardLoan::end(std::uint64_t launches) {
    if (was_lent_after_launches_ && launches > launches_at_use_) trusts_launches_ = false;
    looks_since_use_ = 0;
    launches_at_use_ = launches;
    if (std::exchange(is_lent_, false)) take_back_();
}

}  // namespace kgrade
