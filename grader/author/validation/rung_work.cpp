#include "author/validation/rung_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace kgrade {
namespace {

/// Toolkits differ by less.
bool is_near_count(double listed, double counted) {
    constexpr double most_share = 0.25;
    return std::abs(listed - counted) <= most_share * std::max(listed, counted);
}

double to_three_digits(double count) { return std::stod(fmt::format("{:.3g}", count)); }

}  // namespace

std::optional<Remark> rung_work_fault(const Remark& passed, const Rung& rung, const WorkPerOutput& counted) {
    const std::optional<RungWork>& listed = rung.per_output;
    if (listed && is_near_count(listed->global_loads, counted.global_loads) &&
        is_near_count(listed->shared_loads, counted.shared_loads) &&
        is_near_count(listed->instructions, counted.instructions)) {
        return std::nullopt;
    }
    Remark remark = Remark::warning(
        passed.subject, fmt::format("{}, but its rung {} counts for students to set beside their own. Give it:",
                                    passed.message, listed ? "has the wrong" : "has no"));
    remark.line_to_add = fmt::format("per_output = {{ global_loads = {}, shared_loads = {}, instructions = {} }}",
                                     to_three_digits(counted.global_loads), to_three_digits(counted.shared_loads),
                                     to_three_digits(counted.instructions));
    return remark;
}

}  // namespace kgrade
