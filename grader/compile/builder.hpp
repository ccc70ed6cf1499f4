#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compile/configure.hpp"
#include "compile/staff_files.hpp"
#include "compile/submission.hpp"
#include "compile/toolchain.hpp"
#include "result/finding.hpp"
#include "spec/assignment.hpp"
#include "system/files.hpp"

namespace kgrade {

/// A built submission. The device code is the compiler's own output, never read from the executable, whose sections
/// the student controls.
struct Program {
    fs::path executable;
    std::string ptx;  ///< The student's files appear in it under `submission_root`.
    std::string cubin;
    std::string resources;                    ///< ptxas's report.
    std::shared_ptr<TemporaryFolder> folder;  ///< Keeps the executable alive; empty for a cached one.
    bool has_main = false;                    ///< As the submission's.
};

struct Build {
    std::optional<Program> program;  ///< Empty when an error among the findings stands in the way.
    std::vector<Finding> findings;
};

struct BuildAttempt;

/// What the judge asks of a builder. One serves many threads.
class ProgramBuilder {
public:
    virtual ~ProgramBuilder() = default;

    /// Throws a MachineError for a failure that may not be the student's, and an InputError for the course's own.
    [[nodiscard]] virtual Build build(const Assignment& assignment, const Submission& submission) const = 0;
    /// For a reference solution: cached, and a failure is an InputError.
    [[nodiscard]] virtual Program build_trusted(const Assignment& assignment, const fs::path& file) const = 0;
    /// The same program for the emulator, with PTX that keeps each local array, and each access on the line where it
    /// was written. The executable, the cubin and the resources stay those of `built`, which came from `build`. Empty
    /// if it cannot be made.
    [[nodiscard]] virtual std::optional<Program> unoptimised(const Program& built) const = 0;
    /// What ptxas reports of the same PTX for another architecture. Empty if it cannot be assembled for that.
    [[nodiscard]] virtual std::optional<std::string> resources_for(const Program& built, int architecture) const = 0;
    /// Gives each finding that has only a host site its source line.
    virtual void locate(const Program& program, const std::vector<Finding*>& findings) const = 0;
    /// Changes with anything but the submission that goes into a program.
    [[nodiscard]] virtual const std::string& fingerprint() const = 0;
};

/// Builds submissions with student_template. Meson configures it once per toolchain and architecture, in the cache.
/// Each submission then gets an empty folder with that Ninja file, so that nothing of an earlier one can be reused.
class Builder final : public ProgramBuilder {
public:
    /// `unreadable` is what the compiler may not read, wherever it lies. If `course_architecture` is the older, a
    /// submission that would not build for it gets a warning. Each submission is completed with `staff_files`.
    Builder(Toolchain toolchain, int architecture, std::vector<fs::path> unreadable,
            std::optional<int> course_architecture = std::nullopt, StaffFiles staff_files = {});

    [[nodiscard]] Build build(const Assignment& assignment, const Submission& submission) const override;
    [[nodiscard]] Program build_trusted(const Assignment& assignment, const fs::path& file) const override;
    [[nodiscard]] std::optional<Program> unoptimised(const Program& built) const override;
    [[nodiscard]] std::optional<std::string> resources_for(const Program& built, int architecture) const override;
    void locate(const Program& program, const std::vector<Finding*>& findings) const override;
    [[nodiscard]] const std::string& fingerprint() const override { return fingerprint_; }

    /// For `ProgramFiles`. Thrust and CUB are allowed, and device variables of any size.
    [[nodiscard]] Build build_own(const Submission& program) const;

private:
    // From here on, a submission is a completed one.
    [[nodiscard]] Build build_completed(const Assignment& assignment, const Submission& submission) const;
    [[nodiscard]] BuildAttempt attempt(const Assignment& assignment, const Submission& submission,
                                       const std::shared_ptr<TemporaryFolder>& folder) const;
    void lay_out(const fs::path& folder, const Assignment& assignment, const Submission& submission) const;
    [[nodiscard]] Finished run_ninja(const fs::path& folder, const char* target = "graded/program") const;
    /// Throws a MachineError unless the limits on a build are kgrade's own, and the toolchain works.
    void require_sound_machine(const Assignment& assignment, const Finished& failed) const;
    /// Throws an InputError if not even the stub builds with the supplied files.
    void require_sound_staff_files(const Assignment& assignment) const;
    /// Where the first error is in a supplied file, and the student's code is its cause, this says so instead.
    void name_misfit(std::vector<Finding>& findings, const Assignment& assignment, const Submission& submission) const;

    /// Of the sources that are laid out in `folder`. `architecture` is as nvcc names it.
    [[nodiscard]] Finished compile_for(const fs::path& folder, const std::string& architecture) const;
    [[nodiscard]] std::optional<Finding> needed_card(const fs::path& folder, const Finding& error) const;
    [[nodiscard]] std::optional<Finding> too_new_for_course(const Assignment& assignment, const Submission& submission,
                                                            const Program& program) const;

    [[nodiscard]] SourceLine line_at(const Program& program, std::uint64_t address) const;

    Toolchain toolchain_;
    int architecture_;
    int course_architecture_;
    std::vector<fs::path> unreadable_;
    ConfiguredTemplate template_;
    fs::path configured_;
    StaffFiles staff_files_;
    std::string fingerprint_;
};

}  // namespace kgrade
