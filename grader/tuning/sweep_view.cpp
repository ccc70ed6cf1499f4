#include "tuning/sweep_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/table.hpp"
#include "report/words.hpp"
#include "report/words/speed_advice.hpp"
#include "system/text.hpp"
#include "tuning/counts.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* no_figure = "-";

void append(Texts& texts, const Texts& more) { texts.insert(texts.end(), more.begin(), more.end()); }

std::string percent_cell(std::optional<double> share) {
    if (!share) return no_figure;
    return fmt::format("{:.0f}%", 100 * *share);
}

std::string tenths_cell(std::optional<double> value) {
    if (!value) return no_figure;
    return fmt::format("{:.1f}", *value);
}

Texts headings_of(const Sweep& sweep, std::size_t shape) {
    Texts headings;
    for (const Axis& axis : sweep.axes) headings.push_back(axis.name);
    append(headings, {"grid", "block", "regs", "occupancy"});
    if (sweep.card) {
        append(headings, {"ms", "spread", words_for(sweep.rate), "vs CPU", "vs library"});
    } else {
        if (sweep.best(shape) != nullptr) append(headings, {"est. ms", "rank"});
        append(headings, {"sectors", "sector use", "line use", "conflicts", "lanes"});
    }
    return headings;
}

Texts launch_cells(const std::vector<KernelProfile>& kernels) {
    if (kernels.empty()) return {no_figure, no_figure, no_figure, no_figure};
    const KernelProfile& largest = kernels.front();
    std::string grid = short_extents(largest.grid);
    if (kernels.size() > 1) grid += "+";
    return {grid, short_extents(largest.block), std::to_string(largest.registers), percent_cell(largest.occupancy)};
}

Texts time_cells(const Sweep& sweep, std::size_t shape, const std::optional<Timing>& timing) {
    if (!timing) return {no_figure, no_figure, no_figure, no_figure, no_figure};
    const double time = timing->milliseconds;
    const double over_serial = sweep.shapes[shape].serial_milliseconds / time;
    const double over_library = sweep.shapes[shape].library_milliseconds / time;
    return {
        fmt::format("{:.4f}", time),
        fmt::format("{:.1f}%", 100 * timing->spread),
        figure(sweep.rate_at(shape, time)),
        over_serial > 0 ? figure(over_serial) : no_figure,
        over_library > 0 ? fmt::format("{:.3f}", over_library) : no_figure,
    };
}

Texts estimate_cells(const Sweep& sweep, std::size_t shape, const Variant& variant) {
    const std::optional<double> time = sweep.milliseconds(variant, shape);
    const std::optional<int> rank = sweep.rank(variant, shape);
    return {time ? figure(*time) : no_figure, rank ? std::to_string(*rank) : no_figure};
}

Texts count_cells(const CountRatios& counts) {
    return {
        tenths_cell(counts.sectors_per_request),   percent_cell(counts.sector_use),   percent_cell(counts.line_use),
        tenths_cell(counts.conflicts_per_request), percent_cell(counts.active_lanes),
    };
}

Texts cells_of(const Sweep& sweep, std::size_t shape, const Variant& variant) {
    const Measurement& measured = variant.measurements.at(shape);
    Texts cells;
    for (const Macro& macro : variant.macros) cells.push_back(macro.value);
    append(cells, launch_cells(measured.kernels));
    if (sweep.card) {
        append(cells, time_cells(sweep, shape, measured.timing));
    } else {
        if (sweep.best(shape) != nullptr) append(cells, estimate_cells(sweep, shape, variant));
        append(cells, count_cells(count_ratios(measured.kernels)));
    }
    return cells;
}

/// Numbered from 1. Rows with the same reason share a note.
class Footnotes {
public:
    /// "[2]".
    std::string refer_to(const std::string& reason) {
        const std::size_t place = std::find(reasons_.begin(), reasons_.end(), reason) - reasons_.begin();
        std::string number = fmt::format("[{}]", place + 1);
        if (place == reasons_.size()) {
            reasons_.push_back(reason);
            notes_.push_back(number + " " + reason);
        }
        return number;
    }

    [[nodiscard]] const Texts& notes() const { return notes_; }

private:
    Texts reasons_;
    Texts notes_;
};

std::string mark_of(const SweepRow& row, Footnotes& footnotes) {
    Texts parts;
    if (row.best) parts.emplace_back("best");
    if (!row.variant->is_right()) parts.push_back(words_for(row.variant->status));
    const std::string reason = reason_of(*row.variant);
    if (!reason.empty()) parts.push_back(footnotes.refer_to(reason));
    return join(parts, " ");
}

/// "1.1791 ms, 2,732 GB/s".
std::string time_and_rate(const Sweep& sweep, std::size_t shape, double milliseconds) {
    const double rate = sweep.rate_at(shape, milliseconds);
    return fmt::format("{:.4f} ms, {} {}", milliseconds, figure(rate), words_for(sweep.rate));
}

std::string best_sentence(const Sweep& sweep, std::size_t shape, const Variant& best) {
    // Closer than this, a measurement or an estimate cannot tell two apart.
    const int close_percent = sweep.card ? 1 : 10;
    const double least = sweep.milliseconds(best, shape).value();
    int close = 0;
    for (const Variant& other : sweep.variants) {
        const std::optional<double> time = sweep.milliseconds(other, shape);
        if (&other == &best || !other.is_right() || !time) continue;
        if (*time <= (1 + close_percent / 100.0) * least) ++close;
    }
    std::string sentence = sweep.card ? fmt::format("Best: {}, {}.", label_of(best), time_and_rate(sweep, shape, least))
                                      : fmt::format("Best by estimate for the {}: {}, about {} ms.",
                                                    card_title(sweep.estimated_for), label_of(best), figure(least));
    if (close > 0) sentence += fmt::format(" Within {}% of it: {} more.", close_percent, close);
    return sentence;
}

Texts baseline_sentences(const Sweep& sweep, std::size_t shape) {
    const SweptShape& at = sweep.shapes[shape];
    Texts sentences;
    if (at.library_milliseconds > 0) {
        const std::string speed = time_and_rate(sweep, shape, at.library_milliseconds);
        sentences.push_back(fmt::format("Library: {}, {}.", sweep.library, speed));
    }
    if (at.serial_milliseconds > 0) {
        std::string time = figure(at.serial_milliseconds) + " ms";
        if (!at.serial_sizes.empty()) time += ", scaled up from " + at.serial_sizes;
        sentences.push_back(fmt::format("CPU: the oracle in float32 on one core, {}.", time));
    }
    return sentences;
}

}  // namespace

SweepView view_of(const Sweep& sweep, std::size_t shape) {
    SweepView view;
    view.title = fmt::format("{} at {}, on the {}", sweep.assignment, sweep.shapes.at(shape).sizes, device_of(sweep));
    view.headings = headings_of(sweep, shape);

    const Variant* best = sweep.best(shape);
    Footnotes footnotes;
    for (const Variant& variant : sweep.variants) {
        SweepRow row{
            .variant = &variant,
            .starts_file = view.rows.empty() || view.rows.back().variant->file != variant.file,
            .best = &variant == best,
            .cells = cells_of(sweep, shape, variant),
        };
        row.mark = mark_of(row, footnotes);
        view.rows.push_back(std::move(row));
    }
    view.notes = footnotes.notes();
    if (best != nullptr) view.best = best_sentence(sweep, shape, *best);
    view.baselines = baseline_sentences(sweep, shape);
    return view;
}

}  // namespace kgrade
