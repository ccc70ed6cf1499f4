#include "classroom/intake/solution.hpp"

#include <algorithm>

#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/candidates.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/notebook.hpp"
#include "classroom/intake/only_match.hpp"
#include "classroom/intake/upload_digest.hpp"
#include "classroom/intake/uploaded_source.hpp"

namespace kgrade {
namespace {

/// A file that was not read, and so may hold the work. A stub comes with the rest of a handout, which may have scripts
/// and pages, so those count only with `or_exports`.
const UploadedFile* unread_work_in(const StudentUpload& upload, bool or_exports) {
    for (const UploadedFile& file : upload.files) {
        if (file.entry->refusal || is_notebook_name(file.name)) return &file;
        if (or_exports && is_notebook_export_name(file.name)) return &file;
    }
    return nullptr;
}

Question question_about_unread(const UploadedFile& unread, const StudentUpload& upload) {
    for (const UploadedFile& file : upload.files) {
        if (file.entry->refusal)
            return {.reason = Question::Reason::file_refused, .file = file.name, .refusal = file.entry->refusal};
    }
    return {.reason = Question::Reason::work_elsewhere, .file = unread.name};
}

Question question_about_lack_of_sources(const StudentUpload& upload, const UploadCandidates& candidates) {
    for (const UploadedFile& file : upload.files) {
        if (file.entry->refusal) return question_about_unread(file, upload);
    }
    if (!candidates.staffs_copies().empty())
        return {.reason = Question::Reason::only_staffs_files, .file = candidates.staffs_copies().front()->name};
    return {.reason = Question::Reason::no_source, .count = upload.files.size(), .file = upload.files[0].name};
}

/// Empty if the list has the one file to grade, or shows that the part is missing.
std::optional<Question> question_about(const Shortlist& list, const std::string& part, const StudentUpload& upload) {
    const std::size_t count = list.files.size();
    if (list.is_of_unclear_part) return Question{.reason = Question::Reason::unclear_part, .count = count};
    if (count > 1) return Question{.reason = Question::Reason::several_candidates, .count = count};
    if (count == 1 && list.files[0]->is_work_on(part)) return std::nullopt;
    const UploadedFile* unread = unread_work_in(upload, /*or_exports=*/count == 1 && !list.files[0]->is_stub);
    if (unread == nullptr) return std::nullopt;
    return question_about_unread(*unread, upload);
}

PartWork left_to_staff(const Question& question, const Candidates& candidates = {}) {
    PartWork work{.state = SubmissionState::undecided, .open_question = question};
    for (const Candidate* one : candidates) work.candidates.push_back(one->file->entry->path);
    return work;
}

/// So that the student is told of a change to a file of staff's, and only of one that they made: an upload with no
/// folders may hold another part's file of the same name.
void take_changed_copies(Submission& submission, const UploadedFile& main_file, const StudentUpload& upload,
                         const LabClues& lab, const StaffFiles& staff) {
    staff.add_changed_copies(submission, [&](const fs::path& path) -> std::optional<fs::path> {
        const fs::path folder = fs::path(main_file.name).parent_path();
        for (const UploadedFile& file : upload.files) {
            const fs::path name = fs::path(file.name).parent_path() / name_before_upload(file.name);
            const bool is_it = lower_case(name.string()) == lower_case((folder / path).string());
            if (is_it && file.entry->has_content() && &file != &main_file) return file.entry->stored;
        }
        return std::nullopt;
    });
    std::erase_if(submission.headers, [&](const auto& header) {
        const auto& [path, text] = header;
        return staff.supplied().contains(path) && !staff.is_supplied_text(text) && lab.is_supplied_text(text);
    });
}

PartChoice settled_on(const Candidate& chosen, const StudentUpload& upload, const LabClues& lab,
                      const AssignmentClues& part, const Encoding& encoding) {
    UploadedSource source = source_with_includes(*chosen.file, upload, encoding);
    take_changed_copies(source.submission, *chosen.file, upload, lab, part.staff);
    PartWork work{.state = chosen.is_stub ? SubmissionState::stub : SubmissionState::submitted,
                  .file = source.submission.name,
                  .path = chosen.file->entry->path};
    for (const UploadedFile& file : upload.files) {
        if (source.includes.contains(&file)) work.included.push_back(file.entry->path);
    }
    return {.work = std::move(work), .submission = std::move(source.submission)};
}

/// A file for another assignment with another signature does not build, and the student is told why.
std::string twin_named_by(const Candidate& chosen, const LabClues& lab, const AssignmentClues& part) {
    if (chosen.is_stub || chosen.named_for.size() != 1 || chosen.named_for.contains(part.name)) return {};
    const AssignmentClues& other = lab.assignment(*chosen.named_for.begin());
    return other.shares_signature_with(part) ? other.name : "";
}

void choose_for_part(SolutionChoice& choice, const UploadCandidates& candidates, const StudentUpload& upload,
                     const LabClues& lab, const AssignmentClues& part, const Encoding& encoding) {
    PartWork& work = choice.student.parts[part.name];
    if (candidates.empty()) {
        work = left_to_staff(question_about_lack_of_sources(upload, candidates));
        return;
    }
    const Shortlist list = candidates.shortlist(part);
    if (const std::optional<Question> question = question_about(list, part.name, upload)) {
        work = left_to_staff(*question, list.files);
    } else if (!list.files.empty()) {
        const Candidate& chosen = *list.files[0];
        PartChoice settled = settled_on(chosen, upload, lab, part, encoding);
        work = std::move(settled.work);
        work.candidates = candidates.alternatives_to(chosen, part);
        work.named_for = twin_named_by(chosen, lab, part);
        choice.submissions[part.name] = std::move(settled.submission);
    }
}

FileFate fate_if_passed_over(const UploadedFile& file, const UploadCandidates& candidates) {
    const DownloadEntry& entry = *file.entry;
    if (entry.refusal) return {entry.path, FileUse::refused, entry.refusal};
    if (!entry.has_content()) return {entry.path, FileUse::not_source};
    if (std::ranges::count(candidates.staffs_copies(), &file) > 0) return {entry.path, FileUse::staffs_copy};
    return {entry.path, FileUse::unused};
}

bool is_included_by_a_part(const UploadedFile& file, const Student& student) {
    return std::ranges::any_of(student.parts, [&](const auto& part) {
        return std::ranges::count(part.second.included, file.entry->path) > 0;
    });
}

}  // namespace

SolutionChoice choose_solutions(const StudentUpload& sent, const LabClues& lab, const Encoding& encoding) {
    const StudentUpload upload = with_notebook_cells(sent);
    SolutionChoice choice{.student = upload.student};
    if (upload.files.empty()) return choice;
    const UploadCandidates candidates(upload, lab);
    for (const AssignmentClues& part : lab.parts) choose_for_part(choice, candidates, upload, lab, part, encoding);

    Student& student = choice.student;
    if (student.is_missing()) {
        for (auto& [part, work] : student.parts)
            work = left_to_staff({.reason = Question::Reason::no_part, .file = candidates.first_file().name});
    }
    const bool is_assignment_by_itself = lab.parts.front().name == lab.name;
    student.upload = is_assignment_by_itself ? upload_digest(sent) : upload_digest_with_names(sent);
    for (const UploadedFile& file : upload.files) {
        if (!file.shared || is_included_by_a_part(file, student))
            student.files.push_back(fate_if_passed_over(file, candidates));
    }
    settle_files(student);
    return choice;
}

std::optional<PartChoice> choose_named_solution(const StudentUpload& sent, const LabClues& lab, const std::string& part,
                                                const std::string& named, const Encoding& encoding) {
    const StudentUpload upload = with_notebook_cells(sent);
    const MatchRules<UploadedFile> rules{
        [&](const UploadedFile& file) { return file.entry->path == named || file.name == named; },
        [&](const UploadedFile& file) { return file.entry->path.ends_with("/" + named); },
    };
    const UploadedFile* file = only_match(upload.files, rules);
    if (file == nullptr || !file->entry->has_content() || file->shared) return std::nullopt;
    return settled_on(candidate_from(*file, upload, lab), upload, lab, lab.assignment(part), encoding);
}

}  // namespace kgrade
