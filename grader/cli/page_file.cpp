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
    if (fs::is_regular_file(path)) {
        const bool is_named_as_page = path.extension() == ".html" || path.extension() == ".htm";
        if (is_named_as_page || fs::is_empty(path) || read_file(path).starts_with("<!doctype html>")) return;
    }
    throw InputError(fmt::format(
        "--html would write over {}, which is not a page; name another file, such as report.html", path.string()));
}

void write_page(const fs::path& path, const std::vector<CheckedFile>& files) {
    replace_file(path, check_page(files));
    fmt::print(stderr, "\nWrote {}; open it in a browser.\n", printable(path.string()));
}

}  // namespace kgrade
