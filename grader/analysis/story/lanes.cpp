// A term that ends in the registers of a warp, whose lanes should have added it up between them.
#include <algorithm>
#include <bit>
#include <set>

#include "analysis/story/slips.hpp"
#include "protocol/limits.hpp"

namespace kgrade {
namespace {

/// What the last warp to hold the term does with it, from the time that it has it.
class Holding {
public:
    Holding(const Flow& flow, const std::vector<bool>& carries, StepId last)
        : flow_(flow), carries_(carries), warp_(flow.step(last).thread / warp_size), first_(last), last_(last) {
        for (StepId id = last; id != no_step; --id) {
            if (!carries[id] || !is_in_warp(id)) continue;
            if (flow.step(id).kind == TraceKind::store) {
                // What is read back from there is another stage of the work.
                is_stored_ = flow.step(first_).kind != TraceKind::load;
                break;
            }
            if (flow.step(first_).kind != TraceKind::load || flow.step(id).kind == TraceKind::load) first_ = id;
        }
    }

    [[nodiscard]] std::optional<Slip> slip(const std::vector<StepId>& way) const {
        const auto own = std::find_if(way.rbegin(), way.rend(), [&](StepId id) { return is_in_warp(id); });
        if (is_stored_ || own == way.rend()) return std::nullopt;
        const auto leads = std::ranges::find_if(way, [&](StepId id) { return is_stored_for_warp(id); });
        const TraceStep& receiver = flow_.step(leads != way.end() ? *leads : *own);
        if (const TraceStep* held = last_step_in(receiver.thread))
            return Slip{.kind = Slip::Kind::term_dropped, .deed = flow_.deed_of(*held)};
        if (std::optional<Slip> slip = distance_lacking(receiver.thread)) return slip;
        ThreadId holder = warp_ * warp_size;
        while (last_step_in(holder) == nullptr) ++holder;
        return Slip{.kind = Slip::Kind::term_kept_by_thread,
                    .deed = flow_.deed_of(*last_step_in(holder)),
                    .other = flow_.deed_of(receiver)};
    }

private:
    [[nodiscard]] bool is_in_warp(StepId id) const {
        return flow_.step(id).kind >= TraceKind::load && flow_.step(id).thread / warp_size == warp_;
    }

    /// Whether it is a store of a result, which one lane alone makes once the term is there.
    [[nodiscard]] bool is_stored_for_warp(StepId id) const {
        const TraceStep& store = flow_.step(id);
        if (id <= last_ || store.kind != TraceKind::store || !is_in_warp(id) || flow_.input_of({id})) return false;
        return std::ranges::none_of(flow_.trace().steps, [&](const TraceStep& other) {
            return other.kind == TraceKind::store && other.place == store.place && other.thread != store.thread &&
                   other.thread / warp_size == warp_;
        });
    }

    /// That has the term. Null if the thread never does.
    [[nodiscard]] const TraceStep* last_step_in(ThreadId thread) const {
        for (auto id = static_cast<StepId>(carries_.size() - 1); id >= first_; --id) {
            if (carries_[id] && flow_.step(id).thread == thread) return &flow_.step(id);
        }
        return nullptr;
    }

    /// Shuffles over powers of two bring a value down by any sum of their distances. The trace has none of a constant,
    /// but it does have each that takes from the term's own lane.
    [[nodiscard]] std::optional<Slip> distance_lacking(ThreadId receiver) const {
        const ThreadId origin = flow_.step(first_).thread;
        if (origin < receiver) return std::nullopt;
        ThreadId distances = 0;
        const TraceStep* last = nullptr;
        for (StepId id = first_; id < carries_.size(); ++id) {
            const TraceStep& shuffle = flow_.step(id);
            if (shuffle.kind != TraceKind::shuffle || !is_in_warp(id)) continue;
            const ThreadId from = flow_.step(shuffle.a).thread;
            const ThreadId distance = std::max(from, shuffle.thread) - std::min(from, shuffle.thread);
            // Any other is of a broadcast, which may follow the tree on a line of its own.
            if (distance != 0 && !std::has_single_bit(distance)) {
                if (last != nullptr && last->line == shuffle.line) return std::nullopt;
                break;
            }
            distances |= distance;
            if (distance != 0) last = &shuffle;
        }
        const ThreadId lacking = (origin - receiver) & ~distances;
        if (last == nullptr || lacking == 0) return std::nullopt;
        const ThreadId longest = std::bit_floor(distances);
        const bool is_beyond = origin - receiver >= 2 * longest;
        return Slip{.kind = is_beyond ? Slip::Kind::short_shuffles : Slip::Kind::shuffle_lacking,
                    .deed = flow_.deed_of(*last),
                    .compared = {static_cast<double>(is_beyond ? longest : std::bit_floor(lacking)),
                                 static_cast<double>(origin % warp_size)}};
    }

    const Flow& flow_;
    const std::vector<bool>& carries_;
    ThreadId warp_;
    StepId first_;
    StepId last_;
    bool is_stored_ = false;
};

}  // namespace

std::optional<Slip> term_left_in_warp(const Flow& flow, const std::vector<StepId>& way,
                                      const std::vector<bool>& carries) {
    const auto last = static_cast<StepId>(carries.rend() - std::find(carries.rbegin(), carries.rend(), true));
    if (last == 0 || flow.step(last - 1).kind < TraceKind::load || flow.step(last - 1).kind == TraceKind::store)
        return std::nullopt;
    return Holding(flow, carries, last - 1).slip(way);
}

}  // namespace kgrade
