#include "classroom/grades/moment_parts.hpp"

#include <algorithm>
#include <span>

#include "classroom/folder/lower_case.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

using WordList = std::span<const std::string_view>;

constexpr std::string_view month_names[] = {"january", "february", "march",     "april",   "may",      "june",
                                            "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view weekday_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                              "friday", "saturday", "sunday"};
constexpr std::string_view filler_words[] = {"t", "at", "st", "nd", "rd", "th"};
constexpr std::string_view utc_words[] = {"z", "utc", "gmt"};
constexpr std::size_t shortest_abbreviation = 3;

constexpr std::string_view digit_marks = "0123456789";
constexpr std::string_view clock_marks = "0123456789:";
constexpr std::string_view letter_marks = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view separator_marks = " ,./-";

bool is_listed(std::string_view word, WordList words) { return std::count(words.begin(), words.end(), word) > 0; }

/// The name that `word` is, or is short for. Empty if there is none.
std::string_view spelt_out(std::string_view word, WordList names) {
    if (word.size() < shortest_abbreviation) return {};
    for (const std::string_view name : names) {
        if (name.starts_with(word)) return name;
    }
    return {};
}

bool starts_with_any(std::string_view text, std::string_view marks) { return text.find_first_of(marks) == 0; }

std::string_view take_run(std::string_view& text, std::string_view marks) {
    const std::string_view run = text.substr(0, text.find_first_not_of(marks));
    text.remove_prefix(run.size());
    return run;
}

void take_number(std::string_view& text, MomentParts& parts) {
    const std::string number(take_run(text, digit_marks));
    if (!text.starts_with(':') || !parts.clock.empty()) {
        parts.date_numbers.push_back(number);
        if (text.starts_with('.')) parts.dotted = true;
        return;
    }
    parts.clock = number + std::string(take_run(text, clock_marks));
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        take_run(text, digit_marks);
    }
}

/// Before the clock, or amid the date, a dash only separates.
bool offset_comes_next(std::string_view text, const MomentParts& parts) {
    return starts_with_any(text, "+-") && !parts.clock.empty() && parts.date_numbers.size() >= 2;
}

/// False for a sign with no number.
bool take_offset(std::string_view& text, MomentParts& parts) {
    const char sign = text.front();
    text.remove_prefix(1);
    const std::string_view number = take_run(text, clock_marks);
    parts.offset = sign + std::string(number);
    return !number.empty();
}

/// False for a word that has no place in a time.
bool note_word(std::string_view word, MomentParts& parts) {
    if (word == "am" || word == "pm") {
        parts.half_day = word == "am" ? HalfDay::am : HalfDay::pm;
        return !parts.clock.empty();
    }
    if (is_listed(word, utc_words)) {
        parts.offset = "+00";
        return true;
    }
    const std::string_view month = spelt_out(word, month_names);
    if (!month.empty()) {
        parts.month_name = month;
        return true;
    }
    return is_listed(word, filler_words) || !spelt_out(word, weekday_names).empty();
}

}  // namespace

std::optional<MomentParts> split_moment(std::string_view text) {
    const std::string lower = lower_case(plain_spaces(text));
    std::string_view rest = trim(lower);
    // An apostrophe keeps a spreadsheet from rewriting the time.
    skip_prefix(rest, "'");
    MomentParts parts;
    while (!rest.empty()) {
        if (starts_with_any(rest, digit_marks)) {
            take_number(rest, parts);
        } else if (starts_with_any(rest, letter_marks)) {
            if (!note_word(take_run(rest, letter_marks), parts)) return std::nullopt;
        } else if (offset_comes_next(rest, parts)) {
            if (!take_offset(rest, parts)) return std::nullopt;
        } else if (starts_with_any(rest, separator_marks)) {
            rest.remove_prefix(1);
        } else {
            return std::nullopt;
        }
    }
    return parts;
}

}  // namespace kgrade
