// Finished sums and counts that are added where they do not belong.
#include <algorithm>
#include <map>

#include "analysis/story/slips.hpp"

namespace kgrade {

std::optional<Slip> sum_carried_over(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way) {
    const Flow& flow = inquiry.flow;
    const StepId own_id = account.root.value().addends[0].step;
    const TraceStep& own = flow.step(own_id);
    if (own.kind != TraceKind::store) return std::nullopt;
    for (StepId id = own_id; id-- > 1;) {
        const TraceStep& earlier = flow.step(id);
        if (earlier.kind != TraceKind::store || earlier.thread != own.thread || earlier.place != own.place) continue;
        if (earlier.offset == own.offset || !std::ranges::binary_search(way, earlier.a)) return std::nullopt;
        const std::optional<Expansion> carried = expand(flow, {.addends = {{id}}}, inquiry.form(), false);
        if (!carried || carried->terms.empty()) return std::nullopt;
        Products rest = account.made.value().terms;
        for (const auto& [factors, weight] : carried->terms) {
            if (!account.needed()->contains(factors)) rest.erase(factors);
        }
        if (rest.size() != account.needed()->size() || rest.size() == account.made->terms.size()) return std::nullopt;
        const auto goes_on = [&](StepId one) {
            const TraceStep& step = flow.step(one);
            return step.kind >= TraceKind::add && (step.a == earlier.a || step.b == earlier.a || step.c == earlier.a);
        };
        const auto next = std::ranges::find_if(way, goes_on);
        if (next == way.end()) return std::nullopt;
        return Slip{.kind = Slip::Kind::sum_carried_over,
                    .deed = flow.deed_of(flow.step(*next)),
                    .found = flow.spot_of(earlier, inquiry.form())};
    }
    return std::nullopt;
}

std::optional<Slip> blind_count(const Inquiry& inquiry, const Account& account) {
    const Flow& flow = inquiry.flow;
    const Products& made = account.made.value().terms;
    const auto is_count = [](const auto& term) { return term.second.is_count; };
    if (inquiry.form().is_real() || made.size() != 1 || !made.contains({}) ||
        !std::ranges::all_of(*account.needed(), is_count))
        return std::nullopt;
    const Weight& constant = made.at({});
    const TraceStep& user = flow.step(constant.scaled_at);
    if (flow.step(constant.constant).kind != TraceKind::constant || flow.step(user.a).is_atomic == 0)
        return std::nullopt;
    return Slip{.kind = Slip::Kind::blind_count,
                .deed = flow.deed_of(user),
                .terms = {{.factor = constant.factor / constant.times}}};
}

std::optional<Slip> added_by_many(const Flow& flow, const std::vector<StepId>& way) {
    // By where the addend was made.
    std::map<StepId, std::vector<const TraceStep*>> additions;
    for (const StepId id : way) {
        const TraceStep& step = flow.step(id);
        if (step.kind != TraceKind::add || flow.step(step.a).is_atomic == 0) continue;
        const StepId origin = flow.origin_of({step.b}).step;
        if (flow.step(origin).kind >= TraceKind::add) additions[origin].push_back(&step);
    }
    for (const auto& [origin, steps] : additions) {
        if (steps.size() < 2 || steps[0]->thread == steps[1]->thread) continue;
        return Slip{.kind = Slip::Kind::added_by_many, .deed = flow.deed_of(*steps[1]), .count = steps.size()};
    }
    return std::nullopt;
}

}  // namespace kgrade
