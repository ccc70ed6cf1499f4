#include "report/speed_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/table.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t speed_indent = 2;

void put_estimate(Page& page, const SpeedView& view) {
    if (view.estimate.empty()) return;
    page.gap().put("Estimate for the " + view.card, Ink::bold).line(" (not measured, and never in a score)", Ink::dim);
    for (const std::string& sentence : view.estimate) page.paragraph(sentence, speed_indent);
    page.paragraph(view.caveat, speed_indent, Ink::dim);
}

void put_limits(Page& page, const SpeedView& view) {
    if (view.limits.empty()) return;
    page.gap().put("What limits it", Ink::bold).line(fmt::format(" (by a model of the {})", view.card), Ink::dim);
    for (const std::string& sentence : view.limits) page.paragraph(sentence, speed_indent);
}

void put_advice(Page& page, const SpeedView& view, bool in_full) {
    constexpr std::size_t usually_shown = 2;
    if (!view.why_no_advice.empty()) page.gap().paragraph(view.why_no_advice, 0, Ink::dim);
    if (view.advice.empty()) return;
    const std::size_t shown = in_full ? view.advice.size() : std::min(view.advice.size(), usually_shown);
    const char* more = shown < view.advice.size() ? "; --explain gives all" : "";
    page.gap().put("What to change", Ink::bold).line(fmt::format(" (largest gain first{})", more), Ink::dim);
    for (std::size_t i = 0; i < shown; ++i) {
        const AdviceView& advice = view.advice[i];
        page.paragraph(advice.heading + ":", speed_indent, Ink::bold);
        page.paragraph(advice.text, 2 * speed_indent).paragraph(advice.idea, 2 * speed_indent);
    }
}

void put_work(Page& page, const SpeedView& view, bool in_full) {
    if (view.work.empty()) return;
    Table table({{Align::left}});
    table.add_row({view.work_headings.begin(), view.work_headings.end()}, Ink::dim);
    for (const WorkRow& row : view.work) {
        if (row.is_near || in_full)
            table.add_row({row.cells.begin(), row.cells.end()}, row.is_own ? Ink::bold : Ink::plain);
    }
    table.put_on(page.gap(), speed_indent);
}

void put_ideas(Page& page, const SpeedView& view) {
    if (view.ideas.empty()) return;
    page.gap().put("The ladder", Ink::bold).line(" (by the ratio that each step reaches)", Ink::dim);
    for (const std::string& idea : view.ideas) page.paragraph(idea, speed_indent);
}

}  // namespace

void put_speed(Page& page, const SpeedView& view, bool in_full) {
    put_estimate(page, view);
    if (!view.wants_advice && !in_full) return;
    put_limits(page, view);
    put_advice(page, view, in_full);
    put_work(page, view, in_full);
    if (in_full) put_ideas(page, view);
    if (!view.stored_next_step.empty())
        page.gap().line("Next step", Ink::bold).paragraph(view.stored_next_step, speed_indent);
}

}  // namespace kgrade
