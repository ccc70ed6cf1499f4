// Host code that runs long has no use for the card. The worker lends it to other submissions meanwhile, and takes it
// back before the device is next touched.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

namespace kgrade {

/// For one session. It counts time in the worker's looks at a program that it waits for.
class CardLoan {
public:
    /// `lend` may refuse. `take_back` returns once the card is ours alone again.
    CardLoan(std::function<bool()> lend, std::function<void()> take_back)
        : lend_(std::move(lend)), take_back_(std::move(take_back)) {}

    /// A timed call comes with the number of launches that it is expected to make. The card is not lent between those,
    /// since each is to find the caches as the one before left them. Once a call has launched more after such a loan,
    /// the number is no longer trusted.
    void begin_call(std::optional<std::uint64_t> timed_launches);
    void note_look();
    /// Before each use of the device, with the call's launches so far.
    void end(std::uint64_t launches);

private:
    [[nodiscard]] bool may_be_between_launches() const;

    std::function<bool()> lend_;
    std::function<void()> take_back_;
    bool is_lent_ = false;
    int looks_in_all_ = 0;
    int looks_since_use_ = 0;
    std::optional<std::uint64_t> timed_launches_;
    std::uint64_t launches_at_use_ = 0;
    bool was_lent_after_launches_ = false;  ///< In this call, if it is timed.
    bool trusts_launches_ = true;
};

}  // namespace kgrade
