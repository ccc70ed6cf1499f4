#include "classroom/intake/candidates.hpp"

#include <algorithm>

#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/uploaded_source.hpp"
#include "system/prefer.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// By a whole name, since a lab of one part takes a file of any name.
bool is_for_another_assignment(const UploadedFile& file, const LabClues& lab) {
    const auto is_other = [&](const std::string& name) {
        return std::ranges::count(lab.others, name, &AssignmentClues::name) > 0;
    };
    for (const std::string_view folder : split(file.name, '/')) {
        if (is_other(folder_stem(folder))) return true;
    }
    return is_other(stem_of(file.name));
}

bool is_supplied_path(const std::string& path, const LabClues& lab) {
    return std::ranges::any_of(lab.parts,
                               [&](const AssignmentClues& part) { return part.staff.supplied().contains(path); });
}

bool has_handouts_name(const Candidate& one, const std::string& part) {
    return name_before_upload(one.file->name) == lower_case(part_file_name(part));
}

}  // namespace

/// The handout builds kernel.cu by itself, so a test or a binding that includes it gets no credit for its solution.
Candidate candidate_from(const UploadedFile& file, const StudentUpload& upload, const LabClues& lab) {
    const UploadedSource source = source_without_kernel_cu(file, upload);
    const Submission& submission = source.submission;
    const std::string code = bare_code(submission.text);
    Candidate candidate{.file = &file,
                        .includes = source.includes,
                        .text = submission.text,
                        .named_for = lab.named_by(file.name),
                        .is_stub = !code.empty() && lab.stub_codes.contains(code)};
    for (const auto& [path, header] : submission.headers) {
        const bool is_changed_copy = is_supplied_path(path, lab) && lab.is_staffs_copy(path, header);
        if (is_changed_copy || lab.is_supplied_text(header)) continue;
        candidate.text += "\n" + header;
        if (!lab.header_codes.contains(bare_code(header))) candidate.is_stub = false;
    }
    for (const AssignmentClues& part : lab.parts) {
        if (submission.oversized || part.staff.is_answered_by(candidate.text)) candidate.answers.insert(part.name);
    }
    candidate.only_drives = lab.is_driver(candidate.text) && !contains(candidate.text, "__global__");
    return candidate;
}

UploadCandidates::UploadCandidates(const StudentUpload& upload, const LabClues& lab) : upload_(upload), lab_(lab) {
    for (const UploadedFile& file : upload.files) {
        if (!file.entry->has_content() || file.shared) continue;
        const Submission alone = source_alone(*file.entry);
        if (!alone.oversized && lab.is_staffs_copy(file.name, alone.text)) {
            staffs_copies_.push_back(&file);
        } else if (is_cuda_name(file.name) || lab.is_renamed_solution(alone.text)) {
            all_.push_back(candidate_from(file, upload, lab));
            included_.insert(all_.back().includes.begin(), all_.back().includes.end());
        }
    }
}

/// Of files that would be built from the same text, the first stands for all.
Candidates UploadCandidates::without_copies(const Candidates& candidates) const {
    Candidates distinct;
    std::set<std::string> seen;
    for (const Candidate* one : candidates) {
        if (seen.insert(source_with_includes(*one->file, upload_, {}).submission.digest()).second)
            distinct.push_back(one);
    }
    return distinct;
}

Candidates UploadCandidates::likeliest_of(Candidates candidates, const AssignmentClues& part) const {
    if (candidates.size() < 2) return candidates;
    prefer(candidates, [&](const Candidate* one) { return !is_for_another_assignment(*one->file, lab_); });
    prefer(candidates, [&](const Candidate* one) { return one->is_work_on(part.name); });
    prefer(candidates, [&](const Candidate* one) { return !one->only_drives; });
    prefer(candidates, [&](const Candidate* one) { return !included_.contains(one->file); });
    // A handout keeps a second copy of the stub, so one whose comments differ is still the stub.
    if (std::ranges::all_of(candidates, &Candidate::is_stub)) return {candidates.front()};
    return without_copies(candidates);
}

/// A helper that another file includes is none, nor is a test of the handout's file.
Candidates UploadCandidates::named_after(const AssignmentClues& part) const {
    const auto is_handouts_file_within = [&](const Candidate& outer) {
        return std::ranges::any_of(all_, [&](const Candidate& inner) {
            return outer.includes.contains(inner.file) && has_handouts_name(inner, part.name) &&
                   inner.is_work_on(part.name);
        });
    };
    Candidates named;
    for (const Candidate& one : all_) {
        if (one.named_for != std::set{part.name} || one.only_drives) continue;
        const bool is_helper = included_.contains(one.file) && !one.answers.contains(part.name);
        if (!is_helper && !is_handouts_file_within(one)) named.push_back(&one);
    }
    return named;
}

/// Whether it is a copy of a file that is named after a part and has its solution, or includes one.
bool UploadCandidates::is_spoken_for(const Candidate& one) const {
    return std::ranges::any_of(all_, [&](const Candidate& named) {
        if (&named == &one || named.named_for.size() != 1 || !named.is_work_on(*named.named_for.begin())) return false;
        return one.includes.contains(named.file) || (one.named_for.empty() && one.text == named.text);
    });
}

/// For a file that is not plainly named after `part`. `has_own_file` says that one is, though with no solution in it.
bool UploadCandidates::may_be_for(const Candidate& one, const AssignmentClues& part, bool has_own_file) const {
    if (one.is_stub || included_.contains(one.file) || is_spoken_for(one)) return false;
    const auto fits = [&](const AssignmentClues& any) { return any.is_fitted_by(one.text); };
    if (one.named_for.empty() || one.named_for.contains(part.name)) {
        if (one.answers.contains(part.name)) return fits(part) || std::ranges::none_of(lab_.parts, fits);
        return !has_own_file && one.answers.empty() && !lab_.is_driver(one.text);
    }
    const auto is_named_twin = [&](const AssignmentClues& other) {
        return one.named_for.contains(other.name) && other.shares_signature_with(part);
    };
    return !has_own_file && fits(part) && std::ranges::none_of(lab_.parts, is_named_twin);
}

Shortlist UploadCandidates::shortlist(const AssignmentClues& part) const {
    Candidates every;
    for (const Candidate& one : all_) every.push_back(&one);
    if (!lab_.has_several_parts()) return {likeliest_of(every, part)};

    const Candidates named = named_after(part);
    if (std::ranges::any_of(named, [&](const Candidate* one) { return one->is_work_on(part.name); }))
        return {likeliest_of(named, part)};
    std::erase_if(every, [&](const Candidate* one) {
        return one->named_for == std::set{part.name} || !may_be_for(*one, part, !named.empty());
    });
    const Candidates unnamed = without_copies(every);
    if (unnamed.empty()) return {likeliest_of(named, part)};

    const auto is_twin = [&](const AssignmentClues& other) {
        return &other != &part && other.shares_signature_with(part);
    };
    const Candidate& first = *unnamed.front();
    const bool is_plain = unnamed.size() == 1 && (first.named_for.empty() || first.named_for.contains(part.name)) &&
                          part.is_fitted_by(first.text) && std::ranges::none_of(lab_.parts, is_twin);
    return {.files = unnamed, .is_of_unclear_part = !is_plain};
}

std::vector<std::string> UploadCandidates::alternatives_to(const Candidate& chosen, const AssignmentClues& part) const {
    std::vector<std::string> paths;
    for (const Candidate& other : all_) {
        if (other.file == chosen.file || other.is_stub) continue;
        const bool is_inner = other.answers.contains(part.name) && chosen.includes.contains(other.file);
        if (is_inner || source_with_includes(*other.file, upload_, {}).includes.contains(chosen.file))
            paths.push_back(other.file->entry->path);
    }
    return paths;
}

}  // namespace kgrade
