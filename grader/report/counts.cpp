#include "report/counts.hpp"

#include <fmt/core.h>

#include "analysis/line_costs.hpp"
#include "report/table.hpp"
#include "report/view.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

std::string used_extents(Dim3 size) {
    if (size.z > 1) return fmt::format("{} x {} x {}", size.x, size.y, size.z);
    if (size.y > 1) return fmt::format("{} x {}", size.x, size.y);
    return std::to_string(size.x);
}

std::string line_label(const SourceLine& where, const std::string& main_file) {
    if (where.line == 0) return "(library code)";
    return where.file == main_file ? std::to_string(where.line) : place_text(where);
}

std::string per_request(double count, double requests) {
    return requests > 0 ? fmt::format("{:.1f}", count / requests) : "-";
}

std::vector<TableCell> counts_row(const std::string& label, const LineCosts& line, const LineCosts& all) {
    return {label,
            fmt::format("{:.1f}%", 100 * ratio_or_zero(line.instructions, all.instructions)),
            fmt::format("{:.0f}%", 100 * line.active_share()),
            per_request(line.sectors, line.global_requests),
            per_request(line.ideal_sectors, line.global_requests),
            per_request(line.cache_lines, line.global_requests),
            per_request(line.bank_conflicts, line.shared_requests)};
}

/// The table is as wide as the page, so a label that is too long for its column stands above its row.
void put_line_counts(Page& page, const KernelProfile& kernel, const std::string& main_file) {
    constexpr std::size_t indent = 2;
    constexpr std::size_t label_width = 23;
    Table table({{Align::left, label_width},
                 {Align::right, 12},
                 {Align::right, 6},
                 {Align::right, 10},
                 {Align::right, 6},
                 {Align::right, 12}});
    table.add_row({"", "share of", "lanes", "sectors a", "", "cache lines", "bank conflicts a"}, Ink::dim);
    table.add_row({"line", "instructions", "active", "request", "ideal", "a request", "request (est.)"}, Ink::dim);
    std::vector<std::string> labels_above{"", ""};
    const LineCosts all(kernel);
    for (const LineCounts& counts : kernel.lines) {
        const std::string label = line_label(counts.where, main_file);
        const bool fits = display_width(printable(label)) <= label_width;
        table.add_row(counts_row(fits ? label : "", LineCosts(counts), all));
        labels_above.push_back(fits ? "" : label);
    }
    for (std::size_t row = 0; row < labels_above.size(); ++row) {
        page.paragraph(labels_above[row], indent);
        table.put_row_on(page, row, indent);
    }
}

}  // namespace

void put_counts(Page& page, const Result& result) {
    for (const KernelProfile& kernel : result.profiles) {
        page.gap().put(readable_symbol(kernel.kernel), Ink::bold).line(" at " + result.profiled_sizes);
        page.paragraph(fmt::format("grid {}, block {}, {} registers, {} bytes of shared memory, {} bytes spilled, "
                                   "{:.0f}% theoretical occupancy; counted over {} threads",
                                   used_extents(kernel.grid), used_extents(kernel.block), kernel.registers,
                                   kernel.shared_bytes, kernel.spill_bytes, 100 * kernel.occupancy, kernel.threads),
                       2);
        put_line_counts(page, kernel, result.file);
    }
}

}  // namespace kgrade
