#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "spec/spec_reading.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

ElementType read_element_type(const Setting& setting) {
    std::vector<std::string> names;
    for (const ElementTraits& traits : element_types) names.emplace_back(traits.spec_name);
    return element_types[setting.choice(names)].type;
}

std::vector<std::string> keys_of(ArgumentKind kind) {
    switch (kind) {
        case ArgumentKind::input: return {"name", "kind", "type", "shape", "memory", "values", "image"};
        case ArgumentKind::output:
            return {"name", "kind", "type", "shape", "memory", "image", "tolerance", "count", "order", "region"};
        case ArgumentKind::inout:
            return {"name",  "kind",      "type",  "shape", "memory", "values",
                    "image", "tolerance", "count", "order", "region"};
        case ArgumentKind::scalar: return {"name", "kind", "type", "values"};
        case ArgumentKind::size: break;
    }
    return {"name", "kind", "max", "multiple_of"};
}

/// What does not depend on the other arguments.
Argument read_declaration(const Setting& entry, const std::vector<Argument>& earlier) {
    entry.allow_only({"name", "kind", "type", "shape", "memory", "values", "max", "multiple_of", "image", "tolerance",
                      "count", "order", "region"});
    Argument argument;
    argument.name = read_identifier(entry.at("name"));
    if (std::ranges::find(earlier, argument.name, &Argument::name) != earlier.end()) {
        entry.at("name").fail(fmt::format("the name '{}' is used twice", argument.name));
    }
    argument.kind = entry.at("kind").choice<ArgumentKind>();
    entry.allow_only(keys_of(argument.kind));
    if (argument.kind == ArgumentKind::size) {
        argument.type = size_element_type;
        argument.max = entry.at("max").integer(1, INT_MAX);
        if (const auto step = entry.find("multiple_of")) argument.multiple_of = step->integer(1, argument.max);
        if (argument.max % argument.multiple_of != 0) {
            entry.at("max").fail(fmt::format("'max' must be a multiple of {} too", argument.multiple_of));
        }
        return argument;
    }
    if (const auto type = entry.find("type")) argument.type = read_element_type(*type);
    if (const auto memory = entry.find("memory")) argument.on_host = memory->word_among({"device", "host"}) == "host";
    if (const auto image = entry.find("image")) argument.image = image->flag();
    if (const auto order = entry.find("order")) argument.any_order = order->word_among({"fixed", "any"}) == "any";
    if (const auto tolerance = entry.find("tolerance")) argument.tolerance = read_tolerance(*tolerance);
    return argument;
}

ValueRange default_range(const Argument& argument) {
    constexpr double largest_digit = 9;
    const ElementTraits& traits = traits_of(argument.type);
    if (!traits.is_integer) return {.low = argument.image ? 0.0 : -1.0, .high = 1};
    if (traits.size == 1) return {.low = lowest_of(argument.type), .high = highest_of(argument.type)};
    return {.low = std::max<Number>(-largest_digit, lowest_of(argument.type)), .high = largest_digit};
}

void note_expressions(const Setting& values, Argument& argument) {
    const std::vector<Setting> ends = values.is_list() ? values.items() : std::vector{values};
    const auto is_expression = [](const Setting& end) { return end.is_text() && !quoted_whole_number(end); };
    if (is_expression(ends.front())) argument.low_expression = ends.front().text();
    if (is_expression(ends.back())) argument.high_expression = ends.back().text();
}

void read_values(const Setting& entry, Argument& argument, const Sizes& largest) {
    ValueRange range = default_range(argument);
    if (const auto values = entry.find("values")) {
        range = read_value_range(*values, argument.type, largest);
        if (!is_whole_range(*values)) note_expressions(*values, argument);
    }
    argument.low = range.low;
    argument.high = range.high;
}

void read_shape(const Setting& list, Argument& argument, const Sizes& largest) {
    for (const Setting& extent : list.items()) argument.shape.push_back(read_expression(extent, largest));
    if (argument.shape.empty()) list.fail("a shape needs at least one extent; use [1] for a single value");
}

void require_image(const Setting& setting, const Argument& argument, const Sizes& largest) {
    const ElementTraits& traits = traits_of(argument.type);
    if (traits.is_integer && traits.size != 1) {
        setting.fail("an image is of uint8, from 0 to 255, or of a floating type, from 0 to 1");
    }
    if (argument.shape.size() == 2) return;
    const std::int64_t channels = argument.shape.size() == 3 ? evaluate(argument.shape[2], largest) : 0;
    if (channels == 1 || channels == 3 || channels == 4) return;
    setting.fail("an image's shape is [height, width], or [height, width, channels] with 1, 3 or 4 channels");
}

void read_region(const Setting& list, Argument& argument, const Sizes& largest) {
    const std::vector<Setting> axes = list.items();
    if (axes.size() != argument.shape.size() || !std::ranges::all_of(axes, &Setting::is_list)) {
        list.fail(
            fmt::format("'region' needs one [first, last] for each axis of {}, which has {}, as in "
                        "[[1, \"n - 1\"]] for one",
                        argument.name, argument.shape.size()));
    }
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const std::vector<Setting> ends = axes[axis].items();
        if (ends.size() != 2) axes[axis].fail("this is [first, last], where `last` is the first index left out");
        Stretch stretch{.first = read_expression(ends[0], largest), .last = read_expression(ends[1], largest)};
        const std::int64_t first = evaluate(stretch.first, largest);
        const std::int64_t last = evaluate(stretch.last, largest);
        const std::int64_t extent = evaluate(argument.shape[axis], largest);
        if (first < 0 || first >= last || last > extent) {
            axes[axis].fail(fmt::format("at the largest sizes this is [{}, {}], which is no part of an extent of {}",
                                        first, last, extent));
        }
        argument.region.push_back(std::move(stretch));
    }
    if (argument.any_order) list.fail("an output whose order is \"any\" has no fixed region; use 'count'");
}

bool can_be_count(const Argument& output) {
    const auto is_one = [](const std::string& extent) { return trim(extent) == "1"; };
    return traits_of(output.type).is_integer && std::ranges::all_of(output.shape, is_one);
}

std::string read_count(const Setting& setting, const Argument& counted, const Assignment& assignment) {
    if (!setting.is_text()) setting.fail("'count' is the name of an output; for a fixed number of rows, use 'region'");
    std::vector<std::string> counts;
    for (const Argument* output : assignment.outputs()) {
        if (output != &counted && can_be_count(*output)) counts.push_back(output->name);
    }
    if (counts.empty()) setting.fail("'count' names another output, of an integer type and with shape = [1]");
    return setting.word_among(counts);
}

}  // namespace

Sizes read_arguments(const Setting& list, Assignment& assignment) {
    const std::vector<Setting> entries = list.items();
    std::vector<Argument>& arguments = assignment.arguments;
    for (const Setting& entry : entries) arguments.push_back(read_declaration(entry, arguments));
    Sizes largest;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) largest[size->name] = size->max;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (arguments[i].kind == ArgumentKind::size) continue;
        read_values(entries[i], arguments[i], largest);
        if (arguments[i].is_array()) read_shape(entries[i].at("shape"), arguments[i], largest);
        if (arguments[i].image) require_image(entries[i].at("image"), arguments[i], largest);
        if (const auto region = entries[i].find("region")) read_region(*region, arguments[i], largest);
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto count = entries[i].find("count");
        if (count) arguments[i].counted_by = read_count(*count, arguments[i], assignment);
    }
    if (assignment.outputs().empty()) list.fail(R"(no argument has kind = "output" or "inout")");
    if (assignment.has_host_output() && !std::ranges::all_of(assignment.outputs(), &Argument::on_host)) {
        list.fail(R"(if one output has memory = "host", all must have it)");
    }
    return largest;
}

}  // namespace kgrade
