#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "report/table.hpp"
#include "tuning/charts.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

// The chart's own units, with y downwards.
constexpr double chart_width = 920;
constexpr double chart_height = 450;
constexpr double plot_left = 80;
constexpr double plot_right = 880;
constexpr double plot_top = 20;
constexpr double plot_bottom = 400;
constexpr double text_line_height = 20;
/// From the middle of a line of text down to its baseline, by which it is placed.
constexpr double middle_to_baseline = 4;
/// Between a label and what it names.
constexpr double label_gap = 8;

struct Point {
    double x = 0;
    double y = 0;
};

/// A logarithmic axis from one power of ten to another.
class Decades {
public:
    struct Tick {
        double place = 0;
        std::string text;
    };

    /// It covers the values from `least` to `most`, and is drawn from the place `from` to the place `to`.
    Decades(double least, double most, double from, double to)
        : first_(static_cast<int>(std::floor(std::log10(least)))),
          last_(std::max(first_ + 1, static_cast<int>(std::ceil(std::log10(most))))),
          from_(from),
          to_(to) {}

    [[nodiscard]] double place_of(double value) const {
        return from_ + (to_ - from_) * (std::log10(value) - first_) / (last_ - first_);
    }

    [[nodiscard]] double least() const { return std::pow(10, first_); }

    [[nodiscard]] std::vector<Tick> ticks() const {
        std::vector<Tick> all;
        for (int power = first_; power <= last_; ++power) {
            const double value = std::pow(10, power);
            // `figure` would give the small ones decimals.
            const std::string text = power < 2 ? fmt::format("{:g}", value) : figure(value);
            all.push_back({place_of(value), text});
        }
        return all;
    }

private:
    int first_;
    int last_;
    double from_;
    double to_;
};

/// The most that a card can do at each intensity, in operations per byte.
struct Roof {
    double gigabytes = 0;
    double gigaflops = 0;

    [[nodiscard]] double ridge() const { return gigaflops / gigabytes; }
    [[nodiscard]] double at(double intensity) const { return std::min(gigaflops, intensity * gigabytes); }
};

struct Marker {
    const char* style;  ///< Its class in the page's style sheet.
    double radius;
};

constexpr Marker right_marker{"right", 4.5};
constexpr Marker wrong_marker{"wrong", 4.5};
constexpr Marker best_marker{"top", 4.5};
constexpr Marker library_marker{"library", 8};

/// One time on the chart.
struct Spot {
    Marker marker;
    std::string name;
    double gigaflops = 0;
    bool in_key = false;
};

/// In the order of drawing, so that the best lies on top. Empty if no variant has a time.
std::vector<Spot> spots_of(const Sweep& sweep, std::size_t shape) {
    const SweptShape& at = sweep.shapes.at(shape);
    const auto gigaflops = [&](double milliseconds) { return billions_per_second(at.flops, milliseconds); };
    std::vector<Spot> spots;
    for (const Variant& variant : sweep.variants) {
        const std::optional<double> time = variant.milliseconds(shape);
        if (!time) continue;
        const Marker marker = variant.is_right() ? right_marker : wrong_marker;
        spots.push_back({.marker = marker, .name = label_of(variant), .gigaflops = gigaflops(*time)});
    }
    if (spots.empty()) return spots;

    if (at.library_milliseconds > 0) {
        const double speed = gigaflops(at.library_milliseconds);
        spots.push_back({.marker = library_marker, .name = sweep.library, .gigaflops = speed, .in_key = true});
    }
    if (const Variant* best = sweep.best(shape)) {
        const double speed = gigaflops(best->milliseconds(shape).value());
        spots.push_back({.marker = best_marker, .name = label_of(*best), .gigaflops = speed, .in_key = true});
    }
    return spots;
}

Decades intensity_axis(const Roof& roof, double intensity) {
    constexpr double room_before = 5;
    constexpr double room_after = 4;
    const double least = std::min(intensity, roof.ridge());
    const double most = std::max(intensity, roof.ridge());
    return {least / room_before, most * room_after, plot_left, plot_right};
}

Decades speed_axis(const Roof& roof, const std::vector<Spot>& spots) {
    constexpr double room_below = 1.5;
    constexpr double room_above = 1.4;
    double least = roof.gigaflops;
    double most = roof.gigaflops;
    for (const Spot& spot : spots) {
        least = std::min(least, spot.gigaflops);
        most = std::max(most, spot.gigaflops);
    }
    return {least / room_below, most * room_above, plot_bottom, plot_top};
}

Markup svg_label(Point at, const char* anchor, std::string_view text, double degrees = 0) {
    return markup("<text transform=\"translate({:.1f} {:.1f}) rotate({:.1f})\" text-anchor=\"{}\">{}</text>\n", at.x,
                  at.y, degrees, anchor, text);
}

class Roofline {
public:
    Roofline(Roof roof, double intensity, std::vector<Spot> spots)
        : roof_(roof),
          intensity_(intensity),
          spots_(std::move(spots)),
          across_(intensity_axis(roof, intensity)),
          up_(speed_axis(roof, spots_)) {}

    [[nodiscard]] Markup draw() const {
        return markup("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"Roofline\">\n{}{}{}</svg>\n", chart_width,
                      chart_height, frame(), roof_lines(), spots_and_key());
    }

private:
    [[nodiscard]] Point point_at(double intensity, double gigaflops) const {
        return {across_.place_of(intensity), up_.place_of(gigaflops)};
    }

    [[nodiscard]] Markup frame() const {
        Markup svg;
        for (const Decades::Tick& tick : across_.ticks()) {
            svg += markup(R"(<path class="grid" d="M{:.1f} {}V{}"/>)", tick.place, plot_top, plot_bottom);
            svg += svg_label({tick.place, plot_bottom + text_line_height}, "middle", tick.text);
        }
        for (const Decades::Tick& tick : up_.ticks()) {
            svg += markup(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", plot_left, tick.place, plot_right);
            svg += svg_label({plot_left - label_gap, tick.place + middle_to_baseline}, "end", tick.text);
        }
        constexpr Point under_plot{(plot_left + plot_right) / 2, plot_bottom + 2 * text_line_height};
        constexpr Point beside_plot{text_line_height, (plot_top + plot_bottom) / 2};
        constexpr double upright_degrees = -90;
        svg += svg_label(under_plot, "middle", "operations per byte");
        svg += svg_label(beside_plot, "middle", "GFLOP/s", upright_degrees);
        return svg;
    }

    [[nodiscard]] Markup roof_lines() const {
        // The slope enters the plot through its left edge or its bottom one.
        const double entry = std::max(across_.least(), up_.least() / roof_.gigabytes);
        const Point foot = point_at(entry, entry * roof_.gigabytes);
        const Point ridge = point_at(roof_.ridge(), roof_.gigaflops);
        Markup svg = markup("<path class=\"roof\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}H{}\"/>\n", foot.x, foot.y, ridge.x,
                            ridge.y, plot_right);

        constexpr double share_of_slope = 0.7;
        const Point over_slope{std::lerp(foot.x, ridge.x, share_of_slope),
                               std::lerp(foot.y, ridge.y, share_of_slope) - label_gap};
        const double degrees = std::atan2(ridge.y - foot.y, ridge.x - foot.x) * 180 / std::numbers::pi;
        svg += svg_label(over_slope, "middle", "memory: " + figure(roof_.gigabytes) + " GB/s", degrees);
        svg += svg_label({plot_right, ridge.y - label_gap}, "end", "float32: " + figure(roof_.gigaflops) + " GFLOP/s");
        return svg;
    }

    [[nodiscard]] Markup circle(const Spot& spot) const {
        const Point centre = point_at(intensity_, spot.gigaflops);
        return markup(
            "<circle class=\"{}\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"><title>{}: {} GFLOP/s</title></circle>\n",
            spot.marker.style, centre.x, centre.y, spot.marker.radius, spot.name, figure(spot.gigaflops));
    }

    [[nodiscard]] Markup key_line(const Spot& spot, Point centre) const {
        const double percent = 100 * spot.gigaflops / roof_.at(intensity_);
        const std::string text = fmt::format("{}: {:.0f}% of the roof", spot.name, percent);
        constexpr double radius = 5;
        Markup svg =
            markup(R"(<circle class="{}" cx="{}" cy="{}" r="{}"/>)", spot.marker.style, centre.x, centre.y, radius);
        svg += svg_label({centre.x + radius + label_gap, centre.y + middle_to_baseline}, "start", text);
        return svg;
    }

    /// The spots share one intensity and may lie close together, so names go in a key, on the side that they leave
    /// free.
    [[nodiscard]] Markup spots_and_key() const {
        constexpr double key_on_left = 320;
        constexpr double key_on_right = 480;
        Point next_line{intensity_ > roof_.ridge() ? key_on_left : key_on_right, plot_bottom - text_line_height};
        Markup svg;
        for (const Spot& spot : spots_) {
            svg += circle(spot);
            if (!spot.in_key) continue;
            svg += key_line(spot, next_line);
            next_line.y -= text_line_height;
        }
        return svg;
    }

    Roof roof_;
    double intensity_;
    std::vector<Spot> spots_;
    Decades across_;
    Decades up_;
};

}  // namespace

Markup roofline(const Sweep& sweep, std::size_t shape) {
    const SweptShape& at = sweep.shapes.at(shape);
    if (!sweep.card || at.flops <= 0 || at.bytes <= 0) return {};
    const Roof roof{.gigabytes = sweep.card->peak_bytes_per_second / 1e9, .gigaflops = sweep.card->peak_flops / 1e9};
    std::vector<Spot> spots = spots_of(sweep, shape);
    if (spots.empty() || roof.gigabytes <= 0 || roof.gigaflops <= 0) return {};
    return Roofline(roof, at.flops / at.bytes, std::move(spots)).draw();
}

}  // namespace kgrade
