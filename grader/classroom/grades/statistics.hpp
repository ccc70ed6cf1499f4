// What a class's results say about the class.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classroom/grades/grade.hpp"

namespace kgrade {

struct CaseRate {
    std::string name;
    bool hidden = false;
    int passed = 0;
    int judged = 0;
};

struct Mistake {
    FindingKind kind = FindingKind::crash;
    std::vector<const Grade*> students;  ///< Each one's `first_error` is of this kind.
};

struct SameCode {
    std::string course_file;  ///< Empty if it is only the same as each other's.
    std::vector<const Grade*> students;
};

/// It points into the grades that it was made from.
struct ClassStatistics {
    std::map<GradeStatus, int> statuses;
    std::vector<double> percents;  ///< Rising, as are the ratios.
    std::vector<double> ratios;
    int lacking = 0;  ///< How many scores are not final.
    std::vector<CaseRate> cases;
    std::vector<Mistake> mistakes;  ///< The commonest first. Each student counts once.
    std::vector<SameCode> same_code;

    explicit ClassStatistics(const std::vector<Grade>& grades);
    [[nodiscard]] int count(GradeStatus status) const;
};

double median_of(const std::vector<double>& rising);

}  // namespace kgrade
