// Terms that stand in the place of others: which read picked the wrong element.
#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/story/differences.hpp"

namespace kgrade {
namespace {

class Misreading : Difference {
public:
    explicit Misreading(const Difference& difference) : Difference(difference) {}

    [[nodiscard]] std::optional<Slip> misread_by(const Misindexing& rule) const {
        const std::vector<std::string>& arrays = rule.displacement.arrays;
        for (const auto* lacking : missing_) {
            for (const InputElement& wanted : lacking->first) {
                const Spot spot = flow_.spot_of(wanted);
                if (std::ranges::find(arrays, spot.storage.name) == arrays.end()) continue;
                const std::optional<std::int64_t> index = rule.moved(spot.storage.shape, wanted.index);
                if (!index || *index == wanted.index || reads_of({wanted.argument, *index}).empty()) continue;
                Slip slip = misread(wanted, {wanted.argument, *index});
                slip.kind = Slip::Kind::misread;
                slip.displacement = rule.displacement;
                return slip;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> misplaced(const std::optional<Misindexing>& rule) const {
        const std::optional<std::uint64_t> owner = rightful_owner(inquiry_, account_);
        return owner ? std::optional(misplaced_value(inquiry_, account_, *owner, rule)) : std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> exchanged() const {
        const Factors& lacking = missing_[0]->first;
        std::optional<Slip> of_other_array;
        std::optional<Slip> of_pair;
        for (const auto* stray : extra_) {
            Factors wanted;
            Factors found;
            std::ranges::set_difference(lacking, stray->first, std::back_inserter(wanted));
            std::ranges::set_difference(stray->first, lacking, std::back_inserter(found));
            if (wanted.size() != 1 || found.size() != 1) continue;
            if (wanted[0].argument == found[0].argument) {
                if (lacking.size() == 1 && rightful_owner(inquiry_, account_)) break;
                Slip slip = misread(wanted[0], found[0]);
                const bool is_needed_too =
                    lacking.size() == 2 && std::ranges::binary_search(account_.need->elements.value(), found[0]);
                if (slip.kind != Slip::Kind::misread || !is_needed_too) return slip;
                if (is_alone_in_falling_short(wanted[0].argument)) return slip;
                // Either index may be the wrong one.
                if (!of_pair)
                    of_pair = Slip{.kind = Slip::Kind::wrong_pair,
                                   .deed = last_product(),
                                   .terms = {term(*stray), term(*missing_[0])}};
                continue;
            }
            if (!of_other_array) of_other_array = misread(wanted[0], found[0]);
        }
        if (std::optional<Slip> slip = misplaced(std::nullopt)) return slip;
        return of_pair ? of_pair : of_other_array;
    }

    [[nodiscard]] std::optional<Slip> reread() const {
        const Product* twice = first_repeated();
        const Factors& lacking = missing_.at(0)->first;
        if (twice == nullptr || twice->first.size() != lacking.size()) return std::nullopt;
        for (std::size_t side = 0; side < lacking.size(); ++side) {
            const InputElement found = twice->first[side];
            if (found == lacking[side]) continue;
            const Slip slip = misread(lacking[side], found);
            const bool is_one_array_for_two = found.argument != lacking[side].argument && missing_.size() == 1 &&
                                              lacking.size() == 1 && twice->second.times == 2;
            if (slip.kind == Slip::Kind::index_stuck || is_one_array_for_two) return slip;
        }
        return std::nullopt;
    }

private:
    /// The loads on the way that take `found` from a tile which holds `wanted` at that time.
    [[nodiscard]] Steps picks_from_tile(InputElement wanted, InputElement found) const {
        std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> cells;
        Steps picks;
        StepId seen = 0;
        for (const StepId id : way_) {
            const TraceStep& load = flow_.step(id);
            if (load.kind != TraceKind::load || flow_.step(load.a).kind != TraceKind::store) continue;
            if (flow_.input_of({id}) != found) continue;
            for (; seen < id; ++seen) {
                const TraceStep& store = flow_.step(seen);
                if (store.kind != TraceKind::store) continue;
                const std::tuple cell(store.place, block_of(store.thread), store.offset);
                cells.erase(cell);
                if (flow_.input_of({store.a, store.within}) == wanted) cells.insert(cell);
            }
            const auto is_in_tile = [&](const auto& cell) {
                return std::get<0>(cell) == load.place && std::get<1>(cell) == block_of(load.thread);
            };
            if (std::ranges::any_of(cells, is_in_tile)) picks.push_back(&load);
        }
        return picks;
    }

    /// By one instruction of one thread, so in a loop.
    [[nodiscard]] static bool is_read_again(const Steps& reads) {
        return reads.size() > 1 && reads[0]->thread == reads[1]->thread && reads[0]->line == reads[1]->line;
    }

    [[nodiscard]] Slip misread(InputElement wanted, InputElement found) const {
        Slip slip{.kind = Slip::Kind::misread,
                  .deed = writer(),
                  .wanted = flow_.spot_of(wanted),
                  .found = flow_.spot_of(found)};
        const Steps reads = reads_of(found);
        // What is fetched twice is in its tile twice, whichever cell is then picked.
        Steps picks = reads.size() > 1 ? Steps{} : picks_from_tile(wanted, found);
        if (picks.empty()) picks = reads;
        if (picks.empty()) return slip;
        // Of two reads of one element, the later is the odd one.
        const TraceStep& odd = *picks.back();
        slip.deed = flow_.deed_of(odd);
        if (odd.kind == TraceKind::load) slip.accessed = flow_.spot_of(odd, inquiry_.form());
        if (wanted.argument == found.argument && is_read_again(picks)) {
            slip.kind = Slip::Kind::index_stuck;
            return slip;
        }
        // It may be a copy that took the wrong elements.
        if (reads.empty() || reads.back()->via == 0) return slip;
        const TracedTransfer& copy = flow_.trace().transfers.at(reads.back()->via);
        const bool is_whole_copy = copy.bytes == flow_.place(copy.place).bytes;
        if (wanted.argument != found.argument || !is_whole_copy) slip.other = flow_.host_deed(copy.host_site);
        return slip;
    }

    /// Whether some needed elements of this input never arrive, while all of the others' do.
    [[nodiscard]] bool is_alone_in_falling_short(std::uint32_t argument) const {
        std::vector<InputElement> absent;
        std::ranges::set_difference(account_.need->elements.value(), flow_.inputs_among(way_),
                                    std::back_inserter(absent));
        return !absent.empty() && absent.front().argument == argument && absent.back().argument == argument;
    }

    [[nodiscard]] Deed last_product() const {
        const auto multiplies = [&](StepId id) {
            return flow_.step(id).kind == TraceKind::multiply || flow_.step(id).kind == TraceKind::multiply_add;
        };
        const auto last = std::find_if(way_.rbegin(), way_.rend(), multiplies);
        return last == way_.rend() ? writer() : flow_.deed_of(flow_.step(*last));
    }
};

/// Where the two elements' threads differ only in an index that no read on the way uses, that is why they read the
/// same.
void blame_reads(Slip& slip, const Flow& flow, const Root& root, const Root& owner) {
    const TraceStep& own = flow.step(root.addends[0].step);
    const TraceStep& other = flow.step(owner.addends[0].step);
    if (own.kind != TraceKind::store || other.kind != TraceKind::store) return;
    if (flow.launch_of(own.thread) != flow.launch_of(other.thread)) return;
    const TraceStep* first = nullptr;
    std::set<SourceLine> lines;
    Indices used = 0;
    for (const StepId id : flow.ancestors(root.addends, true)) {
        const TraceStep& load = flow.step(id);
        if (load.kind != TraceKind::load) continue;
        lines.insert(flow.trace().lines.at(load.line));
        used |= load.indices;
        if (first == nullptr) first = &load;
    }
    slip.unused_index = unused_index(flow.deed_of(own), flow.deed_of(other), used);
    if (!slip.unused_index.empty() && lines.size() == 1) slip.deed = flow.deed_of(*first);
}

}  // namespace

std::optional<Slip> slip_by_rule(const Difference& difference, const Misindexing& rule) {
    const Misreading misreading(difference);
    return rule.is_of_output ? misreading.misplaced(rule) : misreading.misread_by(rule);
}

std::optional<Slip> slip_of_exchange(const Difference& difference) { return Misreading(difference).exchanged(); }

std::optional<Slip> slip_of_rereading(const Difference& difference) { return Misreading(difference).reread(); }

Slip misplaced_value(const Inquiry& inquiry, const Account& account, std::uint64_t owner,
                     const std::optional<Misindexing>& rule) {
    const Flow& flow = inquiry.flow;
    Slip slip{.kind = Slip::Kind::misplaced, .deed = writer_of(flow, account), .wanted = inquiry.output_spot(owner)};
    if (rule) {
        slip.displacement = rule->displacement;
    } else if (const std::optional<Root> of_owner = flow.root_of(inquiry.diff.output->name, owner)) {
        blame_reads(slip, flow, account.root.value(), *of_owner);
    }
    return slip;
}

}  // namespace kgrade
