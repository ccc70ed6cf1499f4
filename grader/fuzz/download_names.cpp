// The names in a download, through layout, matching and the choice of a solution. Each line is a file: its first byte
// picks what it holds, and the rest is its path.
#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "classroom/folder/lower_case.hpp"
#include "classroom/folder/result_folder.hpp"
#include "classroom/intake/enrolment.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/layout.hpp"
#include "classroom/intake/person_names.hpp"
#include "classroom/intake/solution.hpp"
#include "fuzz/promise.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* fuzzed_roster =
    "id,login,name,group\n"
    "7,ann,Student One,Team A\n"
    "11,mary-ann,Student Two,Team A\n"
    "12,sw,Student Three,Team B\n"
    "13,sw.c,Student Four,7\n";

constexpr std::string_view fuzzed_texts[] = {
    "__global__ void k() {}\nvoid solve() { k<<<1, 1>>>(); }\n",
    "#include \"tile.h\"\n__global__ void other() {}\nvoid solve() {}\n",
    "#include \"kernel.cu\"\nint main() {}\n",
    "void solve() {}\n",
    "Name: Student One (ann)\n",
};

const fs::path& stored_text(std::size_t choice) {
    static const TemporaryFolder folder;
    static const std::vector<fs::path> files = [] {
        std::vector<fs::path> written;
        for (const std::string_view text : fuzzed_texts) {
            written.push_back(folder.path() / std::to_string(written.size()));
            write_file(written.back(), text);
        }
        return written;
    }();
    return files[choice % files.size()];
}

/// As a Download would list them.
std::vector<DownloadEntry> entries_in(std::string_view input) {
    std::map<std::string, DownloadEntry> by_path;
    for (const std::string_view line : split(input, '\n')) {
        if (line.empty()) continue;
        std::vector<std::string> parts;
        for (const std::string_view part : split(line.substr(1), '/')) {
            if (!part.empty() && part != "." && part != ".." && !is_litter(part))
                parts.push_back(printable(normalised(part)));
        }
        if (parts.empty()) continue;
        DownloadEntry entry{.path = join(parts, "/")};
        if (is_archive_name(entry.path)) entry.refusal = Refusal{Refusal::Reason::empty_archive};
        if (is_source_name(entry.path)) entry.stored = stored_text(static_cast<unsigned char>(line[0]));
        by_path[entry.path] = entry;
    }
    std::vector<DownloadEntry> entries;
    entries.reserve(by_path.size());
    for (const auto& [path, entry] : by_path) entries.push_back(entry);
    return entries;
}

bool is_named_in(const std::string& path, const Enrolled& person) {
    const auto is_in_path = [&](const std::string& word) {
        return contains(plain_key(path), plain_key(word)) || contains(name_key(path), name_key(word));
    };
    return std::any_of(person.ids.begin(), person.ids.end(), is_in_path) || is_in_path(person.name) ||
           is_in_path(person.group.value_or(""));
}

void check_every_file_has_a_fate(const std::vector<DownloadEntry>& entries, const SortedDownload& sorted) {
    std::map<std::string, int> places;
    for (const FileFate& stray : sorted.strays) ++places[stray.path];
    for (const StudentUpload& upload : sorted.uploads) {
        for (const UploadedFile& file : upload.files) places[file.entry->path] += file.shared ? 0 : 1;
    }
    for (const DownloadEntry& entry : entries) {
        const bool is_passed_over = entry.path.starts_with('.') || base_name(entry.path) == gradescope_metadata;
        promise(is_passed_over || places[entry.path] == 1, "each file is in one upload, or else a stray");
    }
}

/// Its parts share their signature.
LabClues fuzzed_lab(bool has_two_parts) {
    LabClues lab{
        .name = "add", .parts = {{.name = "add", .signatures = {{"solve", ""}}}}, .stub_codes = {"voidsolve(){}"}};
    if (!has_two_parts) return lab;
    lab.name = "both";
    lab.parts.push_back({.name = "sum", .signatures = {{"solve", ""}}});
    return lab;
}

Student checked_choice(const StudentUpload& upload, const LabClues& lab) {
    const SolutionChoice choice = choose_solutions(upload, lab, {});
    const Student& student = choice.student;
    const auto is_graded = [](const FileFate& file) {
        return file.use == FileUse::solution || file.use == FileUse::stub;
    };
    const auto graded = std::count_if(student.files.begin(), student.files.end(), is_graded);
    promise(graded == std::ssize(choice.submissions), "each submission comes from a file of its own");
    promise(upload.files.empty() || !student.is_missing(), "an upload is graded or asked about");
    return student;
}

void check_download(const std::vector<DownloadEntry>& entries, const Roster& roster) {
    const std::string download_name = "download";
    const LabClues lab = fuzzed_lab(/*has_two_parts=*/entries.size() % 2 == 0);
    SortedDownload sorted = sort_into_uploads(entries, roster, {.download_name = download_name, .lab = lab});
    check_every_file_has_a_fate(entries, sorted);

    std::vector<const Student*> labels;
    for (StudentUpload& piece : sorted.uploads) {
        piece.student.origin = download_name;
        labels.push_back(&piece.student);
    }
    std::vector<Claim> claims;
    for (const auto& [upload, person] : one_upload_each(sorted.uploads, Matcher(roster, labels, "add"))) {
        for (const UploadedFile& file : upload.files) {
            promise(person == nullptr || file.shared || is_named_in(file.entry->path, *person),
                    "a file goes only to someone whom its path names");
        }
        claims.push_back({checked_choice(upload, lab), person});
    }

    std::set<std::string> file_names;
    std::size_t enrolled = 0;
    for (const Student& student : whole_class(claims, roster)) {
        promise(!student.id.empty(), "each student has an id");
        promise(file_names.insert(file_name_for(student.id)).second, "no two students share their results");
        if (!student.off_roster) ++enrolled;
    }
    promise(roster.people().empty() || enrolled == roster.people().size(), "everyone on the roster is listed once");
}

}  // namespace
}  // namespace kgrade

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    static const Roster roster(TextFile(fuzzed_roster, "roster.csv"));
    const std::vector<DownloadEntry> entries = entries_in(std::string(data, data + size));
    check_download(entries, roster);
    check_download(entries, {});
    return 0;
}
