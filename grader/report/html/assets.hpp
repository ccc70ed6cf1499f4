#pragma once

#include "report/markup.hpp"

namespace kgrade {

// From the files in assets/.
PageAssets result_page_assets();
PageAssets class_page_assets();

}  // namespace kgrade
