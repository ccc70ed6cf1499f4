#include "report/html/listing.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <tuple>

#include "analysis/line_costs.hpp"
#include "report/html/warp_figure.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t most_line_bytes = 1000;
constexpr int context_lines = 2;

/// The lines of one of the submission's files, without the empty ones at its end.
std::vector<std::string_view> source_lines(const Submission& submission, const std::string& file) {
    const auto header = submission.headers.find(file);
    if (file != submission.name && header == submission.headers.end()) return {};
    std::string_view text = file == submission.name ? submission.text : header->second;
    while (text.ends_with('\n')) text.remove_suffix(1);
    std::vector<std::string_view> lines = split(text, '\n');
    for (std::string_view& line : lines) {
        if (line.ends_with('\r')) line.remove_suffix(1);
        line = line.substr(0, most_line_bytes);
    }
    return lines;
}

/// `lines` is a set of lines, or a map from them.
template <class Lines>
bool is_near_one(const Lines& lines, const SourceLine& where) {
    return lines.lower_bound({where.file, where.line - context_lines}) !=
           lines.upper_bound({where.file, where.line + context_lines});
}

/// All that is known of one line.
struct Margin {
    KernelProfile counts;  ///< Its lines are this one, once for each kernel that has it.
    std::vector<const MarginNote*> notes;
    Markup figures;
    std::uint32_t waste = 0;  ///< The most of any of its figures.
};

using Margins = std::map<SourceLine, Margin>;

Margins margins_of(const Result& result, const std::vector<MarginNote>& notes, Allowance for_figures) {
    Margins margins;
    for (const KernelProfile& kernel : result.profiles) {
        for (const LineCounts& line : kernel.lines) margins[line.where].counts.lines.push_back(line);
    }
    for (const MarginNote& note : notes) margins[note.where].notes.push_back(&note);
    for (const WarpRequest& request : result.warp_requests) {
        const Markup figure = warp_figure(request);
        if (!for_figures.take(figure)) continue;
        Margin& margin = margins[request.where];
        margin.figures += figure;
        margin.waste = std::max(margin.waste, request.cost - request.least_cost);
    }
    return margins;
}

/// The line that starts open: of those that have a figure, the first with a note, or else the most wasteful.
const Margin* first_to_open(const Margins& margins, const std::vector<MarginNote>& notes) {
    for (const MarginNote& note : notes) {
        if (!margins.at(note.where).figures.empty()) return &margins.at(note.where);
    }
    const Margin* chosen = nullptr;
    const auto rank = [](const Margin& one) { return std::tuple(one.waste, LineCosts(one.counts).instructions); };
    for (const auto& [where, margin] : margins) {
        if (!margin.figures.empty() && (chosen == nullptr || rank(margin) > rank(*chosen))) chosen = &margin;
    }
    return chosen;
}

Markup chip(const std::string& text, bool is_wasteful) {
    return markup("<span class=\"chip {}\">{}</span>", is_wasteful ? "wasteful" : "lean", text);
}

Markup memory_chips(const LineCosts& costs) {
    // One sector too many comes of where a row happens to start.
    constexpr double notable_sectors = 2;
    constexpr double notable_conflicts = 0.5;
    Markup chips;
    if (costs.sectors_per_request() - costs.ideal_sectors_per_request() >= notable_sectors) {
        chips += chip("not coalesced", true);
    } else if (costs.global_requests > 0) {
        chips += chip("global", false);
    }
    if (costs.conflicts_per_request() >= notable_conflicts) {
        chips += chip("bank conflicts", true);
    } else if (costs.shared_requests > 0) {
        chips += chip("shared", false);
    }
    return chips;
}

std::string share_text(double share) {
    constexpr double least_shown = 0.005;
    return share < least_shown ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

Markup counts_html(const LineCosts& costs, double share) {
    if (costs.instructions == 0) return {};
    Markup items = markup("<li><b>{}</b> of the instructions run<li><b>{:.0f}%</b> of the lanes active",
                          share_text(share), 100 * costs.active_share());
    if (costs.global_requests > 0) {
        items += markup("<li><b>{:.1f}</b> sectors a request on average, of which {:.1f} are needed",
                        costs.sectors_per_request(), costs.ideal_sectors_per_request());
    }
    if (costs.shared_requests > 0)
        items += markup("<li><b>{:.1f}</b> bank conflicts a request on average", costs.conflicts_per_request());
    return markup("<ul class=\"counts\">{}</ul>\n", items);
}

class Listing {
public:
    Listing(const Submission& submission, const Result& result, const std::vector<MarginNote>& notes,
            const std::string& prefix, Allowance for_figures)
        : submission_(submission),
          prefix_(prefix),
          margins_(margins_of(result, notes, for_figures)),
          opened_(first_to_open(margins_, notes)) {
        for (const KernelProfile& kernel : result.profiles) instructions_ += LineCosts(kernel).instructions;
    }

    /// If not `whole`, it has only the lines near those with a margin. False if the allowance ran out.
    bool add_file(Markup& page, const std::string& file, bool whole, Allowance& allowance) const {
        const Markup opening = markup("<h3>{}</h3>\n<div class=\"listing\">\n", file);
        if (!allowance.take(opening)) return false;
        page += opening;
        bool fits = true;
        SourceLine where{file, 0};
        for (const std::string_view text : source_lines(submission_, file)) {
            ++where.line;
            if (!whole && !is_near_one(margins_, where)) continue;
            const Markup line = line_html(where, text);
            fits = allowance.take(line);
            if (!fits) break;
            page += line;
        }
        page += Markup{"</div>\n"};
        return fits;
    }

private:
    [[nodiscard]] Markup line_html(const SourceLine& where, std::string_view text) const {
        const Markup code = markup("<code data-line=\"{}\">{}</code>", where.line, text);
        const auto found = margins_.find(where);
        if (found == margins_.end()) return markup("<div class=\"line\">{}</div>\n", code);

        const Margin& margin = found->second;
        const LineCosts costs(margin.counts);
        const double share = ratio_or_zero(costs.instructions, instructions_);
        Markup row = code;
        if (costs.instructions > 0)
            row = markup(R"(<span class="cost" style="--share:{:.3f}">{}</span>{})", share, share_text(share), code);
        row += markup("<span class=\"chips\">{}</span>", memory_chips(costs));

        std::optional<Severity> gravest;
        for (const MarginNote* note : margin.notes) {
            row += markup("<span class=\"margin-note {}\">{}</span>", name_of(note->severity), note->text);
            gravest = std::min(gravest.value_or(note->severity), note->severity);
        }
        const Markup attributes = markup(R"(class="line {}" id="{}")", gravest ? name_of(*gravest) : "",
                                         line_anchor(submission_, where, prefix_));
        const Markup inside = markup("{}{}", counts_html(costs, share), margin.figures);
        if (inside.empty()) return markup("<div {}>{}</div>\n", attributes, row);
        return markup(
            "<details name=\"{}lines\"{}><summary {}>{}</summary>\n<div class=\"inside\">{}</div></details>\n", prefix_,
            &margin == opened_ ? " open" : "", attributes, row, inside);
    }

    const Submission& submission_;
    const std::string& prefix_;
    Margins margins_;
    const Margin* opened_;
    double instructions_ = 0;
};

}  // namespace

Markup excerpt(const Submission& submission, const std::string& file, const std::set<SourceLine>& flagged) {
    Markup lines;
    SourceLine where{file, 0};
    int last_shown = 0;
    for (const std::string_view text : source_lines(submission, file)) {
        ++where.line;
        if (!is_near_one(flagged, where)) continue;
        if (last_shown != 0 && last_shown + 1 != where.line) lines += markup("<span data-line=\"...\">\n</span>");
        last_shown = where.line;
        const Markup attribute{flagged.contains(where) ? " class=\"flagged\"" : ""};
        lines += markup("<span data-line=\"{}\"{}>{}\n</span>", where.line, attribute, text);
    }
    if (lines.empty()) return {};
    return markup("<pre tabindex=\"0\">{}</pre>\n", lines);
}

Markup annotated_source(const Submission& submission, const Result& result, const std::vector<MarginNote>& notes,
                        const std::string& prefix, Allowance allowance) {
    const Listing listing(submission, result, notes, prefix, allowance.one_in(2));
    const auto add_files = [&](Markup& page, bool whole) {
        Allowance left = allowance;
        return listing.add_file(page, submission.name, whole, left) &&
               std::ranges::all_of(submission.headers, [&](const auto& header) {
                   return listing.add_file(page, header.first, whole, left);
               });
    };
    Markup page;
    if (!result.profiles.empty()) {
        page += markup(
            "<p class=\"dim\">The margin has each line's share of the instructions run, at {}. Choose a line to see "
            "what a warp does there.</p>\n",
            result.profiled_sizes);
    }
    Markup all = page;
    if (add_files(all, /*whole=*/true)) return all;
    page += markup("<p class=\"dim\">The source is too long for this page, so only part of it is shown.</p>\n");
    add_files(page, /*whole=*/false);
    return page;
}

std::string line_anchor(const Submission& submission, const SourceLine& where, const std::string& prefix) {
    if (where.file == submission.name) return fmt::format("{}line{}", prefix, where.line);
    const auto header = std::distance(submission.headers.begin(), submission.headers.find(where.file));
    return fmt::format("{}header{}-line{}", prefix, header + 1, where.line);
}

}  // namespace kgrade
