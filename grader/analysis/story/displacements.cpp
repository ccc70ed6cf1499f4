// Wrong indices that follow a rule. Each usual rule is tried against the terms of every account.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/story/slips.hpp"

namespace kgrade {
namespace {

/// Beyond this there are too many ways to order the axes.
constexpr std::size_t most_reordered_axes = 3;
constexpr std::size_t most_shifts_tried = 64;

using MovedIndex = std::optional<std::int64_t>;

Shape axes_in_order(std::size_t rank) {
    Shape order(rank);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

MovedIndex if_inside(std::int64_t index, const Shape& shape) {
    if (index < 0 || index >= static_cast<std::int64_t>(element_count(shape))) return std::nullopt;
    return index;
}

MovedIndex moved_by(const Displacement& rule, const Shape& shape, std::int64_t index) {
    if (shape.size() != rule.steps.size()) return std::nullopt;
    Shape position = position_of(index, shape);
    if (rule.kind == Displacement::Kind::exchanged) std::ranges::reverse(position);
    std::int64_t by_strides = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        by_strides += position[axis] * rule.steps[axis];
        if (rule.kind == Displacement::Kind::shifted) position[axis] += rule.steps[axis];
        if (rule.kind == Displacement::Kind::flipped && rule.steps[axis] != 0) {
            position[axis] = shape[axis] - 1 - position[axis];
        }
        if (position[axis] < 0 || position[axis] >= shape[axis]) return std::nullopt;
    }
    if (rule.kind == Displacement::Kind::row_length) return if_inside(by_strides, shape);
    std::int64_t offset = 0;
    for (const std::int64_t axis :
         rule.kind == Displacement::Kind::reordered ? rule.steps : axes_in_order(shape.size())) {
        offset = offset * shape[axis] + position[axis];
    }
    return offset;
}

Displacement shift_between(std::int64_t from, std::int64_t to, const Shape& shape) {
    Displacement shift{.kind = Displacement::Kind::shifted, .steps = position_of(to, shape)};
    const Shape start = position_of(from, shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) shift.steps[axis] -= start[axis];
    return shift;
}

/// All but shifts, the plainest first.
std::vector<Displacement> usual_rules(const Shape& shape, const Sizes& sizes) {
    using Kind = Displacement::Kind;
    std::vector<Displacement> rules;
    if (shape.size() > most_reordered_axes) return rules;
    for (Shape order = axes_in_order(shape.size()); std::next_permutation(order.begin(), order.end());) {
        rules.push_back({.kind = Kind::reordered, .steps = order});
    }
    if (shape.size() == 2) rules.push_back({.kind = Kind::exchanged, .steps = {1, 0}});
    for (unsigned axes = (1U << shape.size()) - 1; axes > 0; --axes) {
        Displacement& flip = rules.emplace_back(Displacement{.kind = Kind::flipped});
        for (std::size_t axis = 0; axis < shape.size(); ++axis) flip.steps.push_back(axes >> axis & 1U);
    }
    for (const auto& [name, length] : sizes) {
        const auto has_length = [&, wanted = length](const auto& size) { return size.second == wanted; };
        const std::string size = std::ranges::count_if(sizes, has_length) == 1 ? name : "";
        if (shape.size() == 2) {
            rules.push_back({.kind = Kind::row_length, .steps = {length, 1}, .size = size});
            rules.push_back({.kind = Kind::row_length, .steps = {1, length}, .size = size});
        } else if (shape.size() == most_reordered_axes) {
            for (const Shape& strides : {Shape{length * shape[2], shape[2], 1}, Shape{shape[1] * length, length, 1},
                                         Shape{shape[1] * shape[2], length, 1}, Shape{length, shape[2], 1},
                                         Shape{length * shape[1], shape[2], 1}}) {
                rules.push_back({.kind = Kind::row_length, .steps = strides, .size = size});
            }
        }
    }
    if (shape.size() > 1) rules.push_back({.kind = Kind::row_length, .steps = Shape(shape.size(), 1)});
    return rules;
}

/// Windows of neighbours may hold the same elements, so the weights count too.
bool has_same_terms(const Products& left, const Products& right) {
    constexpr double rounding = 1e-3;
    return std::ranges::equal(left, right, [&](const auto& one, const auto& other) {
        const double difference = std::fabs(one.second.factor - other.second.factor);
        return one.first == other.first && difference <= rounding * std::fabs(one.second.factor);
    });
}

class Fitting {
public:
    explicit Fitting(const Inquiry& inquiry) : inquiry_(inquiry), arguments_(inquiry.flow.assignment().arguments) {
        for (const Account& account : inquiry.accounts) {
            if (account.made && account.needed() != nullptr && !is_untouched(inquiry, account))
                known_.push_back(&account);
        }
    }

    [[nodiscard]] std::optional<Misindexing> find() const {
        if (known_.empty()) {
            if (std::optional<Misindexing> found = by_values()) return found;
            const auto has_terms = [](const Account& account) { return account.needed() != nullptr; };
            return std::ranges::all_of(inquiry_.accounts, has_terms) ? std::nullopt : by_oracle();
        }
        // Many a rule fits one element of several.
        if (known_.size() == 1 && inquiry_.diff.cells.size() > 1) return std::nullopt;
        std::set<std::uint32_t> used;
        bool has_strays = false;
        for (const Account* account : known_) {
            for (const auto& [factors, weight] : account->made->terms) {
                for (const InputElement& element : factors) used.insert(element.argument);
                if (!factors.empty() && !account->needed()->contains(factors)) has_strays = true;
            }
        }
        std::vector<std::set<std::uint32_t>> groups;
        groups.reserve(used.size());
        for (const std::uint32_t argument : used) groups.push_back({argument});
        if (!has_strays) return of_output();
        for (const std::set<std::uint32_t>& group : groups) {
            if (std::optional<Misindexing> found = of_inputs(group)) return found;
        }
        if (std::optional<Misindexing> found = of_output()) return found;
        return used.size() > 1 ? of_inputs(used) : std::nullopt;
    }

private:
    [[nodiscard]] const Shape& shape_of(std::uint32_t argument) const {
        return inquiry_.flow.trial().inputs.at(arguments_[argument].name).shape;
    }

    /// From the first term that is lacking, to those that are there in its place.
    [[nodiscard]] std::vector<Displacement> likely_shifts(std::uint32_t argument) const {
        std::vector<Displacement> shifts;
        for (const Account* account : known_) {
            for (const auto& [lacking, weight] : *account->needed()) {
                const auto wanted = std::ranges::find(lacking, argument, &InputElement::argument);
                if (wanted == lacking.end() || account->made->terms.contains(lacking)) continue;
                for (const auto& [factors, made] : account->made->terms) {
                    const auto found = std::ranges::find(factors, argument, &InputElement::argument);
                    if (found == factors.end() || shifts.size() == most_shifts_tried) continue;
                    shifts.push_back(shift_between(wanted->index, found->index, shape_of(argument)));
                }
                break;
            }
        }
        return shifts;
    }

    /// Every needed term that stays inside its arrays must be there, moved. So must most of those that are there.
    [[nodiscard]] bool fits(const Displacement& rule, const std::set<std::uint32_t>& group) const {
        constexpr std::size_t fewest_telling_terms = 3;
        std::size_t changed = 0;
        std::size_t explained = 0;
        std::size_t made = 0;
        for (const Account* account : known_) {
            made += account->made->terms.size();
            for (const auto& [needed, weight] : *account->needed()) {
                Factors factors = needed;
                bool is_inside = true;
                for (InputElement& element : factors) {
                    if (!group.contains(element.argument)) continue;
                    const MovedIndex index = moved_by(rule, shape_of(element.argument), element.index);
                    is_inside = is_inside && index.has_value();
                    element.index = index.value_or(0);
                }
                // An element that is right does not follow the rule.
                if (!is_inside && inquiry_.diff.cells[account->element] == Cell::right &&
                    account->made->terms.contains(needed))
                    return false;
                if (!is_inside) continue;
                std::ranges::sort(factors);
                if (!account->made->terms.contains(factors)) return false;
                ++explained;
                if (!account->needed()->contains(factors)) ++changed;
            }
        }
        return changed >= fewest_telling_terms && 3 * explained >= made;
    }

    [[nodiscard]] static Misindexing misindexing(const Displacement& rule, bool is_of_output) {
        return {rule, is_of_output,
                [rule](const Shape& shape, std::int64_t index) { return moved_by(rule, shape, index); }};
    }

    [[nodiscard]] std::optional<Misindexing> of_inputs(const std::set<std::uint32_t>& group) const {
        std::vector<Displacement> rules = usual_rules(shape_of(*group.begin()), inquiry_.flow.trial().info.sizes);
        for (Displacement& shift : likely_shifts(*group.begin())) rules.push_back(std::move(shift));
        for (Displacement& rule : rules) {
            if (!fits(rule, group)) continue;
            for (const std::uint32_t argument : group) rule.arrays.push_back(arguments_[argument].name);
            return misindexing(rule, false);
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Misindexing> of_output() const {
        constexpr std::size_t fewest_telling_elements = 3;
        const Expectation& output = *inquiry_.diff.output;
        std::vector<std::pair<std::int64_t, std::int64_t>> moves;
        std::size_t ownerless = 0;
        for (const Account* account : known_) {
            if (inquiry_.diff.cells[account->element] == Cell::right) continue;
            const std::optional<std::uint64_t> owner = rightful_owner(inquiry_, *account);
            if (owner) moves.emplace_back(*owner, account->element);
            if (!owner) ++ownerless;
        }
        if (moves.size() < fewest_telling_elements || ownerless > moves.size()) return std::nullopt;
        std::vector<Displacement> rules = usual_rules(output.shape, inquiry_.flow.trial().info.sizes);
        // A shift leaves no element in its place.
        const auto is_in_place = [](const Account* one) {
            return !one->needed()->empty() && has_same_terms(*one->needed(), one->made->terms);
        };
        if (std::ranges::none_of(known_, is_in_place))
            rules.push_back(shift_between(moves[0].first, moves[0].second, output.shape));
        for (Displacement& rule : rules) {
            const auto fits_move = [&](const auto& move) {
                return moved_by(rule, output.shape, move.first) == move.second;
            };
            if (!std::ranges::all_of(moves, fits_move)) continue;
            rule.arrays = {output.name};
            return misindexing(rule, true);
        }
        return std::nullopt;
    }

    /// Where there are no terms, all of the right values may still be seen in other places.
    [[nodiscard]] std::optional<Misindexing> by_values() const {
        constexpr std::size_t fewest_telling_values = 5;
        const Expectation& output = *inquiry_.diff.output;
        // A sort that runs backwards has words of its own.
        if (output.is_judged_whole() || std::ranges::is_sorted(output.want)) return std::nullopt;
        for (Displacement& rule : usual_rules(output.shape, inquiry_.flow.trial().info.sizes)) {
            std::set<Number> moved_values;
            std::size_t i = 0;
            for (; i < output.want.size(); ++i) {
                const MovedIndex place = moved_by(rule, output.shape, static_cast<std::int64_t>(i));
                if (!place || !within(output.bound, inquiry_.diff.got->at(*place), output.want[i], output.scale_at(i)))
                    break;
                if (inquiry_.diff.cells[*place] == Cell::wrong) moved_values.insert(output.want[i]);
            }
            if (i < output.want.size() || moved_values.size() < fewest_telling_values) continue;
            rule.arrays = {output.name};
            return misindexing(rule, true);
        }
        return std::nullopt;
    }

    /// Whether the output is the oracle's, if both it and the input are taken to lie by the rule.
    [[nodiscard]] bool is_answer_under(const Displacement& rule, const std::string& input) const {
        const Expectation& output = *inquiry_.diff.output;
        const Trial& trial = inquiry_.flow.trial();
        const Array given = trial.inputs.at(input).spelled_out();
        const auto moved = [&](std::size_t i) {
            return moved_by(rule, output.shape, static_cast<std::int64_t>(i)).value();
        };
        std::vector<Number> values(given.count());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = given.at(moved(i));
        Arrays inputs = trial.inputs;
        inputs[input] = Array::from_values(given.type, given.shape, values);
        const std::vector<Number> answers =
            inquiry_.problem.oracle().evaluate(output.name, trial.info.sizes, inputs, Precision::float64);
        for (std::size_t i = 0; i < answers.size(); ++i) {
            const Number answer = rounded_to(output.type, answers[i]);
            if (!within(output.bound, inquiry_.diff.got->at(moved(i)), answer, output.scale_at(i))) return false;
        }
        return true;
    }

    /// As for an image whose colours are taken in the wrong order, or for three planes.
    [[nodiscard]] std::optional<Misindexing> by_oracle() const {
        constexpr std::size_t fewest_telling_elements = 6;
        const Expectation& output = *inquiry_.diff.output;
        if (output.is_judged_whole() || inquiry_.diff.count(Cell::wrong) < fewest_telling_elements) return std::nullopt;
        if (!inquiry_.flow.trial().kept_inputs.empty()) return std::nullopt;
        std::vector<Displacement> rules = usual_rules(output.shape, {});
        std::erase_if(rules, [](const Displacement& rule) { return rule.kind == Displacement::Kind::exchanged; });
        // The formula may not care about some of the axes, which are then not to be named.
        std::ranges::stable_sort(rules, {}, [](const Displacement& rule) {
            return rule.kind == Displacement::Kind::flipped ? std::ranges::count(rule.steps, 1) : 0;
        });
        for (std::uint32_t place = 0; place < arguments_.size(); ++place) {
            if (!inquiry_.needs.was_altered[place] || shape_of(place) != output.shape) continue;
            for (Displacement& rule : rules) {
                if (!is_answer_under(rule, arguments_[place].name)) continue;
                rule.arrays = {arguments_[place].name};
                return misindexing(rule, false);
            }
        }
        return std::nullopt;
    }

    const Inquiry& inquiry_;
    const std::vector<Argument>& arguments_;
    std::vector<const Account*> known_;
};

}  // namespace

std::optional<Misindexing> find_misindexing(const Inquiry& inquiry) { return Fitting(inquiry).find(); }

std::optional<std::uint64_t> rightful_owner(const Inquiry& inquiry, const Account& account) {
    if (!account.made || account.made->terms.empty() || account.made->has_unset) return std::nullopt;
    for (const auto& [element, need] : inquiry.needs.of_element) {
        if (element != account.element && need.terms && has_same_terms(*need.terms, account.made->terms))
            return element;
    }
    return std::nullopt;
}

}  // namespace kgrade
