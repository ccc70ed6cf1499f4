// Values that changed on their way, by a conversion or by the type of the arithmetic.
#include <cmath>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

double operand_of(const Flow& flow, const TraceStep& step, StepId operand) {
    return static_cast<double>(number_of(flow.step(operand).bits, step.from));
}

double result_of(const TraceStep& step) { return static_cast<double>(number_of(step.bits, step.form)); }

/// An element of an unsigned input, which the step sees as negative.
std::optional<Slip> negative_by_type(const Flow& flow, const TraceStep& step, StepId operand) {
    if (operand == no_step || step.from.kind != NumberForm::whole_with_sign) return std::nullopt;
    const std::optional<InputElement> input = flow.input_of({operand});
    const double seen = operand_of(flow, step, operand);
    if (!input || seen >= 0 || flow.spot_of(*input).value < 0) return std::nullopt;
    const Spot spot = flow.spot_of(*input);
    return Slip{
        .kind = Slip::Kind::taken_as_signed, .deed = flow.deed_of(step), .found = spot, .compared = {spot.value, seen}};
}

}  // namespace

std::optional<Slip> lossy_conversion(const Flow& flow, const std::vector<StepId>& way) {
    for (const StepId id : way) {
        const TraceStep& step = flow.step(id);
        if (step.kind != TraceKind::convert) continue;
        const double before = operand_of(flow, step, step.a);
        const double after = result_of(step);
        const bool is_coarse = !step.form.is_real() || step.form.bytes < sizeof(float);
        if (before == after || !is_coarse || !step.from.is_real() || !std::isfinite(before + after)) continue;
        return Slip{.kind = step.form.is_real() ? Slip::Kind::rounded : Slip::Kind::cut_to_whole,
                    .deed = flow.deed_of(step),
                    .compared = {before, after}};
    }
    return std::nullopt;
}

std::optional<Slip> doubtful_arithmetic(const Flow& flow, const std::vector<StepId>& way) {
    for (const StepId id : way) {
        const TraceStep& step = flow.step(id);
        if (step.kind == TraceKind::compare || step.kind == TraceKind::convert) {
            for (const StepId operand : {step.a, step.b}) {
                if (std::optional<Slip> slip = negative_by_type(flow, step, operand)) return slip;
            }
        }
        // A share that is worked out in integers, and only then made a float.
        if (step.kind != TraceKind::convert || !step.form.is_real()) continue;
        const TraceStep& quotient = flow.step(flow.origin_of({step.a}).step);
        if (quotient.kind != TraceKind::divide || quotient.form.is_real() || result_of(quotient) != 0) continue;
        const double dividend = operand_of(flow, quotient, quotient.a);
        if (dividend == 0) continue;
        return Slip{.kind = Slip::Kind::whole_quotient,
                    .deed = flow.deed_of(quotient),
                    .compared = {dividend, operand_of(flow, quotient, quotient.b)}};
    }
    return std::nullopt;
}

}  // namespace kgrade
