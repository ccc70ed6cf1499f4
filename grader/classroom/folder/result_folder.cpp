#include "classroom/folder/result_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>

#include "classroom/folder/stored_forms.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

constexpr const char* binding_file = "store/folder.json";
constexpr const char* class_file = "store/class.json";
constexpr const char* card_file = "store/card";
constexpr const char* turn_file = "store/lock";

constexpr std::string_view to_mend_binding =
    "Delete it if it is there, and run `kgrade grade` again with the same assignment and course; nothing is lost";
constexpr std::string_view to_mend_class =
    "Restore it from a backup. Or delete it if it is there, and grade each download again: the results are kept, but "
    "choices made with --file and --match must be made again";
constexpr std::string_view to_mend_record = "Delete it; `kgrade grade` runs the student again if their grade needs it";

constexpr std::size_t fingerprint_digits = 12;
/// Two machines may give a record the same number, so its name has a random part too.
constexpr std::size_t record_tag_digits = 8;
/// It leaves room for an extension within the 255 bytes that file systems allow.
constexpr std::size_t longest_file_name = 200;
constexpr useconds_t turn_poll_microseconds = 100'000;

/// They are numbered, not dated, because the clocks of two machines may disagree.
std::vector<fs::path> record_files(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
        if (entry.path().extension() == ".json") files.push_back(entry.path());
    }
    if (missing && missing != std::errc::no_such_file_or_directory)
        throw MachineError(fmt::format("cannot read {}: {}", folder.string(), missing.message()));
    std::sort(files.begin(), files.end());
    return files;
}

std::int64_t last_record_number(const fs::path& folder) {
    const std::vector<fs::path> files = record_files(folder);
    if (files.empty()) return 0;
    const std::string name = files.back().filename().string();
    return parse_integer(name.substr(0, name.find('-'))).value_or(0);
}

/// Where locks do not work it is false, and two runs only repeat each other's work.
bool is_held_by_another(const Descriptor& lock) {
    return lock && flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

bool has_readable_secret(const Course& course) { return access(course.secret_file().c_str(), R_OK) == 0; }

std::string secret_fingerprint(const Course& course) {
    return digest_of({"fingerprint", course.secret()}).hex().substr(0, fingerprint_digits);
}

void require_nothing_to_overwrite(const fs::path& root) {
    if (fs::exists(root) && !fs::is_directory(root))
        throw InputError(fmt::format("--out names a folder, but {} is a file", root.string()));
    for (const char* name : {"grades.csv", "index.html", "feedback"}) {
        if (!fs::exists(root / name) || ResultFolder::is_at(root)) continue;
        throw InputError(
            fmt::format("{} already has a {} that kgrade did not write; choose another --out", root.string(), name));
    }
}

/// False for a damaged file too, which is then written again.
bool holds_source(const fs::path& file, const std::string& digest) {
    if (!fs::exists(file)) return false;
    try {
        return from_stored<Submission>(read_file(file)).digest() == digest;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

template <class Stored>
Stored read_stored(const fs::path& file, std::string_view way_out, Stored blank) {
    if (!fs::exists(file)) throw InputError(fmt::format("{} is missing. {}", file.string(), way_out));
    const std::string text = read_file(file);
    try {
        return from_stored(text, std::move(blank));
    } catch (const LaterFormat& error) {
        throw InputError(fmt::format("cannot use {}: {}", file.string(), error.what()));
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot use {}: {}. {}", file.string(), error.what(), way_out));
    }
}
template ShardPlan read_stored(const fs::path&, std::string_view, ShardPlan);

void create_once(const fs::path& file, std::string_view content) {
    if (fs::exists(file)) return;
    const fs::path draft = file.parent_path() / fmt::format(".{}.new", random_digest().hex());
    replace_file(draft, content);
    // Some file systems have no hard links.
    if (link(draft.c_str(), file.c_str()) != 0 && !fs::exists(file)) fs::rename(draft, file);
    unlink(draft.c_str());
}

std::string file_name_for(std::string_view id) {
    std::string name;
    for (const char letter : id) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool plain = !is_ascii(letter) || std::isalnum(byte) != 0 || letter == '_';
        const bool plain_after_the_start = contains("-.@ ", std::string_view(&letter, 1));
        if (plain || (plain_after_the_start && !name.empty())) {
            name += letter;
        } else {
            name += fmt::format("%{:02X}", byte);
        }
    }
    if (name.empty() || name.size() > longest_file_name) return "%" + digest_of({id}).hex();
    return name;
}

bool ResultFolder::is_at(const fs::path& root) {
    std::error_code unreadable;
    return fs::exists(root / binding_file, unreadable) || fs::exists(root / class_file, unreadable);
}

ResultFolder ResultFolder::open(const fs::path& root) {
    if (!is_at(root))
        throw InputError(fmt::format("{} is not a result folder; give the --out of a `kgrade grade`", root.string()));
    const auto binding = read_stored<FolderBinding>(root / binding_file, to_mend_binding);
    if (!fs::exists(root / class_file))
        throw InputError(fmt::format("{} is missing. {}", (root / class_file).string(), to_mend_class));
    return {fs::canonical(root), binding.assignment};
}

ResultFolder ResultFolder::open_for(const fs::path& root, const Course& course, const std::string& lab) {
    require_nothing_to_overwrite(root);
    const FolderBinding binding{.assignment = lab, .secret = secret_fingerprint(course)};
    create_once(root / binding_file, to_stored(binding));
    require_binding(root, course, lab);
    return {fs::canonical(root), lab};
}

void ResultFolder::require_binding(const fs::path& root, const Course& course, const std::string& lab) {
    const auto bound = read_stored<FolderBinding>(root / binding_file, to_mend_binding);
    const std::string fingerprint = secret_fingerprint(course);
    if (bound.assignment != lab) {
        throw InputError(fmt::format("{} holds the results of {}, not {}; choose another --out", root.string(),
                                     bound.assignment, lab));
    }
    if (bound.secret != fingerprint) {
        throw InputError(
            fmt::format("{} was graded with another course secret (fingerprint {}; yours is {}), so the hidden cases "
                        "would differ. Replace {} with that of whoever graded it, or choose another --out",
                        root.string(), bound.secret, fingerprint, course.secret_file().string()));
    }
}

bool ResultFolder::is_bound_to(const Course& course) const {
    return has_lab(course, lab_) && has_readable_secret(course) && !has_other_secret_than(course);
}

bool ResultFolder::has_other_secret_than(const Course& course) const {
    if (!has_readable_secret(course)) return false;
    return read_stored<FolderBinding>(root_ / binding_file, to_mend_binding).secret != secret_fingerprint(course);
}

fs::path ResultFolder::spec_copy(const std::string& part) const {
    if (part == lab_) return root_ / "store/assignment.toml";
    return root_ / "store/parts" / (file_name_for(part) + ".toml");
}

void ResultFolder::copy_specs(const Course& course, const Lab& lab) const {
    for (const LabPart& part : lab.parts) replace_file(spec_copy(part.name), read_file(course.spec_file(part.name)));
    if (lab.has_own_file()) {
        replace_file(lab_copy(), lab.text());
    } else {
        fs::remove(lab_copy());
    }
}

fs::path ResultFolder::roster_copy(std::size_t number) const {
    if (number == 0) return root_ / "store/roster.csv";
    return root_ / fmt::format("store/roster-{}.csv", number + 1);
}

Descriptor ResultFolder::take_turn() const {
    // Open for writing, without which NFS gives no exclusive lock.
    Descriptor lock(::open((root_ / turn_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!is_held_by_another(lock)) return lock;
    std::fputs("Another kgrade is working on this folder; waiting for it.\n", stderr);
    while (is_held_by_another(lock)) {
        usleep(turn_poll_microseconds);
        throw_if_interrupted();
    }
    return lock;
}

ClassList ResultFolder::class_list() const {
    if (!fs::exists(root_ / class_file)) return {.lab = lab_};
    return read_stored(root_ / class_file, to_mend_class, ClassList{.lab = lab_});
}

void ResultFolder::save(const ClassList& list) const { replace_file(root_ / class_file, to_stored(list)); }

fs::path ResultFolder::source_file(const std::string& digest) const {
    return root_ / "store/sources" / (digest + ".json");
}

fs::path ResultFolder::records_folder(const std::string& id, const std::string& part) const {
    fs::path folder = root_ / "store/results" / file_name_for(id);
    // With no dot in its name, it cannot pass for a record.
    if (part != lab_) folder /= replace_all(file_name_for(part), ".", "%2E");
    return folder;
}

std::string ResultFolder::keep(const Submission& submission) const {
    std::string digest = submission.digest();
    const fs::path file = source_file(digest);
    if (!holds_source(file, digest)) replace_file(file, to_stored(submission));
    return digest;
}

Submission ResultFolder::source_of(const Student& student, const std::string& part) const {
    const PartWork& work = student.work_on(part);
    const fs::path file = source_file(work.source);
    std::string way_out = fmt::format("Grade {} again, which restores it", student.origin);
    if (work.chosen_by_staff) way_out = fmt::format("Give their file again, with --only {} --file", student.id);
    auto submission = read_stored<Submission>(file, way_out);
    if (submission.digest() != work.source)
        throw InputError(
            fmt::format("cannot use {}: it is damaged (its text has changed). {}", file.string(), way_out));
    submission.name = work.file;
    return submission;
}

void ResultFolder::PreviewedRecords::keep(const fs::path& file, const RunRecord& record) {
    const std::lock_guard lock(mutex_);
    by_file_.emplace(file.string(), record);
}

std::optional<RunRecord> ResultFolder::PreviewedRecords::take(const fs::path& file) {
    const std::lock_guard lock(mutex_);
    auto kept = by_file_.extract(file.string());
    if (!kept) return std::nullopt;
    return std::move(kept.mapped());
}

RunHistory ResultFolder::read_records(const std::vector<fs::path>& files) const {
    RunHistory history;
    for (const fs::path& file : files) {
        if (std::optional<RunRecord> previewed = previewed_->take(file)) {
            history.records.push_back(std::move(*previewed));
            continue;
        }
        try {
            history.records.push_back(read_stored<RunRecord>(file, to_mend_record));
        } catch (const InputError& error) {
            history.unreadable.emplace_back(error.what());
        }
    }
    return history;
}

RunHistory ResultFolder::history(const std::string& id, const std::string& part) const {
    return read_records(record_files(records_folder(id, part)));
}

RunHistory ResultFolder::preview_history(const std::string& id, const std::string& part) const {
    const std::vector<fs::path> files = record_files(records_folder(id, part));
    RunHistory history = read_records(files);
    if (!files.empty() && history.unreadable.empty()) previewed_->keep(files.back(), history.records.back());
    return history;
}

void ResultFolder::add(const std::string& id, const std::string& part, const RunRecord& record) const {
    const fs::path folder = records_folder(id, part);
    const std::string tag = random_digest().hex().substr(0, record_tag_digits);
    const std::string name = fmt::format("{:05}-{}.json", last_record_number(folder) + 1, tag);
    replace_file(folder / name, to_stored(record));
}

std::string ResultFolder::card() const {
    if (!fs::exists(root_ / card_file)) return {};
    std::string model(trim(read_file(root_ / card_file)));
    if (!model.empty() && printable(model) == model) return model;
    throw InputError(fmt::format("{} is damaged. Delete it, and run `kgrade grade` on the class's model of card",
                                 (root_ / card_file).string()));
}

void ResultFolder::claim_card(const std::string& model) const {
    create_once(root_ / card_file, model + "\n");
    if (card() == model) return;
    throw InputError(
        fmt::format("this class is timed on the {}, and this machine has the {}. Grade on the same model, or add "
                    "--change-card to time everyone again",
                    card(), model));
}

void ResultFolder::forget_card() const { fs::remove(root_ / card_file); }

}  // namespace kgrade
