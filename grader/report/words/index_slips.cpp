// The words for an index that names the wrong element.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "report/words/names.hpp"
#include "report/words/slips.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string signed_steps(const Shape& steps) {
    std::string text;
    for (const std::int64_t step : steps) text += step == 0 ? "[0]" : fmt::format("[{:+}]", step);
    return text;
}

std::string lettered_subscripts(const Shape& order) {
    constexpr std::string_view letters = "zyx";
    std::string text;
    for (const std::int64_t axis : order) text += fmt::format("[{}]", letters.at(axis));
    return text;
}

class IndexWords : SlipPhrases {
public:
    explicit IndexWords(const Story& story) : SlipPhrases(story) {}

    [[nodiscard]] std::optional<FindingWords> words() const {
        using Kind = Slip::Kind;
        switch (slip_.kind) {
            case Kind::misread: return misread();
            case Kind::misplaced: return misplaced();
            case Kind::other_layout: return layout_of_fragment();
            case Kind::wrong_partial: return wrong_partial();
            case Kind::beyond_edge: return beyond_edge();
            case Kind::index_stuck: return index_stuck();
            case Kind::wrong_entry: return wrong_entry();
            case Kind::wrong_pair: return wrong_pair();
            default: return std::nullopt;
        }
    }

private:
    /// Completes "is read " or "is stored ".
    [[nodiscard]] std::string displacement(const Displacement& rule, const Shape& shape) const {
        using Kind = Displacement::Kind;
        if (rule.kind == Kind::shifted) {
            return rule.steps.size() == 1 ? fmt::format("shifted by {:+}", rule.steps[0])
                                          : "shifted by " + signed_steps(rule.steps);
        }
        if (rule.kind == Kind::flipped) {
            if (shape.size() == 1) return "back to front";
            if (std::ranges::count(rule.steps, 1) == 1 && rule.steps.back() == 1)
                return "back to front along its last axis";
            return std::ranges::count(rule.steps, 0) == 0 ? "flipped along every axis"
                                                          : "flipped along some of its axes";
        }
        if (rule.kind == Kind::reordered) {
            return shape.size() == 2
                       ? "transposed, column by column"
                       : fmt::format("with its axes swapped, as {} for [z][y][x]", lettered_subscripts(rule.steps));
        }
        if (rule.kind == Kind::exchanged) return "with row and column exchanged";
        const auto named = [&](std::int64_t length) {
            return rule.size.empty() ? std::to_string(length) : fmt::format("{}={}", rule.size, length);
        };
        if (shape.size() != 2) {
            return fmt::format("at z * {} + y * {} + x, though a plane has {} elements and a row {}", rule.steps.at(0),
                               rule.steps.at(1), shape.at(1) * shape.at(2), shape.at(2));
        }
        if (rule.steps.at(1) != 1)
            return fmt::format("with row and column exchanged, as column * {} + row",
                               rule.size.empty() ? named(rule.steps[1]) : rule.size);
        return fmt::format("with a row length of {}, though its rows are {} long", named(rule.steps[0]), shape[1]);
    }

    [[nodiscard]] std::string index_advice() const {
        using Kind = Displacement::Kind;
        const Kind kind = slip_.displacement.value().kind;
        if (is_of_tile())
            return "Hold the subscripts here against those on both sides of the line that fills the tile.";
        if (kind == Kind::shifted)
            return "Check the index against the statement's formula: it is off by the same amount everywhere.";
        if (kind == Kind::flipped) return "Check the direction of each index against the statement's formula.";
        return "Arrays are stored row by row: the index is row * (length of a row) + column.";
    }

    /// Where a tile is filled at one line and read at another, either index may be the wrong one.
    [[nodiscard]] bool is_of_tile() const {
        return slip_.accessed && slip_.accessed->storage.kind == StorageKind::shared;
    }

    /// Of the one axis along which the wrong element lies off the right one, if the source shows it.
    [[nodiscard]] std::string axis() const {
        if (!slip_.definition || slip_.compared.empty()) return definition();
        return fmt::format("; `{}` is {} there, where {} is needed", slip_.definition->code, compared(0), compared(1));
    }

    /// Known from the oracle's answers, and so with no one element for an example.
    [[nodiscard]] FindingWords other_layout(const Displacement& rule) const {
        const Shape& shape = story_.element.storage.shape;
        std::string way = displacement(rule, shape);
        if (rule.kind == Displacement::Kind::reordered && rule.steps == Shape{2, 0, 1})
            way = fmt::format("as {0} separate planes, though the {0} values along its last axis lie side by side",
                              shape.back());
        return {fmt::format("the result is what you get if {} is read {}", join(rule.arrays, " and "), way),
                "Check the index against the order of the elements in the statement. In a colour image, the last axis "
                "is the colours of one pixel, which lie side by side."};
    }

    [[nodiscard]] FindingWords misread() const {
        if (!slip_.found && slip_.displacement) return other_layout(*slip_.displacement);
        const std::string example =
            fmt::format("{} gets {} where the formula needs {}{}", element_, found_, wanted_,
                        is_of_tile() ? ", so the index here does not match how its tile is filled" : "");
        if (!slip_.displacement) {
            const bool is_other_array =
                slip_.found.value_or(Spot{}).storage.name != slip_.wanted.value_or(Spot{}).storage.name;
            if (slip_.other) {
                return {
                    fmt::format("{}: this line reads it from memory that the copy at {} filled", example, other_line()),
                    "Check what that copy takes, and then the pointer and the index here."};
            }
            return {fmt::format("this line reads the wrong {}: {}{}", is_other_array ? "array" : "element", example,
                                axis()),
                    is_other_array ? "Check which array it names, and the order of the launch's arguments."
                                   : fmt::format("Work its index out by hand for {}.", doer_)};
        }
        const std::vector<std::string>& arrays = slip_.displacement->arrays;
        return {
            fmt::format("{} {} read {}: {}{}", join(arrays, " and "), arrays.size() == 1 ? "is" : "are",
                        displacement(*slip_.displacement, slip_.found.value_or(Spot{}).storage.shape), example, axis()),
            index_advice()};
    }

    [[nodiscard]] FindingWords misplaced() const {
        const std::string example = fmt::format("{} gets the value that belongs in {}", element_, wanted_);
        if (!slip_.unused_index.empty()) {
            return {fmt::format("no index that is read for {} uses {}, so it gets the value that belongs in {}",
                                element_, slip_.unused_index, wanted_),
                    use_of_index()};
        }
        if (!slip_.displacement)
            return {example, "The index that is written and those that are read do not name the same element."};
        return {fmt::format("the results land in {} {}: {}", output_,
                            displacement(*slip_.displacement, story_.element.storage.shape), example),
                index_advice()};
    }

    [[nodiscard]] FindingWords layout_of_fragment() const {
        const Definition layout = slip_.definition.value_or(Definition{});
        if (layout.name.empty()) {
            return {fmt::format("{} stores the tile column by column, so {} gets the value that belongs in {}",
                                layout.code, element_, wanted_),
                    fmt::format("{} lies row by row, which is mem_row_major.", output_)};
        }
        const bool is_by_columns = layout.code == "col_major";
        return {
            fmt::format("{} is declared {}, but what {} loads into it lies {}: {} gets {} where the formula needs {}",
                        layout.name, layout.code, other_line(), is_by_columns ? "row by row" : "column by column",
                        element_, found_, wanted_),
            fmt::format("A fragment's layout says how its tile lies in memory. Declare it {}, and give the load the "
                        "distance from one {} of that memory to the next.",
                        is_by_columns ? "row_major" : "col_major", is_by_columns ? "row" : "column")};
    }

    [[nodiscard]] FindingWords wrong_partial() const {
        const std::int64_t right = slip_.wanted.value_or(Spot{}).element;
        const std::int64_t distance = slip_.found.value_or(Spot{}).element - right;
        if (std::abs(distance) > 1 || is_a_count()) {
            return {
                fmt::format(
                    "this line reads the wrong partial result: it takes {}, and {} would be right with element {}",
                    found_, element_, right),
                fmt::format("The partial results are stored at {}. Check which of them belongs here.", other_line())};
        }
        const bool is_late = distance > 0;
        return {
            fmt::format("this line reads a partial result one place too {}, or those results are stored one place off: "
                        "{} gets {}, and would be right with the one {} it",
                        is_late ? "late" : "early", element_, found_, is_late ? "before" : "after"),
            fmt::format("The partial results are stored at {}. Check whether each is meant to include its own part, or "
                        "only the parts before it.",
                        other_line())};
    }

    [[nodiscard]] FindingWords beyond_edge() const {
        const char* how = "clamped to the edge";
        if (slip_.edge_rule == EdgeRule::wrapped) how = "wrapped round to the other side";
        if (slip_.edge_rule == EdgeRule::mirrored) how = "mirrored at the edge";
        std::string outside = found_array();
        for (const std::int64_t index : slip_.outside) outside += fmt::format("[{}]", index);
        return {fmt::format("an index outside {} is {}, where the formula has nothing: {} takes in {} in place of {}",
                            found_array(), how, element_, found_, outside),
                "A neighbour outside the array adds nothing. Skip it, or take 0 for it."};
    }

    [[nodiscard]] FindingWords index_stuck() const {
        std::vector<std::string> counters;
        for (const Definition& loop : slip_.loops) counters.push_back(fmt::format("`{}`", loop.name));
        const std::string fault = counters.empty()
                                      ? "is the same in two rounds of a loop"
                                      : fmt::format("does not move on with the loop over {}", join(counters, " or "));
        return {fmt::format("the index on this line {}: {} reads {} again, where {} needs {}{}", fault, doer_, found_,
                            element_, wanted_, axis()),
                "Check that the index uses each loop's variable, times the right length, and in a loop over tiles, the "
                "start of the tile."};
    }

    [[nodiscard]] FindingWords wrong_entry() const {
        return {
            fmt::format(
                "this line looks up the wrong entry of a table that is right: {} gets {}, where it needs the entry for "
                "{} = {}",
                element_, found_, wanted_, slip_.wanted.value_or(Spot{}).value),
            "Check which value the statement maps through the table."};
    }

    [[nodiscard]] FindingWords wrong_pair() const {
        return {fmt::format("this line pairs elements otherwise than {} needs: it gets {}, and lacks {}", element_,
                            term_text(slip_.terms.at(0)), term_text(slip_.terms.at(1))),
                "The two indices must run in step, here and where their tiles are filled. If the product is right for "
                "another element, it is the sum that goes to the wrong place."};
    }
};

}  // namespace

std::optional<FindingWords> index_slip_words(const Story& story) { return IndexWords(story).words(); }

}  // namespace kgrade
