// The grade of one part, from its stored measurements and today's spec.
#pragma once

#include <vector>

#include "classroom/folder/rerun_criteria.hpp"
#include "classroom/folder/result_folder.hpp"
#include "classroom/grades/grade.hpp"

namespace kgrade {

struct PartRules {
    Assignment assignment;
    double scale = 1;  ///< As `Lab::scale` gives it.
    RerunCriteria criteria;

    /// It points into these rules and into the student. Adds what staff should look at to `concerns`.
    [[nodiscard]] PartGrade grade(const Student& student, const ResultFolder& folder,
                                  std::vector<Concern>& concerns) const;
};

}  // namespace kgrade
