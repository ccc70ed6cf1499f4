// The only file that includes the date library, which is slow to compile.
#include "classroom/grades/moment.hpp"

#include <date/tz.h>
#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <sstream>

#include "classroom/grades/moment_parts.hpp"
#include "classroom/grades/standing_rule.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using MomentFormats = std::vector<const char*>;

/// It needs no database of zones, which a small container may lack.
constexpr std::string_view utc_zone = "UTC";

constexpr std::size_t year_digits = 4;
constexpr date::year earliest_year{1970};
constexpr date::year latest_year{2200};
constexpr date::year last_two_digit_year{99};
constexpr date::years this_century{2000};
constexpr std::chrono::hours noon{12};
constexpr std::chrono::seconds leap_second{60};
constexpr std::chrono::seconds end_of_day = date::days(1) - std::chrono::seconds(1);

struct ParsedFields {
    date::fields<std::chrono::seconds> fields;
    std::chrono::minutes offset{0};
};

/// Empty unless `format` takes all of `text`.
std::optional<ParsedFields> parse_fields(const std::string& text, const char* format) {
    std::istringstream stream(text);
    ParsedFields parsed;
    std::string* const no_zone_name = nullptr;
    date::from_stream(stream, format, parsed.fields, no_zone_name, &parsed.offset);
    if (stream.fail() || stream.peek() != std::istringstream::traits_type::eof()) return std::nullopt;
    return parsed;
}

[[noreturn]] void refuse_moment(std::string_view text) {
    throw InputError(fmt::format("'{}' is not a time; write it as 2026-03-04 22:58", text));
}

/// Those that the month's name and the date's numbers may be in, when set in a row in that order.
MomentFormats date_formats(const MomentParts& parts, DateOrder order) {
    const bool year_first = parts.date_numbers[0].size() == year_digits;
    const bool month_named = !parts.month_name.empty();
    if (month_named && year_first) return {"%B %Y %d"};
    if (month_named) return {"%B %d %Y"};
    if (year_first) return {" %Y %m %d"};
    if (parts.dotted || order == DateOrder::day_first) return {" %d %m %Y"};
    if (order == DateOrder::month_first) return {" %m %d %Y"};
    return {" %d %m %Y", " %m %d %Y"};
}

std::optional<date::year_month_day> date_in_format(const std::string& text, const char* format) {
    const std::optional<ParsedFields> parsed = parse_fields(text, format);
    if (!parsed) return std::nullopt;
    date::year_month_day day = parsed->fields.ymd;
    if (day.year() <= last_two_digit_year) day += this_century;
    if (!day.ok() || day.year() < earliest_year || day.year() > latest_year) return std::nullopt;
    return day;
}

date::year_month_day date_of(const MomentParts& parts, DateOrder order, std::string_view text) {
    const std::size_t numbers_needed = parts.month_name.empty() ? 3 : 2;
    if (parts.date_numbers.size() != numbers_needed) refuse_moment(text);
    const std::string row = parts.month_name + " " + join(parts.date_numbers, " ");
    std::optional<date::year_month_day> found;
    for (const char* format : date_formats(parts, order)) {
        const std::optional<date::year_month_day> day = date_in_format(row, format);
        if (!day) continue;
        if (found && *found != *day) {
            throw InputError(
                fmt::format("'{}' could be day first or month first; write it as 2026-03-04 22:58, or set "
                            "`dates` under [late] in policy.toml",
                            text));
        }
        found = day;
    }
    if (!found) refuse_moment(text);
    return *found;
}

ParsedFields parse_in_any(const std::string& part, const MomentFormats& formats, std::string_view text) {
    for (const char* format : formats) {
        if (const std::optional<ParsedFields> parsed = parse_fields(part, format)) return *parsed;
    }
    refuse_moment(text);
}

std::chrono::seconds time_of_day(const MomentParts& parts, std::string_view text) {
    if (parts.clock.empty()) return end_of_day;
    const auto clock = parse_in_any(parts.clock, {"%H:%M:%S", "%H:%M"}, text).fields.tod;
    const bool in_range =
        clock.hours() < date::days(1) && clock.minutes() < std::chrono::hours(1) && clock.seconds() <= leap_second;
    if (!in_range) refuse_moment(text);
    if (!parts.half_day) return clock.to_duration();

    // Not by %I, which refuses the "00:30 AM" that some systems write.
    if (clock.hours() > noon) refuse_moment(text);
    std::chrono::seconds time = clock.to_duration();
    if (clock.hours() == noon) time -= noon;
    if (parts.half_day == HalfDay::pm) time += noon;
    return time;
}

fs::path zone_file(const std::string& zone) { return time_zone_folder() / zone; }

/// It holds after the last change that the zone's file lists.
StandingRule standing_rule(const std::string& zone) {
    const std::string file = read_file(zone_file(zone));
    if (const auto rule = StandingRule::parse(split(trim(file), '\n').back())) return *rule;
    throw InputError(
        fmt::format("cannot read the rules of {}; give the time an offset, as in 2026-03-04 22:58 -02:00", zone));
}

/// The library ignores the standing rule, and conda-forge's files list no change for the US after 2007.
bool is_past_the_list(const date::sys_info& listed) {
    return listed.end > date::sys_days(latest_year / date::December / date::last);
}

/// In the hour that a change of the clocks skips or repeats, it is the offset from before the change.
std::chrono::seconds offset_in_zone(const std::string& zone, date::local_seconds time) {
    if (zone == utc_zone) return std::chrono::seconds(0);
    const date::sys_info listed = date::locate_zone(zone)->get_info(time).first;
    if (!is_past_the_list(listed)) return listed.offset;
    return standing_rule(zone).offset_at_clock_time(time.time_since_epoch());
}

std::chrono::seconds offset_at(const std::string& zone, date::sys_seconds time) {
    if (zone == utc_zone) return std::chrono::seconds(0);
    const date::sys_info listed = date::locate_zone(zone)->get_info(time);
    if (!is_past_the_list(listed)) return listed.offset;
    return standing_rule(zone).offset_at(time);
}

/// A spreadsheet that has lost a cell's format shows the days since the end of 1899, such as 46085.957. A whole number
/// is not taken for one, as it may as well be an id or a count.
std::optional<date::local_seconds> serial_time(std::string_view text) {
    constexpr date::local_days serial_epoch{date::year{1899} / date::December / 30};
    constexpr double first_of_2000 = 36526;
    constexpr double first_of_2100 = 73051;
    const std::optional<double> days = parse_real(replace_all(trim(text), ",", "."));
    if (!days || *days < first_of_2000 || *days >= first_of_2100) return std::nullopt;
    if (*days == std::floor(*days)) {
        throw InputError(
            fmt::format("'{}' is not a time. If it is a spreadsheet's number for {}, format the cell as a date", text,
                        date::format("%F", serial_epoch + date::days(std::lround(*days)))));
    }
    return serial_epoch + std::chrono::seconds(std::llround(*days * minutes_per_day * seconds_per_minute));
}

}  // namespace

std::int64_t days_later(std::int64_t moment, std::int64_t days, const std::string& zone) {
    const date::sys_seconds start{std::chrono::seconds(moment)};
    const date::local_seconds local{start.time_since_epoch() + offset_at(zone, start) + date::days(days)};
    return (local - offset_in_zone(zone, local)).time_since_epoch().count();
}

bool is_time_zone(const std::string& name) {
    if (name == utc_zone) return true;
    try {
        return date::locate_zone(name) != nullptr && fs::is_regular_file(zone_file(name));
    } catch (const std::runtime_error&) {
        return false;
    }
}

std::int64_t parse_moment(std::string_view text, const Calendar& calendar) {
    if (const std::optional<date::local_seconds> serial = serial_time(text))
        return (*serial - offset_in_zone(calendar.zone, *serial)).time_since_epoch().count();
    const std::optional<MomentParts> parts = split_moment(text);
    if (!parts) refuse_moment(text);
    const std::chrono::seconds time = time_of_day(*parts, text);
    const date::local_seconds local = date::local_days(date_of(*parts, calendar.order, text)) + time;
    std::chrono::seconds offset{0};
    if (parts->offset.empty()) {
        offset = offset_in_zone(calendar.zone, local);
    } else {
        offset = parse_in_any(parts->offset, {"%Ez", "%z"}, text).offset;
    }
    return (local - offset).time_since_epoch().count();
}

std::string moment_text(std::int64_t seconds) {
    const date::sys_seconds moment{std::chrono::seconds(seconds)};
    const date::sys_days midnight = date::floor<date::days>(moment);
    const date::year_month_day day(midnight);
    const date::hh_mm_ss<std::chrono::seconds> clock(moment - midnight);
    return fmt::format("{}-{:02}-{:02} {:02}:{:02} UTC", int{day.year()}, unsigned{day.month()}, unsigned{day.day()},
                       clock.hours().count(), clock.minutes().count());
}

}  // namespace kgrade
