// What Gradescope shows of one part of a grade. A student reads it at once and may upload again, so what is not
// withheld must be the same whatever the hidden cases did.
#pragma once

#include <string>
#include <vector>

#include "classroom/grades/grade.hpp"

namespace kgrade {

/// A row of the site's list. Its points are the gradebook's, until they are written.
struct SiteTest {
    std::string name;
    double score = 0;
    double max_score = 0;
    bool passed = false;
    std::string output;
    bool withheld = false;  ///< Until the grades are published.
};

/// One for each case that was judged, and one for speed if that was. For a part with no result, one that says why.
std::vector<SiteTest> site_tests_of(const Grade& grade, const PartGrade& part);

/// False for a part with no result.
bool ran_hidden_cases(const PartGrade& part);

/// Its report, as if the assignment had no hidden cases. Empty if there is nothing to tell.
std::string public_report(const PartGrade& part);

}  // namespace kgrade
