#include "author/handout/handout.hpp"

#include <fmt/core.h>

#include <functional>
#include <set>

#include "author/handout/carried_card.hpp"
#include "author/handout/public_files.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

void require_new_or_empty(const fs::path& folder) {
    if (!fs::exists(folder)) return;
    if (fs::is_directory(folder) && fs::is_empty(folder)) return;
    throw InputError(fmt::format("{} exists already, and may hold someone's work; name a new folder, or remove it",
                                 folder.string()));
}

/// One that is named beside a lab which has it is handed out as that lab's part alone.
std::vector<Lab> labs_to_hand_out(const Course& course, const std::vector<std::string>& names) {
    std::vector<Lab> labs;
    std::set<std::string> parts;
    for (const std::string& name : names) {
        labs.push_back(Lab::open(course, name));
        if (!labs.back().has_own_file()) continue;
        for (const std::string& part : labs.back().part_names()) parts.insert(part);
    }
    std::erase_if(labs, [&](const Lab& lab) { return parts.contains(lab.name); });
    return labs;
}

void write_all_or_nothing(const fs::path& folder, const std::function<void()>& write) {
    const bool existed = fs::exists(folder);
    try {
        write();
    } catch (...) {
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(folder, ignored)) fs::remove_all(entry.path(), ignored);
        if (!existed) fs::remove(folder, ignored);
        throw;
    }
}

}  // namespace

void write_handout(const Course& course, const std::vector<std::string>& names, DeviceChoice device,
                   const fs::path& folder, const TellInstructor& tell, const std::string& wheel) {
    require_new_or_empty(folder);
    // A mistake in any spec is refused before time goes on the others.
    const std::vector<Lab> labs = labs_to_hand_out(course, names);
    const std::vector<std::string> assignments = assignments_in(course, names);
    for (const std::string& name : assignments) static_cast<void>(course.assignment(name));

    SpeedRecord record;
    for (const std::string& name : assignments) rehearse_assignment(course, name, device, record, tell);
    if (course.card.empty() && !record.card.name.empty()) {
        tell(
            fmt::format("The handout takes this machine's {} for the grading card, and students with no GPU get an "
                        "emulator of it. If you grade on another, set card = \"MODEL\" in course.toml.",
                        record.card.name));
    }
    if (course.source.empty() && wheel.empty()) {
        tell(
            "The README tells students to unpack your copy of kgrade. For a git command instead, set source = \"URL\" "
            "in course.toml.");
    }
    const CardFile card = card_to_carry(course, assignments, record, tell);
    const Course handout{.root = folder};
    write_all_or_nothing(folder, [&] {
        for (const Lab& lab : labs) {
            if (lab.has_own_file()) write_lab_files(course, lab, handout);
        }
        for (const std::string& name : assignments) write_assignment_files(course, name, record, handout);
        write_project_files(course, assignments, record, handout);
        write_file(handout.card_file(), card.text());
        write_file(folder / "README.md", handout_readme(course, labs, handout, wheel));
    });
}

}  // namespace kgrade
