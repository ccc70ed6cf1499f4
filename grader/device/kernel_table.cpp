#include "device/kernel_table.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "system/text.hpp"

namespace kgrade {
namespace {

std::uint64_t bounded(std::string_view number, std::uint64_t otherwise = 0) {
    const auto value = parse_integer(number);
    return value && *value >= 0 && *value <= INT32_MAX ? static_cast<std::uint64_t>(*value) : otherwise;
}

std::vector<std::string_view> words_of(std::string_view line) {
    std::vector<std::string_view> words;
    while (!(line = trim(line)).empty() && !line.starts_with("//")) {
        const std::size_t end = std::min(line.find_first_of(" \t,()"), line.size());
        if (end > 0) words.push_back(line.substr(0, end));
        line.remove_prefix(std::min(end + 1, line.size()));
    }
    return words;
}

/// ".param .align 8 .b8 name[16]" or ".param .u64 .ptr .align 1 name", whose alignment is the pointee's.
void add_parameter(KernelInfo& kernel, const std::vector<std::string_view>& words) {
    const bool aligned = words.size() > 3 && words[1] == ".align";
    const std::string_view type = words[aligned ? 3 : 1];
    const std::uint64_t element =
        std::max<std::uint64_t>(bounded(type.substr(std::min<std::size_t>(2, type.size()))) / 8, 1);
    const std::uint64_t alignment = std::max<std::uint64_t>(aligned ? bounded(words[2]) : element, 1);
    const std::uint64_t offset = (kernel.parameter_bytes + alignment - 1) / alignment * alignment;
    kernel.parameters.push_back({offset, element * bounded(between(words.back(), "[", "]"), 1)});
    kernel.parameter_bytes = offset + kernel.parameters.back().bytes;
}

/// The number in "... 2048 bytes smem".
std::uint64_t figure_before(std::string_view line, std::string_view label) {
    const std::size_t end = line.find(label);
    if (end == std::string_view::npos) return 0;
    line = line.substr(0, end);
    return bounded(line.substr(line.rfind(' ') + 1));
}

void add_resources(std::vector<KernelInfo>& kernels, std::string_view resources) {
    KernelInfo* current = nullptr;
    for (const std::string_view line : split(resources, '\n')) {
        if (line.starts_with("ptxas info") && contains(line, "Function properties for ")) {
            const std::string_view name = trim(line.substr(line.rfind(' ')));
            const auto found =
                std::find_if(kernels.begin(), kernels.end(), [&](const KernelInfo& one) { return one.name == name; });
            current = found == kernels.end() ? nullptr : &*found;
        } else if (current != nullptr && contains(line, " bytes stack frame")) {
            current->local_bytes = figure_before(line, " bytes stack frame");
            current->spill_bytes = figure_before(line, " bytes spill stores");
        } else if (current != nullptr && contains(line, ": Used ")) {
            current->registers = static_cast<int>(std::min<std::uint64_t>(figure_before(line, " registers"), 255));
            current->static_shared = figure_before(line, " bytes smem");
        }
    }
}

}  // namespace

std::uint64_t KernelInfo::dynamic_shared_limit() const {
    const std::uint64_t whole = default_shared_per_block;
    return requested_shared_limit.value_or(whole - std::min(static_shared, whole));
}

std::uint64_t KernelInfo::threads_by_registers() const {
    const int warp_registers = (std::max(registers, 1) + 7) / 8 * 8 * warp_size;
    return std::min(max_block_threads, registers_per_multiprocessor / 4 / warp_registers * 4 * warp_size);
}

std::vector<KernelInfo> read_kernel_table(std::string_view ptx, std::string_view resources) {
    std::vector<KernelInfo> kernels;
    std::vector<std::set<std::string_view>> files_used;
    std::set<std::string_view> files_in_functions;
    std::map<std::string_view, std::string_view> file_names;
    enum class Place { outside, header, body } place = Place::outside;
    for (const std::string_view line : split(ptx, '\n')) {
        const std::vector<std::string_view> words = words_of(line);
        if (words.empty()) continue;
        // nvcc starts these at the margin, and indents inline assembly.
        const auto entry = line.starts_with('.') ? std::find(words.begin(), words.end(), ".entry") : words.end();
        if (entry != words.end() && entry + 1 != words.end()) {
            kernels.push_back({std::string(entry[1])});
            files_used.emplace_back();
            place = Place::header;
        } else if (line.starts_with('.') && std::find(words.begin(), words.end(), ".func") != words.end()) {
            place = Place::outside;
        } else if (words[0] == ".file" && words.size() > 2) {
            file_names.emplace(words[1], between(line, "\"", "\""));
        } else if (words[0] == ".loc" && words.size() > 1) {
            (place == Place::body ? files_used.back() : files_in_functions).insert(words[1]);
        } else if (place == Place::header && words[0] == ".param" && words.size() > 2) {
            add_parameter(kernels.back(), words);
        } else if (place == Place::header && words[0] == ".maxntid") {
            std::uint64_t threads = 1;
            for (std::size_t i = 1; i < words.size(); ++i)
                threads = std::min<std::uint64_t>(threads * bounded(words[i], 1), max_block_threads);
            kernels.back().declared_threads = threads;
        } else if (place == Place::header && words[0] == "{") {
            place = Place::body;
        }
    }
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        files_used[i].insert(files_in_functions.begin(), files_in_functions.end());
        for (const std::string_view number : files_used[i]) {
            const std::string_view file = file_names[number];
            if (file.starts_with("/submission/")) continue;
            kernels[i].uses_thrust |= contains(file, "/thrust/");
            kernels[i].uses_cub |= contains(file, "/cub/");
        }
    }
    add_resources(kernels, resources);
    return kernels;
}

}  // namespace kgrade
