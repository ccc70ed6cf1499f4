#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "spec/assignment.hpp"
#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr int spec_format = 1;

// Bounds that only a slip of the keyboard passes.
constexpr double largest_value = 1e30;
constexpr double most_points = 1e6;
constexpr double largest_weight = 1e6;
constexpr double largest_ratio = 100;
constexpr double most_units = 1e9;
constexpr double largest_relative_error = 1e3;
constexpr double least_seconds = 0.1;
constexpr double most_seconds = 3600;
constexpr std::int64_t most_device_memory_mb = 1 << 20;

bool is_valid_name(std::string_view name) {
    if (name.empty() || is_decimal_digit(name.front())) return false;
    return std::all_of(name.begin(), name.end(), is_identifier_letter);
}

/// Names end up in generated C++ and in file names.
template <class Named>
std::string read_name(const Setting& entry, const std::vector<Named>& earlier) {
    const Setting setting = entry.at("name");
    std::string name = setting.text();
    if (!is_valid_name(name)) {
        setting.fail("a name is made of letters, digits and '_', and does not start with a digit");
    }
    for (const Named& other : earlier) {
        if (other.name == name) setting.fail(fmt::format("the name '{}' is used twice", name));
    }
    return name;
}

std::string read_expression(const Setting& setting, const Sizes& largest) {
    std::string expression = setting.expression();
    try {
        evaluate(expression, largest);
    } catch (const InputError& error) {
        setting.fail(error.what());
    }
    return expression;
}

double read_range_end(const Setting& end, ElementType type) {
    const ElementTraits& traits = traits_of(type);
    if (!traits.is_integer) {
        const double largest = std::min(traits.highest, largest_value);
        return end.number(-largest, largest);
    }
    const auto lowest = static_cast<std::int64_t>(traits.lowest);
    const auto highest = static_cast<std::int64_t>(traits.highest);
    return static_cast<double>(end.integer(lowest, highest));
}

ElementType read_element_type(const Setting& setting) {
    std::vector<std::string> names;
    for (const ElementTraits& traits : element_types) names.emplace_back(traits.spec_name);
    return element_types[setting.choice(names)].type;
}

void read_value_range(const Setting& entry, Argument& argument) {
    const ElementTraits& traits = traits_of(argument.type);
    if (traits.is_integer) {
        constexpr double largest_digit = 9;
        argument.low = std::max(-largest_digit, traits.lowest);
        argument.high = largest_digit;
    }
    const auto values = entry.find("values");
    if (!values) return;
    const std::vector<Setting> ends = values->items();
    if (ends.size() != 2) values->fail("'values' is the lowest and the highest value, as in [-1, 1]");
    argument.low = read_range_end(ends[0], argument.type);
    argument.high = read_range_end(ends[1], argument.type);
    if (argument.low > argument.high) values->fail("the lowest value comes first");
}

std::vector<std::string> keys_of(ArgumentKind kind) {
    switch (kind) {
        case ArgumentKind::input: return {"name", "kind", "type", "shape", "memory", "values"};
        case ArgumentKind::output: return {"name", "kind", "type", "shape"};
        case ArgumentKind::scalar: return {"name", "kind", "type", "values"};
        case ArgumentKind::size: break;
    }
    return {"name", "kind", "max"};
}

/// All but its shape, which may use sizes that are declared later.
Argument read_argument(const Setting& entry, const std::vector<Argument>& earlier) {
    entry.allow_only({"name", "kind", "type", "shape", "memory", "values", "max"});
    Argument argument;
    argument.name = read_name(entry, earlier);
    argument.kind = entry.at("kind").choice<ArgumentKind>();
    entry.allow_only(keys_of(argument.kind));
    if (argument.kind == ArgumentKind::size) {
        argument.type = size_element_type;
        argument.max = entry.at("max").integer(1, INT_MAX);
        return argument;
    }
    if (const auto type = entry.find("type")) argument.type = read_element_type(*type);
    if (const auto memory = entry.find("memory")) argument.on_host = memory->word_among({"device", "host"}) == "host";
    read_value_range(entry, argument);
    return argument;
}

std::vector<std::string> read_shape(const Setting& list, const Sizes& largest) {
    std::vector<std::string> extents;
    for (const Setting& extent : list.items()) extents.push_back(read_expression(extent, largest));
    if (extents.empty()) list.fail("a shape needs at least one extent; use [1] for a single value");
    return extents;
}

/// Returns each size's largest value.
Sizes read_arguments(const Setting& list, Assignment& assignment) {
    const std::vector<Setting> entries = list.items();
    for (const Setting& entry : entries) assignment.arguments.push_back(read_argument(entry, assignment.arguments));
    Sizes largest;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) largest[size->name] = size->max;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        Argument& argument = assignment.arguments[i];
        if (argument.is_array()) argument.shape = read_shape(entries[i].at("shape"), largest);
    }
    if (assignment.of_kind(ArgumentKind::output).empty()) list.fail("no argument has kind = \"output\"");
    return largest;
}

Sizes read_sizes(const Setting& table, const Assignment& assignment, const Sizes& largest) {
    table.allow_only(size_names(largest));
    Sizes sizes;
    for (const auto& [name, most] : largest) sizes[name] = table.at(name).integer(1, most);
    try {
        for (const Argument& argument : assignment.arguments) static_cast<void>(argument.shape_at(sizes));
    } catch (const InputError& error) {
        table.fail(error.what());
    }
    return sizes;
}

Case read_case(const Setting& entry, const Assignment& assignment, const Sizes& largest) {
    entry.allow_only({"name", "sizes", "scale", "whole", "hidden", "weight"});
    Case one;
    one.name = read_name(entry, assignment.cases);
    one.sizes = read_sizes(entry.at("sizes"), assignment, largest);
    if (const auto scale = entry.find("scale")) one.scale = scale->choice<Scale>();
    if (const auto whole = entry.find("whole")) one.whole = whole->flag();
    if (const auto hidden = entry.find("hidden")) one.hidden = hidden->flag();
    if (const auto weight = entry.find("weight")) one.weight = weight->number(0, largest_weight);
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

Tolerance read_tolerance(const Setting& table) {
    table.allow_only({"rule", "units", "absolute", "relative"});
    Tolerance tolerance;
    tolerance.rule = table.at("rule").choice<Rule>();
    if (tolerance.rule == Rule::exact) table.allow_only({"rule"});
    if (tolerance.rule == Rule::rounding) table.allow_only({"rule", "units"});
    if (tolerance.rule == Rule::absolute_relative) table.allow_only({"rule", "absolute", "relative"});
    if (const auto units = table.find("units")) tolerance.units = units->number(0, most_units);
    if (const auto absolute = table.find("absolute")) tolerance.absolute = absolute->number(0, largest_value);
    if (const auto relative = table.find("relative")) tolerance.relative = relative->number(0, largest_relative_error);
    return tolerance;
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

std::vector<Rung> read_ladder(const Setting& list) {
    std::vector<Rung> ladder;
    for (const Setting& entry : list.items()) {
        entry.allow_only({"example", "ratio", "idea"});
        ladder.push_back({.example = entry.at("example").text(),
                          .ratio = entry.at("ratio").number(0, largest_ratio),
                          .idea = entry.at("idea").text()});
    }
    return ladder;
}

}  // namespace

Assignment parse_assignment(const std::string& name, std::string_view text, const std::filesystem::path& file) {
    const Setting root = Setting::parse(text, file);
    // A newer format explains an unknown key, and a misspelt key explains a missing format.
    if (root.find("format")) root.require_format(spec_format);
    root.allow_only({"format", "title", "arguments", "cases", "tolerance", "points", "ladder", "work", "limits",
                     "allow", "require"});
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
    return assignment;
}

}  // namespace kgrade
