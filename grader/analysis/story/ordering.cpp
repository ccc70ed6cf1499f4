// Outputs that have the right keys, in the wrong order.
#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

class SortedKeys {
public:
    SortedKeys(const Inquiry& inquiry, const Array& keys, const CopiedElements& copied)
        : inquiry_(inquiry), flow_(inquiry.flow), given_(keys.numbers()), got_(inquiry.diff.got->numbers()) {
        for (const TraceStep& step : flow_.trace().steps) {
            if (step.kind == TraceKind::store) last_store_ = &step;
            const bool compares = step.kind == TraceKind::compare || operand_chosen_by(flow_, step) != no_step;
            if (!compares || !copied[step.a] || !copied[step.b]) continue;
            last_test_ = &step;
            meetings_[std::minmax(given_[*copied[step.a]], given_[*copied[step.b]])] = &step;
            elements_met_.emplace_back(*copied[step.a], *copied[step.b]);
            note_places(flow_.step(step.a), flow_.step(step.b));
        }
    }

    [[nodiscard]] std::optional<Slip> find(bool are_followed) const {
        constexpr std::size_t fewest_telling_keys = 4;
        if (last_store_ == nullptr) return std::nullopt;
        // Keys that have not moved owe their order to the input.
        const bool have_moved = got_ != given_;
        if (have_moved && got_.size() >= fewest_telling_keys && std::ranges::is_sorted(got_, std::greater{}))
            return other_order(KeyOrder::falling, flow_.deed_of(last_test_ != nullptr ? *last_test_ : *last_store_), 0);
        if (last_test_ == nullptr) return have_moved ? by_some_bits() : std::nullopt;
        if (!are_followed) return std::nullopt;
        if (std::optional<Slip> slip = have_moved ? within_runs() : std::nullopt) return slip;
        return of_pair();
    }

private:
    void note_places(const TraceStep& left, const TraceStep& right) {
        const bool are_loads = left.kind == TraceKind::load && right.kind == TraceKind::load;
        const auto [low, high] = std::minmax(left.offset, right.offset);
        if (!are_loads || low + left.bytes != high || flow_.is_shared(left.place)) compares_only_neighbours_ = false;
        neighbours_compared_.insert(low);
    }

    static Slip other_order(KeyOrder order, Deed deed, std::uint64_t count) {
        return {.kind = Slip::Kind::other_order, .deed = std::move(deed), .count = count, .key_order = order};
    }

    /// Each run has just the keys that it was given. A bitonic sort lets every other one fall.
    [[nodiscard]] bool is_sorted_in_runs_of(std::size_t length) const {
        for (std::size_t start = 0; start < got_.size(); start += length) {
            const std::size_t count = std::min(length, got_.size() - start);
            std::vector<Number> own(given_.begin() + start, given_.begin() + start + count);
            const std::span<const Number> run = std::span(got_).subspan(start, count);
            std::ranges::sort(own);
            if (!std::ranges::equal(run, own) && !std::equal(run.rbegin(), run.rend(), own.begin())) return false;
        }
        return true;
    }

    [[nodiscard]] std::optional<Slip> within_runs() const {
        constexpr std::size_t shortest_telling_run = 4;
        if (given_.size() != got_.size()) return std::nullopt;
        for (std::size_t length = std::bit_floor(got_.size() - 1); length >= shortest_telling_run; length /= 2) {
            if (!is_sorted_in_runs_of(length)) continue;
            const auto joins_runs = [&](const auto& pair) { return pair.first / length != pair.second / length; };
            if (std::ranges::any_of(elements_met_, joins_runs))
                return other_order(KeyOrder::badly_merged, flow_.deed_of(*last_test_), length);
            return other_order(KeyOrder::within_runs, flow_.launch_deed(*last_test_), length);
        }
        return std::nullopt;
    }

    /// As a radix sort leaves them that stops early, or whose passes undo the earlier ones.
    [[nodiscard]] std::optional<Slip> by_some_bits() const {
        const NumberForm form = inquiry_.form();
        if (form.is_real() || std::ranges::min(got_) < 0) return std::nullopt;
        // With fewer changes, the keys could be in that order by chance.
        const auto is_sorted_by = [&](std::uint64_t mask) {
            constexpr std::size_t fewest_telling_keys = 8;
            const auto part = [&](Number key) { return static_cast<std::uint64_t>(key) & mask; };
            return got_.size() >= fewest_telling_keys && part(got_.front()) != part(got_.back()) &&
                   std::ranges::is_sorted(got_, {}, part);
        };
        const unsigned width = std::bit_width(static_cast<std::uint64_t>(std::ranges::max(got_)));
        for (unsigned bits = width; bits-- > 1;) {
            if (is_sorted_by((std::uint64_t{1} << bits) - 1))
                return other_order(KeyOrder::by_low_bits, flow_.launch_deed(*last_store_), bits);
        }
        for (unsigned bits = 1; bits < width; ++bits) {
            if (is_sorted_by(~std::uint64_t{0} << bits))
                return other_order(KeyOrder::by_high_bits, flow_.deed_of(*last_store_), bits);
        }
        return std::nullopt;
    }

    /// Whatever sorts by comparing must compare each two that end side by side.
    [[nodiscard]] std::optional<Slip> of_pair() const {
        std::vector<std::uint64_t> places(got_.size());
        std::iota(places.begin(), places.end(), 0);
        std::ranges::stable_sort(places, {}, [&](std::uint64_t place) { return got_[place]; });
        std::optional<Slip> compared;
        for (std::size_t rank = 1; rank < places.size(); ++rank) {
            if (places[rank] > places[rank - 1]) continue;
            Slip slip{.kind = Slip::Kind::never_compared,
                      .deed = flow_.deed_of(*last_test_),
                      .wanted = inquiry_.output_spot(places[rank - 1]),
                      .found = inquiry_.output_spot(places[rank]),
                      .count = flow_.trace().launches.size()};
            const auto meeting = meetings_.find({got_[places[rank - 1]], got_[places[rank]]});
            if (meeting == meetings_.end()) return with_rounds(std::move(slip));
            slip.kind = Slip::Kind::left_unordered;
            slip.deed = flow_.deed_of(*meeting->second);
            if (!compared) compared = std::move(slip);
        }
        return compared;
    }

    /// To sort by exchanges between neighbours takes as many comparisons as there are pairs of keys.
    [[nodiscard]] Slip with_rounds(Slip slip) const {
        if (!compares_only_neighbours_ || neighbours_compared_.size() + 1 != got_.size()) return slip;
        if (elements_met_.size() >= got_.size() * (got_.size() - 1) / 2) return slip;
        slip.kind = Slip::Kind::too_few_rounds;
        if (slip.count > 1) slip.deed = flow_.launch_deed(*last_test_);
        return slip;
    }

    const Inquiry& inquiry_;
    const Flow& flow_;
    std::vector<Number> given_;
    std::vector<Number> got_;
    const TraceStep* last_test_ = nullptr;
    const TraceStep* last_store_ = nullptr;
    std::map<std::pair<Number, Number>, const TraceStep*> meetings_;  ///< The last comparison of each two keys.
    std::vector<std::pair<std::size_t, std::size_t>> elements_met_;   ///< By their places in the input.
    bool compares_only_neighbours_ = true;
    std::set<std::uint32_t> neighbours_compared_;  ///< By the offset of the first.
};

}  // namespace

std::optional<Slip> slip_of_order(const Inquiry& inquiry, const Array& keys, const CopiedElements& copied,
                                  bool are_followed) {
    const Expectation& output = *inquiry.diff.output;
    if (output.any_order || !output.ignored.empty() || !std::ranges::is_sorted(output.want)) return std::nullopt;
    return SortedKeys(inquiry, keys, copied).find(are_followed);
}

}  // namespace kgrade
