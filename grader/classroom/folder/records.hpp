// What a result folder stores. These are facts and measurements; grades are derived from them, and never stored.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "classroom/folder/student.hpp"
#include "result/result.hpp"

namespace kgrade {

/// What measurements depend on, besides the source. Weights, points and the curve are not here.
struct Conditions {
    std::string spec;
    std::string datasets;  ///< With the oracle.
    std::string reference;
    std::string toolchain;  ///< With kgrade's version.
    std::string runtime;    ///< Empty where it is not known, as on a login node.
    /// A digest of the card that the emulator is. Empty where a real card decides that, or it is not known.
    std::string emulated_card;
    std::string host_rules;  ///< See `digest_of_host_rules`.

    [[nodiscard]] bool same_cases(const Conditions& other) const {
        return spec == other.spec && datasets == other.datasets;
    }
};

/// Staff's word on whose an upload is. A group's has one for each member.
struct StaffMatch {
    std::string upload;   ///< Its label in the download.
    std::string student;  ///< Their first id on the roster.
};

struct ClassList {
    std::string lab;
    std::string course;  ///< Its folder.
    std::string source;  ///< The latest download.
    std::vector<Student> students;
    std::vector<FileFate> strays;  ///< Files that belong to no student.
    /// The course's for each part, for reports made where it is out of reach.
    std::map<std::string, Conditions> conditions;
    std::vector<StaffMatch> staff_matches;

    /// As StudentIndex's, for a single search.
    [[nodiscard]] const Student* find(std::string_view key) const;
    [[nodiscard]] const Student& at(const std::string& key) const;
};

/// It points into the list.
class StudentIndex {
public:
    explicit StudentIndex(const ClassList& list);

    /// By id, else by alias, else by name. Null unless exactly one student fits.
    [[nodiscard]] const Student* find(std::string_view key) const;
    /// Throws an InputError with a suggestion.
    [[nodiscard]] const Student& at(const std::string& key) const;

private:
    /// Null where several students have the key.
    using ByKey = std::map<std::string, const Student*>;

    const ClassList& list_;
    ByKey exact_ids_;
    ByKey ids_;
    ByKey aliases_;
    ByKey names_;
};

/// One run of one student's source.
struct RunRecord {
    std::int64_t time = 0;  ///< Seconds since 1970.
    std::string host;
    std::string run;  ///< The `grade` command that asked for it.
    Conditions conditions;
    std::string device_code;  ///< Equal for equal kernels; empty where there are none.
    std::string same_as;      ///< The course's own file that has those kernels.
    Result result;
};

/// What a folder is bound to for good.
struct FolderBinding {
    std::string assignment;  ///< The lab.
    std::string secret;      ///< A fingerprint, from which the secret cannot be had.
};

/// Work for other machines: shard `i` takes every `shards`-th submission from `i`.
struct ShardPlan {
    std::string run;
    std::vector<std::string> ids;    ///< Whose each submission is.
    std::vector<std::string> parts;  ///< What each is for. Older plans have none, being for an assignment by itself.
    int shards = 1;
    Conditions conditions;  ///< Of all the parts together.
    std::string device;
    int jobs = 0;
    bool again = false;
    bool unconfined = false;
    std::string slurm_job;
};

}  // namespace kgrade
