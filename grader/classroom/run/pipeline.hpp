// Grading on this machine: every core builds and emulates, while each card times one submission at a time.
#pragma once

#include "classroom/folder/rerun_criteria.hpp"
#include "classroom/folder/result_folder.hpp"
#include "execution/hardware.hpp"

namespace kgrade {

struct RunSettings {
    std::string run;  ///< Names this command in its records.
    std::string version;
    std::string device = "auto";
    int jobs = 0;  ///< 0 for every core.
    bool again = false;
    bool unconfined = false;
    bool change_card = false;
};

/// Throws a MachineError where there is no Landlock, unless staff accept that.
void require_confinement(bool unconfined, int landlock);

/// What `Conditions::toolchain` holds.
std::string toolchain_condition(const Toolchain& toolchain, const std::string& version);

/// Those who need running, after saying why on stderr. With `again` that is everyone whom this run has not yet done.
std::vector<Student> still_to_run(const std::vector<Student>& students, const ResultFolder& folder,
                                  const RerunCriteria& criteria, const RunSettings& settings);

/// Stores each result as it ends.
void grade_here(const std::vector<Student>& students, const ResultFolder& folder, const Course& course,
                const RunSettings& settings);

}  // namespace kgrade
