#include "classroom/intake/unread_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/intake/file_names.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// Whether it has letters beyond ASCII, and they were read as such.
bool needed_decoding(const std::string& text) {
    return !has_unread_bytes(text) && !std::all_of(text.begin(), text.end(), is_ascii);
}

/// An upload is known by its id. Someone on the roster may have missed their upload by a name or an alias too.
bool is_unread(const Student& student) {
    if (has_unread_bytes(student.id)) return true;
    if (!student.is_missing()) return false;
    const std::vector<std::string>& aliases = student.aliases;
    return has_unread_bytes(student.name) || std::any_of(aliases.begin(), aliases.end(), has_unread_bytes);
}

/// The ids that uploads with those names would have.
std::set<std::string> ids_within(const std::vector<std::string>& names) {
    std::set<std::string> ids;
    for (const std::string& name : names) {
        for (const std::string_view part : split(name, '/')) ids.insert({folder_stem(part), stem_of(part)});
    }
    std::erase_if(ids, [](const std::string& id) { return !needed_decoding(id); });
    return ids;
}

bool has_unread_newcomer(const ClassList& now, const ClassList& before, const std::set<std::string>& code_page_ids) {
    std::set<std::string> known;
    for (const Student& student : before.students) known.insert(student.id);
    for (const Student& student : now.students) {
        // A roster that has the name shows that the code page was the right one.
        const bool may_be_misread =
            code_page_ids.contains(student.id) && student.aliases.empty() && student.name.empty();
        if ((is_unread(student) || may_be_misread) && !known.contains(student.id)) return true;
    }
    return false;
}

void require_nobody_renamed(const ClassList& now, const ClassList& before,
                            const std::function<bool(const std::string&)>& is_in_download) {
    const StudentIndex index(now);
    for (const Student& earlier : before.students) {
        if (!needed_decoding(earlier.id)) continue;
        const Student* student = index.find(earlier.id);
        const bool left_roster = student == nullptr || (student->off_roster && !earlier.off_roster);
        if (!left_roster && is_in_download(student->id)) continue;
        throw InputError(
            fmt::format("the roster or the download has names that are not UTF-8, and one may be the student {}; "
                        "--encoding names their encoding, as in --encoding gbk",
                        earlier.id));
    }
}

}  // namespace

void keep_names_read_before(ClassList& now, const ClassList& before, const std::vector<std::string>& code_page_names,
                            const std::function<bool(const std::string& id)>& is_in_download) {
    if (has_unread_newcomer(now, before, ids_within(code_page_names)))
        require_nobody_renamed(now, before, is_in_download);
    const StudentIndex index(before);
    for (Student& student : now.students) {
        if (!has_unread_bytes(student.name)) continue;
        const Student* earlier = index.find(student.id);
        if (earlier != nullptr && needed_decoding(earlier->name)) student.name = earlier->name;
    }
}

std::string name_read_again(const std::string& name, const Encoding& stated) {
    const Encoding code_page(zip_code_page);
    try {
        const std::string bytes = has_unread_bytes(name) ? unescaped(name) : encode_text(name, code_page);
        return printable(normalised(decode_text(bytes, "a name", stated.stated() ? stated : code_page)));
    } catch (const InputError&) {
        return {};
    }
}

}  // namespace kgrade
