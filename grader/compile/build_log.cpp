#include "compile/build_log.hpp"

#include "compile/limits.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

bool ran_out_of_memory(std::string_view log) {
    // With #error, a student can make the compiler say anything.
    if (contains(log, "#error")) return false;
    return contains_any(log, {"out of memory", "Out of memory", "memory exhausted", "bad_alloc",
                              "Memory allocation failure", "Cannot allocate memory"});
}

}  // namespace

std::optional<Finding> exceeded_limit(const Finished& build) {
    // nvcc gives only the number of the signal: 24 is SIGXCPU, and 25 is SIGXFSZ.
    if (build.timed_out || contains_any(build.output, {"CPU time limit exceeded", "signal 24"})) {
        return Finding{.cause = Cause::compile_time_limit, .evidence = TimeLimit{compile_seconds}};
    }
    if (build.flooded) return over_limit(Cause::compile_log_limit, compile_log_bytes);
    if (contains_any(build.output, {"File size limit exceeded", "signal 25"})) {
        return over_limit(Cause::compile_output_limit, compile_file_bytes);
    }
    if (ran_out_of_memory(build.output)) return over_limit(Cause::compile_memory_limit, compile_memory_bytes);
    return std::nullopt;
}

bool compiler_was_killed(std::string_view log) {
    return contains_any(log, {"\nKilled\n", "due to signal 9", "fatal error: Killed signal"});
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
