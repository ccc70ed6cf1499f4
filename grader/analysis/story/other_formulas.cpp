// What can be told where the formula or the kernel's work is no sum of products.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// Null if no thread reads the argument, or host code has changed it on its way.
const TraceStep* first_read_of(const Flow& flow, const std::string& argument) {
    for (const TraceStep& step : flow.trace().steps) {
        const std::vector<InputElement> read = flow.inputs_read_by(step);
        if (!read.empty() && flow.assignment().arguments[read[0].argument].name == argument) return &step;
    }
    return nullptr;
}

/// An input that the answer depends on, and that the kernel which gathers the others never reads.
std::optional<Slip> lost_dependence(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way) {
    const Flow& flow = inquiry.flow;
    if (account.need == nullptr || !account.need->elements || account.need->elements->empty()) return std::nullopt;
    const std::uint32_t argument = account.need->elements->back().argument;
    const TraceStep* read = first_read_of(flow, flow.assignment().arguments[argument].name);
    if (read == nullptr) return std::nullopt;
    const auto kernel_of = [&](const TraceStep& step) {
        return flow.trace().launches.at(flow.launch_of(step.thread)).launch.kernel;
    };
    const std::vector<InputElement> arrived = flow.inputs_among(way);
    std::set<InputElement> seen(arrived.begin(), arrived.end());
    const std::string kernel = kernel_of(*read);
    std::size_t reads = 0;
    for (const TraceStep& step : flow.trace().steps) {
        const std::vector<InputElement> elements = flow.inputs_read_by(step);
        if (elements.empty() || kernel_of(step) != kernel) continue;
        seen.insert(elements.begin(), elements.end());
        reads += std::ranges::count(elements, argument, &InputElement::argument);
    }
    const Argument& input = flow.assignment().arguments[argument];
    // Windows overlap by design, and take more reads than there are elements.
    const bool shares_out = reads <= flow.trial().inputs.at(input.name).count();
    for (const InputElement& needed : *account.need->elements) {
        if (needed.argument != argument || seen.contains(needed)) continue;
        return Slip{.kind = Slip::Kind::term_unread,
                    .deed = flow.deed_of(*read),
                    .wanted = flow.spot_of(needed),
                    .misstep = shares_out ? misstep_of(flow, *read, size_of(input.type), false) : std::nullopt};
    }
    return std::nullopt;
}

/// Every element lies on one straight line with its right value.
std::optional<Slip> other_scale(const Inquiry& inquiry, const Account& account) {
    constexpr std::size_t fewest_telling_values = 5;
    constexpr double least_range_in_errors = 16;
    const OutputDiff& diff = inquiry.diff;
    const std::vector<Number>& want = diff.output->want;
    const TraceStep* last = last_arithmetic_of(inquiry.flow, account.root.value());
    if (last == nullptr || !diff.output->ignored.empty() || diff.output->is_judged_whole()) return std::nullopt;
    if (std::set(want.begin(), want.end()).size() < fewest_telling_values) return std::nullopt;
    const auto [least, greatest] = std::ranges::minmax_element(want);
    const Number low = diff.got->at(least - want.begin());
    const Number high = diff.got->at(greatest - want.begin());
    const Number slope = (high - low) / (*greatest - *least);
    // Both sides of a whole number may have been cut.
    const Number error = inquiry.form().is_real() ? 1e-4 * std::fabs(high - low) : 1 + std::fabs(slope);
    if (high == low || !(std::fabs(high - low) >= least_range_in_errors * error)) return std::nullopt;
    // Small errors leave the values near the right line too.
    if (std::fabs(low - *least) <= error && std::fabs(high - *greatest) <= error) return std::nullopt;
    for (std::size_t i = 0; i < want.size(); ++i) {
        if (!(std::fabs(diff.got->at(i) - low - slope * (want[i] - *least)) <= error)) return std::nullopt;
    }
    return Slip{.kind = Slip::Kind::other_scale,
                .deed = inquiry.flow.deed_of(*last),
                .terms = {{.factor = static_cast<double>(*least)}, {.factor = static_cast<double>(*greatest)}},
                .compared = {static_cast<double>(low), static_cast<double>(high)}};
}

const char* sign_of(TraceKind kind) {
    switch (kind) {
        case TraceKind::add: return "+";
        case TraceKind::subtract: return "-";
        case TraceKind::multiply: return "*";
        case TraceKind::divide: return "/";
        default: return nullptr;
    }
}

/// `form` is how its user takes the step's bits. What lies beyond `operations_left` is given as a value.
Working working_at(const Flow& flow, StepId id, NumberForm form, const TraceStep& last, int& operations_left) {
    const TraceStep& step = flow.step(id);
    Working working{.value = static_cast<double>(number_of(step.bits, form))};
    const bool is_on_line =
        step.thread == last.thread && flow.trace().lines.at(step.line) == flow.trace().lines.at(last.line);
    if (!is_on_line || operations_left == 0 || step.kind < TraceKind::add) return working;
    const auto operand = [&](StepId one) { return working_at(flow, one, step.from, last, operations_left); };
    if (step.kind == TraceKind::convert) {
        // A cast has no sign, so one that changes its value hides what came before. So does a chain of them.
        const TraceStep& before = flow.step(step.a);
        const bool is_plain = before.kind != TraceKind::convert && number_of(before.bits, step.from) == working.value;
        return is_plain ? operand(step.a) : working;
    }
    const bool is_fused = step.kind == TraceKind::multiply_add;
    if (sign_of(step.kind) == nullptr && !is_fused) return working;
    --operations_left;
    working.operation = is_fused ? "*" : sign_of(step.kind);
    working.operands = {operand(step.a), operand(step.b)};
    if (!is_fused) return working;
    const double value = std::exchange(working.value, working.operands[0].value * working.operands[1].value);
    return {.value = value, .operation = "+", .operands = {working, operand(step.c)}};
}

bool is_all_finite(const Working& working) {
    return std::isfinite(working.value) && std::ranges::all_of(working.operands, is_all_finite);
}

}  // namespace

const TraceStep* last_arithmetic_of(const Flow& flow, const Root& root) {
    if (root.addends.size() != 1) return nullptr;
    const TraceStep* step = &flow.step(flow.origin_of(root.addends[0]).step);
    // Conversions and the masks that stand for them only bring it into the output's type.
    const auto is_mask = [&] { return step->kind == TraceKind::other && flow.step(step->a).bits == step->bits; };
    while (step->kind == TraceKind::convert || is_mask()) step = &flow.step(flow.origin_of({step->a}).step);
    return step->kind >= TraceKind::add ? step : nullptr;
}

std::optional<Working> working_of(const Flow& flow, const TraceStep& last) {
    int operations_left = 5;
    // An atomic's result and a tensor core's are not recorded, and the optimiser computes otherwise than is written.
    if (!flow.is_as_written() || flow.step(last.a).is_atomic != 0 || flow.step(last.a).kind == TraceKind::part)
        return std::nullopt;
    Working working =
        working_at(flow, static_cast<StepId>(&last - flow.trace().steps.data()), last.form, last, operations_left);
    if (working.operands.empty() || !is_all_finite(working)) return std::nullopt;
    return working;
}

std::optional<Slip> slip_without_terms(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way,
                                       const std::optional<Misindexing>& misindexing) {
    const Flow& flow = inquiry.flow;
    if (misindexing && misindexing->is_of_output) {
        for (std::uint64_t owner = 0; owner < inquiry.diff.cells.size(); ++owner) {
            const auto place = misindexing->moved(inquiry.diff.output->shape, static_cast<std::int64_t>(owner));
            if (place == static_cast<std::int64_t>(account.element))
                return misplaced_value(inquiry, account, owner, misindexing);
        }
    }
    if (std::optional<Slip> slip = doubtful_arithmetic(flow, account.root.value(), way)) return slip;
    const TraceStep* read =
        misindexing && !misindexing->is_of_output ? first_read_of(flow, misindexing->displacement.arrays[0]) : nullptr;
    if (read != nullptr)
        return Slip{
            .kind = Slip::Kind::misread, .deed = flow.deed_of(*read), .displacement = misindexing->displacement};
    if (std::optional<Slip> slip = wrong_table_entry(inquiry, account)) return slip;
    if (std::optional<Slip> slip = other_scale(inquiry, account)) return slip;
    return lost_dependence(inquiry, account, way);
}

}  // namespace kgrade
