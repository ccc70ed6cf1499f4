#include "clues/bounds.hpp"

#include <algorithm>
#include <utility>

#include "system/unicode.hpp"

namespace kgrade::clues {
namespace {

class BoundStudy {
public:
    BoundStudy(const Access& access, const Storage& storage)
        : access_(access), storage_(storage), scene_(access.scene), source_(scene_.source()) {}

    [[nodiscard]] Clue refined(Clue clue, const Comparison& test, const Axis& axis) const {
        const Variable* parameter = source_.variable(bare(test.high));
        const Code passed = passed_as(parameter);
        const bool is_in_bytes = counts_bytes(source_.resolved(passed));
        if (is_in_bytes) clue.sign = Sign::bytes_as_bound;
        if (is_in_bytes || (!passed.empty() && source_.launches_of(*access_.kernel).size() > 1))
            return at_launch(std::move(clue), passed);
        if (const Axis* crossed = axis_crossed_with(axis, test)) {
            clue.sign = Sign::axes_crossed;
            clue.other = text_of(crossed->index);
        } else if (const Variable* suited = array_suited_by(axis, test)) {
            clue.sign = Sign::index_of_other_array;
            clue.other = suited->name->text;
        } else if (const Variable* size = parameter != nullptr && parameter->is_parameter ? size_of(axis) : nullptr) {
            clue.sign = Sign::test_of_other_parameter;
            clue.other = size->name->text;
        } else if (!passed.empty() && could_be_wrong_bound(passed, *parameter)) {
            return at_launch(std::move(clue), passed);
        } else if (const Code bytes = bytes_allocated(); !bytes.empty()) {
            clue.sign = Sign::test_beyond_buffer;
            clue.where = storage_.made_at;
            clue.other = text_of(bytes);
        }
        return clue;
    }

private:
    /// Empty unless it is a parameter of the kernel, and one launch has led to the access.
    [[nodiscard]] Code passed_as(const Variable* parameter) const {
        const std::optional<std::size_t> place = access_.kernel->place_of(parameter);
        if (parameter == nullptr || !place || access_.launches.size() != 1) return {};
        return access_.launches.front()->arguments[*place];
    }

    /// An argument has the right size, so a bound that the host renames or works out is suspect. A buffer may be too
    /// small instead, unless the host has another variable of the parameter's name.
    [[nodiscard]] bool could_be_wrong_bound(Code passed, const Variable& parameter) const {
        const auto has_its_name = [&](const Token& name) {
            return case_folded(name.text) == case_folded(parameter.name->text);
        };
        if (storage_.kind == StorageKind::argument) {
            const Code given = source_.resolved(passed);
            return !is_plain_name(given) || !has_its_name(given[0]);
        }
        const auto is_passed_over = [&](const Variable& one) {
            return has_its_name(*one.name) && holds(one.scope, passed[0]) && &one != source_.variable(passed);
        };
        return storage_.kind == StorageKind::allocation && std::ranges::any_of(source_.variables(), is_passed_over);
    }

    [[nodiscard]] Clue at_launch(Clue clue, Code passed) const {
        clue.where = access_.launches.front()->name->place();
        clue.other = text_of(passed);
        const Code given = source_.resolved(passed);
        if (is_plain_name(passed) && !same_code(given, passed)) clue.other += " = " + text_of(given);
        return clue;
    }

    /// Empty unless the storage is from a cudaMalloc that is alone on its line.
    [[nodiscard]] Code bytes_allocated() const {
        const Code line = source_.line(storage_.made_at);
        if (storage_.kind != StorageKind::allocation || std::ranges::count(line, "cudaMalloc", &Token::text) != 1)
            return {};
        const Token& name = *std::ranges::find(line, "cudaMalloc", &Token::text);
        const std::vector<Code> arguments =
            &name == &line.back() ? std::vector<Code>{} : split_at(inside((&name)[1]), {","});
        return arguments.size() == 2 ? source_.resolved(arguments[1]) : Code{};
    }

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
