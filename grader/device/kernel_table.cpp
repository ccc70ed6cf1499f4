#include "device/kernel_table.hpp"

#include <algorithm>

#include "protocol/submission_root.hpp"
#include "ptx/outline.hpp"
#include "system/arithmetic.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t max_thread_registers = 255;

void lay_out_parameters(KernelInfo& kernel, const std::vector<ptx::Variable>& parameters) {
    for (const ptx::Variable& parameter : parameters) {
        const std::uint64_t offset = round_up(kernel.parameter_bytes, parameter.alignment);
        kernel.parameters.push_back({.offset = offset, .bytes = parameter.bytes});
        kernel.parameter_bytes = offset + parameter.bytes;
    }
}

std::uint64_t threads_within(const std::vector<std::uint64_t>& largest_block) {
    constexpr std::uint64_t most = max_block_threads;
    if (largest_block.empty()) return most;
    std::uint64_t threads = 1;
    for (const std::uint64_t extent : largest_block) threads = std::min(threads * std::min(extent, most), most);
    return threads;
}

/// Whether the kernel may run code from a header in `folder`. Calls are not followed, so what any other function uses
/// counts for every kernel. A folder of that name among the student's own files does not count.
bool uses_library(const ptx::Outline& outline, const ptx::KernelOutline& kernel, std::string_view folder) {
    for (const auto& [number, path] : outline.paths) {
        if (path.starts_with(submission_root) || !contains(path, folder)) continue;
        if (kernel.files.contains(number) || outline.files_of_functions.contains(number)) return true;
    }
    return false;
}

/// The number in "... 2048 bytes smem", or zero.
std::uint64_t figure_before(std::string_view line, std::string_view label) {
    const std::size_t end = line.find(label);
    if (end == std::string_view::npos) return 0;
    const std::string_view before = line.substr(0, end);
    const std::int64_t figure = parse_integer(before.substr(before.rfind(' ') + 1)).value_or(0);
    if (figure < 0 || figure > INT32_MAX) return 0;
    return figure;
}

void read_resource_line(KernelInfo& kernel, std::string_view line) {
    if (contains(line, " bytes stack frame")) {
        kernel.local_bytes = figure_before(line, " bytes stack frame");
        kernel.spill_bytes = figure_before(line, " bytes spill stores");
    } else if (contains(line, ": Used ")) {
        kernel.registers = static_cast<int>(std::min(figure_before(line, " registers"), max_thread_registers));
        kernel.static_shared = figure_before(line, " bytes smem");
    }
}

/// In ptxas's report, one line names a function, and those after it give its figures.
void read_resources(std::vector<KernelInfo>& kernels, std::string_view report) {
    std::optional<std::size_t> current;
    for (const std::string_view line : split(report, '\n')) {
        if (line.starts_with("ptxas info") && contains(line, "Function properties for ")) {
            const std::string_view name = trim(line.substr(line.rfind(' ')));
            current = find_kernel(kernels, name);
        } else if (current) {
            read_resource_line(kernels[*current], line);
        }
    }
}

}  // namespace

std::uint64_t KernelInfo::dynamic_shared_limit() const {
    if (requested_shared_limit) return *requested_shared_limit;
    if (static_shared >= default_shared_per_block) return 0;
    return default_shared_per_block - static_shared;
}

std::uint64_t KernelInfo::threads_by_registers() const {
    return std::min<std::uint64_t>(warps_by_registers(registers) * warp_size, max_block_threads);
}

std::vector<KernelInfo> read_kernel_table(std::string_view ptx_text, std::string_view resources) {
    const ptx::Outline outline = ptx::read_outline(ptx_text);
    std::vector<KernelInfo> kernels;
    for (const ptx::KernelOutline& entry : outline.kernels) {
        KernelInfo& kernel = kernels.emplace_back();
        kernel.name = entry.name;
        kernel.header_understood = entry.header_understood;
        lay_out_parameters(kernel, entry.parameters);
        kernel.declared_threads = threads_within(entry.largest_block);
        kernel.uses_thrust = uses_library(outline, entry, "/thrust/");
        kernel.uses_cub = uses_library(outline, entry, "/cub/");
    }
    read_resources(kernels, resources);
    return kernels;
}

std::optional<std::size_t> find_kernel(const std::vector<KernelInfo>& kernels, std::string_view name) {
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        if (kernels[index].name == name) return index;
    }
    return std::nullopt;
}

}  // namespace kgrade
