#include "judge/output_findings.hpp"

#include <fmt/core.h>

namespace kgrade {
namespace {

/// Rounding to half, TF32 or bfloat16 leaves errors of under a hundredth of the values. A missing term leaves more,
/// unless the sum has tens of thousands. A few elements prove little, since any of them may be near zero.
bool looks_like_rounding(const Comparison& comparison, const Expectation& output) {
    if (comparison.gross > 0 || output.type == ElementType::int32) return false;
    return comparison.wrong < 8 || comparison.error_squares < 1e-4 * comparison.want_squares;
}

}  // namespace

void add_output_findings(Outcome& outcome, const Expectation& output, const SolveCaller::OutputComparison& contest,
                         std::uint64_t compared) {
    const Comparison& comparison = contest.comparison;
    const auto share = [&](std::uint64_t count) {
        return fmt::format("{} of the {} {}elements of {}", count, compared,
                           compared < element_count(output.shape) ? "sampled " : "", output.name);
    };
    if (comparison.unwritten > 0) {
        outcome.findings.push_back({FindingKind::unwritten_output, Severity::error,
                                    fmt::format("{} {} never written; the first is {}", share(comparison.unwritten),
                                                comparison.unwritten == 1 ? "is" : "are",
                                                element_name(output.name, output.shape, comparison.first_unwritten))});
    }
    if (comparison.wrong == 0) return;
    outcome.gross |= comparison.gross > 0;
    Finding finding{
        looks_like_rounding(comparison, output) ? FindingKind::precision : FindingKind::mismatch, Severity::error,
        fmt::format("{} {} wrong; {} is {:.9g}, but should be {:.9g}", share(comparison.wrong),
                    comparison.wrong == 1 ? "is" : "are",
                    element_name(output.name, output.shape, comparison.first_wrong), contest.got, contest.want)};
    if (comparison.gross == 0)
        finding.message += fmt::format(" within {:.2g}", allowed_error(output.bound, contest.want, contest.scale));
    outcome.findings.push_back(std::move(finding));
}

void add_output_findings(Outcome& outcome, const Expectation& output, const Array& got) {
    SolveCaller::OutputComparison contest{output.compare(got)};
    Comparison& comparison = contest.comparison;
    if (comparison.unwritten > 0) comparison.first_unwritten = output.index_at(comparison.first_unwritten);
    if (comparison.wrong > 0) {
        const std::size_t place = comparison.first_wrong;
        comparison.first_wrong = output.index_at(place);
        contest = {comparison, got.at(place), output.want[place], output.scale[place]};
    }
    add_output_findings(outcome, output, contest, output.want.size());
}

}  // namespace kgrade
