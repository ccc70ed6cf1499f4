#pragma once

#include <string>
#include <vector>

#include "author/handout/rehearsal.hpp"
#include "execution/card_file.hpp"

namespace kgrade {

/// The card that a handout carries, with the references' times on it. `record` is from the rehearsal. If that was on
/// the grading card and nothing describes it yet, it is calibrated now, so no submission may run afterwards.
CardFile card_to_carry(const Course& course, const std::vector<std::string>& assignments, const SpeedRecord& record,
                       const TellInstructor& tell);

}  // namespace kgrade
