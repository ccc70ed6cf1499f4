#include "tuning/preprocessor.hpp"

#include <fmt/core.h>

#include <optional>

#include "compile/source_text.hpp"
#include "sandbox/child.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* device_macro = "__CUDA_ARCH__";

/// 13000 for CUDA 13.0.
std::string runtime_version(const Toolchain& toolchain) {
    const std::vector<std::string_view> parts = split(toolchain.cuda_version, '.');
    return fmt::format("{}0{}0", parts.at(0), parts.at(1));
}

/// Reads `# 12 "tile.h"`, which says where the next line of the output comes from.
std::optional<SourceLine> line_marker(std::string_view line) {
    if (!line.starts_with("# ")) return std::nullopt;
    const std::optional<std::int64_t> number = parse_integer(between(line, "# ", " \""));
    if (!number) return std::nullopt;
    return SourceLine{std::string(between(line, "\"", "\"")), static_cast<int>(*number)};
}

}  // namespace

std::string_view directive_in(std::string_view line) {
    line = trim(line);
    if (!line.starts_with('#')) return {};
    return trim(line.substr(1));
}

Preprocessor::Preprocessor(const Toolchain& toolchain, int architecture, const Submission& submission)
    : toolchain_(toolchain), architecture_(architecture), submission_(submission) {
    write_source(submission.built_name(), submission.text);
    for (const auto& [path, text] : submission.headers) write_source(path, text);
}

std::vector<ExpandedLine> Preprocessor::run(const std::vector<Macro>& macros) {
    std::string output = expand(macros);
    if (mentions_device_) {
        std::vector<Macro> on_device{{device_macro, fmt::format("{}0", architecture_)}};
        on_device.insert(on_device.end(), macros.begin(), macros.end());
        output += expand(on_device);
    }
    return placed_lines(output);
}

void Preprocessor::write_source(const fs::path& path, std::string_view text) {
    const std::string code = compilable_source(text);
    std::string kept;
    for (const std::string_view line : split(code, '\n')) {
        const std::size_t comment = line.find("/*");
        if (!includes_foreign_header(path, line)) {
            kept += line;
        } else if (comment != std::string_view::npos) {
            kept += line.substr(comment);  // It may go on below.
        }
        kept += '\n';
    }
    if (contains(text, device_macro)) mentions_device_ = true;
    write_file(folder_.path() / path, kept);
}

bool Preprocessor::includes_foreign_header(const fs::path& path, std::string_view line) const {
    if (!directive_in(line).starts_with("include")) return false;
    const fs::path header = path.parent_path() / between(line, "\"", "\"");
    return !submission_.headers.contains(header.lexically_normal());
}

std::string Preprocessor::expand(const std::vector<Macro>& macros) {
    std::vector<std::string> arguments{toolchain_.host_compiler.string(), "-E", "-dD", "-w", "-nostdinc", "-xc++"};
    arguments.emplace_back("-D__CUDACC__");
    arguments.push_back("-DCUDART_VERSION=" + runtime_version(toolchain_));
    for (const Macro& macro : macros) arguments.push_back(fmt::format("-D{}={}", macro.name, macro.value));
    if (!submission_.launcher.empty()) arguments.push_back("-include" + submission_.launcher);
    arguments.push_back(submission_.built_name());

    Finished finished = run_to_end(toolchain_.confined(arguments, folder_.path(), {}), compile_seconds);
    if (!finished.ending.succeeded()) has_failed_ = true;
    return std::move(finished.output);
}

std::vector<ExpandedLine> Preprocessor::placed_lines(std::string_view output) const {
    std::vector<ExpandedLine> lines;
    SourceLine where;
    for (const std::string_view line : split(output, '\n')) {
        if (const std::optional<SourceLine> marked = line_marker(line)) {
            where = *marked;
            if (where.file == submission_.built_name()) where.file = submission_.name;
            continue;
        }
        const bool predefined = where.file.starts_with('<');  // "<built-in>" or "<command-line>".
        if (!predefined && !trim(line).empty()) lines.push_back({where, std::string(line)});
        ++where.line;
    }
    return lines;
}

}  // namespace kgrade
