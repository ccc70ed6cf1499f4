#pragma once

#include "classroom/export/zip.hpp"
#include "classroom/grades/gradebook.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/words/words.hpp"
#include "fixture.hpp"
#include "system/csv.hpp"

namespace kgrade::testing {

/// A right solution to add. Different marks give different sources with the same device code.
std::string right_add(const std::string& mark = "");
/// Leaves the last element unwritten, on line 4.
std::string wrong_add();

/// An instructor's working folder: a course with a short version of add, and results in `results`.
///
/// The cases are `readable` and `one`, the hidden `covert` (7 x 13), and `timed`. The points are 70 and 30, and half
/// the reference's speed earns half of the 30.
class Classroom {
public:
    Classroom();

    [[nodiscard]] fs::path operator/(const fs::path& path) const { return place_.path() / path; }
    [[nodiscard]] Course course() const { return Course::open(place_.path()); }
    [[nodiscard]] ResultFolder folder() const { return ResultFolder::open_for(*this / "results", course(), lab); }
    [[nodiscard]] Gradebook book() const { return {folder(), {}}; }

    void write(const std::string& under, const ZipEntries& files) const;

    /// kgrade, run here.
    [[nodiscard]] Ran run(std::vector<std::string> arguments) const;
    /// `kgrade grade SOURCE -a LAB --out results`, which must succeed.
    Ran grade(const std::string& source, std::vector<std::string> options = {}) const;
    /// The same command, for a shell.
    [[nodiscard]] std::string grade_line(const std::string& source) const;
    [[nodiscard]] Ran shell(const std::string& script) const;
    /// "id verdict correctness" for each row of grades.csv.
    [[nodiscard]] std::string verdicts() const;
    [[nodiscard]] std::size_t runs_of(const std::string& id) const {
        return folder().history(id, "add").records.size();
    }

    // Without running anything.
    ClassList take(const std::string& source, const std::string& roster = {}, IntakeRequest request = {}) const;
    /// What the last `take` told staff.
    [[nodiscard]] std::string notices() const { return notices_; }
    /// "85 of 100", or "no grade".
    [[nodiscard]] std::string score_of(const std::string& id) const;
    /// As grades.csv has it.
    [[nodiscard]] std::string attention_to(const std::string& id) const;
    /// A record of the student's present source that passes every case at this ratio, on the "Test Card".
    [[nodiscard]] RunRecord passing(const std::string& id, double ratio = 1, const std::string& part = "add") const;

    std::string lab = "add";  ///< What is graded.

private:
    TemporaryFolder place_;
    mutable std::string notices_;
};

/// "id=file" for each student with a source, and "id=outcome" for the rest. Several parts are in the order of their
/// names.
std::string outcomes(const ClassList& list);

}  // namespace kgrade::testing
