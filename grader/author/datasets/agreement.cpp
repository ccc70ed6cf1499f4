#include "author/datasets/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <random>

#include "problem/provenance.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

// With fewer digits than these, values are taken to be exact, since their rounding could excuse a wrong answer.
constexpr int fewest_output_decimals = 2;
constexpr int fewest_input_decimals = 4;
constexpr int fewest_significant_digits = 6;
/// With more, rounding no longer matters.
constexpr int most_digits = 9;

/// The decimals that the values need, whatever digits a program has added in printing them.
std::optional<int> needed_decimals(const std::vector<double>& values) {
    for (int decimals = 0; decimals <= most_digits; ++decimals) {
        const double shift = std::pow(10.0, decimals);
        const auto ends_here = [&](double value) { return std::round(value * shift) / shift == value; };
        if (std::all_of(values.begin(), values.end(), ends_here)) return decimals;
    }
    return std::nullopt;
}

/// How a file's values were rounded: to some decimals as by "%f", to some significant digits as by "%g", or to the
/// levels of an image.
class TextRounding {
public:
    TextRounding(const ArrayFile& file, ElementType type, int fewest_decimals) : step_(file.step) {
        if (traits_of(type).is_integer) return;
        decimals_ = file.digits.decimals;
        if (file.digits.decimals > most_digits) decimals_ = needed_decimals(file.array.values());
        if (decimals_ < fewest_decimals) decimals_.reset();
        const int significant = file.digits.significant;
        if (significant >= fewest_significant_digits && significant <= most_digits) significant_ = significant;
    }

    /// How far the value may have been from what was written.
    [[nodiscard]] double error_of(double written) const {
        return std::max({step_, by_decimals(), by_significant(written)});
    }

    /// "6 decimals", for the rule that gives `error_of`.
    [[nodiscard]] std::string text_for(double written) const {
        if (step_ > 0) return fmt::format("{:.0f} levels", 1 / step_ + 1);
        const bool by_digits = by_significant(written) > by_decimals();
        if (by_digits) return counted(significant_.value_or(0), "digit");
        return counted(decimals_.value_or(0), "decimal");
    }

private:
    static double half_unit_at(int place) { return 0.5 * std::pow(10.0, place); }

    [[nodiscard]] double by_decimals() const { return decimals_ ? half_unit_at(-*decimals_) : 0; }

    [[nodiscard]] double by_significant(double written) const {
        if (!significant_ || written == 0) return 0;
        const int leading_place = static_cast<int>(std::floor(std::log10(std::fabs(written))));
        return half_unit_at(leading_place + 1 - *significant_);
    }

    double step_;
    std::optional<int> decimals_;
    std::optional<int> significant_;
};

/// The elements of one output's file that nothing has explained yet. Each step explains some more.
class Disagreement {
public:
    Disagreement(const Oracle& oracle, const ArrayFiles& files, const Expectation& output, const Dataset& dataset)
        : oracle_(oracle),
          files_(files),
          output_(output),
          dataset_(dataset),
          file_(files.outputs.at(output.name)),
          rounding_(file_, output.type, fewest_output_decimals),
          given_(Array::from_values(output.type, output.shape, file_.array.numbers())),
          answer_(dataset.expected.at(output.name)),
          left_(given_.count()) {
        std::iota(left_.begin(), left_.end(), 0);
        std::erase_if(left_, [&](std::uint64_t index) { return !output.matters(index) || agrees(index, 0); });
    }

    [[nodiscard]] std::size_t count() const { return left_.size(); }
    [[nodiscard]] std::string output_digits() const { return rounding_.text_for(file_.array.at(left_.front())); }

    void allow_for_rounded_output() {
        std::erase_if(left_, [&](std::uint64_t index) { return agrees_as_written(index, 0); });
    }

    /// The oracle tells how far the inputs' rounding can move each element.
    void allow_for_rounded_inputs() {
        // For sums of products, which is what a tolerance by scale says that these are, this is the worst case.
        const auto larger_magnitude = [](Number value, double error) { return std::fabs(value) + error; };
        if (output_.bound.per_scale > 0)
            allow_for_move(larger_magnitude, {output_.scale.begin(), output_.scale.end()}, 1);

        // For any other formula, the worst of some random cases stands in for it.
        constexpr int draws = 32;
        constexpr double margin = 2;
        std::mt19937 random(0);
        const auto either_way = [&](Number value, double error) {
            return value + (random() % 2 == 0 ? error : -error);
        };
        for (int draw = 0; draw < draws; ++draw) allow_for_move(either_way, output_.want, margin);
    }

    [[nodiscard]] std::string listing() const {
        constexpr std::size_t most_listed = 5;
        std::string lines;
        for (std::size_t i = 0; i < std::min(left_.size(), most_listed); ++i) {
            const std::uint64_t index = left_[i];
            lines += fmt::format(
                "\n  {} is {} in the file, but should be {}", element_name(output_.name, output_.shape, index),
                number_text(file_.array.at(index), file_.array.type), number_text(answer_.at(index), output_.type));
        }
        return lines;
    }

private:
    /// From an input's value and the error that its rounding may have made.
    using Move = std::function<Number(Number value, double error)>;

    [[nodiscard]] bool agrees(std::uint64_t index, double allowance) const {
        Bound bound = output_.bound;
        bound.absolute += allowance;
        return within(bound, given_.at(index), answer_.at(index), output_.scale_at(index));
    }

    [[nodiscard]] bool agrees_as_written(std::uint64_t index, double allowance) const {
        return agrees(index, allowance + rounding_.error_of(file_.array.at(index)));
    }

    [[nodiscard]] std::vector<Number> answers_after(const Move& move) const {
        Arrays moved;
        for (const auto& [name, input] : dataset_.inputs) {
            const ArrayFile& file = files_.inputs.at(name);
            const TextRounding rounding(file, input.type, fewest_input_decimals);
            std::vector<Number> values = file.array.numbers();
            for (Number& value : values) value = move(value, rounding.error_of(value));
            moved[name] = Array::from_values(input.type, input.shape, values);
        }
        const std::vector<Number> answers =
            oracle_.evaluate(output_.name, dataset_.sizes, moved, Precision::float64, left_);
        return Array::from_values(output_.type, {static_cast<std::int64_t>(answers.size())}, answers).numbers();
    }

    /// `before` is the whole output for inputs with no error.
    void allow_for_move(const Move& move, const std::vector<Number>& before, double margin) {
        if (left_.empty()) return;
        const std::vector<Number> after = answers_after(move);
        std::vector<std::uint64_t> still_left;
        for (std::size_t i = 0; i < left_.size(); ++i) {
            const double allowance = margin * std::fabs(after[i] - before[left_[i]]);
            if (!std::isfinite(allowance) || !agrees_as_written(left_[i], allowance)) still_left.push_back(left_[i]);
        }
        left_ = std::move(still_left);
    }

    const Oracle& oracle_;
    const ArrayFiles& files_;
    const Expectation& output_;
    const Dataset& dataset_;
    const ArrayFile& file_;
    TextRounding rounding_;
    Array given_;
    const Array& answer_;
    std::vector<std::uint64_t> left_;
};

}  // namespace

std::string require_agreement(const Oracle& oracle, const ArrayFiles& files, const Expectation& output,
                              const Dataset& dataset) {
    const std::string& path = files.outputs.at(output.name).path;
    const std::string& source = dataset.provenance.at(provenance::expected_from);
    Disagreement disagreement(oracle, files, output, dataset);
    const std::size_t beyond_tolerance = disagreement.count();
    if (beyond_tolerance == 0) return fmt::format("{} agrees with {}", path, source);

    std::string limit = "its " + disagreement.output_digits();
    disagreement.allow_for_rounded_output();
    if (disagreement.count() > 0) {
        limit = "the digits of the inputs";
        disagreement.allow_for_rounded_inputs();
    }
    if (disagreement.count() > 0) {
        throw InputError(
            fmt::format("{} disagrees with {} in {} of {}:{}\nNothing was written. To import the inputs alone, leave "
                        "that file out.",
                        path, source, disagreement.count(), counted(element_count(output.shape), "element"),
                        disagreement.listing()));
    }
    return fmt::format(
        "{} agrees with {} only to {}: {} of its values would fail the tolerance, so the dataset has the exact ones",
        path, source, limit, beyond_tolerance);
}

}  // namespace kgrade
