#include "classroom/intake/intake.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "classroom/folder/class_text.hpp"
#include "classroom/grades/adjustments.hpp"
#include "classroom/intake/class_register.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/layout.hpp"
#include "classroom/intake/part_names.hpp"
#include "classroom/intake/person_names.hpp"
#include "classroom/intake/solution.hpp"
#include "classroom/intake/unread_names.hpp"
#include "classroom/intake/uploaded_source.hpp"
#include "classroom/words/words.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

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
    if (is_notebook_name(file.string())) {
        throw InputError(fmt::format(
            "--file takes a source, and {} is a notebook; save its solution's cell as a .cu file", file.string()));
    }
    Submission as_it_stands = Submission::load(file);
    if (!has_stray_bytes(as_it_stands)) return as_it_stands;
    return Submission::load(file, stated);
}

/// The roster's first id of the one person whom staff mean.
std::string enrolled_id(const std::string& key, const Roster& roster) {
    People people = roster.with_id(key);
    for (const Enrolled* person : people) {
        if (id_key(person->ids[0]) == id_key(key)) return person->ids[0];
    }
    if (people.empty()) people = roster.with_name(key);
    if (people.size() == 1) return people[0]->ids[0];
    throw InputError(fmt::format("--match needs a student of the roster, and no one there has the id '{}'", key));
}

/// The earlier ones, but for uploads that `said` speaks of again.
std::vector<StaffMatch> staff_matches_after(const std::vector<std::string>& said, const ClassList& before,
                                            const std::vector<StudentUpload>& pieces, const Roster& roster) {
    if (said.empty()) return before.staff_matches;
    std::map<std::string, std::string> labels;  // By each name that staff may know an upload by.
    for (const StudentUpload& piece : pieces) labels[piece.student.id] = upload_label(piece.student);
    for (const StaffMatch& match : before.staff_matches) labels[match.upload] = match.upload;
    for (const Student& student : before.students) {
        if (student.off_roster && !student.upload.empty()) labels[student.id] = upload_label(student);
    }
    for (const StudentUpload& piece : pieces) labels.emplace(upload_label(piece.student), upload_label(piece.student));

    std::vector<StaffMatch> matches;
    std::set<std::string> spoken_of;
    for (const std::string& pair : said) {
        const std::size_t sign = pair.rfind('=');
        if (sign == std::string::npos) throw InputError(fmt::format("--match takes UPLOAD=ID, not '{}'", pair));
        const std::string upload = pair.substr(0, sign);
        if (!labels.contains(upload))
            throw InputError(fmt::format("--match: no upload has the id '{}'; grades.csv lists the ids", upload));
        matches.push_back({labels.at(upload), enrolled_id(pair.substr(sign + 1), roster)});
        spoken_of.insert(labels.at(upload));
    }
    for (const StaffMatch& match : before.staff_matches) {
        if (!spoken_of.contains(match.upload)) matches.push_back(match);
    }
    return matches;
}

ClassRegister register_for(const IntakeRequest& request, const ClassList& before, const ResultFolder& folder) {
    const Policy policy = Policy::read(folder.policy_file());
    std::map<std::string, std::string> staff_times;
    if (fs::exists(folder.adjustments_file()))
        staff_times = times_in_adjustments(read_class_text(folder.adjustments_file(), request.encoding), before);
    return {policy.late ? policy.late->calendar : Calendar(), staff_times, fs::is_directory(request.source)};
}

class Intake {
public:
    Intake(const IntakeRequest& request, const Roster& roster, const Course& course, const ResultFolder& folder)
        : request_(request),
          roster_(roster),
          course_(course),
          folder_(folder),
          origin_(fs::canonical(request.source).string()),
          before_(folder.class_list()),
          lab_(Lab::open(course, folder.lab())),
          clues_(LabClues::of(course, lab_)),
          register_(register_for(request, before_, folder)) {}

    IntakeOutcome take(const Download& download) {
        SortedDownload sorted = sort_download(download);
        if (sorted.uploads.empty() && request_.file.empty()) {
            throw InputError(
                fmt::format("found no submissions in {}; it should hold .cu files, students' folders or a course "
                            "system's download",
                            request_.source.string()));
        }
        for (StudentUpload& piece : sorted.uploads) piece.student.origin = origin_;

        ClassList list{.lab = lab_.name, .source = origin_, .strays = std::move(sorted.strays)};
        list.staff_matches = staff_matches_after(request_.matches, before_, sorted.uploads, roster_);
        const Matcher matcher = matcher_for(sorted.uploads, list.staff_matches);
        keep_earlier_students(matcher);
        enter_uploads(sorted.uploads, matcher);
        list.students = register_.close(roster_);
        if (!request_.encoding.stated()) {
            const auto is_in_download = [&](const std::string& id) { return register_.upload_of(id) != nullptr; };
            keep_names_read_before(list, before_, download.code_page_names(), is_in_download);
        }
        if (request_.only.empty()) {
            note_who_keeps_an_upload();
            note_unknown_groups(sorted.uploads, matcher);
        } else {
            list = with_one_student_changed(list);
        }

        list.course = course_.root.string();
        note_encodings(download);
        return {.list = std::move(list), .notices = notices_};
    }

private:
    [[nodiscard]] SortedDownload sort_download(const Download& download) const {
        // A file of staff's own is no download, even if it bears the student's name.
        if (request_.file == request_.source && before_.find(request_.only) != nullptr) return {};
        if (request_.student.empty()) {
            return sort_into_uploads(
                download.entries(), roster_,
                {.download_name = std::string(base_name(origin_)), .lab = clues_, .clones = download.clones()});
        }
        StudentUpload upload{.student = {.id = request_.student}};
        for (const DownloadEntry& entry : download.entries()) {
            if (!entry.path.ends_with('/')) upload.files.push_back({entry.path, &entry});
        }
        return {.uploads = {upload}};
    }

    [[nodiscard]] Matcher matcher_for(const std::vector<StudentUpload>& pieces,
                                      const std::vector<StaffMatch>& staff_matches) const {
        std::vector<const Student*> uploads;
        for (const Student& student : before_.students) {
            if (!student.upload.empty()) uploads.push_back(&student);
        }
        for (const StudentUpload& piece : pieces) uploads.push_back(&piece.student);
        return {roster_, uploads, lab_.name, staff_matches};
    }

    void keep_earlier_students(const Matcher& matcher) {
        std::set<const Student*> dropped;
        for (const std::string& id : request_.dropped) dropped.insert(&before_.at(id));
        for (const Student& earlier : before_.students) {
            for (Claim& claim : claims_to(earlier, matcher)) {
                if (dropped.contains(&earlier)) {
                    dropped_.insert(identity_of(earlier, claim.person));
                    continue;
                }
                const bool was_only_listed = earlier.is_missing() && claim.person == nullptr;
                if (!was_only_listed || !request_.replaces_roster) register_.keep(std::move(claim));
            }
        }
    }

    void enter_uploads(const std::vector<StudentUpload>& pieces, const Matcher& matcher) {
        uploads_ = one_upload_each(pieces, matcher);
        for (const auto& [upload, person] : uploads_) {
            throw_if_interrupted();
            if (dropped_.contains(identity_of(upload.student, person))) {
                notices_.push_back(
                    fmt::format("{} is dropped, but comes back when this download is graded again, unless their "
                                "files are taken out of it.",
                                upload.student.id));
                continue;
            }
            SolutionChoice choice = choose_solutions(upload, clues_, request_.encoding);
            Student& student = choice.student;
            for (const auto& [part, submission] : choice.submissions) keep_source(student, part, submission);
            for (const UploadedFile& file : upload.files) {
                if (!file.shared) student.modified = std::max(student.modified, file.entry->modified);
            }
            register_.enter({std::move(student), person}, upload);
        }
        // Students who are graded one by one, as in an autograder, all have the same paths.
        if (!request_.student.empty()) return;
        note("No longer theirs, as the upload now fits somebody else",
             register_.withdraw_reassigned(origin_, request_.encoding));
    }

    void keep_source(Student& student, const std::string& part, const Submission& submission) {
        const bool is_listed = !garbled_sources_.empty() && garbled_sources_.back() == student.id;
        if (has_stray_bytes(submission) && !is_listed) garbled_sources_.push_back(student.id);
        student.parts[part].file = submission.name;
        student.parts[part].source = folder_.keep(submission);
    }

    /// The class as it was, but for the student whom `--only` names.
    [[nodiscard]] ClassList with_one_student_changed(const ClassList& now) {
        Student student = now.at(request_.only);
        const std::vector<std::string> passed_over = register_.passed_over();
        if (!request_.file.empty() || request_.is_missing) {
            apply_staff_choice(student, part_meant(request_, lab_));
        } else if (std::count(passed_over.begin(), passed_over.end(), student.id) > 0) {
            note("Keeping a later upload than this download's, unless --file names one of its files", {student.id});
        }

        ClassList list = before_.students.empty() ? now : before_;
        const StudentIndex index(now);
        const Student* changed = index.find(student.id);
        std::erase_if(list.students, [&](const Student& one) { return index.find(one.id) == changed; });
        const auto is_after = [&](const Student& one) { return one.id > student.id; };
        list.students.insert(std::find_if(list.students.begin(), list.students.end(), is_after), student);
        return list;
    }

    void apply_staff_choice(Student& student, const std::string& part) {
        if (request_.is_missing) {
            student.parts[part] = {};
        } else if (std::optional<PartChoice> choice = choice_among_own_files(student.id, part)) {
            Student chosen = register_.with_this_upload(student.id);
            chosen.id = student.id;
            chosen.upload_id = student.upload_id;
            chosen.renamed = student.renamed;
            chosen.off_roster = student.off_roster;
            student = std::move(chosen);
            student.parts[part] = std::move(choice->work);
            keep_source(student, part, choice->submission);
        } else if (fs::is_regular_file(request_.file)) {
            if (student.is_missing()) student.possible_matches.clear();
            student.parts[part] = {.state = SubmissionState::submitted};
            keep_source(student, part, staff_source(request_.file, request_.encoding));
        } else {
            refuse_staff_file(request_.file, student);
        }
        student.parts[part].chosen_by_staff = true;
        student.rival_origin.clear();
        settle_files(student);
    }

    [[nodiscard]] std::optional<PartChoice> choice_among_own_files(const std::string& id,
                                                                   const std::string& part) const {
        const StudentUpload* upload = register_.upload_of(id);
        if (upload == nullptr) return std::nullopt;
        return choose_named_solution(*upload, clues_, part, request_.file, request_.encoding);
    }

    void note(const std::string& what, const std::vector<std::string>& who) {
        if (!who.empty()) notices_.push_back(what + ": " + first_few(who));
    }

    void note_who_keeps_an_upload() {
        note("Keeping a later upload than this download's", register_.passed_over());
        if (!request_.student.empty()) return;
        note("Not in this download, so keeping what they handed in before (--drop ID removes it)",
             register_.gone_from(origin_));
    }

    /// Canvas puts a group's name and one member's id on its upload, and lists the other members nowhere.
    void note_unknown_groups(const std::vector<StudentUpload>& pieces, const Matcher& matcher) {
        std::set<std::string> uploads;
        for (const StudentUpload& piece : pieces) {
            const Student& label = piece.student;
            if (label.system != CourseSystem::canvas || label.name.empty()) continue;
            const Match match = matcher.match(label);
            if (match.owners.size() != 1 || match.is_staffs || !match.group.empty()) continue;
            const std::string& listed = match.owners[0]->name;
            if (!listed.empty() && !names_agree(label.name, listed))
                uploads.insert(fmt::format("{} ({})", label.id, label.name));
        }
        note(
            "Under another name than the roster's. If it is a group's, the other members need a column `group` in the "
            "roster, or --match",
            {uploads.begin(), uploads.end()});
    }

    /// One of each kind, since a class may have hundreds of such files.
    void note_encodings(const Download& download) {
        if (!download.garbled_name().empty())
            notices_.push_back(not_utf8_notice("The name " + download.garbled_name()));
        if (!download.code_page_names().empty()) {
            notices_.push_back(
                fmt::format("The name {} was read as CP437, the zip standard's encoding. --encoding names another.",
                            download.code_page_names()[0]));
        }
        if (garbled_sources_.empty()) return;
        std::string whose = "The source of " + garbled_sources_[0];
        if (garbled_sources_.size() > 1) whose += " (and of " + counted(garbled_sources_.size() - 1, "other") + ")";
        notices_.push_back(not_utf8_notice(whose));
    }

    const IntakeRequest& request_;
    const Roster& roster_;
    const Course& course_;
    const ResultFolder& folder_;
    std::string origin_;
    ClassList before_;
    Lab lab_;
    LabClues clues_;
    ClassRegister register_;
    std::vector<ClaimedUpload> uploads_;
    std::set<Identity> dropped_;
    std::vector<std::string> garbled_sources_;  ///< The ids of those whose source is not UTF-8.
    std::vector<std::string> notices_;
};

}  // namespace

std::string part_meant(const IntakeRequest& request, const Lab& lab) {
    const std::vector<std::string> parts = lab.part_names();
    if (!request.part.empty() && std::ranges::count(parts, request.part) == 0)
        throw InputError(fmt::format("{} has no part '{}'; {}", lab.name, request.part, suggest(request.part, parts)));
    if (request.is_missing && parts.size() == 1)
        throw InputError("--missing is for a lab of several parts; --drop takes a whole upload out");
    if (!request.part.empty() || (request.file.empty() && !request.is_missing)) return request.part;
    if (parts.size() == 1) return parts.front();
    const std::set<std::string> named = names_borne_by(base_name(request.file), parts);
    if (named.size() == 1) return *named.begin();
    throw InputError("say which part this is for: add --part with one of " + join(parts, ", "));
}

IntakeOutcome take_in(const IntakeRequest& request, const Download& download, const Roster& roster,
                      const Course& course, const ResultFolder& folder) {
    return Intake(request, roster, course, folder).take(download);
}

}  // namespace kgrade
