#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "report/table.hpp"
#include "tuning/charts.hpp"
#include "tuning/counts.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

/// Heat runs from 0 for the least value to 1 for the greatest.
std::string heat_colour(double heat) {
    constexpr double coolest_lightness = 95;
    constexpr double hottest_lightness = 28;
    return fmt::format("hsl(210,65%,{:.0f}%)", std::lerp(coolest_lightness, hottest_lightness, heat));
}

const char* ink_on(double heat) {
    constexpr double too_dark_for_black = 0.68;
    return heat > too_dark_for_black ? "#fff" : "#111";
}

std::string tooltip_of(const Variant& variant) {
    const std::string reason = reason_of(variant);
    if (reason.empty()) return label_of(variant);
    return label_of(variant) + ": " + reason;
}

class HeatMap {
public:
    HeatMap(const Sweep& sweep, std::size_t shape) : sweep_(sweep), shape_(shape), best_(sweep.best(shape)) {
        for (const Variant& variant : sweep.variants) {
            const std::optional<double> value = value_of(variant);
            if (!value || !variant.is_right()) continue;
            least_ = std::min(least_, *value);
            most_ = std::max(most_, *value);
        }
    }

    [[nodiscard]] Markup draw() const {
        const std::span<const Variant> variants = sweep_.variants;
        const std::size_t per_panel = has_panel_per_file() ? combinations(sweep_.axes).size() : variants.size();
        Markup panels;
        for (std::size_t first = 0; first < variants.size(); first += per_panel) {
            panels += panel(variants.subspan(first, per_panel));
        }
        return markup("<div class=\"panels\">\n{}</div>\n{}", panels, scale());
    }

private:
    /// With one macro or none, the files are the rows of a single panel.
    [[nodiscard]] bool has_panel_per_file() const { return sweep_.axes.size() >= 2; }

    /// Measured or estimated. If not, it shows the use of cache lines.
    [[nodiscard]] bool shows_rates() const { return sweep_.card || best_ != nullptr; }

    [[nodiscard]] std::optional<double> value_of(const Variant& variant) const {
        if (!shows_rates()) return count_ratios(variant.measurements.at(shape_).kernels).line_use;
        const std::optional<double> time = sweep_.milliseconds(variant, shape_);
        if (!time) return std::nullopt;
        return sweep_.rate_at(shape_, *time);
    }

    [[nodiscard]] std::string text_of(double value) const {
        if (shows_rates()) return figure(value);
        return fmt::format("{:.0f}%", 100 * value);
    }

    [[nodiscard]] double heat_of(double value) const {
        if (most_ <= least_) return 0.5;
        return (value - least_) / (most_ - least_);
    }

    [[nodiscard]] Markup scale() const {
        if (most_ <= least_) return {};
        return markup(
            "<p class=\"scale\">{} <span style=\"background:linear-gradient(90deg,{},{},{})\"></span> {}</p>\n",
            text_of(least_), heat_colour(0), heat_colour(0.5), heat_colour(1), text_of(most_));
    }

    [[nodiscard]] Markup cell(const Variant& variant) const {
        const std::optional<double> value = value_of(variant);
        const std::string text = value ? text_of(*value) : "";
        const std::string tooltip = tooltip_of(variant);
        if (!variant.is_right() || !value) {
            const std::string remark = variant.is_right() ? "not measured" : words_for(variant.status);
            return markup(R"(<td class="off" title="{}">{}<small>{}</small></td>)", tooltip, text, remark);
        }
        const double heat = heat_of(*value);
        const std::string style = fmt::format("background:{};color:{}", heat_colour(heat), ink_on(heat));
        if (&variant == best_) {
            return markup(R"(<td class="top" title="{}" style="{}">{}<small>best</small></td>)", tooltip, style, text);
        }
        return markup(R"(<td title="{}" style="{}">{}</td>)", tooltip, style, text);
    }

    [[nodiscard]] Markup heading_row(std::span<const Variant> first_row) const {
        if (sweep_.axes.empty()) return {};
        Markup headings;
        for (const Variant& variant : first_row) {
            headings += markup("<th>{}</th>", describe(Combination{variant.macros.back()}));
        }
        return markup("<tr><td></td>{}</tr>\n", headings);
    }

    [[nodiscard]] Markup row(std::span<const Variant> variants) const {
        const Variant& first = variants.front();
        std::string label = first.file;
        if (has_panel_per_file()) label = describe(Combination(first.macros.begin(), first.macros.end() - 1));
        Markup cells;
        for (const Variant& variant : variants) cells += cell(variant);
        return markup("<tr><th>{}</th>{}</tr>\n", label, cells);
    }

    [[nodiscard]] Markup panel(std::span<const Variant> variants) const {
        const std::size_t across = sweep_.axes.empty() ? 1 : sweep_.axes.back().values.size();
        Markup inside;
        if (has_panel_per_file()) inside += markup("<caption>{}</caption>", variants.front().file);
        inside += heading_row(variants.first(across));
        for (std::size_t first = 0; first < variants.size(); first += across) {
            inside += row(variants.subspan(first, across));
        }
        return markup("<table class=\"heat\">{}</table>\n", inside);
    }

    const Sweep& sweep_;
    std::size_t shape_;
    const Variant* best_;
    double least_ = HUGE_VAL;
    double most_ = 0;
};

}  // namespace

Markup heat_map(const Sweep& sweep, std::size_t shape) { return HeatMap(sweep, shape).draw(); }

}  // namespace kgrade
