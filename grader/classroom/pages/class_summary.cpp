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

void put_summary_line(Page& page, const char* label, const std::string& text) {
    constexpr std::size_t text_column = 11;
    page.put(label).tab(text_column).line(text);
}

void put_tallies(Page& page, const Gradebook& book, std::size_t students, const ClassStatistics& statistics) {
    std::vector<std::string> tallies;
    for (const StatusTally& tally : status_tallies) {
        const int count = statistics.count(tally.status);
        if (count > 0) tallies.push_back(fmt::format("{} {}", count, tally.label));
    }
    page.put(book.assignment().name + ": " + counted(students, "student"), Ink::bold).line("; " + join(tallies, ", "));
}

void put_spreads(Page& page, const Gradebook& book, const ClassStatistics& statistics) {
    const std::vector<double>& percents = statistics.percents;
    if (!percents.empty()) {
        put_summary_line(page, "Scores",
                         fmt::format("median {:.0f}%, from {:.0f}% to {:.0f}%", median_of(percents), percents.front(),
                                     percents.back()));
    }
    const std::vector<double>& ratios = statistics.ratios;
    if (!ratios.empty()) {
        put_summary_line(page, "Speed",
                         fmt::format("median {:.3f} of the reference's, from {:.3f} to {:.3f}", median_of(ratios),
                                     ratios.front(), ratios.back()));
    }
    if (book.folder().card().empty() && book.assignment().points.speed > 0) {
        put_summary_line(page, "Speed", "not measured; the same command on the grading GPU adds it");
    }
}

void put_mistakes(Page& page, const ClassStatistics& statistics) {
    constexpr std::size_t most_mistakes = 4;
    std::vector<std::string> mistakes;
    for (const Mistake& mistake : statistics.mistakes) {
        if (mistakes.size() == most_mistakes) break;
        mistakes.push_back(fmt::format("{} {}", mistake.students.size(), name_of(mistake.kind)));
    }
    if (!mistakes.empty()) put_summary_line(page, "Mistakes", join(mistakes, ", "));
}

void put_same_code(Page& page, const ClassStatistics& statistics) {
    std::size_t alike = 0;
    for (const SameCode& code : statistics.same_code) alike += code.students.size();
    if (alike == 0) return;
    put_summary_line(page, "Alike",
                     counted(alike, "submission") + " with the device code of another, or of a course file");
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

std::string short_path(const fs::path& path) {
    std::error_code gone;
    const fs::path here = fs::current_path(gone);
    if (gone || !lies_within(path, here)) return path.string();
    return path.lexically_relative(here).string();
}

std::string class_summary(const Gradebook& book, const std::vector<Grade>& grades, bool colour) {
    const ClassStatistics statistics(grades);
    Page page(colour);
    put_tallies(page, book, grades.size(), statistics);
    put_spreads(page, book, statistics);
    put_mistakes(page, statistics);
    put_same_code(page, statistics);
    put_concerns(page, grades);
    // Not through the Page, which would cut a long path.
    return page.gap().text() + printable(fmt::format("Report: {}\n", short_path(book.folder().root() / "index.html")));
}

}  // namespace kgrade
