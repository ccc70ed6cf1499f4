
#include <algorithm>
#include <numeric>

#include "analysis/diagnosis.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using Axes = std::vector<std::size_t>;

template <class Source>
Array rearranged(const Array& array, Source source) {
    std::vector<double> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = source(position_of(i, array.shape), i);
    return Array::from_values(array.type, array.shape, values);
}

/// Where an element would lie if the axes were stored in this order.
std::uint64_t offset_in(const Axes& order, const Shape& position, const Shape& shape) {
    std::uint64_t offset = 0;
    for (const std::size_t axis : order) offset = offset * shape[axis] + position[axis];
    return offset;
}

Axes in_order(std::size_t rank) {
    Axes axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    return axes;
}

Array permuted(const Array& array, const Axes& order) {
    return rearranged(array, [&](const Shape& at, std::size_t) { return array.at(offset_in(order, at, array.shape)); });
}

class Rivals {
public:
    Rivals(const OutputDiff& marked, const Assignment& assignment, const Oracle& oracle)
        : marked_(marked),
          output_(*marked.output),
          inputs_(marked.trial->inputs),
          sizes_(marked.trial->info.sizes),
          assignment_(assignment),
          oracle_(oracle) {
        // A spread of the wrong elements, and of the right ones, which a rival must leave right.
        for (const Cell kind : {Cell::wrong, Cell::right}) {
            const std::size_t step = marked.count(kind) / 48 + 1;
            for (std::size_t i = 0, seen = 0; i < marked.cells.size(); ++i) {
                if (marked.cells[i] == kind && seen++ % step == 0) witnesses_.push_back(i);
            }
        }
    }

    [[nodiscard]] std::optional<Diagnosis> find() const {
        for (const auto rival : {&Rivals::transposed_result, &Rivals::permuted_input, &Rivals::flipped_input,
                                 &Rivals::missing_terms, &Rivals::swapped_sizes}) {
            if (auto found = (this->*rival)()) return found;
        }
        return {};
    }

private:
    [[nodiscard]] bool matches(const std::vector<double>& predicted, std::span<const std::uint64_t> indices) const {
        for (std::size_t i = 0; i < indices.size(); ++i) {
            // The rival's terms are other ones, so the true scale is only a guide to its rounding.
            const double scale = 8 * std::max(output_.scale[indices[i]], std::fabs(predicted[i]));
            if (!within(output_.bound, marked_.got->at(indices[i]), predicted[i], scale)) return false;
        }
        return true;
    }

    /// Zeros fit too many stories.
    [[nodiscard]] bool explained_by(const Arrays& inputs) const {
        const std::vector<double> predicted =
            oracle_.evaluate(output_.name, sizes_, inputs, ElementType::float64, witnesses_);
        return std::any_of(predicted.begin(), predicted.end(), [](double value) { return value != 0; }) &&
               matches(predicted, witnesses_);
    }

    [[nodiscard]] bool explained_by(const std::string& name, Array array) const {
        Arrays inputs = inputs_;
        inputs[name] = std::move(array);
        return explained_by(inputs);
    }

    [[nodiscard]] std::optional<Diagnosis> transposed_result() const {
        if (output_.shape.size() < 2) return {};
        const Shape reversed(output_.shape.rbegin(), output_.shape.rend());
        std::vector<double> predicted;
        for (const std::uint64_t index : witnesses_) {
            Shape at = position_of(index, reversed);
            std::reverse(at.begin(), at.end());
            predicted.push_back(output_.want[offset_in(in_order(at.size()), at, output_.shape)]);
        }
        if (!matches(predicted, witnesses_)) return {};
        return Diagnosis{Pattern::result_transposed};
    }

    [[nodiscard]] std::optional<Diagnosis> permuted_input() const {
        Arrays all = inputs_;
        for (const auto& [name, array] : inputs_) {
            if (array.shape.size() > 3) continue;
            for (Axes order = in_order(array.shape.size()); std::next_permutation(order.begin(), order.end());) {
                if (order.size() == 2) all[name] = permuted(array, order);
                if (!explained_by(name, permuted(array, order))) continue;
                if (order.size() == 2) return Diagnosis{Pattern::input_transposed, {name}};
                return Diagnosis{Pattern::axes_swapped, {name}, {order.begin(), order.end()}};
            }
        }
        if (!explained_by(all)) return {};
        return Diagnosis{Pattern::inputs_transposed};
    }

    [[nodiscard]] std::optional<Diagnosis> flipped_input() const {
        for (const auto& input : inputs_) {
            const Array& array = input.second;
            const std::size_t rank = array.shape.size();
            for (unsigned axes = rank > 3 ? 0 : (1U << rank) - 1; axes > 0; --axes) {
                const auto mirror = [&](Shape at, std::size_t) {
                    for (std::size_t axis = 0; axis < rank; ++axis)
                        at[axis] = (axes >> axis & 1) != 0 ? array.shape[axis] - 1 - at[axis] : at[axis];
                    return array.at(offset_in(in_order(rank), at, array.shape));
                };
                if (!explained_by(input.first, rearranged(array, mirror))) continue;
                return Diagnosis{axes + 1 == 1U << rank ? Pattern::flipped_fully : Pattern::flipped_partly,
                                 {input.first}};
            }
        }
        return {};
    }

    /// With only the terms from `first` to `last - 1` along the axes of that size.
    [[nodiscard]] Arrays with_terms(const std::string& size, std::int64_t first, std::int64_t last) const {
        Arrays inputs = inputs_;
        for (const Argument* input : assignment_.of_kind(ArgumentKind::input)) {
            const auto axis = std::find(input->shape.begin(), input->shape.end(), size) - input->shape.begin();
            if (static_cast<std::size_t>(axis) == input->shape.size()) continue;
            const Array& array = inputs_.at(input->name);
            inputs[input->name] = rearranged(array, [&](const Shape& at, std::size_t i) {
                return at[axis] >= first && at[axis] < last ? array.at(i) : 0;
            });
        }
        return inputs;
    }

    [[nodiscard]] std::optional<Diagnosis> missing_terms() const {
        const Argument& output = *std::find_if(assignment_.arguments.begin(), assignment_.arguments.end(),
                                               [&](const Argument& one) { return one.name == output_.name; });
        for (const auto& [size, terms] : sizes_) {
            if (std::count(output.shape.begin(), output.shape.end(), size) > 0 || terms < 2) continue;
            std::vector<std::int64_t> counts{terms - 1, terms / 2};
            for (std::int64_t tile = 1; tile < terms; tile *= 2)
                counts.insert(counts.end(), {(terms - 1) / tile * tile, tile});
            std::sort(counts.rbegin(), counts.rend());
            counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
            for (const std::int64_t kept : counts) {
                if (!explained_by(with_terms(size, 0, kept))) continue;
                return Diagnosis{Pattern::last_terms_missing, {size}, {terms, kept}};
            }
            if (explained_by(with_terms(size, 1, terms))) return Diagnosis{Pattern::first_term_missing, {size}};
        }
        return {};
    }

    [[nodiscard]] std::optional<Diagnosis> swapped_sizes() const {
        for (auto first = sizes_.begin(); first != sizes_.end(); ++first) {
            for (auto second = std::next(first); second != sizes_.end(); ++second) {
                Sizes sizes = sizes_;
                std::swap(sizes[first->first], sizes[second->first]);
                if (sizes == sizes_ || !explained_at(sizes)) continue;
                Diagnosis diagnosis{Pattern::sizes_swapped, {first->first, second->first}};
                add_declarations(diagnosis.names);
                return diagnosis;
            }
        }
        return {};
    }

    /// The emulator gives zero for a read past an input's end.
    [[nodiscard]] bool explained_at(const Sizes& sizes) const {
        Arrays inputs = inputs_;
        std::vector<std::uint64_t> indices = witnesses_;
        try {
            for (const Argument& argument : assignment_.arguments) {
                const std::uint64_t count = element_count(argument.shape_at(sizes));
                if (count > 4 << 20) return false;
                if (argument.name == output_.name)
                    std::erase_if(indices, [&](std::uint64_t index) { return index >= count; });
                if (argument.kind != ArgumentKind::input) continue;
                inputs[argument.name].shape = argument.shape_at(sizes);
                inputs[argument.name].bytes.resize(count * size_of(argument.type));
            }
            const auto wrong = std::count_if(indices.begin(), indices.end(), [&](std::uint64_t index) {
                return marked_.cells[index] == Cell::wrong && marked_.got->at(index) != 0;
            });
            return wrong >= 4 &&
                   matches(oracle_.evaluate(output_.name, sizes, inputs, ElementType::float64, indices), indices);
        } catch (const InputError&) {  // The assignment has no meaning at those sizes.
            return false;
        }
    }

    void add_declarations(std::vector<std::string>& names) const {
        for (const Argument& argument : assignment_.arguments) {
            if (!argument.shape.empty()) names.push_back(argument.name + "[" + join(argument.shape, "][") + "]");
        }
    }

    const OutputDiff& marked_;
    const Expectation& output_;
    const Arrays& inputs_;
    const Sizes& sizes_;
    const Assignment& assignment_;
    const Oracle& oracle_;
    std::vector<std::uint64_t> witnesses_;
};

}  // namespace

std::optional<Diagnosis> rival_formula(const OutputDiff& marked, const Assignment& assignment, const Oracle& oracle) {
    // A few small whole numbers can agree by chance.
    const bool coarse = marked.trial->info.whole || marked.output->type == ElementType::int32;
    if (marked.count(Cell::wrong) < (coarse ? 6U : 3U)) return std::nullopt;
    return Rivals(marked, assignment, oracle).find();
}

}  // namespace kgrade
