#include "report/html/assets.hpp"

#include <string>

#include "system/files.hpp"
#include "system/installation.hpp"

namespace kgrade {
namespace {

std::string read_asset(const char* name) { return read_file(data_folder() / "grader/report/html/assets" / name); }

}  // namespace

PageAssets result_page_assets() {
    static const std::string style = read_asset("page.css") + read_asset("result.css");
    static const std::string script = read_asset("result.js");
    return {style, script};
}

PageAssets class_page_assets() {
    static const std::string style = read_asset("page.css") + read_asset("class.css");
    static const std::string script = read_asset("class.js");
    return {style, script};
}

}  // namespace kgrade
