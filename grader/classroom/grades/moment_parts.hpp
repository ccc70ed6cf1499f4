// People put the parts of a time in any order, with any punctuation. Taken apart, each has only a few formats.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

enum class HalfDay { am, pm };

struct MomentParts {
    std::vector<std::string> date_numbers;  ///< In the order written.
    std::string month_name;                 ///< In full.
    bool dotted = false;                    ///< As in "4.3.2026", which has the day first wherever it is used.
    std::string clock;                      ///< "22:58" or "22:58:07".
    std::optional<HalfDay> half_day;
    std::string offset;  ///< From UTC: "-06:00", "+0530" or "+1".
};

/// Drops weekdays, "at", "th" and the like, and fractions of a second. Empty if there is anything that it does not
/// know.
std::optional<MomentParts> split_moment(std::string_view text);

}  // namespace kgrade
