#include "classroom/intake/intake.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/intake/file_names.hpp"
#include "classroom/intake/solution.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

Stubs stubs_of(const Course& course, const std::string& assignment) {
    Stubs stubs;
    for (const std::string& name : course.assignment_names()) {
        const fs::path file = course.spec_file(name).parent_path() / built_name;
        const std::string code = fs::exists(file) ? bare_code(Submission::load(file).text) : "";
        if (name == assignment) {
            stubs.own = code;
        } else {
            stubs.others.push_back(code);
            stubs.other_assignments.push_back(name);
        }
    }
    return stubs;
}

const Enrolled* enrolled_as(const Student& student, const Roster& roster) {
    if (const Enrolled* person = roster.by_id(student.id)) return person;
    for (const std::string& alias : student.aliases) {
        if (const Enrolled* person = roster.by_id(alias)) return person;
    }
    if (student.system != CourseSystem::none) return roster.by_name(student.name);
    // Clones are called "lab2-login".
    for (std::size_t dash = 0; (dash = student.id.find('-', dash)) != std::string::npos;) {
        const std::string login = student.id.substr(++dash);
        if (const Enrolled* person = parse_integer(login) ? nullptr : roster.by_id(login)) return person;
    }
    return roster.by_name(student.id);
}

/// Only an upload that bears the group's name is shared: a roster's groups may be no more than tutorial groups.
std::vector<const Enrolled*> group_behind(const Student& student, const Roster& roster) {
    std::vector<const Enrolled*> members;
    for (const Enrolled& person : roster.people()) {
        if (person.group.empty()) continue;
        const std::string group = plain_key(person.group);
        if (group == plain_key(student.system == CourseSystem::none ? student.id : student.name) ||
            (!parse_integer(group) && id_key(student.id).ends_with("-" + id_key(person.group)))) {
            members.push_back(&person);
        }
    }
    return members;
}

void enrol(Student& student, const Enrolled& person) {
    if (!person.name.empty()) student.name = person.name;
    if (!person.submitted.empty()) student.submitted = person.submitted;
    for (const std::string& id : person.ids) {
        if (id != student.id && std::count(student.aliases.begin(), student.aliases.end(), id) == 0)
            student.aliases.push_back(id);
    }
}

/// One upload for each student, with all of their files.
std::vector<StudentUpload> by_student(const std::vector<StudentUpload>& pieces, const Roster& roster) {
    std::vector<StudentUpload> uploads;
    std::map<std::pair<const Enrolled*, std::string>, std::size_t> places;
    const auto add = [&](StudentUpload piece, const Enrolled* person) {
        if (person != nullptr) enrol(piece.student, *person);
        const auto [place, added] =
            places.try_emplace({person, person == nullptr ? piece.student.id : ""}, uploads.size());
        if (added) return uploads.push_back(std::move(piece));
        StudentUpload& whole = uploads[place->second];
        whole.files.insert(whole.files.end(), piece.files.begin(), piece.files.end());
        if (whole.student.return_name.empty() || extension_of(piece.student.return_name) == ".cu")
            whole.student.return_name = piece.student.return_name;
    };
    for (const StudentUpload& piece : pieces) {
        const std::vector<const Enrolled*> members = group_behind(piece.student, roster);
        if (members.empty()) add(piece, enrolled_as(piece.student, roster));
        for (const Enrolled* member : members) {
            StudentUpload share = piece;
            share.student.id = member->ids[0];
            share.student.group = member->group;
            add(std::move(share), member);
        }
    }
    return uploads;
}

void record_source(Student& student, const Submission& submission, const ResultFolder& folder) {
    student.file = submission.name;
    student.source = folder.keep(submission);
    student.open_question.reset();
    student.candidates.clear();
    if (student.state != SubmissionState::stub) student.state = SubmissionState::submitted;
}

void keep_choice(Student& student, const Student& before) {
    const std::string submitted = student.submitted;
    const std::string origin = student.origin;
    student = before;
    student.origin = origin;
    if (!submitted.empty()) student.submitted = submitted;
}

/// Adds those on the roster who handed in nothing, and marks those who are not on it.
void call_the_roll(std::vector<Student>& students, const Roster& roster) {
    std::set<const Enrolled*> present;
    std::set<std::string> ids;
    for (Student& student : students) {
        const Enrolled* person = enrolled_as(student, roster);
        student.off_roster = person == nullptr && !roster.people().empty();
        if (person != nullptr) enrol(student, *person);
        present.insert(person);
        ids.insert(student.id);
    }
    for (const Enrolled& person : roster.people()) {
        if (!present.contains(&person) && !ids.contains(person.ids[0]))
            enrol(students.emplace_back(Student{person.ids[0]}), person);
    }
}

/// Those from other downloads, and those for whom staff supplied a file.
void keep_earlier(ClassList& list, const ClassList& before, const Roster& roster) {
    std::map<std::pair<const Enrolled*, std::string>, std::size_t> places;
    const auto key = [&](const Student& student) {
        const Enrolled* person = enrolled_as(student, roster);
        return std::pair(person, person == nullptr ? student.id : "");
    };
    for (std::size_t place = 0; place < list.students.size(); ++place) places[key(list.students[place])] = place;
    for (const Student& student : before.students) {
        const bool stays = student.origin != list.source || (student.chosen_by_staff && student.upload.empty());
        if (!stays || student.state == SubmissionState::missing) continue;
        const auto place = places.find(key(student));
        if (place == places.end()) {
            list.students.push_back(student);
        } else if (list.students[place->second].state == SubmissionState::missing) {
            list.students[place->second] = student;
        }
    }
}

SortedDownload layout_of(const IntakeRequest& request, const Download& download, const Roster& roster,
                         const std::string& assignment) {
    if (request.student.empty())
        return sort_into_uploads(download.entries(), roster, {stem_of(built_name), "solution", assignment});
    StudentUpload upload{{request.student}};
    for (const DownloadEntry& entry : download.entries()) {
        if (!entry.path.ends_with('/')) upload.files.push_back({entry.path, &entry});
    }
    return {{upload}};
}

/// The one student that `--only` names, after staff's choice.
Student singled_out(const IntakeRequest& request, Student student, std::vector<StudentUpload>& uploads,
                    const Stubs& stubs, const ResultFolder& folder) {
    if (request.file.empty()) return student;
    const auto upload = std::find_if(uploads.begin(), uploads.end(),
                                     [&](const StudentUpload& one) { return one.student.id == student.id; });
    if (upload != uploads.end() && file_named(*upload, request.file) != nullptr) {
        const Submission submission = *choose_solution(*upload, stubs, request.file);
        student.files = upload->student.files;
        student.state = upload->student.state;
        record_source(student, submission, folder);
    } else if (fs::is_regular_file(request.file)) {
        student.state = SubmissionState::submitted;
        for (FileFate& file : student.files) file = {file.path, FileUse::unused};
        record_source(student, Submission::load(request.file), folder);
    } else {
        std::vector<std::string> paths;
        for (const FileFate& file : student.files) paths.push_back(file.path);
        throw InputError(fmt::format("--file {} is neither a file here nor exactly one of {}'s source files{}",
                                     request.file, student.id,
                                     paths.empty() ? "" : "; they handed in " + join(paths, ", ")));
    }
    student.chosen_by_staff = true;
    return student;
}

}  // namespace

ClassList take_in(const IntakeRequest& request, const Download& download, const Roster& roster, const Course& course,
                  const ResultFolder& folder) {
    const ClassList before = folder.class_list();
    const Stubs stubs = stubs_of(course, folder.assignment());
    // A file of staff's own is no download, even if it bears the student's name.
    const bool staff_file = request.file == request.source && before.find(request.only) != nullptr;
    SortedDownload layout = staff_file ? SortedDownload() : layout_of(request, download, roster, folder.assignment());
    if (layout.uploads.empty() && request.file.empty()) {
        throw InputError(
            fmt::format("found no submissions in {}; it should hold .cu files, students' folders or a course "
                        "system's download",
                        request.source.string()));
    }
    std::vector<StudentUpload> uploads = by_student(layout.uploads, roster);
    ClassList list{course.root.string(), fs::canonical(request.source).string(), {}, std::move(layout.strays)};
    std::map<std::string, const Student*> choices;
    for (const Student& student : before.students) {
        if (student.chosen_by_staff) choices[student.id] = &student;
    }
    for (StudentUpload upload : uploads) {
        throw_if_interrupted();
        Student& student = upload.student;
        student.origin = list.source;
        if (const auto submission = choose_solution(upload, stubs)) record_source(student, *submission, folder);
        const auto choice = choices.find(student.id);
        if (choice != choices.end() && choice->second->upload == student.upload) keep_choice(student, *choice->second);
        list.students.push_back(std::move(student));
    }
    // A student graded alone comes from the same folder as the one before, as in an autograder.
    if (!request.student.empty()) list.source += " (" + request.student + ")";
    keep_earlier(list, before, roster);
    call_the_roll(list.students, roster);

    if (!request.only.empty()) {
        const Student& named =
            (list.find(request.only) != nullptr || before.find(request.only) == nullptr ? list : before)
                .at(request.only);
        const Student student = singled_out(request, named, uploads, stubs, folder);
        if (!before.students.empty()) list = before;
        list.course = course.root.string();
        const Enrolled* person = enrolled_as(student, roster);
        std::erase_if(list.students, [&](const Student& one) {
            return one.id == student.id || (person != nullptr && enrolled_as(one, roster) == person);
        });
        list.students.push_back(student);
    }
    std::sort(list.students.begin(), list.students.end(),
              [](const Student& left, const Student& right) { return left.id < right.id; });
    return list;
}

}  // namespace kgrade
