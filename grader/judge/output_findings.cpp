#include "judge/output_findings.hpp"

#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// Rounding to half, TF32 or bfloat16 leaves errors of under a hundredth of the values. A missing term leaves more,
/// unless the sum has tens of thousands. A few elements prove little, since any of them may be near zero.
bool looks_like_rounding(const Comparison& comparison, const Expectation& output) {
    constexpr std::uint64_t fewest_telling_elements = 8;
    constexpr double rounding_error_squared = 1e-4;
    if (comparison.gross > 0 || traits_of(output.type).is_integer) return false;
    if (comparison.wrong < fewest_telling_elements) return true;
    return comparison.error_squares < rounding_error_squared * comparison.want_squares;
}

Subject output_element(const Expectation& output, std::uint64_t index) {
    return {
        .storage = Storage{StorageKind::argument, output.name, output.shape},
        .element = static_cast<std::int64_t>(index),
    };
}

WrongOutput counts_of(const OutputComparison& result, std::uint64_t at_fault) {
    return {.elements = at_fault, .compared = result.compared, .ignored = result.ignored};
}

Finding unwritten_finding(const Expectation& output, const OutputComparison& result) {
    return {
        .cause = Cause::unwritten_elements,
        .subject = output_element(output, result.comparison.first_unwritten),
        .evidence = counts_of(result, result.comparison.unwritten),
    };
}

Cause cause_of_wrong_values(const Expectation& output, const Comparison& comparison) {
    if (output.any_order) return Cause::wrong_members;
    return looks_like_rounding(comparison, output) ? Cause::coarse_values : Cause::wrong_values;
}

Finding wrong_values_finding(const Expectation& output, const OutputComparison& result, const Arrays& inputs) {
    const Comparison& comparison = result.comparison;
    WrongOutput wrong = counts_of(result, comparison.wrong);
    wrong.got = result.got;
    wrong.want = result.want;
    if (comparison.gross == 0) {
        wrong.allowed_error = allowed_error(output.bound, static_cast<double>(result.want), result.scale);
    }
    const auto before = inputs.find(output.name);
    wrong.unchanged = before != inputs.end() && before->second.at(comparison.first_wrong) == result.got;
    return {
        .cause = cause_of_wrong_values(output, comparison),
        .subject = output_element(output, comparison.first_wrong),
        .evidence = std::move(wrong),
    };
}

}  // namespace

void add_output_findings(Outcome& outcome, const Expectation& output, const OutputComparison& result,
                         const Arrays& inputs) {
    if (result.comparison.unwritten > 0) outcome.findings.push_back(unwritten_finding(output, result));
    if (result.comparison.wrong > 0) outcome.findings.push_back(wrong_values_finding(output, result, inputs));
    if (result.comparison.gross > 0) outcome.grossly_wrong.push_back(output.name);
}

Finding objection_finding(std::string_view message) {
    return {.cause = Cause::checker_objects, .evidence = Quote{printable(trim(message))}};
}

}  // namespace kgrade
