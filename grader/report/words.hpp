// The words for a result's data. They can be changed freely: nothing decides by them.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "result/result.hpp"

namespace kgrade {

struct FindingWords {
    std::string message;  ///< What happened, in the assignment's terms. Starts in lower case, no full stop.
    std::string advice;   ///< What to do about it, in whole sentences.
    std::string detail;   ///< Preformatted lines, such as an error map.
    std::string more;     ///< Likewise, but only for a reader who asks for everything.
};

FindingWords words_for(const Finding& finding);

/// Completes "speed is not measured: ".
std::string words_for(const SpeedObstacle& obstacle);
/// Completes "not graded: ".
std::string words_for(const NotGraded& not_graded);
/// Whole sentences.
std::string words_for(const Notice& notice);
std::string words_for(Check check);
std::string words_for(Technique technique);
/// "GB/s" or "GFLOP/s".
std::string words_for(Rate rate);

/// The notices, then what the speed guide has to say.
std::vector<std::string> notices_of(const Result& result);
/// Empty for a result that has a grade.
std::string why_not_graded(const Result& result);
/// Empty where speed could be measured.
std::string why_not_timed(const Result& result);

/// An exception's text, with the words of its finding if it is a StaffCodeError.
std::string error_text(const std::exception& error);

/// The result and its words as one line of JSON.
std::string to_json_line(const Result& result);

}  // namespace kgrade
