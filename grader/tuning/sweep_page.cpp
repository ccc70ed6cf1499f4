#include "report/markup.hpp"
#include "report/words.hpp"
#include "tuning/charts.hpp"
#include "tuning/sweep_report.hpp"
#include "tuning/sweep_view.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

constexpr const char* sweep_style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem } p { margin: .3rem 0; overflow-wrap: anywhere }
.quiet { color: #59636e } .notice { color: #8a5a00 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.panels { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; margin: .8rem 0; overflow-x: auto }
.heat caption { font-weight: 600; text-align: left; overflow-wrap: anywhere }
.heat th { font-weight: 400; color: #59636e; padding: .2rem .5rem } .heat tr > th:first-child { text-align: right }
.heat td[title] { width: 6.2rem; height: 2.9rem; text-align: center; border: 2px solid #fff; line-height: 1.1 }
.heat small { display: block } .heat .top { font-weight: 700; outline: 3px solid #e08a00; outline-offset: -4px }
.heat .off { color: #a40e26; background: repeating-linear-gradient(45deg, #fff, #fff 5px, #f8e8ea 5px, #f8e8ea 10px) }
.scale span { display: inline-block; width: 12rem; height: .7rem }
svg { width: 100%; font-size: 13px } svg text { fill: #1c2128 } .grid { stroke: #dde2e7 }
.roof { stroke: #1c2128; stroke-width: 2; fill: none }
circle.right { fill: #2f74b8; fill-opacity: .55 } circle.wrong { fill: none; stroke: #a40e26 }
circle.top { fill: #e08a00 } circle.library { fill: none; stroke: #1a7f37; stroke-width: 2 }
.wide { overflow-x: auto; margin-bottom: .8rem } .rows { width: 100%; white-space: nowrap }
.rows td, .rows th { text-align: right; padding: .15rem .5rem; border-bottom: 1px solid #e6eaee }
.rows th { white-space: normal; vertical-align: bottom }
.rows .file, .rows td:last-child { text-align: left } .rows .file { padding-top: .7rem }
.rows .top { background: #fff3d6; font-weight: 600 } .rows .off { color: #a40e26 }
)";

Markup row_html(const SweepRow& row) {
    Markup cells;
    for (const std::string& cell : row.cells) cells += markup("<td>{}</td>", cell);
    cells += markup("<td>{}</td>", row.mark);
    if (row.best) return markup("<tr class=\"top\">{}</tr>\n", cells);
    if (!row.variant->is_right()) return markup("<tr class=\"off\">{}</tr>\n", cells);
    return markup("<tr>{}</tr>\n", cells);
}

Markup table_html(const SweepView& view) {
    Markup headings;
    for (const std::string& heading : view.headings) headings += markup("<th>{}</th>", heading);
    Markup rows = markup("<tr>{}<td></td></tr>\n", headings);
    const std::size_t columns = view.headings.size() + 1;  // The last holds the marks.
    for (const SweepRow& row : view.rows) {
        if (row.starts_file) {
            rows += markup("<tr><th class=\"file\" colspan=\"{}\">{}</th></tr>\n", columns, row.variant->file);
        }
        rows += row_html(row);
    }
    Markup html = markup("<div class=\"wide\"><table class=\"rows\">{}</table></div>\n", rows);
    for (const std::string& note : view.notes) html += markup("<p>{}</p>\n", note);
    return html;
}

Markup quiet_paragraph(std::string_view text) { return markup("<p class=\"quiet\">{}</p>", text); }

Markup charts_html(const Sweep& sweep, std::size_t shape) {
    const bool is_estimated = !sweep.card && sweep.best(shape) != nullptr;
    std::string quantity = sweep.card ? words_for(sweep.rate) : "cache line use";
    if (is_estimated) quantity = "estimated " + words_for(sweep.rate);
    Markup html = markup("<h2>Heat map: {}</h2>{}", quantity, heat_map(sweep, shape));
    if (!sweep.card) {
        html += quiet_paragraph(fmt::format("These are {}. Times and the roofline need a GPU.",
                                            is_estimated ? "estimates" : "counts, not speeds"));
    }

    const Markup chart = roofline(sweep, shape);
    if (chart.empty()) return html;
    html += markup("<h2>Roofline</h2>{}", chart);
    html += quiet_paragraph(
        "The roofs follow from the card's clocks. Work and traffic are the least that the assignment needs, so every "
        "variant stands at the same place across; hollow red ones are wrong.");
    return html;
}

Markup shape_html(const Sweep& sweep, std::size_t shape) {
    const SweepView view = view_of(sweep, shape);
    Markup html = markup("<h1>{}</h1>\n", view.title);
    if (!view.best.empty()) html += markup("<p><strong>{}</strong></p>\n", view.best);
    for (const std::string& baseline : view.baselines) html += markup("<p>{}</p>\n", baseline);
    html += charts_html(sweep, shape);
    html += markup("<h2>Every combination</h2>{}", table_html(view));
    return html;
}

}  // namespace

std::string sweep_page(const Sweep& sweep) {
    Markup body;
    for (const std::string& notice : notices_of(sweep)) body += markup("<p class=\"notice\">{}</p>\n", notice);
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape) body += shape_html(sweep, shape);
    body += quiet_paragraph(legend_of(sweep));
    return html_page("Sweep of " + sweep.assignment, body, {.style = sweep_style});
}

}  // namespace kgrade
