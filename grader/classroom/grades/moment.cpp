#include "classroom/grades/moment.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "classroom/folder/records.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                  "may",       "june",     "july",     "august",
                                                  "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};

struct Fields {
    std::vector<std::string> numbers;  ///< Of the date, in the order written.
    int named_month = 0;
    bool dotted = false;
    bool has_time = false;
    int hour = 23, minute = 59, second = 59;
    std::optional<int> offset_minutes;
};

template <class Names>
int place_among(const Names& names, std::string_view word) {
    for (std::size_t place = 0; word.size() >= 3 && place < names.size(); ++place) {
        if (names[place].starts_with(word)) return static_cast<int>(place) + 1;
    }
    return 0;
}

std::string_view take_run(std::string_view& text, std::string_view letters) {
    const std::string_view run = text.substr(0, text.find_first_not_of(letters));
    text.remove_prefix(run.size());
    return run;
}

bool read_word(std::string_view word, Fields& fields) {
    if (word == "am" || word == "pm") {
        if (!fields.has_time || fields.hour > 12) return false;
        fields.hour = fields.hour % 12 + (word == "pm" ? 12 : 0);
    } else if (word == "z" || word == "utc" || word == "gmt") {
        fields.offset_minutes = 0;
    } else if (const int month = place_among(months, word)) {
        fields.named_month = month;
    } else {
        return place_among(weekdays, word) != 0 || contains(" t at st nd rd th ", fmt::format(" {} ", word));
    }
    return true;
}

std::optional<Fields> read_fields(std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    const auto number = [&] {
        return static_cast<int>(parse_integer(take_run(text, digits).substr(0, 6)).value_or(-1));
    };
    const auto skip = [&](char letter) { return text.starts_with(letter) && (text.remove_prefix(1), true); };
    Fields fields;
    while (!text.empty()) {
        const std::size_t run = text.find_first_not_of(digits);
        if (run != 0 && run != std::string_view::npos && text[run] == ':' && !fields.has_time) {
            fields.has_time = true;
            fields.hour = number();
            fields.minute = skip(':') ? number() : -1;
            fields.second = skip(':') ? number() : 0;
            if (skip('.')) number();
        } else if (run != 0) {
            fields.numbers.emplace_back(take_run(text, digits).substr(0, 6));
            fields.dotted |= text.starts_with('.');
        } else if (fields.has_time && fields.numbers.size() >= 2 && (text[0] == '+' || text[0] == '-')) {
            const int sign = skip('+') || !skip('-') ? 1 : -1;
            const bool packed = std::min(text.find_first_not_of(digits), text.size()) == 4;
            const int first = number();
            if (first < 0) return std::nullopt;
            fields.offset_minutes =
                sign * (packed ? first / 100 * 60 + first % 100 : first * 60 + (skip(':') ? number() : 0));
        } else if (const auto word = take_run(text, "abcdefghijklmnopqrstuvwxyz"); !word.empty()) {
            if (!read_word(word, fields)) return std::nullopt;
        } else if (take_run(text, " ,./").empty() && !skip('-')) {
            return std::nullopt;
        }
    }
    const bool in_range =
        fields.hour < 24 && fields.minute >= 0 && fields.minute < 60 && fields.second >= 0 && fields.second < 61;
    return in_range && fields.numbers.size() == (fields.named_month == 0 ? 3 : 2) ? std::optional(fields)
                                                                                  : std::nullopt;
}

std::chrono::year_month_day date_of(const Fields& fields, DateOrder order, std::string_view text) {
    const auto at = [&](std::size_t place) { return std::stoi(fields.numbers[place]); };
    const bool year_first = fields.numbers[0].size() == 4;
    int year = at(year_first ? 0 : fields.numbers.size() - 1);
    int month = fields.named_month;
    int day = at(year_first ? fields.numbers.size() - 1 : 0);
    if (month == 0) month = at(1);
    if (fields.named_month == 0 && !year_first && !fields.dotted) {
        if (order == DateOrder::unknown && day <= 12 && month <= 12 && day != month) {
            throw InputError(
                fmt::format("'{}' could be day first or month first; write it as 2026-03-04 22:58, or set "
                            "`dates` under [late] in policy.toml",
                            text));
        }
        if (order == DateOrder::month_first || (order == DateOrder::unknown && month > 12)) std::swap(day, month);
    }
    if (year < 100) year += 2000;
    if (year < 1970 || year > 2200 || month > 12 || day > 31) return {};
    return std::chrono::year(year) / month / day;
}

std::int64_t in_zone(std::tm& time, const std::string& zone) {
    const char* old = std::getenv("TZ");
    const std::optional<std::string> before = old == nullptr ? std::nullopt : std::optional<std::string>(old);
    setenv("TZ", zone.c_str(), 1);
    time.tm_isdst = -1;
    const std::int64_t seconds = std::mktime(&time);
    before ? setenv("TZ", before->c_str(), 1) : unsetenv("TZ");
    tzset();
    return seconds;
}

}  // namespace

bool is_time_zone(const std::string& name) {
    const char* folder = std::getenv("TZDIR");
    return name == "UTC" || std::filesystem::is_regular_file(
                                std::string(folder == nullptr ? "/usr/share/zoneinfo" : folder) + "/" + name);
}

std::int64_t parse_moment(std::string_view text, const Calendar& calendar) {
    const auto fields = read_fields(id_key(plain_spaces(std::string(text))));
    const auto date = fields ? date_of(*fields, calendar.order, text) : std::chrono::year_month_day{};
    if (!date.ok()) throw InputError(fmt::format("'{}' is not a time; write it as 2026-03-04 22:58", text));
    std::tm time{fields->second,
                 fields->minute,
                 fields->hour,
                 static_cast<int>(unsigned{date.day()}),
                 static_cast<int>(unsigned{date.month()}) - 1,
                 int{date.year()} - 1900};
    return fields->offset_minutes ? timegm(&time) - *fields->offset_minutes * 60 : in_zone(time, calendar.zone);
}

std::string moment_text(std::int64_t seconds) {
    const std::time_t time = seconds;
    std::tm parts{};
    char text[40];
    return {text, std::strftime(text, sizeof text, "%Y-%m-%d %H:%M UTC", gmtime_r(&time, &parts))};
}

}  // namespace kgrade
