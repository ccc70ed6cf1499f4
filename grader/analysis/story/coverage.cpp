// Elements that no thread was given: the grid is too small, or the index does not share the output out.
#include <algorithm>
#include <array>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// As where every lane of a warp stores the sum that they have worked out together.
bool store_one_result(const Flow& flow, const TraceStep& first, const TraceStep& second) {
    const std::vector<StepId> way = flow.ancestors({{second.a}}, false);
    const auto is_by_first = [&](StepId id) {
        return flow.step(id).kind >= TraceKind::load && flow.step(id).thread == first.thread;
    };
    return first.bits == second.bits && std::ranges::any_of(way, is_by_first);
}

std::optional<Slip> collision_among(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores) {
    const Flow& flow = inquiry.flow;
    for (const TraceStep* store : stores) {
        const TraceStep& earlier = flow.step(store->c);
        if (earlier.kind != TraceKind::store || earlier.thread == store->thread || earlier.line != store->line)
            continue;
        if (flow.launch_of(earlier.thread) != flow.launch_of(store->thread)) continue;
        if (store_one_result(flow, earlier, *store)) return std::nullopt;
        Slip slip{.kind = Slip::Kind::index_collides,
                  .deed = flow.deed_of(*store),
                  .other = flow.deed_of(earlier),
                  .found = flow.spot_of(*store, inquiry.form())};
        slip.unused_index = unused_index(slip.deed, *slip.other, store->indices);
        slip.misstep = misstep_of(flow, *store, size_of(inquiry.diff.output->type), false);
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

/// Each thread writes one element, and with its x and y exchanged the grid would have one for each.
bool is_crosswise(const KernelLaunch& launch, const Shape& corner, const Shape& shape) {
    if (shape.size() < 2 || corner.size() != shape.size()) return false;
    const auto fits = [&](std::size_t x_axis, std::size_t y_axis) {
        const auto reach = [&](std::int64_t blocks_x, std::int64_t blocks_y) {
            return std::pair(std::min(blocks_x * launch.block.x, shape[x_axis]),
                             std::min(blocks_y * launch.block.y, shape[y_axis]));
        };
        const std::pair written(corner[x_axis], corner[y_axis]);
        const std::pair whole(shape[x_axis], shape[y_axis]);
        return written != whole && reach(launch.grid.x, launch.grid.y) == written &&
               reach(launch.grid.y, launch.grid.x) == whole;
    };
    const std::size_t last = shape.size() - 1;
    return fits(last, last - 1) || fits(last - 1, last);
}

/// Along an axis that the launch falls short on.
struct Shortfall {
    std::uint64_t share = 0;  ///< Of the first block.
    std::uint64_t size = 0;
    bool is_of_full_blocks = false;  ///< Several, of which the last writes as much as the first. So no test stops it.
};

std::optional<Shortfall> shortfall_of(const Inquiry& inquiry, std::vector<const TraceStep*> stores, Shape corner,
                                      const KernelLaunch& launch) {
    const Dim3 grid = launch.grid;
    Shape shape = inquiry.diff.output->shape;
    std::erase_if(stores, [first = stores[0]->thread](auto* one) { return block_of(one->thread) != block_of(first); });
    const std::optional<Shape> first = written_corner(elements_of(stores, size_of(inquiry.diff.output->type)), shape);
    if (!first) return std::nullopt;
    Shape share = *first;
    if (share.size() != shape.size() || corner.size() != shape.size()) {
        // The blocks of a launch with rows do not follow one another in the flat array.
        if (launch.grid.y * launch.block.y > 1 && shape.size() > 1) return std::nullopt;
        for (Shape* extents : {&shape, &corner, &share})
            *extents = {static_cast<std::int64_t>(element_count(*extents))};
    }
    std::uint64_t blocks_needed = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        blocks_needed *= (shape[axis] + share[axis] - 1) / share[axis];
    // There are blocks enough, and it is the index that sends all but the first astray.
    if (corner == share && grid.volume() >= blocks_needed) return std::nullopt;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t blocks = corner[axis] / share[axis];
        if (corner[axis] == shape[axis] || corner[axis] % share[axis] != 0) continue;
        if (blocks != grid.x && blocks != grid.y && blocks != grid.z) continue;
        return Shortfall{static_cast<std::uint64_t>(share[axis]), static_cast<std::uint64_t>(shape[axis]), blocks > 1};
    }
    return std::nullopt;
}

/// Where launches share the output out, it may be a whole launch that is lacking.
bool last_launch_writes_all(const Flow& flow, std::vector<const TraceStep*> stores, std::size_t size) {
    const std::size_t by_all = elements_of(stores, size).size();
    const std::uint32_t last = flow.launch_of(stores.back()->thread);
    std::erase_if(stores, [&](const TraceStep* store) { return flow.launch_of(store->thread) != last; });
    return elements_of(stores, size).size() == by_all;
}

}  // namespace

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

std::optional<Slip> slip_of_coverage(const Inquiry& inquiry, const std::vector<const TraceStep*>& stores,
                                     std::uint64_t element, bool is_turned_away) {
    const Flow& flow = inquiry.flow;
    const Expectation& output = *inquiry.diff.output;
    const std::size_t size = size_of(output.type);
    const auto is_atomic = [](const TraceStep* store) { return store->is_atomic; };
    if (std::ranges::any_of(stores, is_atomic)) return std::nullopt;
    if (std::optional<Slip> collision = collision_among(inquiry, stores)) return collision;
    const auto follows_data = [](const TraceStep* store) { return store->because != no_step; };
    const std::set<std::uint64_t> written = elements_of(stores, size);
    if (std::ranges::any_of(stores, follows_data) || !last_launch_writes_all(flow, stores, size)) return std::nullopt;
    if (is_turned_away || written.contains(element) || *written.rbegin() >= output.want.size()) return std::nullopt;

    const TraceStep& last = *stores.back();
    const std::optional<Shape> corner = written_corner(written, output.shape);
    if (!corner || output.any_order) {
        const auto next = written.upper_bound(element);
        Slip slip{.kind = Slip::Kind::index_skips,
                  .deed = flow.deed_of(last),
                  .found = inquiry.output_spot(next == written.end() ? *written.rbegin() : *next),
                  .count = written.size(),
                  .misstep = misstep_of(flow, last, size, true)};
        return flow.trace().has_every_detour ? std::optional(slip) : std::nullopt;
    }
    Slip slip{.kind = Slip::Kind::grid_too_small,
              .deed = flow.launch_deed(last),
              .other = flow.deed_of(last),
              .extents = *corner};
    slip.is_crosswise = is_crosswise(slip.deed.launch, *corner, output.shape);
    const Shortfall shortfall = shortfall_of(inquiry, stores, *corner, slip.deed.launch).value_or(Shortfall{});
    if (!flow.trace().has_every_detour && !shortfall.is_of_full_blocks) return std::nullopt;
    slip.count = shortfall.share;
    slip.total = shortfall.size;
    return slip;
}

}  // namespace kgrade
