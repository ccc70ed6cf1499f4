// Elements that nothing wrote.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// Where the element would have had to be written: in the memory that it was copied from, if it was.
Where home_of(const Flow& flow, const Root& root) {
    const Source origin = flow.origin_of(root.addends[0]);
    const TraceStep& made = flow.step(origin.step);
    if (made.kind == TraceKind::found && !flow.place(made.place).is_given) return {made.place, origin.within};
    if (made.kind == TraceKind::transfer) {
        return {made.place, flow.trace().transfers.at(made.via).offset + origin.within};
    }
    return {root.place, root.offset};
}

std::vector<const TraceStep*> stores_to(const Flow& flow, std::uint32_t place) {
    std::vector<const TraceStep*> stores;
    for (const TraceStep& step : flow.trace().steps) {
        if (step.kind == TraceKind::store && step.place == place) stores.push_back(&step);
    }
    return stores;
}

/// Whether the same test, on the same values, keeps the thread in its place in another block from an element that is
/// written. It then only shares out the work, as for the threads of a halo.
bool shares_out_work(const Flow& flow, const Detour& miss, const std::vector<const TraceStep*>& stores) {
    std::set<std::uint32_t> written;
    for (const TraceStep* store : stores) written.insert(store->offset);
    return std::ranges::any_of(flow.trace().detours, [&](const Detour& other) {
        const bool is_alike = other.line == miss.line && other.left == miss.left && other.right == miss.right;
        const bool is_in_its_place = other.thread % threads_per_traced_block == miss.thread % threads_per_traced_block;
        return is_alike && is_in_its_place && miss.is_compared && other.writes && other.place == miss.place &&
               written.contains(other.offset);
    });
}

/// Of the threads that would have stored there, the one that missed by least. One more round of a loop may run into
/// the share of another thread, so that comes last.
const Detour* nearest_miss(const Inquiry& inquiry, Where where, std::uint64_t element,
                           const std::vector<const TraceStep*>& stores) {
    const Detour* nearest = nullptr;
    for (const Detour& detour : inquiry.flow.trace().detours) {
        if (!detour.writes || detour.place != where.place || where.offset - detour.offset >= detour.bytes) continue;
        if (runs_into_next_row(detour, inquiry.diff.output->shape, static_cast<std::int64_t>(element))) continue;
        const auto miss = [](const Detour& one) {
            return std::tuple(one.is_later(), one.leaves_loop(), std::fabs(one.left - one.right));
        };
        // A thread that returns from within a loop has first stayed in it, at the loop's own test.
        const bool gives_up =
            nearest != nullptr && nearest->thread == detour.thread && detour.is_later() && !nearest->leaves_loop();
        if (nearest == nullptr || gives_up || miss(detour) < miss(*nearest)) nearest = &detour;
    }
    return nearest != nullptr && !shares_out_work(inquiry.flow, *nearest, stores) ? nearest : nullptr;
}

/// As a counter is, which has no thread of its own, and lacks only its first value.
bool is_counted_by_many(const Flow& flow, const Detour& miss) {
    return miss.tested != no_step && std::ranges::any_of(flow.trace().detours, [&](const Detour& other) {
               return other.writes && other.place == miss.place && other.offset == miss.offset &&
                      other.thread != miss.thread;
           });
}

/// The bytes from the start on that the first thread stores with no gap.
std::uint64_t first_share(const std::vector<const TraceStep*>& stores) {
    std::map<std::uint64_t, unsigned> bytes_at;
    for (const TraceStep* store : stores) {
        if (store->thread == stores[0]->thread) bytes_at[store->offset] = store->bytes;
    }
    std::uint64_t end = 0;
    for (const auto& [offset, bytes] : bytes_at) end += offset == end ? bytes : 0;
    return end;
}

/// Whether one more round of that loop takes some thread back to an element that it has stored in an earlier one.
bool stores_anew_each_round(const Flow& flow, const Detour& miss) {
    return miss.ends_loop == LoopEnd::just_before &&
           std::ranges::any_of(flow.trace().detours, [&](const Detour& other) {
               const TraceStep& held = flow.step(other.held);
               return other.writes && other.leaves_loop() && other.line == miss.line && other.place == miss.place &&
                      held.kind == TraceKind::store && held.thread == other.thread && held.line == miss.access_line &&
                      flow.launch_of(other.thread) == flow.launch_of(miss.thread);
           });
}

/// The lowest store of a line that writes just `rest` neighbouring elements, each of which another line writes too.
const TraceStep* stray_tail(const Flow& flow, const std::vector<const TraceStep*>& stores, std::uint64_t rest,
                            std::size_t size) {
    std::map<SourceLine, std::vector<const TraceStep*>> by_line;
    for (const TraceStep* store : stores) by_line[flow.trace().lines.at(store->line)].push_back(store);
    const TraceStep* found = nullptr;
    for (const auto& entry : by_line) {
        const std::vector<const TraceStep*>& own = entry.second;
        const std::set<std::uint64_t> elements = elements_of(own, size);
        if (elements.size() != rest || *elements.rbegin() - *elements.begin() + 1 != rest) continue;
        std::vector<const TraceStep*> others = stores;
        std::erase_if(others, [&](auto* one) { return flow.trace().lines.at(one->line) == entry.first; });
        if (std::ranges::includes(elements_of(others, size), elements))
            found = std::ranges::min(own, {}, &TraceStep::offset);
    }
    return found;
}

/// Where threads store several elements side by side, and just those after the last whole group are unwritten, the test
/// is right to turn the next thread away.
Slip slip_of_miss(const Inquiry& inquiry, const Detour& miss, const std::vector<const TraceStep*>& stores) {
    Slip slip = slip_at(Slip::Kind::turned_away, inquiry.flow, miss);
    if (stores_anew_each_round(inquiry.flow, miss)) {
        slip.kind = Slip::Kind::stored_in_loop;
        return slip;
    }
    const std::size_t size = size_of(inquiry.diff.output->type);
    const std::uint64_t group_bytes = stores.empty() || miss.bytes > size ? miss.bytes : first_share(stores);
    const std::vector<Cell>& cells = inquiry.diff.cells;
    const std::uint64_t group = group_bytes / size;
    const std::uint64_t rest = group > 1 ? cells.size() % group : 0;
    if (rest == 0 || inquiry.diff.count(Cell::unwritten) != rest) return slip;
    if (!std::ranges::all_of(std::span(cells).last(rest), [](Cell cell) { return cell == Cell::unwritten; }))
        return slip;
    if (const TraceStep* tail = stray_tail(inquiry.flow, stores, rest, size)) {
        return {.kind = Slip::Kind::tail_misplaced,
                .deed = inquiry.flow.deed_of(*tail),
                .found = inquiry.output_spot(tail->offset / size),
                .count = rest,
                .total = group};
    }
    // A test of each element, such as `i < n - 1`, may turn a thread away in the middle of its group, or at the start.
    const auto is_by_it = [&](const TraceStep* store) { return store->thread == miss.thread; };
    const bool stops_one_short =
        rest == 1 && miss.left + 1 >= static_cast<double>(cells.size()) && std::fabs(miss.left - miss.right) <= 1;
    if (miss.bytes == size && (std::ranges::any_of(stores, is_by_it) || stops_one_short || cells.size() < 2 * group))
        return slip;
    slip.kind = Slip::Kind::partial_group;
    slip.count = rest;
    slip.total = group;
    return slip;
}

/// Another buffer ends with the right values in it. It was last written after that step, if there is one.
std::optional<Slip> answer_left_in_buffer(const Inquiry& inquiry, std::uint32_t home,
                                          const TraceStep* after = nullptr) {
    const Flow& flow = inquiry.flow;
    const Expectation& output = *inquiry.diff.output;
    const std::size_t size = size_of(output.type);
    for (const Snapshot& remains : flow.trace().remains) {
        if (remains.place == home || remains.data.size() < output.want.size() * size) continue;
        const std::vector<const TraceStep*> stores = stores_to(flow, remains.place);
        bool is_right = !stores.empty() && (after == nullptr || stores.back() > after);
        for (std::size_t i = 0; is_right && i < output.want.size(); ++i) {
            const Number value = element_at(output.type, remains.data.data(), i);
            is_right = !output.matters(i) || within(output.bound, value, output.want[i], output.scale_at(i));
        }
        if (!is_right) continue;
        return Slip{.kind = Slip::Kind::never_stored,
                    .deed = flow.deed_of(*stores.back()),
                    .found = flow.spot_in(remains.place, 0, size)};
    }
    return std::nullopt;
}

/// An output that has a count is unwritten at a place that matters, and written at one that does not.
std::optional<Slip> store_past_count(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores) {
    const OutputDiff& diff = inquiry.diff;
    if (diff.output->counted_by.empty()) return std::nullopt;
    for (const TraceStep* store : stores) {
        const std::uint64_t element = store->offset / size_of(diff.output->type);
        if (element >= diff.cells.size() || diff.cells[element] != Cell::ignored) continue;
        return Slip{.kind = Slip::Kind::past_count,
                    .deed = inquiry.flow.deed_of(*store),
                    .found = inquiry.output_spot(element),
                    .count = diff.cells.size() - diff.count(Cell::ignored)};
    }
    return std::nullopt;
}

/// No thread is seen to turn away from the element, and `stores` are those of the others.
std::optional<Slip> slip_of_others(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores,
                                   std::uint64_t element) {
    if (std::optional<Slip> slip = store_past_count(inquiry, stores)) return slip;
    const std::size_t size = size_of(inquiry.diff.output->type);
    const std::set<std::uint64_t> written = elements_of(stores, size);
    // A loop that ends many rounds early is seen to miss only the first element after it.
    std::uint64_t first_gap = 0;
    while (written.contains(first_gap)) ++first_gap;
    const Where first{stores[0]->place, first_gap * size};
    const bool is_turned_away = nearest_miss(inquiry, first, first_gap, stores) != nullptr;
    return slip_of_coverage(inquiry, stores, element, is_turned_away);
}

}  // namespace

bool runs_into_next_row(const Detour& detour, const Shape& shape, std::int64_t element) {
    if (!detour.is_compared || (detour.address_indices & ~detour.tested_indices) == 0) return false;
    const double index = std::max(detour.left, detour.right);
    const double bound = std::min(detour.left, detour.right);
    const Shape position = position_of(element, shape);
    if (bound >= 0 && std::ranges::find(position, index) != position.end()) return false;
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
        const auto extent = static_cast<double>(shape[axis]);
        if (bound >= 0 && bound != extent && bound != extent - 1) continue;
        // In a test such as `column + 1 < width`, what is compared is not the index.
        if (std::fmod((bound < 0 ? bound : index) - static_cast<double>(position[axis]), extent) == 0) return true;
    }
    return false;
}

Slip slip_at(Slip::Kind kind, const Flow& flow, const Detour& detour) {
    Slip slip{.kind = kind,
              .deed = flow.deed_of(detour.thread, detour.line),
              .other = flow.deed_of(detour.thread, detour.access_line),
              .ends_loop = detour.leaves_loop(),
              .breaks_off = detour.is_later()};
    if (detour.is_compared && std::isfinite(detour.left + detour.right)) slip.compared = {detour.left, detour.right};
    return slip;
}

bool is_untouched(const Inquiry& inquiry, const Account& account) {
    if (!account.root || account.root->addends.size() != 1) return false;
    const Source source = account.root->addends[0];
    const TraceKind kind = inquiry.flow.step(source.step).kind;
    return kind == TraceKind::found || kind == TraceKind::transfer;
}

std::optional<Slip> slip_of_gap(const Inquiry& inquiry, const Account& account) {
    const Flow& flow = inquiry.flow;
    const bool is_idle = flow.trace().launches.empty() && flow.trace().transfers.size() == 1;
    if (is_idle && inquiry.diff.count(Cell::wrong) + inquiry.diff.count(Cell::right) == 0)
        return Slip{.kind = Slip::Kind::nothing_done};
    if (!account.root) return downloads_short_of(inquiry, account.element);
    const Where home = home_of(flow, *account.root);
    if (std::optional<Slip> slip = copy_before_store(flow, *account.root, home)) return slip;
    const unsigned size = size_of(inquiry.diff.output->type);
    const std::vector<const TraceStep*> stores = stores_to(flow, home.place);
    const auto is_atomic = [](const TraceStep* store) { return store->is_atomic; };
    if (std::ranges::all_of(stores, is_atomic)) {
        if (std::optional<Slip> slip = transfer_short_of(flow, home, size)) return slip;
    }
    // Only where the memory is laid out as the output is.
    if (home.offset != account.element * size) return std::nullopt;
    const Detour* miss =
        inquiry.diff.output->any_order ? nullptr : nearest_miss(inquiry, home, account.element, stores);
    if (miss != nullptr && is_counted_by_many(flow, *miss)) return std::nullopt;
    if (miss != nullptr) return slip_of_miss(inquiry, *miss, stores);
    if (!stores.empty()) return slip_of_others(inquiry, stores, account.element);
    if (flow.trace().launches.empty()) return std::nullopt;
    Slip slip = answer_left_in_buffer(inquiry, home.place).value_or(Slip{.kind = Slip::Kind::never_stored});
    if (slip.found && account.root->download != 0) {
        slip.deed = flow.host_deed(flow.trace().transfers.at(account.root->download).host_site);
    }
    return slip;
}

std::optional<Slip> right_values_elsewhere(const Inquiry& inquiry, const Root& root, bool only_if_later) {
    // One right value may well be a partial result that is then spoilt.
    if (inquiry.diff.cells.size() == 1) return std::nullopt;
    const std::vector<const TraceStep*> own = stores_to(inquiry.flow, inquiry.flow.step(root.addends[0].step).place);
    return answer_left_in_buffer(inquiry, root.place, only_if_later && !own.empty() ? own.back() : nullptr);
}

}  // namespace kgrade
