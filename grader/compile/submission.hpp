#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compile/limits.hpp"
#include "result/finding.hpp"
#include "system/encoding.hpp"

namespace kgrade {

/// What the compiler's messages put before the path of a supplied file. Lying outside the student's folder, its lines
/// are never taken for theirs.
constexpr std::string_view supplied_folder_in_log = "supplied/";

struct Macro {
    std::string name;
    std::string value;
};

/// A student's source as `source_text` leaves it: UTF-8 but for stray bytes, with the line numbers that they see.
struct Submission {
    std::string name;  ///< The main file's own name, for reports.
    std::string text;
    std::map<std::string, std::string> headers;  ///< All that it includes, by path from its folder.
    std::vector<Macro> macros;                   ///< Defined before the source, as by -D.
    bool oversized = false;                      ///< Past `source_limit`; the text is then left out.
    bool has_main = false;                       ///< It is run from its own `main`, and needs no `solve`.

    // For a program that is no assignment's. Its `text` is empty, and all its files are among the `headers`.
    std::vector<std::string> units;            ///< Those that are compiled, each on its own.
    std::vector<std::string> include_folders;  ///< As by -I.

    // Set by StaffFiles::completed, for the build alone.
    std::set<std::string> supplied;  ///< Those of `headers` that are the course's.
    std::string launcher;            ///< The one of them that is compiled before the main file.

    /// The file with its SourceTree. Throws an InputError if it cannot be read.
    static Submission load(const std::filesystem::path& file, const Encoding& encoding = {});
    static Submission from_text(std::string name, std::string_view bytes, const Encoding& encoding = {});

    /// What the main file is called while it is built, whatever `name` is. No included file has that name.
    [[nodiscard]] std::string built_name() const;
    /// Of everything that reaches the compiler, and so not of `name`.
    [[nodiscard]] std::string digest() const;
    /// Writes `compilable_source` of the main file to that path, and of the included ones beside it.
    void write_for_compiler(const std::filesystem::path& main_file) const;
    /// In the student's own files, by their built names. Line 0 if their text has no such function.
    [[nodiscard]] SourceLine line_that_defines(std::string_view function) const;
    /// Trimmed, and cut if it is very long. Empty if there is no such line.
    [[nodiscard]] std::string line_text(const SourceLine& where) const;
};

}  // namespace kgrade
