#include "classroom/intake/unread_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/intake/file_names.hpp"
#include "system/error.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// Whether it has letters beyond ASCII, and they were read as such.
bool needed_decoding(const std::string& text) {
    return !has_unread_bytes(text) && !std::all_of(text.begin(), text.end(), is_ascii);
}

/// Whether the student may be in this download or roster under a name that was not read.
bool may_be_renamed(const Student& earlier, const ClassList& now) {
    const Student* student = now.find(earlier.id);
    if (student == nullptr) return true;
    const bool left_roster = student->off_roster && !earlier.off_roster;
    const bool had_upload = earlier.state != SubmissionState::missing;
    const bool in_this_download = student->state != SubmissionState::missing && student->origin == now.source;
    return left_roster || (had_upload && !in_this_download);
}

/// An upload is known by its id. Someone on the roster may have missed their upload by a name or an alias too.
bool is_unread(const Student& student) {
    if (has_unread_bytes(student.id)) return true;
    if (student.state != SubmissionState::missing) return false;
    const std::vector<std::string>& aliases = student.aliases;
    return has_unread_bytes(student.name) || std::any_of(aliases.begin(), aliases.end(), has_unread_bytes);
}

bool has_unread_newcomer(const ClassList& now, const ClassList& before) {
    for (const Student& student : now.students) {
        if (!is_unread(student)) continue;
        // The id may have been no more than an alias of someone else's entry.
        const Student* earlier = before.find(student.id);
        if (earlier == nullptr || earlier->id != student.id) return true;
    }
    return false;
}

void require_nobody_renamed(const ClassList& now, const ClassList& before) {
    for (const Student& earlier : before.students) {
        if (!needed_decoding(earlier.id) || !may_be_renamed(earlier, now)) continue;
        throw InputError(
            fmt::format("the roster or the download has names that are not UTF-8, and one may be the student {}; "
                        "--encoding names their encoding, as in --encoding gbk",
                        earlier.id));
    }
}

}  // namespace

void keep_names_read_before(ClassList& now, const ClassList& before) {
    if (has_unread_newcomer(now, before)) require_nobody_renamed(now, before);
    for (Student& student : now.students) {
        if (!has_unread_bytes(student.name)) continue;
        const Student* earlier = before.find(student.id);
        if (earlier != nullptr && needed_decoding(earlier->name)) student.name = earlier->name;
    }
}

}  // namespace kgrade
