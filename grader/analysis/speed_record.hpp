// handout.toml: how fast the references are on the grading card. Students have no reference to run, so this is what
// their own times are set against.
#pragma once

#include <string>
#include <vector>

#include "device/card.hpp"
#include "execution/card_file.hpp"
#include "spec/course.hpp"

namespace kgrade {

struct ReferenceTime {
    std::string assignment;
    std::string case_name;
    double milliseconds = 0;
};

struct SpeedRecord {
    Card card;  ///< Its name and peak rates. The name is empty if nothing was timed.
    std::vector<ReferenceTime> times;

    /// Empty where the course is no handout.
    static SpeedRecord read(const Course& course);
    [[nodiscard]] std::string text() const;
    /// The times of one assignment, as a card's file lists them.
    [[nodiscard]] std::vector<ReferenceOnCard> references(const Assignment& assignment) const;
};

}  // namespace kgrade
