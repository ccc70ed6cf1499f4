// How the threads of a launch share an array out: how far apart they start, against how much each takes.
#include <algorithm>
#include <map>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

using ElementSet = std::set<std::uint64_t>;

/// How many follow one another from the first on, `stride` apart.
std::uint64_t run_in(const ElementSet& elements, std::uint64_t stride = 1) {
    std::uint64_t length = 0;
    while (!elements.empty() && elements.contains(*elements.begin() + length * stride)) ++length;
    return length;
}

class Sharing {
public:
    Sharing(const Flow& flow, const TraceStep& access, std::size_t size, bool leaves_gaps)
        : flow_(flow), access_(access), size_(size), leaves_gaps_(leaves_gaps) {
        const std::uint32_t launch = flow.launch_of(access.thread);
        const KernelLaunch& extents = flow.trace().launches.at(launch).launch;
        has_rows_ = extents.grid.volume() > extents.grid.x || extents.block.volume() > extents.block.x;
        threads_in_row_ = extents.block.x;
        for (const TraceStep& step : flow.trace().steps) {
            if (step.kind == access.kind && step.place == access.place && flow.launch_of(step.thread) == launch)
                by_thread_[step.thread].push_back(&step);
        }
    }

    [[nodiscard]] std::optional<Misstep> find() const {
        const auto follows_data = [](const TraceStep* one) { return one->because != no_step; };
        if (std::ranges::any_of(by_thread_.begin()->second, follows_data)) return std::nullopt;
        // It is then the start that is at fault, or a test.
        if (leaves_gaps_ && access_.kind == TraceKind::load && !is_taken(0)) return std::nullopt;
        if (std::optional<Misstep> found = of_threads()) return found;
        if (std::optional<Misstep> found = of_blocks()) return found;
        return of_rounds();
    }

private:
    [[nodiscard]] std::optional<Misstep> if_at_odds(Misstep::Kind kind, std::uint64_t step, std::uint64_t share) const {
        const bool is_at_odds = step > 0 && (leaves_gaps_ ? step > share : step < share);
        return is_at_odds ? std::optional(Misstep{kind, step, share}) : std::nullopt;
    }

    /// Shares that start a row apart start where they should.
    [[nodiscard]] bool is_whole_rows(std::uint64_t step) const {
        const Shape& shape = flow_.place(access_.place).storage.shape;
        return leaves_gaps_ && shape.size() > 1 && step % shape.back() == 0;
    }

    [[nodiscard]] ElementSet of_thread(ThreadId thread) const {
        const auto found = by_thread_.find(thread);
        return found == by_thread_.end() ? ElementSet{} : elements_of(found->second, size_);
    }

    [[nodiscard]] ElementSet of_block(std::uint32_t block) const {
        ElementSet all;
        for (const auto& [thread, accesses] : by_thread_) {
            if (block_of(thread) == block) all.merge(elements_of(accesses, size_));
        }
        return all;
    }

    /// The first two threads each take one unbroken run, of one length.
    [[nodiscard]] std::optional<Misstep> of_threads() const {
        const ElementSet first = of_thread(by_thread_.begin()->first);
        const ElementSet second = of_thread(by_thread_.begin()->first + 1);
        if (first.size() != second.size() || run_in(first) != first.size() || *second.begin() < *first.begin())
            return std::nullopt;
        if (is_whole_rows(*second.begin() - *first.begin())) return std::nullopt;
        // Other threads may fill the gap, as where x runs down a column.
        const std::uint64_t after = *first.rbegin() + 1;
        const auto takes_next = [&](const auto& one) { return elements_of(one.second, size_).contains(after); };
        if (leaves_gaps_ && std::ranges::any_of(by_thread_, takes_next)) return std::nullopt;
        return if_at_odds(Misstep::Kind::of_threads, *second.begin() - *first.begin(), first.size());
    }

    /// The first block against its neighbour along each axis of the grid.
    [[nodiscard]] std::optional<Misstep> of_blocks() const {
        const std::uint32_t first_block = block_of(by_thread_.begin()->first);
        const Dim3 grid = flow_.deed_of(access_).launch.grid;
        const Shape& shape = flow_.place(access_.place).storage.shape;
        const ElementSet first = of_block(first_block);
        const std::array<std::pair<std::uint32_t, std::uint32_t>, 3> axes{
            {{grid.x, 1}, {grid.y, grid.x}, {grid.z, grid.x * grid.y}}};
        for (const auto& [blocks, distance] : axes) {
            const ElementSet second = blocks > 1 ? of_block(first_block + distance) : ElementSet{};
            if (second.empty() || *second.begin() <= *first.begin()) continue;
            // A block that goes on to the end is in a loop over the whole grid, whose step is then at fault.
            if (!has_rows_ && *second.rbegin() == *first.rbegin() && !leaves_gaps_) continue;
            const std::uint64_t shift = *second.begin() - *first.begin();
            std::uint64_t stride = 1;
            for (std::size_t axis = shape.size(); has_rows_ && axis-- > 1 && shift % (stride * shape[axis]) == 0;)
                stride *= shape[axis];
            const std::uint64_t share = run_in(first, stride);
            const bool is_one_piece = has_rows_ || (share == first.size() && !is_whole_rows(shift));
            if (!is_one_piece || (leaves_gaps_ && is_taken(*first.begin() + share * stride))) continue;
            if (std::optional<Misstep> found = if_at_odds(Misstep::Kind::of_blocks, shift / stride, share))
                return found;
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_taken(std::uint64_t element) const {
        return std::ranges::any_of(by_thread_,
                                   [&](const auto& one) { return elements_of(one.second, size_).contains(element); });
    }

    /// The first thread's second access, or the one that another round would have made.
    [[nodiscard]] std::optional<Misstep> of_rounds() const {
        const auto is_on_line = [&](const TraceStep* one) {
            return flow_.trace().lines.at(one->line) == flow_.trace().lines.at(access_.line);
        };
        std::vector<const TraceStep*> starts;
        for (const auto& [thread, accesses] : by_thread_) {
            const auto start = std::ranges::find_if(accesses, is_on_line);
            const bool is_of_first_row = starts.empty() || thread - starts[0]->thread < threads_in_row_;
            if (start != accesses.end() && (is_of_first_row || !has_rows_)) starts.push_back(*start);
        }
        const TraceStep& start = *starts.at(0);
        const std::vector<const TraceStep*>& own = by_thread_.at(start.thread);
        const auto again =
            std::ranges::find_if(own, [&](const TraceStep* one) { return one > &start && one->line == start.line; });
        const Detour* loop = loop_round(flow_, start);
        const std::uint64_t share = run_in(elements_of(starts, size_));
        if (again == own.end() && loop == nullptr) return std::nullopt;
        const std::uint64_t next = again != own.end() ? (*again)->offset : loop->offset;
        // The words of a wide access are steps of their own.
        if (next <= start.offset || start.bytes != size_ || (again != own.end() && *again == &start + 1))
            return std::nullopt;
        if (leaves_gaps_ && is_taken(start.offset / size_ + share)) return std::nullopt;
        return if_at_odds(Misstep::Kind::of_rounds, (next - start.offset) / size_, share);
    }

    const Flow& flow_;
    const TraceStep& access_;
    std::size_t size_;
    bool leaves_gaps_;
    bool has_rows_ = false;  ///< The launch has more than one dimension.
    std::uint32_t threads_in_row_ = 0;
    std::map<ThreadId, std::vector<const TraceStep*>> by_thread_;
};

}  // namespace

std::set<std::uint64_t> elements_of(const std::vector<const TraceStep*>& accesses, std::size_t size) {
    ElementSet elements;
    for (const TraceStep* access : accesses) {
        for (unsigned byte = 0; byte < access->bytes; byte += size) elements.insert((access->offset + byte) / size);
    }
    return elements;
}

std::optional<Misstep> misstep_of(const Flow& flow, const TraceStep& access, std::size_t size, bool leaves_gaps) {
    if (access.kind != TraceKind::load && access.kind != TraceKind::store) return std::nullopt;
    return Sharing(flow, access, size, leaves_gaps).find();
}

const Detour* loop_round(const Flow& flow, const TraceStep& access) {
    const std::vector<Detour>& detours = flow.trace().detours;
    const auto found = std::ranges::find_if(detours, [&](const Detour& one) {
        return one.thread == access.thread && one.leaves_loop() && one.place == access.place &&
               flow.trace().lines.at(one.access_line) == flow.trace().lines.at(access.line);
    });
    return found == detours.end() ? nullptr : &*found;
}

}  // namespace kgrade
