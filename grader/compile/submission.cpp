#include "compile/submission.hpp"

#include "system/digest.hpp"
#include "system/encoding.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string clean_source(std::string_view bytes) { return plain_spaces(decode_text(bytes)); }

bool too_large(const fs::path& file, std::size_t already) {
    std::error_code missing;
    const std::uintmax_t bytes = fs::file_size(file, missing);
    return !missing && already + bytes > source_limit;
}

/// Only headers: a .cu file beside the submission may be someone else's solution.
bool is_header(const fs::path& path) {
    for (const char* extension : {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl"}) {
        if (path.extension() == extension) return true;
    }
    return false;
}

/// This only chooses what to copy. What the compiler can read is the sandbox's business.
void add_headers(Submission& submission, std::string_view text, const fs::path& root, const fs::path& folder,
                 std::size_t& bytes) {
    for (const std::string_view line : split(text, '\n')) {
        if (!trim(line).starts_with('#') || !contains(line, "include")) continue;
        const fs::path relative = (folder / between(line, "\"", "\"")).lexically_normal();
        if (!is_header(relative) || submission.headers.contains(relative.string())) continue;
        if (relative.is_absolute() || *relative.begin() == "..") continue;
        std::error_code missing;
        const fs::path file = fs::canonical(root / relative, missing);
        if (missing || !lies_within(file, root) || !fs::is_regular_file(file)) continue;
        if (too_large(file, bytes)) {
            submission.oversized = true;
            return;
        }
        const std::string& header = submission.headers[relative.string()] = clean_source(read_file(file));
        bytes += header.size() + 1024;  // The surplus bounds their number.
        add_headers(submission, header, root, relative.parent_path(), bytes);
    }
}

}  // namespace

Submission Submission::from_text(std::string name, std::string_view bytes) {
    Submission submission{std::move(name)};
    submission.oversized = bytes.size() > source_limit;
    if (!submission.oversized) submission.text = clean_source(bytes);
    return submission;
}

Submission Submission::load(const fs::path& file) {
    if (too_large(file, 0)) return {.name = file.filename().string(), .oversized = true};
    Submission submission = from_text(file.filename().string(), read_file(file));
    std::size_t bytes = submission.text.size();
    add_headers(submission, submission.text, fs::canonical(fs::absolute(file).parent_path()), {}, bytes);
    return submission;
}

std::string Submission::digest() const {
    std::string all = digest_of({text, oversized ? "oversized" : ""}).hex();
    for (const auto& [path, header] : headers) all = digest_of({all, path, header}).hex();
    for (const Macro& macro : macros) all = digest_of({all, "-D", macro.name, macro.value}).hex();
    return all;
}

std::string Submission::line_text(const SourceLine& where) const {
    const auto header = headers.find(where.file);
    if (header == headers.end() && where.file != name) return {};
    const std::vector<std::string_view> lines = split(header == headers.end() ? text : header->second, '\n');
    if (where.line < 1 || static_cast<std::size_t>(where.line) > lines.size()) return {};
    return std::string(trim(lines[where.line - 1]).substr(0, 400));
}

}  // namespace kgrade
