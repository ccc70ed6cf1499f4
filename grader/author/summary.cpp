#include "author/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Statistics {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    double mean = 0;
    double squares = 0;  ///< Of the distances from the mean.
    std::uint64_t finite = 0;
    std::uint64_t zeros = 0;
};

Statistics statistics_of(const Array& array, std::uint64_t count) {
    Statistics all;
    for (std::uint64_t i = 0; i < count; ++i) {
        const double value = array.at(i);
        if (!std::isfinite(value)) continue;
        all.least = std::min(all.least, value);
        all.most = std::max(all.most, value);
        all.zeros += value == 0 ? 1 : 0;
        const double step = value - all.mean;
        all.mean += step / static_cast<double>(++all.finite);
        all.squares += step * (value - all.mean);
    }
    return all;
}

std::string statistics_text(const Array& array, std::uint64_t count) {
    const Statistics all = statistics_of(array, count);
    if (all.finite == 0) return "no finite value";
    return fmt::format("min {:.6g}, max {:.6g}, mean {:.6g}, deviation {:.6g}, {}{}", all.least, all.most, all.mean,
                       std::sqrt(all.squares / static_cast<double>(all.finite)), counted(all.zeros, "zero"),
                       all.finite == count ? "" : fmt::format(", {} not finite", count - all.finite));
}

void put_values(Page& page, const Array& array) {
    constexpr std::uint64_t most_values = 100;
    if (array.count() > most_values) return;
    std::vector<std::string> values;
    std::size_t width = 0;
    for (const double value : array.values()) {
        values.push_back(array.type == ElementType::int32 ? fmt::format("{}", value) : fmt::format("{:.6g}", value));
        width = std::max(width, values.back().size() + 2);
    }
    const std::size_t fitting = (page_width - 2) / width;
    const std::size_t per_line = array.shape.size() < 2 ? fitting : array.shape.back();
    if (per_line > fitting) return;
    const std::size_t plane = array.shape.size() < 3 ? values.size() : per_line * array.shape[array.shape.size() - 2];
    for (std::size_t i = 0; i < values.size(); ++i) {
        page.put(fmt::format("{:>{}}", values[i], width + (i % per_line == 0 ? 2 : 0)));
        if ((i + 1) % per_line == 0 || i + 1 == values.size()) page.end_line();
        if ((i + 1) % plane == 0) page.gap();
    }
}

void put_argument(Page& page, const Argument& argument, const Dataset& dataset) {
    page.gap().put(argument.name, Ink::bold);
    page.line(fmt::format(": {}, {}, {}", argument.has_values() ? "input" : "expected", spec_name(argument.type),
                          describe(argument.shape_at(dataset.sizes))));
    const Arrays& arrays = argument.has_values() ? dataset.inputs : dataset.expected;
    const auto held = arrays.find(argument.name);
    const auto sampled = dataset.samples.find(argument.name);
    if (held != arrays.end() && (!held->second.bytes.empty() || held->second.count() == 1)) {
        if (held->second.count() > 1) page.paragraph(statistics_text(held->second, held->second.count()), 2);
        put_values(page, held->second);
    } else if (held != arrays.end()) {
        const Array& array = held->second;
        const std::uint64_t count = std::min<std::uint64_t>(array.count(), 1'000'000);
        page.paragraph(fmt::format("a recipe for values from {} to {}. The first {}:", array.recipe->low,
                                   array.recipe->high, count),
                       2);
        page.paragraph(statistics_text(array, count), 2);
    } else if (sampled != dataset.samples.end()) {
        const std::vector<double>& values = sampled->second.values;
        page.paragraph(counted(values.size(), "sampled element") + ":", 2);
        page.paragraph(statistics_text(Array::from_values(ElementType::float64, {}, values), values.size()), 2);
    } else {
        page.paragraph("not stored; the oracle gives it", 2);
    }
}

}  // namespace

std::string dataset_summary(const std::string& file, const Assignment& assignment, const Dataset& dataset,
                            bool colour) {
    Page page(colour);
    page.paragraph(fmt::format("{}: {} at {}", file, assignment.name, assignment.describe(dataset.sizes)), 0,
                   Ink::bold);
    for (const Argument& argument : assignment.arguments) {
        if (argument.kind != ArgumentKind::size) put_argument(page, argument, dataset);
    }
    page.gap().line("Provenance", Ink::bold);
    for (const auto& [name, value] : dataset.provenance) page.paragraph(name + ": " + value, 2);
    if (dataset.provenance.empty()) page.paragraph("none recorded", 2);
    return page.text();
}

}  // namespace kgrade
