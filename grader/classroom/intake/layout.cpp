#include "classroom/intake/layout.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "classroom/intake/solution.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// A file or folder at the level where each belongs to one student.
struct Item {
    std::string name;
    bool folder = false;
    std::vector<UploadedFile> files;  ///< A folder's, by their paths within it; or the file itself.
};

/// What an item's name says: whose it is, and what they called it.
struct Label {
    Student student;
    std::string own_name;
};

bool all_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<Item> items_of(const std::vector<UploadedFile>& files) {
    std::vector<Item> items;
    for (const UploadedFile& file : files) {
        const std::size_t slash = file.name.find('/');
        const bool folder = slash != std::string::npos;
        const std::string name = file.name.substr(0, slash);
        if (!folder || items.empty() || !items.back().folder || items.back().name != name)
            items.push_back({name, folder});
        if (!file.name.ends_with('/')) items.back().files.push_back({file.name.substr(slash + 1), file.entry});
    }
    return items;
}

std::optional<Label> canvas_label(const std::string& name, const Roster& roster) {
    const std::vector<std::string_view> words = split(name, '_');
    std::optional<Label> first;
    for (std::size_t at = 1; at + 1 < words.size(); ++at) {
        const bool anonymous = at <= 2 && words[at - 1] == "anon";
        const bool typed = at + 2 == words.size() && (words.back() == "text.html" || words.back() == "link.html");
        const bool attached = at + 2 < words.size() && all_digits(words[at + 1]) && !words[at + 1].starts_with('0');
        if (!(all_digits(words[at]) || anonymous) || !(typed || attached)) continue;
        Label label{{std::string(words[at])}, name.substr(words[typed ? at + 1 : at + 2].data() - name.data())};
        Student& student = label.student;
        student.marked_late = id_key(words[anonymous ? 0 : at - 1]) == "late" && at > 1;
        if (!anonymous) student.name = name.substr(0, words[at].data() - name.data() - (student.marked_late ? 6 : 1));
        student.system = "canvas";
        if (attached) student.return_name = name;
        // A group called "Team_7" and a file called "2_scan.cu" both make a second pair of numbers.
        if (roster.by_id(student.id) != nullptr) return label;
        if (!first) first = label;
    }
    return first;
}

std::optional<Label> moodle_label(const std::string& name) {
    constexpr std::string_view anchor = "_assignsubmission_";
    const std::size_t at = name.find(anchor);
    if (at == std::string::npos) return std::nullopt;
    const std::string before = name.substr(0, at);
    const std::size_t cut = before.rfind('_');
    const bool numbered = cut != std::string::npos && all_digits(before.substr(cut + 1));
    const std::size_t rest = name.find('_', at + anchor.size());
    Label label{{numbered ? before.substr(cut + 1) : before, numbered ? before.substr(0, cut) : before},
                rest == std::string::npos ? "" : name.substr(rest + 1)};
    label.student.system = "moodle";
    label.student.return_name = before + "_assignsubmission_file";
    return label;
}

/// "Lab 2_aexample_attempt_2026-03-04-22-58-07_matmul.cu". `title` is what all such names start with.
std::optional<Label> blackboard_label(const std::string& name, std::size_t title) {
    const std::size_t at = name.find("_attempt_");
    const std::string time = at == std::string::npos ? "" : name.substr(at + 9, 19);
    if (time.size() != 19 || !all_digits(replace_all(time, "-", "")) || title >= at) return std::nullopt;
    Label label{{name.substr(title, at - title)}, name.substr(at + 28).starts_with('_') ? name.substr(at + 29) : name};
    label.student.submitted = time.substr(0, 10) + " " + replace_all(time.substr(11), "-", ":");
    label.student.system = "blackboard";
    return label;
}

std::size_t blackboard_title_length(const std::vector<Item>& items) {
    std::optional<std::string> shared;
    for (const Item& item : items) {
        const std::size_t at = item.name.find("_attempt_");
        if (at == std::string::npos) continue;
        if (!shared) shared = item.name.substr(0, at);
        shared->erase(std::mismatch(shared->begin(), shared->end(), item.name.begin(), item.name.end()).first,
                      shared->end());
    }
    return shared ? shared->rfind('_') + 1 : 0;
}

/// Names such as "ana_2026_11_04.cu" fit Canvas's pattern by chance. But then few do, or one number has several
/// owners, or two files have one attachment number.
bool is_from_canvas(const std::vector<Item>& items, const Roster& roster) {
    std::map<std::string, std::string> owners;
    std::set<std::string> prefixes;
    for (const Item& item : items) {
        const auto label = canvas_label(item.name, roster);
        if (!label) continue;
        if (owners.try_emplace(label->student.id, label->student.name).first->second != label->student.name ||
            !prefixes.insert(item.name.substr(0, item.name.size() - label->own_name.size())).second) {
            return false;
        }
    }
    return 2 * prefixes.size() >= items.size();
}

bool could_be_solution(const UploadedFile& file) {
    if (!file.entry->refusal.empty() || extension_of(file.name) == ".cu") return true;
    return !file.entry->stored.empty() && !is_header_name(file.name) && file.name != gradescope_metadata &&
           is_renamed_solution(*file.entry);
}

/// The one folder at this level, if it holds a class and not a student.
const Item* wrapper_among(const std::vector<Item>& items, const Roster& roster,
                          const std::vector<std::string>& usual_stems) {
    const Item* folder = nullptr;
    for (const Item& item : items) {
        if (item.folder ? folder != nullptr : could_be_solution(item.files[0]) || item.name == gradescope_metadata)
            return nullptr;
        if (item.folder) folder = &item;
    }
    if (folder == nullptr || roster.by_id(stem_of(folder->name)) != nullptr || moodle_label(folder->name) ||
        (stem_of(folder->name) != folder->name && canvas_label(folder->name, roster))) {
        return nullptr;
    }
    int solutions = 0;
    for (const UploadedFile& file : folder->files) {
        const std::string top = file.name.substr(0, file.name.find('/'));
        if (top == gradescope_metadata || moodle_label(top) || canvas_label(top, roster) ||
            roster.by_id(stem_of(top)) != nullptr) {
            return folder;
        }
        if (!could_be_solution(file)) continue;
        if (top == file.name && std::count(usual_stems.begin(), usual_stems.end(), stem_of(top)) > 0) return nullptr;
        ++solutions;
    }
    return solutions > 1 ? folder : nullptr;
}

StudentUpload upload_of(const Item& item, const Label& label) {
    StudentUpload upload{label.student, item.files};
    for (UploadedFile& file : upload.files) {
        if (!label.own_name.empty()) file.name = item.folder ? label.own_name + "/" + file.name : label.own_name;
    }
    return upload;
}

/// Blackboard can hand out every attempt. The last one counts.
void drop_earlier_attempts(SortedDownload& layout) {
    std::map<std::string, std::string> last;
    for (const StudentUpload& one : layout.uploads)
        last[one.student.id] = std::max(last[one.student.id], one.student.submitted);
    std::erase_if(layout.uploads, [&](const StudentUpload& one) {
        if (one.student.system != "blackboard" || one.student.submitted == last[one.student.id]) return false;
        for (const UploadedFile& file : one.files) layout.strays.push_back({file.entry->path, "an earlier attempt"});
        return true;
    });
}

}  // namespace

SortedDownload sort_into_uploads(const std::vector<DownloadEntry>& entries, const Roster& roster,
                                 const std::vector<std::string>& usual_stems) {
    SortedDownload layout;
    std::vector<UploadedFile> level;
    level.reserve(entries.size());
    for (const DownloadEntry& entry : entries) {
        if (!entry.path.starts_with('.') || !entry.refusal.empty()) level.push_back({entry.path, &entry});
    }
    std::vector<Item> items = items_of(level);
    while (const Item* wrapper = wrapper_among(items, roster, usual_stems)) {
        for (const Item& item : items) {
            if (!item.folder) layout.strays.push_back({item.files[0].entry->path, "not CUDA source"});
        }
        const std::string prefix = wrapper->name + "/";
        std::erase_if(level,
                      [&](const UploadedFile& file) { return !file.name.starts_with(prefix) || file.name == prefix; });
        for (UploadedFile& file : level) file.name.erase(0, prefix.size());
        items = items_of(level);
    }

    std::multimap<std::string, Student> submitters;
    for (const Item& item : items) {
        if (item.name == gradescope_metadata && !item.folder && !item.files[0].entry->stored.empty())
            submitters = gradescope_submitters(item.files[0].entry->stored);
    }
    const bool canvas = is_from_canvas(items, roster);
    const std::size_t title = blackboard_title_length(items);
    std::vector<UploadedFile> loose_headers;
    std::vector<std::size_t> loose_solutions;
    for (const Item& item : items) {
        auto label = moodle_label(item.name);
        if (!label) label = blackboard_label(item.name, title);
        if (!label && canvas) label = canvas_label(item.name, roster);
        if (submitters.contains(item.name)) {
            const auto [first, last] = submitters.equal_range(item.name);
            for (auto one = first; one != last; ++one) layout.uploads.push_back(upload_of(item, {one->second}));
            submitters.erase(item.name);
        } else if (label) {
            layout.uploads.push_back(upload_of(item, *label));
        } else if (item.folder) {
            layout.uploads.push_back(upload_of(item, {{stem_of(item.name)}}));
        } else if (contains(item.name, "\\") && !item.files[0].entry->refusal.empty()) {
            layout.strays.push_back({item.files[0].entry->path, "refused: " + item.files[0].entry->refusal});
        } else if (could_be_solution(item.files[0])) {
            loose_solutions.push_back(layout.uploads.size());
            layout.uploads.push_back(upload_of(item, {{stem_of(item.name)}}));
        } else if (is_header_name(item.name)) {
            loose_headers.push_back({item.name, item.files[0].entry, true});
            layout.strays.push_back({item.files[0].entry->path, "a header for any file beside it that includes it"});
        } else if (const std::string stem = fs::path(item.name).stem().string(); roster.by_id(stem) != nullptr) {
            layout.uploads.push_back(upload_of(item, {{stem}}));
        } else if (item.name != gradescope_metadata) {
            layout.strays.push_back({item.files[0].entry->path, "not CUDA source"});
        }
    }
    for (const auto& [folder, student] : submitters) layout.uploads.push_back({student});
    for (const std::size_t place : loose_solutions) {
        std::vector<UploadedFile>& files = layout.uploads[place].files;
        files.insert(files.end(), loose_headers.begin(), loose_headers.end());
    }
    drop_earlier_attempts(layout);
    return layout;
}

}  // namespace kgrade
