#include <fmt/core.h>

#include "system/csv.hpp"
#include "system/text.hpp"
#include "tuning/counts.hpp"
#include "tuning/sweep_report.hpp"
#include "tuning/sweep_words.hpp"

namespace kgrade {
namespace {

constexpr const char* sweep_csv_format = "1";

/// One row, with the name of each of its columns.
struct NamedCells {
    std::vector<std::string> names;
    std::vector<std::string> values;

    void add(std::string name, std::string value) {
        names.push_back(std::move(name));
        values.push_back(std::move(value));
    }
};

std::string csv_number(std::optional<double> value) {
    if (!value) return {};
    return fmt::format("{:.6g}", *value);
}

void add_macros(NamedCells& row, const std::vector<Macro>& macros) {
    for (const Macro& macro : macros) {
        // A negative number starts as a formula does, and must stay a number.
        const bool is_number = parse_decimal(macro.value).has_value();
        row.add(macro.name, is_number ? macro.value : inert_cell(macro.value));
    }
}

void add_launch(NamedCells& row, const std::vector<KernelProfile>& kernels) {
    const bool launched = !kernels.empty();
    const auto add = [&](const char* name, const std::string& value) { row.add(name, launched ? value : ""); };
    const KernelProfile largest = launched ? kernels.front() : KernelProfile{};
    add("kernel", inert_cell(readable_symbol(largest.kernel)));
    add("grid", short_extents(largest.grid));
    add("block", short_extents(largest.block));
    add("registers", std::to_string(largest.registers));
    add("shared_bytes", std::to_string(largest.shared_bytes));
    add("spill_bytes", std::to_string(largest.spill_bytes));
    add("occupancy", csv_number(largest.occupancy));
}

void add_time(NamedCells& row, const SweptShape& shape, const std::optional<Timing>& timing) {
    const auto over_time = [&](double amount) -> std::string {
        if (!timing || amount <= 0) return {};
        return csv_number(amount / timing->milliseconds);
    };
    row.add("milliseconds", timing ? csv_number(timing->milliseconds) : "");
    row.add("spread", timing ? csv_number(timing->spread) : "");
    // Millions in a millisecond are billions in a second.
    row.add("gb_per_s", over_time(shape.bytes / 1e6));
    row.add("gflop_per_s", over_time(shape.flops / 1e6));
    row.add("vs_cpu", over_time(shape.serial_milliseconds));
    row.add("vs_library", over_time(shape.library_milliseconds));
    const bool has_reference = timing && timing->ratio > 0;
    row.add("vs_reference", has_reference ? csv_number(timing->ratio) : "");
}

void add_counts(NamedCells& row, const CountRatios& counts) {
    row.add("sectors_per_request", csv_number(counts.sectors_per_request));
    row.add("sector_use", csv_number(counts.sector_use));
    row.add("line_use", csv_number(counts.line_use));
    row.add("conflicts_per_request", csv_number(counts.conflicts_per_request));
    row.add("active_lanes", csv_number(counts.active_lanes));
}

void add_estimate(NamedCells& row, const std::string& card, const std::optional<CaseEstimate>& estimate) {
    row.add("estimated_for", estimate ? inert_cell(card) : "");
    row.add("estimated_milliseconds", estimate ? csv_number(estimate->milliseconds) : "");
    row.add("estimated_limit", estimate ? std::string(name_of(estimate->limit)) : "");
}

NamedCells csv_row(const Sweep& sweep, std::size_t shape, const Variant& variant) {
    const Measurement& measured = variant.measurements.at(shape);
    NamedCells row;
    row.add("file", inert_cell(variant.file));
    add_macros(row, variant.macros);
    row.add("sizes", sweep.shapes[shape].sizes);
    row.add("status", std::string(name_of(variant.status)));
    row.add("best", &variant == sweep.best(shape) ? "1" : "0");
    add_launch(row, measured.kernels);
    add_time(row, sweep.shapes[shape], measured.timing);
    add_counts(row, count_ratios(measured.kernels));
    row.add("reason", inert_cell(reason_of(variant)));
    row.add("device", device_of(sweep));
    row.add("format", sweep_csv_format);
    add_estimate(row, sweep.estimated_for, measured.estimate);
    return row;
}

}  // namespace

std::string sweep_csv(const Sweep& sweep) {
    std::string text;
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape) {
        for (const Variant& variant : sweep.variants) {
            const NamedCells row = csv_row(sweep, shape, variant);
            if (text.empty()) text = csv_line(row.names);
            text += csv_line(row.values);
        }
    }
    return text;
}

}  // namespace kgrade
