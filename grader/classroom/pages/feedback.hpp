// What one student gets back. It names no hidden case and no other student.
#pragma once

#include "classroom/grades/gradebook.hpp"
#include "classroom/words/words.hpp"
#include "system/page.hpp"

namespace kgrade {

std::string feedback_text(const Gradebook& book, const Grade& grade);
std::string feedback_html(const Gradebook& book, const Grade& grade);

/// "Ana Example (4410)", or the id alone.
std::string full_name(const Student& student);
std::string words_of_question(const Question& question);
/// For a part with no result: why there is none.
std::string why_no_result(const Grade& grade, const PartGrade& part);
/// "scan: Prefix sums".
std::string part_heading(const PartGrade& part);
/// "Its 100 points count as 25 of the lab's."
std::string words_of_weight(const PartGrade& part);

/// Where the text starts, after the label, in each of a grade's lines.
constexpr std::size_t grade_text_column = 13;

void put_grade_lines(Page& page, const std::vector<GradeLine>& lines);
void put_underlined(Page& page, const std::string& heading);

}  // namespace kgrade
