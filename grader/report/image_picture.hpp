// A wrong image as three: the student's, the expected one, and where they differ.
#pragma once

#include <string>

#include "report/markup.hpp"
#include "result/diagnosis.hpp"
#include "result/subject.hpp"
#include "system/page.hpp"

namespace kgrade {

/// The functions below take only such a map.
bool is_image(const ErrorMap& map);

/// In letters, for where there is no colour.
std::string image_text(const ErrorMap& map, const Storage& output);
void put_image(Page& page, const ErrorMap& map, const Storage& output, std::size_t indent);
Markup image_html(const ErrorMap& map, const Storage& output);

}  // namespace kgrade
