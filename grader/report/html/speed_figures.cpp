#include "report/html/speed_figures.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/speed_advice.hpp"
#include "report/speed_view.hpp"
#include "report/words/speed_advice.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct SpeedBar {
    std::string label;
    double value = 0;
    std::string figure;
    std::string remark;
    bool stands_out = false;
};

/// A value of `full` fills the bar.
Markup bars_html(const std::string& caption, const std::vector<SpeedBar>& bars, double full) {
    Markup items;
    for (const SpeedBar& bar : bars) {
        items += markup("<li{}><span>{}</span><i style=\"--share:{:.3f}\"></i><b>{}</b>{}\n",
                        Markup{bar.stands_out ? " class=\"own\"" : ""}, bar.label, std::min(1.0, bar.value / full),
                        bar.figure, bar.remark.empty() ? Markup{} : markup("<small>{}</small>", bar.remark));
    }
    return markup("<figure class=\"bars\"><figcaption>{}</figcaption><ol>{}</ol></figure>\n", caption, items);
}

SpeedBar ratio_bar(std::string label, double ratio) {
    return {.label = std::move(label), .value = ratio, .figure = fmt::format("{:.2g}", ratio)};
}

}  // namespace

Markup ladder_figure(const Result& result) {
    const std::optional<double> ratio = best_known_ratio(result);
    if (!result.estimate || !ratio) return {};
    std::vector<SpeedBar> bars{ratio_bar("the reference", 1)};
    for (const Rung& rung : result.estimate->ladder) {
        bars.push_back(ratio_bar(replace_all(replace_all(rung.example, ".cu", ""), "_", " "), rung.ratio));
        bars.back().remark = rung.idea;
    }
    bars.push_back(ratio_bar(ratio == result.ratio ? "yours, measured" : "yours, estimated", *ratio));
    bars.back().stands_out = true;
    std::ranges::stable_sort(bars, std::ranges::greater(), &SpeedBar::value);
    return bars_html("Speed, with the reference's as 1", bars, bars.front().value);
}

Markup limits_figure(const Result& result) {
    constexpr std::size_t most_limits = 4;
    constexpr double least_share = 0.05;
    if (!result.estimate) return {};
    Markup figures;
    for (const CaseEstimate& one : result.estimate->cases) {
        if (one.launches.empty()) continue;
        const LaunchEstimate& launch = one.launches.front();
        std::vector<SpeedBar> bars;
        for (const LimitTime& limit : launch.limits) {
            const double share = std::min(1.0, ratio_or_zero(limit.milliseconds, launch.milliseconds));
            if (share < least_share || bars.size() == most_limits) break;
            bars.push_back({.label = words_for(limit.limit),
                            .value = share,
                            .figure = fmt::format("{}%", rough_percent(share)),
                            .stands_out = bars.empty()});
        }
        if (bars.empty()) continue;
        const std::string work = launch.kernel.empty() ? "the copying" : readable_symbol(launch.kernel);
        figures +=
            bars_html(fmt::format("What {} waits for in the case {}, and how much of its time each would take alone",
                                  work, one.name),
                      bars, 1);
    }
    return figures;
}

}  // namespace kgrade
