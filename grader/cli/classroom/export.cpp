#include <fmt/core.h>

#include <cstdio>

#include "classroom/export/exports.hpp"
#include "cli/classroom/commands.hpp"
#include "system/encoding.hpp"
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

Exporter exporter_for(const std::string& form) {
    const std::pair<const char*, Exporter> exporters[] = {
        {"canvas", canvas_gradebook},         {"canvas-feedback", canvas_feedback}, {"moodle", moodle_worksheet},
        {"moodle-feedback", moodle_feedback}, {"gradescope", gradescope_results},   {"junit", junit_report},
    };
    std::vector<std::string> names;
    for (const auto& [name, exporter] : exporters) {
        if (form == name) return exporter;
        names.emplace_back(name);
    }
    throw InputError(fmt::format("cannot export to '{}'; {}", form, suggest(form, names)));
}

int export_grades(ExportOptions options, const std::string& course) {
    const Exporter exporter = exporter_for(options.form);
    if (options.form.ends_with("-feedback") && isatty(STDOUT_FILENO) != 0)
        throw InputError("this writes a zip; add `> feedback.zip`");
    options.request.template_file = options.template_file;
    const Gradebook book(ResultFolder::open(options.folder), course);
    const Export output =
        exporter(book, options.only.empty() ? book.grades() : std::vector{book.grade(book.list().at(options.only))},
                 options.request);
    std::fwrite(output.content.data(), 1, output.content.size(), stdout);
    for (const std::string& remark : output.remarks) fmt::print(stderr, "{}\n", printable(remark));
    return exit_done;
}

}  // namespace

void add_export_command(Options& program) {
    const auto options = std::make_shared<ExportOptions>();
    program.command("export", "Write a class's grades or feedback to stdout, in a course system's form")
        .text("DIR", options->folder, "", "The result folder", Options::Need::required)
        .text("--to", options->form, "FORM", "canvas, moodle, canvas-feedback, moodle-feedback, gradescope or junit",
              Options::Need::required)
        .text("--template", options->template_file, "CSV", "A fresh Canvas gradebook or Moodle worksheet to fill in")
        .text("--column", options->request.column, "TITLE", "The column to fill, if it is not plain which")
        .text("--only", options->only, "ID", "This student alone")
        .flag("--partial", options->request.partial, "Export grades that lack speed or marks, out of the rest")
        .action([options, &program] { return export_grades(*options, program.course()); });
}

}  // namespace kgrade
