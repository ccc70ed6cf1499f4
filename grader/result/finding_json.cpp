// A finding's data as JSON. Its words are added in result_json.cpp.
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "result/json_forms.hpp"
#include "result/signs.hpp"
#include "system/unicode.hpp"
#include "values/array.hpp"

namespace kgrade {

Json any_number(Number value) {
    constexpr Number largest_exact = 0x1p53;
    const auto rounded = static_cast<double>(value);
    if (!std::isfinite(rounded)) return fmt::format("{}", rounded);
    if (std::fabs(value) <= largest_exact) return rounded;
    if (can_hold(ElementType::uint64, value)) return static_cast<std::uint64_t>(value);
    if (can_hold(ElementType::int64, value)) return static_cast<std::int64_t>(value);
    return rounded;
}

Number any_number_in(const Json& json) {
    if (json.is_string()) return std::strtod(json.get_ref<const std::string&>().c_str(), nullptr);
    return json.get<Number>();
}

namespace {

constexpr std::size_t digits_per_pixel = 6;

/// A text for each row, with each pixel as in CSS: "ff8000".
Json pixels_json(const Pixels& pixels) {
    Json rows = Json::array();
    for (const std::vector<std::uint32_t>& row : pixels) {
        std::string digits;
        for (const std::uint32_t pixel : row) digits += fmt::format("{:06x}", pixel);
        rows.push_back(digits);
    }
    return rows;
}

Pixels pixels_in(const Json& rows) {
    Pixels pixels;
    for (const Json& text : rows) {
        const auto& digits = text.get_ref<const std::string&>();
        std::vector<std::uint32_t>& row = pixels.emplace_back(digits.size() / digits_per_pixel);
        for (std::size_t i = 0; i < row.size(); ++i) {
            std::from_chars(&digits[i * digits_per_pixel], &digits[(i + 1) * digits_per_pixel], row[i], 16);
        }
    }
    return pixels;
}

/// JSON cannot hold bytes that are not UTF-8. They go as the escapes that a report shows for them.
std::string storable_source(const std::string& line) { return is_utf8(line) ? line : printable(line); }

/// The stored names of `Evidence`'s types, in its order.
constexpr std::array evidence_names{"quote",        "amount",          "limit",         "time_limit",   "program_end",
                                    "host_traffic", "memory_transfer", "shared_opt_in", "launch_needs", "bad_access",
                                    "unset_value",  "emulator_gap",    "wrong_output",  "too_fast",     "technique",
                                    "stored_words", "unordered_work",  "needed_card",   "wrong_shape",  "barrier_span"};

}  // namespace

KGRADE_JSON_FIELDS(SourceLine, file, line)
KGRADE_JSON_FIELDS(Dim3, x, y, z)
KGRADE_JSON_FIELDS(Storage, kind, name, shape, made_at)
KGRADE_JSON_FIELDS(Actor, thread, block, action)
KGRADE_JSON_FIELDS(KernelLaunch, kernel, grid, block)
KGRADE_JSON_FIELDS(Subject, launch, actor, second_actor, storage, element)

KGRADE_JSON_FIELDS(Clue, sign, where, name, code, other, value, bound, unexplained)

KGRADE_JSON_FIELDS(Quote, text)
KGRADE_JSON_FIELDS(Amount, value)
KGRADE_JSON_FIELDS(Limit, allowed, requested, in_use)
KGRADE_JSON_FIELDS(TimeLimit, seconds)
KGRADE_JSON_FIELDS(NeededCard, needed, built_for)
KGRADE_JSON_FIELDS(WrongShape, given, wanted)
KGRADE_JSON_FIELDS(ProgramEnd, status, signal)
KGRADE_JSON_FIELDS(HostTraffic, bytes_read_back, bytes_sent_after)
KGRADE_JSON_FIELDS(MemoryTransfer, kind, offset, bytes, storage_bytes)
KGRADE_JSON_FIELDS(SharedOptIn, requested, allowed, architecture)
KGRADE_JSON_FIELDS(LaunchNeeds, allowed_threads, registers)
KGRADE_JSON_FIELDS(StreamWork, kind, kernel, writes, on_default_stream)
KGRADE_JSON_FIELDS(UnorderedWork, earlier, later)
KGRADE_JSON_FIELDS(BarrierSpan, barriers_passed, begins_at, end, ends_at)
KGRADE_JSON_FIELDS(BadAccess, bytes, straddles_end, address)
KGRADE_JSON_FIELDS(UnsetValue, kind, name, where, made_at)
KGRADE_JSON_FIELDS(EmulatorGap, feature, name, syntax_error, limit)
KGRADE_JSON_FIELDS(TooFast, milliseconds, floor_milliseconds)
KGRADE_JSON_FIELDS(StoredWords, message, advice, detail)
KGRADE_JSON_FIELDS(DeclaredArray, name, extents)
KGRADE_JSON_FIELDS(Diagnosis, pattern, input, axis_order, size, other_size, terms, terms_summed, arrays, written)

void to_json(Json& json, const ErrorMap& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, rows_per_mark, columns_per_mark)
    for (const char* list : {"marks", "got", "want"}) json[list] = Json::array();
    for (const std::vector<Mark>& row : value.marks) {
        std::string letters;
        for (const Mark mark : row) letters += static_cast<char>(mark);
        json["marks"].push_back(letters);
    }
    for (const Number number : value.got) json["got"].push_back(any_number(number));
    for (const Number number : value.want) json["want"].push_back(any_number(number));
    if (value.got_pixels.empty()) return;
    json["got_pixels"] = pixels_json(value.got_pixels);
    json["want_pixels"] = pixels_json(value.want_pixels);
}

void from_json(const Json& json, ErrorMap& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, rows_per_mark, columns_per_mark)
    for (const Json& letters : json.at("marks")) {
        std::vector<Mark>& row = value.marks.emplace_back();
        for (const char letter : letters.get_ref<const std::string&>()) row.push_back(static_cast<Mark>(letter));
    }
    for (const Json& number : json.at("got")) value.got.push_back(any_number_in(number));
    for (const Json& number : json.at("want")) value.want.push_back(any_number_in(number));
    value.got_pixels = pixels_in(json.value("got_pixels", Json::array()));
    value.want_pixels = pixels_in(json.value("want_pixels", Json::array()));
}

void to_json(Json& json, const WrongOutput& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, elements, compared)
    json["got"] = any_number(value.got);
    json["want"] = any_number(value.want);
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, allowed_error, diagnoses, map)
    if (value.ignored > 0) KGRADE_JSON_PUT(ignored)
    if (value.unchanged) KGRADE_JSON_PUT(unchanged)
    put_story(json, "story", value.story);
}

void from_json(const Json& json, WrongOutput& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, elements, compared, allowed_error, diagnoses, map, ignored, unchanged)
    value.got = any_number_in(json.at("got"));
    value.want = any_number_in(json.at("want"));
    take_story(json, "story", value.story);
}

namespace {

template <class Type>
void put_evidence_as(Json& json, const char* name, const Evidence& evidence) {
    if (const Type* value = evidence.find<Type>()) put_field(json, name, *value);
}

template <class Type>
void take_evidence_as(const Json& json, const char* name, Evidence& evidence) {
    if (!json.contains(name)) return;
    Type value{};
    take_field(json, name, value);
    evidence = std::move(value);
}

/// `{"limit": {"allowed": 64, ...}}`, or `{}` for none.
template <class... Types>
Json evidence_json(const OneOf<Types...>& evidence) {
    static_assert(evidence_names.size() == sizeof...(Types));
    Json json = Json::object();
    std::size_t type = 0;
    (put_evidence_as<Types>(json, evidence_names[type++], evidence), ...);
    return json;
}

template <class... Types>
void take_evidence(const Json& json, OneOf<Types...>& evidence) {
    std::size_t type = 0;
    (take_evidence_as<Types>(json, evidence_names[type++], evidence), ...);
}

void take_words(const Json& json, Finding& finding) {
    StoredWords words;
    from_json(json, words);
    // A record with no causes marks an untouched stub in just this way, however `report` words it.
    constexpr const char* stored_stub_mark = "not written yet: solve launches no kernel";
    if (words.message == stored_stub_mark) {
        finding.cause = Cause::no_kernel_launched;
        return;
    }
    finding.cause = Cause::stored_words;
    finding.evidence = std::move(words);
}

}  // namespace

void to_json(Json& json, const Finding& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, kind, severity)
    json["file"] = nullptr;
    json["line"] = nullptr;
    if (value.where.line != 0) to_json(json, value.where);
    put_field(json, "source", storable_source(value.source));
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, count, cases, hidden)
    if (value.related.line != 0) {
        put_field(json, "related", value.related);
        put_field(json, "related_source", storable_source(value.related_source));
    }
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, cause, subject)
    json["evidence"] = evidence_json(value.evidence);
    if (value.costs_speed_only) KGRADE_JSON_PUT(costs_speed_only)
    if (value.function != Finding{}.function) KGRADE_JSON_PUT(function)
    if (value.clue) KGRADE_JSON_PUT(clue)
    if (value.is_root) KGRADE_JSON_PUT(is_root)
    if (value.folded) KGRADE_JSON_PUT(folded)
}

void from_json(const Json& json, Finding& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, kind, severity, source, count, cases, hidden, related, related_source)
    if (!json.value("line", Json()).is_null()) from_json(json, value.where);
    const std::optional<Cause> cause = from_name<Cause>(json.value("cause", ""));
    if (!cause) return take_words(json, value);
    value.cause = *cause;
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, subject, costs_speed_only, function, is_root, folded)
    // A clue only adds to the words, so a record opens without one that this kgrade has no sign for.
    if (json.contains("clue") && from_name<Sign>(json.at("clue").value("sign", ""))) KGRADE_JSON_TAKE(clue)
    take_evidence(json.at("evidence"), value.evidence);
}

}  // namespace kgrade
