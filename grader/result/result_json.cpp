#include "result/result_json.hpp"

#include <fmt/core.h>

#include "result/json_forms.hpp"
#include "result/program_result.hpp"
#include "system/error.hpp"

namespace kgrade {

KGRADE_JSON_FIELDS(LineCounts, where, instructions, active_lanes, global_loads, global_stores, load_sectors,
                   store_sectors, ideal_sectors, shared_requests, bank_conflicts, constant_requests, cache_lines,
                   threads)
KGRADE_JSON_FIELDS(KernelProfile, kernel, grid, block, launches, registers, shared_bytes, spill_bytes, occupancy, lines,
                   threads, storing_threads)
KGRADE_JSON_FIELDS(WarpRequest, where, launch, actor, storage, element_bytes, lane_bytes, lead, lanes, offsets, cost,
                   least_cost, sizes)
KGRADE_JSON_FIELDS(Timing, milliseconds, spread, reference_milliseconds, ratio, samples, dropped, flops, bytes,
                   copy_milliseconds)
KGRADE_JSON_FIELDS(CaseResult, name, verdict, sizes, hidden, too_slow, printed, timing)
KGRADE_JSON_FIELDS(Subscore, score, max_score)
KGRADE_JSON_FIELDS(SpeedObstacle, reason, card, stored_words)
KGRADE_JSON_FIELDS(NotGraded, reason, error, finding, technique)
KGRADE_JSON_FIELDS(Notice, reason, text, name, listed_sizes, ran_sizes)
KGRADE_JSON_FIELDS(CaseTime, case_name, milliseconds)
KGRADE_JSON_FIELDS(SpeedTarget, points, ratio)
KGRADE_JSON_FIELDS(CeilingShare, case_name, rate, ceiling_per_second, share, reference_share)
KGRADE_JSON_FIELDS(SpeedGuide, grading_card, reference_times, targets, speed_points, likely_points, ceilings)
KGRADE_JSON_FIELDS(LineShare, where, share)
KGRADE_JSON_FIELDS(LimitTime, limit, milliseconds, lines)
KGRADE_JSON_FIELDS(Saving, waste, milliseconds, lines)
KGRADE_JSON_FIELDS(WorkPerOutput, instructions, global_loads, shared_loads, global_stores, dram_bytes)
KGRADE_JSON_FIELDS(LaunchEstimate, kernel, grid, block, launches, milliseconds, resident_blocks, waves, limits, savings)
KGRADE_JSON_FIELDS(CaseEstimate, name, milliseconds, limit, launches, per_output)
KGRADE_JSON_FIELDS(RungWork, instructions, global_loads, shared_loads)
KGRADE_JSON_FIELDS(Rung, example, ratio, idea, removes, per_output)
KGRADE_JSON_FIELDS(AdviceWords, waste, gain, where, message)
KGRADE_JSON_FIELDS(Estimate, card, ratio, speed_points, cases, ladder)
KGRADE_JSON_FIELDS(Result, format, assignment, file, device, verdict, complete, score, max_score, correctness, speed,
                   ratio, next_step, cases, needs_gpu, findings, checks, card, toolkit, source_digest, rate,
                   profiled_sizes, profiled_large, profiles, estimate, warp_requests, traced_case)
KGRADE_JSON_FIELDS(TooLarge, kernel, launch, blocks, launch_seconds, patience)
KGRADE_JSON_FIELDS(ProgramResult, format, files, device, card, toolkit, verdict, built, exit_status, launches, findings,
                   checks, too_large)

namespace {

void put_circumstances(Json& json, const Result& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_PUT, notices, speed_obstacle, not_graded, speed_guide)
}

void take_circumstances(const Json& json, Result& value) {
    NLOHMANN_JSON_PASTE(KGRADE_JSON_TAKE, notices, speed_obstacle, not_graded, speed_guide)
}

/// For a record that has its circumstances in words alone.
void take_worded_circumstances(const Json& json, Result& result) {
    ResultWords words;
    take_field(json, "notices", words.notices);
    take_field(json, "speed_obstacle", words.speed_obstacle);
    take_field(json, "not_graded_reason", words.not_graded_reason);
    for (const std::string& notice : words.notices) {
        result.notices.push_back({.reason = Notice::Reason::stored_words, .text = notice});
    }
    // Such a record marks a machine with no GPU in just this way, however `report` words it.
    constexpr const char* stored_no_gpu_mark = "it needs a GPU";
    if (words.speed_obstacle == stored_no_gpu_mark) {
        result.speed_obstacle = {.reason = SpeedObstacle::Reason::no_gpu};
    } else if (!words.speed_obstacle.empty()) {
        result.speed_obstacle = {.reason = SpeedObstacle::Reason::stored_words, .stored_words = words.speed_obstacle};
    }
    if (!words.not_graded_reason.empty()) {
        result.not_graded = {.reason = NotGraded::Reason::grader_fault, .error = words.not_graded_reason};
    }
}

void put_words(Json& json, const ResultWords& words) {
    for (std::size_t i = 0; i < words.findings.size(); ++i) {
        Json& finding = json["findings"][i];
        const StoredWords& said = words.findings[i];
        put_field(finding, "message", said.message);
        put_field(finding, "advice", said.advice);
        put_field(finding, "detail", said.detail);
    }
    put_field(json, "next_step", words.next_step);
    put_field(json, "speed_advice", words.speed_advice);
    put_field(json, "notices", words.notices);
}

std::string line_of(const Json& json) {
    constexpr int on_one_line = -1;
    constexpr bool as_ascii = true;
    return json.dump(on_one_line, ' ', as_ascii, Json::error_handler_t::replace);
}

}  // namespace

std::string result_json(const Result& result, const ResultWords& words) {
    Json json = result;
    put_words(json, words);
    put_field(json, "speed_obstacle", words.speed_obstacle);
    put_field(json, "not_graded_reason", words.not_graded_reason);
    put_story(json, "element", result.element);
    put_circumstances(json["circumstances"], result);
    return line_of(json);
}

std::string result_json(const ProgramResult& result, const ResultWords& words) {
    Json json = result;
    put_words(json, words);
    return line_of(json);
}

Result result_in(const Json& json) {
    const int format = json.at("format").get<int>();
    if (format > result_format) {
        throw InputError(fmt::format("the result's format, {}, is newer than this kgrade's, {}; update kgrade", format,
                                     result_format));
    }
    Result result = json.get<Result>();
    take_story(json, "element", result.element);
    if (json.contains("circumstances")) {
        take_circumstances(json.at("circumstances"), result);
    } else {
        take_worded_circumstances(json, result);
    }
    return result;
}

Result result_from_json(std::string_view text) {
    try {
        return result_in(Json::parse(text));
    } catch (const Json::exception& error) {
        throw InputError(fmt::format("not a kgrade result: {}", error.what()));
    }
}

}  // namespace kgrade
