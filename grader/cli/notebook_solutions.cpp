#include "cli/notebook_solutions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "classroom/intake/file_names.hpp"
#include "classroom/intake/notebook.hpp"
#include "compile/staff_files.hpp"
#include "spec/lab.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/prefer.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

std::vector<SolutionFile> written_cuda_cells(const std::string& notebook, const fs::path& folder) {
    std::vector<SolutionFile> files;
    for (const NotebookFile& file : Notebook::read(notebook).files) {
        if (file.is_replaced) {
            fmt::print(stderr, "{} is not checked, as a later cell writes that file. Delete one before you hand in.\n",
                       printable(notebook + "/" + file.path));
            continue;
        }
        write_file(folder / file.path, file.text);
        if (is_cuda_name(file.path)) files.push_back({notebook + "/" + file.path, folder / file.path});
    }
    if (!files.empty()) return files;
    throw InputError(fmt::format("{} has no solution; start its cell with the line %%writefile kernel.cu", notebook));
}

std::vector<SolutionFile> solutions_in_notebook(const Course& course, const std::string& notebook,
                                                const std::string& named, const fs::path& folder) {
    std::vector<SolutionFile> files = written_cuda_cells(notebook, folder);
    if (named.empty()) {
        prefer(files, [&](const SolutionFile& file) { return course.assignment_for(file.path).has_value(); });
    } else {
        const std::vector<std::string> parts = assignments_in(course, {named});
        prefer(files, [&](const SolutionFile& file) {
            const std::optional<std::string> own = course.assignment_for(file.path);
            return !own || std::count(parts.begin(), parts.end(), *own) > 0;
        });
    }
    // Other cells may hold experiments, or what a solution includes.
    prefer(files, [&](const SolutionFile& file) {
        const std::optional<std::string> own = course.assignment_for(file.path);
        if (!own && named.empty()) return true;
        const std::string text = read_file(file.stored);
        const auto answers = [&](const std::string& part) {
            return StaffFiles::load(course, course.assignment(part)).is_answered_by(text);
        };
        const std::vector<std::string> parts = assignments_in(course, {own.value_or(named)});
        return std::any_of(parts.begin(), parts.end(), answers);
    });
    return files;
}

}  // namespace

std::vector<SolutionFile> with_notebooks_opened(const Course& course, const std::vector<std::string>& paths,
                                                const std::string& assignment, const fs::path& scratch) {
    std::vector<SolutionFile> files;
    for (const std::string& path : paths) {
        if (!is_notebook_name(path)) {
            files.push_back({path, path});
            continue;
        }
        const fs::path folder = scratch / std::to_string(files.size());
        for (SolutionFile& file : solutions_in_notebook(course, path, assignment, folder))
            files.push_back(std::move(file));
    }
    return files;
}

}  // namespace kgrade
