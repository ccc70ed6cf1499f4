#include <fmt/core.h>

#include "classroom/folder/records.hpp"
#include "report/words.hpp"
#include "result/json_forms.hpp"
#include "result/result_json.hpp"
#include "system/error.hpp"

namespace kgrade {

constexpr int stored_format = 1;

void to_json(Json& json, SubmissionState value) { json = name_of(value); }
void from_json(const Json& json, SubmissionState& value) {
    value = SubmissionState::undecided;
    for (const SubmissionState one : {SubmissionState::submitted, SubmissionState::stub, SubmissionState::missing}) {
        if (json.get<std::string>() == name_of(one)) value = one;
    }
}

KGRADE_JSON_FIELDS(FileFate, path, fate)
KGRADE_JSON_FIELDS(Student, id, name, aliases, group, off_roster, handed, question, candidates, file, source,
                   chosen_by_staff, upload, origin, files, submitted, marked_late, system, return_name)
KGRADE_JSON_FIELDS(Conditions, spec, datasets, reference, toolchain, runtime)
KGRADE_JSON_FIELDS(ClassList, course, source, students, strays, conditions)
KGRADE_JSON_FIELDS(Record, time, host, run, conditions, device_code, same_as)
KGRADE_JSON_FIELDS(Binding, assignment, secret)
KGRADE_JSON_FIELDS(ShardPlan, run, ids, shards, conditions, device, jobs, again, unconfined, slurm_job)
KGRADE_JSON_FIELDS(Submission, name, text, headers, oversized)

namespace {

std::string dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

template <class Stored>
std::string to_stored(const Stored& value) {
    Json json{{"format", stored_format}};
    to_json(json, value);
    if constexpr (std::is_same_v<Stored, Record>) {
        std::string line = to_json_line(value.result);
        line.pop_back();
        return line + ",\"grading\":" + dumped(json) + "}\n";
    }
    return dumped(json) + "\n";
}

template <class Stored>
Stored from_stored(std::string_view text) {
    try {
        const Json whole = Json::parse(text);
        const Json& json = std::is_same_v<Stored, Record> ? whole.at("grading") : whole;
        if (const int format = json.at("format").get<int>(); format > stored_format) {
            throw InputError(
                fmt::format("its format, {}, is newer than this kgrade's, {}; update kgrade", format, stored_format));
        }
        Stored value;
        from_json(json, value);
        if constexpr (std::is_same_v<Stored, Record>) value.result = result_from_json(text);
        return value;
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("it is damaged ({})", error.what()));
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define KGRADE_STORED(Type)                      \
    template std::string to_stored(const Type&); \
    template Type from_stored(std::string_view);
// NOLINTEND(bugprone-macro-parentheses)
KGRADE_STORED(ClassList)
KGRADE_STORED(Record)
KGRADE_STORED(Binding)
KGRADE_STORED(ShardPlan)
KGRADE_STORED(Submission)

std::string json_string(std::string_view text) { return dumped(Json(text)); }

}  // namespace kgrade
