// What intake found out about a class: who is in it, and what each of them handed in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/stored_names.hpp"

namespace kgrade {

enum class SubmissionState { submitted, stub, missing, undecided };

constexpr auto stored_names(SubmissionState) { return std::array{"submitted", "stub", "missing", "undecided"}; }

/// Where a download came from.
enum class CourseSystem { none, canvas, moodle, gradescope, blackboard };

constexpr auto stored_names(CourseSystem) { return std::array{"none", "canvas", "moodle", "gradescope", "blackboard"}; }

/// Why a file or an archive was not opened.
struct Refusal {
    enum class Reason {
        link,
        unreadable,
        leads_out_of_archive,
        damaged_archive,  ///< `text` is libarchive's error.
        empty_archive,
        too_many_entries,   ///< More than `limit`.
        unpacks_too_large,  ///< More than `limit` megabytes.
        too_large,          ///< More than `limit` megabytes.
        nested_too_deep,    ///< More than `limit` archives.
        stored_words,       ///< From format 1: `text` is all that is known.
    };

    Reason reason = Reason::unreadable;
    std::uint64_t limit = 0;
    std::string text;
};

constexpr auto stored_names(Refusal::Reason) {
    return std::array{"link",
                      "unreadable",
                      "leads_out_of_archive",
                      "damaged_archive",
                      "empty_archive",
                      "too_many_entries",
                      "unpacks_too_large",
                      "too_large",
                      "nested_too_deep",
                      "stored_words"};
}

enum class FileUse {
    solution,
    stub,
    candidate,  ///< One of those that staff must decide among.
    included,
    unused,
    not_source,
    refused,
    earlier_attempt,
    shared_header,  ///< It lies beside everyone's files.
    staffs_copy,    ///< Of a file that the course supplies.
};

constexpr auto stored_names(FileUse) {
    return std::array{"solution",   "stub",    "candidate",       "included",      "unused",
                      "not_source", "refused", "earlier_attempt", "shared_header", "staffs_copy"};
}

/// What became of one file of a download.
struct FileFate {
    std::string path;  ///< Within the download.
    FileUse use = FileUse::unused;
    std::optional<Refusal> refusal;  ///< Set if, and only if, it was refused.
};

/// What staff must decide before a student can be graded.
struct Question {
    enum class Reason {
        several_candidates,  ///< `count` files could be the solution.
        file_refused,        ///< `file` met with `refusal`.
        no_source,           ///< `file` is the first of `count`, and none of them is CUDA.
        work_elsewhere,      ///< No source has a `solve` of theirs, and `file`, a notebook or the like, may.
        does_not_build,      ///< `file` does not build, and `text` is the first of `count` that may.
        stored_words,        ///< From format 1: `text` is all that is known.
        only_staffs_files,   ///< Every source is one that the course supplies, and `file` is the first.
        unclear_part,        ///< No file named after the part has a solution, and one of the candidates may.
        no_part,             ///< Every source is for another assignment, and `file` is the first.
    };

    Reason reason = Reason::several_candidates;
    std::uint64_t count = 0;
    std::string file;
    std::optional<Refusal> refusal;
    std::string text;
};

constexpr auto stored_names(Question::Reason) {
    return std::array{"several_candidates", "file_refused",      "no_source",    "work_elsewhere", "does_not_build",
                      "stored_words",       "only_staffs_files", "unclear_part", "no_part"};
}

/// An upload that is not the student's latest. It is remembered so that it never comes back, nor does its time.
struct PastUpload {
    std::string digest;
    std::int64_t modified = 0;
    std::string submitted;
    std::string staff_time;          ///< What adjustments.csv had under `submitted` when the next upload came.
    std::vector<std::string> parts;  ///< Those that it had work for, if the lab has several.
};

/// What one student handed in for one part of a lab. Paths are within the download.
struct PartWork {
    SubmissionState state = SubmissionState::missing;
    std::optional<Question> open_question;  ///< Set if, and only if, the state is `undecided`.
    /// The files to decide among. Beside a chosen file, those that it includes or that include it, and have a solution.
    std::vector<std::string> candidates;
    std::string file;
    std::string source;  ///< The digest under which the folder keeps it; empty when there is nothing to grade.
    bool chosen_by_staff = false;
    std::string named_for;  ///< Another assignment with this one's signature, whose name the file bears.
    std::string path;       ///< Empty for a file of staff's own.
    std::vector<std::string> included;
};

struct Student {
    std::string id;
    std::string upload_id;  ///< The id in the download, where `id` differs because someone else has that one.
    bool renamed = false;   ///< The upload bears a group's name or another that staff matched, so `id` is the roster's.
    std::string name;
    std::vector<std::string> aliases;  ///< The roster's other ids, logins and addresses.
    std::string group;                 ///< Shared by those who handed in one upload.
    bool off_roster = false;           ///< There is a roster, and they are not on it.
    /// For an upload that is nobody's, those whose it may be. For someone with no upload, those that may be theirs.
    std::vector<std::string> possible_matches;
    /// By name. With an upload there is one for each part that the lab had when it was taken in.
    std::map<std::string, PartWork> parts;
    std::string upload;         ///< A digest of all that they handed in. Staff's choice lapses when it changes.
    std::string origin;         ///< The download that it came in.
    std::int64_t modified = 0;  ///< The latest time of its files there, in seconds since 1970; 0 if it is not known.
    std::vector<PastUpload> past_uploads;
    std::string rival_origin;  ///< A download with another upload of theirs, where nothing proves which is the later.
    std::vector<FileFate> files;
    std::string submitted;  ///< A time, as the download or the roster spells it.
    bool marked_late = false;
    CourseSystem system = CourseSystem::none;
    std::string return_name;  ///< The name under which that system takes feedback back.

    /// Missing, if there is no entry for it.
    [[nodiscard]] const PartWork& work_on(const std::string& part) const;
    /// Whether they handed in nothing for any part.
    [[nodiscard]] bool is_missing() const;
    [[nodiscard]] bool has_staffs_choice() const;
};

/// After their `parts` have changed. A file that staff gave to one part is no longer in question for another, and each
/// file's use follows from what the parts take.
void settle_files(Student& student);

/// Unless they have that id already.
void add_alias(Student& student, const std::string& id);

/// The form in which ids are compared. Case and Unicode's forms do not count, nor does what a spreadsheet does to a
/// number: an apostrophe before it, ".0" after it, and the loss of its leading zeros.
std::string id_key(std::string_view id);

}  // namespace kgrade
