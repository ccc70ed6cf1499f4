#include "classroom/folder/stored_forms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/words.hpp"
#include "result/json_forms.hpp"
#include "system/error.hpp"
#include "system/unicode.hpp"

namespace kgrade {

KGRADE_JSON_FIELDS(Refusal, reason, limit, text)
KGRADE_JSON_FIELDS(FileFate, path, use, refusal)
KGRADE_JSON_FIELDS(Question, reason, count, file, refusal, text)
KGRADE_JSON_FIELDS(PastUpload, digest, modified, submitted, staff_time, parts)
KGRADE_JSON_FIELDS(PartWork, state, open_question, candidates, file, source, chosen_by_staff, named_for, path, included)
KGRADE_JSON_FIELDS(Student, id, name, aliases, group, off_roster, upload, origin, files, submitted, marked_late, system,
                   return_name, upload_id, renamed, possible_matches, modified, past_uploads, rival_origin)
KGRADE_JSON_FIELDS(Conditions, spec, datasets, reference, toolchain, runtime, emulated_card, host_rules)
KGRADE_JSON_FIELDS(StaffMatch, upload, student)
KGRADE_JSON_FIELDS(ClassList, course, source, students, strays, staff_matches)
KGRADE_JSON_FIELDS(RunRecord, time, host, run, conditions, device_code, same_as)
KGRADE_JSON_FIELDS(FolderBinding, assignment, secret)
KGRADE_JSON_FIELDS(ShardPlan, run, ids, parts, shards, conditions, device, jobs, again, unconfined, slurm_job)

namespace {

constexpr int stored_format = 2;
constexpr int format_with_parts = 3;
constexpr const char* raw_bytes_key = "bytes";
constexpr const char* run_key = "grading";

using StoredHeaders = std::vector<std::pair<std::string, std::string>>;

void wrap_raw_bytes(Json& json) {
    if (json.is_structured()) {
        for (Json& part : json) wrap_raw_bytes(part);
        return;
    }
    if (!json.is_string()) return;
    const auto& text = json.get_ref<const std::string&>();
    if (is_utf8(text)) return;
    Json wrapped;
    wrapped[raw_bytes_key] = std::vector<unsigned char>(text.begin(), text.end());
    json = std::move(wrapped);
}

void unwrap_raw_bytes(Json& json) {
    if (json.size() == 1 && json.contains(raw_bytes_key) && json[raw_bytes_key].is_array()) {
        const auto bytes = json[raw_bytes_key].get<std::vector<unsigned char>>();
        json = std::string(bytes.begin(), bytes.end());
    } else if (json.is_structured()) {
        for (Json& part : json) unwrap_raw_bytes(part);
    }
}

Json object_with_format() {
    Json json;
    json["format"] = stored_format;
    return json;
}

std::string dumped(Json json) {
    wrap_raw_bytes(json);
    return json.dump();
}

template <class Stored>
std::string dumped_fields(const Stored& value) {
    Json json = object_with_format();
    to_json(json, value);
    return dumped(std::move(json));
}

int format_of(const Json& json) { return json.at("format").get<int>(); }

void refuse_later_format(const Json& json) {
    if (format_of(json) <= format_with_parts) return;
    throw LaterFormat(fmt::format("its format, {}, is newer than this kgrade's, {}; update kgrade", format_of(json),
                                  format_with_parts));
}

// The words in the next two functions are format 1's. They stay as they are, however today's are reworded.

void upgrade_format1_file(Json& file) {
    constexpr std::string_view refused = "refused: ";
    static const std::map<std::string, FileUse> uses{
        {"graded", FileUse::solution},
        {"untouched stub", FileUse::stub},
        {"needs a decision", FileUse::candidate},
        {"included", FileUse::included},
        {"not used", FileUse::unused},
        {"not CUDA source", FileUse::not_source},
        {"an earlier attempt", FileUse::earlier_attempt},
        {"a header for any file beside it that includes it", FileUse::shared_header},
    };
    const auto fate = file.at("fate").get<std::string>();
    if (fate.starts_with(refused)) {
        file["use"] = FileUse::refused;
        file["refusal"] = Refusal{.reason = Refusal::Reason::stored_words, .text = fate.substr(refused.size())};
    } else if (uses.contains(fate)) {
        file["use"] = uses.at(fate);
    } else {
        throw InputError(fmt::format("it is damaged (a file's fate is '{}')", fate));
    }
}

void upgrade_format1_student(Json& student) {
    static const std::map<std::string, SubmissionState> states{
        {"graded", SubmissionState::submitted},
        {"untouched stub", SubmissionState::stub},
        {"missing", SubmissionState::missing},
        {"needs a decision", SubmissionState::undecided},
    };
    const auto words = student.at("handed").get<std::string>();
    if (!states.contains(words)) throw InputError(fmt::format("it is damaged (a student's state is '{}')", words));
    student["state"] = states.at(words);
    if (states.at(words) == SubmissionState::undecided) {
        const auto question = student.at("question").get<std::string>();
        student["open_question"] = Question{.reason = Question::Reason::stored_words, .text = question};
    }
    if (student.at("system").get<std::string>().empty()) student["system"] = CourseSystem::none;
    for (Json& file : student.at("files")) upgrade_format1_file(file);
}

/// For a list from before a student's work had its paths.
void take_paths_from_files(PartWork& work, const std::vector<FileFate>& files) {
    for (const FileFate& file : files) {
        if (file.use == FileUse::solution || file.use == FileUse::stub) work.path = file.path;
        if (file.use == FileUse::included) work.included.push_back(file.path);
    }
}

void take_only_part(const Json& json, Student& student, const std::string& part) {
    PartWork& work = student.parts[part];
    from_json(json, work);
    if (!json.contains("path")) take_paths_from_files(work, student.files);
}

bool has_parts_of_its_own(const ClassList& list) {
    const auto is_part = [&](const auto& entry) { return entry.first != list.lab; };
    const auto has_part = [&](const Student& student) { return std::ranges::any_of(student.parts, is_part); };
    return std::ranges::any_of(list.conditions, is_part) || std::ranges::any_of(list.students, has_part);
}

/// For the types whose fields are the same in every format.
template <class Stored>
void read_fields(Json& json, Stored& value) {
    refuse_later_format(json);
    from_json(json, value);
}

void read_fields(Json& json, FolderBinding& binding) {
    refuse_later_format(json);
    json.at("assignment").get_to(binding.assignment);
    json.at("secret").get_to(binding.secret);
}

void read_fields(Json& json, ClassList& list) {
    refuse_later_format(json);
    if (!json.contains("students")) throw InputError("it is damaged (it lists no students)");
    if (format_of(json) == 1) {
        for (Json& student : json.at("students")) upgrade_format1_student(student);
        for (Json& file : json.at("strays")) upgrade_format1_file(file);
    }
    from_json(json, list);
    const bool has_parts = format_of(json) >= format_with_parts;
    if (has_parts) {
        take_field(json, "conditions", list.conditions);
    } else {
        take_field(json, "conditions", list.conditions[list.lab]);
    }
    for (std::size_t at = 0; at < list.students.size(); ++at) {
        const Json& student = json.at("students").at(at);
        if (has_parts) {
            student.at("parts").get_to(list.students[at].parts);
        } else {
            take_only_part(student, list.students[at], list.lab);
        }
    }
}

void read_fields(Json& json, Submission& submission) {
    refuse_later_format(json);
    if (format_of(json) == 1) {
        json.at("headers").get_to(submission.headers);
    } else {
        const auto headers = json.at("headers").get<StoredHeaders>();
        submission.headers.insert(headers.begin(), headers.end());
    }
    json.at("text").get_to(submission.text);
    json.at("oversized").get_to(submission.oversized);
}

void read_fields(Json& json, RunRecord& record) {
    refuse_later_format(json.at(run_key));
    from_json(json.at(run_key), record);
    record.result = result_in(json);
}

}  // namespace

std::string to_stored(const ClassList& list) {
    const bool has_parts = has_parts_of_its_own(list);
    Json json = object_with_format();
    to_json(json, list);
    if (has_parts) {
        json["format"] = format_with_parts;
        json["conditions"] = list.conditions;
    } else {
        json["conditions"] = list.conditions.empty() ? Conditions() : list.conditions.at(list.lab);
    }
    for (std::size_t at = 0; at < list.students.size(); ++at) {
        Json& student = json["students"][at];
        if (has_parts) {
            student["parts"] = list.students[at].parts;
        } else {
            to_json(student, list.students[at].work_on(list.lab));
        }
    }
    return dumped(std::move(json)) + "\n";
}

std::string to_stored(const FolderBinding& binding) { return dumped_fields(binding) + "\n"; }

std::string to_stored(const ShardPlan& plan) { return dumped_fields(plan) + "\n"; }

std::string to_stored(const Submission& submission) {
    Json json = object_with_format();
    json["text"] = submission.text;
    json["headers"] = StoredHeaders(submission.headers.begin(), submission.headers.end());
    json["oversized"] = submission.oversized;
    return dumped(std::move(json)) + "\n";
}

std::string to_stored(const RunRecord& record) {
    Json json = Json::parse(to_json_line(record.result));
    json[run_key] = object_with_format();
    to_json(json[run_key], record);
    return dumped(std::move(json)) + "\n";
}

template <class Stored>
Stored from_stored(std::string_view text, Stored value) {
    try {
        Json json = Json::parse(text);
        unwrap_raw_bytes(json);
        read_fields(json, value);
        return value;
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("it is damaged ({})", error.what()));
    }
}

template ClassList from_stored(std::string_view, ClassList);
template FolderBinding from_stored(std::string_view, FolderBinding);
template ShardPlan from_stored(std::string_view, ShardPlan);
template Submission from_stored(std::string_view, Submission);
template RunRecord from_stored(std::string_view, RunRecord);

}  // namespace kgrade
