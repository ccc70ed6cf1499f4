#include "judge/output_findings.hpp"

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
    const auto element = [&](std::uint64_t index) {
        return Subject{.storage = Storage{StorageKind::argument, output.name, output.shape},
                       .element = static_cast<std::int64_t>(index)};
    };
    if (comparison.unwritten > 0) {
        outcome.findings.push_back({Cause::unwritten_elements, element(comparison.first_unwritten),
                                    WrongOutput{comparison.unwritten, compared}});
    }
    if (comparison.wrong == 0) return;
    outcome.gross |= comparison.gross > 0;
    WrongOutput wrong{comparison.wrong, compared, contest.got, contest.want};
    if (comparison.gross == 0) wrong.allowed_error = allowed_error(output.bound, contest.want, contest.scale);
    const Cause cause = looks_like_rounding(comparison, output) ? Cause::coarse_values : Cause::wrong_values;
    outcome.findings.push_back({cause, element(comparison.first_wrong), std::move(wrong)});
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
