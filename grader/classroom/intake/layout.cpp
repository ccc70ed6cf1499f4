#include "classroom/intake/layout.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/matching.hpp"
#include "classroom/intake/part_names.hpp"
#include "classroom/intake/upload_names.hpp"
#include "classroom/intake/uploaded_source.hpp"

namespace kgrade {
namespace {

/// A file or a folder at one level of the download.
struct LevelItem {
    std::string name;
    bool is_folder = false;
    std::vector<UploadedFile> files;  ///< A folder's, by their paths within it; or the file itself.

    /// For one that is no folder.
    [[nodiscard]] const UploadedFile& file() const { return files[0]; }
    [[nodiscard]] std::string stem() const { return is_folder ? folder_stem(name) : stem_of(name); }
};

/// `files` are sorted, so those of one folder come together.
std::vector<LevelItem> top_level_of(const std::vector<UploadedFile>& files) {
    std::vector<LevelItem> items;
    for (const UploadedFile& file : files) {
        const std::size_t slash = file.name.find('/');
        if (slash == std::string::npos) {
            items.push_back({.name = file.name, .files = {file}});
            continue;
        }
        const std::string folder = file.name.substr(0, slash);
        const bool already_open = !items.empty() && items.back().is_folder && items.back().name == folder;
        if (!already_open) items.push_back({.name = folder, .is_folder = true});
        if (!file.name.ends_with('/')) items.back().files.push_back({file.name.substr(slash + 1), file.entry});
    }
    return items;
}

std::vector<UploadedFile> files_within(const std::string& folder, const std::vector<UploadedFile>& files) {
    const std::string prefix = folder + "/";
    std::vector<UploadedFile> within;
    for (const UploadedFile& file : files) {
        if (file.name.starts_with(prefix) && file.name != prefix)
            within.push_back({file.name.substr(prefix.size()), file.entry});
    }
    return within;
}

bool could_be_solution(const UploadedFile& file, const LabClues& lab) {
    if (file.entry->refusal) return true;
    if (!file.entry->has_content() || is_header_name(file.name) || file.name == gradescope_metadata) return false;
    const Submission alone = source_alone(*file.entry);
    if (!alone.oversized && lab.is_staffs_copy(file.name, alone.text)) return false;
    return is_cuda_name(file.name) || lab.is_renamed_solution(alone.text);
}

bool holds_solution(const LevelItem& item, const LabClues& lab) {
    return std::ranges::any_of(item.files, [&](const UploadedFile& file) { return could_be_solution(file, lab); });
}

/// The only folder at this level, if nothing beside it is a student's.
const LevelItem* lone_folder(const std::vector<LevelItem>& items, const LabClues& lab) {
    const LevelItem* folder = nullptr;
    for (const LevelItem& item : items) {
        if (item.is_folder) {
            if (folder != nullptr) return nullptr;
            folder = &item;
        } else if (could_be_solution(item.file(), lab) || item.name == gradescope_metadata) {
            return nullptr;
        }
    }
    return folder;
}

bool is_rosters_id(const std::string& id, const Roster& roster) { return !roster.with_id(id).empty(); }

bool bears_one_students_name(const std::string& folder, const Roster& roster) {
    if (is_rosters_id(folder_stem(folder), roster) || moodle_label(folder)) return true;
    // Canvas makes no folders, so only an unpacked archive can bear one of its names.
    return is_archive_name(folder) && canvas_label(folder, roster);
}

bool belongs_in_a_class_folder(const LevelItem& item, const Roster& roster) {
    const std::string& name = item.name;
    return name == gradescope_metadata || moodle_label(name) || canvas_label(name, roster) ||
           is_rosters_id(item.stem(), roster);
}

/// Whether these are the files of a copy of the course's handout.
bool is_copy_of_handout(const std::vector<UploadedFile>& files, const LayoutClues& clues) {
    std::set<std::string> stubs;
    for (const std::string& assignment : clues.lab.assignment_names()) {
        const std::string folder = "assignments/" + assignment + "/";
        stubs.insert({folder + stub_name, folder + part_file_name(assignment)});
    }
    return std::ranges::any_of(files, [&](const UploadedFile& file) { return stubs.contains(file.name); });
}

bool is_named_after_a_part(const LevelItem& item, const LabClues& lab) {
    if (item.is_folder && !lab.has_several_parts()) return false;
    const std::string stem = lower_case(item.stem());
    return std::ranges::any_of(lab.parts, [&](const AssignmentClues& part) { return lower_case(part.name) == stem; });
}

/// Whether a student would call a piece of their work so.
bool has_usual_name(const LevelItem& item, const LayoutClues& clues) {
    const std::string stem = item.stem();
    const bool is_usual = item.is_folder ? stem == "src" || stem == "test" || stem == "tests"
                                         : stem == stem_of(stub_name) || stem == "solution";
    return (is_usual || is_named_after_a_part(item, clues.lab)) && holds_solution(item, clues.lab);
}

/// Whether "scan.cu" and "sort.cu" are one upload, and not the students scan and sort.
bool are_one_students_parts(const std::vector<LevelItem>& items, const Roster& roster, const LabClues& lab) {
    if (!lab.has_several_parts()) return false;
    bool has_part = false;
    for (const LevelItem& item : items) {
        if (belongs_in_a_class_folder(item, roster)) return false;
        if (!holds_solution(item, lab)) continue;
        if (!is_named_after_a_part(item, lab)) return false;
        has_part = true;
    }
    return has_part;
}

bool is_clone(const LevelItem& folder, const LayoutClues& clues) {
    if (folder.files.empty()) return false;
    const UploadedFile& file = folder.files[0];
    const std::string& path = file.entry->path;
    return clues.clones.contains(path.substr(0, path.size() - file.name.size()));
}

/// Whether a folder holds a class, and not one student's work.
bool is_wrapper(const LevelItem& folder, const Roster& roster, const LayoutClues& clues) {
    if (bears_one_students_name(folder.name, roster) || is_copy_of_handout(folder.files, clues)) return false;
    const Match match = Matcher(roster, {}, clues.lab.name).match({.id = folder.stem(), .origin = folder.name});
    const bool is_one_persons = !match.owners.empty() && match.group.empty();
    if (is_one_persons) return false;
    const std::vector<LevelItem> items = top_level_of(folder.files);
    for (const LevelItem& item : items) {
        if (belongs_in_a_class_folder(item, roster) || (item.is_folder && is_clone(item, clues))) return true;
        if (has_usual_name(item, clues)) return false;
    }
    if (is_clone(folder, clues)) return false;

    int solutions = 0;
    for (const UploadedFile& file : folder.files) {
        if (!could_be_solution(file, clues.lab)) continue;
        if (file.entry->has_content() && clues.lab.is_driver(source_alone(*file.entry).text)) continue;
        ++solutions;
        if (solutions > 1) return true;
    }
    // One notebook beside one source is likely the same student's.
    const auto is_notebook_with_sources = [](const UploadedFile& file) { return !file.entry->cells.empty(); };
    return std::ranges::count_if(folder.files, is_notebook_with_sources) > 1;
}

/// Goes down through wrappers to the level where each item is one student's. Files beside a wrapper become `strays`.
std::vector<LevelItem> students_level(const std::vector<DownloadEntry>& entries, const Roster& roster,
                                      const LayoutClues& clues, std::vector<FileFate>& strays) {
    std::vector<UploadedFile> files;
    for (const DownloadEntry& entry : entries) {
        if (!entry.path.starts_with('.') || entry.refusal) files.push_back({entry.path, &entry});
    }
    if (is_copy_of_handout(files, clues) || are_one_students_parts(top_level_of(files), roster, clues.lab)) {
        std::erase_if(files, [](const UploadedFile& file) { return file.name.ends_with('/'); });
        return {{.name = clues.download_name, .is_folder = true, .files = files}};
    }
    while (true) {
        std::vector<LevelItem> items = top_level_of(files);
        const LevelItem* folder = lone_folder(items, clues.lab);
        if (folder == nullptr || !is_wrapper(*folder, roster, clues)) return items;
        for (const LevelItem& item : items) {
            if (!item.is_folder) strays.push_back({item.file().entry->path, FileUse::not_source});
        }
        files = files_within(folder->name, files);
    }
}

std::size_t blackboard_title_among(const std::vector<LevelItem>& items, const Roster& roster) {
    std::vector<std::string> names;
    for (const LevelItem& item : items) {
        names.push_back(item.name);
        if (item.is_folder || extension_of(item.name) != ".txt" || !item.file().entry->has_content()) continue;
        if (const auto length = title_length_in_receipt(item.name, source_alone(*item.file().entry).text))
            return *length;
    }
    return blackboard_title_length(names, roster);
}

/// Deals the items of the students' level out to their owners.
class UploadSorter {
public:
    UploadSorter(const std::vector<LevelItem>& items, const Roster& roster, const LabClues& lab, SortedDownload& sorted)
        : roster_(roster), lab_(lab), sorted_(sorted) {
        std::vector<std::string> names;
        for (const LevelItem& item : items) {
            names.push_back(item.name);
            if (item.name == gradescope_metadata && !item.is_folder && item.file().entry->has_content())
                submitters_ = gradescope_submitters(item.file().entry->stored);
        }
        from_canvas_ = are_canvas_names(names, roster);
        blackboard_title_ = blackboard_title_among(items, roster);
    }

    void place(const LevelItem& item) {
        if (submitters_.contains(item.name)) {
            for (const Student& student : submitters_.at(item.name)) add_upload(item, {student});
            submitters_.erase(item.name);
        } else if (const std::optional<UploadLabel> label = label_of(item.name)) {
            add_upload(item, *label);
        } else if (item.is_folder) {
            add_named_upload(item);
        } else {
            place_loose_file(item);
        }
    }

    void finish() {
        // Gradescope lists them, but the export has no folder of theirs.
        for (const auto& [folder, students] : submitters_) {
            for (const Student& student : students) sorted_.uploads.push_back({student});
        }
        for (const std::size_t place : loose_solutions_) loose_headers_.add_those_included(sorted_.uploads[place]);
    }

private:
    [[nodiscard]] std::optional<UploadLabel> label_of(const std::string& name) const {
        std::optional<UploadLabel> label = moodle_label(name);
        if (!label) label = blackboard_label(name, blackboard_title_);
        if (!label && from_canvas_) label = canvas_label(name, roster_);
        return label;
    }

    void place_loose_file(const LevelItem& item) {
        const DownloadEntry& entry = *item.file().entry;
        if (entry.refusal && entry.refusal->reason == Refusal::Reason::leads_out_of_archive) {
            sorted_.strays.push_back({entry.path, FileUse::refused, entry.refusal});
        } else if (could_be_solution(item.file(), lab_)) {
            loose_solutions_.push_back(sorted_.uploads.size());
            add_named_upload(item);
        } else if (is_header_name(item.name)) {
            loose_headers_.add(item.file());
            sorted_.strays.push_back({entry.path, FileUse::shared_header});
        } else if (is_cuda_name(item.name)) {
            sorted_.strays.push_back({entry.path, FileUse::staffs_copy});
        } else if (is_notebook_name(item.name) || is_rosters_id(item.stem(), roster_) ||
                   !roster_.with_name(item.stem()).empty()) {
            add_named_upload(item);
        } else if (item.name != gradescope_metadata) {
            sorted_.strays.push_back({entry.path, FileUse::not_source});
        }
    }

    void add_named_upload(const LevelItem& item) {
        Student student{.id = item.stem()};
        // "ana.c" is Ana's file in C, or the file of the login ana.c. If the roster has both, it fits both.
        for (std::size_t end = student.id.size(); end < item.name.size();) {
            end = std::min(item.name.find('.', end + 1), item.name.size());
            const std::string longer = item.name.substr(0, end);
            if (!is_rosters_id(longer, roster_)) continue;
            if (is_rosters_id(student.id, roster_)) student.aliases.push_back(student.id);
            student.id = longer;
        }
        if (lab_.has_several_parts() && !is_rosters_id(student.id, roster_)) {
            const std::string owner = owner_beside_part(student.id, lab_.part_names());
            if (!owner.empty()) {
                add_upload(item, {.student = {.id = owner}, .own_name = item.is_folder ? item.name : ""});
                return;
            }
        }
        add_upload(item, {student});
    }

    void add_upload(const LevelItem& item, const UploadLabel& label) {
        StudentUpload upload{label.student, item.files};
        if (upload.student.id.empty()) upload.student.id = item.name;
        if (!label.own_name.empty()) {
            for (UploadedFile& file : upload.files)
                file.name = item.is_folder ? label.own_name + "/" + file.name : label.own_name;
        }
        sorted_.uploads.push_back(std::move(upload));
    }

    const Roster& roster_;
    const LabClues& lab_;
    SortedDownload& sorted_;
    GradescopeSubmitters submitters_;  ///< Those whose folder has not come yet.
    bool from_canvas_ = false;
    std::size_t blackboard_title_ = 0;
    SharedHeaders loose_headers_;
    std::vector<std::size_t> loose_solutions_;  ///< Places among the uploads.
};

/// Blackboard can hand out every attempt. The last one counts.
void drop_earlier_attempts(SortedDownload& sorted) {
    std::map<std::string, std::string> last_time;
    for (const StudentUpload& upload : sorted.uploads) {
        std::string& time = last_time[upload.student.id];
        time = std::max(time, upload.student.submitted);
    }
    const auto is_earlier = [&](const StudentUpload& upload) {
        const Student& student = upload.student;
        return student.system == CourseSystem::blackboard && student.submitted != last_time.at(student.id);
    };
    for (const StudentUpload& upload : sorted.uploads) {
        if (!is_earlier(upload)) continue;
        for (const UploadedFile& file : upload.files)
            sorted.strays.push_back({file.entry->path, FileUse::earlier_attempt});
    }
    std::erase_if(sorted.uploads, is_earlier);
}

}  // namespace

SortedDownload sort_into_uploads(const std::vector<DownloadEntry>& entries, const Roster& roster,
                                 const LayoutClues& clues) {
    SortedDownload sorted;
    const std::vector<LevelItem> items = students_level(entries, roster, clues, sorted.strays);
    UploadSorter sorter(items, roster, clues.lab, sorted);
    for (const LevelItem& item : items) sorter.place(item);
    sorter.finish();
    drop_earlier_attempts(sorted);
    return sorted;
}

}  // namespace kgrade
