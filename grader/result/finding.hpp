#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

/// An error fails its case. A false accusation is worse than a miss, so what is only suspect is a warning.
enum class Severity { error, warning, note };

enum class FindingKind {
    compile_error,
    compile_warning,
    mismatch,
    precision,
    unwritten_output,
    out_of_bounds,
    misaligned,
    input_modified,
    host_pointer,
    uninitialized,
    race,
    barrier_divergence,
    bad_launch,
    bad_call,
    forbidden_call,
    host_compute,
    missing_technique,
    crash,
    timeout,
    limit,
    too_fast,
    unsupported,
};

/// A line in the student's own files. `file` is relative to the submission, and empty when the place is unknown.
struct SourceLine {
    std::string file;
    int line = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied comparison with 0 for a pointer
    friend auto operator<=>(const SourceLine&, const SourceLine&) = default;
};

struct Finding {
    FindingKind kind = FindingKind::crash;
    Severity severity = Severity::error;
    std::string message;  ///< What happened, in the assignment's terms. Starts in lower case, no full stop.
    SourceLine where;
    SourceLine related;              ///< The other party: a race's second access, the read of an unset value.
    std::string advice;              ///< What to do about it, in whole sentences.
    std::string detail;              ///< Preformatted lines, such as an error map.
    std::uint64_t count = 1;         ///< Repeats folded into this finding.
    std::vector<std::string> cases;  ///< Filled in by the judge; the message describes the first.
    std::uint64_t host_site = 0;     ///< An address in the host program, until the judge turns it into `where`.
    std::string source;              ///< The text at `where`, so that a report needs nothing but the result.
    std::string related_source;
    bool hidden = false;  ///< Seen only on hidden cases or secret values, which its text may reveal. For staff.
};

std::string_view name_of(FindingKind kind);
std::string_view name_of(Severity severity);

bool has_error(const std::vector<Finding>& findings);
bool has_kind(const std::vector<Finding>& findings, FindingKind kind);

}  // namespace kgrade
