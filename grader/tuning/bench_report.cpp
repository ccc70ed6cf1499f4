#include "tuning/bench_report.hpp"

#include <fmt/core.h>

#include "report/table.hpp"
#include "report/view.hpp"
#include "system/page.hpp"

namespace kgrade {
namespace {

constexpr std::size_t ceilings_indent = 2;

std::vector<TableCell> ceiling_cells(const char* name, double measured, double nominal, const char* unit) {
    std::string share;
    if (nominal > 0) {
        share = fmt::format("{:.0f}% of the {} that the clocks allow", 100 * measured / nominal, figure(nominal / 1e9));
    }
    return {name, figure(measured / 1e9), unit, share};
}

void put_ceilings(Page& page, const Bench& bench) {
    const Ceilings& measured = bench.ceilings;
    const Card& card = bench.card;
    Table table({{Align::left}, {Align::right}, {Align::left}, {Align::left}});
    table.add_row(ceiling_cells("read", measured.read_bytes, card.peak_bytes_per_second, "GB/s"));
    table.add_row(ceiling_cells("copy", measured.copy_bytes, card.peak_bytes_per_second, "GB/s"));
    table.add_row(ceiling_cells("float32", measured.flops, card.peak_flops, "GFLOP/s"));
    page.line("Ceilings", Ink::bold);
    table.put_on(page, ceilings_indent);
}

/// 0 stands for a figure that there is not.
std::string fixed_or_dash(double value, int decimals) {
    if (value <= 0) return "-";
    return fmt::format("{:.{}f}", value, decimals);
}

std::vector<TableCell> reference_cells(const BenchRow& row) {
    const Timing& timing = row.reference;
    std::vector<TableCell> cells{
        "  " + row.assignment,
        row.shape,
        fixed_or_dash(timing.milliseconds, 4),
        timing.milliseconds > 0 ? rate_text(timing, row.rate) : "-",
        row.library.empty() ? "-" : row.library,
        fixed_or_dash(row.library_milliseconds, 4),
        fixed_or_dash(timing.ratio, 3),
        fixed_or_dash(row.target, 2),
    };
    if (row.target <= 0 || timing.ratio <= 0) return cells;
    if (timing.ratio >= row.target) {
        cells.emplace_back("met", Ink::green);
    } else {
        cells.emplace_back("MISSED", Ink::red);
    }
    return cells;
}

void put_references(Page& page, const std::vector<BenchRow>& rows) {
    constexpr Column words{Align::left};
    constexpr Column number{Align::right};
    Table table({words, words, number, number, words, number, number, number, words});
    table.add_row({"Reference", "shape", "ms", "rate", "library", "ms", "ratio", "target"}, Ink::bold);
    for (const BenchRow& row : rows) table.add_row(reference_cells(row));
    table.put_on(page, 0);
}

std::string gap_words(const BenchGap& gap) {
    switch (gap.reason) {
        case BenchGap::Reason::no_reference:
            return fmt::format("The reference solution of {} is not here.", gap.assignment);
        case BenchGap::Reason::no_timed_case: return gap.assignment + " has no timed case.";
        case BenchGap::Reason::library_unbuilt: return fmt::format("{} is left out: {}", gap.library, gap.error);
        case BenchGap::Reason::not_measured: break;
    }
    return fmt::format("{} at {} is not measured: {}", gap.assignment, gap.shape, gap.error);
}

}  // namespace

std::string bench_report(const Bench& bench, bool colour) {
    Page page(colour);
    page.put(bench.card.name, Ink::bold);
    page.line(fmt::format(" (sm_{}), CUDA {}", bench.card.architecture, bench.toolkit));
    put_ceilings(page.gap(), bench);
    put_references(page.gap(), bench.rows);
    page.gap().paragraph(
        "Medians from a cold L2 cache, on fresh values. The ratio is the library's time over the reference's, run by "
        "run.",
        0, Ink::dim);
    for (const BenchGap& gap : bench.gaps) page.paragraph(gap_words(gap), 0, Ink::yellow);
    return page.text();
}

}  // namespace kgrade
