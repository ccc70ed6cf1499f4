// What students hand in at once, and get one grade for. Its parts are assignments.
//
// An assignment is a lab of one part. A lab of several is a folder beside them, assignments/NAME, with a lab.toml and
// perhaps a README.md. docs/instructors.md describes the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/course.hpp"

namespace kgrade {

struct LabPart {
    std::string name;  ///< An assignment's.
    double weight = 1;
};

struct Lab {
    std::string name;
    std::string title;
    std::vector<LabPart> parts;
    /// Shared among the parts by weight. Empty for an assignment by itself, which keeps its own points.
    std::optional<double> points;

    /// A lab or an assignment. Throws an InputError with a suggestion, or with the file and line of a mistake.
    static Lab open(const Course& course, const std::string& name);
    static Lab of_one(const Assignment& assignment);
    /// Reads a lab.toml, without asking whether a course has its parts.
    static Lab parse(const std::string& name, std::string_view text, const std::filesystem::path& file);

    [[nodiscard]] bool has_own_file() const { return points.has_value(); }
    [[nodiscard]] std::vector<std::string> part_names() const;
    /// How many of the lab's points that part is worth.
    [[nodiscard]] double worth(const Assignment& part) const;
    /// The lab's points for each of that part's own.
    [[nodiscard]] double scale(const Assignment& part) const;
    /// As a lab.toml, without the author's comments. It must have its own file.
    [[nodiscard]] std::string text() const;
};

std::filesystem::path lab_file(const Course& course, const std::string& name);
/// Whether it has a lab or an assignment of that name.
bool has_lab(const Course& course, const std::string& name);
/// Those that have a lab.toml.
std::vector<std::string> lab_names(const Course& course);
/// `names`, with each lab replaced by its parts, and no repeats.
std::vector<std::string> assignments_in(const Course& course, const std::vector<std::string>& names);

/// `named`, which is what -a says, unless it is empty; then the lab or assignment that the download's path names.
Lab choose_lab(const Course& course, const std::string& named, const std::filesystem::path& download);

/// "scan.cu": what students call their file for a part.
std::string part_file_name(const std::string& part);
/// The file that students edit, in the assignment's folder of a handout. It is named after the part if one of that
/// handout's labs has it, and is kernel.cu otherwise.
std::filesystem::path file_to_edit(const Course& handout, const std::string& assignment);

}  // namespace kgrade
