// Elements that nothing wrote, and values from memory that nothing wrote.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// Some bytes of a place.
struct Where {
    std::uint32_t place = 0;
    std::uint64_t offset = 0;
};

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

/// The one copy or fill of the place, if it starts at the start and ends before these bytes do.
std::optional<Slip> transfer_short_of(const Flow& flow, Where where, unsigned bytes) {
    const TracedTransfer* only = nullptr;
    for (const TracedTransfer& transfer : std::span(flow.trace().transfers).subspan(1)) {
        if (transfer.kind == Carriage::download || transfer.place != where.place) continue;
        if (only != nullptr) return std::nullopt;
        only = &transfer;
    }
    if (only == nullptr || only->offset != 0 || only->bytes >= where.offset + bytes) return std::nullopt;
    // A whole array in a buffer with room to spare: it is the index that goes too far.
    if (is_size_of_an_array(flow, only->bytes) && !is_size_of_an_array(flow, flow.place(where.place).bytes))
        return std::nullopt;
    return cut_short(flow, *only, flow.spot_in(where.place, where.offset, bytes), flow.place(where.place).bytes);
}

/// For an element in host memory that no download has reached.
std::optional<Slip> download_short_of(const Inquiry& inquiry, std::uint64_t element) {
    const Flow& flow = inquiry.flow;
    const auto is_download = [](const TracedTransfer& one) { return one.kind == Carriage::download; };
    if (std::ranges::count_if(flow.trace().transfers, is_download) != 1) return std::nullopt;
    const TracedTransfer& download = *std::ranges::find_if(flow.trace().transfers, is_download);
    const Bytes& whole = inquiry.diff.got->bytes;
    const Bytes& data = download.carried.data;
    const bool is_left_out = data.size() < (element + 1) * size_of(inquiry.diff.output->type);
    if (!is_left_out || flow.place(download.place).bytes < whole.size()) return std::nullopt;
    if (!std::equal(data.begin(), data.end(), whole.begin())) return std::nullopt;
    return cut_short(flow, download, inquiry.output_spot(element), whole.size());
}

std::vector<const TraceStep*> stores_to(const Flow& flow, std::uint32_t place) {
    std::vector<const TraceStep*> stores;
    for (const TraceStep& step : flow.trace().steps) {
        if (step.kind == TraceKind::store && step.place == place) stores.push_back(&step);
    }
    return stores;
}

/// Whether the same test, on the same values, keeps another thread from an element that a third does write. It then
/// only shares out the work, as for the threads of a halo.
bool shares_out_work(const Flow& flow, const Detour& miss, const std::vector<const TraceStep*>& stores) {
    std::set<std::uint32_t> written;
    for (const TraceStep* store : stores) written.insert(store->offset);
    return std::ranges::any_of(flow.trace().detours, [&](const Detour& other) {
        const bool is_alike = other.line == miss.line && other.left == miss.left && other.right == miss.right;
        return is_alike && miss.is_compared && other.writes && other.place == miss.place &&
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
        const auto miss = [](const Detour& one) { return std::pair(one.ends_loop, std::fabs(one.left - one.right)); };
        if (nearest == nullptr || miss(detour) < miss(*nearest)) nearest = &detour;
    }
    return nearest != nullptr && !shares_out_work(inquiry.flow, *nearest, stores) ? nearest : nullptr;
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

/// Where threads store several elements side by side, and just those after the last whole group are unwritten, the test
/// is right to turn the next thread away.
Slip slip_of_miss(const Inquiry& inquiry, const Detour& miss, const std::vector<const TraceStep*>& stores) {
    Slip slip = slip_at(Slip::Kind::turned_away, inquiry.flow, miss);
    const std::size_t size = size_of(inquiry.diff.output->type);
    const std::uint64_t group_bytes = stores.empty() ? miss.bytes : first_share(stores);
    const std::vector<Cell>& cells = inquiry.diff.cells;
    const std::uint64_t group = group_bytes / size;
    const std::uint64_t rest = group > 1 ? cells.size() % group : 0;
    if (rest == 0 || inquiry.diff.count(Cell::unwritten) != rest) return slip;
    if (!std::ranges::all_of(std::span(cells).last(rest), [](Cell cell) { return cell == Cell::unwritten; }))
        return slip;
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

/// Another buffer ends with the right values in it.
std::optional<Slip> answer_left_in_buffer(const Inquiry& inquiry, std::uint32_t home) {
    const Flow& flow = inquiry.flow;
    const Expectation& output = *inquiry.diff.output;
    const std::size_t size = size_of(output.type);
    for (const Snapshot& remains : flow.trace().remains) {
        if (remains.place == home || remains.data.size() < output.want.size() * size) continue;
        const std::vector<const TraceStep*> stores = stores_to(flow, remains.place);
        bool is_right = !stores.empty();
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

/// An index of the launch that has several values, and that the store's address is not worked out from.
std::string unused_index(const Deed& first, const Deed& second, Indices used) {
    const Actor one = first.actor.value();
    const Actor other = second.actor.value();
    const std::array<std::pair<bool, const char*>, 6> indices{{{one.thread.x != other.thread.x, "threadIdx.x"},
                                                               {one.thread.y != other.thread.y, "threadIdx.y"},
                                                               {one.thread.z != other.thread.z, "threadIdx.z"},
                                                               {one.block.x != other.block.x, "blockIdx.x"},
                                                               {one.block.y != other.block.y, "blockIdx.y"},
                                                               {one.block.z != other.block.z, "blockIdx.z"}}};
    std::string unused;
    for (unsigned bit = 0; bit < indices.size(); ++bit) {
        if (!indices[bit].first) continue;
        if ((used >> bit & 1U) != 0) return {};
        unused = indices[bit].second;
    }
    return unused;
}

/// As where every lane of a warp stores the sum that they have worked out together.
bool store_one_result(const Flow& flow, const TraceStep& first, const TraceStep& second) {
    const std::vector<StepId> way = flow.ancestors({{second.a}}, false);
    const auto is_by_first = [&](StepId id) {
        return flow.step(id).kind >= TraceKind::load && flow.step(id).thread == first.thread;
    };
    return first.bits == second.bits && std::ranges::any_of(way, is_by_first);
}

std::uint32_t launch_of(const Flow& flow, const TraceStep& step) {
    return flow.trace().blocks.at(step.thread / threads_per_traced_block).launch;
}

std::optional<Slip> collision_among(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores) {
    const Flow& flow = inquiry.flow;
    for (const TraceStep* store : stores) {
        const TraceStep& earlier = flow.step(store->c);
        if (earlier.kind != TraceKind::store || earlier.thread == store->thread || earlier.line != store->line)
            continue;
        if (launch_of(flow, earlier) != launch_of(flow, *store)) continue;
        if (store_one_result(flow, earlier, *store)) return std::nullopt;
        Slip slip{.kind = Slip::Kind::index_collides,
                  .deed = flow.deed_of(*store),
                  .other = flow.deed_of(earlier),
                  .found = flow.spot_of(*store, inquiry.form())};
        slip.unused_index = unused_index(slip.deed, *slip.other, store->indices);
        return slip;
    }
    return std::nullopt;
}

/// The extents of the written part, if that is a box at the origin or the first so many elements.
std::optional<Shape> written_corner(const std::set<std::uint64_t>& written, const Shape& shape) {
    Shape corner(shape.size());
    for (const std::uint64_t element : written) {
        const Shape position = position_of(element, shape);
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            corner[axis] = std::max(corner[axis], position[axis] + 1);
    }
    if (element_count(corner) == written.size()) return corner;
    if (*written.rbegin() + 1 == written.size()) return Shape{static_cast<std::int64_t>(written.size())};
    return std::nullopt;
}

bool is_crosswise(const KernelLaunch& launch, const Shape& corner, const Shape& shape) {
    if (shape.size() < 2 || corner.size() != shape.size()) return false;
    const auto covers = [&](Dim3 grid) {
        const std::int64_t across = std::int64_t{grid.x} * launch.block.x;
        const std::int64_t down = std::int64_t{grid.y} * launch.block.y;
        const std::int64_t rows = shape[shape.size() - 2];
        const bool x_runs_across =
            corner.back() == std::min<std::int64_t>(shape.back(), std::int64_t{launch.grid.x} * launch.block.x);
        return x_runs_across ? across >= shape.back() && down >= rows : across >= rows && down >= shape.back();
    };
    return !covers(launch.grid) && covers({launch.grid.y, launch.grid.x});
}

/// No thread was given the element, and `stores` are those of the others.
std::optional<Slip> slip_of_coverage(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores,
                                     std::uint64_t element) {
    const Flow& flow = inquiry.flow;
    const Expectation& output = *inquiry.diff.output;
    const auto is_atomic = [](const TraceStep* store) { return store->is_atomic; };
    if (std::ranges::any_of(stores, is_atomic)) return std::nullopt;
    if (std::optional<Slip> collision = collision_among(inquiry, stores)) return collision;
    const auto follows_data = [](const TraceStep* store) { return store->because != no_step; };
    if (!flow.trace().has_every_detour || std::ranges::any_of(stores, follows_data)) return std::nullopt;

    const TraceStep& last = *stores.back();
    std::set<std::uint64_t> written;
    for (auto store = stores.rbegin(); store != stores.rend(); ++store) {
        for (unsigned byte = 0; byte < (*store)->bytes; ++byte) {
            const bool is_new = written.insert(((*store)->offset + byte) / size_of(output.type)).second;
            // Where launches share the output out, it may be a whole launch that is lacking.
            if (is_new && launch_of(flow, **store) != launch_of(flow, last)) return std::nullopt;
        }
    }
    if (*written.rbegin() >= output.want.size()) return std::nullopt;
    // A loop that ends many rounds early is seen to miss only the first element after it.
    std::uint64_t first_gap = 0;
    while (written.contains(first_gap)) ++first_gap;
    if (nearest_miss(inquiry, {last.place, first_gap * size_of(output.type)}, first_gap, stores) != nullptr)
        return std::nullopt;
    const std::optional<Shape> corner = written_corner(written, output.shape);
    if (!corner || output.any_order) {
        const auto next = written.upper_bound(element);
        return Slip{.kind = Slip::Kind::index_skips,
                    .deed = flow.deed_of(last),
                    .found = inquiry.output_spot(next == written.end() ? *written.rbegin() : *next),
                    .count = written.size()};
    }
    const TracedLaunch& launch = flow.trace().launches.at(launch_of(flow, last));
    Slip slip{.kind = Slip::Kind::grid_too_small,
              .deed = flow.host_deed(launch.host_site),
              .other = flow.deed_of(last),
              .extents = *corner,
              .is_crosswise = is_crosswise(launch.launch, *corner, output.shape)};
    // The launch may be staff's.
    if (slip.deed.where.line == 0) slip.deed.where = slip.other->where;
    slip.deed.launch = launch.launch;
    return slip;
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
              .ends_loop = detour.ends_loop};
    if (detour.is_compared && std::isfinite(detour.left + detour.right)) slip.compared = {detour.left, detour.right};
    quote_test(slip, flow);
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
    if (!account.root) return download_short_of(inquiry, account.element);
    const Where home = home_of(flow, *account.root);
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
    if (miss != nullptr) return slip_of_miss(inquiry, *miss, stores);
    if (!stores.empty()) return slip_of_coverage(inquiry, stores, account.element);
    if (flow.trace().launches.empty()) return std::nullopt;
    Slip slip = answer_left_in_buffer(inquiry, home.place).value_or(Slip{.kind = Slip::Kind::never_stored});
    if (slip.found && account.root->download != 0) {
        slip.deed = flow.host_deed(flow.trace().transfers.at(account.root->download).host_site);
    }
    return slip;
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
        if (place.storage.kind == StorageKind::argument || !flow.was_written_before(place.storage)) continue;
        Spot found = flow.spot_in(where.place, where.offset, load.bytes);
        return Slip{.kind = Slip::Kind::earlier_call, .deed = flow.deed_of(load), .found = std::move(found)};
    }
    return std::nullopt;
}

std::optional<Slip> right_values_elsewhere(const Inquiry& inquiry, std::uint32_t home) {
    // One right value may well be a partial result that is then spoilt.
    return inquiry.diff.cells.size() > 1 ? answer_left_in_buffer(inquiry, home) : std::nullopt;
}

}  // namespace kgrade
