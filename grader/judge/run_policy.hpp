// What differs between the commands that judge a submission.
#pragma once

namespace kgrade {

enum class TimedCases {
    if_all_right,   ///< The spec's timed cases, once every other case has passed.
    even_if_wrong,  ///< The spec's timed cases, whenever they run to their end.
    every_case,     ///< Each case that passes.
};

struct RunPolicy {
    TimedCases timed = TimedCases::if_all_right;
    bool earns_speed_points = true;
    /// A case that is too large for the card runs at a smaller shape, with a notice.
    bool shrinks_to_fit = false;
    /// Once a submission has failed on the emulator, the card only decides partial credit, and gives it less time.
    bool hurries_after_failure = true;
    /// A failure on a worker that has served another submission counts only if it repeats on a new one.
    bool confirms_failures = true;
    /// If not, the emulator runs only where there is no card, and so cannot keep a failing case off it.
    bool emulates_before_card = true;
    /// Many submissions will come, so the costly values of timed runs are kept for all of them.
    bool shares_draws = false;
};

constexpr RunPolicy check_policy{.shrinks_to_fit = true};
constexpr RunPolicy grade_policy{.shrinks_to_fit = true, .shares_draws = true};
constexpr RunPolicy sweep_policy{
    .timed = TimedCases::even_if_wrong,
    .shrinks_to_fit = true,
    .hurries_after_failure = false,
    .confirms_failures = false,
    .shares_draws = true,
};
/// For cases of the user's choosing.
constexpr RunPolicy probe_policy{.timed = TimedCases::every_case, .earns_speed_points = false};
/// To learn whether one device works.
constexpr RunPolicy doctor_policy{.earns_speed_points = false, .emulates_before_card = false};

}  // namespace kgrade
