// From timed runs to a time: when to stop, which runs to leave out, and what to do about a busy card. Submissions and
// library code are timed by this one loop, so that one's time can be divided by the other's.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "device/card.hpp"
#include "result/result.hpp"

namespace kgrade {

/// One run of the code that is timed, and the reference's run on the same values. What was not measured is 0.
struct TimedRun {
    double milliseconds = 0;
    double clock_ghz = 0;
    double reference_milliseconds = 0;
    double reference_clock_ghz = 0;
    double copy_milliseconds = 0;
};

/// Few runs are enough for a steady kernel or a very slow one. One that varies gets more.
enum class StopReason {
    run_limit,       ///< The most runs that anything gets.
    time_limit,      ///< The most time that anything gets.
    long_enough,     ///< The runs vary, but they are slow, and there are several.
    narrow_range,    ///< A few slow runs all agree.
    steady_work,     ///< Slow runs agree in their own time, so only the reference varies.
    precise_median,  ///< The median's standard error is small.
};

/// Empty while more runs are needed.
std::optional<StopReason> reason_to_stop(const std::vector<TimedRun>& runs);
bool has_enough_runs(const std::vector<TimedRun>& runs);
constexpr std::size_t runs_of_steady_kernel = 5;
/// For runs whose values take far longer to make and to send than the kernel takes.
constexpr std::size_t most_costly_runs = 7;

/// Whether a card should rest before a run is timed on it.
bool is_throttled(double clock_ghz, double full_clock_ghz);

/// So far behind the reference that a better figure would hardly move its points.
bool is_hopeless(const TimedRun& run);

/// The card's time that one case of hopeless work may take.
struct TimingBudget {
    double milliseconds = 0;
    double first_call_milliseconds = 0;  ///< Of the call that came before the timed runs.

    /// Whether another run would pass it. Until the last two calls agree, one may have been held up, and it is not.
    [[nodiscard]] bool is_spent_by(const std::vector<TimedRun>& runs) const;
};

/// Runs that were throttled or disturbed are left out, and counted.
Timing summarise(const std::vector<TimedRun>& runs);

/// No honest kernel does the work in less.
double floor_milliseconds(const Card& card, double flops, double bytes);

/// A view of what other programs do to a card.
class CardWatch {
public:
    virtual ~CardWatch() = default;

    /// The share of the card's time that other processes take just now.
    virtual double contention() = 0;
    virtual void sleep(std::chrono::milliseconds duration) = 0;
};

bool is_quiet_now(CardWatch& card);
/// A burst of someone else's work is waited out. False under a steady load.
bool wait_for_quiet(CardWatch& card);

struct RunResult {
    enum class End {
        timed,      ///< `run` holds its times.
        exhausted,  ///< Neither this run nor any later one can be made. Those before it count.
        failed,     ///< No run counts.
    };

    End end = End::timed;
    TimedRun run;
};

class TimedWork {
public:
    virtual ~TimedWork() = default;

    /// Makes one run, on new values. `earlier_runs` starts from 0 again when a disturbed series is thrown away.
    virtual RunResult run(std::size_t earlier_runs) = 0;
};

struct TimingResult {
    std::optional<Timing> timing;  ///< Without `flops` and `bytes`. Empty if the work failed, or the card was busy.
    bool card_busy = false;
};

using StopRule = std::function<bool(const std::vector<TimedRun>& runs)>;

/// Waits for a quiet card, and runs the work until the rule is met. If the card is no longer quiet then, the series is
/// thrown away, and another is tried.
TimingResult time_on_quiet_card(TimedWork& work, CardWatch& card, const StopRule& is_enough = has_enough_runs);

}  // namespace kgrade
