#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "spec/assignment.hpp"
#include "spec/settings.hpp"
#include "spec/spec_reading.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int spec_format = 1;

// Bounds that only a slip of the keyboard passes.
constexpr double most_points = 1e6;
constexpr double largest_weight = 1e6;
constexpr double largest_ratio = 100;
constexpr double least_seconds = 0.1;
constexpr double most_seconds = 3600;
constexpr std::int64_t most_device_memory_mb = 1 << 20;

Sizes read_sizes(const Setting& table, const Assignment& assignment, const Sizes& largest) {
    table.allow_only(size_names(largest));
    Sizes sizes;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        const Setting value = table.at(size->name);
        sizes[size->name] = value.integer(0, size->max);
        if (sizes[size->name] % size->multiple_of != 0) {
            value.fail(fmt::format("{} must be a multiple of {}, as its argument says", size->name, size->multiple_of));
        }
    }
    try {
        for (const Argument& argument : assignment.arguments) {
            static_cast<void>(argument.shape_at(sizes));
            static_cast<void>(argument.range_in({.sizes = sizes}));
        }
    } catch (const InputError& error) {
        table.fail(error.what());
    }
    return sizes;
}

std::map<std::string, ValueRange> read_case_values(const Setting& table, const Assignment& assignment,
                                                   const Sizes& sizes) {
    std::vector<std::string> names;
    for (const Argument& argument : assignment.arguments) {
        if (argument.has_values()) names.push_back(argument.name);
    }
    if (table.is_list()) table.fail("a case's 'values' go by argument, as in { x = [0, 1], alpha = 2 }");
    table.allow_only(names);
    std::map<std::string, ValueRange> ranges;
    for (const std::string& name : table.keys()) {
        ranges[name] = read_value_range(table.at(name), assignment.argument(name).type, sizes);
    }
    return ranges;
}

bool has_only_empty_outputs(const Assignment& assignment, const Sizes& sizes) {
    const auto is_empty = [&](const Argument* output) { return element_count(output->shape_at(sizes)) == 0; };
    return std::ranges::all_of(assignment.outputs(), is_empty);
}

Case read_case(const Setting& entry, const Assignment& assignment, const Sizes& largest) {
    entry.allow_only({"name", "sizes", "scale", "whole", "hidden", "weight", "values", "pattern"});
    Case one;
    one.name = read_identifier(entry.at("name"));
    if (std::ranges::find(assignment.cases, one.name, &Case::name) != assignment.cases.end()) {
        entry.at("name").fail(fmt::format("the name '{}' is used twice", one.name));
    }
    one.sizes = read_sizes(entry.at("sizes"), assignment, largest);
    if (const auto scale = entry.find("scale")) one.scale = scale->choice<Scale>();
    if (const auto whole = entry.find("whole")) one.whole = whole->flag();
    if (const auto hidden = entry.find("hidden")) one.hidden = hidden->flag();
    if (const auto weight = entry.find("weight")) one.weight = weight->number(0, largest_weight);
    if (const auto values = entry.find("values")) one.values = read_case_values(*values, assignment, one.sizes);
    if (const auto pattern = entry.find("pattern")) {
        one.pattern = read_identifier(*pattern);
        one.pattern_line = pattern->line();
    }
    if (one.scale != Scale::small && has_only_empty_outputs(assignment, one.sizes)) {
        entry.at("scale").fail("a case with nothing to compute is small");
    }
    return one;
}

bool counts_without_gpu(const Case& one) { return one.scale == Scale::small && !one.hidden && one.weight > 0; }

bool is_public_and_timed(const Case& one) { return one.scale == Scale::timed && !one.hidden; }

void read_cases(const Setting& list, Assignment& assignment, const Sizes& largest) {
    for (const Setting& entry : list.items()) assignment.cases.push_back(read_case(entry, assignment, largest));
    if (std::none_of(assignment.cases.begin(), assignment.cases.end(), counts_without_gpu)) {
        list.fail("at least one case must be small, public and of some weight, so that students with no GPU can check");
    }
}

std::vector<CurvePoint> read_curve(const Setting& list) {
    std::vector<CurvePoint> curve;
    for (const Setting& entry : list.items()) {
        const std::vector<Setting> pair = entry.items();
        if (pair.size() != 2) entry.fail("a point of the curve is [ratio to the reference, share of the points]");
        const CurvePoint point{.ratio = pair[0].number(0, largest_ratio), .share = pair[1].number(0, 1)};
        const bool rises = curve.empty() || (point.ratio > curve.back().ratio && point.share >= curve.back().share);
        if (!rises) entry.fail("along the curve the ratios must rise, and the shares may not fall");
        curve.push_back(point);
    }
    if (curve.empty()) list.fail("the curve needs a point, as in [[0.8, 1.0]]");
    return curve;
}

Points read_points(const Setting& table, const std::vector<Case>& cases) {
    table.allow_only({"correctness", "speed", "curve"});
    Points points;
    points.correctness = table.at("correctness").number(0, most_points);
    if (const auto speed = table.find("speed")) points.speed = speed->number(0, most_points);
    if (points.speed == 0) return points;
    if (std::none_of(cases.begin(), cases.end(), is_public_and_timed)) {
        table.at("speed").fail("speed points need a public case with scale = \"timed\"");
    }
    points.curve = read_curve(table.at("curve"));
    return points;
}

Work read_work(const Setting& table, const Sizes& largest) {
    table.allow_only({"flops", "bytes", "rate"});
    Work work;
    work.flops = read_expression(table.at("flops"), largest);
    work.bytes = read_expression(table.at("bytes"), largest);
    if (const auto rate = table.find("rate")) work.rate = rate->choice<Rate>();
    return work;
}

RunLimits read_limits(const Setting& table) {
    table.allow_only({"seconds", "timed_seconds", "device_memory_mb", "host_compute_bytes"});
    RunLimits limits;
    if (const auto value = table.find("seconds")) limits.seconds = value->number(least_seconds, most_seconds);
    if (const auto value = table.find("timed_seconds")) {
        limits.timed_seconds = value->number(least_seconds, most_seconds);
    }
    if (const auto value = table.find("device_memory_mb")) {
        limits.device_memory_mb = value->integer(0, most_device_memory_mb);
    }
    if (const auto value = table.find("host_compute_bytes")) limits.host_compute_bytes = value->integer(0, INT64_MAX);
    return limits;
}

template <class Choice>
void add_once(std::vector<Choice>& chosen, const Choice& choice) {
    if (std::find(chosen.begin(), chosen.end(), choice) == chosen.end()) chosen.push_back(choice);
}

std::vector<std::string> read_allowed_libraries(const Setting& list) {
    std::vector<std::string> libraries;
    for (const Setting& entry : list.items()) add_once(libraries, entry.word_among({"thrust", "cub"}));
    return libraries;
}

std::vector<Technique> read_techniques(const Setting& list) {
    std::vector<Technique> techniques;
    for (const Setting& entry : list.items()) add_once(techniques, entry.choice<Technique>());
    return techniques;
}

bool read_host_sums(const Setting& flag, const Assignment& assignment) {
    if (flag.flag() && !assignment.libwb && !assignment.has_host_output()) {
        flag.fail(
            "this is for an output with memory = \"host\", or for libwb programs; to let host code read partial "
            "results and send a total back, raise limits.host_compute_bytes");
    }
    return flag.flag();
}

RungWork read_rung_work(const Setting& table) {
    constexpr double most = 1e15;
    table.allow_only({"instructions", "global_loads", "shared_loads"});
    return {.instructions = table.at("instructions").number(0, most),
            .global_loads = table.at("global_loads").number(0, most),
            .shared_loads = table.at("shared_loads").number(0, most)};
}

std::vector<Rung> read_ladder(const Setting& list) {
    std::vector<Rung> ladder;
    for (const Setting& entry : list.items()) {
        entry.allow_only({"example", "ratio", "idea", "removes", "per_output"});
        Rung rung{.example = entry.at("example").text(),
                  .ratio = entry.at("ratio").number(0, largest_ratio),
                  .idea = entry.at("idea").text()};
        if (const auto wastes = entry.find("removes")) {
            for (const Setting& waste : wastes->items()) rung.removes.push_back(waste.choice<Waste>());
        }
        if (const auto table = entry.find("per_output")) rung.per_output = read_rung_work(*table);
        ladder.push_back(std::move(rung));
    }
    return ladder;
}

}  // namespace

Assignment parse_assignment(const std::string& name, std::string_view text, const std::filesystem::path& file) {
    const Setting root = Setting::parse(text, file);
    // A newer format explains an unknown key, and a misspelt key explains a missing format.
    if (root.find("format")) root.require_format(spec_format);
    root.allow_only({"format", "title", "arguments", "cases", "tolerance", "points", "ladder", "work", "limits",
                     "allow", "require", "function", "launcher", "supplied", "editable", "libwb", "host_sums"});
    root.require_format(spec_format);
    Assignment assignment;
    assignment.name = name;
    assignment.title = root.at("title").text();
    if (assignment.title.empty()) root.at("title").fail("the title is empty");
    const Sizes largest = read_arguments(root.at("arguments"), assignment);
    read_cases(root.at("cases"), assignment, largest);
    assignment.work = read_work(root.at("work"), largest);
    if (const auto table = root.find("tolerance")) assignment.tolerance = read_tolerance(*table);
    if (const auto table = root.find("points")) assignment.points = read_points(*table, assignment.cases);
    if (const auto table = root.find("limits")) assignment.limits = read_limits(*table);
    if (const auto list = root.find("allow")) assignment.allowed_libraries = read_allowed_libraries(*list);
    if (const auto list = root.find("require")) assignment.required_techniques = read_techniques(*list);
    if (const auto list = root.find("ladder")) assignment.ladder = read_ladder(*list);
    if (const auto table = root.find("libwb")) assignment.libwb = read_libwb_layout(*table, assignment, largest);
    if (const auto flag = root.find("host_sums")) assignment.host_sums = read_host_sums(*flag, assignment);
    read_source_keys(root, file, assignment);
    return assignment;
}

}  // namespace kgrade
