#include "tuning/sweep_report.hpp"

#include "report/table.hpp"
#include "system/page.hpp"
#include "tuning/sweep_view.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

/// The headings' line first.
std::vector<std::string> aligned_rows(const SweepView& view) {
    Table table;
    table.add_row({view.headings.begin(), view.headings.end()});
    for (const SweepRow& row : view.rows) table.add_row({row.cells.begin(), row.cells.end()});
    return table.lines();
}

/// A Page would cut the figures off a table with many macros, so only the words go through one.
std::string rows_text(const SweepView& view, bool colour) {
    const std::vector<std::string> lines = aligned_rows(view);
    std::string text = "  " + lines.front() + "\n";
    for (std::size_t i = 0; i < view.rows.size(); ++i) {
        const SweepRow& row = view.rows[i];
        if (row.starts_file) text += Page(colour).line(row.variant->file, Ink::bold).text();
        text += "  " + lines[i + 1];
        if (!row.mark.empty()) {
            const Ink ink = row.best ? Ink::green : Ink::red;
            text += "  " + Page(colour).put(row.mark, ink).text();
        }
        text += "\n";
    }
    return text;
}

std::string shape_text(const SweepView& view, bool colour) {
    Page above(colour);
    above.paragraph(view.title, 0, Ink::bold);

    Page below(colour);
    for (const std::string& note : view.notes) below.paragraph(note, 0);
    below.gap().paragraph(view.best, 0, Ink::bold);
    for (const std::string& baseline : view.baselines) below.paragraph(baseline, 0);
    below.gap();
    return above.text() + "\n" + rows_text(view, colour) + "\n" + below.text();
}

}  // namespace

std::string sweep_report(const Sweep& sweep, bool colour) {
    std::string text;
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape) text += shape_text(view_of(sweep, shape), colour);
    Page footer(colour);
    footer.paragraph(legend_of(sweep), 0, Ink::dim);
    for (const std::string& notice : notices_of(sweep)) footer.paragraph(notice, 0, Ink::yellow);
    return text + footer.text();
}

}  // namespace kgrade
