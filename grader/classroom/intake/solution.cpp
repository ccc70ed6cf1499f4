#include "classroom/intake/solution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/intake/file_names.hpp"
#include "system/digest.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Candidate {
    const UploadedFile* file = nullptr;
    std::string digest;
    std::set<const UploadedFile*> includes;
    bool stub = false;
    int likeness = 0;  ///< 2 for a .cu file with `solve`, 1 for a renamed one, 0 for any other .cu file.
};

Submission read_source(const DownloadEntry& entry, std::string name) {
    if (fs::file_size(entry.stored) > source_limit) return {.name = std::move(name), .oversized = true};
    return Submission::from_text(std::move(name), read_file(entry.stored));
}

bool defines_solve(std::string_view bare) {
    for (std::size_t at = 0; (at = bare.find("voidsolve(", at)) != std::string_view::npos; ++at) {
        const std::size_t next = bare.find_first_of("{;", at);
        if (next != std::string_view::npos && bare[next] == '{') return true;
    }
    return false;
}

/// Canvas makes a name that was uploaded before into "name-1.h" or "name-UUID.h".
std::string without_suffix(const std::string& name) {
    const std::size_t dot = std::min(name.find('.'), name.size());
    const bool uuid = dot > 37 && name[dot - 37] == '-' && name.find_first_not_of("0123456789abcdef-", dot - 37) >= dot;
    const std::size_t dash = uuid ? dot - 37 : name.find_last_not_of("0123456789", dot - 1);
    return dash < dot - 1 && name[dash] == '-' ? name.substr(0, dash) + name.substr(dot) : name;
}

/// The file at `path`, or else the only one that Windows would take for it, or that lost its folder or gained a suffix
/// in the upload.
const UploadedFile* included_file(const StudentUpload& upload, const std::string& path) {
    const std::string base = id_key(base_name(path));
    const std::function<bool(const std::string&)> rules[] = {
        [&](const std::string& name) { return name == path; },
        [&](const std::string& name) { return id_key(name) == id_key(path); },
        [&](const std::string& name) { return id_key(base_name(name)) == base; },
        [&](const std::string& name) { return without_suffix(id_key(base_name(name))) == base; },
    };
    for (const auto& fits : rules) {
        const auto usable = [&](const UploadedFile& file) { return !file.entry->stored.empty() && fits(file.name); };
        const auto found = std::find_if(upload.files.begin(), upload.files.end(), usable);
        if (found != upload.files.end()) return std::none_of(found + 1, upload.files.end(), usable) ? &*found : nullptr;
    }
    return nullptr;
}

Submission assemble(const StudentUpload& upload, Candidate& candidate) {
    const fs::path main = candidate.file->name;
    Submission submission = read_source(*candidate.file->entry, main.filename().string());
    std::size_t bytes = submission.text.size();
    std::vector<std::pair<fs::path, std::string_view>> unread{{{}, submission.text}};
    while (!unread.empty()) {
        const auto [folder, text] = unread.back();
        unread.pop_back();
        for (const std::string_view line : split(text, '\n')) {
            if (!trim(line).starts_with('#') || !contains(line, "include")) continue;
            const fs::path path = (folder / between(line, "\"", "\"")).lexically_normal();
            if (!path.has_extension() || path.is_absolute() || *path.begin() == ".." || *path.begin() == built_name ||
                path.native().size() > 200 || submission.headers.contains(path.string())) {
                continue;
            }
            const UploadedFile* file = included_file(upload, (main.parent_path() / path).string());
            if (file == nullptr || file == candidate.file) continue;
            Submission header = read_source(*file->entry, {});
            bytes += header.text.size() + 1024;  // The surplus bounds their number.
            if (header.oversized || bytes > source_limit) return {.name = submission.name, .oversized = true};
            candidate.includes.insert(file);
            unread.emplace_back(path.parent_path(), submission.headers[path.string()] = std::move(header.text));
        }
    }
    return submission;
}

bool belongs_elsewhere(const UploadedFile& file, const Stubs& stubs) {
    const std::vector<std::string_view> parts = split(file.name, '/');
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) {
        return std::count(stubs.other_assignments.begin(), stubs.other_assignments.end(), stem_of(part)) > 0;
    });
}

/// Keeps those that pass, unless none does.
template <class Test>
void prefer(std::vector<Candidate>& candidates, Test test) {
    if (std::any_of(candidates.begin(), candidates.end(), test))
        std::erase_if(candidates, [&](const Candidate& one) { return !test(one); });
}

std::vector<Candidate> candidates_in(const StudentUpload& upload, const Stubs& stubs, const UploadedFile* named) {
    std::vector<Candidate> candidates;
    std::set<const UploadedFile*> included;
    for (const UploadedFile& file : upload.files) {
        if (file.entry->stored.empty() || file.shared || (named != nullptr && named != &file)) continue;
        const bool cuda = extension_of(file.name) == ".cu";
        if (!cuda && named == nullptr && !is_renamed_solution(*file.entry)) continue;
        Candidate one{&file};
        const Submission submission = assemble(upload, one);
        one.digest = submission.digest();
        std::string code = bare_code(submission.text);
        for (const auto& [path, header] : submission.headers) code += bare_code(header);
        one.stub =
            !code.empty() && (code == stubs.own || std::count(stubs.others.begin(), stubs.others.end(), code) > 0);
        one.likeness = !cuda ? 1 : defines_solve(code) || submission.oversized ? 2 : 0;
        included.insert(one.includes.begin(), one.includes.end());
        candidates.push_back(std::move(one));
    }
    prefer(candidates, [&](const Candidate& one) { return !belongs_elsewhere(*one.file, stubs); });
    prefer(candidates, [&](const Candidate& one) { return !one.stub && one.likeness > 0; });
    prefer(candidates, [&](const Candidate& one) { return !included.contains(one.file); });
    std::set<std::string> seen;
    std::erase_if(candidates, [&](const Candidate& one) { return !seen.insert(one.digest).second; });
    return candidates;
}

void state_fates(StudentUpload& upload, const std::vector<Candidate>& candidates) {
    Student& student = upload.student;
    const bool decided = student.state == SubmissionState::submitted || student.state == SubmissionState::stub;
    std::set<std::string> contents;
    for (const UploadedFile& file : upload.files) {
        const bool listed =
            std::any_of(candidates.begin(), candidates.end(), [&](const Candidate& one) { return one.file == &file; });
        const bool included = decided && candidates[0].includes.contains(&file);
        if (file.shared && !included) continue;
        const DownloadEntry& entry = *file.entry;
        FileUse use = FileUse::unused;
        if (entry.stored.empty()) use = FileUse::not_source;
        if (included) use = FileUse::included;
        if (listed) use = FileUse::candidate;
        if (listed && decided) use = student.state == SubmissionState::stub ? FileUse::stub : FileUse::solution;
        if (entry.refusal) use = FileUse::refused;
        student.files.push_back({entry.path, use, entry.refusal});
        if (!file.shared) contents.insert(entry.stored.empty() ? file.name : read_source(entry, {}).digest());
    }
    for (const std::string& content : contents) student.upload = digest_of({student.upload, content}).hex();
}

}  // namespace

std::string bare_code(std::string_view source) {
    std::string code;
    for (std::size_t at = 0; at < source.size(); ++at) {
        const std::string_view two = source.substr(at, 2);
        if (two == "//" || two == "/*") {
            at = source.find(two == "//" ? "\n" : "*/", at + 2);
            if (at == std::string_view::npos) break;
            at += two == "/*" ? 1 : 0;
        } else if (std::isspace(static_cast<unsigned char>(source[at])) == 0) {
            code += source[at];
        }
    }
    return code;
}

bool is_renamed_solution(const DownloadEntry& entry) {
    const std::string code = bare_code(read_source(entry, {}).text);
    return defines_solve(code) && (contains(code, "__global__") || contains(code, "<<<"));
}

const UploadedFile* file_named(const StudentUpload& upload, const std::string& named) {
    const std::function<bool(const UploadedFile&)> rules[] = {
        [&](const UploadedFile& file) { return file.entry->path == named || file.name == named; },
        [&](const UploadedFile& file) { return file.entry->path.ends_with("/" + named); },
    };
    for (const auto& fits : rules) {
        const auto found = std::find_if(upload.files.begin(), upload.files.end(), fits);
        if (found == upload.files.end()) continue;
        return !found->entry->stored.empty() && std::none_of(found + 1, upload.files.end(), fits) ? &*found : nullptr;
    }
    return nullptr;
}

std::optional<Submission> choose_solution(StudentUpload& upload, const Stubs& stubs, const std::string& named) {
    Student& student = upload.student;
    std::vector<Candidate> candidates =
        candidates_in(upload, stubs, named.empty() ? nullptr : file_named(upload, named));
    const auto refused = std::find_if(upload.files.begin(), upload.files.end(),
                                      [](const UploadedFile& file) { return file.entry->refusal.has_value(); });
    // What could not be opened may be the real work, if all else is a stub.
    const bool decided =
        candidates.size() == 1 && (!named.empty() || !candidates[0].stub || refused == upload.files.end());
    student.state = decided                ? (candidates[0].stub ? SubmissionState::stub : SubmissionState::submitted)
                    : upload.files.empty() ? SubmissionState::missing
                                           : SubmissionState::undecided;
    state_fates(upload, candidates);
    if (decided) return assemble(upload, candidates[0]);
    for (const Candidate& one : candidates) student.candidates.push_back(one.file->entry->path);
    if (candidates.size() > 1) {
        student.open_question = {.reason = Question::Reason::several_candidates, .count = candidates.size()};
    } else if (refused != upload.files.end()) {
        student.open_question = {
            .reason = Question::Reason::file_refused, .file = refused->name, .refusal = refused->entry->refusal};
    } else if (!upload.files.empty()) {
        student.open_question = {
            .reason = Question::Reason::no_source, .count = upload.files.size(), .file = upload.files[0].name};
    }
    return std::nullopt;
}

}  // namespace kgrade
