#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <memory>
#include <set>

#include "batch/export/exports.hpp"
#include "batch/intake/utf8_locale.hpp"
#include "batch/pages/feedback.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

class Zip {
public:
    explicit Zip(std::string& bytes) : writer_(archive_write_new(), archive_write_free) {
        const auto append = [](archive*, void* to, const void* data, std::size_t size) {
            static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
            return static_cast<la_ssize_t>(size);
        };
        require(archive_write_set_format_zip(writer_.get()));
        require(archive_write_set_bytes_in_last_block(writer_.get(), 1));
        require(archive_write_open(writer_.get(), &bytes, nullptr, append, nullptr));
    }

    void add(const std::string& path, const std::string& content) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), path.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
        archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
        require(archive_write_header(writer_.get(), entry.get()));
        require(archive_write_data(writer_.get(), content.data(), content.size()));
    }

    void close() { require(archive_write_close(writer_.get())); }

private:
    void require(la_ssize_t status) {
        const char* why = archive_error_string(writer_.get());
        if (status < 0)
            throw MachineError(fmt::format("cannot write the zip: {}", why == nullptr ? "no reason given" : why));
    }

    Utf8Locale locale_;
    std::unique_ptr<archive, int (*)(archive*)> writer_;
};

Export feedback_zip(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request,
                    const std::string& system) {
    Export output;
    require_final(grades, request, output);
    Zip zip(output.content);
    std::set<std::string> names;
    std::vector<std::string> elsewhere, disguised;
    for (const Grade& listed : grades) {
        const Student& student = *listed.student;
        if (!listed.score || student.handed == Handed::missing) continue;
        if (student.system != system || student.return_name.empty()) {
            elsewhere.push_back(student.id);
            continue;
        }
        if (!names.insert(student.return_name).second) continue;
        Grade grade = book.grade(student);
        // A group shares one file, so it holds nothing that is one member's alone.
        Student group = student;
        if (!student.group.empty()) {
            group.id = student.group;
            group.name.clear();
            grade = {&group, grade.record};
            if (grade.record) grade.score = grade.record->result.score;
            if (grade.record) grade.max_score = grade.record->result.max_score;
        }
        if (system == "moodle") {
            zip.add(student.return_name + "/feedback.txt", feedback_text(book, grade));
            zip.add(student.return_name + "/feedback.html", feedback_html(book, grade));
        } else {
            zip.add(student.return_name, feedback_text(book, grade));
            if (!student.return_name.ends_with(".cu")) disguised.push_back(student.id);
        }
    }
    zip.close();
    if (names.empty())
        throw InputError(
            fmt::format("no graded submission came from a {} download; feedback/ has each student's pages", system));
    remark_on(output, "Not from that system's download, so left out", elsewhere);
    remark_on(output, "Canvas shows the text under the upload's name, so these must rename it to .txt", disguised);
    output.remarks.push_back(fmt::format("Wrote feedback for {}.", counted(names.size(), "upload")));
    return output;
}

}  // namespace

Export canvas_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    return feedback_zip(book, grades, request, "canvas");
}

Export moodle_feedback(const Gradebook& book, const std::vector<Grade>& grades, const ExportRequest& request) {
    return feedback_zip(book, grades, request, "moodle");
}

}  // namespace kgrade
