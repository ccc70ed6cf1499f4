#include "compile/diagnostics.hpp"

#include <algorithm>
#include <cctype>

#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::string_view student_folder = "graded/submission/";
constexpr std::size_t most_findings = 5;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool names_library(std::string_view name) {
    for (const char* prefix : {"cublas", "cudnn", "cufft", "cusparse", "cusolver", "curand", "cutensor", "cutlass",
                               "nccl", "nvrtc", "npp"}) {
        if (name.starts_with(prefix)) return true;
    }
    return false;
}

/// One message of a compiler: its first line, and the indented ones that go with it.
struct Diagnostic {
    bool error = false;
    std::string_view place;
    std::string message;
    std::string context;
};

std::vector<Diagnostic> diagnostics_in(std::string_view log) {
    std::vector<Diagnostic> found;
    bool open = false;
    for (const std::string_view line : split(log, '\n')) {
        if (line.starts_with(' ')) {
            if (open && found.back().context.size() < 4096) found.back().context.append(line).append("\n");
            continue;
        }
        std::size_t at = std::string_view::npos;
        for (const char* mark : {": error", ": fatal error", ": catastrophic error", ": Error", "; error", "; fatal",
                                 "ptxas error", "ptxas fatal", "Error: ", ": warning"}) {
            at = std::min(at, line.find(mark));
        }
        open = at != std::string_view::npos && !line.starts_with("collect2") && !line.starts_with("ninja: ");
        if (!open) continue;
        const std::size_t colon = line.find(": ", at + 1);
        const std::string_view message = colon == std::string_view::npos ? line : line.substr(colon + 2);
        found.push_back(
            {!line.substr(at).starts_with(": warning"), line.substr(0, at), std::string(trim(message).substr(0, 600))});
    }
    return found;
}

int line_of_solve(const Submission& submission) {
    int number = 0;
    for (const std::string_view line : split(submission.text, '\n')) {
        ++number;
        if (!trim(line).starts_with("//") &&
            (contains(line, " solve(") || contains(line, " solve (") || line.starts_with("solve(")))
            return number;
    }
    return 0;
}

Finding forbidden_library(std::string name, SourceLine where) {
    return {.cause = Cause::forbidden_library, .evidence = Quote{std::move(name)}, .where = std::move(where)};
}

Finding wrong_signature(const Diagnostic& error, const Assignment& assignment, const Submission& submission) {
    const bool missing = contains(error.message, "is undefined");
    Finding finding{.cause = missing ? Cause::solve_missing : Cause::solve_signature,
                    .evidence = Quote{assignment.signature()}};
    if (const int line = line_of_solve(submission)) finding.where = {built_name, line};

    return finding;
}

Finding finding_for(const Diagnostic& diagnostic, const Submission& submission) {
    Finding finding{.cause = diagnostic.error ? Cause::compiler_error : Cause::compiler_warning,
                    .evidence = Quote{diagnostic.message},
                    .where = student_line(diagnostic.place)};
    if (finding.where.line == 0) {
        // An error inside a template names the student's line further down: "... at line 12 of FILE".
        const std::size_t file = diagnostic.context.find(student_folder);
        const std::size_t line = diagnostic.context.rfind("at line ", file);
        if (file != std::string::npos && line != std::string::npos) {
            const std::string_view rest = std::string_view(diagnostic.context).substr(line);
            finding.where = {std::string(between(rest, student_folder, "\n")),
                             static_cast<int>(parse_integer(between(rest, "at line ", " of")).value_or(0))};
        }
    }
    if (finding.where.line == 0 &&
        (contains(diagnostic.place, "entry.cu(") || contains(diagnostic.place, "At end of source"))) {
        const std::string_view text = submission.text;
        finding.where = {built_name,
                         static_cast<int>(split(text.substr(0, text.find_last_not_of(" \t\n") + 1), '\n').size())};
        finding.cause = Cause::unfinished_source;
    }
    if (contains(diagnostic.message, "No such file") || contains(diagnostic.message, "Permission denied")) {
        if (names_library(diagnostic.message))
            return forbidden_library(std::string(split(diagnostic.message, ':')[0]), finding.where);
        finding.cause = Cause::missing_header;
    }
    return finding;
}

}  // namespace

SourceLine student_line(std::string_view text) {
    const std::size_t start = text.find(student_folder);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + student_folder.size());
    for (std::size_t at = 0; at + 1 < text.size() && text[at] != '\n'; ++at) {
        if ((text[at] != ':' && text[at] != '(') || !is_digit(text[at + 1])) continue;
        const std::string_view digits(text.begin() + at + 1,
                                      std::find_if_not(text.begin() + at + 1, text.end(), is_digit));
        return {std::filesystem::path(text.substr(0, at)).lexically_normal().string(),
                static_cast<int>(parse_integer(digits).value_or(0))};
    }
    return {};
}

std::vector<Finding> compiler_findings(std::string_view log, const Assignment& assignment,
                                       const Submission& submission) {
    const std::vector<Diagnostic> diagnostics = diagnostics_in(log);
    const auto errors =
        std::count_if(diagnostics.begin(), diagnostics.end(), [](const Diagnostic& one) { return one.error; });
    std::vector<Finding> findings;
    for (const Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.error != (errors > 0) || findings.size() == most_findings) continue;
        if (diagnostic.error && contains(diagnostic.place, "entry.cu(") &&
            contains(diagnostic.context, "kgrade_solve = solve")) {
            // After an earlier error, `solve` may only seem to be wrong.
            if (errors == 1 && !diagnostic.message.starts_with("expected"))
                return {wrong_signature(diagnostic, assignment, submission)};
            if (errors > 1) continue;
        }
        Finding finding = finding_for(diagnostic, submission);
        if (finding.where.line == 0 && (!diagnostic.error || !findings.empty())) continue;
        // nvcc compiles the file twice, and one slip often gives several errors on its line.
        if (std::none_of(findings.begin(), findings.end(),
                         [&](const Finding& earlier) { return earlier.where == finding.where; })) {
            findings.push_back(std::move(finding));
        }
    }
    return findings;
}

std::vector<MissingSymbol> missing_symbols(std::string_view log) {
    std::vector<MissingSymbol> symbols;
    for (const std::string_view line : split(log, '\n')) {
        const std::string name(between(line, "undefined reference to `", "'"));
        const auto same = [&](const MissingSymbol& earlier) { return earlier.name == name; };
        if (name.empty() || symbols.size() == 100 || std::any_of(symbols.begin(), symbols.end(), same)) continue;
        symbols.push_back({name, student_line(line)});
    }
    return symbols;
}

Finding explain(const MissingSymbol& symbol) {
    const std::string& name = symbol.name;
    const bool plain = std::all_of(name.begin(), name.end(),
                                   [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
    if (plain && names_library(name)) return forbidden_library(replace_all(name, "_v2", ""), symbol.where);
    const bool driver =
        name.size() > 2 && name.starts_with("cu") && std::isupper(static_cast<unsigned char>(name[2])) != 0;
    if (plain && (name.starts_with("cuda") || name.starts_with("__cuda") || driver)) {
        if (name == "__cudaRegisterManagedVar") return {.cause = Cause::managed_variable, .where = symbol.where};
        return {.cause = Cause::missing_runtime_call,
                .evidence = Quote{replace_all(name, "_v2", "")},
                .where = symbol.where};
    }
    return {.cause = Cause::undefined_symbol, .evidence = Quote{name}, .where = symbol.where};
}

}  // namespace kgrade
