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
}

void CardLoan::note_look() {
    ++looks_in_all_;
    ++looks_since_use_;
    const bool is_long = looks_in_all_ * milliseconds_between_looks >= patient_milliseconds &&
                         looks_since_use_ * milliseconds_between_looks >= least_pause_milliseconds;
    const bool is_between_launches = timed_launches_ && launches_at_use_ != 0 && launches_at_use_ != *timed_launches_;
    if (!is_lent_ && is_long && !is_between_launches) is_lent_ = lend_();
}

void CardLoan::end(std::uint64_t launches) {
    looks_since_use_ = 0;
    launches_at_use_ = launches;
    if (std::exchange(is_lent_, false)) take_back_();
}

}  // namespace kgrade
