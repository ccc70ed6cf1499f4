// The folder that `grade` writes.
//
// Nothing under store/results or store/sources is ever changed: each run of a student is a new file, renamed into
// place. So a killed run loses only the work in hand, and runs on several machines need no lock between them, which a
// cluster's file system may not give.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classroom/folder/records.hpp"
#include "compile/submission.hpp"
#include "spec/lab.hpp"
#include "system/files.hpp"

namespace kgrade {

struct RunHistory {
    std::vector<RunRecord> records;       ///< Oldest first.
    std::vector<std::string> unreadable;  ///< The error for each file that could not be read.
};

class ResultFolder {
public:
    static bool is_at(const fs::path& root);
    /// Throws an InputError if `grade` did not make it.
    static ResultFolder open(const fs::path& root);
    /// Makes it if need be. Throws an InputError if it holds another lab, another secret's results, or files
    /// that kgrade would overwrite.
    static ResultFolder open_for(const fs::path& root, const Course& course, const std::string& lab);
    /// Throws an InputError if the folder at `root` holds another lab, or another secret's results.
    static void require_binding(const fs::path& root, const Course& course, const std::string& lab);

    [[nodiscard]] const fs::path& root() const { return root_; }
    [[nodiscard]] const std::string& lab() const { return lab_; }
    /// It is there only for a lab that has its own file.
    [[nodiscard]] fs::path lab_copy() const { return root_ / "store/lab.toml"; }
    [[nodiscard]] fs::path spec_copy(const std::string& part) const;
    /// For reports made where the course is out of reach.
    void copy_specs(const Course& course, const Lab& lab) const;
    /// They are numbered from 0, oldest first.
    [[nodiscard]] fs::path roster_copy(std::size_t number) const;
    [[nodiscard]] fs::path jobs() const { return root_ / "store/jobs"; }
    [[nodiscard]] fs::path policy_file() const { return root_ / "policy.toml"; }
    [[nodiscard]] fs::path adjustments_file() const { return root_ / "adjustments.csv"; }

    /// Whether that course has the folder's lab, and the secret that it was graded with.
    [[nodiscard]] bool is_bound_to(const Course& course) const;
    /// Whether that course is known to have another secret. This and `is_bound_to` are both false for a user who cannot
    /// read it, as reports need none.
    [[nodiscard]] bool has_other_secret_than(const Course& course) const;

    /// Waits for any other `grade` of this folder, so that work is not done twice.
    [[nodiscard]] Descriptor take_turn() const;

    /// Empty before the first `grade`.
    [[nodiscard]] ClassList class_list() const;
    void save(const ClassList& list) const;

    /// Returns its digest.
    std::string keep(const Submission& submission) const;
    /// Throws an InputError, which says how to restore it, if it is damaged or lost.
    [[nodiscard]] Submission source_of(const Student& student, const std::string& part) const;

    [[nodiscard]] RunHistory history(const std::string& id, const std::string& part) const;
    /// The same, and the next `history` of theirs need not read the latest record again.
    [[nodiscard]] RunHistory preview_history(const std::string& id, const std::string& part) const;
    void add(const std::string& id, const std::string& part, const RunRecord& record) const;

    /// The one card model that speed is measured on here; empty until the first is claimed.
    [[nodiscard]] std::string card() const;
    /// Throws an InputError if another model came first.
    void claim_card(const std::string& model) const;
    void forget_card() const;

private:
    ResultFolder(fs::path root, std::string lab) : root_(std::move(root)), lab_(std::move(lab)) {}

    [[nodiscard]] fs::path source_file(const std::string& digest) const;
    [[nodiscard]] fs::path records_folder(const std::string& id, const std::string& part) const;
    [[nodiscard]] RunHistory read_records(const std::vector<fs::path>& files) const;

    /// They spare a sixth of the time of a `grade` with nothing to run. Many threads read histories at once.
    class PreviewedRecords {
    public:
        void keep(const fs::path& file, const RunRecord& record);
        [[nodiscard]] std::optional<RunRecord> take(const fs::path& file);

    private:
        std::mutex mutex_;
        std::map<std::string, RunRecord> by_file_;
    };

    fs::path root_;
    std::string lab_;
    std::shared_ptr<PreviewedRecords> previewed_ = std::make_shared<PreviewedRecords>();
};

/// An id as a file name. Different ids get different names.
std::string file_name_for(std::string_view id);

/// Atomic, and leaves a file that exists alone, even against another machine.
void create_once(const fs::path& file, std::string_view content);

/// `from_stored`, with the file's name in its errors, and `way_out` in those about damage.
template <class Stored>
Stored read_stored(const fs::path& file, std::string_view way_out, Stored blank = {});

}  // namespace kgrade
