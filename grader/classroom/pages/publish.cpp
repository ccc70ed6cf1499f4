#include "classroom/pages/publish.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "classroom/pages/feedback.hpp"
#include "classroom/pages/grades_table.hpp"
#include "classroom/pages/staff.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// Atomic, but not synced: hundreds of syncs take seconds, and the next run mends a page that a power cut has lost.
void write_if_changed(const fs::path& file, const std::string& text) {
    if (fs::is_regular_file(file) && read_file(file) == text) return;
    const fs::path draft = file.parent_path() / fmt::format(".{}.part", random_digest().hex());
    try {
        write_file(draft, text);
        fs::rename(draft, file);
    } catch (const std::exception&) {
        unlink(draft.c_str());
        throw;
    }
}

/// Reading the records takes most of the time, so the grades that it reads are returned.
std::vector<Grade> write_feedback(const Gradebook& book) {
    const fs::path folder = book.folder().root() / "feedback";
    const auto file_of = [&](const Grade& grade, const char* extension) {
        return folder / (file_name_for(grade.student->id) + extension);
    };
    std::vector<Grade> grades = book.grades([&](const Grade& grade) {
        write_if_changed(file_of(grade, ".html"), feedback_html(book, grade));
        write_if_changed(file_of(grade, ".txt"), feedback_text(book, grade));
    });
    std::set<fs::path> current;
    for (const Grade& grade : grades) current.insert({file_of(grade, ".html"), file_of(grade, ".txt")});
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
        const fs::path extension = entry.path().extension();
        if ((extension == ".html" || extension == ".txt") && !current.contains(entry.path())) fs::remove(entry.path());
    }
    return grades;
}

}  // namespace

Publication publish(const Gradebook& book, bool colour) {
    std::vector<Grade> grades = write_feedback(book);
    std::vector<std::string> notices = notices_of_adjustments(book, grades);
    const std::string before = last_grades_csv(book);
    const std::string after = grades_csv(book, grades);
    write_if_changed(book.folder().root() / "index.html", class_page(book, grades));
    write_if_changed(book.folder().root() / "grades.csv", after);
    std::string summary = moved_grades(before, after, colour) + class_summary(book, grades, colour);
    return {.grades = std::move(grades), .notices = std::move(notices), .summary = std::move(summary)};
}

}  // namespace kgrade
