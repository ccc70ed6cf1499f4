// Copies and fills that stop short or come at the wrong time, and memory that an earlier call has left.
#include <algorithm>
#include <span>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

TransferKind kind_for_story(Carriage carriage) {
    if (carriage == Carriage::fill) return TransferKind::fill;
    return carriage == Carriage::download ? TransferKind::copy_from : TransferKind::copy_to;
}

Slip cut_short(const Flow& flow, const TracedTransfer& transfer, Spot left_out, std::uint64_t total) {
    return {.kind = Slip::Kind::short_transfer,
            .deed = flow.host_deed(transfer.host_site),
            .found = std::move(left_out),
            .count = transfer.bytes,
            .total = total,
            .transfer = kind_for_story(transfer.kind)};
}

/// A libwb program has its integers as floats.
bool is_size_of_an_array(const Flow& flow, std::uint64_t bytes) {
    return std::ranges::any_of(flow.assignment().arguments, [&](const Argument& one) {
        if (!one.is_array()) return false;
        const std::uint64_t count = element_count(one.shape_at(flow.trial().info.sizes));
        return bytes == count * size_of(one.type) || (flow.assignment().libwb && bytes == count * sizeof(float));
    });
}

/// Of those copies and fills that write the place.
std::vector<const TracedTransfer*> transfers_to(const Flow& flow, std::uint32_t place) {
    std::vector<const TracedTransfer*> transfers;
    for (const TracedTransfer& one : std::span(flow.trace().transfers).subspan(1)) {
        if (one.kind != Carriage::download && one.place == place) transfers.push_back(&one);
    }
    return transfers;
}

/// The load finds nothing there, and an input arrives afterwards.
std::optional<Slip> copy_after(const Flow& flow, StepId load_id, Where where) {
    const TraceStep& load = flow.step(load_id);
    for (const TracedTransfer* copy : transfers_to(flow, where.place)) {
        if (copy->kind != Carriage::upload || copy->first_later_step <= load_id) continue;
        if (where.offset - copy->offset >= copy->bytes) continue;
        return Slip{.kind = Slip::Kind::copy_too_late,
                    .deed = flow.host_deed(copy->host_site),
                    .other = flow.deed_of(load),
                    .found = flow.spot_in(where.place, where.offset, load.bytes)};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Slip> transfer_short_of(const Flow& flow, Where where, unsigned bytes) {
    const std::vector<const TracedTransfer*> transfers = transfers_to(flow, where.place);
    if (transfers.size() != 1) return std::nullopt;
    const TracedTransfer* only = transfers[0];
    if (only->offset != 0 || only->bytes >= where.offset + bytes) return std::nullopt;
    // A whole array in a buffer with room to spare: it is the index that goes too far.
    if (is_size_of_an_array(flow, only->bytes) && !is_size_of_an_array(flow, flow.place(where.place).bytes))
        return std::nullopt;
    return cut_short(flow, *only, flow.spot_in(where.place, where.offset, bytes), flow.place(where.place).bytes);
}

std::optional<Slip> downloads_short_of(const Inquiry& inquiry, std::uint64_t element) {
    const Flow& flow = inquiry.flow;
    std::vector<const TracedTransfer*> downloads;
    std::uint64_t moved = 0;
    for (const TracedTransfer& one : flow.trace().transfers) {
        if (one.kind != Carriage::download) continue;
        if (!downloads.empty() && one.host_site != downloads[0]->host_site) return std::nullopt;
        downloads.push_back(&one);
        moved += one.bytes;
    }
    const Bytes& whole = inquiry.diff.got->bytes;
    if (downloads.empty() || moved >= (element + 1) * size_of(inquiry.diff.output->type)) return std::nullopt;
    const TracedTransfer& first = *downloads[0];
    if (!std::equal(first.carried.data.begin(), first.carried.data.end(), whole.begin())) return std::nullopt;
    if (downloads.size() == 1 && flow.place(first.place).bytes < whole.size()) return std::nullopt;
    Slip slip = cut_short(flow, first, inquiry.output_spot(element), whole.size());
    slip.count = moved;
    slip.is_in_pieces = downloads.size() > 1;
    return slip;
}

std::optional<Slip> copy_before_store(const Flow& flow, const Root& root, Where home) {
    const std::uint32_t copy_id = root.download != 0 ? root.download : root.via;
    const TracedTransfer& copy = flow.trace().transfers.at(copy_id);
    if (copy.kind != Carriage::download && (copy_id == 0 || copy.place == home.place)) return std::nullopt;
    for (const TraceStep& store : std::span(flow.trace().steps).subspan(copy.first_later_step)) {
        if (store.kind != TraceKind::store || store.place != home.place || store.offset != home.offset) continue;
        return Slip{.kind = Slip::Kind::copy_too_early,
                    .deed = flow.host_deed(copy.host_site),
                    .other = flow.deed_of(store),
                    .found = flow.spot_in(home.place, home.offset, store.bytes)};
    }
    return std::nullopt;
}

std::optional<Slip> upload_replaced(const Flow& flow) {
    const std::vector<TracedTransfer>& transfers = flow.trace().transfers;
    for (std::size_t id = 1; id < transfers.size(); ++id) {
        const TracedTransfer& first = transfers[id];
        const std::optional<InputElement> brought =
            first.kind == Carriage::upload ? flow.input_at({first.first_later_step}) : std::nullopt;
        for (std::size_t later = id + 1; brought && later < transfers.size(); ++later) {
            const TracedTransfer& second = transfers[later];
            // An upload or a fill takes two steps at most, so any more are a kernel's. A copy may take the values on.
            const StepId steps_between = second.first_later_step - first.first_later_step;
            if (steps_between > 2 * (later - id) || second.kind == Carriage::copy) break;
            if (second.kind == Carriage::download || second.place != first.place) continue;
            if (second.offset != first.offset || second.bytes < first.bytes) continue;
            if (second.carried.data == first.carried.data) break;
            // The input has arrived by another copy, so that one was only needless.
            const auto reads_it = [&](const TraceStep& step) {
                return std::ranges::count(flow.inputs_read_by(step), *brought) > 0;
            };
            if (std::ranges::any_of(flow.trace().steps, reads_it)) return std::nullopt;
            return Slip{.kind = Slip::Kind::copy_replaced,
                        .deed = flow.host_deed(second.host_site),
                        .other = flow.host_deed(first.host_site),
                        .wanted = flow.spot_of(*brought),
                        .found = flow.spot_in(first.place, first.offset, 1)};
        }
    }
    return std::nullopt;
}

std::optional<Slip> never_copied(const Inquiry& inquiry, const Account& account, const std::vector<StepId>& way) {
    const Flow& flow = inquiry.flow;
    for (const VoidTerm& zero : account.made.value().void_terms) {
        const TraceStep& origin = flow.step(zero.origin.step);
        if (origin.kind != TraceKind::found || flow.place(origin.place).storage.kind != StorageKind::constant) continue;
        const auto fills_it = [&](const TracedTransfer& one) { return one.bytes > 0 && one.place == origin.place; };
        const auto transfer = std::ranges::find_if(flow.trace().transfers, fills_it);
        const auto reads_it = [&](StepId id) { return flow.step(id).a == zero.origin.step; };
        const auto load = std::ranges::find_if(way, reads_it);
        if (load == way.end()) continue;
        if (transfer != flow.trace().transfers.end() && transfer->first_later_step <= *load) continue;
        Slip slip{.kind = Slip::Kind::never_copied,
                  .deed = flow.deed_of(flow.step(*load)),
                  .found = flow.spot_of(flow.step(*load), inquiry.form())};
        if (transfer != flow.trace().transfers.end()) slip.other = flow.host_deed(transfer->host_site);
        return slip;
    }
    return std::nullopt;
}

std::optional<Slip> slip_of_memory(const Inquiry& inquiry, const Account& account) {
    const Flow& flow = inquiry.flow;
    const Root& root = account.root.value();
    // A copy may end within the element.
    if (root.via != 0 && root.addends.size() == 1) {
        if (std::optional<Slip> slip = transfer_short_of(flow, {root.place, root.offset}, inquiry.form().bytes))
            return slip;
    }
    for (const StepId id : flow.ancestors(root.addends, true)) {
        const TraceStep& load = flow.step(id);
        if (load.kind != TraceKind::load || flow.step(load.a).kind != TraceKind::found) continue;
        const Where where{flow.step(load.a).place, load.within};
        const TracedPlace& place = flow.place(where.place);
        if (place.is_given || place.storage.kind == StorageKind::shared) continue;
        if (std::optional<Slip> slip = transfer_short_of(flow, where, load.bytes)) return slip;
        if (place.storage.kind != StorageKind::constant) {
            if (std::optional<Slip> slip = copy_after(flow, id, where)) return slip;
        }
        if (place.storage.kind == StorageKind::argument || !flow.was_written_before(place.storage)) continue;
        Spot found = flow.spot_in(where.place, where.offset, load.bytes);
        return Slip{.kind = Slip::Kind::earlier_call, .deed = flow.deed_of(load), .found = std::move(found)};
    }
    return upload_replaced(flow);
}

}  // namespace kgrade
