#include "stored_counts.hpp"

#include <fmt/core.h>

#include <concepts>
#include <sstream>
#include <stdexcept>

#include "system/stored_names.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Calls `column(name, fields...)` for each column that has a fixed number of fields.
template <class Column>
void each_column(LaunchCounts& launch, TransferCounts& transfers, Column column) {
    column("launches", launch.launches);
    column("grid", launch.grid.x, launch.grid.y, launch.grid.z);
    column("block", launch.block.x, launch.block.y, launch.block.z);
    column("registers", launch.resources.registers);
    column("shared_bytes", launch.resources.shared_bytes);
    column("local_bytes", launch.resources.local_bytes);
    column("spill_bytes", launch.resources.spill_bytes);
    column("code_size", launch.code_size);
    column("busy_blocks", launch.busy_blocks);
    column("longest_block", launch.longest_block);
    column("path", launch.path.load_waits, launch.path.cycles);
    for (const Tally& tally : tallies) column(tally.name, launch.workload.*tally.count);

    column("transfers", transfers.operations, transfers.bytes_read, transfers.bytes_written, transfers.bytes_uploaded);
}

/// Four digits, and a short exponent.
std::string text_of(double number) {
    std::string text = fmt::format("{:.4g}", number);
    const std::size_t mark = text.find('e');
    if (mark == std::string::npos) return text;
    return fmt::format("{}e{}", text.substr(0, mark), std::stoi(text.substr(mark + 1)));
}

std::string text_of(std::integral auto number) { return std::to_string(number); }

std::string text_of(const BufferUse& use) {
    std::string text =
        fmt::format("{} {} {} {} {} {}", name_of(use.kind), text_of(use.buffer_bytes), text_of(use.sectors),
                    text_of(use.lines), text_of(use.runs), text_of(use.share_of_waits));
    for (const Overlap& overlap : use.overlaps) text += fmt::format(" {} {}", overlap.distance, text_of(overlap.share));
    text += ';';
    for (const Reuse& reuse : use.reuse) text += fmt::format(" {:.0f} {}", reuse.lines_between, text_of(reuse.sectors));
    return text;
}

BufferUse parse_use(const std::string& text) {
    const std::size_t mark = text.find(';');
    std::istringstream words(text.substr(0, mark));
    std::string kind;
    BufferUse use;
    words >> kind >> use.buffer_bytes >> use.sectors >> use.lines >> use.runs >> use.share_of_waits;
    use.kind = from_name<BufferUse::Kind>(kind).value();
    for (Overlap overlap; words >> overlap.distance >> overlap.share;) use.overlaps.push_back(overlap);
    std::istringstream classes(text.substr(mark + 1));
    for (Reuse reuse; classes >> reuse.lines_between >> reuse.sectors;) use.reuse.push_back(reuse);
    return use;
}

}  // namespace

std::string counts_heading() {
    std::string heading = "kernel\tcase";
    LaunchCounts launch;
    TransferCounts transfers;
    each_column(launch, transfers, [&](const char* name, auto&...) { heading += fmt::format("\t{}", name); });
    return heading +
           "\tbuffers (kind, bytes, sectors, lines, runs, share of waits, each overlap's distance and share; "
           "each reuse's lines between and sectors)\n";
}

std::string counts_rows(const KernelCase& name, const CallCounts& counts) {
    std::string rows;
    TransferCounts transfers = counts.transfers;
    for (LaunchCounts launch : counts.launches) {
        rows += name.kernel + '\t' + name.case_name;
        each_column(launch, transfers,
                    [&](const char*, auto&... fields) { rows += '\t' + join(std::vector{text_of(fields)...}, " "); });
        for (const BufferUse& use : launch.buffers) rows += '\t' + text_of(use);
        rows += '\n';
    }
    return rows;
}

StoredCounts parse_counts(std::string_view table) {
    if (!table.starts_with(counts_heading()))
        throw std::runtime_error("the stored counts have other columns; count again");
    StoredCounts stored;
    std::istringstream rows{std::string(table.substr(counts_heading().size()))};
    for (std::string row; std::getline(rows, row);) {
        std::istringstream cells(row);
        KernelCase name;
        cells >> name.kernel >> name.case_name;
        CallCounts& call = stored[name];
        LaunchCounts& launch = call.launches.emplace_back();
        each_column(launch, call.transfers, [&](const char*, auto&... fields) { (cells >> ... >> fields); });
        if (!cells) throw std::runtime_error("a row of the stored counts is damaged: " + row);
        launch.kernel = "kernel";
        cells.ignore();
        for (std::string cell; std::getline(cells, cell, '\t');) launch.buffers.push_back(parse_use(cell));
    }
    return stored;
}

}  // namespace kgrade
