// How structs become JSON and back. nlohmann/json is slow to compile, so few files include this.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "result/finding.hpp"
#include "result/profile.hpp"

namespace kgrade {
using Json = nlohmann::ordered_json;
}

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(kgrade::Json& json, const std::optional<Value>& value) {
        if (value) json = *value;
    }
    static void from_json(const kgrade::Json& json, std::optional<Value>& value) {
        value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
    }
};

// A field that is missing keeps its default, so a record from before the field was added still opens.
#define KGRADE_JSON_PUT(field) json[#field] = value.field;
#define KGRADE_JSON_TAKE(field) \
    if (const auto found = json.find(#field); found != json.end()) found->get_to(value.field);
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define KGRADE_JSON_FIELDS(Type, ...)                                            \
    void to_json(Json& json, const Type& value) {                                \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, __VA_ARGS__))  \
    }                                                                            \
    void from_json(const Json& json, Type& value) {                              \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, __VA_ARGS__)) \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace kgrade {

void to_json(Json& json, const Finding& value);
void from_json(const Json& json, Finding& value);
void to_json(Json& json, const KernelProfile& value);
void from_json(const Json& json, KernelProfile& value);

}  // namespace kgrade
