// The sources that staff give with an assignment: its stub, the headers that go with it, and perhaps a launcher.
//
// A supplied file is built from the course's own text, whatever a student has under its name. An editable one is the
// student's, and the course's text only stands in for one that was not handed in.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compile/functions.hpp"
#include "compile/source_tree.hpp"
#include "compile/submission.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// Where a handout keeps an assignment's sources as staff wrote them, apart from the copies that students work among.
std::filesystem::path originals_folder(const Course& handout, const std::string& assignment);

class StaffFiles {
public:
    /// Texts, by their paths from the stub's folder.
    using Files = std::map<std::string, std::string>;

    /// The spec says which files are whose. One of which it says nothing is supplied, unless the reference has another
    /// version of it or it holds an empty kernel to fill in. Throws an InputError.
    static StaffFiles load(const Course& course, const Assignment& assignment);

    [[nodiscard]] bool empty() const { return supplied_.empty() && editable_.empty(); }
    [[nodiscard]] bool has(const std::string& path) const {
        return supplied_.contains(path) || editable_.contains(path);
    }
    /// The launcher is among them.
    [[nodiscard]] const Files& supplied() const { return supplied_; }
    [[nodiscard]] const Files& editable() const { return editable_; }
    /// With its editable files.
    [[nodiscard]] const Submission& stub() const { return stub_; }
    /// Of all that can reach a submission's build. It is empty if the files are.
    [[nodiscard]] std::string digest() const;

    /// Whether a supplied file defines the assignment's function, so that students write only what it calls.
    [[nodiscard]] bool supplies_function() const { return supplies_function_; }
    /// The kernels and device functions that supplied files need and do not define.
    [[nodiscard]] const std::vector<FunctionText>& wanted() const { return wanted_; }
    /// Whether the text defines something that students are to write: the function or a libwb program, or else one of
    /// `wanted`.
    [[nodiscard]] bool is_answered_by(std::string_view text) const;
    /// Whether the text is that of a supplied file, but for comments and spacing.
    [[nodiscard]] bool is_supplied_text(std::string_view text) const;

    /// As the compiler gets it.
    [[nodiscard]] Submission completed(Submission submission) const;
    /// The same without the launcher, for staff's own code that defines the function.
    [[nodiscard]] Submission with_headers(Submission submission) const;

    /// Adds the student's changed copies of supplied files that they do not include, such as the launcher, so that they
    /// can be told.
    void add_changed_copies(Submission& submission, const SourceTree::Locator& locate) const;
    /// `Submission::load`, with the changed copies that lie beside the file.
    [[nodiscard]] Submission load_solution(const std::filesystem::path& file, const Encoding& encoding = {}) const;
    /// A warning at the first line that differs, for each of the submission's copies that does.
    [[nodiscard]] std::vector<Finding> changed_copies(const Submission& submission) const;
    /// A warning for each editable file that the submission includes and lacks.
    [[nodiscard]] std::vector<Finding> stand_ins(const Submission& submission) const;

private:
    void sort_by_owner(const Files& files, const Assignment& assignment, const Files& references);
    void find_wanted();
    void forward_other_spellings(Submission& submission) const;

    std::string function_ = "solve";
    std::string launcher_;
    Submission stub_;
    Files supplied_;
    Files editable_;
    bool supplies_function_ = false;
    bool takes_libwb_programs_ = false;
    std::vector<FunctionText> wanted_;
};

std::vector<std::string> paths_of(const StaffFiles::Files& files);

/// For a file of staff's that is called what a handout calls the stub.
std::string why_name_is_taken(const std::string& file);

}  // namespace kgrade
