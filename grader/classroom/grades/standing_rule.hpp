#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace kgrade {

/// When a zone changes its clocks each year, as the last line of its file says: "CST6CDT,M3.2.0,M11.1.0". The date
/// library has a reader of these, but conda-forge's package leaves it out.
class StandingRule {
public:
    /// Empty for any other form, such as changes on numbered days of the year.
    static std::optional<StandingRule> parse(std::string_view text);

    [[nodiscard]] std::chrono::seconds offset_at(std::chrono::sys_seconds time) const;
    /// In the hour that a change skips or repeats, it is the offset from before the change.
    [[nodiscard]] std::chrono::seconds offset_at_clock_time(std::chrono::seconds since_epoch) const;

private:
    struct Change {
        unsigned month = 1;
        unsigned week = 1;  ///< 5 is the last.
        unsigned weekday = 0;
        std::chrono::seconds clock_time{};

        static std::optional<Change> parse(std::string_view text);
        [[nodiscard]] std::chrono::sys_seconds time_in(std::chrono::year year, std::chrono::seconds offset) const;
    };

    std::chrono::seconds standard_{};
    std::chrono::seconds summer_{};
    Change to_summer_;
    Change to_standard_;
};

}  // namespace kgrade
