// How structs become JSON and back. nlohmann/json is slow to compile, so few files include this.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "result/finding.hpp"
#include "system/error.hpp"
#include "system/stored_names.hpp"

namespace kgrade {
using Json = nlohmann::ordered_json;
}

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(kgrade::Json& json, const std::optional<Value>& value) {
        if (value) json = *value;
    }
    static void from_json(const kgrade::Json& json, std::optional<Value>& value) {
        value.reset();
        if (!json.is_null()) json.get_to(value.emplace());
    }
};

template <kgrade::StoredEnum Enum>
struct nlohmann::adl_serializer<Enum> {
    static void to_json(kgrade::Json& json, Enum value) { json = kgrade::name_of(value); }
    static void from_json(const kgrade::Json& json, Enum& value) {
        const auto& name = json.get_ref<const std::string&>();
        const std::optional<Enum> named = kgrade::from_name<Enum>(name);
        if (!named) throw kgrade::InputError("'" + name + "' is not a word that this kgrade knows");
        value = *named;
    }
};

namespace kgrade {

// These two are kept out of line: inlined for every field, they would take most of a file's time to compile.
template <class Value>
[[gnu::noinline]] void put_field(Json& json, const char* name, const Value& value) {
    json[name] = value;
}

/// A field that is missing keeps its default, so a record from before the field was added still opens.
template <class Value>
[[gnu::noinline]] void take_field(const Json& json, const char* name, Value& value) {
    const auto found = json.find(name);
    if (found != json.end()) found->get_to(value);
}

void to_json(Json& json, const Finding& value);
void from_json(const Json& json, Finding& value);
void to_json(Json& json, const SourceLine& value);
void from_json(const Json& json, SourceLine& value);
void to_json(Json& json, const Dim3& value);
void from_json(const Json& json, Dim3& value);
void to_json(Json& json, const Storage& value);
void from_json(const Json& json, Storage& value);
void to_json(Json& json, const Actor& value);
void from_json(const Json& json, Actor& value);
void to_json(Json& json, const KernelLaunch& value);
void from_json(const Json& json, KernelLaunch& value);
void to_json(Json& json, const Storage& value);
void from_json(const Json& json, Storage& value);
void put_story(Json& json, const char* name, const std::shared_ptr<const Story>& story);
void take_story(const Json& json, const char* name, std::shared_ptr<const Story>& story);

struct TracedCase;
void to_json(Json& json, const TracedCase& value);
void from_json(const Json& json, TracedCase& value);

/// JSON has no NaN and no infinity, and a wrong output often has. Those go as text. A whole number that a double would
/// round, or print rounded, goes as an integer.
Json any_number(Number value);
Number any_number_in(const Json& json);

struct Result;
/// As `result_from_json`, for JSON that is parsed already. It lets Json's own exceptions through.
Result result_in(const Json& json);

}  // namespace kgrade

#define KGRADE_JSON_PUT(field) put_field(json, #field, value.field);
#define KGRADE_JSON_TAKE(field) take_field(json, #field, value.field);
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define KGRADE_JSON_FIELDS(Type, ...)                                            \
    void to_json(Json& json, const Type& value) {                                \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, __VA_ARGS__))  \
    }                                                                            \
    void from_json(const Json& json, Type& value) {                              \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, __VA_ARGS__)) \
    }
// NOLINTEND(bugprone-macro-parentheses)
