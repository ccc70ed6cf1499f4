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
    const Finding* example = nullptr;
    std::vector<const Grade*> students;  ///< Each one's `first_error` is of the example's kind.
};

struct SameCode {
    std::string course_file;  ///< Empty if it is only the same as each other's.
    std::vector<const Grade*> students;
};

struct PartStatistics {
    std::string name;
    std::map<GradeStatus, int> statuses;
    std::vector<double> ratios;  ///< Rising.
    std::vector<CaseRate> cases;
    std::vector<Mistake> mistakes;  ///< The commonest first. Each student counts once.
    std::vector<SameCode> same_code;
};

/// It points into the grades that it was made from.
struct ClassStatistics {
    std::map<GradeStatus, int> statuses;
    std::vector<double> percents;  ///< Rising.
    int lacking = 0;               ///< How many scores are not final.
    std::vector<PartStatistics> parts;

    explicit ClassStatistics(const std::vector<Grade>& grades);
};

double median_of(const std::vector<double>& rising);

}  // namespace kgrade
