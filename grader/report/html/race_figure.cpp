#include "report/html/race_figure.hpp"

#include <utility>

#include "report/words/names.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Markup access_html(const Finding& finding, const Actor& actor, const SourceLine& where, std::string_view source) {
    constexpr std::size_t most_bytes = 300;
    const std::string name = actor_name({.launch = finding.subject.launch, .actor = actor});
    return markup("<div class=\"access\"><b>{}</b> {} {} on {}<code>{}</code></div>", name, action_verb(actor),
                  element_name(finding.subject), line_name(where, finding.where), trim(source).substr(0, most_bytes));
}

Markup bar_html(std::string_view kind, const std::string& text) {
    return markup("<div class=\"bar {}\"><span>{}</span></div>\n", kind, text);
}

Markup barrier_html(std::uint64_t number, const SourceLine& where, const Finding& finding) {
    std::string text = fmt::format("the block's barrier no. {}", number);
    if (where.line != 0) text += ", on " + line_name(where, finding.where);
    return bar_html("barrier", text);
}

/// What stands above the accesses, and what below.
std::pair<Markup, Markup> bounds_of(const Finding& finding) {
    const auto* span = finding.evidence.find<BarrierSpan>();
    if (span == nullptr) return {bar_html("edge", "the launch begins"), bar_html("edge", "the launch ends")};
    const Markup above = span->barriers_passed == 0 ? bar_html("edge", "the block begins")
                                                    : barrier_html(span->barriers_passed, span->begins_at, finding);
    if (span->end == SpanEnd::barrier) return {above, barrier_html(span->barriers_passed + 1, span->ends_at, finding)};
    return {above, bar_html("edge", span->end == SpanEnd::kernel_end ? "the block ends" : "and so on")};
}

}  // namespace

Markup race_figure(const Finding& finding) {
    const Subject& subject = finding.subject;
    if (finding.kind != FindingKind::race || !subject.actor || !subject.second_actor) return {};
    if (finding.evidence.find<UnorderedWork>() != nullptr) return {};
    Markup left = access_html(finding, *subject.actor, finding.where, finding.source);
    Markup right = access_html(finding, *subject.second_actor, finding.related, finding.related_source);
    if (finding.related < finding.where) std::swap(left, right);
    const auto [above, below] = bounds_of(finding);
    const char* caption = subject.actor->block == subject.second_actor->block
                              ? "Time runs downwards. No barrier lies between the two, so either may come first."
                              : "Time runs downwards. The two are in different blocks, and a block's barriers hold "
                                "only its own threads, so either may come first.";
    return markup(
        "<figure class=\"race\">{}<div class=\"threads\">{}<span class=\"which\">which<br>first?</span>{}</div>\n{}"
        "<figcaption class=\"key\">{}</figcaption></figure>\n",
        above, left, right, below, caption);
}

}  // namespace kgrade
