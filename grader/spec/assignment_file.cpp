#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <climits>

#include "spec/assignment.hpp"
#include "spec/settings.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr int spec_format = 1;

/// Names end up in generated C++ and in file names.
template <class Named>
std::string read_name(const Setting& entry, const std::vector<Named>& earlier) {
    const Setting setting = entry.at("name");
    std::string name = setting.text();
    const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (name.empty() || !std::all_of(name.begin(), name.end(), allowed) || (name[0] >= '0' && name[0] <= '9')) {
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

void read_values(const Setting& entry, Argument& argument) {
    const bool whole = argument.type == ElementType::int32;
    if (whole) {
        argument.low = -9;
        argument.high = 9;
    }
    const auto values = entry.find("values");
    if (!values) return;
    const std::vector<Setting> ends = values->items();
    if (ends.size() != 2) values->fail("'values' is the lowest and the highest value, as in [-1, 1]");
    const auto read = [&](const Setting& end) {
        return whole ? static_cast<double>(end.integer(INT_MIN, INT_MAX)) : end.number(-1e30, 1e30);
    };
    argument.low = read(ends[0]);
    argument.high = read(ends[1]);
    if (argument.low > argument.high) values->fail("the lowest value comes first");
}

Argument read_argument(const Setting& entry, const std::vector<Argument>& earlier) {
    entry.allow_only({"name", "kind", "type", "shape", "memory", "values", "max"});
    Argument argument;
    argument.name = read_name(entry, earlier);
    argument.kind = static_cast<ArgumentKind>(entry.at("kind").choice({"input", "output", "size", "scalar"}));
    switch (argument.kind) {
        case ArgumentKind::input: entry.allow_only({"name", "kind", "type", "shape", "memory", "values"}); break;
        case ArgumentKind::output: entry.allow_only({"name", "kind", "type", "shape"}); break;
        case ArgumentKind::scalar: entry.allow_only({"name", "kind", "type", "values"}); break;
        case ArgumentKind::size:
            entry.allow_only({"name", "kind", "max"});
            argument.type = ElementType::int32;
            argument.max = entry.at("max").integer(1, INT_MAX);
            return argument;
    }
    if (const auto type = entry.find("type")) {
        argument.type = static_cast<ElementType>(type->choice({"float32", "float64", "int32"}));
    }
    if (const auto memory = entry.find("memory")) argument.on_host = memory->choice({"device", "host"}) == 1;
    read_values(entry, argument);
    return argument;
}

/// Returns each size's largest value.
Sizes read_arguments(const Setting& list, Assignment& assignment) {
    const std::vector<Setting> entries = list.items();
    for (const Setting& entry : entries) assignment.arguments.push_back(read_argument(entry, assignment.arguments));
    Sizes largest;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) largest[size->name] = size->max;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        Argument& argument = assignment.arguments[i];
        if (argument.kind != ArgumentKind::input && argument.kind != ArgumentKind::output) continue;
        const Setting shape = entries[i].at("shape");
        for (const Setting& extent : shape.items()) argument.shape.push_back(read_expression(extent, largest));
        if (argument.shape.empty()) shape.fail("a shape needs at least one extent; use [1] for a single value");
    }
    if (assignment.of_kind(ArgumentKind::output).empty()) list.fail("no argument has kind = \"output\"");
    return largest;
}

Case read_case(const Setting& entry, const Assignment& assignment, const Sizes& largest) {
    entry.allow_only({"name", "sizes", "scale", "whole", "hidden", "weight"});
    Case one;
    one.name = read_name(entry, assignment.cases);
    const Setting sizes = entry.at("sizes");
    std::vector<std::string> names;
    for (const auto& size : largest) names.push_back(size.first);
    sizes.allow_only(names);
    for (const auto& [name, most] : largest) one.sizes[name] = sizes.at(name).integer(1, most);
    try {
        for (const Argument& argument : assignment.arguments) static_cast<void>(argument.shape_at(one.sizes));
    } catch (const InputError& error) {
        sizes.fail(error.what());
    }
    if (const auto scale = entry.find("scale"))
        one.scale = static_cast<Scale>(scale->choice({"small", "large", "timed"}));
    if (const auto whole = entry.find("whole")) one.whole = whole->flag();
    if (const auto hidden = entry.find("hidden")) one.hidden = hidden->flag();
    if (const auto weight = entry.find("weight")) one.weight = weight->number(0, 1e6);
    return one;
}

Tolerance read_tolerance(const Setting& table) {
    table.allow_only({"rule", "units", "absolute", "relative"});
    Tolerance tolerance;
    tolerance.rule = static_cast<Rule>(table.at("rule").choice({"rounding", "exact", "absolute_relative"}));
    if (tolerance.rule == Rule::exact) table.allow_only({"rule"});
    if (tolerance.rule == Rule::rounding) table.allow_only({"rule", "units"});
    if (tolerance.rule == Rule::absolute_relative) table.allow_only({"rule", "absolute", "relative"});
    if (const auto units = table.find("units")) tolerance.units = units->number(0, 1e9);
    if (const auto absolute = table.find("absolute")) tolerance.absolute = absolute->number(0, 1e30);
    if (const auto relative = table.find("relative")) tolerance.relative = relative->number(0, 1e3);
    return tolerance;
}

Points read_points(const Setting& table, const std::vector<Case>& cases) {
    table.allow_only({"correctness", "speed", "curve"});
    Points points;
    points.correctness = table.at("correctness").number(0, 1e6);
    if (const auto speed = table.find("speed")) points.speed = speed->number(0, 1e6);
    if (points.speed == 0) return points;
    if (std::none_of(cases.begin(), cases.end(),
                     [](const Case& one) { return one.scale == Scale::timed && !one.hidden; })) {
        table.at("speed").fail("speed points need a public case with scale = \"timed\"");
    }
    const Setting curve = table.at("curve");
    for (const Setting& entry : curve.items()) {
        const std::vector<Setting> pair = entry.items();
        if (pair.size() != 2) entry.fail("a point of the curve is [ratio to the reference, share of the points]");
        const CurvePoint point{pair[0].number(0, 100), pair[1].number(0, 1)};
        if (!points.curve.empty() &&
            (point.ratio <= points.curve.back().ratio || point.share < points.curve.back().share)) {
            entry.fail("along the curve the ratios must rise, and the shares may not fall");
        }
        points.curve.push_back(point);
    }
    if (points.curve.empty()) curve.fail("the curve needs a point, as in [[0.8, 1.0]]");
    return points;
}

Work read_work(const Setting& table, const Sizes& largest) {
    table.allow_only({"flops", "bytes", "rate"});
    Work work{read_expression(table.at("flops"), largest), read_expression(table.at("bytes"), largest)};
    if (const auto rate = table.find("rate")) work.rate = rate->choice<Rate>();
    return work;
}

RunLimits read_limits(const Setting& table) {
    table.allow_only({"seconds", "timed_seconds", "device_memory_mb", "host_compute_bytes"});
    RunLimits limits;
    if (const auto value = table.find("seconds")) limits.seconds = value->number(0.1, 3600);
    if (const auto value = table.find("timed_seconds")) limits.timed_seconds = value->number(0.1, 3600);
    if (const auto value = table.find("device_memory_mb")) limits.device_memory_mb = value->integer(0, 1 << 20);
    if (const auto value = table.find("host_compute_bytes")) limits.host_compute_bytes = value->integer(0, INT64_MAX);
    return limits;
}

std::vector<std::string> read_choices(const Setting& list, const std::vector<std::string>& choices) {
    std::vector<std::string> chosen;
    for (const Setting& entry : list.items()) {
        const std::string& word = choices[entry.choice(choices)];
        if (std::find(chosen.begin(), chosen.end(), word) == chosen.end()) chosen.push_back(word);
    }
    return chosen;
}

}  // namespace

Assignment parse_assignment(const std::string& name, std::string_view text, const std::filesystem::path& file) {
    const Setting root = Setting::parse(text, file);
    if (root.find("format")) root.require_format(spec_format);
    root.allow_only({"format", "title", "arguments", "cases", "tolerance", "points", "ladder", "work", "limits",
                     "allow", "require"});
    root.require_format(spec_format);
    Assignment assignment;
    assignment.name = name;
    assignment.title = root.at("title").text();
    if (assignment.title.empty()) root.at("title").fail("the title is empty");
    const Sizes largest = read_arguments(root.at("arguments"), assignment);
    const Setting cases = root.at("cases");
    for (const Setting& entry : cases.items()) assignment.cases.push_back(read_case(entry, assignment, largest));
    if (std::none_of(assignment.cases.begin(), assignment.cases.end(),
                     [](const Case& one) { return one.scale == Scale::small && !one.hidden && one.weight > 0; })) {
        cases.fail(
            "at least one case must be small, public and of some weight, so that students with no GPU can check");
    }
    assignment.work = read_work(root.at("work"), largest);
    if (const auto table = root.find("tolerance")) assignment.tolerance = read_tolerance(*table);
    if (const auto table = root.find("points")) assignment.points = read_points(*table, assignment.cases);
    if (const auto table = root.find("limits")) assignment.limits = read_limits(*table);
    if (const auto list = root.find("allow")) assignment.allowed_libraries = read_choices(*list, {"thrust", "cub"});
    if (const auto list = root.find("require")) {
        for (const Setting& item : list->items()) assignment.required_techniques.push_back(item.choice<Technique>());
    }
    if (const auto list = root.find("ladder")) {
        for (const Setting& entry : list->items()) {
            entry.allow_only({"example", "ratio", "idea"});
            assignment.ladder.push_back(
                {entry.at("example").text(), entry.at("ratio").number(0, 100), entry.at("idea").text()});
        }
    }
    return assignment;
}

}  // namespace kgrade
