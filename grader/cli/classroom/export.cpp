#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "classroom/export/exports.hpp"
#include "classroom/pages/grades_table.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/notices.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct ExportOptions {
    std::string folder;
    std::string form;
    std::string template_file;
    std::string only;
    ExportRequest request;
};

struct ExportForm {
    const char* name = nullptr;
    Exporter exporter = nullptr;
    bool is_zip = false;
};

constexpr ExportForm export_forms[] = {
    {.name = "canvas", .exporter = canvas_gradebook},
    {.name = "canvas-feedback", .exporter = canvas_feedback, .is_zip = true},
    {.name = "moodle", .exporter = moodle_worksheet},
    {.name = "moodle-feedback", .exporter = moodle_feedback, .is_zip = true},
    {.name = "gradescope", .exporter = gradescope_results},
    {.name = "junit", .exporter = junit_report},
};

const ExportForm& export_form_called(const std::string& name) {
    std::vector<std::string> names;
    for (const ExportForm& form : export_forms) {
        if (name == form.name) return form;
        names.emplace_back(form.name);
    }
    throw InputError(fmt::format("cannot export to '{}'; {}", name, suggest(name, names)));
}

std::vector<Grade> grades_to_export(const Gradebook& book, const std::string& only) {
    if (only.empty()) return book.grades();
    return {book.grade(book.list().at(only))};
}

int export_grades(ExportOptions options, const std::string& course) {
    const ExportForm& form = export_form_called(options.form);
    if (form.is_zip && isatty(STDOUT_FILENO) != 0) throw InputError("this writes a zip; add `> feedback.zip`");
    if (!options.request.points.empty() && form.exporter != gradescope_results)
        throw InputError("--points needs --to gradescope; Canvas and Moodle take the maximum from --template");
    options.request.template_file = options.template_file;
    const Gradebook book(ResultFolder::open(options.folder), course, options.request.encoding);
    print_for_staff(book.notices());
    const std::vector<Grade> grades = grades_to_export(book, options.only);
    print_for_staff(notices_of_adjustments(book, grades));
    const Export output = form.exporter(book, grades, options.request);
    std::fwrite(output.content.data(), 1, output.content.size(), stdout);
    print_for_staff(output.remarks);
    return output.has_grade ? exit_done : exit_not_graded;
}

}  // namespace

void add_export_command(Options& program) {
    const auto options = std::make_shared<ExportOptions>();
    program.command("export", "Write a class's grades or feedback to stdout, in a course system's form")
        .text("DIR", options->folder, "", "The result folder", Options::Need::required)
        .text("--to", options->form, "FORM", "canvas, moodle, canvas-feedback, moodle-feedback, gradescope or junit",
              Options::Need::required)
        .text("--template", options->template_file, "FILE",
              "A fresh Canvas gradebook or Moodle worksheet, or Gradescope's submission_metadata.json")
        .text("--points", options->request.points, "N", "For Gradescope: what the grade is out of")
        .text("--column", options->request.column, "TITLE", "The column to fill, if it is not plain which")
        .text("--only", options->only, "ID", "This student alone")
        .flag("--partial", options->request.partial, "Export grades that lack speed or marks, out of the rest")
        .encoding(options->request.encoding, "the template and adjustments.csv")
        .action([options, &program] { return export_grades(*options, program.course()); });
}

}  // namespace kgrade
