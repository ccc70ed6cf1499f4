#pragma once

#include <map>
#include <string>
#include <vector>

#include "classroom/grades/grade.hpp"

namespace kgrade {

/// One thing to look at, and everyone of whom it is true.
struct SharedConcern {
    std::string words;  ///< Follows a student's name.
    std::vector<const Grade*> grades;
};

/// Those of students with no grade come first.
class ConcernList {
public:
    void add(const Grade& grade, const Concern& concern);
    /// For what is worth a line, but keeps nobody from a grade that they have earned.
    void add_remark(const Grade& grade, const std::string& words);

    [[nodiscard]] std::vector<SharedConcern> entries() const;

private:
    using ByWords = std::map<std::string, std::vector<const Grade*>>;

    ByWords urgent_;
    ByWords others_;
};

}  // namespace kgrade
