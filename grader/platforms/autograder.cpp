#include "platforms/autograder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classroom/export/gradescope_results.hpp"
#include "classroom/grades/policy.hpp"
#include "dataset/dataset.hpp"
#include "platforms/packing.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Kept back from the site's limit, to stop the work and write that down.
constexpr std::int64_t seconds_to_finish = 20;

std::string autograder_settings_script(const Lab& lab, const StudentsWheel& wheel, const AutograderSettings& settings) {
    std::vector<std::string> parts;
    parts.reserve(lab.parts.size());
    for (const LabPart& part : lab.parts) parts.push_back(shell_quoted(part.name));
    return fmt::format("lab={}\nparts=({})\nwheel={}\npoints={}\nseconds={}\n", shell_quoted(lab.name),
                       join(parts, " "), shell_quoted(wheel.name),
                       settings.points ? fmt::format("{}", *settings.points) : "",
                       settings.minutes * seconds_per_minute - seconds_to_finish);
}

/// Large cases go without the gigabytes that `generate --full` adds, which only a card could use.
void pack_datasets(ZipEntries& entries, const Course& course, const Assignment& assignment, const Course& packed) {
    const TemporaryFolder scratch;
    std::set<fs::path> shortened;
    for (const Case& one : assignment.cases) {
        const fs::path file = course.dataset_file(assignment.name, one.name);
        if (one.scale == Scale::small || !fs::exists(file)) continue;
        const fs::path brief = scratch.path() / file.filename();
        write_dataset(brief, assignment, read_dataset(file, assignment, Reading::brief));
        entries.emplace_back(packed.dataset_file(assignment.name, one.name).string(), read_file(brief));
        shortened.insert(file);
    }
    const fs::path folder = fs::path("datasets") / assignment.name;
    pack_folder(entries, course.root / folder, packed.root / folder,
                [&](const fs::path& path) { return shortened.contains(path); });
}

void pack_course(ZipEntries& entries, const Course& course, const Lab& lab) {
    const Course packed{.root = "course"};
    // A course that has none yet makes it now, so that staff and the site grade the same hidden cases.
    static_cast<void>(course.secret());
    entries.emplace_back((packed.root / "course.secret").string(), read_file(course.secret_file()));
    for (const fs::path& file : {course.root / "course.toml", course.card_file()}) {
        if (fs::exists(file)) entries.emplace_back((packed.root / file.filename()).string(), read_file(file));
    }
    // The other assignments tell which files of an upload are not for this lab.
    pack_folder(entries, course.root / "assignments", packed.root / "assignments", Course::is_for_staff_only);
    // An oracle may include another's, or a header that several share.
    const std::vector<std::string> parts = lab.part_names();
    const auto is_anothers_solution = [&](const fs::path& path) {
        const std::string name = path.parent_path().filename().string();
        return path == course.reference_file(name) && std::ranges::count(parts, name) == 0;
    };
    pack_folder(entries, course.root / "reference", packed.root / "reference", is_anothers_solution);
    for (const std::string& part : parts) pack_datasets(entries, course, course.assignment(part), packed);
}

}  // namespace

std::string autograder_policy(const fs::path& file) {
    std::string text = read_file(file);
    if (Policy::read(file).marks.empty()) return text;
    throw InputError(
        fmt::format("{} has [[marks]], which an autograder cannot give. Make them manual questions on the site, and "
                    "give the autograder's own share with --points",
                    file.string()));
}

std::string autograder_zip(const Course& course, const Lab& lab, const StudentsWheel& wheel,
                           const AutograderSettings& settings) {
    const std::set<std::string> programs{"setup.sh", "run_autograder"};
    ZipEntries entries{
        {"settings.sh", autograder_settings_script(lab, wheel, settings)},
        {"grader_failed.json", gradescope_results_without_grade(grader_failed_words)},
        {"out_of_time.json",
         gradescope_results_without_grade(
             "Grading did not finish in the time that the site allows. See that `kgrade check` finishes on your own "
             "machine. If it does, upload again, and if this comes back, ask the staff for a longer limit.")},
        {wheel.name, wheel.bytes},
    };
    for (const std::string& name : programs) entries.emplace_back(name, platform_script(name));
    if (!settings.policy.empty()) entries.emplace_back("policy.toml", settings.policy);
    pack_course(entries, course, lab);
    return zip_of(entries, programs);
}

}  // namespace kgrade
