#include "tuning/sweep_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/words.hpp"
#include "tuning/counts.hpp"

namespace kgrade {
namespace {

std::string percent(std::optional<double> share) { return share ? fmt::format("{:.0f}%", 100 * *share) : "-"; }
std::string tenths(std::optional<double> value) { return value ? fmt::format("{:.1f}", *value) : "-"; }

Cells launch_cells(const std::vector<KernelProfile>& kernels) {
    if (kernels.empty()) return {4, "-"};
    const KernelProfile& main = kernels[0];
    return {describe(main.grid) + (kernels.size() > 1 ? "+" : ""), describe(main.block), std::to_string(main.registers),
            percent(main.occupancy)};
}

Cells time_cells(const Sweep& sweep, const SweptShape& shape, const std::optional<Timing>& timing) {
    if (!timing) return {5, "-"};
    const double time = timing->milliseconds;
    return {fmt::format("{:.4f}", time), fmt::format("{:.1f}%", 100 * timing->spread),
            figure(rate_of(sweep, shape, time)),
            shape.serial_milliseconds > 0 ? figure(shape.serial_milliseconds / time) : "-",
            shape.library_milliseconds > 0 ? fmt::format("{:.3f}", shape.library_milliseconds / time) : "-"};
}

Cells count_cells(const Counts& counts) {
    return {tenths(counts.sectors_per_request), percent(counts.sector_use), percent(counts.line_use),
            tenths(counts.conflicts_per_request), percent(counts.active_lanes)};
}

void append(Cells& cells, const Cells& more) { cells.insert(cells.end(), more.begin(), more.end()); }

std::string mark_for(const Variant& variant, std::vector<std::string>& notes) {
    std::string mark(variant.standing == Standing::right ? "" : name_of(variant.standing));
    if (variant.reason.empty()) return mark;
    if (std::count(notes.begin(), notes.end(), variant.reason) == 0) notes.push_back(variant.reason);
    const auto number = std::find(notes.begin(), notes.end(), variant.reason) - notes.begin() + 1;
    return fmt::format("{}{}[{}]", mark, mark.empty() ? "" : " ", number);
}

std::string best_text(const Sweep& sweep, std::size_t shape) {
    const Variant* best = sweep.best(shape);
    if (best == nullptr) return {};
    const double time = best->measurements[shape].timing->milliseconds;
    const auto close = std::count_if(sweep.variants.begin(), sweep.variants.end(), [&](const Variant& other) {
        const std::optional<Timing>& timing = other.measurements[shape].timing;
        return &other != best && other.standing == Standing::right && timing && timing->milliseconds <= 1.01 * time;
    });
    return fmt::format("Best: {}, {:.4f} ms, {} {}.{}", label_of(*best), time,
                       figure(rate_of(sweep, sweep.shapes[shape], time)), words_for(sweep.rate),
                       close == 0 ? "" : fmt::format(" Within 1% of it: {} more.", close));
}

}  // namespace

SweepTable tabulate(const Sweep& sweep, std::size_t shape) {
    const SweptShape& at = sweep.shapes.at(shape);
    SweepTable table{fmt::format("{} at {}, on the {}", sweep.assignment, at.sizes, sweep.device)};
    for (const Axis& axis : sweep.axes) table.headings.push_back(axis.name);
    append(table.headings, {"grid", "block", "regs", "occupancy"});
    append(table.headings, sweep.card ? Cells{"ms", "spread", words_for(sweep.rate), "vs CPU", "vs library"}
                                      : Cells{"sectors", "sector use", "line use", "conflicts", "lanes"});
    const Variant* best = sweep.best(shape);
    for (const Variant& variant : sweep.variants) {
        SweepRow row{&variant, {}, &variant == best, mark_for(variant, table.notes)};
        if (row.best) row.mark = "best" + (row.mark.empty() ? "" : " " + row.mark);
        const Measurement& measured = variant.measurements.at(shape);
        for (const Macro& macro : variant.macros) row.cells.push_back(macro.value);
        append(row.cells, launch_cells(measured.kernels));
        append(row.cells,
               sweep.card ? time_cells(sweep, at, measured.timing) : count_cells(counts_of(measured.kernels)));
        table.rows.push_back(std::move(row));
    }
    table.best = best_text(sweep, shape);
    if (at.library_milliseconds > 0) {
        table.baselines.push_back(fmt::format("Library: {}, {:.4f} ms, {} {}.", sweep.library, at.library_milliseconds,
                                              figure(rate_of(sweep, at, at.library_milliseconds)),
                                              words_for(sweep.rate)));
    }
    if (at.serial_milliseconds > 0) {
        table.baselines.push_back(fmt::format("CPU: the oracle in float32 on one core, {} ms{}.",
                                              figure(at.serial_milliseconds),
                                              at.serial_sizes.empty() ? "" : ", scaled up from " + at.serial_sizes));
    }
    return table;
}

std::string legend_of(const Sweep& sweep) {
    std::string legend =
        sweep.card ? "Times are medians from a cold L2 cache. The two 'vs' columns are speed-ups: above 1 is faster."
                   : "Times need a GPU; these are the emulator's counts. Sectors are per global request, "
                     "and bank conflicts per shared one. Use is the share of the 32-byte sectors, or "
                     "128-byte lines, touched that the warp needs. Lanes is the share of a warp at work.";
    for (const Variant& variant : sweep.variants) {
        const auto several = [](const Measurement& one) { return one.kernels.size() > 1; };
        if (std::any_of(variant.measurements.begin(), variant.measurements.end(), several))
            return legend + " A + marks a call with other launches too; the one with the most threads is shown.";
    }
    return legend;
}

std::string_view name_of(Standing standing) {
    static constexpr std::array names{"right", "wrong", "cannot launch", "does not build", "not judged"};
    return names.at(static_cast<std::size_t>(standing));
}

std::string label_of(const Variant& variant) {
    return variant.file + (variant.macros.empty() ? "" : " " + describe(variant.macros));
}

double rate_of(const Sweep& sweep, const SweptShape& shape, double milliseconds) {
    return (sweep.rate == Rate::bytes ? shape.bytes : shape.flops) / milliseconds / 1e6;
}

std::string describe(Dim3 size) {
    if (size.z > 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
    return size.y > 1 ? fmt::format("{}x{}", size.x, size.y) : std::to_string(size.x);
}

}  // namespace kgrade
