// Trees of additions, in memory or by shuffles, and the distances at which their rounds add.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

constexpr std::size_t rounds_looked_at = 3;

/// The addition of two partial results.
struct Joining {
    const TraceStep* sum = nullptr;
    std::int64_t distance = 0;
    std::vector<StepId> parts;
    const TraceStep* store = nullptr;  ///< Null after a shuffle.
};

std::optional<Joining> joining_at(const Flow& flow, const TraceStep& step) {
    const bool is_stored = step.kind == TraceKind::store;
    const TraceStep& sum = is_stored ? flow.step(step.a) : step;
    if (sum.kind != TraceKind::add) return std::nullopt;
    const TraceStep& left = flow.step(sum.a);
    const TraceStep& right = flow.step(sum.b);
    if (!is_stored) {
        const TraceStep& shuffle = right.kind == TraceKind::shuffle ? right : left;
        if (shuffle.kind != TraceKind::shuffle) return std::nullopt;
        return Joining{&sum, std::abs(std::int64_t{flow.step(shuffle.a).thread} - sum.thread), {shuffle.a}};
    }
    if (left.kind != TraceKind::load || right.kind != TraceKind::load || left.place != right.place) return std::nullopt;
    if (left.because != no_step || right.because != no_step || left.bytes == 0) return std::nullopt;
    return Joining{&sum, std::abs(std::int64_t{left.offset} - right.offset) / left.bytes, {sum.a, sum.b}, &step};
}

/// The joinings of one line.
struct Tree {
    const TraceStep* first = nullptr;
    bool has_rounds = false;              ///< One thread goes on from what another made on this line.
    std::map<ThreadId, Shape> distances;  ///< The first few of each.
    std::set<std::uint32_t> cells_written;

    void add(const Flow& flow, const Joining& joining) {
        if (first == nullptr) first = joining.sum;
        for (const StepId part : joining.parts) {
            const TraceStep& made = flow.step(flow.origin_of({part}).step);
            const bool is_own = made.kind == TraceKind::add && made.line == joining.sum->line;
            has_rounds = has_rounds || (is_own && made.thread != joining.sum->thread);
        }
        Shape& own = distances[joining.sum->thread];
        if (own.size() < rounds_looked_at && (own.empty() || own.back() != joining.distance))
            own.push_back(joining.distance);
        if (joining.store != nullptr) cells_written.insert(joining.store->offset / joining.store->bytes);
    }

    [[nodiscard]] const Shape& longest() const {
        return std::ranges::max_element(distances, {}, [](const auto& one) { return one.second.size(); })->second;
    }

    [[nodiscard]] bool writes_neighbours() const {
        return std::ranges::any_of(cells_written, [&](std::uint32_t cell) { return cells_written.contains(cell + 1); });
    }
};

/// A count that is no power of two is halved either way.
bool doubles_or_halves(std::int64_t before, std::int64_t after) {
    return after == 2 * before || after == before / 2 || after == (before + 1) / 2;
}

bool is_added_on(std::uint32_t line, InputElement element, const Flow& flow) {
    const std::vector<bool> carries = flow.descendants(element, true);
    for (StepId id = 1; id < carries.size(); ++id) {
        if (carries[id] && flow.step(id).kind == TraceKind::add && flow.step(id).line == line) return true;
    }
    return false;
}

}  // namespace

std::optional<Slip> tree_with_wrong_distances(const Flow& flow, const Factors& lacking) {
    std::map<std::uint32_t, Tree> by_line;
    std::set<std::uint32_t> join_neighbours;  // Launches.
    for (const TraceStep& step : flow.trace().steps) {
        const std::optional<Joining> joining = joining_at(flow, step);
        if (!joining || joining->distance == 0) continue;
        by_line[joining->sum->line].add(flow, *joining);
        if (joining->distance == 1) join_neighbours.insert(flow.launch_of(step.thread));
    }
    for (const auto& [line, tree] : by_line) {
        const Shape& distances = tree.longest();
        if (!tree.has_rounds || distances.size() < rounds_looked_at) continue;
        const bool is_regular =
            doubles_or_halves(distances[0], distances[1]) && doubles_or_halves(distances[1], distances[2]);
        const bool starts_late = !lacking.empty() && distances[0] > 1 &&
                                 !join_neighbours.contains(flow.launch_of(tree.first->thread)) &&
                                 distances[0] < distances[1] && tree.writes_neighbours();
        if (is_regular && !starts_late) continue;
        // An unusual tree may be right, and cannot lose what it is never given.
        const auto is_given = [&, own = line](InputElement factor) { return is_added_on(own, factor, flow); };
        if (!std::ranges::all_of(lacking, is_given)) continue;
        return Slip{.kind = Slip::Kind::tree_distances, .deed = flow.deed_of(*tree.first), .extents = distances};
    }
    return std::nullopt;
}

}  // namespace kgrade
