#include "classroom/intake/unread_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/error.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// Whether it has letters beyond ASCII, and they were read as such.
bool needed_decoding(const std::string& text) {
    return is_utf8(text) && !std::all_of(text.begin(), text.end(), is_ascii);
}

/// Gone from the class, or from the roster that they were on.
bool is_lost(const Student& earlier, const ClassList& now) {
    const Student* student = now.find(earlier.id);
    if (student == nullptr) return true;
    return student->off_roster && !earlier.off_roster;
}

}  // namespace

void keep_names_read_before(ClassList& now, const ClassList& before) {
    for (const Student& earlier : before.students) {
        if (!needed_decoding(earlier.id) || !is_lost(earlier, now)) continue;
        throw InputError(
            fmt::format("the roster or the download has names that are not UTF-8, and the student {} cannot be "
                        "found among them; --encoding names their encoding, as in --encoding gbk",
                        earlier.id));
    }
    for (Student& student : now.students) {
        if (is_utf8(student.name)) continue;
        const Student* earlier = before.find(student.id);
        if (earlier != nullptr && needed_decoding(earlier->name)) student.name = earlier->name;
    }
}

}  // namespace kgrade
