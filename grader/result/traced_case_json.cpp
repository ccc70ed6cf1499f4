// A traced case has a record for each output, and a class has many, so the form is a short one.
#include <array>

#include "result/json_forms.hpp"
#include "result/traced_case.hpp"

namespace kgrade {
namespace {

/// The array, the first element, how many, and the step between them.
using ElementRun = std::array<std::int64_t, 4>;

/// Stands for the runs of `needed` where they are those of `read`.
constexpr const char* same_as_read = "read";

Json runs_json(const std::vector<ArrayElements>& lists) {
    Json runs = Json::array();
    for (const auto& [array, elements] : lists) {
        for (std::size_t first = 0, end = 0; first < elements.size(); first = end) {
            const std::int64_t step = first + 1 < elements.size() ? elements[first + 1] - elements[first] : 1;
            end = first + 1;
            while (end < elements.size() && elements[end] - elements[end - 1] == step) ++end;
            runs.push_back(ElementRun{array, elements[first], static_cast<std::int64_t>(end - first), step});
        }
    }
    return runs;
}

std::vector<ArrayElements> runs_in(const Json& runs) {
    constexpr std::int64_t longest_run = 1 << 20;
    std::vector<ArrayElements> lists;
    for (const Json& run : runs) {
        const auto [array, first, count, step] = run.get<ElementRun>();
        if (count > longest_run) throw InputError("a traced output has more elements than any that kgrade stores");
        if (lists.empty() || lists.back().array != array) lists.push_back({static_cast<std::uint32_t>(array)});
        for (std::int64_t i = 0; i < count; ++i) lists.back().elements.push_back(first + i * step);
    }
    return lists;
}

Json triple_json(Dim3 index) { return {index.x, index.y, index.z}; }

Dim3 triple_in(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

}  // namespace

void to_json(Json& json, const TracedArray& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, name, shape)
    json["values"] = Json::array();
    for (const Number number : value.values) json["values"].push_back(any_number(number));
}

void from_json(const Json& json, TracedArray& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, name, shape)
    for (const Json& number : json.at("values")) value.values.push_back(any_number_in(number));
}

void to_json(Json& json, const TracedOutput& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, array, element)
    json["mark"] = std::string(1, static_cast<char>(value.mark));
    json["got"] = any_number(value.got);
    if (value.want != value.got) json["want"] = any_number(value.want);
    if (value.actor) {
        json["thread"] = triple_json(value.actor->thread);
        json["block"] = triple_json(value.actor->block);
        if (!value.actor->action) json["turned_away"] = true;
    }
    if (value.launch != 0) KGRADE_JSON_PUT(launch)
    if (value.where.line != 0) to_json(json, value.where);
    if (value.read) json["read"] = runs_json(*value.read);
    if (!value.needed) return;
    const Json needed = runs_json(*value.needed);
    json["needed"] = value.read && needed == json["read"] ? Json(same_as_read) : needed;
}

void from_json(const Json& json, TracedOutput& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, array, element, launch)
    value.mark = static_cast<Mark>(json.at("mark").get_ref<const std::string&>()[0]);
    value.got = any_number_in(json.at("got"));
    value.want = json.contains("want") ? any_number_in(json.at("want")) : value.got;
    if (json.contains("thread")) value.actor = {triple_in(json.at("thread")), triple_in(json.at("block"))};
    if (value.actor && !json.contains("turned_away")) value.actor->action = Action::write;
    from_json(json, value.where);
    if (json.contains("read")) value.read = runs_in(json.at("read"));
    if (!json.contains("needed")) return;
    value.needed = json.at("needed") == same_as_read ? value.read : runs_in(json.at("needed"));
}

KGRADE_JSON_FIELDS(TracedCase, name, sizes, arrays, launches, outputs)

}  // namespace kgrade
