#include <fmt/core.h>

#include "report/words/groups.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

FindingWords forbidden_use(const std::string& what) {
    return {fmt::format("uses {}, which this assignment does not allow", what),
            "The assignment is to write the kernel yourself, so a library may not do the work."};
}

FindingWords missing_from_runtime(const std::string& what) {
    return {fmt::format("uses {}, which kgrade's runtime does not have", what),
            "The student guide lists the calls that it has."};
}

FindingWords wanted_signature(const char* fault, const std::string& signature) {
    return {fmt::format("{}; it must be:\n{}", fault, signature),
            "Declare it exactly so, as a host function outside any namespace or class. The names are yours to choose."};
}

}  // namespace

std::optional<FindingWords> building_words(const Finding& finding) {
    const std::string& quote = evidence_of<Quote>(finding).text;
    const std::uint64_t bytes = evidence_of<Limit>(finding).allowed;
    switch (finding.cause) {
        case Cause::compiler_error:
        case Cause::compiler_warning: return FindingWords{quote};
        case Cause::unfinished_source:
            return FindingWords{quote, "The file ends in the middle of something: look for a missing '}' or ';'."};
        case Cause::missing_header:
            return FindingWords{quote,
                                "A submission can include standard and CUDA headers and, with #include \"...\", its "
                                "own files from in or under its folder."};
        case Cause::solve_missing: return wanted_signature("there is no function named solve", quote);
        case Cause::solve_signature: return wanted_signature("solve has the wrong signature", quote);
        case Cause::undefined_symbol: return FindingWords{quote + " is declared but never defined"};
        case Cause::build_failed: return FindingWords{.message = "the build failed", .detail = quote};
        case Cause::forbidden_library: return forbidden_use(quote);
        case Cause::forbidden_thrust: return forbidden_use("Thrust");
        case Cause::forbidden_thrust_or_cub: return forbidden_use("Thrust or CUB");
        case Cause::missing_runtime_call: return missing_from_runtime(quote);
        case Cause::managed_variable: return missing_from_runtime("a __managed__ variable");
        case Cause::source_size_limit:
            return FindingWords{fmt::format("the source is larger than the limit of {} KB", bytes / kibibyte)};
        case Cause::compile_time_limit:
            return FindingWords{fmt::format("compiling takes longer than the limit of {:g} s",
                                            evidence_of<TimeLimit>(finding).seconds)};
        case Cause::compile_log_limit:
            return FindingWords{fmt::format("the compiler's messages pass the limit of {} MB", bytes / mebibyte)};
        case Cause::compile_output_limit:
            return FindingWords{fmt::format("the compiler's output passes the limit of {} MB", bytes / mebibyte)};
        case Cause::compile_memory_limit:
            return FindingWords{
                fmt::format("compiling needs more than the limit of {} GB of memory", bytes / gibibyte)};
        case Cause::device_variables_limit:
            return FindingWords{fmt::format("__device__ variables pass the limit of {} MB", bytes / mebibyte)};
        default: return std::nullopt;
    }
}

}  // namespace kgrade
