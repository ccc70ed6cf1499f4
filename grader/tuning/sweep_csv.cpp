#include <fmt/core.h>

#include "system/csv.hpp"
#include "system/text.hpp"
#include "tuning/counts.hpp"
#include "tuning/sweep_report.hpp"
#include "tuning/sweep_table.hpp"

namespace kgrade {
namespace {

using Fields = std::vector<std::pair<std::string, std::string>>;

std::string number(std::optional<double> value) { return value ? fmt::format("{:.6g}", *value) : ""; }

void add_launch(Fields& fields, const std::vector<KernelProfile>& kernels) {
    const KernelProfile main = kernels.empty() ? KernelProfile{} : kernels[0];
    const auto add = [&](const char* name, const std::string& value) {
        fields.emplace_back(name, kernels.empty() ? "" : value);
    };
    add("kernel", inert_cell(readable_symbol(main.kernel)));
    add("grid", describe(main.grid));
    add("block", describe(main.block));
    add("registers", std::to_string(main.registers));
    add("shared_bytes", std::to_string(main.shared_bytes));
    add("spill_bytes", std::to_string(main.spill_bytes));
    add("occupancy", number(main.occupancy));
}

void add_time(Fields& fields, const SweptShape& shape, const std::optional<Timing>& timing) {
    const auto over_time = [&](double amount) {
        return timing && amount > 0 ? number(amount / timing->milliseconds) : "";
    };
    fields.insert(fields.end(), {{"milliseconds", timing ? number(timing->milliseconds) : ""},
                                 {"spread", timing ? number(timing->spread) : ""},
                                 {"gb_per_s", over_time(shape.bytes / 1e6)},
                                 {"gflop_per_s", over_time(shape.flops / 1e6)},
                                 {"vs_cpu", over_time(shape.serial_milliseconds)},
                                 {"vs_library", over_time(shape.library_milliseconds)},
                                 {"vs_reference", timing && timing->ratio > 0 ? number(timing->ratio) : ""}});
}

Fields fields_of(const Sweep& sweep, std::size_t shape, const Variant& variant) {
    Fields fields{{"file", inert_cell(variant.file)}};
    for (const Macro& macro : variant.macros)
        fields.emplace_back(macro.name, parse_decimal(macro.value) ? macro.value : inert_cell(macro.value));
    fields.insert(fields.end(), {{"sizes", sweep.shapes[shape].sizes},
                                 {"status", std::string(name_of(variant.standing))},
                                 {"best", &variant == sweep.best(shape) ? "1" : "0"}});
    const Measurement& measured = variant.measurements.at(shape);
    add_launch(fields, measured.kernels);
    add_time(fields, sweep.shapes[shape], measured.timing);
    const Counts counts = counts_of(measured.kernels);
    fields.insert(fields.end(), {{"sectors_per_request", number(counts.sectors_per_request)},
                                 {"sector_use", number(counts.sector_use)},
                                 {"line_use", number(counts.line_use)},
                                 {"conflicts_per_request", number(counts.conflicts_per_request)},
                                 {"active_lanes", number(counts.active_lanes)},
                                 {"reason", inert_cell(variant.reason)},
                                 {"device", sweep.device},
                                 {"format", "1"}});
    return fields;
}

}  // namespace

std::string sweep_csv(const Sweep& sweep) {
    std::string text;
    for (std::size_t shape = 0; shape < sweep.shapes.size(); ++shape) {
        for (const Variant& variant : sweep.variants) {
            Cells names;
            Cells values;
            for (const auto& [name, value] : fields_of(sweep, shape, variant)) {
                names.push_back(name);
                values.push_back(value);
            }
            if (text.empty()) text = csv_line(names);
            text += csv_line(values);
        }
    }
    return text;
}

}  // namespace kgrade
