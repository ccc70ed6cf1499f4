#include "author/datasets/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "author/text_files/layout.hpp"
#include "problem/provenance.hpp"
#include "report/table.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t summary_indent = 2;

/// Of the finite values, in one pass, by Welford's method.
struct ValueStatistics {
    std::uint64_t count = 0;
    std::uint64_t zeros = 0;
    Number least = HUGE_VAL;
    Number most = -HUGE_VAL;
    Number mean = 0;
    Number squared_distances = 0;  ///< From the mean, summed.

    void add(Number value) {
        if (!std::isfinite(value)) return;
        ++count;
        if (value == 0) ++zeros;
        least = std::min(least, value);
        most = std::max(most, value);
        const Number from_old_mean = value - mean;
        mean += from_old_mean / count;
        squared_distances += from_old_mean * (value - mean);
    }

    [[nodiscard]] Number deviation() const { return std::sqrt(squared_distances / count); }
};

std::string short_value_text(Number value) {
    constexpr int digits = 6;
    return shown_number(value, digits);
}

/// Of the array's first `count` values.
void put_statistics(Page& page, const Array& array, std::uint64_t count) {
    ValueStatistics finite;
    for (std::uint64_t i = 0; i < count; ++i) finite.add(array.at(i));
    if (finite.count == 0) {
        page.paragraph("no finite value", summary_indent);
        return;
    }
    std::string text =
        fmt::format("min {}, max {}, mean {:.6g}, deviation {:.6g}, {}", short_value_text(finite.least),
                    short_value_text(finite.most), finite.mean, finite.deviation(), counted(finite.zeros, "zero"));
    if (finite.count < count) text += fmt::format(", {} not finite", count - finite.count);
    page.paragraph(text, summary_indent);
}

/// A vector is wrapped, a matrix has a line for each row, and a volume has a gap after each plane. An array that is too
/// large or too wide is left out.
void put_values(Page& page, const Array& array) {
    constexpr std::uint64_t most_values = 100;
    constexpr std::size_t column_gap = 2;
    if (array.count() > most_values) return;

    std::vector<TableCell> cells;
    std::size_t widest = 0;
    for (const Number value : array.numbers()) {
        cells.emplace_back(short_value_text(value));
        widest = std::max(widest, cells.back().text.size());
    }
    const std::size_t rank = array.shape.size();
    const std::size_t columns_that_fit = (page_width - summary_indent) / (widest + column_gap);
    const std::size_t columns = rank >= 2 ? array.shape.back() : columns_that_fit;
    if (columns > columns_that_fit) return;

    Table table(std::vector(columns, Column{.least_width = widest}));
    std::size_t rows = 0;
    for (std::size_t first = 0; first < cells.size(); first += columns) {
        const std::size_t end = std::min(first + columns, cells.size());
        table.add_row({cells.data() + first, cells.data() + end});
        ++rows;
    }
    const std::size_t rows_per_plane = rank >= 3 ? array.shape[rank - 2] : rows;
    for (std::size_t row = 0; row < rows; ++row) {
        table.put_row_on(page, row, summary_indent + column_gap);
        if ((row + 1) % rows_per_plane == 0) page.gap();
    }
}

void put_recipe(Page& page, const Array& array) {
    constexpr std::uint64_t most_made = 1'000'000;
    const std::uint64_t count = std::min(array.count(), most_made);
    const ElementType bounds_type = traits_of(array.type).is_integer ? array.type : widest_element_type;
    page.paragraph(
        fmt::format("a recipe for values from {} to {}. The first {}:", number_text(low_of(*array.recipe), bounds_type),
                    number_text(high_of(*array.recipe), bounds_type), count),
        summary_indent);
    put_statistics(page, array, count);
}

void put_array(Page& page, const Array& array) {
    if (array.count() == 0) {
        page.paragraph("no elements", summary_indent);
    } else if (array.count() == 1) {
        put_values(page, array);
    } else if (array.is_recipe_only()) {
        put_recipe(page, array);
    } else {
        put_statistics(page, array, array.count());
        put_values(page, array);
    }
}

void put_samples(Page& page, const OutputSample& samples) {
    const std::size_t count = samples.values.size();
    page.paragraph(counted(count, "sampled element") + ":", summary_indent);
    put_statistics(page, Array::holding({}, samples.values), count);
}

void put_argument(Page& page, const FileRole& role, const Dataset& dataset) {
    const Argument& argument = *role.argument;
    const std::string& name = argument.name;
    page.gap().put(name, Ink::bold);
    page.line(fmt::format(": {}, {}, {}", role.is_expected ? "expected" : "input", traits_of(argument.type).spec_name,
                          describe(argument.shape_at(dataset.sizes))));

    if (!role.is_expected) {
        const Array& input = dataset.inputs.at(name);
        // The recipe is only what a generator starts from.
        if (input.is_recipe_only() && dataset.provenance.contains(provenance::inputs_from)) {
            page.paragraph("not stored; generator.cpp makes it", summary_indent);
        } else {
            put_array(page, input);
        }
    } else if (dataset.expected.contains(name)) {
        put_array(page, dataset.expected.at(name));
    } else if (dataset.samples.contains(name)) {
        put_samples(page, dataset.samples.at(name));
    } else {
        page.paragraph("not stored; the oracle gives it", summary_indent);
    }
}

}  // namespace

void put_dataset_summary(Page& page, const std::string& file, const Assignment& assignment, const Dataset& dataset) {
    const std::string title = fmt::format("{}: {} at {}", file, assignment.name, assignment.describe(dataset.sizes));
    page.paragraph(title, 0, Ink::bold);
    for (const FileRole& role : roles_in_file_order(assignment)) put_argument(page, role, dataset);
    page.gap().line("Provenance", Ink::bold);
    for (const auto& [name, value] : dataset.provenance) page.paragraph(name + ": " + value, summary_indent);
    if (dataset.provenance.empty()) page.paragraph("none recorded", summary_indent);
}

}  // namespace kgrade
