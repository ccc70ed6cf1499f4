#include "compile/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "compile/entry_point.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::string_view student_folder_in_log = "graded/submission/";
constexpr std::size_t most_findings = 5;
constexpr std::size_t longest_message = 600;
constexpr std::size_t longest_context = 4096;

/// One message of a compiler: its first line, and the indented ones that go with it.
struct Diagnostic {
    bool error = false;
    bool gave_up = false;  ///< A compiler could not go on. That may be the machine's doing, whatever line it names.
    std::string_view place;
    std::string message;
    std::string context;

    [[nodiscard]] bool in_entry_point() const { return contains(place, "graded/entry.cu("); }
    [[nodiscard]] bool after_included_source() const { return in_entry_point() || contains(place, "At end of source"); }
    [[nodiscard]] bool in_supplied_file() const { return place.starts_with(supplied_folder_in_log); }
    /// At the line of the entry point that takes the address of the assignment's function.
    [[nodiscard]] bool about_solve() const {
        return error && in_entry_point() && place.ends_with("(" + std::to_string(EntryPoint::binding_line) + ")");
    }
};

std::size_t first_of(std::string_view line, std::initializer_list<std::string_view> marks) {
    std::size_t first = std::string_view::npos;
    for (const std::string_view mark : marks) first = std::min(first, line.find(mark));
    return first;
}

/// Reads "PLACE: error: MESSAGE", in each tool's spelling. Empty for any other line.
std::optional<Diagnostic> diagnostic_starting_at(std::string_view line) {
    // These only say that another tool has failed.
    if (line.starts_with("collect2") || line.starts_with("ninja: ")) return std::nullopt;
    // The first mark counts, since the message may quote any other.
    const std::size_t gave_up_at =
        first_of(line, {": fatal error", ": catastrophic error", ": internal compiler error"});
    const std::size_t error_at =
        std::min(gave_up_at,
                 first_of(line, {": error", ": Error", "; error", "; fatal", "ptxas error", "ptxas fatal", "Error: "}));
    const std::size_t place_end = std::min(error_at, line.find(": warning"));
    if (place_end == std::string_view::npos) return std::nullopt;
    if (first_of(line, {": note", ": remark"}) < place_end) return std::nullopt;
    constexpr std::string_view before_message = ": ";
    std::string_view message = line;
    const std::size_t colon = line.find(before_message, place_end + 1);
    if (colon != std::string_view::npos) message.remove_prefix(colon + before_message.size());
    return Diagnostic{.error = place_end == error_at,
                      .gave_up = place_end == gave_up_at,
                      .place = line.substr(0, place_end),
                      .message = std::string(trim(message).substr(0, longest_message))};
}

std::vector<Diagnostic> diagnostics_in(std::string_view log) {
    std::vector<Diagnostic> found;
    bool in_diagnostic = false;
    for (const std::string_view line : split(log, '\n')) {
        if (!line.starts_with(' ')) {
            std::optional<Diagnostic> diagnostic = diagnostic_starting_at(line);
            in_diagnostic = diagnostic.has_value();
            if (diagnostic) found.push_back(std::move(*diagnostic));
        } else if (in_diagnostic && found.back().context.size() < longest_context) {
            found.back().context.append(line).append("\n");
        }
    }
    return found;
}

/// A #line can give any number. One that no file has is no line.
int line_number(std::string_view digits) {
    const std::int64_t number = parse_integer(digits).value_or(0);
    if (number < 0 || number > std::numeric_limits<int>::max()) return 0;
    return static_cast<int>(number);
}

SourceLine last_written_line(const Submission& submission) {
    const std::string_view text = submission.text;
    const std::string_view written = text.substr(0, text.find_last_not_of(" \t\n") + 1);
    return {submission.built_name(), static_cast<int>(split(written, '\n').size())};
}

/// An error inside a template names the student's line further down: "... at line 12 of FILE".
SourceLine line_of_instantiation(std::string_view context) {
    const std::size_t file = context.find(student_folder_in_log);
    if (file == std::string_view::npos) return {};
    const std::size_t line = context.rfind("at line ", file);
    if (line == std::string_view::npos) return {};
    const std::string_view rest = context.substr(line);
    return {std::string(between(rest, student_folder_in_log, "\n")), line_number(between(rest, "at line ", " of"))};
}

Finding wrong_solve(const Diagnostic& error, const Assignment& assignment, const Submission& submission) {
    const SourceLine defined = submission.line_that_defines(assignment.function);
    // The name may be a library's as well, as that of std::sort is.
    const bool missing = defined.line == 0 || contains_any(error.message, {"is undefined", "global scope has no"});
    return {.cause = missing ? Cause::solve_missing : Cause::solve_signature,
            .evidence = Quote{assignment.signature()},
            .where = defined};
}

/// With the place and the text of the line, which are in no file of the student's.
std::string words_at_supplied_line(const Diagnostic& diagnostic) {
    const std::string_view place = diagnostic.place.substr(supplied_folder_in_log.size());
    const std::string_view line = trim(split(diagnostic.context, '\n').front()).substr(0, longest_message);
    const std::string file_and_line = replace_all(replace_all(place, "(", ":"), ")", "");
    return std::string(trim(fmt::format("{}: {}\n{}", file_and_line, diagnostic.message, line)));
}

Finding finding_from(const Diagnostic& diagnostic, const Submission& submission) {
    SourceLine where = student_line(diagnostic.place);
    if (where.line == 0) where = line_of_instantiation(diagnostic.context);
    const bool after_students_file = where.line == 0 && diagnostic.after_included_source();
    if (after_students_file) where = last_written_line(submission);

    const auto quoting = [&](Cause cause, std::string_view words) {
        return Finding{.cause = cause, .evidence = Quote{std::string(words)}, .where = where};
    };
    if (!diagnostic.error) return quoting(Cause::compiler_warning, diagnostic.message);
    if (diagnostic.gave_up) {
        const bool lacks_file = contains_any(diagnostic.message, {": No such file", ": Permission denied"});
        return quoting(lacks_file ? Cause::missing_header : Cause::build_failed, diagnostic.message);
    }
    if (where.line == 0 && diagnostic.in_supplied_file()) {
        return quoting(Cause::supplied_file_error, words_at_supplied_line(diagnostic));
    }
    if (after_students_file) return quoting(Cause::unfinished_source, diagnostic.message);
    return quoting(Cause::compiler_error, diagnostic.message);
}

/// nvcc compiles the file twice, and one slip often gives several errors on its line.
bool has_finding_at(const std::vector<Finding>& findings, const SourceLine& where) {
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& one) { return one.where == where; });
}

}  // namespace

std::vector<Finding> compiler_findings(std::string_view log, const Assignment& assignment,
                                       const Submission& submission) {
    std::vector<Diagnostic> diagnostics = diagnostics_in(log);
    if (std::any_of(diagnostics.begin(), diagnostics.end(), [](const Diagnostic& one) { return one.error; })) {
        std::erase_if(diagnostics, [](const Diagnostic& one) { return !one.error; });
    }
    if (diagnostics.size() > 1) {
        // After another error, the function may only seem to be wrong.
        std::erase_if(diagnostics, [](const Diagnostic& one) { return one.about_solve(); });
    }
    std::vector<Finding> findings;
    for (const Diagnostic& diagnostic : diagnostics) {
        const bool syntax_error = diagnostic.message.starts_with("expected");
        if (diagnostic.about_solve() && !syntax_error) return {wrong_solve(diagnostic, assignment, submission)};
        Finding finding = finding_from(diagnostic, submission);
        const bool first_error = diagnostic.error && findings.empty();
        if (finding.where.line == 0 && !first_error) continue;
        if (!has_finding_at(findings, finding.where)) findings.push_back(std::move(finding));
        if (findings.size() == most_findings) break;
    }
    return findings;
}

SourceLine student_line(std::string_view text) {
    const std::size_t start = text.find(student_folder_in_log);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + student_folder_in_log.size());
    text = text.substr(0, text.find('\n'));
    for (std::size_t name_end = 0; name_end < text.size(); ++name_end) {
        if (text[name_end] != ':' && text[name_end] != '(') continue;
        const std::string_view rest = text.substr(name_end + 1);
        const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
        if (digits.empty()) continue;
        const std::filesystem::path file = text.substr(0, name_end);
        return {file.lexically_normal().string(), line_number(digits)};
    }
    return {};
}

}  // namespace kgrade
