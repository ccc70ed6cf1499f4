#include "classroom/grades/standing_rule.hpp"

#include <algorithm>
#include <vector>

#include "system/text.hpp"

namespace kgrade {
namespace {

/// "6", "-1", "2:45".
std::optional<std::chrono::seconds> rule_duration(std::string_view text) {
    const int sign = skip_prefix(text, "-") ? -1 : 1;
    std::chrono::seconds total{0};
    std::chrono::seconds unit = std::chrono::hours(1);
    for (const std::string_view field : split(text, ':')) {
        const std::optional<std::int64_t> count = parse_integer(field);
        if (!count) return std::nullopt;
        total += *count * unit;
        unit /= 60;
    }
    return sign * total;
}

/// Takes "CST6" or "<+0545>-5:45" off `text`. The hours there count westwards.
std::optional<std::chrono::seconds> take_rule_offset(std::string_view& text) {
    if (text.starts_with('<')) text.remove_prefix(text.find('>') + 1);
    text.remove_prefix(std::min(text.size(), text.find_first_of("-0123456789")));
    const std::string_view digits = text.substr(0, text.find_first_not_of("-0123456789:"));
    text.remove_prefix(digits.size());
    const std::optional<std::chrono::seconds> westwards = rule_duration(digits);
    if (!westwards) return std::nullopt;
    return -*westwards;
}

}  // namespace

std::optional<StandingRule::Change> StandingRule::Change::parse(std::string_view text) {
    if (!skip_prefix(text, "M")) return std::nullopt;
    const std::vector<std::string_view> day_and_time = split(text, '/');
    std::vector<unsigned> day;
    for (const std::string_view field : split(day_and_time[0], '.')) {
        const std::optional<std::int64_t> number = parse_integer(field);
        if (!number) return std::nullopt;
        day.push_back(static_cast<unsigned>(*number));
    }
    const std::optional<std::chrono::seconds> time = rule_duration(day_and_time.size() > 1 ? day_and_time[1] : "2");
    if (day.size() != 3 || !time) return std::nullopt;
    return Change{.month = day[0], .week = day[1], .weekday = day[2], .clock_time = *time};
}

std::chrono::sys_seconds StandingRule::Change::time_in(std::chrono::year year, std::chrono::seconds offset) const {
    constexpr unsigned last_week = 5;
    const std::chrono::year_month then = year / std::chrono::month(month);
    const std::chrono::weekday day(weekday);
    if (week == last_week) return std::chrono::sys_days(then / day[std::chrono::last]) + clock_time - offset;
    return std::chrono::sys_days(then / day[week]) + clock_time - offset;
}

std::optional<StandingRule> StandingRule::parse(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ',');
    std::string_view offsets = parts[0];
    const std::optional<std::chrono::seconds> standard = take_rule_offset(offsets);
    if (!standard) return std::nullopt;
    StandingRule rule;
    rule.standard_ = *standard;
    rule.summer_ = *standard;
    if (offsets.empty()) return rule;

    if (parts.size() != 3) return std::nullopt;
    const std::optional<Change> to_summer = Change::parse(parts[1]);
    const std::optional<Change> to_standard = Change::parse(parts[2]);
    if (!to_summer || !to_standard) return std::nullopt;
    rule.summer_ = take_rule_offset(offsets).value_or(*standard + std::chrono::hours(1));
    rule.to_summer_ = *to_summer;
    rule.to_standard_ = *to_standard;
    return rule;
}

std::chrono::seconds StandingRule::offset_at(std::chrono::sys_seconds time) const {
    const std::chrono::year year = std::chrono::year_month_day(std::chrono::floor<std::chrono::days>(time)).year();
    const std::chrono::sys_seconds start = to_summer_.time_in(year, standard_);
    const std::chrono::sys_seconds end = to_standard_.time_in(year, summer_);
    // In the south, summer spans the turn of the year.
    const bool is_summer = start < end ? start <= time && time < end : start <= time || time < end;
    return is_summer ? summer_ : standard_;
}

std::chrono::seconds StandingRule::offset_at_clock_time(std::chrono::seconds since_epoch) const {
    return offset_at(std::chrono::sys_seconds(since_epoch - std::max(standard_, summer_)));
}

}  // namespace kgrade
