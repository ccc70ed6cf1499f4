// Values that changed on their way, by a conversion or by the type of the arithmetic.
#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/story/slips.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr unsigned bits_in_byte = 8;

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

/// A sum or a product of ints that the step divides, compares or converts, and takes for another number than it is.
std::optional<Slip> overflow_in(const Flow& flow, const TraceStep& step, StepId operand) {
    const TraceStep& made = flow.step(operand);
    if (made.form.is_real() || made.form.bytes != sizeof(std::int32_t) || step.from.bytes != made.form.bytes)
        return std::nullopt;
    // The instructions are the same with a sign and without, so only an input's type and the use can tell.
    const auto value_of = [&](StepId one) {
        const std::optional<InputElement> input = flow.input_of({one});
        return input ? flow.spot_of(*input).value : operand_of(flow, step, one);
    };
    double exact = 0;
    switch (made.kind) {
        case TraceKind::add: exact = value_of(made.a) + value_of(made.b); break;
        case TraceKind::subtract: exact = value_of(made.a) - value_of(made.b); break;
        case TraceKind::multiply: exact = value_of(made.a) * value_of(made.b); break;
        default: return std::nullopt;
    }
    const double seen = operand_of(flow, step, operand);
    // A constant that is taken away is added as a negative one, and an atomic's result is not recorded.
    const bool is_unsure = flow.step(made.a).is_atomic != 0 ||
                           (made.kind == TraceKind::add && flow.step(made.b).kind == TraceKind::constant);
    if (seen == exact || is_unsure || step.from.is_real()) return std::nullopt;
    return Slip{.kind = Slip::Kind::overflowed, .deed = flow.deed_of(made), .compared = {exact, seen}};
}

/// Whether the line itself cuts bits off, with `%` or with an `&` between two operands.
bool masks_on_purpose(const std::string& line) {
    const std::string code = replace_all(replace_all(line.substr(0, line.find("//")), " ", ""), "&&", ",");
    for (std::size_t at = 1; at < code.size(); ++at) {
        const bool follows_operand = is_identifier_letter(code[at - 1]) || code[at - 1] == ')' || code[at - 1] == ']';
        if (code[at] == '%' || (code[at] == '&' && follows_operand)) return true;
    }
    return false;
}

/// The bytes of its first operand that the step keeps, if it does no more than drop the others. Otherwise 0. A compiler
/// turns a variable of one or two bytes into a mask.
unsigned bytes_kept_by(const Flow& flow, const TraceStep& step) {
    if (step.kind == TraceKind::store) return step.within == 0 ? step.bytes : 0;
    if (step.form.is_real() || step.from.is_real()) return 0;
    if (step.kind == TraceKind::convert) return std::min(step.form.bytes, step.from.bytes);
    if (step.kind != TraceKind::other || flow.step(step.b).kind != TraceKind::constant) return 0;
    const std::uint64_t mask = flow.step(step.b).bits;
    if (step.bits != (flow.step(step.a).bits & mask)) return 0;
    if (mask == std::numeric_limits<std::uint8_t>::max()) return sizeof(std::uint8_t);
    return mask == std::numeric_limits<std::uint16_t>::max() ? sizeof(std::uint16_t) : 0;
}

/// A sum or a product that is put in one or two bytes, where it fits neither with a sign nor without.
std::optional<Slip> narrowed_at(const Flow& flow, const TraceStep& step) {
    const unsigned bytes = bytes_kept_by(flow, step);
    if (bytes == 0 || bytes > sizeof(std::uint16_t)) return std::nullopt;
    const TraceStep* made = &flow.step(step.a);
    // A byte is held in a register of two.
    for (int hops = 0; hops < 2 && made->kind == TraceKind::convert && bytes_kept_by(flow, *made) > bytes; ++hops)
        made = &flow.step(made->a);
    if (made->kind < TraceKind::add || made->kind > TraceKind::divide || made->form.is_real()) return std::nullopt;
    const double before = result_of(*made);
    const double values = std::exp2(bytes * bits_in_byte);
    if (before < values && before >= -values / 2) return std::nullopt;
    const Deed deed = flow.deed_of(*made);
    if (masks_on_purpose(flow.line_text(deed.where)) || masks_on_purpose(flow.line_text(flow.deed_of(step).where)))
        return std::nullopt;
    return Slip{
        .kind = Slip::Kind::narrowed, .deed = deed, .count = std::uint64_t{bytes} * bits_in_byte, .compared = {before}};
}

/// The division of integers whose result the step makes a float, or scales up. Null if there is none.
const TraceStep* share_used_by(const Flow& flow, const TraceStep& step) {
    const bool makes_real = step.kind == TraceKind::convert && step.form.is_real();
    if (!makes_real && step.kind != TraceKind::multiply) return nullptr;
    for (const auto& [operand, scale] : {std::pair(step.a, step.b), std::pair(step.b, step.a)}) {
        const TraceStep& quotient = flow.step(flow.origin_of({operand}).step);
        if (quotient.kind != TraceKind::divide || quotient.form.is_real()) continue;
        // `i / 32 * 32` rounds down on purpose.
        if (makes_real || flow.step(scale).bits != flow.step(quotient.b).bits) return &quotient;
    }
    return nullptr;
}

}  // namespace

std::optional<Slip> narrowing_on(const Flow& flow, const std::vector<StepId>& way) {
    // Optimised code works in as few bits as it can, where the others make no difference.
    if (!flow.is_as_written()) return std::nullopt;
    for (const StepId id : way) {
        if (std::optional<Slip> slip = narrowed_at(flow, flow.step(id))) return slip;
    }
    return std::nullopt;
}

std::optional<Slip> lossy_conversion(const Flow& flow, const std::vector<StepId>& way) {
    for (const StepId id : way) {
        const TraceStep& step = flow.step(id);
        if (step.kind != TraceKind::convert) continue;
        const TraceStep& made = flow.step(flow.origin_of({step.a}).step);
        const bool widens_half = step.from.is_real() && step.from.bytes < sizeof(float);
        if (widens_half && made.kind >= TraceKind::add && made.kind <= TraceKind::divide)
            return Slip{.kind = Slip::Kind::in_halves, .deed = flow.deed_of(made)};
        const double before = operand_of(flow, step, step.a);
        const double after = result_of(step);
        const bool is_coarse = !step.form.is_real() || step.form.bytes < sizeof(float);
        const bool can_lose = step.from.is_real() ? is_coarse : step.form.is_real();
        if (before == after || !can_lose || !std::isfinite(before + after)) continue;
        return Slip{.kind = step.form.is_real() ? Slip::Kind::rounded : Slip::Kind::cut_to_whole,
                    .deed = flow.deed_of(step),
                    .count = std::uint64_t{step.form.bytes} * bits_in_byte,
                    .compared = {before, after}};
    }
    return std::nullopt;
}

std::optional<Slip> doubtful_arithmetic(const Flow& flow, const Root& root, const std::vector<StepId>& way) {
    const std::vector<StepId> of_value = flow.ancestors(root.addends, false);
    for (const StepId id : way) {
        const TraceStep& step = flow.step(id);
        if (step.kind == TraceKind::compare || step.kind == TraceKind::convert || step.kind == TraceKind::divide ||
            operand_chosen_by(flow, step) != no_step) {
            for (const StepId operand : {step.a, step.b}) {
                if (std::optional<Slip> slip = negative_by_type(flow, step, operand)) return slip;
                if (std::optional<Slip> slip = overflow_in(flow, step, operand)) return slip;
            }
        }
        // An index is scaled after a division on purpose.
        if (step.kind == TraceKind::multiply && !std::ranges::binary_search(of_value, id)) continue;
        const TraceStep* share = share_used_by(flow, step);
        if (share == nullptr || result_of(*share) != 0) continue;
        const TraceStep& quotient = *share;
        const double dividend = operand_of(flow, quotient, quotient.a);
        if (dividend == 0) continue;
        return Slip{.kind = Slip::Kind::whole_quotient,
                    .deed = flow.deed_of(quotient),
                    .compared = {dividend, operand_of(flow, quotient, quotient.b)}};
    }
    return std::nullopt;
}

}  // namespace kgrade
