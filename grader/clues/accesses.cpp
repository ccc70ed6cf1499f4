// Why an index is outside its array: it is taken apart by axes, and each is held against the tests that govern it.
#include <algorithm>
#include <set>

#include "clues/searches.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

/// `low < high`, or `low <= high`.
struct Comparison {
    Code low;
    Code high;
    bool is_strict = true;
    bool is_certain = true;  ///< It is not one of several alternatives.
    Code written;
    Code condition;  ///< The whole that it is a part of.
};

struct Axis {
    Code index;
    std::int64_t extent = 0;
    std::int64_t stride = 1;
    std::optional<std::int64_t> value;

    [[nodiscard]] bool is_outside() const { return value && (*value < 0 || *value >= extent); }
};

class AccessStudy {
public:
    AccessStudy(const Finding& finding, const Scene& scene, const Function& function, const std::vector<Use>& uses)
        : storage_(finding.subject.storage.value()),
          element_(finding.subject.element.value()),
          is_below_(finding.cause != Cause::past_the_end),
          launch_(finding.subject.launch.value()),
          launches_(scene.launches_for(*uses.front().variable, function, storage_)),
          scene_(scene.in_thread(function, launches_, launch_, finding.subject.actor.value())),
          source_(scene.source()),
          function_(function) {}

    std::optional<Clue> clue_among(std::vector<Use> uses) {
        std::erase_if(uses, [&](const Use& use) { return !could_be_at_fault(use); });
        const auto is_like_first = [&](const Use& use) { return same_code(use.subscripts[0], uses[0].subscripts[0]); };
        if (uses.empty() || !std::ranges::all_of(uses, is_like_first)) return std::nullopt;
        use_ = uses.front();
        if (auto overflow = scene_.overflow_behind(use_.subscripts[0]); overflow && is_below_) return overflow;
        if (!find_axes()) return wrong_row_length_;

        for (const Test* test : function_.tests_over(*use_.name)) add_comparisons(*test, comparisons_);
        const auto outside = std::ranges::find_if(axes_, &Axis::is_outside);
        if (outside != axes_.end()) return clue_to_axis(*outside);
        for (const Axis& axis : axes_) {
            if (auto clue = axis.value ? std::nullopt : clue_to_axis(axis)) return clue;
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] bool could_be_at_fault(const Use& use) const {
        // But for an argument, the emulator takes the size of an element from the access.
        const int bytes = use.variable->element_bytes();
        if (use.subscripts.empty() || (storage_.kind != StorageKind::argument && bytes == 0)) return false;
        if (use.name[-1].is("&") && has_any(use.statement, {"reinterpret_cast", "float4", "float2", "int4"}))
            return false;
        const std::optional<std::int64_t> index = scene_.value_of(use.subscripts[0]);
        if (!index || use.subscripts.size() > 1) return true;
        constexpr std::int64_t wrap = std::int64_t{1} << 32;
        return (*index - element_) % wrap == 0;
    }

    bool find_axes() {
        const Shape& shape = storage_.shape;
        if (use_.subscripts.size() > 1) {
            if (!add_declared_axes()) return false;
        } else if (shape.size() < 2 || !add_flat_axes(use_.subscripts[0], shape, 1)) {
            if (wrong_row_length_) return false;
            axes_ = {{.index = use_.subscripts[0], .extent = static_cast<std::int64_t>(element_count(shape))}};
        }
        std::int64_t rest = element_;
        for (Axis& axis : axes_) {
            axis.value = scene_.value_of(axis.index);
            constexpr std::int64_t sane = std::int64_t{1} << 31;
            if (axis.stride <= 0 || axis.stride > sane || std::abs(axis.value.value_or(0)) > sane) return false;
            rest -= axis.value.value_or(0) * axis.stride;
        }
        const auto is_unknown = [](const Axis& axis) { return !axis.value; };
        const auto unknown = std::ranges::count_if(axes_, is_unknown);
        if (unknown == 0) return rest % (std::int64_t{1} << 32) == 0;
        Axis& axis = *std::ranges::find_if(axes_, is_unknown);
        if (unknown == 1 && rest % axis.stride == 0) axis.value = rest / axis.stride;
        return true;
    }

    bool add_declared_axes() {
        if (use_.subscripts.size() != use_.variable->extents.size() || !scene_.element_count_of(*use_.variable)) {
            return false;
        }
        std::int64_t stride = 1;
        for (std::size_t place = use_.subscripts.size(); place-- > 0;) {
            const std::int64_t extent = scene_.value_of(use_.variable->extents[place]).value_or(0);
            axes_.insert(axes_.begin(), {.index = use_.subscripts[place], .extent = extent, .stride = stride});
            stride *= extent;
        }
        return true;
    }

    /// A parameter of the kernel that holds one of the case's sizes.
    [[nodiscard]] std::optional<std::int64_t> size_in(Code factor) const {
        const Variable* variable = source_.variable(bare(factor));
        const std::optional<std::int64_t> value = scene_.value_of(factor);
        if (variable == nullptr || !variable->is_parameter) return std::nullopt;
        const auto is_it = [&](const auto& size) { return size.second == value; };
        return std::ranges::any_of(scene_.sizes(), is_it) ? value : std::nullopt;
    }

    /// Reads `(z * h + y) * w + x` and `z * h * w + y * w + x`, with the terms and the factors in any order.
    bool add_flat_axes(Code index, Shape shape, std::int64_t stride) {
        if (shape.size() == 1) {
            axes_.push_back({.index = index, .extent = shape[0], .stride = stride});
            return true;
        }
        index = source_.resolved(index);
        std::vector<std::pair<Code, std::size_t>> scaled;  // With the number of sizes that it is multiplied by.
        Code last;
        for (const Code term : split_at(index, {"+"})) {
            std::vector<Code> sizes;
            std::vector<Code> others;
            for (const Code factor : split_at(bare(term), {"*"})) (size_in(factor) ? sizes : others).push_back(factor);
            if (sizes.empty()) {
                if (!last.empty() && last.data() + last.size() + 1 != term.data()) return false;
                last = {last.empty() ? term.data() : last.data(), term.data() + term.size()};
                continue;
            }
            if (others.size() != 1 || sizes.size() >= shape.size() || !is_product(bare(term))) return false;
            if (!has_stride_of(sizes, shape, term)) return false;
            scaled.emplace_back(bare(others[0]), sizes.size());
        }
        if (last.empty() || scaled.empty()) return false;

        const std::int64_t row = shape.back();
        shape.pop_back();
        if (scaled.size() == 1 && scaled[0].second == 1) {
            if (!add_flat_axes(scaled[0].first, shape, stride * row)) return false;
        } else if (scaled.size() == 2 && shape.size() == 2 && scaled[0].second != scaled[1].second) {
            if (scaled[0].second == 1) std::swap(scaled[0], scaled[1]);
            axes_.push_back({.index = scaled[0].first, .extent = shape[0], .stride = stride * row * shape[1]});
            axes_.push_back({.index = scaled[1].first, .extent = shape[1], .stride = stride * row});
        } else {
            return false;
        }
        axes_.push_back({.index = last, .extent = row, .stride = stride});
        return true;
    }

    bool has_stride_of(const std::vector<Code>& sizes, const Shape& shape, Code term) {
        std::multiset<std::int64_t> given;
        for (const Code size : sizes) given.insert(size_in(size).value());
        const std::multiset<std::int64_t> wanted(shape.end() - std::ssize(sizes), shape.end());
        if (given == wanted) return true;
        if (sizes.size() > 1) return false;
        wrong_row_length_ = Clue{.sign = Sign::wrong_row_length,
                                 .where = term.front().place(),
                                 .name = text_of(bare(sizes[0])),
                                 .code = text_of(term),
                                 .value = *given.begin(),
                                 .bound = shape.back()};
        return false;
    }

    void add_comparisons(const Test& test, std::vector<Comparison>& found) const {
        constexpr int deepest = 6;
        add_comparisons(test.condition, test.holds, {.condition = test.condition}, deepest, found);
    }

    void add_comparisons(Code code, bool holds, Comparison context, int depth, std::vector<Comparison>& found) const {
        code = source_.resolved(code);
        if (code.empty() || depth == 0) return;
        for (const std::string_view joint : {"||", "&&"}) {
            const std::vector<Code> parts = split_at(code, {joint});
            if (parts.size() == 1) continue;
            if (holds == (joint == "||")) context = {.is_certain = false, .condition = code};
            for (const Code part : parts) add_comparisons(part, holds, context, depth - 1, found);
            return;
        }
        if (code.front().is("!")) return add_comparisons(code.subspan(1), !holds, context, depth - 1, found);
        const std::vector<Code> sides = split_at(code, {"<", "<=", ">", ">="});
        if (sides.size() != 2 || sides[1].empty()) return;
        const Token& relation = sides[1].data()[-1];
        const bool rises = relation.is_any({"<", "<="}) == holds;
        context.low = sides[rises ? 0 : 1];
        context.high = sides[rises ? 1 : 0];
        context.is_strict = relation.is_any({"<", ">"}) == holds;
        context.written = code;
        found.push_back(context);
    }

    [[nodiscard]] std::multiset<std::string> terms_of(Code code) const {
        std::multiset<std::string> terms;
        for (const Code term : split_at(source_.resolved(code), {"+"})) {
            std::string text;
            for (const Token& token : bare(term)) text += token.text;
            terms.insert(text);
        }
        return terms;
    }

    /// Those that bound this very index, on the side where it is outside.
    [[nodiscard]] std::vector<Comparison> bounds_of(const Axis& axis, std::vector<Comparison> all) const {
        const bool is_low = is_too_low(axis);
        std::erase_if(
            all, [&](const Comparison& one) { return terms_of(is_low ? one.high : one.low) != terms_of(axis.index); });
        return all;
    }

    [[nodiscard]] bool is_too_low(const Axis& axis) const { return axis.value ? *axis.value < 0 : is_below_; }

    /// By how many values the comparison's range passes the axis.
    [[nodiscard]] std::optional<std::int64_t> slack_of(const Comparison& test, const Axis& axis) const {
        const std::optional<std::int64_t> limit = scene_.value_of(is_too_low(axis) ? test.low : test.high);
        if (!limit) return std::nullopt;
        return (is_too_low(axis) ? -1 - *limit : *limit - axis.extent) + (test.is_strict ? 0 : 1);
    }

    [[nodiscard]] Clue clue_at(Sign sign, Code code, const Axis& axis) const {
        return {.sign = sign,
                .where = code.front().place(),
                .name = text_of(axis.index),
                .code = text_of(code),
                .value = axis.value.value_or(0),
                .bound = axis.extent};
    }

    [[nodiscard]] std::optional<Clue> clue_to_axis(const Axis& axis) const {
        if (axis.index.empty()) return std::nullopt;
        if (auto clue = clue_to_shared_axis(axis)) return clue;
        if (auto clue = clue_to_buffer_of_blocks(axis)) return clue;
        const std::vector<Comparison> bounds = bounds_of(axis, comparisons_);
        if (bounds.empty()) return clue_to_unbounded_axis(axis);
        const auto could_be_enough = [&](const Comparison& test) {
            return test.is_certain && slack_of(test, axis).value_or(axis.is_outside() ? 1 : 0) <= 0;
        };
        if (std::ranges::any_of(bounds, could_be_enough)) return std::nullopt;
        for (const Comparison& test : bounds) {
            const std::optional<std::int64_t> slack = slack_of(test, axis);
            if (slack && *slack <= 0) return clue_at(Sign::tests_joined_wrongly, test.condition, axis);
            if (is_too_low(axis) || (!slack && !(test.is_certain && axis.is_outside()))) continue;
            const std::int64_t reach = slack ? axis.extent + *slack - 1 : axis.value.value_or(0);
            // A bound of unknown value may be far too large, if it has been made the last index already.
            const bool bound_is_extent = reach == axis.extent && (slack || !has_any(test.high, {"-"}));
            if (bound_is_extent && !test.is_strict) return clue_at(Sign::test_off_by_one, test.written, axis);
            Clue clue = clue_at(Sign::test_of_other_size, test.written, axis);
            clue.value = reach;
            name_launch(clue, test.high);
            return clue;
        }
        return std::nullopt;
    }

    /// Where the bound is a parameter, and one of several launches is at fault.
    void name_launch(Clue& clue, Code bound) const {
        const std::vector<const Variable*>& parameters = function_.parameters;
        const Variable* parameter = source_.variable(bare(bound));
        const std::size_t place = std::ranges::find(parameters, parameter) - parameters.begin();
        if (parameter == nullptr || place == parameters.size() || launches_.size() != 1) return;
        if (source_.launches_of(function_).size() == 1) return;
        clue.other = text_of(launches_[0]->arguments[place]);
        clue.where = launches_[0]->name->place();
    }

    [[nodiscard]] std::optional<Clue> clue_to_shared_axis(const Axis& axis) const {
        if (storage_.kind != StorageKind::shared || !axis.is_outside() || axis.extent == 0) return std::nullopt;
        const Code index = source_.resolved(axis.index);
        if (has_any(index, {"blockIdx.x", "blockIdx.y", "blockIdx.z"}) && !has_any(index, {"[", "%", "-", "&"})) {
            return clue_at(Sign::grid_index_in_shared, index, axis);
        }
        if (!is_plain_name(index) || !index[0].text.starts_with("threadIdx.")) return std::nullopt;
        Clue clue = clue_at(Sign::block_larger_than_array, {use_.variable->name, 1}, axis);
        const Dim3 block = launch_.block;
        clue.name = index[0].text.back();
        clue.value = clue.name == "x" ? block.x : clue.name == "y" ? block.y : block.z;
        return clue;
    }

    /// A buffer of the student's own has an element for each block, and no test leaves any block out.
    [[nodiscard]] std::optional<Clue> clue_to_buffer_of_blocks(const Axis& axis) const {
        const Code index = source_.resolved(axis.index);
        if (storage_.kind != StorageKind::allocation || !axis.is_outside()) return std::nullopt;
        if (!is_plain_name(index) || !index[0].is("blockIdx.x") || is_tested_in_part(axis)) return std::nullopt;
        const auto tests_block = [&](const Comparison& test) { return source_.depends_on(test.written, "blockIdx"); };
        if (std::ranges::any_of(comparisons_, tests_block)) return std::nullopt;
        Clue clue = clue_at(Sign::grid_larger_than_buffer, index, axis);
        clue.value = launch_.grid.x;
        if (storage_.made_at.line != 0) clue.where = storage_.made_at;
        return clue;
    }

    [[nodiscard]] bool shares_variable(Code code, const Axis& axis) const {
        return std::ranges::any_of(code, [&](const Token& token) {
            const Variable* variable = source_.variable(token);
            const bool is_own = variable != nullptr ? !variable->is_parameter : token.text.starts_with("threadIdx");
            return is_own && has_any(axis.index, {token.text});
        });
    }

    /// The index has an offset, and no comparison bounds any part of it on the side where it is outside.
    [[nodiscard]] bool is_open_at_edge(const Axis& axis) const {
        const auto could_close_it = [&](const Comparison& test) {
            const Code side = is_too_low(axis) ? test.high : test.low;
            const bool ends_offsets = !is_too_low(axis) && !source_.depends_on(side, "threadIdx");
            return !ends_offsets && shares_variable(side, axis);
        };
        return source_.depends_on(axis.index, "-") && std::ranges::none_of(comparisons_, could_close_it) &&
               !could_be_bounded_otherwise(axis);
    }

    /// By a later store, as in a clamp, or by a test that is no plain comparison of ints.
    [[nodiscard]] bool could_be_bounded_otherwise(const Axis& axis) const {
        const Variable* index = source_.variable(bare(axis.index));
        if (index != nullptr && index->definition().empty() && !index->assigned.empty()) return true;
        const auto is_opaque = [](const Token& token) {
            return token.is_any({"unsigned", "size_t", "==", "!="}) || (token.is_name() && (&token)[1].is("("));
        };
        return std::ranges::any_of(function_.tests_over(*use_.name), [&](const Test* test) {
            return shares_variable(test->condition, axis) && std::ranges::any_of(test->condition, is_opaque);
        });
    }

    /// Whether a test that governs the access has to do with a variable of the index.
    [[nodiscard]] bool is_tested_in_part(const Axis& axis) const {
        for (const Test* test : function_.tests_over(*use_.name)) {
            for (const Code part : source_.sources_of(test->condition)) {
                if (shares_variable(part, axis)) return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_signed_char(Code index) const {
        const auto is_of_char = [&](const Token& token) {
            const Variable* variable = source_.variable(token);
            return variable != nullptr && has_any(variable->type, {"char"}) && !has_any(variable->type, {"unsigned"});
        };
        return std::ranges::any_of(source_.sources_of(index),
                                   [&](Code part) { return std::ranges::any_of(part, is_of_char); });
    }

    [[nodiscard]] std::optional<Clue> clue_to_unbounded_axis(const Axis& axis) const {
        const Code definition = source_.resolved(axis.index);
        if (is_too_low(axis) && axis.value && is_signed_char(axis.index) && !has_any(definition, {"-"})) {
            return clue_at(Sign::signed_char_index, definition, axis);
        }
        const bool is_of_grid =
            source_.depends_on(axis.index, "blockIdx") || source_.depends_on(axis.index, "threadIdx");
        const bool is_computed = !source_.depends_on(axis.index, "[") && !source_.depends_on(axis.index, "min") &&
                                 !source_.depends_on(axis.index, "max") && !source_.depends_on(axis.index, "?");
        const bool is_untested = is_of_grid && is_computed && !is_tested_in_part(axis);
        if (!axis.value && is_of_grid && is_computed && is_open_at_edge(axis)) {
            return clue_at(is_too_low(axis) ? Sign::untested_neighbour : Sign::untested_far_neighbour, definition,
                           axis);
        }
        if (is_too_low(axis))
            return axis.value ? std::optional(clue_at(Sign::negative_index, definition, axis)) : std::nullopt;

        std::vector<Comparison> everywhere;
        for (const Test& test : function_.tests) {
            if (test.holds == (test.form != Test::Form::early_exit)) add_comparisons(test, everywhere);
        }
        for (const Comparison& test : bounds_of(axis, everywhere)) {
            if (axis.value && slack_of(test, axis) == 0) return clue_at(Sign::test_elsewhere, test.written, axis);
        }
        if (is_untested && storage_.kind != StorageKind::shared) return clue_at(Sign::untested_index, axis.index, axis);
        if (axis.value) return clue_at(Sign::index_beyond_tests, definition, axis);
        return std::nullopt;
    }

    const Storage& storage_;
    std::int64_t element_;
    bool is_below_;
    KernelLaunch launch_;
    std::vector<const Call*> launches_;
    Scene scene_;
    const Outline& source_;
    const Function& function_;
    Use use_;
    std::vector<Axis> axes_;
    std::vector<Comparison> comparisons_;
    std::optional<Clue> wrong_row_length_;
};

/// A subscript of a vector type, whose value times the type's width is the element that the run has found.
std::optional<Clue> index_of_vectors(const Finding& finding, const Scene& scene, const Function& function) {
    const Subject& subject = finding.subject;
    const Outline& source = scene.source();
    if (finding.cause == Cause::before_the_start || subject.storage.value().kind != StorageKind::argument) {
        return std::nullopt;
    }
    const Scene thread =
        scene.in_thread(function, source.launches_of(function), subject.launch.value(), subject.actor.value());
    const auto count = static_cast<std::int64_t>(element_count(subject.storage.value().shape));
    const Code line = source.line(finding.where);
    for (std::size_t at = 1; at < line.size(); ++at) {
        const Variable* pointer = source.variable(line[at - 1]);
        if (!line[at].is("[") || (pointer == nullptr && !line[at - 1].is(")"))) continue;
        if (pointer != nullptr && pointer->stars != 1) continue;
        const Code type = pointer != nullptr ? pointer->type : line.first(at);
        const std::int64_t index = thread.value_of(inside(line[at])).value_or(-1);
        for (const std::string_view name : {"float4", "int4", "uint4", "uchar4", "float2", "int2"}) {
            const std::int64_t width = name.back() - '0';
            if (!has_any(type, {name}) || index < 0 || index != subject.element.value() / width) continue;
            if ((index + 1) * width <= count) continue;
            return Clue{.sign = Sign::index_counts_vectors,
                        .where = finding.where,
                        .name = text_of(inside(line[at])),
                        .other = std::string(name),
                        .value = index,
                        .bound = count};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Clue> clue_to_access(const Finding& finding, const Scene& scene) {
    const Subject& subject = finding.subject;
    const bool is_outside = finding.cause == Cause::past_the_end || finding.cause == Cause::far_past_the_end ||
                            finding.cause == Cause::before_the_start;
    if (!is_outside || !subject.storage || !subject.element || !subject.actor || !subject.launch) return std::nullopt;
    const Function* function = scene.source().function_at(finding.where);
    if (function == nullptr || element_count(subject.storage->shape) == 0) return std::nullopt;
    if (auto clue = index_of_vectors(finding, scene, *function)) return clue;
    const std::vector<Use> uses = scene.uses_on_line(*subject.storage, finding.where);
    return uses.empty() ? std::nullopt : AccessStudy(finding, scene, *function, uses).clue_among(uses);
}

}  // namespace kgrade::clues
