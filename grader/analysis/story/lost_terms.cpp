// Follows a term that an element lacks, forwards from its inputs, to where it was lost.
#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

class Search {
public:
    Search(const Inquiry& inquiry, const Account& account, const Factors& factors, bool is_count)
        : inquiry_(inquiry),
          flow_(inquiry.flow),
          steps_(flow_.trace().steps),
          account_(account),
          root_(account.root.value()),
          way_(flow_.ancestors(root_.addends, is_count)),
          wanted_(factors.at(0)),
          is_single_(factors.size() == 1) {
        for (const StepId id : way_) {
            if (steps_[id].kind < TraceKind::load) continue;
            threads_.insert(steps_[id].thread);
            blocks_.insert(block_of(steps_[id].thread));
        }
        is_work_of_one_ = threads_.size() == 1 && !is_count && inquiry.diff.cells.size() > 1 && !has_shared_memory();
        // The factor to follow is one that does not arrive even in another term.
        const std::vector<InputElement> arrived = flow_.inputs_among(way_);
        const auto absent =
            std::ranges::find_if(factors, [&](auto one) { return !std::ranges::binary_search(arrived, one); });
        if (absent != factors.end()) wanted_ = *absent;
        carries_ = flow_.descendants(wanted_, is_count);
        is_read_ = carries_any(TraceKind::load) || carries_any(TraceKind::constant);
        narrow_to_product(factors);
    }

    /// A store on the element's way, or in its own place, went over the term.
    [[nodiscard]] std::optional<Slip> replaced() const {
        std::vector<StepId> stores;
        std::ranges::copy_if(way_, std::back_inserter(stores),
                             [&](StepId id) { return steps_[id].kind == TraceKind::store; });
        std::vector<bool> is_seen(steps_.size());
        for (auto id = stores.rbegin(); id != stores.rend(); ++id) {
            // A tile is used again, and its older values are meant to go. An element in global memory is not.
            const bool looks_further = is_single_ || !flow_.is_shared(steps_[*id].place);
            for (StepId store = *id; steps_[store].kind == TraceKind::store && !carries_[store];
                 store = steps_[store].c) {
                if (went_over_term(steps_[store])) return replacement(steps_[store]);
                if (!looks_further || is_seen[store]) break;
                is_seen[store] = true;
            }
        }
        return std::nullopt;
    }

    /// The fates of a term that was there, so that no other was read in its place.
    [[nodiscard]] std::optional<Slip> fate_once_made() const {
        // Each round fills a tile anew, so a lone factor that is gone from one tells nothing.
        std::optional<Slip> slip = replaced();
        if (slip && (is_product_ || is_single_ || !is_reused(*slip))) return slip;
        return is_product_ ? dropped() : std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> any_fate() const {
        // What does arrive, in some other form, was not lost on the way.
        if (std::ranges::any_of(root_.addends, [&](const Source& one) { return carries_[one.step]; })) return skipped();
        if (std::optional<Slip> slip = dropped()) return is_work_of_one_ ? slip : left_in_warp().value_or(*slip);
        if (std::optional<Slip> slip = replaced()) return slip;
        if (std::optional<Slip> slip = skipped()) return slip;
        if (std::optional<Slip> slip = update_missed(inquiry_, root_, carries_)) return slip;
        if (std::optional<Slip> slip = left_in_warp()) return slip;
        if (std::optional<Slip> slip = stranded()) return slip;
        return unread();
    }

private:
    [[nodiscard]] bool has_shared_memory() const {
        return std::ranges::any_of(flow_.trace().places,
                                   [](const TracedPlace& one) { return one.storage.kind == StorageKind::shared; });
    }

    /// If the product was made at all, only what comes of that counts.
    void narrow_to_product(const Factors& factors) {
        if (factors.size() != 2) return;
        std::vector<bool> of_product(steps_.size());
        for (StepId id = 1; id < steps_.size(); ++id) {
            const TraceStep& step = steps_[id];
            of_product[id] =
                of_product[step.a] || of_product[step.b] || (step.kind != TraceKind::store && of_product[step.c]);
            const bool multiplies = step.kind == TraceKind::multiply || step.kind == TraceKind::multiply_add;
            if (!multiplies || !carries_[id] || of_product[id]) continue;
            const std::optional<InputElement> left = flow_.input_of({step.a});
            const std::optional<InputElement> right = flow_.input_of({step.b});
            of_product[id] =
                left && right && std::min(*left, *right) == factors[0] && std::max(*left, *right) == factors[1];
            is_product_ = is_product_ || of_product[id];
        }
        if (is_product_) carries_ = std::move(of_product);
    }

    [[nodiscard]] bool holds_term(Source source) const {
        if (steps_.at(source.step).kind >= TraceKind::load) return carries_[source.step];
        return !is_product_ && flow_.input_at(source) == wanted_;
    }

    [[nodiscard]] bool went_over_term(const TraceStep& store) const {
        return holds_term({store.c, steps_[store.c].kind == TraceKind::found ? store.offset : 0});
    }

    [[nodiscard]] Slip replacement(const TraceStep& store) const {
        Slip slip{.kind = Slip::Kind::term_replaced,
                  .deed = flow_.deed_of(store),
                  .found = flow_.spot_of(store, inquiry_.form())};
        if (steps_[store.c].kind == TraceKind::store) slip.other = flow_.deed_of(steps_[store.c]);
        return slip;
    }

    static bool is_reused(const Slip& replacement) {
        return replacement.other && replacement.other->where == replacement.deed.where &&
               replacement.found.value().storage.kind == StorageKind::shared;
    }

    [[nodiscard]] bool is_of_writer(const TraceStep& step) const {
        return std::ranges::any_of(root_.addends, [&](const Source& one) {
            return steps_[one.step].kind == TraceKind::store && steps_[one.step].thread == step.thread;
        });
    }

    /// A thread that has a part in the element had the term in a register, and did no more with it.
    [[nodiscard]] std::optional<Slip> dropped() const {
        std::map<ThreadId, StepId> last;
        std::set<ThreadId> passed_on;
        for (StepId id = 1; id < steps_.size(); ++id) {
            const TraceStep& step = steps_[id];
            if (!carries_[id] || !threads_.contains(step.thread)) continue;
            last[step.thread] = id;
            if (step.kind == TraceKind::store) passed_on.insert(step.thread);
        }
        for (const auto& [thread, id] : last) {
            const TraceStep& step = steps_[id];
            if (passed_on.contains(thread) || step.kind == TraceKind::compare || step.because != no_step) continue;
            if (!is_of_writer(step) && !is_product_ && inquiry_.diff.cells.size() > 1) continue;
            if (is_passed_by_shuffle() || is_tested()) return std::nullopt;
            return Slip{.kind = Slip::Kind::term_dropped, .deed = flow_.deed_of(step)};
        }
        return std::nullopt;
    }

    [[nodiscard]] bool carries_any(TraceKind kind) const {
        for (StepId id = 1; id < steps_.size(); ++id) {
            if (carries_[id] && steps_[id].kind == kind) return true;
        }
        return false;
    }

    [[nodiscard]] bool is_passed_by_shuffle() const { return carries_any(TraceKind::shuffle); }
    [[nodiscard]] bool is_tested() const { return carries_any(TraceKind::compare); }

    /// The higher, the better it explains the loss. 0 for one that does not.
    [[nodiscard]] int rank_of(const Detour& detour) const {
        if (detour.writes) return detour.tested != no_step && carries_.at(detour.tested) ? 4 : 0;
        bool holds = false;
        for (std::uint32_t byte = 0; byte < detour.bytes && !holds; ++byte)
            holds = holds_term({detour.held, detour.within + byte});
        if (!holds) return 0;
        const Spot wanted = flow_.spot_of(wanted_);
        const bool is_input = steps_[detour.held].kind < TraceKind::load;
        if (is_input && runs_into_next_row(detour, wanted.storage.shape, wanted.element)) return 0;
        if (detour.is_later()) return is_input && is_of_writer({.thread = detour.thread}) ? 1 : 0;
        if (threads_.contains(detour.thread)) return detour.leaves_loop() ? 3 : 2;
        if (is_work_of_one_) return 0;
        // In a grid that covers an input, a thread of any block may be the one for this element.
        const bool is_nearby = blocks_.contains(block_of(detour.thread));
        return is_input && (is_nearby || !is_read_) ? 1 : 0;
    }

    /// Whether a thread of the element's blocks did fetch the input, so that others which did not are of no account.
    [[nodiscard]] bool was_stored_nearby() const {
        for (StepId id = 1; id < steps_.size(); ++id) {
            const TraceStep& step = steps_[id];
            if (!carries_[id] || step.kind != TraceKind::store) continue;
            if (step.place != root_.place && blocks_.contains(block_of(step.thread))) return true;
        }
        return false;
    }

    [[nodiscard]] std::optional<Slip> skipped() const {
        const bool was_fetched = was_stored_nearby();
        const std::vector<bool> is_taken_on = stores_taken_on();
        const Detour* best = nullptr;
        std::tuple<int, bool, double> best_rank;
        for (const Detour& detour : flow_.trace().detours) {
            const int rank = rank_of(detour);
            if (rank == 0) continue;
            const bool is_input = steps_[detour.held].kind < TraceKind::load;
            if (!detour.writes && is_input && was_fetched && !is_of_writer({.thread = detour.thread})) continue;
            if (!detour.writes && !is_input && is_taken_on[detour.held]) continue;
            const std::tuple<int, bool, double> order{rank, is_of_writer({.thread = detour.thread}),
                                                      -std::fabs(detour.left - detour.right)};
            // If one more round of an outer loop would do, the inner one is right to end.
            const bool is_outer_loop = best != nullptr && best->thread == detour.thread && best->line != detour.line &&
                                       best->ends_loop == LoopEnd::just_before && detour.ends_loop == best->ends_loop &&
                                       best->access_line == detour.access_line;
            if (order <= best_rank && !is_outer_loop) continue;
            if (!detour.writes && !is_input && !holds_only_lacking_terms(detour.held)) continue;
            best = &detour;
            best_rank = order;
        }
        if (best == nullptr) return std::nullopt;
        Slip slip = slip_at(Slip::Kind::term_skipped, flow_, *best);
        slip.wanted = flow_.spot_of(wanted_);
        if (!best->writes && steps_[best->held].kind == TraceKind::store) {
            slip.found = flow_.spot_of(steps_[best->held], inquiry_.form());
            if (is_past_tree(*best)) slip.kind = kind_in_tree(*best);
        }
        const auto stores_output = [&](const TraceStep& step) {
            return step.kind == TraceKind::store && step.thread == best->thread && step.place == root_.place;
        };
        slip.is_bystander = threads_.contains(best->thread) && inquiry_.diff.cells.size() > 1 && !best->writes &&
                            best->tested == no_step && !best->leaves_loop() && !slip.found &&
                            std::ranges::none_of(steps_, stores_output);
        return slip;
    }

    /// If a partial result has other terms too, the thread was right not to take it.
    [[nodiscard]] bool holds_only_lacking_terms(StepId store) const {
        if (flow_.input_of({store})) return true;
        const std::optional<Expansion> held = expand(flow_, {.addends = {{store}}}, inquiry_.form(), account_.is_count);
        return !held || std::ranges::all_of(held->terms, [&](const auto& term) {
            return account_.needed()->contains(term.first) && !account_.made.value().terms.contains(term.first);
        });
    }

    /// In a round that adds cell i + half to cell i, thread `half` would have taken the term from cell 2 * half.
    [[nodiscard]] bool is_past_tree(const Detour& miss) const {
        if (!miss.is_compared || miss.leaves_loop() || miss.left != miss.right || miss.left < 1) return false;
        const auto is_own_cell = [&](const Detour& other) {
            return other.thread == miss.thread && other.line == miss.line && other.right == miss.right &&
                   other.place == miss.place && other.offset + miss.left * miss.bytes == miss.offset;
        };
        return std::ranges::any_of(flow_.trace().detours, is_own_cell);
    }

    /// Either that is the only cell left over, or there are more, which the tree's first round does not reach.
    [[nodiscard]] Slip::Kind kind_in_tree(const Detour& miss) const {
        const bool is_shared = flow_.is_shared(miss.place);
        bool is_next_left_over = false;
        for (const TraceStep& step : steps_) {
            if (step.place != miss.place || step.offset != miss.offset + miss.bytes) continue;
            if (is_shared && block_of(step.thread) != block_of(miss.thread)) continue;
            if (step.kind == TraceKind::store) is_next_left_over = true;
            if (step.kind == TraceKind::load) is_next_left_over = false;
        }
        if (!is_next_left_over) return Slip::Kind::odd_one_out;
        const auto is_wider = [&](const Detour& other) { return other.line == miss.line && other.right > miss.right; };
        return std::ranges::any_of(flow_.trace().detours, is_wider) ? Slip::Kind::term_skipped
                                                                    : Slip::Kind::narrow_tree;
    }

    /// For each store of the term, whether a thread with a part in the element read what it left.
    [[nodiscard]] std::vector<bool> stores_taken_on() const {
        std::vector<bool> is_taken_on(steps_.size());
        for (const TraceStep& step : steps_) {
            if (step.kind == TraceKind::load && carries_[step.a] && (passes_on(step) || is_of_writer(step)))
                is_taken_on[step.a] = true;
        }
        return is_taken_on;
    }

    [[nodiscard]] bool passes_on(const TraceStep& load) const {
        return threads_.contains(load.thread) && inquiry_.diff.cells.size() == 1;
    }

    /// Buffers that are meant for other elements, as blocks' totals are for the first block's: some thread reads the
    /// term there, and none on this element's way reads them at all.
    [[nodiscard]] std::set<std::uint32_t> buffers_of_others() const {
        std::set<std::uint32_t> places;
        if (inquiry_.diff.cells.size() == 1) return places;
        for (const TraceStep& step : steps_) {
            if (step.kind == TraceKind::load && carries_[step.a]) places.insert(step.place);
        }
        for (const StepId id : way_) {
            if (steps_[id].kind == TraceKind::load) places.erase(steps_[id].place);
        }
        return places;
    }

    /// The furthest that it gets: a buffer on the way to the output, if it reaches one.
    [[nodiscard]] std::optional<Slip> stranded() const {
        const std::set<std::uint32_t> of_others = buffers_of_others();
        const TraceStep* furthest = nullptr;
        int furthest_rank = 0;
        for (StepId id = 1; id < steps_.size(); ++id) {
            const TraceStep& step = steps_[id];
            const bool is_stop = step.kind == TraceKind::store || step.kind == TraceKind::shuffle;
            if (!carries_[id] || !is_stop) continue;
            const bool is_nearby = blocks_.contains(block_of(step.thread));
            int rank = is_nearby ? 2 : 1;
            if (step.kind == TraceKind::store && step.place == root_.place) rank = 1;
            if (step.kind == TraceKind::store && step.place != root_.place && !flow_.is_shared(step.place)) {
                if (is_nearby && of_others.contains(step.place)) continue;
                rank = 3;
            }
            if (is_work_of_one_ && step.place == root_.place && flow_.trace().launches.size() == 1) continue;
            // A factor that only other elements use tells nothing.
            if (rank < furthest_rank || (rank == 1 && !is_product_ && !is_single_)) continue;
            furthest = &step;
            furthest_rank = rank;
        }
        if (furthest == nullptr) return std::nullopt;
        if (furthest->kind == TraceKind::shuffle)
            return Slip{.kind = Slip::Kind::term_stranded, .deed = flow_.deed_of(*furthest)};
        const auto store = static_cast<StepId>(furthest - steps_.data());
        if (std::optional<Slip> slip = result_unused(inquiry_, account_, store)) return slip;
        return slip_of_stranding(inquiry_, way_, carries_, store);
    }

    [[nodiscard]] std::optional<Slip> left_in_warp() const {
        // A factor that only other elements use tells nothing, and a value that is tested may be meant to go no
        // further.
        if ((!is_product_ && !is_single_) || is_tested()) return std::nullopt;
        return term_left_in_warp(flow_, way_, carries_);
    }

    [[nodiscard]] std::optional<Slip> unread() const {
        Slip slip{.kind = Slip::Kind::term_unread, .wanted = flow_.spot_of(wanted_)};
        for (StepId id = 1; id < steps_.size(); ++id) {
            if (carries_[id] && steps_[id].kind == TraceKind::load && threads_.contains(steps_[id].thread))
                return std::nullopt;
        }
        // The line that reads the array's other elements.
        const auto reads_its_array = [&](const TraceStep& step) {
            const std::vector<InputElement> read = flow_.inputs_read_by(step);
            return !read.empty() && read[0].argument == wanted_.argument;
        };
        std::vector<const TraceStep*> reads;
        for (const StepId id : way_) {
            if (reads_its_array(steps_[id])) reads.push_back(&steps_[id]);
        }
        slip.is_unread_by_all = !is_read_;
        // A copy takes it to the output with no read by any thread.
        const auto is_copy_of_it = [&](Source source) {
            const std::optional<InputElement> copied = flow_.input_of(source);
            return copied && copied->argument == wanted_.argument;
        };
        if (std::ranges::none_of(root_.addends, is_copy_of_it) && std::ranges::none_of(steps_, reads_its_array))
            slip.kind = Slip::Kind::input_unused;
        if (reads.empty()) return slip;
        const TraceStep& example = *reads[0];
        slip.deed = flow_.deed_of(example);
        if (example.kind == TraceKind::load) slip.accessed = flow_.spot_of(example, inquiry_.form());
        if (is_read_) return slip;
        slip.misstep = misstep_of(flow_, *reads[0], size_of(flow_.assignment().arguments[wanted_.argument].type), true);
        const Detour* loop = loop_round(flow_, *reads[0]);
        if (loop != nullptr && slip.misstep && slip.misstep->kind == Misstep::Kind::of_rounds)
            slip.deed = flow_.deed_of(loop->thread, loop->line);
        std::set<ThreadId> readers;
        for (const TraceStep* read : reads) readers.insert(read->thread);
        const auto ends_loop_of_reader = [&](const Detour& one) {
            return one.leaves_loop() && one.access_line == reads[0]->line;
        };
        const auto is_before_wanted = [&](const TraceStep* read) { return flow_.inputs_read_by(*read)[0] < wanted_; };
        slip.has_no_loop = !slip.misstep && std::ranges::all_of(reads, is_before_wanted) &&
                           readers.size() == reads.size() && reads.size() > 1 &&
                           std::ranges::none_of(flow_.trace().detours, ends_loop_of_reader);
        return slip;
    }

    const Inquiry& inquiry_;
    const Flow& flow_;
    const std::vector<TraceStep>& steps_;
    const Account& account_;
    const Root& root_;
    std::vector<StepId> way_;
    std::set<ThreadId> threads_;  ///< That have a part in the element.
    std::set<std::uint32_t> blocks_;
    InputElement wanted_;
    bool is_single_;               ///< The term is that one element.
    std::vector<bool> carries_;    ///< For each step, whether the term has a part in it.
    bool is_work_of_one_ = false;  ///< One thread makes the element, so what others do is for their own.
    bool is_read_ = false;         ///< By any thread.
    bool is_product_ = false;      ///< `carries_` is of the whole product.
};

}  // namespace

std::optional<Slip> fate_of(const Inquiry& inquiry, const Account& account, const Factors& factors, bool is_count,
                            bool only_if_made) {
    const Search search(inquiry, account, factors, is_count);
    return only_if_made ? search.fate_once_made() : search.any_fate();
}

}  // namespace kgrade
