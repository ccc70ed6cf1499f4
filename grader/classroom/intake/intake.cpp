#include "classroom/intake/intake.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "classroom/intake/enrolment.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/layout.hpp"
#include "classroom/intake/solution.hpp"
#include "classroom/intake/unread_names.hpp"
#include "classroom/intake/upload_digest.hpp"
#include "classroom/intake/uploaded_source.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The entry that staff settled, with what the new download says of where and when it came.
Student with_earlier_choice(const Student& now, Student chosen) {
    chosen.origin = now.origin;
    chosen.upload = now.upload;
    if (!now.submitted.empty()) chosen.submitted = now.submitted;
    return chosen;
}

/// Whether an earlier entry outlasts a download that lacks it: it came in another, or staff supplied its only file.
bool outlasts(const Student& student, const std::string& download) {
    if (student.state == SubmissionState::missing) return false;
    return student.origin != download || (student.chosen_by_staff && student.upload.empty());
}

[[noreturn]] void refuse_staff_file(const std::string& named, const Student& student) {
    std::string message =
        fmt::format("--file {} is neither a file here nor exactly one of {}'s source files", named, student.id);
    std::vector<std::string> paths;
    paths.reserve(student.files.size());
    for (const FileFate& file : student.files) paths.push_back(file.path);
    if (!paths.empty()) message += "; they handed in " + join(paths, ", ");
    throw InputError(message);
}

Submission staff_source(const fs::path& file, const Encoding& stated) {
    Submission as_it_stands = Submission::load(file);
    if (!has_stray_bytes(as_it_stands)) return as_it_stands;
    return Submission::load(file, stated);
}

class Intake {
public:
    Intake(const IntakeRequest& request, const Roster& roster, const Course& course, const ResultFolder& folder)
        : request_(request),
          roster_(roster),
          course_(course),
          folder_(folder),
          before_(folder.class_list()),
          stubs_(stubs_of(course, folder.assignment())) {}

    IntakeOutcome take(const Download& download) {
        SortedDownload sorted = sort_download(download);
        if (sorted.uploads.empty() && request_.file.empty()) {
            throw InputError(
                fmt::format("found no submissions in {}; it should hold .cu files, students' folders or a course "
                            "system's download",
                            request_.source.string()));
        }
        uploads_ = one_upload_each(sorted.uploads, roster_);

        ClassList list{.source = fs::canonical(request_.source).string(), .strays = std::move(sorted.strays)};
        list.students = students_of_uploads(list.source);
        // A student graded alone comes from the same folder as the one before, as in an autograder.
        if (!request_.student.empty()) list.source += " (" + request_.student + ")";
        keep_earlier_students(list);
        reconcile_with_roster(list.students, roster_);
        if (!request_.only.empty()) list = with_one_student_changed(list);
        if (!request_.encoding.stated()) keep_names_read_before(list, before_);

        list.course = course_.root.string();
        std::sort(list.students.begin(), list.students.end(),
                  [](const Student& left, const Student& right) { return left.id < right.id; });
        return {.list = std::move(list), .notices = encoding_notices(download)};
    }

private:
    [[nodiscard]] SortedDownload sort_download(const Download& download) const {
        // A file of staff's own is no download, even if it bears the student's name.
        if (request_.file == request_.source && before_.find(request_.only) != nullptr) return {};
        if (request_.student.empty()) {
            const std::vector<std::string> usual_stems{stem_of(stub_name), "solution", folder_.assignment()};
            return sort_into_uploads(download.entries(), roster_, usual_stems);
        }
        StudentUpload upload{.student = {.id = request_.student}};
        for (const DownloadEntry& entry : download.entries()) {
            if (!entry.path.ends_with('/')) upload.files.push_back({entry.path, &entry});
        }
        return {.uploads = {upload}};
    }

    [[nodiscard]] std::vector<Student> students_of_uploads(const std::string& origin) {
        std::map<std::string, const Student*> choices;
        for (const Student& student : before_.students) {
            if (student.chosen_by_staff) choices[student.id] = &student;
        }
        std::vector<Student> students;
        for (const StudentUpload& upload : uploads_) {
            throw_if_interrupted();
            const SolutionChoice choice = choose_solution(upload, stubs_, request_.encoding);
            Student student = choice.student;
            student.origin = origin;
            if (choice.submission) keep_source(student, *choice.submission);
            const auto earlier = choices.find(student.id);
            if (earlier != choices.end() && has_digest(upload, earlier->second->upload))
                student = with_earlier_choice(student, *earlier->second);
            students.push_back(std::move(student));
        }
        return students;
    }

    void keep_source(Student& student, const Submission& submission) {
        if (has_stray_bytes(submission)) garbled_sources_.push_back(student.id);
        student.file = submission.name;
        student.source = folder_.keep(submission);
    }

    void keep_earlier_students(ClassList& list) const {
        std::map<Identity, std::size_t> places;
        for (std::size_t place = 0; place < list.students.size(); ++place)
            places[identity_of(list.students[place], roster_)] = place;
        for (const Student& earlier : before_.students) {
            if (!outlasts(earlier, list.source)) continue;
            const auto place = places.find(identity_of(earlier, roster_));
            if (place == places.end()) {
                list.students.push_back(earlier);
            } else if (list.students[place->second].state == SubmissionState::missing) {
                list.students[place->second] = earlier;
            }
        }
    }

    /// The class as it was, but for the student whom `--only` names.
    [[nodiscard]] ClassList with_one_student_changed(const ClassList& now) {
        const bool only_known_before = now.find(request_.only) == nullptr && before_.find(request_.only) != nullptr;
        Student student = only_known_before ? before_.at(request_.only) : now.at(request_.only);
        if (!request_.file.empty()) apply_staff_choice(student);

        ClassList list = before_.students.empty() ? now : before_;
        const Identity identity = identity_of(student, roster_);
        std::erase_if(list.students, [&](const Student& one) {
            return one.id == student.id || identity_of(one, roster_) == identity;
        });
        list.students.push_back(student);
        return list;
    }

    void apply_staff_choice(Student& student) {
        if (const std::optional<SolutionChoice> choice = choice_among_own_files(student.id)) {
            student.state = choice->student.state;
            student.files = choice->student.files;
            keep_source(student, *choice->submission);
        } else if (fs::is_regular_file(request_.file)) {
            student.state = SubmissionState::submitted;
            for (FileFate& file : student.files) file = {file.path, FileUse::unused};
            keep_source(student, staff_source(request_.file, request_.encoding));
        } else {
            refuse_staff_file(request_.file, student);
        }
        student.chosen_by_staff = true;
        student.open_question.reset();
        student.candidates.clear();
    }

    [[nodiscard]] std::optional<SolutionChoice> choice_among_own_files(const std::string& id) const {
        for (const StudentUpload& upload : uploads_) {
            if (upload.student.id == id) return choose_named_solution(upload, stubs_, request_.file, request_.encoding);
        }
        return std::nullopt;
    }

    /// One of each kind, since a class may have hundreds of such files.
    [[nodiscard]] std::vector<std::string> encoding_notices(const Download& download) const {
        std::vector<std::string> notices;
        if (!download.garbled_name().empty()) notices.push_back(not_utf8_notice("The name " + download.garbled_name()));
        if (garbled_sources_.empty()) return notices;
        std::string whose = "The source of " + garbled_sources_[0];
        if (garbled_sources_.size() > 1) whose += " (and of " + counted(garbled_sources_.size() - 1, "other") + ")";
        notices.push_back(not_utf8_notice(whose));
        return notices;
    }

    const IntakeRequest& request_;
    const Roster& roster_;
    const Course& course_;
    const ResultFolder& folder_;
    ClassList before_;
    Stubs stubs_;
    std::vector<StudentUpload> uploads_;
    std::vector<std::string> garbled_sources_;  ///< The ids of those whose source is not UTF-8.
};

}  // namespace

IntakeOutcome take_in(const IntakeRequest& request, const Download& download, const Roster& roster,
                      const Course& course, const ResultFolder& folder) {
    return Intake(request, roster, course, folder).take(download);
}

}  // namespace kgrade
