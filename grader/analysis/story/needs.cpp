#include "analysis/story/needs.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace kgrade {
namespace {

/// Of the oracle's arithmetic, in one round of alterations.
constexpr double most_probing_work = 5e7;
constexpr double most_answers = 2e6;

bool are_near(double left, double right, double scale) { return std::fabs(left - right) <= 1e-6 * scale; }

/// How an input is changed.
using NewValue = std::function<double(double value)>;

/// For each element that is asked about, what it loses by the change of each input element. Losses of 0 are left out.
using Losses = std::vector<std::vector<std::pair<InputElement, double>>>;

class Prober {
public:
    Prober(const Problem& problem, const Trial& trial, const Expectation& output, std::span<const std::uint64_t> asked)
        : oracle_(problem.oracle()),
          arguments_(problem.assignment().arguments),
          trial_(trial),
          output_(output),
          asked_(asked),
          is_altered_(arguments_.size()) {
        for (const auto& [name, array] : trial.inputs) given_[name] = spelled(array);
        has_reals_ = std::ranges::any_of(arguments_, [](const Argument& one) { return is_input(one) && is_real(one); });
        const bool are_free = !problem.has_generator() && trial.kept_inputs.empty();
        for (std::size_t place = 0; place < arguments_.size(); ++place) {
            const Argument& one = arguments_[place];
            is_altered_[place] = is_input(one) && (has_reals_ ? is_real(one) : are_free || one.image);
        }
    }

    Needs find() {
        needs_.resize(asked_.size());
        if (!has_reals_) {
            for (const double neutral : {0, 1}) find_counts(neutral);
        }
        if (!has_all_terms()) find_products();
        if (!has_all_terms()) find_dependence();
        Needs needs{.was_altered = is_altered_};
        for (std::size_t i = 0; i < asked_.size(); ++i) needs.of_element[asked_[i]] = std::move(needs_[i]);
        return needs;
    }

private:
    static bool is_input(const Argument& one) { return one.is_array() && one.has_values(); }
    static bool is_real(const Argument& one) { return !traits_of(one.type).is_integer; }

    static Array spelled(const Array& array) {
        Array bytes = array.spelled_out();
        bytes.recipe.reset();
        return bytes;
    }

    [[nodiscard]] bool has_all_terms() const {
        return std::ranges::all_of(needs_, [](const Need& need) { return need.terms.has_value(); });
    }

    [[nodiscard]] double value_in(const Arrays& inputs, InputElement element) const {
        return static_cast<double>(inputs.at(arguments_[element.argument].name).at(element.index));
    }

    /// Values with no pattern, by which the other factor of a product can be told.
    [[nodiscard]] Arrays telling_values(unsigned seed) const {
        constexpr double least = 1.0 / 16;
        constexpr unsigned whole_values = 250;
        std::mt19937 random(seed);
        Arrays inputs = given_;
        for (std::size_t place = 0; place < arguments_.size(); ++place) {
            if (!is_altered_[place]) continue;
            Array& array = inputs.at(arguments_[place].name);
            std::vector<double> values(array.count());
            for (double& value : values) {
                value = has_reals_ ? std::pow(least, std::ldexp(random(), -32)) : 2 + random() % whole_values;
            }
            array = Array::from_values(array.type, array.shape, values);
        }
        return inputs;
    }

    [[nodiscard]] std::vector<Number> answers(const Arrays& inputs) const {
        return oracle_.evaluate(output_.name, trial_.info.sizes, inputs, Precision::float64, asked_);
    }

    /// Where altering each element is too much work, this many are taken to be alike if those at their ends are.
    [[nodiscard]] std::int64_t stride() const {
        double elements = 0;
        for (const auto& [name, array] : given_) elements += static_cast<double>(array.count());
        const auto asked = static_cast<double>(asked_.size());
        double work = trial_.flops + elements;
        if (!oracle_.is_one_pass()) work = asked * (trial_.flops / static_cast<double>(output_.want.size()) + 1);
        return static_cast<std::int64_t>(
                   std::max(elements * work / most_probing_work, elements * asked / most_answers)) +
               1;
    }

    /// For each of `changed`, a loss for each element that is asked about. Empty if the oracle takes too long.
    [[nodiscard]] std::vector<double> ask(const Arrays& inputs, const std::vector<InputElement>& changed,
                                          const NewValue& new_value) const {
        std::vector<Alteration> alterations;
        alterations.reserve(changed.size());
        for (const InputElement& one : changed) {
            alterations.push_back({one.argument, one.index, new_value(value_in(inputs, one))});
        }
        // The last changes nothing. It comes after all others, so it also shows an oracle that remembers them.
        alterations.push_back({changed[0].argument, changed[0].index, value_in(inputs, changed[0])});
        alterations.insert(alterations.begin(), alterations.back());
        std::vector<double> values = oracle_.probe(
            {.output = output_.name, .sizes = trial_.info.sizes, .inputs = inputs, .indices = asked_}, alterations);
        const std::size_t width = asked_.size();
        if (values.size() != alterations.size() * width) return {};
        const std::span<const double> base = std::span(values).first(width);
        if (!std::ranges::equal(base, std::span(values).last(width))) return {};
        std::vector<double> losses(changed.size() * width);
        for (std::size_t i = 0; i < losses.size(); ++i) losses[i] = base[i % width] - values[width + i];
        return losses;
    }

    /// With a `step` above 1, it takes the answers to be linear. Empty if it cannot be done.
    [[nodiscard]] std::optional<Losses> losses(const Arrays& inputs, const NewValue& new_value,
                                               std::int64_t step) const {
        std::vector<InputElement> changed;
        for (std::uint32_t place = 0; place < arguments_.size(); ++place) {
            if (!is_altered_[place]) continue;
            const auto count = static_cast<std::int64_t>(inputs.at(arguments_[place].name).count());
            for (std::int64_t index = 0; index < count; ++index) {
                if (index % step == 0 || index + 1 == count) changed.push_back({place, index});
            }
        }
        if (changed.empty()) return std::nullopt;
        const std::vector<double> lost = ask(inputs, changed, new_value);
        if (lost.empty()) return std::nullopt;
        Losses all(asked_.size());
        add_losses(all, changed, lost);
        if (step > 1 && !fill_between(all, inputs, changed, lost, new_value)) return std::nullopt;
        return all;
    }

    void add_losses(Losses& all, const std::vector<InputElement>& changed, const std::vector<double>& lost) const {
        for (std::size_t i = 0; i < lost.size(); ++i) {
            if (lost[i] != 0) all[i % asked_.size()].emplace_back(changed[i / asked_.size()], lost[i]);
        }
    }

    bool fill_between(Losses& all, const Arrays& inputs, const std::vector<InputElement>& ends,
                      const std::vector<double>& lost, const NewValue& new_value) const {
        const std::size_t width = asked_.size();
        const auto slope = [&](std::size_t end, std::size_t i) {
            return lost[end * width + i] / value_in(inputs, ends[end]);
        };
        std::vector<InputElement> unsure;
        for (std::size_t end = 0; end + 1 < ends.size(); ++end) {
            if (ends[end].argument != ends[end + 1].argument) continue;
            bool are_alike = true;
            for (std::size_t i = 0; i < width; ++i) {
                if (!are_near(slope(end, i), slope(end + 1, i), std::fabs(slope(end, i)))) are_alike = false;
            }
            for (InputElement one{ends[end].argument, ends[end].index + 1}; one < ends[end + 1]; ++one.index) {
                if (!are_alike) unsure.push_back(one);
                for (std::size_t i = 0; are_alike && i < width; ++i) {
                    if (slope(end, i) != 0) all[i].emplace_back(one, slope(end, i) * value_in(inputs, one));
                }
            }
        }
        if (unsure.empty()) return true;
        const std::vector<double> more = ask(inputs, unsure, new_value);
        add_losses(all, unsure, more);
        return !more.empty();
    }

    /// An element that is multiplied by just one other has that one's value for its slope.
    [[nodiscard]] Products products_from(const Losses::value_type& lost, const Arrays& inputs) const {
        std::multimap<double, std::size_t> by_value;
        std::vector<double> slopes;
        for (const auto& [element, loss] : lost) {
            by_value.emplace(value_in(inputs, element), slopes.size());
            slopes.push_back(loss / value_in(inputs, element));
        }
        Products terms;
        std::vector<double> rest = slopes;
        for (std::size_t i = 0; i < lost.size(); ++i) {
            constexpr double margin = 1e-9;
            const double own = value_in(inputs, lost[i].first);
            std::optional<std::size_t> partner;
            for (auto match = by_value.lower_bound(slopes[i] - margin);
                 match != by_value.end() && match->first <= slopes[i] + margin; ++match) {
                if (!partner || are_near(slopes[match->second], own, own)) partner = match->second;
            }
            if (!partner || are_near(slopes[i], 1, 1)) continue;
            const auto [first, second] = std::minmax(lost[i].first, lost[*partner].first);
            if (!terms.try_emplace({first, second}, Weight{.factor = 1}).second) continue;
            rest[i] -= slopes[i];
            if (*partner != i) rest[*partner] -= own;
        }
        for (std::size_t i = 0; i < lost.size(); ++i) {
            if (!are_near(rest[i], 0, std::fabs(slopes[i]))) terms[{lost[i].first}] = {.factor = rest[i]};
        }
        return terms;
    }

    /// The value, and the sum of the terms' magnitudes.
    [[nodiscard]] std::pair<double, double> value_of(const Products& terms, const Arrays& inputs) const {
        double sum = 0;
        double scale = 0;
        for (const auto& [factors, weight] : terms) {
            double term = weight.factor;
            for (const InputElement& element : factors) term *= weight.is_count ? 1 : value_in(inputs, element);
            sum += term;
            scale += std::fabs(term);
        }
        return {sum, scale};
    }

    [[nodiscard]] bool gives(const Products& terms, const Arrays& inputs, Number answer) const {
        const auto [sum, scale] = value_of(terms, inputs);
        return are_near(sum, static_cast<double>(answer), scale);
    }

    static void accept(Need& need, Products terms) {
        std::vector<InputElement>& elements = need.elements.emplace();
        for (const auto& [factors, weight] : terms) elements.insert(elements.end(), factors.begin(), factors.end());
        std::ranges::sort(elements);
        elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
        need.terms = std::move(terms);
    }

    void find_products() {
        const Arrays telling = telling_values(1);
        const std::optional<Losses> lost = losses(
            telling, [](double) { return 0; }, stride());
        if (!lost) return;
        const Arrays other = telling_values(2);
        const std::vector<Number> on_telling = answers(telling);
        const std::vector<Number> on_other = answers(other);
        const std::vector<Number> on_given = answers(given_);
        for (std::size_t i = 0; i < asked_.size(); ++i) {
            Products terms = products_from((*lost)[i], telling);
            const double constant = static_cast<double>(on_telling[i]) - value_of(terms, telling).first;
            if (!gives(terms, telling, on_telling[i])) terms[{}] = {.factor = constant};
            // A count that happens to be the same on all three has no terms either.
            if (!has_reals_ && (*lost)[i].empty()) continue;
            if (gives(terms, other, on_other[i]) && gives(terms, given_, on_given[i]))
                accept(needs_[i], std::move(terms));
        }
    }

    /// An element that is made `neutral` takes 1 out of a count.
    void find_counts(double neutral) {
        if (has_all_terms() || stride() > 1) return;
        const std::optional<Losses> lost = losses(
            given_, [&](double) { return neutral; }, 1);
        for (std::size_t i = 0; lost && i < asked_.size(); ++i) {
            const auto counts = [](const auto& one) { return one.second == 1; };
            const bool is_all = (*lost)[i].size() == output_.want[asked_[i]];
            if (needs_[i].terms || !is_all || !std::ranges::all_of((*lost)[i], counts)) continue;
            Products terms;
            for (const auto& [element, loss] : (*lost)[i]) terms[{element}] = {.factor = 1, .is_count = true};
            accept(needs_[i], std::move(terms));
        }
    }

    /// For any other formula, and the values at hand.
    void find_dependence() {
        constexpr double middle_of_byte = 128;
        if (stride() > 1) return;
        const auto other_value = [&](double value) {
            if (has_reals_) return value + 1;
            return value < middle_of_byte ? value + middle_of_byte - 1 : value - middle_of_byte;
        };
        const std::optional<Losses> lost = losses(given_, other_value, 1);
        for (std::size_t i = 0; lost && i < asked_.size(); ++i) {
            if (needs_[i].terms) continue;
            std::vector<InputElement>& elements = needs_[i].elements.emplace();
            for (const auto& [element, loss] : (*lost)[i]) elements.push_back(element);
        }
    }

    const Oracle& oracle_;
    const std::vector<Argument>& arguments_;
    const Trial& trial_;
    const Expectation& output_;
    std::span<const std::uint64_t> asked_;
    Arrays given_;
    std::vector<bool> is_altered_;
    bool has_reals_ = false;
    std::vector<Need> needs_;  ///< For each of `asked_`.
};

}  // namespace

Needs find_needs(const Problem& problem, const Trial& trial, const Expectation& output,
                 std::span<const std::uint64_t> elements) {
    Needs unknown{.was_altered = std::vector<bool>(problem.assignment().arguments.size())};
    if (output.is_judged_whole() || elements.empty()) return unknown;
    try {
        return Prober(problem, trial, output, elements).find();
    } catch (const OracleError&) {
        // The formula has no meaning on the altered inputs, as where it divides by them.
        return unknown;
    }
}

}  // namespace kgrade
