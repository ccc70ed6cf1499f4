#include <fmt/core.h>

#include "report/table.hpp"
#include "report/terminal.hpp"
#include "system/page.hpp"
#include "tuning/bench.hpp"

namespace kgrade {
namespace {

std::string time_text(double milliseconds) { return milliseconds > 0 ? fmt::format("{:.4f}", milliseconds) : "-"; }

Cells ceiling(const char* name, double measured, double nominal, const char* unit) {
    return {name, figure(measured / 1e9), unit,
            nominal > 0 ? fmt::format("{:.0f}% of the {} that the clocks allow", 100 * measured / nominal,
                                      figure(nominal / 1e9))
                        : ""};
}

}  // namespace

std::string bench_report(const Bench& bench, bool colour) {
    Page page(colour);
    page.put(bench.card.name, Ink::bold).line(fmt::format(" (sm_{}), CUDA {}", bench.card.architecture, bench.toolkit));
    page.gap().line("Ceilings", Ink::bold);
    const double bandwidth = bench.card.peak_bytes_per_second;
    for (const std::string& line : aligned({ceiling("read", bench.ceilings.read_bytes, bandwidth, "GB/s"),
                                            ceiling("copy", bench.ceilings.copy_bytes, bandwidth, "GB/s"),
                                            ceiling("float32", bench.ceilings.flops, bench.card.peak_flops, "GFLOP/s")},
                                           "<><<"))
        page.tab(2).line(line);

    std::vector<Cells> rows{{"Reference", "shape", "ms", "rate", "library", "ms", "ratio", "target"}};
    for (const BenchRow& row : bench.rows) {
        const Timing& time = row.reference;
        rows.push_back({"  " + row.assignment, row.shape, time_text(time.milliseconds),
                        time.milliseconds > 0 ? rate_text(time, row.rate) : "-",
                        row.library.empty() ? "-" : row.library, time_text(row.library_milliseconds),
                        time.ratio > 0 ? fmt::format("{:.3f}", time.ratio) : "-",
                        row.target > 0 ? fmt::format("{:.2f}", row.target) : "-"});
    }
    const std::vector<std::string> lines = aligned(rows, "<<>><");
    page.gap().line(lines[0], Ink::bold);
    for (std::size_t i = 0; i < bench.rows.size(); ++i) {
        const BenchRow& row = bench.rows[i];
        const bool met = row.reference.ratio >= row.target;
        page.put(lines[i + 1]);
        if (row.target > 0 && row.reference.ratio > 0)
            page.put(met ? "  met" : "  MISSED", met ? Ink::green : Ink::red);
        page.end_line();
    }
    page.gap().paragraph(
        "Medians from a cold L2 cache, on fresh values. The ratio is the library's time over the "
        "reference's, run by run.",
        0, Ink::dim);
    for (const std::string& notice : bench.notices) page.paragraph(notice, 0, Ink::yellow);
    return page.text();
}

}  // namespace kgrade
