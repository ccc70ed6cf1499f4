#include "clues/bounds.hpp"

#include <algorithm>
#include <utility>

namespace kgrade::clues {
namespace {

class BoundStudy {
public:
    BoundStudy(const Access& access, const Storage& storage)
        : access_(access), storage_(storage), scene_(access.scene), source_(scene_.source()) {}

    [[nodiscard]] Clue refined(Clue clue, const Comparison& test, const Axis& axis) const {
        const std::vector<const Variable*>& parameters = access_.kernel->parameters;
        const Variable* parameter = source_.variable(bare(test.high));
        const std::size_t place = std::ranges::find(parameters, parameter) - parameters.begin();
        if (parameter != nullptr && place < parameters.size() && access_.launches.size() == 1) {
            const Call& launch = *access_.launches.front();
            const Code given = source_.resolved(launch.arguments[place]);
            const bool is_in_bytes = has_any(given, {"sizeof"}) && !has_any(given, {"/"});
            if (is_in_bytes) clue.sign = Sign::bytes_as_bound;
            if (is_in_bytes || source_.launches_of(*access_.kernel).size() > 1) {
                clue.other = text_of(launch.arguments[place]);
                clue.where = launch.name->place();
                return clue;
            }
        }
        if (const Axis* crossed = axis_crossed_with(axis, test)) {
            clue.sign = Sign::axes_crossed;
            clue.other = text_of(crossed->index);
        } else if (const Variable* suited = array_suited_by(axis, test)) {
            clue.sign = Sign::index_of_other_array;
            clue.other = suited->name->text;
        } else if (const Variable* size = parameter != nullptr && parameter->is_parameter ? size_of(axis) : nullptr) {
            clue.sign = Sign::test_of_other_parameter;
            clue.other = size->name->text;
        }
        return clue;
    }

private:
    /// The one parameter that holds the length of this axis of an argument.
    [[nodiscard]] const Variable* size_of(const Axis& axis) const {
        std::vector<const Variable*> sizes = access_.function->parameters;
        std::erase_if(sizes, [&](const Variable* one) {
            return one == nullptr || scene_.value_set_for(one) != axis.extent ||
                   source_.depends_on({one->name, 1}, "threadIdx");
        });
        const auto is_as_long = [&](const auto& size) { return size.second == axis.extent; };
        const bool is_sure =
            storage_.kind == StorageKind::argument && std::ranges::count_if(scene_.sizes(), is_as_long) == 1;
        return is_sure && sizes.size() == 1 ? sizes.front() : nullptr;
    }

    /// Each of the two is held below the other's extent.
    [[nodiscard]] const Axis* axis_crossed_with(const Axis& axis, const Comparison& test) const {
        for (const Axis& other : access_.axes) {
            if (&other == &axis || scene_.value_of(test.high) != other.extent) continue;
            const auto is_held_below_it = [&](const Comparison& one) {
                return terms_of(one.low, source_) == terms_of(other.index, source_) &&
                       scene_.value_of(one.high) == axis.extent;
            };
            if (std::ranges::any_of(comparisons_in(access_.tests, source_), is_held_below_it)) return &other;
        }
        return nullptr;
    }

    /// Another list that has this very index under this test, and whose length the test does fit.
    [[nodiscard]] const Variable* array_suited_by(const Axis& axis, const Comparison& test) const {
        if (access_.axes.size() != 1 || storage_.kind != StorageKind::argument) return nullptr;
        const Code body = access_.kernel->body;
        for (const Token& token : body) {
            const Variable* other = (&token)[1].is("[") ? source_.variable(token) : nullptr;
            if (other == nullptr || other == access_.array || !same_code(inside((&token)[1]), axis.index)) continue;
            const Argument* argument = scene_.argument_behind(*other, *access_.kernel);
            if (argument == nullptr || argument->shape.size() != 1 || scene_.sizes().empty()) continue;
            if (source_.variable((&token)[2]) != source_.variable(axis.index.front())) continue;
            const std::int64_t length = argument->shape_at(scene_.sizes()).front();
            const std::optional<std::int64_t> bound = scene_.value_of(test.high);
            const bool fits = bound ? bound == length : holds(access_.use.statement, token) && axis.value < length;
            if (fits && test.is_strict) return other;
        }
        return nullptr;
    }

    const Access& access_;
    const Storage& storage_;
    const Scene& scene_;
    const Outline& source_;
};

}  // namespace

Clue with_reason_for_bound(Clue clue, const Comparison& test, const Axis& axis, const Access& access,
                           const Storage& storage) {
    return BoundStudy(access, storage).refined(std::move(clue), test, axis);
}

}  // namespace kgrade::clues
