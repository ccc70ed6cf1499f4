#include "clues/index_origins.hpp"

#include <algorithm>
#include <utility>

namespace kgrade::clues {
namespace {

/// As if atomicAdd returned the count after its addition.
std::optional<Clue> one_before_atomic(const Axis& axis, const Outline& source) {
    const Code index = source.resolved(axis.index);
    const std::vector<Code> sides = split_at(index, {"-"});
    if (axis.value.value_or(-1) != -1 || sides.size() != 2 || text_of(sides[1]) != "1") return std::nullopt;
    const Code count = source.resolved(sides[0]);
    if (count.size() < 2 || !count[0].is("atomicAdd") || count.size() != count[1].length + 1) return std::nullopt;
    // One that counts down from an end does need the place before.
    if (source.depends_on(split_at(inside(count[1]), {","}).back(), "-")) return std::nullopt;
    return Clue{.sign = Sign::one_before_atomic, .where = index.front().place(), .code = text_of(index)};
}

/// A list is read at one place throughout a loop that runs over just its length, for another array of the statement.
std::optional<Clue> loop_ignored(const Axis& axis, const Access& access, const std::vector<Comparison>& tests) {
    const Scene& scene = access.scene;
    const Outline& source = scene.source();
    const Argument* list = scene.argument_behind(*access.array, *access.kernel);
    const Variable* index = source.variable(bare(axis.index));
    if (list == nullptr || list->is_output() || list->shape.size() != 1 || index == nullptr ||
        index->definition().empty())
        return std::nullopt;
    const auto is_as_long = [&](const auto& size) { return size.second == axis.extent; };
    if (!axis.is_outside() || std::ranges::count_if(scene.sizes(), is_as_long) != 1) return std::nullopt;
    for (const Comparison& test : tests) {
        const Variable* counter = source.variable(bare(test.low));
        if (counter == nullptr || !counter->is_changed || !test.is_strict || scene.value_of(test.high) != axis.extent)
            continue;
        // One that is declared in the loop may differ from round to round.
        if (index->name > test.written.data()) continue;
        const auto names_counter = [&](Code code) { return has_any(code, {counter->name->text}); };
        if (!names_counter(access.use.statement) || std::ranges::any_of(source.sources_of(axis.index), names_counter))
            continue;
        return Clue{Sign::index_ignores_loop, test.written.front().place(), text_of(axis.index), text_of(test.written),
                    std::string(counter->name->text)};
    }
    return std::nullopt;
}

/// Whether the function has `min(start + ..., length)` for this start and the axis's length.
bool clamps_another_end(Code start, const Axis& axis, const Access& access) {
    return std::ranges::any_of(access.function->calls, [&](const Call& call) {
        if (!call.name->is("min") || call.arguments.size() != 2) return false;
        const auto clamps = [&](Code end, Code length) {
            return same_code(split_at(end, {"+"}).front(), start) && access.scene.value_of(length) == axis.extent;
        };
        return clamps(call.arguments[0], call.arguments[1]) || clamps(call.arguments[1], call.arguments[0]);
    });
}

/// Of two ends that are counted from one start, as those of two runs to merge, only one is held to the array's length.
std::optional<Clue> end_not_clamped(const Axis& axis, const Access& access, const std::vector<Comparison>& tests) {
    const Outline& source = access.scene.source();
    if (axis.value.value_or(axis.extent) < axis.extent) return std::nullopt;
    std::vector<Code> behind = source.sources_of(axis.index);
    for (const Comparison& test : tests) {
        if (!same_code(test.low, axis.index)) continue;
        if (access.scene.value_of(test.high) == axis.extent) return std::nullopt;
        behind.push_back(test.high);
    }
    for (const Code part : behind) {
        for (const Token& token : part) {
            const Variable* end = source.variable(token);
            if (end == nullptr || end->is_parameter || end->definition().empty()) continue;
            const std::vector<Code> terms = split_at(end->definition(), {"+"});
            const auto is_held = [&](const Comparison& test) { return source.variable(bare(test.low)) == end; };
            if (terms.size() != 2 || has_any(end->definition(), {"min", "?", "-"}) || has_any(part, {"min"}) ||
                source.depends_on(terms[1], "threadIdx") || std::ranges::any_of(tests, is_held) ||
                access.scene.value_of(end->definition()).value_or(axis.extent + 1) <= axis.extent ||
                !clamps_another_end(terms[0], axis, access))
                continue;
            return Clue{.sign = Sign::end_not_clamped,
                        .where = end->name->place(),
                        .name = std::string(end->name->text),
                        .code = text_of(end->definition()),
                        .bound = axis.extent};
        }
    }
    return std::nullopt;
}

/// Whether it is `row * columns + column`.
bool is_place_in_matrix(Code index, std::int64_t columns, const Scene& scene) {
    const Outline& source = scene.source();
    const auto is_row_length = [&](Code factor) {
        const Variable* size = source.variable(bare(factor));
        return size != nullptr && size->is_parameter && scene.value_of(factor) == columns;
    };
    const std::vector<Code> terms = split_at(source.resolved(index), {"+"});
    return terms.size() == 2 && std::ranges::any_of(terms, [&](Code term) {
               const std::vector<Code> factors = split_at(bare(term), {"*"});
               return factors.size() == 2 && std::ranges::any_of(factors, is_row_length);
           });
}

}  // namespace

std::optional<Clue> clue_to_scale(Code index, const Shape& shape, const Scene& scene) {
    const Outline& source = scene.source();
    if (shape.size() != 2) return std::nullopt;
    const Scene constants(source, nullptr, {});
    for (const Code term : split_at(index, {"+"})) {
        const Code product = source.resolved(term);
        std::vector<Code> factors = split_at(product, {"*"});
        if (factors.size() != 2 || !is_product(product)) continue;
        if (constants.value_of(factors[0])) std::swap(factors[0], factors[1]);
        const std::int64_t scale = constants.value_of(factors[1]).value_or(0);
        if (scale < 2 || !is_place_in_matrix(factors[0], shape[1], scene)) continue;
        return Clue{.sign = Sign::index_scaled, .where = product[0].place(), .code = text_of(product), .value = scale};
    }
    return std::nullopt;
}

std::optional<Clue> clue_to_origin(const Axis& axis, const Access& access, const std::vector<Comparison>& tests) {
    if (access.axes.size() != 1) return std::nullopt;
    if (auto clue = one_before_atomic(axis, access.scene.source())) return clue;
    if (auto clue = loop_ignored(axis, access, tests)) return clue;
    return end_not_clamped(axis, access, tests);
}

}  // namespace kgrade::clues
