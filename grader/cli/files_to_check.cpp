#include "cli/files_to_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "cli/notebook_solutions.hpp"
#include "cli/solution_files.hpp"
#include "compile/staff_files.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The files are read again and again, since editors replace one in many ways and WSL reports no events from Windows.
constexpr std::chrono::milliseconds time_between_readings{200};

/// A whole program may be for no assignment at all.
std::string assignment_to_check(const Course& course, const FileChoice& choice, const SolutionFile& file) {
    try {
        return assignment_of_solution(course, choice.assignment, file.path);
    } catch (const InputError& error) {
        const Submission source = Submission::load(file.stored, choice.encoding);
        const bool is_program =
            source.line_that_defines("main").line != 0 && source.line_that_defines("solve").line == 0;
        if (!choice.assignment.empty() || !is_program) throw;
        throw InputError(fmt::format("{}\nIt has its own main. To check it as it is, with no assignment: kgrade run {}",
                                     error.what(), shell_quoted(file.path)));
    }
}

FileToCheck load_file_to_check(const Course& course, const FileChoice& choice, const SolutionFile& file) {
    std::error_code error;
    const fs::file_time_type saved = fs::last_write_time(file.stored, error);
    if (error) throw InputError(fmt::format("cannot read {}: {}", file.path, error.message()));
    const std::string name = assignment_to_check(course, choice, file);
    const StaffFiles staff = StaffFiles::load(course, course.assignment(name));
    return {.path = file.path,
            .assignment = name,
            .submission = staff.load_solution(file.stored, choice.encoding),
            .saved = file.stored == file.path ? saved : fs::file_time_type{}};
}

bool is_same_save(const FileToCheck& a, const FileToCheck& b) {
    return a.path == b.path && a.saved == b.saved && a.submission.text == b.submission.text &&
           a.submission.headers == b.submission.headers;
}

/// An editor may take a moment to write a file, or to put the new one in the old one's place.
std::vector<FileToCheck> load_when_still(const Course& course, const FileChoice& choice) {
    std::vector<FileToCheck> last_reading;
    std::string last_error;
    std::string said;
    for (;;) {
        std::this_thread::sleep_for(time_between_readings);
        throw_if_interrupted();
        try {
            std::vector<FileToCheck> files = load_files_to_check(course, choice);
            if (std::ranges::equal(files, last_reading, is_same_save)) return files;
            last_reading = std::move(files);
            last_error.clear();
        } catch (const InputError& error) {
            if (last_error == error.what() && said != last_error) {
                said = last_error;
                fmt::print(stderr, "kgrade: {}\n", printable(said));
            }
            last_error = error.what();
        }
    }
}

}  // namespace

std::vector<FileToCheck> load_files_to_check(const Course& course, const FileChoice& choice) {
    std::vector<FileToCheck> files;
    const TemporaryFolder cells;
    const std::vector<std::string> paths = solution_files(course, choice.files, choice.assignment);
    for (const SolutionFile& file : with_notebooks_opened(course, paths, choice.assignment, cells.path()))
        files.push_back(load_file_to_check(course, choice, file));
    return files;
}

std::vector<FileToCheck> wait_for_saves(const Course& course, const FileChoice& choice,
                                        std::vector<FileToCheck>& known) {
    std::vector<FileToCheck> saved;
    while (saved.empty()) {
        std::vector<FileToCheck> files = load_when_still(course, choice);
        for (const FileToCheck& file : files) {
            const auto is_known = [&](const FileToCheck& one) { return is_same_save(one, file); };
            if (std::ranges::none_of(known, is_known)) saved.push_back(file);
        }
        known = std::move(files);
    }
    return saved;
}

}  // namespace kgrade
