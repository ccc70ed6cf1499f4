// Which of a student's records counts, and whether it needs doing again.
#pragma once

#include "classroom/folder/records.hpp"
#include "spec/course.hpp"

namespace kgrade {

/// The parts that follow from the course. The toolchain's are left empty.
Conditions course_conditions(const Course& course, const Assignment& assignment);

/// A digest of what a spec says, less its points, weights, title and ladder.
std::string measured_spec_digest(std::string_view toml);

struct RerunCriteria {
    Conditions conditions;
    std::string card;  ///< The folder's.
    bool has_gpu = false;
    bool can_time = false;
};

/// Among the records of this very source: one with a grade before one without, one of today's cases before an older
/// one, one timed on the folder's card before one that was not, and then the latest. Null if there is none.
const RunRecord* counting_record(const std::vector<RunRecord>& records, const std::string& source,
                                 const RerunCriteria& criteria);

/// Why this source should be run, in a few words; empty if it should not.
std::string reason_to_run(const std::vector<RunRecord>& records, const std::string& source,
                          const RerunCriteria& criteria);

}  // namespace kgrade
