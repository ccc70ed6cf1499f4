#include "classroom/intake/file_names.hpp"

#include <algorithm>
#include <initializer_list>

#include "classroom/folder/lower_case.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

std::string_view base_name(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) return path;
    return path.substr(slash + 1);
}

std::string extension_of(std::string_view path) {
    const std::string_view name = base_name(path);
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || dot == 0) return {};
    return lower_case(trim(name.substr(dot)));
}

std::string stem_of(std::string_view path) {
    std::string_view name = base_name(path);
    while (is_source_name(name) || is_archive_name(name)) name = name.substr(0, name.rfind('.'));
    return std::string(name);
}

bool is_cuda_name(std::string_view path) { return extension_of(path) == ".cu"; }

bool is_header_name(std::string_view path) {
    return among(extension_of(path), {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl"});
}

bool is_source_name(std::string_view path) {
    return is_header_name(path) || among(extension_of(path), {".cu", ".cuda", ".cpp", ".cc", ".cxx", ".c", ".txt"});
}

bool is_archive_name(std::string_view path) {
    return among(extension_of(path), {".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".rar"});
}

bool is_litter(std::string_view part) {
    return part.starts_with("._") ||
           among(part, {"__MACOSX", ".git", ".DS_Store", "Thumbs.db", "desktop.ini", ".vscode", ".vs", ".idea",
                        ".cache", ".ipynb_checkpoints", ".history", "CMakeFiles", "meson-private", "__pycache__"});
}

}  // namespace kgrade
