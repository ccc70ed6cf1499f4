#include "tuning/sweep_report.hpp"

#include <fmt/core.h>

#include "system/page.hpp"
#include "tuning/sweep_table.hpp"

namespace kgrade {
namespace {

std::string table_text(const SweepTable& table, bool colour) {
    std::vector<Cells> cells{table.headings};
    for (const SweepRow& row : table.rows) cells.push_back(row.cells);
    const std::vector<std::string> lines = aligned(cells);
    // A Page would cut the figures off a table with many macros, so only the words go through one.
    std::string text = Page(colour).paragraph(table.title, 0, Ink::bold).text() + "\n  " + lines[0] + "\n";
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        const SweepRow& row = table.rows[i];
        if (i == 0 || row.variant->file != table.rows[i - 1].variant->file)
            text += Page(colour).line(row.variant->file, Ink::bold).text();
        text += "  " + lines[i + 1];
        if (!row.mark.empty()) text += "  " + Page(colour).put(row.mark, row.best ? Ink::green : Ink::red).text();
        text += "\n";
    }
    Page below(colour);
    for (std::size_t i = 0; i < table.notes.size(); ++i)
        below.paragraph(fmt::format("[{}] {}", i + 1, table.notes[i]), 0);
    below.gap().paragraph(table.best, 0, Ink::bold);
    for (const std::string& baseline : table.baselines) below.paragraph(baseline, 0);
    return text + "\n" + below.gap().text();
}

}  // namespace

std::string sweep_report(const Sweep& sweep, bool colour) {
    std::string text;
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape)
        text += table_text(tabulate(sweep, shape), colour);
    Page page(colour);
    page.paragraph(legend_of(sweep), 0, Ink::dim);
    for (const std::string& notice : sweep.notices) page.paragraph(notice, 0, Ink::yellow);
    return text + page.text();
}

}  // namespace kgrade
