// Values that go from one step of the work to the next through a buffer, and what the steps leave out.
#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// Whether the thread's launch fills the place from elsewhere, and its test guards no cell that others write.
bool is_skipped_in_pass(const Flow& flow, const Detour& miss) {
    const std::uint32_t launch = flow.launch_of(miss.thread);
    std::set<std::uint32_t> written;
    for (const TraceStep& step : flow.trace().steps) {
        const bool is_access = step.kind == TraceKind::load || step.kind == TraceKind::store;
        if (!is_access || step.place != miss.place || flow.launch_of(step.thread) != launch) continue;
        if (step.kind == TraceKind::load) return false;
        written.insert(step.offset);
    }
    return std::ranges::none_of(flow.trace().detours, [&](const Detour& other) {
        if (other.line != miss.line || flow.launch_of(other.thread) != launch) return false;
        if (other.writes) return other.place == miss.place && written.contains(other.offset);
        // The cell holds already what the thread would have carried over.
        const auto origin = [&](const Detour& one) {
            const Source source = flow.origin_of({one.held, one.within});
            return std::pair(source.step, source.within);
        };
        return other.thread == miss.thread && other.offset == miss.offset && origin(other) == origin(miss);
    });
}

/// As padding is, which a pass is meant to leave alone.
bool is_set_to_constant(const Flow& flow, StepId held) {
    const TraceStep& origin = flow.step(flow.origin_of({held}).step);
    if (origin.kind == TraceKind::transfer) return flow.trace().transfers.at(origin.via).kind == Carriage::fill;
    return origin.kind == TraceKind::constant;
}

std::vector<const TraceStep*> loads_after(const Flow& flow, StepId store_id) {
    const TraceStep& store = flow.step(store_id);
    std::vector<const TraceStep*> loads;
    for (const TraceStep& load : std::span(flow.trace().steps).subspan(store_id)) {
        if (load.kind != TraceKind::load || load.place != store.place || load.is_atomic != 0) continue;
        if (!flow.is_shared(store.place) || block_of(load.thread) == block_of(store.thread)) loads.push_back(&load);
    }
    return loads;
}

}  // namespace

std::optional<Slip> cell_left_behind(const Inquiry& inquiry, const Account& account) {
    constexpr int most_tests_tried = 4;
    const Flow& flow = inquiry.flow;
    const Root& root = account.root.value();
    // By what was found, in which place and where. The root has no load.
    using Holding = std::tuple<StepId, std::uint32_t, std::uint64_t>;
    std::map<Holding, const TraceStep*> readers;
    const TraceStep& last = flow.step(root.addends[0].step);
    if (last.kind == TraceKind::store) readers[{root.addends[0].step, last.place, last.offset}] = nullptr;
    for (const StepId id : flow.ancestors(root.addends, false)) {
        const TraceStep& load = flow.step(id);
        if (load.kind != TraceKind::load || flow.is_shared(load.place)) continue;
        readers.try_emplace({load.a, load.place, load.offset}, &load);
        // It may have been copied since.
        const TraceStep& held = flow.step(load.a);
        if (held.kind == TraceKind::found) readers.try_emplace({load.a, held.place, load.within}, &load);
    }
    std::set<std::pair<std::uint32_t, std::uint32_t>> tried;
    for (const Detour& miss : flow.trace().detours) {
        const auto reader =
            miss.writes && !miss.is_later() ? readers.find({miss.held, miss.place, miss.offset}) : readers.end();
        if (reader == readers.end() || miss.leaves_loop() || is_set_to_constant(flow, miss.held)) continue;
        const TraceStep* load = reader->second;
        if (load != nullptr && flow.launch_of(load->thread) <= flow.launch_of(miss.thread)) continue;
        if (!tried.emplace(miss.line, flow.launch_of(miss.thread)).second) continue;
        if (tried.size() > most_tests_tried) break;
        if (!is_skipped_in_pass(flow, miss)) continue;
        Slip slip = slip_at(Slip::Kind::left_behind, flow, miss);
        slip.found = flow.spot_in(miss.place, miss.offset, miss.bytes);
        slip.other = load != nullptr ? std::optional(flow.deed_of(*load)) : std::nullopt;
        return slip;
    }
    return std::nullopt;
}

std::optional<Slip> update_missed(const Inquiry& inquiry, const Root& root, const std::vector<bool>& carries) {
    const Flow& flow = inquiry.flow;
    const TraceStep& own = flow.step(root.addends[0].step);
    if (own.kind != TraceKind::store) return std::nullopt;
    for (StepId id = root.addends[0].step; id < carries.size(); ++id) {
        const TraceStep& store = flow.step(id);
        if (store.kind != TraceKind::store || store.place != own.place || !carries[id]) continue;
        if (flow.deed_of(store).launch.kernel == flow.deed_of(own).launch.kernel) return std::nullopt;
        return Slip{.kind = Slip::Kind::update_missed,
                    .deed = flow.launch_deed(store),
                    .found = flow.spot_of(store, inquiry.form()),
                    .misstep = misstep_of(flow, store, store.bytes, true)};
    }
    return std::nullopt;
}

std::optional<Slip> result_unused(const Inquiry& inquiry, const Account& account, StepId store_id) {
    const Flow& flow = inquiry.flow;
    const Expectation& output = *inquiry.diff.output;
    const TraceStep& store = flow.step(store_id);
    const TraceStep& own = flow.step(account.root.value().addends[0].step);
    if (own.kind != TraceKind::store || !flow.is_shared(store.place) || own.thread != store.thread) return std::nullopt;
    const Spot result = flow.spot_of(store, inquiry.form());
    if (&own < &store || store.is_atomic != 0 ||
        !within(output.bound, result.value, output.want[account.element], output.scale_at(account.element)))
        return std::nullopt;
    return Slip{
        .kind = Slip::Kind::result_unused, .deed = flow.deed_of(own), .other = flow.deed_of(store), .found = result};
}

Slip slip_of_stranding(const Inquiry& inquiry, const std::vector<StepId>& way, const std::vector<bool>& carries,
                       StepId store_id) {
    const Flow& flow = inquiry.flow;
    const TraceStep& store = flow.step(store_id);
    Slip slip{
        .kind = Slip::Kind::term_stranded, .deed = flow.deed_of(store), .found = flow.spot_of(store, inquiry.form())};
    const std::vector<const TraceStep*> loads = loads_after(flow, store_id);
    const std::set<std::uint64_t> read = elements_of(loads, store.bytes);
    const std::uint64_t cell = store.offset / store.bytes;
    const bool is_read_elsewhere = std::ranges::any_of(loads, [&](const TraceStep* load) { return carries[load->a]; });
    if (read.size() > 1 && *read.rbegin() + 1 == read.size() && cell >= read.size() && !is_read_elsewhere) {
        slip.kind = Slip::Kind::term_passed_over;
        slip.other = std::exchange(slip.deed, flow.deed_of(*loads.back()));
        slip.extents = {static_cast<std::int64_t>(read.size())};
        return slip;
    }
    if (flow.is_shared(store.place)) return slip;
    for (const TraceStep* load : loads) {
        const auto id = static_cast<StepId>(load - flow.trace().steps.data());
        const bool is_of_same_pass = flow.step(load->a).kind == TraceKind::store &&
                                     flow.step(load->a).line == store.line &&
                                     flow.launch_of(flow.step(load->a).thread) == flow.launch_of(store.thread);
        if (!is_of_same_pass || load->offset == store.offset || !std::ranges::binary_search(way, id)) continue;
        if (flow.deed_of(*load).launch.kernel == slip.deed.launch.kernel) continue;
        slip.kind = Slip::Kind::term_passed_over;
        slip.other = std::exchange(slip.deed, flow.deed_of(*load));
        slip.wanted = flow.spot_of(*load, inquiry.form());
        return slip;
    }
    // A download may take it on to the host.
    const auto takes_it = [&](const TracedTransfer& one) {
        return one.kind == Carriage::download && one.place == store.place;
    };
    if (!loads.empty() || std::ranges::any_of(flow.trace().transfers, takes_it)) return slip;
    const std::vector<TracedLaunch>& launches = flow.trace().launches;
    const std::uint32_t launch = flow.launch_of(store.thread);
    const std::uint64_t site = launches.at(launch).host_site;
    const std::int64_t repeats = std::ranges::count(launches, site, &TracedLaunch::host_site);
    const bool is_output = flow.place(store.place).storage.name == inquiry.diff.output->name;
    const TraceStep& copied = flow.step(way.back());
    const bool is_copied_on = copied.kind == TraceKind::store && copied.place == store.place;
    if (repeats == 1 && (is_output || (is_copied_on && inquiry.diff.cells.size() > 1))) return slip;
    // Later launches have left it there, as when each takes a piece of the array, so one more would too.
    const std::span<const TracedLaunch> later = std::span(launches).subspan(launch + 1);
    if (std::ranges::find(later, site, &TracedLaunch::host_site) != later.end()) return slip;
    slip.kind = Slip::Kind::launch_lacking;
    slip.other = std::exchange(slip.deed, flow.launch_deed(store));
    if (repeats > 1) slip.extents = {repeats};
    if (is_copied_on) slip.wanted = flow.spot_of(copied, inquiry.form());
    return slip;
}

}  // namespace kgrade
