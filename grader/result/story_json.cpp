#include "result/story.hpp"

#include "result/json_forms.hpp"

namespace kgrade {

void to_json(Json& json, const Spot& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, storage, element)
    json["value"] = any_number(value.value);
}

void from_json(const Json& json, Spot& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, storage, element)
    value.value = static_cast<double>(any_number_in(json.at("value")));
}

KGRADE_JSON_FIELDS(Deed, where, actor, launch)
KGRADE_JSON_FIELDS(Term, factor, elements, is_count)
KGRADE_JSON_FIELDS(Sum, terms, length)
KGRADE_JSON_FIELDS(Leg, kind, deed, spot, count)
KGRADE_JSON_FIELDS(Displacement, kind, steps, size, arrays)
KGRADE_JSON_FIELDS(Misstep, kind, step, share)
KGRADE_JSON_FIELDS(Definition, name, code, where, is_argument)
KGRADE_JSON_FIELDS(Working, value, operation, operands)
KGRADE_JSON_FIELDS(Slip, kind, deed, other, wanted, found, terms, count, total, compared, test, relation, displacement,
                   edge_rule, outside, extents, unused_index, transfer, ends_loop, is_bystander, is_unread_by_all,
                   wraps_at_edge, is_crosswise, misstep, key_order, definition, breaks_off, has_no_loop, is_in_pieces,
                   is_index, is_overwritten, accessed, loops)

void put_story(Json& whole, const char* name, const std::shared_ptr<const Story>& story) {
    if (!story) return;
    Json& json = whole[name];
    const Story& value = *story;
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, case_name, sizes, element, writer, route, made, needed, read, depends_on,
                        worker, working, is_in_any_order, slip)
    json["want"] = any_number(value.want);
    json["mark"] = std::string(1, static_cast<char>(value.mark));
}

void take_story(const Json& whole, const char* name, std::shared_ptr<const Story>& story) {
    if (!whole.contains(name)) return;
    const Json& json = whole.at(name);
    Story value;
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, case_name, sizes, element, writer, route, made, needed, read, depends_on,
                        worker, working, is_in_any_order, slip)
    value.want = static_cast<double>(any_number_in(json.at("want")));
    value.mark = static_cast<Mark>(json.at("mark").get_ref<const std::string&>()[0]);
    story = std::make_shared<const Story>(std::move(value));
}

}  // namespace kgrade
