#pragma once

#include "clues/clues.hpp"
#include "fixture.hpp"
#include "result/signs.hpp"

namespace kgrade::testing {

/// `void solve(const float* grid, float* sums, int rows, int cols)`.
inline Assignment row_sums() {
    Assignment assignment;
    assignment.arguments = {{.name = "grid", .shape = {"rows", "cols"}},
                            {.name = "sums", .kind = ArgumentKind::output, .shape = {"rows"}},
                            {.name = "rows", .kind = ArgumentKind::size},
                            {.name = "cols", .kind = ArgumentKind::size}};
    return assignment;
}

inline SourceLine line(int number) { return {"kernel.cu", number}; }

/// What becomes of findings that were seen with 5 rows and 3 columns.
inline std::vector<Finding> studied(const std::string& source, std::vector<Finding> findings) {
    for (Finding& finding : findings) {
        if (finding.kind != FindingKind::compile_warning) finding.cases = {"small"};
    }
    const Assignment assignment = row_sums();
    add_clues(findings, {.submission = Submission::from_text("kernel.cu", source),
                         .entry = "solve",
                         .assignment = &assignment,
                         .cases = {{.name = "small", .sizes = "rows=5 cols=3"}}});
    return findings;
}

/// The first finding's sign and line, as "lost_update:3". Empty if it has no clue.
inline std::string first_clue(const std::string& source, std::vector<Finding> seen) {
    const std::vector<Finding> findings = studied(source, std::move(seen));
    if (findings.empty() || !findings[0].clue) return {};
    return std::string(name_of(findings[0].clue->sign)) + ":" + std::to_string(findings[0].clue->where.line);
}

}  // namespace kgrade::testing
