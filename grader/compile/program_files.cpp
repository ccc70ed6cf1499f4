#include "compile/program_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compile/live_code.hpp"
#include "compile/source_text.hpp"
#include "spec/course.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::uintmax_t largest_program_file = 64 * mebibyte;

bool has_extension(const fs::path& file, std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, file.extension().native()) > 0;
}

bool is_unit(const fs::path& file) { return has_extension(file, {".cu", ".cpp", ".cc", ".cxx", ".c"}); }

bool is_header(const fs::path& file) {
    return has_extension(file, {".h", ".hpp", ".hh", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp", ".tcc"});
}

fs::path whole_path(const fs::path& path) {
    const fs::path whole = fs::absolute(path).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

bool lies_within_any(const fs::path& path, const std::vector<fs::path>& folders) {
    return std::ranges::any_of(folders, [&](const fs::path& folder) { return lies_within(path, folder); });
}

Macro macro_from(const std::string& definition) {
    const std::size_t equals = definition.find('=');
    Macro macro{.name = definition.substr(0, equals), .value = "1"};
    if (equals != std::string::npos) macro.value = definition.substr(equals + 1);
    const std::string_view word = leading_word(macro.name);
    const bool is_name = word == macro.name || macro.name[word.size()] == '(';
    if (word.empty() || is_decimal_digit(word.front()) || !is_name || contains(definition, "\n")) {
        throw InputError(fmt::format("-D {} defines no macro; write -D NAME or -D NAME=VALUE", definition));
    }
    return macro;
}

class IncludeFollower {
public:
    IncludeFollower(const Encoding& encoding, std::vector<fs::path> include_folders, fs::path first_folder)
        : encoding_(encoding), include_folders_(std::move(include_folders)), root_(std::move(first_folder)) {
        own_folders_ = include_folders_;
        own_folders_.push_back(fs::current_path());
        for (const fs::path& folder : include_folders_) widen_root(folder);
    }

    void add_given(const fs::path& file) {
        own_folders_.push_back(file.parent_path());
        add(file, file);
    }

    /// As an `#include "name"` of `includer`.
    void follow_quoted(const std::string& name, const fs::path& includer) {
        if (!follow_in(includer.parent_path(), name)) follow_in_include_folders(name);
    }

    [[nodiscard]] const fs::path& root() const { return root_; }
    [[nodiscard]] const std::map<fs::path, std::string>& texts() const { return texts_; }

private:
    void widen_root(const fs::path& place) {
        while (root_.has_relative_path() && !lies_within(place, root_)) root_ = root_.parent_path();
    }

    /// `file` is its path by name alone, and `stored` the one that leads to it through any links.
    void add(const fs::path& file, const fs::path& stored) {
        if (texts_.contains(file)) return;
        widen_root(file.parent_path());
        texts_[file] = source_text(read_file(stored, largest_program_file), file.string(), encoding_);
        const std::string code = live_code(texts_[file]);
        for (const std::string_view line : split(code, '\n')) follow(Directive::in(line), file);
    }

    void follow(const Directive& directive, const fs::path& includer) {
        const std::string quoted(between(directive.rest, "\"", "\""));
        if (directive.name == "include" && directive.rest.starts_with('<')) {
            follow_in_include_folders(std::string(between(directive.rest, "<", ">")));
        } else if (directive.name == "include" || is_header(quoted)) {
            // The name may also stand in a macro that is included, or in __has_include.
            follow_quoted(quoted, includer);
        }
    }

    void follow_in_include_folders(const std::string& name) {
        for (const fs::path& folder : include_folders_) {
            if (follow_in(folder, name)) return;
        }
    }

    bool follow_in(const fs::path& folder, const fs::path& name) {
        std::error_code unreachable;
        if (name.is_absolute() || !fs::is_regular_file(folder / name, unreachable)) return false;
        if (!may_include(fs::canonical(folder / name))) return false;
        fs::path way = folder;
        for (const fs::path& step : name.parent_path()) {
            way = whole_path(way / step);
            widen_root(way);
        }
        add(whole_path(folder / name), folder / name);
        return true;
    }

    /// Beyond the folders that the user chose, only sources. Never a course's solutions, unless the user works there.
    [[nodiscard]] bool may_include(const fs::path& real) const {
        std::vector<fs::path> own;
        own.reserve(own_folders_.size());
        for (const fs::path& folder : own_folders_) own.push_back(fs::canonical(folder));
        for (fs::path place = real; place.has_relative_path(); place = place.parent_path()) {
            const auto lies_there = [&](const fs::path& folder) { return lies_within(folder, place); };
            if (Course::is_for_staff_only(place) && std::ranges::none_of(own, lies_there)) return false;
        }
        return is_header(real) || is_unit(real) || lies_within_any(real, own);
    }

    const Encoding& encoding_;
    std::vector<fs::path> include_folders_;
    std::vector<fs::path> own_folders_;
    fs::path root_;
    std::map<fs::path, std::string> texts_;
};

std::vector<fs::path> units_among(const std::vector<std::string>& files) {
    std::vector<fs::path> units;
    for (const std::string& file : files) {
        if (!fs::exists(file)) {
            const char* hint = is_unit(file) || is_header(file) ? "" : ". The program's own arguments go after --";
            throw InputError(fmt::format("cannot read {}: No such file or directory{}", file, hint));
        }
        if (is_header(file)) continue;
        if (!is_unit(file)) {
            throw InputError(fmt::format(
                "{} is no source: those end in .cu, .cpp, .cc, .cxx or .c. The program's own arguments go after --",
                file));
        }
        if (std::ranges::count(units, whole_path(file)) == 0) units.push_back(whole_path(file));
    }
    if (units.empty()) throw InputError("these are all headers; name the program's .cu files");
    return units;
}

}  // namespace

ProgramFiles ProgramFiles::gather(const ProgramSources& sources, const std::vector<fs::path>& system_folders) {
    const std::vector<fs::path> units = units_among(sources.files);
    std::vector<fs::path> copied_folders;
    for (const std::string& folder : sources.include_folders) {
        if (!fs::is_directory(folder)) throw InputError(fmt::format("-I {}: there is no such folder", folder));
        if (!lies_within_any(whole_path(folder), system_folders)) copied_folders.push_back(whole_path(folder));
    }
    IncludeFollower follower(sources.encoding, copied_folders, units.front().parent_path());
    for (const fs::path& unit : units) follower.add_given(unit);

    ProgramFiles files{.submission = {.name = stub_name, .has_main = true}, .root = follower.root()};
    Submission& submission = files.submission;
    const auto from_root = [&](const fs::path& path) { return path.lexically_relative(files.root).string(); };
    for (const auto& [file, text] : follower.texts()) submission.headers[from_root(file)] = text;
    submission.name = submission.built_name();
    for (const fs::path& unit : units) submission.units.push_back(from_root(unit));
    for (const std::string& given : sources.include_folders) {
        const fs::path folder = whole_path(given);
        const bool is_copied = std::ranges::count(copied_folders, folder) > 0;
        submission.include_folders.push_back(is_copied ? from_root(folder) : folder.string());
    }
    for (const std::string& definition : sources.definitions) submission.macros.push_back(macro_from(definition));
    return files;
}

std::string ProgramFiles::as_typed(const std::string& path) const {
    if (!submission.headers.contains(path)) return path;
    const std::string whole = (root / path).string();
    const std::string relative = (root / path).lexically_proximate(fs::current_path()).string();
    return relative.size() <= whole.size() ? relative : whole;
}

}  // namespace kgrade
