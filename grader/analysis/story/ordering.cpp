// Outputs that are an input in another order.
#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// For each element, the input that it is a copy of. Empty unless each is of another.
std::vector<InputElement> copied_inputs(const Inquiry& inquiry) {
    std::vector<InputElement> inputs;
    for (std::uint64_t element = 0; element < inquiry.diff.cells.size(); ++element) {
        const std::optional<Root> root = inquiry.flow.root_of(inquiry.diff.output->name, element);
        const std::optional<InputElement> input = root ? inquiry.flow.input_of(root->addends.at(0)) : std::nullopt;
        if (!input) return {};
        inputs.push_back(*input);
    }
    return std::set(inputs.begin(), inputs.end()).size() == inputs.size() ? inputs : std::vector<InputElement>{};
}

}  // namespace

std::optional<Slip> pair_never_compared(const Inquiry& inquiry) {
    const Flow& flow = inquiry.flow;
    const std::vector<Number>& want = inquiry.diff.output->want;
    if (!std::ranges::is_sorted(want)) return std::nullopt;
    const std::vector<InputElement> inputs = copied_inputs(inquiry);
    if (inputs.empty()) return std::nullopt;

    const TraceStep* last_test = nullptr;
    std::set<std::pair<double, double>> compared;
    for (const TraceStep& step : flow.trace().steps) {
        if (step.kind != TraceKind::compare) continue;
        const std::optional<InputElement> left = flow.input_of({step.a});
        const std::optional<InputElement> right = flow.input_of({step.b});
        if (!left || !right) continue;
        const auto left_value = static_cast<double>(number_of(flow.step(step.a).bits, inquiry.form()));
        const auto right_value = static_cast<double>(number_of(flow.step(step.b).bits, inquiry.form()));
        compared.insert(std::minmax(left_value, right_value));
        last_test = &step;
    }
    if (last_test == nullptr) return std::nullopt;

    // Whatever sorts by comparing must compare each two that end side by side.
    std::vector<std::uint64_t> places(want.size());
    std::iota(places.begin(), places.end(), 0);
    const auto value_at = [&](std::uint64_t place) { return inquiry.diff.got->at(place); };
    std::ranges::stable_sort(places, {}, value_at);
    if (!std::ranges::equal(places, want, {}, value_at)) return std::nullopt;
    for (std::size_t rank = 1; rank < places.size(); ++rank) {
        const Spot smaller = inquiry.output_spot(places[rank - 1]);
        const Spot larger = inquiry.output_spot(places[rank]);
        if (larger.element > smaller.element || compared.contains({smaller.value, larger.value})) continue;
        return Slip{.kind = Slip::Kind::never_compared,
                    .deed = flow.deed_of(*last_test),
                    .wanted = smaller,
                    .found = larger,
                    .count = flow.trace().launches.size()};
    }
    return std::nullopt;
}

}  // namespace kgrade
