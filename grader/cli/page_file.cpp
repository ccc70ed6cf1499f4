#include "cli/page_file.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "system/error.hpp"
#include "system/unicode.hpp"

namespace kgrade {

void require_place_for_page(const fs::path& path) {
    if (!path.has_filename() || fs::is_directory(path))
        throw InputError(fmt::format("{} is a folder; name a file for --html, such as report.html", path.string()));
    if (!fs::exists(path)) return;
    if (fs::is_regular_file(path) && (fs::is_empty(path) || is_check_page(read_file(path)))) return;
    throw InputError(fmt::format("--html would write over {}, which is not a page of kgrade check; name another file",
                                 path.string()));
}

void write_page(const fs::path& path, const std::vector<CheckedFile>& files) {
    // A watch can last for hours.
    require_place_for_page(path);
    replace_file(fs::weakly_canonical(path), check_page(files));
    fmt::print(stderr, "\nWrote {}; open it in a browser.\n", printable(path.string()));
}

}  // namespace kgrade
