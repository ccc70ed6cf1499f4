#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"
#include "tuning/charts.hpp"
#include "tuning/counts.hpp"
#include "tuning/sweep_table.hpp"

namespace kgrade {
namespace {

class HeatMap {
public:
    HeatMap(const Sweep& sweep, std::size_t shape) : sweep_(sweep), shape_(shape), best_(sweep.best(shape)) {
        for (const Variant& variant : sweep.variants) {
            const std::optional<double> value = value_of(variant);
            if (!value || variant.standing != Standing::right) continue;
            least_ = std::min(least_, *value);
            most_ = std::max(most_, *value);
        }
    }

    [[nodiscard]] std::string draw() const {
        const std::vector<Axis>& axes = sweep_.axes;
        // With one macro or none, the files are the rows of a single panel.
        const std::size_t each = axes.size() < 2 ? sweep_.variants.size() : combinations(axes, 1).size();
        std::string html = "<div class=\"panels\">\n";
        for (std::size_t first = 0; first < sweep_.variants.size(); first += each)
            html += panel(std::span(sweep_.variants).subspan(first, each));
        html += "</div>\n";
        if (most_ > least_) {
            html += fmt::format(
                "<p class=\"scale\">{} <span style=\"background:linear-gradient(90deg,{},{},{})\"></span> {}</p>\n",
                text_of(least_), colour(0), colour(0.5), colour(1), text_of(most_));
        }
        return html;
    }

private:
    static std::string colour(double heat) { return fmt::format("hsl(210,65%,{:.0f}%)", 95 - 67 * heat); }

    [[nodiscard]] std::optional<double> value_of(const Variant& variant) const {
        const Measurement& measured = variant.measurements.at(shape_);
        if (!sweep_.card) return counts_of(measured.kernels).line_use;
        if (!measured.timing) return std::nullopt;
        return rate_of(sweep_, sweep_.shapes[shape_], measured.timing->milliseconds);
    }

    [[nodiscard]] std::string text_of(double value) const {
        return sweep_.card ? figure(value) : fmt::format("{:.0f}%", 100 * value);
    }

    [[nodiscard]] std::string cell(const Variant& variant) const {
        const std::optional<double> value = value_of(variant);
        const std::string title =
            escape_html(label_of(variant) + (variant.reason.empty() ? "" : ": " + variant.reason));
        if (variant.standing != Standing::right || !value) {
            return fmt::format(R"(<td class="off" title="{}">{}<small>{}</small></td>)", title,
                               value ? text_of(*value) : "",
                               variant.standing == Standing::right ? "not measured" : name_of(variant.standing));
        }
        const double heat = most_ > least_ ? (*value - least_) / (most_ - least_) : 0.5;
        return fmt::format(R"(<td{} title="{}" style="background:{};color:{}">{}{}</td>)",
                           &variant == best_ ? R"( class="top")" : "", title, colour(heat),
                           heat > 0.68 ? "#fff" : "#111", text_of(*value),
                           &variant == best_ ? "<small>best</small>" : "");
    }

    [[nodiscard]] std::string panel(std::span<const Variant> variants) const {
        const std::vector<Axis>& axes = sweep_.axes;
        const std::size_t across = axes.empty() ? 1 : axes.back().values.size();
        std::string html = "<table class=\"heat\">";
        if (axes.size() >= 2) html += "<caption>" + escape_html(variants[0].file) + "</caption>";
        if (!axes.empty()) {
            html += "<tr><td></td>";
            for (const Variant& variant : variants.first(across))
                html += "<th>" + escape_html(describe(std::vector{variant.macros.back()})) + "</th>";
            html += "</tr>\n";
        }
        for (; !variants.empty(); variants = variants.subspan(across)) {
            const std::vector<Macro>& macros = variants[0].macros;
            const std::string label =
                axes.size() < 2 ? variants[0].file : describe(std::vector(macros.begin(), macros.end() - 1));
            html += "<tr><th>" + escape_html(label) + "</th>";
            for (const Variant& variant : variants.first(across)) html += cell(variant);
            html += "</tr>\n";
        }
        return html + "</table>\n";
    }

    const Sweep& sweep_;
    std::size_t shape_;
    const Variant* best_;
    double least_ = HUGE_VAL;
    double most_ = 0;
};

}  // namespace

std::string heat_map(const Sweep& sweep, std::size_t shape) { return HeatMap(sweep, shape).draw(); }

}  // namespace kgrade
