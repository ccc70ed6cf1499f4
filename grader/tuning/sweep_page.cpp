#include <fmt/core.h>

#include "report/html.hpp"
#include "report/words.hpp"
#include "tuning/charts.hpp"
#include "tuning/sweep_report.hpp"
#include "tuning/sweep_table.hpp"

namespace kgrade {
namespace {

constexpr const char* style = R"(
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

std::string element(const char* tag, std::string_view text, std::string_view kind = "") {
    return fmt::format("<{0}{1}>{2}</{0}>", tag, kind.empty() ? "" : fmt::format(" class=\"{}\"", kind),
                       escape_html(text));
}

std::string rows_of(const SweepTable& table) {
    std::string html = R"(<div class="wide"><table class="rows"><tr>)";
    for (const std::string& heading : table.headings) html += element("th", heading);
    html += "<td></td></tr>\n";
    const std::string* file = nullptr;
    for (const SweepRow& row : table.rows) {
        if (file == nullptr || *file != row.variant->file) {
            file = &row.variant->file;
            html += fmt::format("<tr><th class=\"file\" colspan=\"{}\">{}</th></tr>\n", row.cells.size() + 1,
                                escape_html(*file));
        }
        html += row.best                                   ? R"(<tr class="top">)"
                : row.variant->standing == Standing::right ? "<tr>"
                                                           : R"(<tr class="off">)";
        for (const std::string& cell : row.cells) html += element("td", cell);
        html += element("td", row.mark) + "</tr>\n";
    }
    html += "</table></div>\n";
    for (std::size_t i = 0; i < table.notes.size(); ++i)
        html += element("p", fmt::format("[{}] {}", i + 1, table.notes[i])) + "\n";
    return html;
}

std::string section(const Sweep& sweep, std::size_t shape) {
    const SweepTable table = tabulate(sweep, shape);
    std::string html = element("h1", table.title) + "\n";
    if (!table.best.empty()) html += "<p>" + element("strong", table.best) + "</p>\n";
    for (const std::string& baseline : table.baselines) html += element("p", baseline) + "\n";
    html +=
        element("h2", "Heat map: " + (sweep.card ? words_for(sweep.rate) : "cache line use")) + heat_map(sweep, shape);
    if (const std::string chart = roofline(sweep, shape); !chart.empty()) {
        html += element("h2", "Roofline") + chart;
        html += element("p",
                        "The roofs follow from the card's clocks. Work and traffic are the least that the assignment "
                        "needs, so every variant stands at the same place across; hollow red ones are wrong.",
                        "quiet");
    } else if (!sweep.card) {
        html += element("p", "These are counts, not speeds. Times and the roofline need a GPU.", "quiet");
    }
    return html + element("h2", "Every combination") + rows_of(table);
}

}  // namespace

std::string sweep_page(const Sweep& sweep) {
    std::string body;
    for (const std::string& notice : sweep.notices) body += element("p", notice, "notice") + "\n";
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape) body += section(sweep, shape);
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
{}<style>{}</style></head>
<body>
{}{}
</body></html>
)",
                       element("title", "Sweep of " + sweep.assignment), style, body,
                       element("p", legend_of(sweep), "quiet"));
}

}  // namespace kgrade
