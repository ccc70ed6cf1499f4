#include "spec/course.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "spec/lab.hpp"
#include "spec/settings.hpp"
#include "system/digest.hpp"
#include "system/environment.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int course_format = 1;
constexpr int secret_format = 1;
constexpr const char* secret_name = "course.secret";
constexpr std::size_t shortest_secret = 32;

std::vector<std::string> names_under(const fs::path& root) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root / "assignments", ignored)) {
        if (fs::exists(entry.path() / "assignment.toml", ignored)) names.push_back(entry.path().filename().string());
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::optional<fs::path> user_secret_file() {
    const fs::path data_home = environment_variable("XDG_DATA_HOME");
    if (data_home.is_absolute()) return data_home / "kgrade" / secret_name;
    const fs::path home = environment_variable("HOME");
    if (home.is_absolute()) return home / ".local/share/kgrade" / secret_name;
    return std::nullopt;
}

void keep_secret_out_of_git(const fs::path& folder) {
    const fs::path file = folder / ".gitignore";
    std::string rules;
    if (fs::exists(file)) rules = read_file(file);
    for (const std::string_view line : split(rules, '\n')) {
        if (trim(line) == secret_name) return;
    }
    if (!rules.empty() && !rules.ends_with('\n')) rules += '\n';
    replace_file(file, rules + secret_name + "\n");
}

void make_secret(const fs::path& file) {
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    if (access(file.parent_path().c_str(), W_OK) != 0) {
        throw InputError(fmt::format(
            "the course needs a secret, but {} cannot be written; set XDG_DATA_HOME to a folder of your own",
            file.string()));
    }
    const Descriptor lock = lock_file(cache_folder() / "secret.lock");
    if (fs::exists(file)) return;
    keep_secret_out_of_git(file.parent_path());
    TomlTable table;
    table.set_integer("format", secret_format);
    table.set_text("secret", random_digest().hex() + random_digest().hex());
    replace_file(file, [&](const fs::path& draft) {
        // It is made private while it is still empty.
        write_file(draft, "");
        fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
        write_file(draft, table.text());
    });
}

int read_architecture(const Setting& setting) {
    constexpr int oldest = 50;
    constexpr int most = 999;
    const std::string text = setting.text();
    std::string_view digits = text;
    std::optional<std::int64_t> number;
    if (skip_prefix(digits, "sm_")) number = parse_integer(digits);
    if (!number || *number < oldest || *number > most) setting.fail("an architecture is written like \"sm_80\"");
    return static_cast<int>(*number);
}

/// Students have folders called "assignments" too, so that alone does not make a course.
bool is_course_root(const fs::path& folder) {
    std::error_code ignored;
    if (!fs::exists(folder / "assignments", ignored)) return false;
    return fs::exists(folder / "course.toml", ignored) || !names_under(folder).empty();
}

}  // namespace

Course Course::open(const fs::path& root) {
    std::error_code ignored;
    if (!fs::is_directory(root / "assignments", ignored)) {
        throw InputError(fmt::format("{} is not a course: it has no assignments folder", root.string()));
    }
    Course course{fs::canonical(root)};
    const fs::path file = course.root / "course.toml";
    if (!fs::exists(file)) return course;
    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(course_format);
    settings.allow_only({"format", "architecture", "card", "source"});
    if (const auto architecture = settings.find("architecture")) {
        course.architecture = read_architecture(*architecture);
        course.states_architecture = true;
    }
    if (const auto card = settings.find("card")) course.card = card->text();
    if (const auto source = settings.find("source")) course.source = source->text();
    return course;
}

Course Course::locate(const fs::path& given) {
    if (!given.empty()) return open(given);
    return open(nearest().value_or(data_folder()));
}

std::optional<fs::path> Course::nearest() {
    std::error_code ignored;
    for (fs::path folder = fs::current_path(ignored); folder.has_relative_path(); folder = folder.parent_path()) {
        if (is_course_root(folder)) return folder;
    }
    return std::nullopt;
}

bool Course::is_for_staff_only(const fs::path& path) {
    const fs::path name = path.filename();
    if (name == "reference" || name == "datasets") return is_course_root(path.parent_path());
    std::error_code ignored;
    if (name == "examples") return fs::exists(path.parent_path() / "assignment.toml", ignored);
    return name == secret_name;
}

std::vector<std::string> Course::assignment_names() const { return names_under(root); }

Assignment Course::assignment(const std::string& name) const {
    const std::vector<std::string> names = assignment_names();
    if (std::find(names.begin(), names.end(), name) == names.end()) {
        if (fs::exists(lab_file(*this, name))) {
            throw InputError(fmt::format("'{}' is a lab; name one of its parts: {}", name,
                                         join(Lab::open(*this, name).part_names(), ", ")));
        }
        throw InputError(fmt::format("unknown assignment '{}'; {}", name, suggest(name, names)));
    }
    return parse_assignment(name, read_file(spec_file(name)), spec_file(name));
}

std::optional<std::string> Course::assignment_for(const fs::path& file) const {
    const std::vector<std::string> names = assignment_names();
    if (names.size() == 1) return names[0];
    for (fs::path part = fs::absolute(file).lexically_normal(); part.has_relative_path(); part = part.parent_path()) {
        const std::string stem = part.stem().string();
        if (std::find(names.begin(), names.end(), stem) != names.end()) return stem;
    }
    return std::nullopt;
}

std::string Course::choose_assignment(const std::string& named, const std::vector<std::string>& files) const {
    if (!named.empty()) return named;
    const std::vector<std::string> names = assignment_names();
    if (names.size() == 1) return names.front();
    const std::string choices = join(names, ", ");
    if (files.empty()) throw InputError("add -a with one of " + choices);
    const std::optional<std::string> first = assignment_for(files.front());
    const auto agrees = [&](const std::string& file) { return assignment_for(file) == first; };
    if (first && std::all_of(files.begin(), files.end(), agrees)) return *first;
    if (files.size() > 1) {
        throw InputError("cannot tell which one assignment this is for; add -a with one of " + choices);
    }
    throw InputError(fmt::format("cannot tell which assignment {} is for; add -a with one of {}", files[0], choices));
}

fs::path Course::handout_file() const { return root / "handout.toml"; }
fs::path Course::card_file() const { return root / "card.toml"; }
fs::path Course::assignment_folder(const std::string& name) const { return root / "assignments" / name; }
fs::path Course::spec_file(const std::string& name) const { return assignment_folder(name) / "assignment.toml"; }
fs::path Course::reference_file(const std::string& name) const { return root / "reference" / name / "solution.cu"; }

fs::path Course::oracle_file(const std::string& name) const {
    fs::path staff = root / "reference" / name / "oracle.cpp";
    fs::path handed_out = assignment_folder(name) / "oracle.cpp";
    std::error_code ignored;
    if (!fs::exists(staff, ignored) && fs::exists(handed_out, ignored)) return handed_out;
    return staff;
}

fs::path Course::dataset_file(const std::string& name, const std::string& case_name) const {
    return root / "datasets" / name / (case_name + ".h5");
}

fs::path Course::secret_file() const {
    fs::path file = root / secret_name;
    std::error_code ignored;
    if (fs::exists(file, ignored) || access(root.c_str(), W_OK) == 0) return file;
    return user_secret_file().value_or(file);
}

std::string Course::secret() const {
    const fs::path file = secret_file();
    if (!fs::exists(file)) make_secret(file);
    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(secret_format);
    std::string secret = settings.at("secret").text();
    if (secret.size() < shortest_secret) {
        settings.at("secret").fail("the secret is too short to be safe; it has 64 characters when kgrade makes it");
    }
    return secret;
}

std::vector<fs::path> Course::secret_paths() const {
    std::vector<fs::path> paths{root, data_folder(), cache_folder(), secret_file()};
    // These may be links to somewhere else.
    for (const char* part : {"assignments", "reference", "datasets"}) paths.push_back(root / part);
    return paths;
}

}  // namespace kgrade
