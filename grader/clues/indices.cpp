#include "clues/indices.hpp"

#include <algorithm>
#include <set>

#include "clues/comparisons.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

constexpr std::int64_t index_wrap = std::int64_t{1} << 32;
constexpr std::int64_t largest_sane_index = std::int64_t{1} << 31;

class AxisSearch {
public:
    AxisSearch(Access& access, const Storage& storage)
        : storage_(storage),
          offsets_(access.offsets),
          use_(access.use),
          scene_(access.scene),
          source_(scene_.source()),
          axes_(access.axes),
          wrong_row_length_(access.wrong_row_length) {}

    /// One axis whose value the source does not give gets it from the element.
    bool finds_axes(std::int64_t element) {
        const Shape& shape = storage_.shape;
        if (use_.subscripts.size() > 1) {
            if (!add_declared_axes()) return false;
        } else if (shape.size() < 2 || !add_flat_axes(offsets_, shape, 1)) {
            if (wrong_row_length_ || offsets_.size() > 1) return false;
            axes_ = {{.index = offsets_[0], .extent = static_cast<std::int64_t>(element_count(shape))}};
        }
        std::int64_t rest = element;
        for (Axis& axis : axes_) {
            axis.value = scene_.value_of(axis.index);
            if (axis.stride <= 0 || std::max(axis.stride, std::abs(axis.value.value_or(0))) > largest_sane_index)
                return false;
            rest -= axis.value.value_or(0) * axis.stride;
        }
        const auto is_unknown = [](const Axis& axis) { return !axis.value; };
        const auto unknown = std::ranges::count_if(axes_, is_unknown);
        if (unknown == 0) return rest % index_wrap == 0;
        Axis& axis = *std::ranges::find_if(axes_, is_unknown);
        if (unknown == 1 && rest % axis.stride == 0) axis.value = rest / axis.stride;
        return true;
    }

private:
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
        if (source_.depends_on(factor, "threadIdx") || source_.depends_on(factor, "blockIdx")) return std::nullopt;
        const auto is_it = [&](const auto& size) { return size.second == value; };
        return std::ranges::any_of(scene_.sizes(), is_it) ? value : std::nullopt;
    }

    /// A name that stands for a product with a size in it is replaced by that.
    [[nodiscard]] std::vector<Code> terms_of(const std::vector<Code>& offsets) const {
        const auto is_size = [&](Code factor) { return size_in(factor).has_value(); };
        std::vector<Code> terms;
        for (const Code offset : offsets) {
            const bool is_lone_name = offsets.size() > 1 && is_plain_name(offset);
            for (const Code term : split_at(is_lone_name ? offset : source_.resolved(offset), {"+"})) {
                const Code product = source_.resolved(term);
                const std::vector<Code> factors = split_at(product, {"*"});
                const bool is_scaled =
                    factors.size() > 1 && is_product(product) && std::ranges::any_of(factors, is_size);
                terms.push_back(is_scaled ? product : term);
            }
        }
        return terms;
    }

    /// Reads `(z * h + y) * w + x` and `z * h * w + y * w + x`, with the terms and the factors in any order.
    bool add_flat_axes(const std::vector<Code>& offsets, Shape shape, std::int64_t stride) {
        if (shape.size() == 1) {
            axes_.push_back({.index = offsets.front(), .extent = shape[0], .stride = stride});
            return true;
        }
        std::vector<std::pair<Code, std::size_t>> scaled;  // With the number of sizes that it is multiplied by.
        Code last;
        for (const Code term : terms_of(offsets)) {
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
            if (!add_flat_axes({scaled[0].first}, shape, stride * row)) return false;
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
        // An image's last axis, of a fixed number of channels, is not what anyone calls its rows.
        const auto is_last_extent = [&](const auto& size) { return size.second == shape.back(); };
        if (sizes.size() > 1 || std::ranges::none_of(scene_.sizes(), is_last_extent)) return false;
        wrong_row_length_ = Clue{.sign = Sign::wrong_row_length,
                                 .where = term.front().place(),
                                 .name = text_of(bare(sizes[0])),
                                 .code = text_of(term),
                                 .value = *given.begin(),
                                 .bound = shape.back()};
        return false;
    }

    const Storage& storage_;
    const std::vector<Code>& offsets_;
    const Use& use_;
    const Scene& scene_;
    const Outline& source_;
    std::vector<Axis>& axes_;
    std::optional<Clue>& wrong_row_length_;
};

/// The `i` of `*(p + i)` and of `atomicAdd(p + i, 1)`. Empty for any other use.
Code offset_after(const Token& name) {
    const Token& opening = (&name)[-1];
    if (!opening.is("(") || !(&name)[1].is("+")) return {};
    if (!(&opening)[-1].is("*") && !(&opening)[-1].text.starts_with("atomic")) return {};
    return split_at(inside(opening), {","}).front().subspan(2);
}

/// Gathers the accesses on one line that may be to the storage.
class AccessSearch {
public:
    AccessSearch(const Subject& subject, const Actor& actor, const Scene& scene, const Function& kernel)
        : storage_(subject.storage.value()),
          launch_(subject.launch.value()),
          actor_(actor),
          scene_(scene),
          source_(scene.source()),
          kernel_(kernel) {}

    std::vector<Access> on_line(const SourceLine& where, const Function& function) {
        std::vector<const Call*> calls;
        if (&function == &kernel_) calls.push_back(nullptr);
        for (const Call& call : kernel_.calls) {
            const bool fits = call.name->is(function.name->text) && call.arguments.size() == function.parameters.size();
            constexpr std::size_t most_calls = 8;
            if (fits && &function != &kernel_ && calls.size() < most_calls) calls.push_back(&call);
        }
        std::vector<Access> found;
        for (const Token& token : source_.statements_at(where)) {
            const Variable* variable = holds(function.body, token) ? source_.variable(token) : nullptr;
            if (variable == nullptr || variable->name == &token || variable->is_scalar()) continue;
            Use use = use_at(token, function, source_);
            if (const Code offset = offset_after(token); !offset.empty()) use.subscripts = {offset};
            if (!is_of_one_element(use)) continue;
            for (const Call* call : calls) {
                if (std::optional<Access> access = through(use, function, call)) found.push_back(std::move(*access));
            }
        }
        return found;
    }

private:
    [[nodiscard]] bool is_of_one_element(const Use& use) const {
        // But for an argument, the emulator takes the size of an element from the access.
        const bool is_of_unknown_size = storage_.kind != StorageKind::argument && use.variable->element_bytes() == 0;
        if (use.subscripts.empty() || is_of_unknown_size) return false;
        if (!use.name[-1].is("&")) return true;
        return !use.name[-2].is("=") && !has_any(use.statement, {"reinterpret_cast", "float4", "float2", "int4"});
    }

    /// `call` is null for a use in the kernel itself.
    [[nodiscard]] std::optional<Access> through(const Use& use, const Function& function, const Call* call) const {
        Access access{.scene = scene_, .kernel = &kernel_, .function = &function, .use = use, .array = use.variable};
        access.offsets = {use.subscripts.front()};
        constexpr int longest_chain_of_pointers = 4;
        for (int step = 0; !scene_.stands_for(*access.array, kernel_, storage_) && !could_be_any_buffer(*access.array);
             ++step) {
            if (step == longest_chain_of_pointers || use.subscripts.size() > 1 || !follow(access, call))
                return std::nullopt;
        }
        access.launches = scene_.launches_for(*access.array, kernel_, storage_);
        if (access.launches.empty()) access.launches = source_.launches_of(kernel_);
        access.scene = scene_.in_thread(kernel_, access.launches, launch_, actor_);
        access.tests = function.tests_over(*use.name);
        if (call == nullptr) return access;
        access.scene = access.scene.in_call(function, *call);
        for (const Test* test : kernel_.tests_over(*call->name)) access.tests.push_back(test);
        return access;
    }

    /// One step from a pointer to what it is made from: `base`, `base + offset` or `&base[offset]`.
    bool follow(Access& access, const Call* call) const {
        const Variable& pointer = *access.array;
        const std::optional<std::size_t> place = access.function->place_of(&pointer);
        Code made = pointer.definition();
        if (call != nullptr && place && pointer.changes.empty()) made = call->arguments[*place];
        if (pointer.stars != 1 || made.empty()) return false;
        Code offset;
        if (made.size() > 4 && made[0].is("&") && made[2].is("[") && made[2].length + 2 == made.size()) {
            offset = inside(made[2]);
            made = made.subspan(1);
        } else if (made.size() > 2 && made[1].is("+") && !has_any(made, {"?"})) {
            offset = made.subspan(2);
        } else if (made.size() != 1) {
            return false;
        }
        access.array = source_.variable(made.front());
        if (!offset.empty()) access.offsets.insert(access.offsets.begin(), offset);
        return access.array != nullptr && access.array->stars + access.array->extents.size() == 1;
    }

    /// A parameter for which a launch passes one of the pointers that the host moves from buffer to buffer.
    [[nodiscard]] bool could_be_any_buffer(const Variable& pointer) const {
        const std::optional<std::size_t> place = kernel_.place_of(&pointer);
        if (storage_.kind != StorageKind::argument && storage_.kind != StorageKind::allocation) return false;
        if (!place || !pointer.changes.empty()) return false;
        return std::ranges::any_of(source_.launches_of(kernel_), [&](const Call* launch) {
            const Variable* passed = source_.variable(launch->arguments[*place]);
            if (passed == nullptr) return false;
            const auto is_pointer = [&](Code value) { return source_.variable(value) != nullptr; };
            return is_pointer(passed->initial) || std::ranges::any_of(passed->assigned, is_pointer) ||
                   std::ranges::any_of(passed->passed, is_pointer);
        });
    }

    const Storage& storage_;
    const KernelLaunch& launch_;
    const Actor& actor_;
    const Scene& scene_;
    const Outline& source_;
    const Function& kernel_;
};

enum class Agreement { none, possible, exact };

/// Whether an earlier test holds its whole index below that element.
bool is_held_below(const Access& access, std::int64_t element) {
    const Outline& source = access.scene.source();
    if (access.offsets.size() != 1 || access.use.subscripts.size() != 1) return false;
    return std::ranges::any_of(comparisons_in(access.tests, source), [&](const Comparison& test) {
        const std::optional<std::int64_t> bound = access.scene.value_of(test.high);
        return test.is_certain && !test.comes_after(*access.use.name) && bound &&
               *bound + (test.is_strict ? 0 : 1) <= element &&
               terms_of(test.low, source) == terms_of(access.offsets[0], source);
    });
}

/// Where it is exact, the access is moved to the pass in which it is.
Agreement agreement_of(Access& access, std::int64_t element) {
    const auto is_at_element = [&](const Scene& pass) {
        const std::optional<std::int64_t> index = access.element_in(pass);
        return index && (*index - element) % index_wrap == 0 && access.is_reached_in(pass);
    };
    const std::vector<Counter> counters = counters_behind(access.index_parts(), access.tests, access.scene.source());
    if (std::optional<Scene> pass = first_pass(access.scene, counters, is_at_element)) {
        access.scene = std::move(*pass);
        access.counters = counters;
        std::erase_if(access.counters, [&](const Counter& one) { return !access.scene.value_set_for(one.variable); });
        return Agreement::exact;
    }
    const bool is_ruled_out = access.element_in(access.scene) || !access.is_reached_in(access.scene) ||
                              (element < largest_sane_index && is_held_below(access, element));
    return is_ruled_out ? Agreement::none : Agreement::possible;
}

}  // namespace

std::vector<Code> Access::index_parts() const {
    std::vector<Code> parts = offsets;
    parts.insert(parts.end(), use.subscripts.begin() + 1, use.subscripts.end());
    return parts;
}

std::optional<std::int64_t> Access::element_in(const Scene& other) const {
    const bool has_axes = use.subscripts.size() > 1;
    if (has_axes && use.subscripts.size() != array->extents.size()) return std::nullopt;
    const std::vector<Code>& parts = has_axes ? use.subscripts : offsets;
    std::int64_t element = 0;
    for (std::size_t place = 0; place < parts.size(); ++place) {
        const std::optional<std::int64_t> part = other.value_of(parts[place]);
        const std::optional<std::int64_t> extent = has_axes ? other.value_of(array->extents[place]) : 1;
        if (!part || !extent || __builtin_mul_overflow(element, *extent, &element)) return std::nullopt;
        if (__builtin_add_overflow(element, *part, &element)) return std::nullopt;
    }
    return element;
}

bool Access::is_reached_in(const Scene& other) const {
    std::vector<const Test*> before = tests;
    std::erase_if(before, [&](const Test* test) { return holds(test->condition, *use.name); });
    return may_pass(before, other);
}

std::optional<Access> access_at(const SourceLine& where, const Subject& subject, const Actor& actor,
                                const Scene& scene) {
    const Function* function = scene.source().function_at(where);
    if (function == nullptr) return std::nullopt;
    const Function* kernel = function->is_kernel ? function : scene.kernel_of(subject.launch.value());
    if (kernel == nullptr) return std::nullopt;

    std::vector<Access> fitting;
    for (Access& access : AccessSearch(subject, actor, scene, *kernel).on_line(where, *function)) {
        const Agreement agreement = agreement_of(access, subject.element.value());
        if (agreement == Agreement::exact) fitting.clear();
        if (agreement != Agreement::none) fitting.push_back(std::move(access));
        if (agreement == Agreement::exact) break;
    }
    const auto is_like_first = [&](const Access& one) {
        return std::ranges::equal(one.offsets, fitting[0].offsets, same_code) && one.launches == fitting[0].launches &&
               one.tests == fitting[0].tests;
    };
    if (fitting.empty() || !std::ranges::all_of(fitting, is_like_first)) return std::nullopt;
    Access& access = fitting.front();
    if (!AxisSearch(access, subject.storage.value()).finds_axes(subject.element.value())) access.axes.clear();
    return std::move(access);
}

}  // namespace kgrade::clues
