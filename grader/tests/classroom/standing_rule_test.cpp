#include "classroom/grades/standing_rule.hpp"

#include <cstdlib>
#include <ctime>

#include "fixture.hpp"
#include "tests/scoped_variables.hpp"

using namespace kgrade;

TEST_SUITE_BEGIN("class records");

TEST_CASE("a zone's standing rule gives the C library's offset in every half hour of a year") {
    using namespace std::chrono;
    for (const std::string text :
         {"CST6CDT,M3.2.0,M11.1.0", "IST-1GMT0,M10.5.0,M3.5.0/1", "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0",
          "<-02>2<-01>,M3.5.0/-1,M10.5.0/0", "EET-2EEST,M3.4.4/50,M10.4.4/50", "<+0545>-5:45", "JST-9"}) {
        const StandingRule rule = StandingRule::parse(text).value();
        testing::ScopedVariables variables;
        variables.set("TZ", text);
        tzset();
        int disagreements = 0;
        for (sys_seconds time = sys_days(2028y / January / 1); time < sys_days(2029y / January / 1); time += 30min) {
            const std::time_t count = time.time_since_epoch().count();
            std::tm fields{};
            if (rule.offset_at(time).count() != localtime_r(&count, &fields)->tm_gmtoff) ++disagreements;
        }
        CHECK_MESSAGE(disagreements == 0, text);
    }
    tzset();

    const StandingRule chicago = StandingRule::parse("CST6CDT,M3.2.0,M11.1.0").value();
    const auto hours_at = [&](year_month_day day, minutes clock) {
        return chicago.offset_at_clock_time(sys_days(day).time_since_epoch() + clock) / 1h;
    };
    CHECK(hours_at(2026y / March / 8, 2h + 30min) == -6);
    CHECK(hours_at(2026y / March / 8, 3h) == -5);
    CHECK(hours_at(2026y / November / 1, 1h + 30min) == -5);
    CHECK(hours_at(2026y / November / 1, 2h) == -6);
    for (const char* text : {"", "CST", "CST6CDT", "XXX-2<+01>-1,0/0,J365/23"}) CHECK_FALSE(StandingRule::parse(text));
}

TEST_SUITE_END();
