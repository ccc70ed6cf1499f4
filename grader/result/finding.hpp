// A finding is data. `report/words.hpp` turns it into sentences, and nothing reads those back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/clue.hpp"
#include "result/evidence.hpp"
#include "result/subject.hpp"
#include "system/stored_names.hpp"

namespace kgrade {

/// An error fails its case. A false accusation is worse than a miss, so what is only suspect is a warning.
enum class Severity { error, warning, note };

constexpr auto stored_names(Severity) { return std::array{"error", "warning", "note"}; }

/// The families of causes. Scores, examples and class statistics go by these.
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
    leak,
};

constexpr auto stored_names(FindingKind) {
    return std::array{"compile_error",
                      "compile_warning",
                      "mismatch",
                      "precision",
                      "unwritten_output",
                      "out_of_bounds",
                      "misaligned",
                      "input_modified",
                      "host_pointer",
                      "uninitialized",
                      "race",
                      "barrier_divergence",
                      "bad_launch",
                      "bad_call",
                      "forbidden_call",
                      "host_compute",
                      "missing_technique",
                      "crash",
                      "timeout",
                      "limit",
                      "too_fast",
                      "unsupported",
                      "leak"};
}

enum class Cause {
#define CAUSE(name, kind, severity) name,
#include "result/causes.def"
#undef CAUSE
};

constexpr auto stored_names(Cause) {
    return std::to_array<const char*>({
#define CAUSE(name, kind, severity) #name,
#include "result/causes.def"
#undef CAUSE
    });
}

FindingKind kind_of(Cause cause);
Severity usual_severity(Cause cause);

struct Finding {
    Cause cause = Cause::stored_words;
    Subject subject;
    Evidence evidence;
    SourceLine where;
    SourceLine related;  ///< The other party: a race's second access, the read of an unset value.
    FindingKind kind = kind_of(cause);
    Severity severity = usual_severity(cause);
    std::uint64_t count = 1;              ///< Repeats folded into this finding.
    std::uint64_t host_site = 0;          ///< An address in the host program, until the judge turns it into `where`.
    std::uint64_t related_host_site = 0;  ///< The same for `related`.

    // Filled in by the judge.
    std::vector<std::string> cases;  ///< The subject and the evidence are those of the first.
    std::string source;              ///< The text at `where`, so that a report needs nothing but the result.
    std::string related_source;
    bool hidden = false;             ///< Seen only on hidden cases or secret values, which it may reveal. For staff.
    bool costs_speed_only = false;   ///< Slowness on a timed case, which fails no case.
    std::string function = "solve";  ///< What the assignment calls the host function that kgrade calls.

    // Filled in once all findings are known.
    std::optional<Clue> clue;
    bool is_root = false;  ///< It is known to account for the other faults of its cases, even if it is only a warning.
    bool folded = false;   ///< It follows from the nearest finding before it that is not folded.
};

/// The finding's evidence, or blank evidence if it has another type, as in a record that someone has edited.
template <class Type>
const Type& evidence_of(const Finding& finding) {
    static const Type blank{};
    const Type* evidence = finding.evidence.find<Type>();
    return evidence != nullptr ? *evidence : blank;
}

bool has_error(const std::vector<Finding>& findings);
bool has_kind(const std::vector<Finding>& findings, FindingKind kind);

}  // namespace kgrade
