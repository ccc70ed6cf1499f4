#include "compile/build_log.hpp"

#include "compile/diagnostics.hpp"
#include "compile/limits.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// As a quoted line of source does, or a diagnostic of one.
bool may_hold_students_words(std::string_view line) {
    if (line.starts_with(' ') || contains(line, "#error")) return true;
    return student_line(line).line != 0 && contains_any(line, {": error", ": warning", ": note", ": remark"});
}

/// An honest `printf("out of memory")` with a slip in it must not pass for the compiler's own complaint.
std::string tools_own_lines(std::string_view log) {
    std::string own;
    for (const std::string_view line : split(log, '\n')) {
        if (!may_hold_students_words(line)) own.append(line).append("\n");
    }
    return own;
}

bool ran_out_of_memory(std::string_view log) {
    return contains_any(log, {"out of memory", "Out of memory", "memory exhausted", "bad_alloc",
                              "Memory allocation failure", "Cannot allocate memory"});
}

}  // namespace

std::optional<Finding> exceeded_limit(const Finished& build) {
    const std::string log = tools_own_lines(build.output);
    // nvcc gives only the number of the signal: 24 is SIGXCPU, and 25 is SIGXFSZ.
    if (contains_any(log, {"CPU time limit exceeded", "signal 24"})) {
        return Finding{.cause = Cause::compile_time_limit, .evidence = TimeLimit{compile_seconds}};
    }
    if (build.flooded) return over_limit(Cause::compile_log_limit, compile_log_bytes);
    if (contains_any(log, {"File size limit exceeded", "signal 25"})) {
        return over_limit(Cause::compile_output_limit, compile_file_bytes);
    }
    if (ran_out_of_memory(log)) return over_limit(Cause::compile_memory_limit, compile_memory_bytes);
    return std::nullopt;
}

bool compiler_was_killed(std::string_view log) {
    return contains_any(tools_own_lines(log), {"\nKilled\n", "due to signal 9", "fatal error: Killed signal"});
}

std::uint64_t device_variable_bytes(std::string_view log) {
    return parse_integer(between(log, "ptxas info    : ", " bytes gmem")).value_or(0);
}

Finding unexplained_failure(std::string_view log) {
    constexpr std::size_t most_quoted_bytes = 1500;
    std::string_view ending = trim(log);
    if (ending.size() > most_quoted_bytes) ending.remove_prefix(ending.size() - most_quoted_bytes);
    return {.cause = Cause::build_failed, .evidence = Quote{std::string(ending)}};
}

Finding over_limit(Cause cause, std::uint64_t bytes) { return {.cause = cause, .evidence = Limit{bytes}}; }

}  // namespace kgrade
