#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compile/builder.hpp"
#include "execution/hardware.hpp"
#include "execution/worker_pool.hpp"
#include "problem/problem.hpp"
#include "result/circumstances.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// All that a judge works with. Tests make their own, with no compiler and no card behind them.
struct JudgeParts {
    Course course;
    Problem problem;
    StaffFiles staff_files;  ///< The builder has them too.
    Toolchain toolchain;
    Hardware hardware;
    std::shared_ptr<const ProgramBuilder> builder;
    std::shared_ptr<WorkerPool> workers = std::make_shared<WorkerPool>();
    std::vector<fs::path> unreadable;  ///< To submissions, and to their compilers and workers.
    std::vector<Notice> notices;       ///< For every result.
};

/// This machine's, for one of the course's assignments. Throws if the course or the machine is not fit to judge it.
JudgeParts find_judge_parts(Course course, const std::string& assignment_name, DeviceChoice device,
                            std::vector<fs::path> also_unreadable = {});

}  // namespace kgrade
