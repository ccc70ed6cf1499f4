#include "result/result.hpp"

#include <fmt/core.h>

#include "result/json_forms.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

template <class Enum>
Enum named(const Json& json, Enum last) {
    const auto& name = json.get_ref<const std::string&>();
    for (int number = 0; number <= static_cast<int>(last); ++number) {
        if (name_of(static_cast<Enum>(number)) == name) return static_cast<Enum>(number);
    }
    throw InputError(fmt::format("'{}' is not a word that this kgrade knows", name));
}

}  // namespace

std::string_view name_of(Verdict verdict) {
    return verdict == Verdict::pass ? "pass" : verdict == Verdict::fail ? "fail" : "not_graded";
}

void to_json(Json& json, Verdict value) { json = name_of(value); }
void from_json(const Json& json, Verdict& value) { value = named(json, Verdict::not_graded); }
void to_json(Json& json, Severity value) { json = name_of(value); }
void from_json(const Json& json, Severity& value) { value = named(json, Severity::note); }
void to_json(Json& json, FindingKind value) { json = name_of(value); }
void from_json(const Json& json, FindingKind& value) { value = named(json, FindingKind::unsupported); }

KGRADE_JSON_FIELDS(SourceLine, file, line)

void to_json(Json& json, const Finding& value) {
    KGRADE_JSON_PUT(kind)
    KGRADE_JSON_PUT(severity)
    json["file"] = value.where.line == 0 ? Json() : Json(value.where.file);
    json["line"] = value.where.line == 0 ? Json() : Json(value.where.line);
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, message, advice, detail, source, count, cases, hidden)
    if (value.related.line != 0) {
        NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, related, related_source)
    }
    if (value.host_site != 0) KGRADE_JSON_PUT(host_site)
}

void from_json(const Json& json, Finding& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, kind, severity, message, advice, detail, source, count, cases, hidden,
                        related, related_source, host_site)
    if (!json.value("line", Json()).is_null()) json.get_to(value.where);
}

KGRADE_JSON_FIELDS(Dim3, x, y, z)
KGRADE_JSON_FIELDS(LineCounts, where, instructions, active_lanes, global_loads, global_stores, load_sectors,
                   store_sectors, ideal_sectors, shared_requests, bank_conflicts, constant_requests, cache_lines,
                   threads)
KGRADE_JSON_FIELDS(KernelProfile, kernel, grid, block, launches, registers, shared_bytes, spill_bytes, occupancy, lines,
                   threads, storing_threads)
KGRADE_JSON_FIELDS(Timing, milliseconds, spread, reference_milliseconds, ratio, samples, dropped, flops, bytes)
KGRADE_JSON_FIELDS(CaseResult, name, verdict, sizes, hidden, too_slow, printed, timing)
KGRADE_JSON_FIELDS(Subscore, score, max_score)
KGRADE_JSON_FIELDS(Result, format, assignment, file, device, verdict, complete, score, max_score, correctness, speed,
                   ratio, next_step, cases, needs_gpu, findings, checks, notices, speed_obstacle, not_graded_reason,
                   card, toolkit, source_digest, rate, profiled_sizes, profiled_large, profiles)

std::string to_json_line(const Result& result) {
    return Json(result).dump(-1, ' ', true, Json::error_handler_t::replace);
}

Result result_from_json(std::string_view text) {
    try {
        const Json json = Json::parse(text);
        if (const int format = json.at("format").get<int>(); format > result_format) {
            throw InputError(fmt::format("the result's format, {}, is newer than this kgrade's, {}; update kgrade",
                                         format, result_format));
        }
        return json.get<Result>();
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("not a kgrade result: {}", error.what()));
    }
}

}  // namespace kgrade
