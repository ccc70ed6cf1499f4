// What a class's results say about the class.
#pragma once

#include "classroom/grades/gradebook.hpp"

namespace kgrade {

struct CaseRate {
    std::string name;
    bool hidden = false;
    int passed = 0;
    int judged = 0;
};

struct Mistake {
    FindingKind kind = FindingKind::crash;
    std::string example;
    std::vector<const Grade*> students;
};

struct SameCode {
    std::string course_file;  ///< Empty if it is only the same as each other's.
    std::vector<const Grade*> students;
};

struct ClassStatistics {
    std::map<std::string_view, int> verdicts;
    std::vector<double> percents;  ///< Rising, as are the ratios.
    std::vector<double> ratios;
    int lacking = 0;
    std::vector<CaseRate> cases;
    std::vector<Mistake> mistakes;  ///< The commonest first. Each student counts once, for the first cause.
    std::vector<SameCode> same_code;

    explicit ClassStatistics(const std::vector<Grade>& grades);
    [[nodiscard]] int count(std::string_view verdict) const;
};

double median_of(const std::vector<double>& rising);

/// The first error. Null if there is none.
const Finding* first_cause(const Grade& grade);

}  // namespace kgrade
