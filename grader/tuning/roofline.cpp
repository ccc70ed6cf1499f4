#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/html.hpp"
#include "tuning/charts.hpp"
#include "tuning/sweep_table.hpp"

namespace kgrade {
namespace {

constexpr double left = 80, right = 880, top = 20, bottom = 400;

/// A logarithmic axis over whole decades.
class Decades {
public:
    Decades(double least, double most, double from, double to)
        : first_(static_cast<int>(std::floor(std::log10(least)))),
          last_(std::max(first_ + 1, static_cast<int>(std::ceil(std::log10(most))))),
          from_(from),
          to_(to) {}

    double operator()(double value) const {
        return from_ + (to_ - from_) * (std::log10(value) - first_) / (last_ - first_);
    }
    [[nodiscard]] double least() const { return std::pow(10, first_); }

    /// Each decade's place and label.
    [[nodiscard]] std::vector<std::pair<double, std::string>> ticks() const {
        std::vector<std::pair<double, std::string>> all;
        for (int power = first_; power <= last_; ++power) {
            const double value = std::pow(10, power);
            all.emplace_back((*this)(value), power < 2 ? fmt::format("{:g}", value) : figure(value));
        }
        return all;
    }

private:
    int first_, last_;
    double from_, to_;
};

std::string label(double x, double y, const char* anchor, std::string_view text, double degrees = 0) {
    return fmt::format("<text transform=\"translate({:.1f} {:.1f}) rotate({:.1f})\" text-anchor=\"{}\">{}</text>\n", x,
                       y, degrees, anchor, escape_html(text));
}

std::string frame(const Decades& x, const Decades& y) {
    std::string svg;
    for (const auto& [place, text] : x.ticks()) {
        svg += fmt::format("<path class=\"grid\" d=\"M{:.1f} {}V{}\"/>", place, top, bottom);
        svg += label(place, bottom + 18, "middle", text);
    }
    for (const auto& [place, text] : y.ticks()) {
        svg += fmt::format("<path class=\"grid\" d=\"M{} {:.1f}H{}\"/>", left, place, right);
        svg += label(left - 6, place + 4, "end", text);
    }
    return svg + label((left + right) / 2, bottom + 40, "middle", "operations per byte") +
           label(14, (top + bottom) / 2, "middle", "GFLOP/s", -90);
}

std::string roofs(const Decades& x, const Decades& y, double gigabytes, double gigaflops) {
    const double start = std::max(x.least(), y.least() / gigabytes);
    const double x0 = x(start), y0 = y(start * gigabytes), x1 = x(gigaflops / gigabytes), y1 = y(gigaflops);
    return fmt::format("<path class=\"roof\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}H{}\"/>\n", x0, y0, x1, y1, right) +
           label(std::lerp(x0, x1, 0.7), std::lerp(y0, y1, 0.7) - 9, "middle", "memory: " + figure(gigabytes) + " GB/s",
                 std::atan2(y1 - y0, x1 - x0) * 180 / M_PI) +
           label(right, y1 - 8, "end", "float32: " + figure(gigaflops) + " GFLOP/s");
}

}  // namespace

std::string roofline(const Sweep& sweep, std::size_t shape) {
    const SweptShape& at = sweep.shapes.at(shape);
    if (!sweep.card || at.flops <= 0 || at.bytes <= 0) return {};
    const double peak = sweep.card->peak_flops / 1e9;
    const double bandwidth = sweep.card->peak_bytes_per_second / 1e9;
    const auto height = [&](double milliseconds) { return at.flops / milliseconds / 1e6; };
    std::vector<double> heights;
    for (const Variant& variant : sweep.variants) {
        if (const auto& timing = variant.measurements[shape].timing) heights.push_back(height(timing->milliseconds));
    }
    if (heights.empty() || peak <= 0 || bandwidth <= 0) return {};
    if (at.library_milliseconds > 0) heights.push_back(height(at.library_milliseconds));
    const auto [lowest, highest] = std::minmax_element(heights.begin(), heights.end());
    const double intensity = at.flops / at.bytes;
    const double ridge = peak / bandwidth;
    const Decades x(std::min(intensity, ridge) / 5, std::max(intensity, ridge) * 4, left, right);
    const Decades y(std::min(*lowest, peak) / 1.5, std::max(*highest, peak) * 1.4, bottom, top);
    const double roof = std::min(peak, intensity * bandwidth);

    std::string svg = "<svg viewBox=\"0 0 920 450\" role=\"img\" aria-label=\"Roofline\">\n" + frame(x, y) +
                      roofs(x, y, bandwidth, peak);
    const auto point = [&](const char* kind, double milliseconds, const std::string& name) {
        return fmt::format(
            "<circle class=\"{}\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"><title>{}: {} GFLOP/s</title></circle>\n", kind,
            x(intensity), y(height(milliseconds)), std::string_view(kind) == "library" ? 8 : 4.5, escape_html(name),
            figure(height(milliseconds)));
    };
    for (const Variant& variant : sweep.variants) {
        if (const auto& timing = variant.measurements[shape].timing)
            svg +=
                point(variant.standing == Standing::right ? "right" : "wrong", timing->milliseconds, label_of(variant));
    }
    // The points share one intensity and may lie close together, so their names go in a key.
    double row = bottom - 14;
    const double key = intensity > ridge ? left + 0.3 * (right - left) : right - 400;
    const auto name = [&](const char* kind, double milliseconds, const std::string& text) {
        svg += point(kind, milliseconds, text);
        svg += fmt::format(R"(<circle class="{}" cx="{}" cy="{}" r="5"/>)", kind, key, row - 4);
        svg += label(key + 12, row, "start",
                     fmt::format("{}: {:.0f}% of the roof", text, 100 * height(milliseconds) / roof));
        row -= 20;
    };
    if (at.library_milliseconds > 0) name("library", at.library_milliseconds, sweep.library);
    if (const Variant* best = sweep.best(shape))
        name("top", best->measurements[shape].timing->milliseconds, label_of(*best));
    return svg + "</svg>\n";
}

}  // namespace kgrade
