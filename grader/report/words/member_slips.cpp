// The words for an output that should be some of an input's elements, in another order.
#include <fmt/core.h>

#include "report/words/slips.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

class MemberWords : SlipPhrases {
public:
    explicit MemberWords(const Story& story) : SlipPhrases(story) {}

    [[nodiscard]] std::optional<FindingWords> words() const {
        using Kind = Slip::Kind;
        switch (slip_.kind) {
            case Kind::never_compared: return never_compared();
            case Kind::no_member: return no_member();
            case Kind::wrong_member: return wrong_member();
            case Kind::member_lost: return member_lost();
            case Kind::ties_collide: return ties_collide();
            case Kind::other_order: return other_order();
            case Kind::too_few_rounds: return too_few_rounds();
            case Kind::left_unordered: return left_unordered();
            default: return std::nullopt;
        }
    }

private:
    static std::string value_of(const std::optional<Spot>& spot) { return shown_number(spot.value_or(Spot{}).value); }

    [[nodiscard]] std::string inversion() const {
        const auto [larger, smaller] =
            shown_apart(slip_.found.value_or(Spot{}).value, slip_.wanted.value_or(Spot{}).value);
        return fmt::format("{} = {} ends before {} = {}", found_, larger, wanted_, smaller);
    }

    [[nodiscard]] FindingWords never_compared() const {
        return {
            fmt::format("{}, and no thread ever compares the two, in {}", inversion(),
                        slip_.count == 1 ? "the one launch" : fmt::format("{} launches", slip_.count)),
            "They belong side by side, so they must meet. Check that there are enough passes, and that each reaches "
            "all elements, across blocks and in a last, partial run."};
    }

    [[nodiscard]] FindingWords no_member() const {
        const std::string input = slip_.wanted.value_or(Spot{}).storage.name;
        const std::string value = value_of(slip_.found);
        if (slip_.is_index) {
            return {fmt::format("this line stores a number that is made from the thread's index, and not an element of "
                                "{}: {} is {}",
                                input, found_, value),
                    "Store the element, and not its place."};
        }
        const std::string arrival =
            fmt::format("the number {}, which this line brings in, ends up in {} as if it were an element of {}", value,
                        found_, input);
        if (story_.is_in_any_order) return {arrival, "Check what is stored, and that padding is not kept."};
        const bool is_too_small = slip_.found.value_or(Spot{}).value < slip_.wanted.value_or(Spot{}).value;
        return {fmt::format("{}, and pushes out {}{}", arrival, is_too_small ? "the larger key " : "",
                            value_of(slip_.wanted)),
                is_too_small ? "Padding must sort after every key, so it is the largest value of the keys' type: "
                               "UINT_MAX for unsigned int."
                             : "Padding must end up after every key. Check its value, the direction of the "
                               "comparisons, and which part is copied back."};
    }

    [[nodiscard]] FindingWords wrong_member() const {
        if (!slip_.wanted) {
            return {fmt::format("this line stores {} = {}, which is not one of the elements to keep", found_,
                                value_of(slip_.found)),
                    "The count is right, so check which element goes to each place."};
        }
        return {fmt::format("{} tests {}, but keeps {}, which it reads here", doer_, wanted_, found_),
                "Use one index for both."};
    }

    [[nodiscard]] FindingWords member_lost() const {
        if (!slip_.is_overwritten) {
            return {
                fmt::format(
                    "the value {} is lost: a pass does not carry it on from {}, and this store then fills that anew",
                    value_of(slip_.wanted), found_),
                "Each pass must put every element in a place of its own, even one in a last run that has no partner."};
        }
        return {
            fmt::format(
                "this store to {} overwrites that array's only copy of the value {} with {}, so the one is lost and "
                "another is there twice",
                found_, value_of(slip_.wanted), value_of(slip_.found)),
            "An exchange must read both elements before it writes either. Elements that move far need a second "
            "buffer."};
    }

    [[nodiscard]] FindingWords ties_collide() const {
        return {
            fmt::format("equal keys get one place: this comparison does not tell two keys of the value {} apart, so "
                        "both go to {}, where {} stores one over the other",
                        value_of(slip_.found), found_, other_line()),
            "Break the tie by where the keys stand. In a merge, a key of the left run counts the keys of the right "
            "that are < it, and a key of the right run those of the left that are <= it."};
    }

    [[nodiscard]] FindingWords other_order() const {
        switch (slip_.key_order.value()) {
            case KeyOrder::falling:
                return {fmt::format("{} is sorted the wrong way round, from the largest to the smallest", output_),
                        "Check the direction in which keys or their digits are put in order."};
            case KeyOrder::within_runs:
                return {fmt::format("{} is sorted only within runs of {}, and no launch merges those: this is the last",
                                    output_, slip_.count),
                        "The passes must go on until one run covers all keys. A block sorts only its own."};
            case KeyOrder::badly_merged: {
                const std::uint64_t keys = element_count(story_.element.storage.shape);
                const bool is_ragged = keys % slip_.count != 0;
                return {fmt::format("these comparisons sort runs of {}, but fail to merge them{}", slip_.count,
                                    is_ragged ? fmt::format(", where the {} keys leave the last run short", keys) : ""),
                        "Check the partners and the direction in the last merge. A bitonic network needs a power of "
                        "two, so pad it with the largest value."};
            }
            case KeyOrder::by_low_bits:
                return {
                    fmt::format("{} is sorted only by the lowest {} of each key, after the last launch from this line",
                                output_, counted(slip_.count, "bit")),
                    "The passes must cover all bits of the keys."};
            case KeyOrder::by_high_bits: break;
        }
        return {fmt::format("{} is sorted only by the bits from {} up: keys that agree in those are left in any order",
                            output_, slip_.count),
                "A radix sort starts at the lowest bit, and each pass must keep the order of keys with the same digit. "
                "Places that atomicAdd hands out do not."};
    }

    [[nodiscard]] FindingWords too_few_rounds() const {
        return {fmt::format("there are too few rounds of exchanges between neighbours: after {}, {}",
                            slip_.count == 1 ? "the last" : fmt::format("{} launches", slip_.count), inversion()),
                "A key moves one place in a round, so n keys need n rounds, odd and even ones counted together."};
    }

    [[nodiscard]] FindingWords left_unordered() const {
        return {fmt::format("{}, though this line compares the two", inversion()),
                "Check the direction in which this pair is put, and that the exchange stores both."};
    }
};

}  // namespace

std::optional<FindingWords> member_slip_words(const Story& story) { return MemberWords(story).words(); }

}  // namespace kgrade
