#include "analysis/rival_formulas.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/rearranged.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// Beyond this there are too many ways to rearrange an array.
constexpr std::size_t most_rearranged_axes = 3;

/// A spread of the wrong elements, and of the right ones, which a rival must leave right.
std::vector<std::uint64_t> witnesses_in(const OutputDiff& diff) {
    constexpr std::size_t most_of_each_kind = 48;
    std::vector<std::uint64_t> witnesses;
    for (const Cell kind : {Cell::wrong, Cell::right}) {
        const std::size_t step = diff.count(kind) / most_of_each_kind + 1;
        std::size_t seen = 0;
        for (std::size_t i = 0; i < diff.cells.size(); ++i) {
            if (diff.cells[i] != kind) continue;
            if (seen % step == 0) witnesses.push_back(i);
            ++seen;
        }
    }
    return witnesses;
}

/// Where a loop over this many terms might stop short, the longest first: one early, half way, or at a tile's end.
std::vector<std::int64_t> likely_stops(std::int64_t terms) {
    std::vector<std::int64_t> stops{terms - 1, terms / 2};
    for (std::int64_t tile = 1; tile < terms; tile *= 2) {
        stops.push_back(tile);
        stops.push_back((terms - 1) / tile * tile);
    }
    std::sort(stops.rbegin(), stops.rend());
    stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
    return stops;
}

std::vector<DeclaredArray> declared_arrays(const Assignment& assignment) {
    std::vector<DeclaredArray> arrays;
    for (const Argument& argument : assignment.arguments) {
        if (argument.is_array()) arrays.push_back({.name = argument.name, .extents = argument.shape});
    }
    return arrays;
}

/// Tries the usual mistakes in turn, each as the oracle's formula on altered inputs or sizes.
class Rivals {
public:
    Rivals(const OutputDiff& diff, const Problem& problem)
        : diff_(diff),
          output_(*diff.output),
          inputs_(diff.trial->inputs),
          sizes_(diff.trial->info.sizes),
          assignment_(problem.assignment()),
          oracle_(problem.oracle()),
          witnesses_(witnesses_in(diff)),
          may_alter_inputs_(!problem.has_generator() && diff.trial->kept_inputs.empty()) {}

    [[nodiscard]] std::optional<Diagnosis> find() const {
        if (std::optional<Diagnosis> found = transposed_result()) return found;
        if (!may_alter_inputs_) return std::nullopt;
        for (const auto rival :
             {&Rivals::permuted_input, &Rivals::flipped_input, &Rivals::missing_terms, &Rivals::swapped_sizes}) {
            try {
                if (std::optional<Diagnosis> found = (this->*rival)()) return found;
            } catch (const OracleError&) {
                // The formula has no meaning on that rival's inputs, as where it divides by their zeros.
                continue;
            }
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] bool matches(const std::vector<Number>& predicted, std::span<const std::uint64_t> indices) const {
        // The rival's terms are other ones, so the true scale is only a guide to its rounding.
        // A short float's bound is wide enough as it is.
        const double scale_margin = traits_of(output_.type).is_short_float() ? 1 : 8;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const double scale = scale_margin * std::max<Number>(output_.scale_at(indices[i]), std::fabs(predicted[i]));
            if (!within(output_.bound, diff_.got->at(indices[i]), rounded_to(output_.type, predicted[i]), scale))
                return false;
        }
        return true;
    }

    [[nodiscard]] bool explained_by(const Arrays& inputs) const {
        const std::vector<Number> predicted =
            oracle_.evaluate(output_.name, sizes_, inputs, Precision::float64, witnesses_);
        // Zeros fit too many stories.
        if (std::all_of(predicted.begin(), predicted.end(), [](Number value) { return value == 0; })) return false;
        return matches(predicted, witnesses_);
    }

    [[nodiscard]] bool explained_by(const std::string& name, Array array) const {
        Arrays inputs = inputs_;
        inputs[name] = std::move(array);
        return explained_by(inputs);
    }

    [[nodiscard]] std::optional<Diagnosis> transposed_result() const {
        if (output_.shape.size() < 2) return std::nullopt;
        const Shape reversed(output_.shape.rbegin(), output_.shape.rend());
        std::vector<Number> predicted;
        for (const std::uint64_t index : witnesses_) {
            Shape position = position_of(index, reversed);
            std::reverse(position.begin(), position.end());
            predicted.push_back(output_.want[offset_in(axes_in_order(position.size()), position, output_.shape)]);
        }
        if (!matches(predicted, witnesses_)) return std::nullopt;
        return Diagnosis{Pattern::result_transposed};
    }

    [[nodiscard]] std::optional<Diagnosis> permuted_input() const {
        Arrays all_transposed = inputs_;
        for (const auto& [name, array] : inputs_) {
            const std::size_t rank = array.shape.size();
            if (rank > most_rearranged_axes) continue;
            if (rank == 2) all_transposed[name] = permuted(array, {1, 0});
            Axes order = axes_in_order(rank);
            while (std::next_permutation(order.begin(), order.end())) {
                if (!explained_by(name, permuted(array, order))) continue;
                if (rank == 2) return Diagnosis{.pattern = Pattern::input_transposed, .input = name};
                return Diagnosis{.pattern = Pattern::axes_swapped, .input = name, .axis_order = order};
            }
        }
        if (!explained_by(all_transposed)) return std::nullopt;
        return Diagnosis{Pattern::inputs_transposed};
    }

    [[nodiscard]] std::optional<Diagnosis> flipped_input() const {
        for (const auto& [name, array] : inputs_) {
            if (array.shape.size() > most_rearranged_axes) continue;
            const unsigned every_axis = (1U << array.shape.size()) - 1;
            for (unsigned axes = every_axis; axes > 0; --axes) {
                if (!explained_by(name, flipped(array, axes))) continue;
                const Pattern pattern = axes == every_axis ? Pattern::flipped_fully : Pattern::flipped_partly;
                return Diagnosis{.pattern = pattern, .input = name};
            }
        }
        return std::nullopt;
    }

    /// With only the terms from `first` to `last - 1` along the axes of that size.
    [[nodiscard]] Arrays with_terms(const std::string& size, std::int64_t first, std::int64_t last) const {
        Arrays inputs = inputs_;
        for (const Argument* input : assignment_.input_arrays()) {
            const auto axis = std::find(input->shape.begin(), input->shape.end(), size);
            if (axis == input->shape.end()) continue;
            inputs[input->name] = only_between(inputs_.at(input->name), axis - input->shape.begin(), first, last);
        }
        return inputs;
    }

    /// A size that is no extent of the output is taken to be summed over.
    [[nodiscard]] bool is_summed_over(const std::string& size) const {
        const std::vector<std::string>& extents = assignment_.argument(output_.name).shape;
        return std::ranges::find(extents, size) == extents.end();
    }

    [[nodiscard]] std::optional<Diagnosis> missing_terms() const {
        for (const auto& [size, terms] : sizes_) {
            if (terms < 2 || !is_summed_over(size)) continue;
            for (const std::int64_t kept : likely_stops(terms)) {
                if (!explained_by(with_terms(size, 0, kept))) continue;
                return Diagnosis{
                    .pattern = Pattern::last_terms_missing, .size = size, .terms = terms, .terms_summed = kept};
            }
            if (explained_by(with_terms(size, 1, terms))) {
                return Diagnosis{.pattern = Pattern::first_term_missing, .size = size};
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Diagnosis> swapped_sizes() const {
        for (auto first = sizes_.begin(); first != sizes_.end(); ++first) {
            for (auto second = std::next(first); second != sizes_.end(); ++second) {
                Sizes sizes = sizes_;
                std::swap(sizes[first->first], sizes[second->first]);
                if (sizes == sizes_ || !explained_at(sizes)) continue;
                return Diagnosis{.pattern = Pattern::sizes_swapped,
                                 .size = first->first,
                                 .other_size = second->first,
                                 .arrays = declared_arrays(assignment_)};
            }
        }
        return std::nullopt;
    }

    /// The same inputs' bytes in other shapes. The emulator gives zero for a read past an input's end.
    [[nodiscard]] bool explained_at(const Sizes& sizes) const {
        constexpr std::uint64_t most_elements = 4 << 20;
        constexpr std::ptrdiff_t least_telling_elements = 4;
        Arrays inputs = inputs_;
        std::vector<std::uint64_t> indices = witnesses_;
        try {
            for (const Argument& argument : assignment_.arguments) {
                const Shape shape = argument.shape_at(sizes);
                const std::uint64_t count = element_count(shape);
                if (count > most_elements) return false;
                if (argument.name == output_.name)
                    std::erase_if(indices, [&](std::uint64_t index) { return index >= count; });
                if (!argument.is_array() || !argument.has_values()) continue;
                inputs[argument.name].shape = shape;
                inputs[argument.name].bytes.resize(count * size_of(argument.type));
            }
            const auto is_telling = [&](std::uint64_t index) {
                return diff_.cells[index] == Cell::wrong && diff_.got->at(index) != 0;
            };
            if (std::count_if(indices.begin(), indices.end(), is_telling) < least_telling_elements) return false;
            return matches(oracle_.evaluate(output_.name, sizes, inputs, Precision::float64, indices), indices);
        } catch (const InputError&) {  // The assignment has no meaning at those sizes.
            return false;
        }
    }

    const OutputDiff& diff_;
    const Expectation& output_;
    const Arrays& inputs_;
    const Sizes& sizes_;
    const Assignment& assignment_;
    const Oracle& oracle_;
    std::vector<std::uint64_t> witnesses_;
    bool may_alter_inputs_;  ///< Not where they may have a structure, without which the formula means nothing.
};

}  // namespace

std::optional<Diagnosis> rival_formula(const OutputDiff& diff, const Problem& problem) {
    // A few small whole numbers can agree by chance, and so can a few short floats.
    constexpr std::size_t least_wrong_coarse_numbers = 6;
    const ElementTraits& traits = traits_of(diff.output->type);
    const bool is_coarse = diff.trial->info.whole || traits.is_integer || traits.is_short_float();
    if (is_coarse && diff.count(Cell::wrong) < least_wrong_coarse_numbers) return std::nullopt;
    return Rivals(diff, problem).find();
}

}  // namespace kgrade
