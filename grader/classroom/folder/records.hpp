// What a result folder stores. These are facts and measurements; grades are derived from them, and never stored.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compile/submission.hpp"
#include "result/result.hpp"

namespace kgrade {

enum class SubmissionState { submitted, stub, missing, undecided };

/// "graded", "untouched stub", "missing" or "needs a decision".
std::string_view name_of(SubmissionState handed);

struct FileFate {
    std::string path;  ///< Within the download.
    std::string fate;
};

struct Student {
    std::string id;
    std::string name;
    std::vector<std::string> aliases;  ///< The roster's other ids, logins and addresses.
    std::string group;                 ///< Shared by those who handed in one upload.
    bool off_roster = false;           ///< There is a roster, and they are not on it.
    SubmissionState handed = SubmissionState::missing;
    std::string question;                 ///< What staff must decide.
    std::vector<std::string> candidates;  ///< The files to decide among.
    std::string file;
    std::string source;  ///< The digest under which the folder keeps it; empty when there is nothing to grade.
    bool chosen_by_staff = false;
    std::string upload;  ///< A digest of all that they handed in. Staff's choice lapses when it changes.
    std::string origin;  ///< The download that it came in.
    std::vector<FileFate> files;
    std::string submitted;  ///< A time, as the download or the roster spells it.
    bool marked_late = false;
    std::string system;       ///< "canvas", "moodle", "gradescope", "blackboard" or empty.
    std::string return_name;  ///< The name under which that system takes feedback back.
};

/// What measurements depend on, besides the source. Weights, points and the curve are not here.
struct Conditions {
    std::string spec;
    std::string datasets;  ///< With the oracle.
    std::string reference;
    std::string toolchain;  ///< With kgrade's version.
    std::string runtime;    ///< Empty where it is not known, as on a login node.

    [[nodiscard]] bool same_cases(const Conditions& other) const {
        return spec == other.spec && datasets == other.datasets;
    }
};

struct ClassList {
    std::string course;  ///< Its folder.
    std::string source;  ///< The latest download.
    std::vector<Student> students;
    std::vector<FileFate> strays;  ///< Files that belong to no student.
    Conditions conditions;         ///< The course's, for reports made where it is out of reach.

    /// By id, else by alias, else by name. Case and leading zeros, which spreadsheets drop, do not count. Null unless
    /// exactly one student fits.
    [[nodiscard]] const Student* find(std::string_view key) const;
    /// Throws an InputError with a suggestion.
    [[nodiscard]] const Student& at(const std::string& key) const;
};

/// The form in which ids are compared.
std::string id_key(std::string_view id);

/// One run of one student's source.
struct Record {
    std::int64_t time = 0;  ///< Seconds since 1970.
    std::string host;
    std::string run;  ///< The `grade` command that asked for it.
    Conditions conditions;
    std::string device_code;  ///< Equal for equal kernels; empty where there are none.
    std::string same_as;      ///< The course's own file that has those kernels.
    Result result;
};

/// What a folder is bound to for good.
struct Binding {
    std::string assignment;
    std::string secret;  ///< A fingerprint, from which the secret cannot be had.
};

/// Work for other machines: shard `i` takes every `shards`-th id from `i`.
struct ShardPlan {
    std::string run;
    std::vector<std::string> ids;
    int shards = 1;
    Conditions conditions;
    std::string device;
    int jobs = 0;
    bool again = false;
    bool unconfined = false;
    std::string slurm_job;
};

/// JSON with a `format`. A record is the object that `check --json` prints, with one more key.
template <class Stored>
std::string to_stored(const Stored& value);
/// Throws an InputError for what is damaged or of a later format.
template <class Stored>
Stored from_stored(std::string_view text);

/// A JSON string, with its quotes.
std::string json_string(std::string_view text);

}  // namespace kgrade
