#include "author/handout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/speed_record.hpp"
#include "author/native_source.hpp"
#include "compile/entry.hpp"
#include "problem/plan.hpp"
#include "report/words.hpp"
#include "report/words/speed_guide.hpp"
#include "spec/settings.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Not with its permissions, which may be read-only.
void copy_content(const fs::path& from, const fs::path& to) {
    fs::create_directories(to.parent_path());
    fs::copy_file(from, to);
    fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
}

/// Written afresh from its values, since a comment may speak of a hidden case.
std::string public_spec(const fs::path& file) {
    const Setting root = Setting::parse(read_file(file), file);
    std::string text;
    for (const std::string& key : root.keys()) {
        if (key != "arguments" && key != "cases" && key != "ladder") {
            text += fmt::format("{} = {}\n", key, root.at(key).written());
            continue;
        }
        text += key + " = [\n";
        for (const Setting& entry : root.at(key).items()) {
            if (const auto hidden = entry.find("hidden"); !hidden || !hidden->flag())
                text += "  " + entry.written() + ",\n";
        }
        text += "]\n";
    }
    return text;
}

Result judged(const SubmissionJudge& judge, const fs::path& file) {
    Result result = judge.examine(Submission::load(file)).result;
    if (result.verdict == Verdict::not_graded)
        throw MachineError(fmt::format("{} could not be judged: {}", file.string(), why_not_graded(result)));
    return result;
}

/// Runs what students will run first, and times the reference if this is the grading card.
void rehearse(const Course& course, const std::string& name, DeviceChoice device, SpeedRecord& record,
              const std::function<void(const std::string&)>& note) {
    SubmissionJudge judge(course, name, device);
    judge.set_trials(public_trials(course, judge.assignment(), judge.oracle()), check_policy);
    const fs::path stub = course.assignment_folder(name) / built_name;
    const Result untouched = judged(judge, stub);
    if (untouched.verdict == Verdict::pass)
        throw InputError(
            fmt::format("the stub {} passes as it stands, so the handout would give the solution away", stub.string()));
    if (has_kind(untouched.findings, FindingKind::compile_error))
        throw InputError(
            fmt::format("the stub {} does not compile; see why with: kgrade validate {}", stub.string(), name));
    if (judge.assignment().points.speed == 0) return;
    if (untouched.speed_obstacle) {
        return note(
            fmt::format("{}: the reference was not timed ({}), so students get ratios but no milliseconds. For those, "
                        "write the handout on the grading card.",
                        name, why_not_timed(untouched)));
    }
    const Result reference = judged(judge, course.reference_file(name));
    if (reference.verdict != Verdict::pass)
        throw InputError(fmt::format("the reference of {0} fails; see why with: kgrade validate {0}", name));
    record.card = judge.hardware().cards.front();
    for (const CaseResult& one : reference.cases) {
        const std::vector<Case>& cases = judge.assignment().cases;
        const auto same_shape = [&](const Case& listed) {
            return listed.name == one.name && judge.assignment().describe(listed.sizes) == one.sizes;
        };
        if (one.timing && std::any_of(cases.begin(), cases.end(), same_shape))
            record.times.push_back({name, one.name, one.timing->reference_milliseconds});
    }
}

void copy_figures(const fs::path& from, const fs::path& to, const std::string& statement) {
    for (const auto& entry : fs::recursive_directory_iterator(from)) {
        const std::string path = entry.path().lexically_relative(from).string();
        const std::string ending = entry.path().extension().string();
        const bool figure = ending == ".png" || ending == ".jpg" || ending == ".jpeg" || ending == ".gif" ||
                            ending == ".svg" || ending == ".pdf";
        const bool linked = contains(statement, "](" + path) || contains(statement, "](./" + path) ||
                            contains(statement, "src=\"" + path);
        if (figure && linked) copy_content(entry.path(), to / path);
    }
}

void write_assignment(const Course& course, const Course& copy, const std::string& name, const SpeedRecord& record) {
    const Assignment assignment = course.assignment(name);
    const fs::path from = course.assignment_folder(name);
    const fs::path to = copy.assignment_folder(name);
    const std::string statement = decode_text(read_file(from / "README.md"));
    write_file(to / "README.md",
               statement + (statement.ends_with('\n') ? "" : "\n") + speed_section(assignment, record));
    copy_figures(from, to, statement);
    const Submission stub = Submission::load(from / built_name);
    write_file(to / built_name, stub.text);
    for (const auto& [path, text] : stub.headers) write_file(to / path, text);
    write_file(copy.spec_file(name), public_spec(course.spec_file(name)));
    copy_content(course.oracle_file(name), to / "oracle.cpp");
    // The vendor library's call, which `sweep` compares with. As a submission it is forbidden.
    for (const char* file : {"library.cu", "library.toml"}) {
        const fs::path library = course.reference_file(name).replace_filename(file);
        if (fs::exists(library)) copy_content(library, copy.reference_file(name).replace_filename(file));
    }
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        const fs::path file = course.dataset_file(name, one.name);
        // Without the gigabytes that `generate --full` adds.
        write_dataset(copy.dataset_file(name, one.name), assignment, read_dataset(file, assignment));
    }
    const fs::path generated = copy.root / "native/generated";
    write_file(generated / (name + ".cpp"), native_description(assignment));
    write_file(generated / (name + "_entry.cu"),
               entry_source(assignment, {}, fmt::format("../../assignments/{}/{}", name, built_name)));
}

std::string shell_word(const std::string& text) {
    const bool plain = text.find_first_of(" \t\n'\"\\$`&;|<>()*?#!") == std::string::npos;
    return plain ? text : "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string readme_for(const Course& course, const std::vector<std::string>& names) {
    std::vector<std::string> rows;
    std::vector<std::string> uploads;
    for (const std::string& name : names) {
        rows.push_back(fmt::format(
            "- {0}: read [the statement](assignments/{1}/README.md), and fill in `assignments/{1}/kernel.cu`.",
            course.assignment(name).title, name));
        uploads.push_back(fmt::format("`assignments/{}/kernel.cu`", name));
    }
    const Assignment first = course.assignment(names[0]);
    const Case& example =
        *std::find_if(first.cases.begin(), first.cases.end(), [](const Case& one) { return !one.hidden; });
    std::string text = read_file(data_folder() / "student_template/README.md.in");
    for (const auto& [mark, value] : std::map<std::string, std::string>{
             {"@FETCH@", course.source.empty() ? "# Unpack your course's copy of kgrade as ~/kgrade. Then:"
                                               : "git clone " + shell_word(course.source) + " ~/kgrade"},
             {"@ASSIGNMENTS@", join(rows, "\n")},
             {"@UPLOADS@", join(uploads, ", ")},
             {"@NAME@", names[0]},
             {"@WHICH@", names.size() == 1 ? "" : " -a " + names[0]},
             {"@CASE@", example.name},
             {"@SHAPE@", replace_all(first.describe(example.sizes), " ", ",")}}) {
        text = replace_all(text, mark, value);
    }
    return text;
}

void write_project(const Course& course, const Course& copy, const std::vector<std::string>& names,
                   const SpeedRecord& record) {
    const fs::path source = data_folder() / "student_template";
    for (const char* file : {"meson.build", "meson_options.txt", "native/meson.build", "native/main.cpp",
                             "native/assignment.hpp", "native/editor.cuh"})
        copy_content(source / file, copy.root / file);
    for (const char* file : {"values/element.hpp", "values/recipe.hpp"})
        copy_content(data_folder() / "grader" / file, copy.root / "native" / file);
    // Nearer to the stubs than build/compile_commands.json, whose nvcc flags clangd cannot follow.
    copy_content(source / "compile_flags.txt", copy.root / "assignments/compile_flags.txt");
    write_file(copy.root / "native/generated/assignments.txt", join(names, "\n") + "\n");
    write_file(copy.root / ".gitignore", "/build/\n.cache/\n");
    write_file(copy.root / "README.md", readme_for(course, names));
    write_file(copy.root / "course.toml",
               fmt::format("format = 1\narchitecture = \"sm_{}\"\n{}", course.architecture,
                           course.card.empty() ? "" : "card = " + toml_string(course.card) + "\n"));
    write_file(handout_file(copy), record.text());
}

}  // namespace

void write_handout(const Course& course, const std::vector<std::string>& names, DeviceChoice device,
                   const fs::path& folder, const std::function<void(const std::string&)>& note) {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
        throw InputError(fmt::format("{} exists already, and may hold someone's work; name a new folder, or remove it",
                                     folder.string()));
    for (const std::string& name : names) static_cast<void>(course.assignment(name));
    SpeedRecord record;
    for (const std::string& name : names) rehearse(course, name, device, record, note);
    if (course.source.empty())
        note(
            "The README tells students to unpack your copy of kgrade. For a git command instead, set source = \"URL\" "
            "in course.toml.");

    const Course copy{folder};
    const bool existed = fs::exists(folder);
    try {
        for (const std::string& name : names) write_assignment(course, copy, name, record);
        write_project(course, copy, names, record);
    } catch (...) {
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(folder, ignored)) fs::remove_all(entry.path(), ignored);
        if (!existed) fs::remove(folder, ignored);
        throw;
    }
}

}  // namespace kgrade
