#include <fmt/core.h>

#include <algorithm>

#include "classroom/grades/statistics.hpp"
#include "classroom/pages/concerns.hpp"
#include "classroom/pages/feedback.hpp"
#include "classroom/pages/staff.hpp"
#include "system/files.hpp"
#include "system/page.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// For the parts of a lab, `indent` sets the line under the part's own.
void put_summary_line(Page& page, const char* label, const std::string& text, std::size_t indent = 0) {
    constexpr std::size_t text_column = 11;
    page.put(std::string(indent, ' ') + label).tab(indent + text_column).line(text);
}

void put_scores(Page& page, const std::vector<double>& percents) {
    if (percents.empty()) return;
    put_summary_line(
        page, "Scores",
        fmt::format("median {:.0f}%, from {:.0f}% to {:.0f}%", median_of(percents), percents.front(), percents.back()));
}

void put_lack_of_speed(Page& page, const Gradebook& book) {
    const auto has_speed = [](const PartRules& part) { return part.assignment.points.speed > 0; };
    if (book.folder().card().empty() && std::ranges::any_of(book.parts(), has_speed))
        put_summary_line(page, "Speed", "not measured; the same command on the grading GPU adds it");
}

void put_ratios(Page& page, const std::vector<double>& ratios, std::size_t indent) {
    if (ratios.empty()) return;
    put_summary_line(page, "Speed",
                     fmt::format("median {:.3f} of the reference's, from {:.3f} to {:.3f}", median_of(ratios),
                                 ratios.front(), ratios.back()),
                     indent);
}

void put_mistakes(Page& page, const PartStatistics& statistics, std::size_t indent) {
    constexpr std::size_t most_mistakes = 4;
    std::vector<std::string> mistakes;
    for (const Mistake& mistake : statistics.mistakes) {
        if (mistakes.size() == most_mistakes) break;
        mistakes.push_back(fmt::format("{} {}", mistake.students.size(), name_of(mistake.example->kind)));
    }
    if (!mistakes.empty()) put_summary_line(page, "Mistakes", join(mistakes, ", "), indent);
}

void put_same_code(Page& page, const PartStatistics& statistics, std::size_t indent) {
    std::size_t alike = 0;
    for (const SameCode& code : statistics.same_code) alike += code.students.size();
    if (alike == 0) return;
    put_summary_line(page, "Alike",
                     counted(alike, "submission") + " with the device code of another, or of a course file", indent);
}

void put_parts(Page& page, const std::vector<PartStatistics>& parts) {
    const std::size_t indent = parts.size() > 1 ? 2 : 0;
    for (const PartStatistics& part : parts) {
        if (parts.size() > 1) page.gap().put(part.name, Ink::bold).line(": " + tallies_text(part.statuses));
        put_ratios(page, part.ratios, indent);
        put_mistakes(page, part, indent);
        put_same_code(page, part, indent);
    }
}

void put_concerns(Page& page, const std::vector<Grade>& grades) {
    constexpr std::size_t most_named = 4;
    constexpr std::size_t most_lines = 12;
    ConcernList concerns;
    for (const Grade& grade : grades) {
        for (const Concern& concern : grade.concerns) concerns.add(grade, concern);
    }
    std::vector<std::string> lines;
    for (const SharedConcern& concern : concerns.entries()) {
        if (concern.grades.size() > most_named) {
            lines.push_back(fmt::format("Each of {} students {}", concern.grades.size(), concern.words));
            continue;
        }
        for (const Grade* grade : concern.grades) lines.push_back(full_name(*grade->student) + " " + concern.words);
    }
    if (lines.empty()) return;
    page.gap().line("Needs attention", Ink::yellow);
    for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i) page.paragraph(lines[i], 2);
    if (lines.size() > most_lines) page.line(fmt::format("  and {} more", lines.size() - most_lines), Ink::dim);
}

}  // namespace

std::string tallies_text(const std::map<GradeStatus, int>& statuses) {
    std::vector<std::string> tallies;
    for (const StatusTally& tally : status_tallies) {
        if (statuses.contains(tally.status))
            tallies.push_back(fmt::format("{} {}", statuses.at(tally.status), tally.label));
    }
    return join(tallies, ", ");
}

std::string short_path(const fs::path& path) {
    std::error_code gone;
    const fs::path here = fs::current_path(gone);
    if (gone || !lies_within(path, here)) return path.string();
    return path.lexically_relative(here).string();
}

std::string class_summary(const Gradebook& book, const std::vector<Grade>& grades, bool colour) {
    const ClassStatistics statistics(grades);
    Page page(colour);
    page.put(book.lab().name + ": " + counted(grades.size(), "student"), Ink::bold);
    page.line("; " + tallies_text(statistics.statuses));
    put_scores(page, statistics.percents);
    put_lack_of_speed(page, book);
    put_parts(page, statistics.parts);
    put_concerns(page, grades);
    // Not through the Page, which would cut a long path.
    return page.gap().text() + printable(fmt::format("Report: {}\n", short_path(book.folder().root() / "index.html")));
}

}  // namespace kgrade
