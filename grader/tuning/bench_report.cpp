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
    return {
        "  " + row.assignment,
        row.shape,
        fixed_or_dash(timing.milliseconds, 4),
        timing.milliseconds > 0 ? rate_text(timing, row.rate) : "-",
        row.library.empty() ? "-" : row.library,
        fixed_or_dash(row.library_milliseconds, 4),
        fixed_or_dash(timing.ratio, 3),
        fixed_or_dash(row.target, 2),
    };
}

std::string inked(std::string_view word, Ink ink, bool colour) { return Page(colour).put(word, ink).text(); }

/// What follows a row that has both a ratio and a target.
std::string target_mark(const BenchRow& row, bool colour) {
    const double ratio = row.reference.ratio;
    if (row.target <= 0 || ratio <= 0) return {};
    if (ratio >= row.target) return "  " + inked("met", Ink::green, colour);
    return "  " + inked("MISSED", Ink::red, colour);
}

/// A Page would cut the last columns off beside a long name.
std::string references_text(const std::vector<BenchRow>& rows, bool colour) {
    constexpr Column words{Align::left};
    constexpr Column number{Align::right};
    const std::string title = "Reference";
    Table table({words, words, number, number, words, number, number, number});
    table.add_row({title, "shape", "ms", "rate", "library", "ms", "ratio", "target"});
    for (const BenchRow& row : rows) table.add_row(reference_cells(row));

    const std::vector<std::string> lines = table.lines();
    std::string text = inked(title, Ink::bold, colour) + lines.front().substr(title.size()) + "\n";
    for (std::size_t i = 0; i < rows.size(); ++i) text += lines[i + 1] + target_mark(rows[i], colour) + "\n";
    return text;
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
    Page above(colour);
    above.put(bench.card.name, Ink::bold);
    above.line(fmt::format(" (sm_{}), CUDA {}", bench.card.architecture, bench.toolkit));
    put_ceilings(above.gap(), bench);

    constexpr const char* legend =
        "Medians from a cold L2 cache, on fresh values. The ratio is the library's time over the reference's, run by "
        "run.";
    Page below(colour);
    below.paragraph(legend, 0, Ink::dim);
    for (const BenchGap& gap : bench.gaps) below.paragraph(gap_words(gap), 0, Ink::yellow);
    return above.text() + "\n" + references_text(bench.rows, colour) + "\n" + below.text();
}

}  // namespace kgrade
