#include "classroom/export/gradescope_metadata.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "classroom/grades/moment.hpp"
#include "result/json_forms.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Null if there is none.
const Json& json_member(const Json& object, const char* name) {
    static const Json none;
    return object.contains(name) ? object.at(name) : none;
}

/// The site writes its numbers as strings.
std::string json_spelling(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

std::optional<std::int64_t> moment_under(const Json& object, const char* name) {
    const Json& value = json_member(object, name);
    if (value.is_null()) return std::nullopt;
    try {
        return parse_moment(json_spelling(value), {});
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
    }
}

std::optional<double> total_points_of(const Json& assignment) {
    const Json& value = json_member(assignment, "total_points");
    if (value.is_null()) return std::nullopt;
    const std::optional<double> points = parse_real(json_spelling(value));
    if (!points || *points < 0) throw InputError(fmt::format("total_points is {}, which is no score", value.dump()));
    return points;
}

GradescopeMetadata metadata_in(const Json& json) {
    if (!json.contains("created_at") && !json.contains("assignment"))
        throw InputError("it has neither `created_at` nor `assignment`");
    const Json& assignment = json_member(json, "assignment");
    const std::optional<std::int64_t> common_due = moment_under(assignment, "due_date");
    GradescopeMetadata metadata{.total_points = total_points_of(assignment),
                                .submitted = moment_under(json, "created_at")};
    for (const Json& user : json_member(json, "users")) {
        const std::optional<std::int64_t> own_due = moment_under(json_member(user, "assignment"), "due_date");
        metadata.due = std::max(metadata.due, own_due ? own_due : common_due);
    }
    if (!metadata.due) metadata.due = common_due;
    return metadata;
}

}  // namespace

GradescopeMetadata GradescopeMetadata::read(const std::filesystem::path& file) {
    const std::string text = read_text(file);
    const auto refusal = [&](const std::exception& error) {
        return InputError(
            fmt::format("cannot read {} as Gradescope's submission_metadata.json: {}", file.string(), error.what()));
    };
    try {
        return metadata_in(Json::parse(text));
    } catch (const Json::exception& error) {
        throw refusal(error);
    } catch (const InputError& error) {
        throw refusal(error);
    }
}

}  // namespace kgrade
