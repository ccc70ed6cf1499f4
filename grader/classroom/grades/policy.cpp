#include "classroom/grades/policy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/grades/adjustments.hpp"
#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

constexpr int policy_format = 1;

LatePolicy late_policy(const Setting& table) {
    table.allow_only({"due", "time_zone", "percent", "per", "grace_minutes", "most_percent", "dates"});
    LatePolicy late;
    late.calendar.zone = table.at("time_zone").text();
    if (!is_time_zone(late.calendar.zone))
        table.at("time_zone").fail("this machine knows no such zone; write one like \"America/Chicago\" or \"UTC\"");
    if (const auto dates = table.find("dates"))
        late.calendar.order =
            dates->choice({"month first", "day first"}) == 0 ? DateOrder::month_first : DateOrder::day_first;
    const std::string due = table.at("due").text();
    try {
        late.due = parse_moment(due, late.calendar);
    } catch (const InputError& error) {
        table.at("due").fail(error.what());
    }
    late.percent = table.at("percent").number(0, 100);
    if (const auto per = table.find("per"); per && per->choice({"day", "hour"}) == 1) late.period_minutes = 60;
    if (const auto grace = table.find("grace_minutes")) late.grace_minutes = grace->integer(0, 1'000'000);
    if (const auto most = table.find("most_percent")) late.most_percent = most->number(0, 100);
    return late;
}

}  // namespace

const char* const blank_policy = R"(# How results become grades. After a change, run `kgrade report` on this folder.
format = 1

# Give 0 to those on the roster who handed in nothing. Otherwise they get no grade.
# missing_is_zero = true

# Leave this out if Canvas or Moodle deducts for lateness, or students lose the points twice.
# [late]
# due = "2026-03-04 23:59"
# time_zone = "America/Chicago"
# percent = 10                  # of the score, for each day begun
# per = "day"                   # or "hour"
# grace_minutes = 0
# most_percent = 100
# dates = "month first"         # or "day first": how to read 3/4/2026

# Points that staff give. Each needs a column of that name in adjustments.csv.
# [[marks]]
# name = "report"
# points = 10
)";

std::int64_t LatePolicy::minutes_late(std::int64_t submitted, std::int64_t own_due) const {
    const std::int64_t minutes = submitted / 60 - own_due / 60;
    return minutes > grace_minutes ? minutes : 0;
}

double LatePolicy::percent_off(std::int64_t minutes) const {
    const std::int64_t periods = (minutes + period_minutes - 1) / period_minutes;
    return std::min(most_percent, percent * static_cast<double>(periods));
}

Policy Policy::read(const std::filesystem::path& file) {
    Policy policy;
    if (!fs::exists(file)) return policy;
    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(policy_format);
    settings.allow_only({"format", "missing_is_zero", "late", "marks"});
    if (const auto zero = settings.find("missing_is_zero")) policy.missing_is_zero = zero->flag();
    if (const auto late = settings.find("late")) policy.late = late_policy(*late);
    const auto marks = settings.find("marks");
    std::vector<std::string> taken = adjustment_columns;
    for (const Setting& mark : marks ? marks->items() : std::vector<Setting>()) {
        mark.allow_only({"name", "points"});
        const std::string name = mark.at("name").text();
        if (plain_key(name).empty() || std::count(taken.begin(), taken.end(), plain_key(name)) > 0)
            mark.at("name").fail(
                fmt::format("'{}' cannot be a new column of adjustments.csv; choose another name", name));
        taken.push_back(plain_key(name));
        policy.marks.push_back({name, mark.at("points").number(0, 1e6)});
    }
    return policy;
}

}  // namespace kgrade
