#include "compile/submission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compile/functions.hpp"
#include "compile/libwb.hpp"
#include "compile/source_text.hpp"
#include "compile/source_tree.hpp"
#include "spec/course.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// The blank line keeps a backslash at the end of the file from swallowing what follows its #include.
void write_source(const fs::path& file, std::string_view text, bool has_main) {
    const std::string source = compilable_source(text) + "\n\n";
    write_file(file, has_main ? with_our_libwb(source) : source);
}

}  // namespace

Submission Submission::from_text(std::string name, std::string_view bytes, const Encoding& encoding) {
    Submission submission{.name = std::move(name), .oversized = bytes.size() > source_limit};
    if (!submission.oversized) submission.text = source_text(bytes, submission.name, encoding);
    return submission;
}

Submission Submission::load(const std::filesystem::path& file, const Encoding& encoding) {
    return SourceTree(file, file.filename().string(), SourceTree::beside(file), encoding).submission();
}

std::string Submission::built_name() const {
    std::string file = stub_name;
    const auto takes_its_place = [&](const auto& header) { return lies_within(header.first, file); };
    while (std::any_of(headers.begin(), headers.end(), takes_its_place)) file.insert(0, "main_");
    return file;
}

std::string Submission::digest() const {
    std::string all = digest_of({text, oversized ? "oversized" : ""}).hex();
    for (const auto& [path, header] : headers) all = digest_of({all, path, header}).hex();
    if (has_main) all = digest_of({all, "main"}).hex();
    for (const Macro& macro : macros) all = digest_of({all, "-D", macro.name, macro.value}).hex();
    for (const std::string& path : supplied)
        all = digest_of({all, path == launcher ? "launcher" : "supplied", path}).hex();
    return all;
}

void Submission::write_for_compiler(const fs::path& main_file) const {
    write_source(main_file, text, has_main);
    for (const auto& [path, header] : headers) {
        std::string preamble;
        // A student may include the launcher too, to build with a main of their own.
        if (path == launcher) preamble = "#pragma once\n";
        if (supplied.contains(path)) preamble += fmt::format("#line 1 \"{}{}\"\n", supplied_folder_in_log, path);
        write_source(main_file.parent_path() / path, preamble + header, has_main);
    }
}

SourceLine Submission::line_that_defines(std::string_view function) const {
    if (const auto found = definition_of(function, text)) return {built_name(), found->line};
    for (const auto& [path, header] : headers) {
        if (supplied.contains(path)) continue;
        if (const auto found = definition_of(function, header)) return {path, found->line};
    }
    return {};
}

std::string Submission::line_text(const SourceLine& where) const {
    constexpr std::size_t most_columns = 400;
    std::string_view file_text;
    if (headers.contains(where.file)) {
        file_text = headers.at(where.file);
    } else if (where.file == name) {
        file_text = text;
    }
    const std::vector<std::string_view> lines = split(file_text, '\n');
    if (where.line < 1 || static_cast<std::size_t>(where.line) > lines.size()) return {};
    // Accents take no column, so the bytes need a bound of their own.
    constexpr std::size_t most_bytes = 8 * most_columns;
    return std::string(fitting_start(trim(lines[where.line - 1]).substr(0, most_bytes), most_columns));
}

}  // namespace kgrade
