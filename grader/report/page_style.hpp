#pragma once

namespace kgrade {

/// The style sheet of the pages that show results.
extern const char* const result_page_style;

}  // namespace kgrade
