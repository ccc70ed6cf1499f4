#include "compile/libwb.hpp"

#include <algorithm>
#include <vector>

#include "compile/functions.hpp"
#include "compile/live_code.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string_view last_part_of(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

/// Empty unless the line includes libwb's header or libgputk's.
std::string_view libwb_header_in(std::string_view line) {
    const Directive directive = Directive::in(line);
    if (directive.name != "include") return {};
    const std::string_view path =
        directive.rest.starts_with('<') ? between(directive.rest, "<", ">") : between(directive.rest, "\"", "\"");
    return is_libwb_header(path) ? last_part_of(path) : std::string_view();
}

bool includes_libwb(std::string_view text) {
    const std::string code = live_code(text);
    return std::ranges::any_of(split(code, '\n'), [](std::string_view line) { return !libwb_header_in(line).empty(); });
}

/// A program may have a helper of that name, with other parameters.
bool defines_function_of(const Assignment& assignment, std::string_view text) {
    const std::optional<FunctionText> function = definition_of(assignment.function, text);
    if (!function || function->is_kernel()) return false;
    return static_cast<std::size_t>(std::ranges::count(function->head, ',')) + 1 == assignment.arguments.size();
}

}  // namespace

bool is_libwb_header(std::string_view path) { return last_part_of(path) == "wb.h" || last_part_of(path) == "gputk.h"; }

bool is_libwb_source(std::string_view text) { return includes_libwb(text) && definition_of("main", text).has_value(); }

bool is_libwb_program(const Submission& submission, const Assignment& assignment) {
    std::string text = submission.text;
    for (const auto& [path, header] : submission.headers) text += "\n" + header;
    return is_libwb_source(text) && !defines_function_of(assignment, text);
}

std::string libwb_output_type(const Assignment& assignment) {
    const LibwbFile& output = assignment.libwb.value().output;
    if (output.form == LibwbForm::image) return "image";
    if (traits_of(assignment.argument(output.argument).type).is_integer) return "integral_vector";
    return output.form == LibwbForm::matrix ? "matrix" : "vector";
}

std::string with_our_libwb(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        std::string& kept = lines.emplace_back(line);
        const std::string_view header = libwb_header_in(line);
        if (header.empty()) continue;
        const std::size_t start = line.find_first_of("<\"");
        const std::size_t end = line.find_first_of(">\"", start + 1);
        kept.replace(start, end + 1 - start, "<" + std::string(header) + ">");
    }
    return join(lines, "\n");
}

}  // namespace kgrade
