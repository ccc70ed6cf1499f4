// The words for a value that changed on its way.
#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "report/words/slips.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

class NumberWords : SlipPhrases {
public:
    explicit NumberWords(const Story& story) : SlipPhrases(story) {}

    [[nodiscard]] std::optional<FindingWords> words() const {
        using Kind = Slip::Kind;
        switch (slip_.kind) {
            case Kind::cut_to_whole: return cut_to_whole();
            case Kind::rounded: return rounded();
            case Kind::in_halves: return in_halves();
            case Kind::overflowed: return overflowed();
            case Kind::narrowed: return narrowed();
            case Kind::whole_quotient: return whole_quotient();
            case Kind::taken_as_signed: return taken_as_signed();
            case Kind::other_scale: return other_scale();
            default: return std::nullopt;
        }
    }

private:
    [[nodiscard]] FindingWords cut_to_whole() const {
        return {fmt::format("this line cuts a value to a whole number: {} becomes {} on its way to {}", compared(0),
                            compared(1), element_),
                "A variable or an array that it goes into has an integer type. Give that the type of the data."};
    }

    [[nodiscard]] FindingWords rounded() const {
        constexpr std::uint64_t bits_of_half = 16;
        const auto [before, after] = shown_apart(slip_.compared.at(0), slip_.compared.at(1));
        return {fmt::format("this line rounds a value to a {}-bit float: {} becomes {} on its way to {}",
                            std::max(slip_.count, bits_of_half), before, after, element_),
                "Give the variable or the array that takes it the type of the output."};
    }

    [[nodiscard]] FindingWords in_halves() const {
        return {fmt::format(
                    "this line keeps its result in a 16-bit float, which has only about three digits, on the way to {}",
                    element_),
                "Make the sum, or the accumulator fragment, a float. Outside the tensor cores, convert each factor "
                "before multiplying."};
    }

    [[nodiscard]] FindingWords overflowed() const {
        return {fmt::format(
                    "this line works out {}, which does not fit its 32 bits and wraps round to {}, on the way to {}",
                    compared(0), compared(1), element_),
                "Convert an operand to long long first. Compare keys with <, and not by their difference."};
    }

    [[nodiscard]] FindingWords narrowed() const {
        // The right value fits the output, so a wider type would not mend the last step.
        if (story_.working && story_.working->value == slip_.compared.at(0)) {
            return {
                fmt::format("this line works out {} = {} for {}, which does not fit {} bits",
                            working_text(*story_.working), compared(0), element_, slip_.count),
                "One of those numbers is not what the formula has. Check what is counted, and what it is divided by."};
        }
        return {
            fmt::format("this line works out {}, which is then kept in only {} bits and wraps round, on the way to {}",
                        compared(0), slip_.count, element_),
            fmt::format(
                "The variable, cast or array that takes it is a {}. Keep it in an int until it is small enough.",
                slip_.count == std::numeric_limits<unsigned char>::digits ? "char" : "short")};
    }

    [[nodiscard]] FindingWords whole_quotient() const {
        return {fmt::format("this line divides {} by {} as integers, which gives 0, on the way to {}", compared(0),
                            compared(1), element_),
                "Convert one of the two to float before dividing. Where the formula rounds down, multiply first "
                "instead, in a long long."};
    }

    [[nodiscard]] FindingWords taken_as_signed() const {
        return {fmt::format("this line takes {} = {} for a signed number, and so for {}", found_,
                            shown_number(slip_.compared.at(0)), shown_number(slip_.compared.at(1))),
                "The input is unsigned. Use its type for the pointers and variables that hold it."};
    }

    [[nodiscard]] FindingWords other_scale() const {
        const std::string example =
            story_.working ? fmt::format("; this line makes {} from {}", element_, working_text(*story_.working)) : "";
        return {
            fmt::format("all of {} is on a wrong scale, from {} to {} where it should run from {} to {}{}", output_,
                        compared(0), compared(1), term_text(slip_.terms.at(0)), term_text(slip_.terms.at(1)), example),
            "The values are in step with the right ones, so check what is multiplied, divided and subtracted here "
            "against the statement's formula."};
    }
};

}  // namespace

std::optional<FindingWords> number_slip_words(const Story& story) { return NumberWords(story).words(); }

}  // namespace kgrade
