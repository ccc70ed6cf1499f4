// Which declaration or store leaves a value unset.
#include <algorithm>

#include "clues/passes.hpp"
#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

std::vector<Use> stores_to(const Variable& variable, const Function& function, const Outline& source) {
    std::vector<Use> stores;
    for (const Token& token : function.body) {
        if (&token == variable.name || source.variable(token) != &variable) continue;
        Use use = use_at(token, function, source);
        if (use.is_assigned) stores.push_back(std::move(use));
    }
    return stores;
}

Clue clue_at_declaration(Sign sign, const Variable& variable) {
    return {.sign = sign, .where = variable.name->place(), .name = std::string(variable.name->text)};
}

/// Each thread fills the element that its place in the block picks, and waits for the others.
bool is_used_as_shared(const Variable& array, const Function& function, const Outline& source) {
    if (array.extents.empty() || array.is_shared() || !has_any(function.body, {"__syncthreads"})) return false;
    const auto is_threads_own = [&](Code index) { return source.depends_on(index, "threadIdx"); };
    return std::ranges::any_of(stores_to(array, function, source),
                               [&](const Use& store) { return std::ranges::any_of(store.subscripts, is_threads_own); });
}

/// Through a pointer, it may be written anywhere.
bool is_handed_on(const Use& use) {
    // As in `reinterpret_cast<float4&>(tile[i])`, `(float4&)tile[i]` and `&(tile[i])`.
    const bool is_in_parentheses = use.name[-1].is("(");
    const Token* before = use.name - (is_in_parentheses ? 2 : 1);
    if ((before->is_any({">", ")"}) && before[-1].is("&")) || (is_in_parentheses && before->is("&"))) return true;
    // A macro that is not pasted in may do the same.
    if (is_in_parentheses && use.name[use.name[-1].length - 1].is("=")) return true;
    // An atomic needs a value to start from, unless it replaces it.
    const Token* opening = use.name - (use.name[-1].is("&") ? 2 : 1);
    const bool is_atomics = opening->is("(") && opening[-1].text.starts_with("atomic") && !opening[-1].is("atomicExch");
    return !is_atomics && (use.name[-1].is("&") || use.subscripts.size() < use.variable->extents.size());
}

bool is_array_without_store(const Variable& array, const Function& function, const Outline& source) {
    const auto could_set_it = [&](const Token& token) {
        if (&token == array.name || source.variable(token) != &array) return false;
        const Use use = use_at(token, function, source);
        return use.is_assigned || is_handed_on(use);
    };
    return !array.extents.empty() && bytes_of_type(array.type) != 0 &&
           std::ranges::none_of(function.body, could_set_it);
}

std::optional<Clue> clue_to_variable(const UnsetValue& unset, const Function& function, const Outline& source) {
    std::vector<const Variable*> without_value;
    for (const Code part : source.sources_of(source.line(unset.where))) {
        for (const Token& token : part) {
            const Variable* variable = source.variable(token);
            if (variable == nullptr || variable->scope.empty() || variable->is_parameter) continue;
            if (is_used_as_shared(*variable, function, source))
                return clue_at_declaration(Sign::lacks_shared, *variable);
            if (variable->has_initialiser || variable->is_shared()) continue;
            if (!variable->is_scalar() && !is_array_without_store(*variable, function, source)) continue;
            const auto could_be_skipped = [&](const Use& store) {
                return function.tests_over(*store.name).size() > function.tests_over(*variable->name).size();
            };
            if (!std::ranges::all_of(stores_to(*variable, function, source), could_be_skipped)) continue;
            if (std::ranges::count(without_value, variable) == 0) without_value.push_back(variable);
        }
    }
    if (without_value.size() != 1) return std::nullopt;
    if (unset.kind == UnsetKind::local && without_value.front()->is_scalar()) return std::nullopt;
    return clue_at_declaration(Sign::declared_without_value, *without_value.front());
}

/// Plays one block's stores to a shared array, thread by thread.
class FillStudy {
public:
    FillStudy(const Scene& scene, const Function& kernel, const std::vector<Use>& stores)
        : scene_(scene), kernel_(kernel), stores_(stores), array_(*stores.front().variable) {}

    /// Only if every store's place, and every test over it, is known for every thread.
    std::optional<Clue> clue(const KernelLaunch& launch, const Actor& reader, const std::vector<Use>& reads) {
        constexpr std::int64_t most_elements = 1 << 16;
        constexpr std::uint64_t most_stores_played = 5000;
        const std::int64_t count = scene_.element_count_of(array_).value_or(0);
        const std::uint64_t threads = launch.block.volume();
        if (count <= 0 || count > most_elements || threads * stores_.size() > most_stores_played) return std::nullopt;
        for (const Code extent : array_.extents) extents_.push_back(scene_.value_of(extent).value_or(1));
        is_set_.resize(count);

        const Scene reading = scene_.in_thread(kernel_, scene_.source().launches_of(kernel_), launch, reader);
        std::uint64_t played = 0;
        for (const Use& store : stores_) {
            const std::vector<Counter> counters =
                counters_behind(store.subscripts, kernel_.tests_over(*store.name), scene_.source());
            has_loops_ = has_loops_ || !counters.empty();
            const auto is_known = [&](const Scene& pass) {
                return ++played <= most_stores_played && play(store, pass);
            };
            for (std::uint32_t number = 0; number < threads; ++number) {
                if (!holds_in_every_pass(reading.with_thread(thread_numbered(number, launch.block)), counters,
                                         is_known))
                    return std::nullopt;
            }
        }
        const auto gap = gap_that_matters(reading, reads);
        if (gap == is_set_.end()) return std::nullopt;
        const std::int64_t filled = std::count(is_set_.begin(), is_set_.end(), true);
        const bool is_one_each = stores_.size() == 1 && !has_loops_ && filled == static_cast<std::int64_t>(threads);
        return Clue{.sign = is_one_each ? Sign::too_few_threads_fill : Sign::stores_leave_gaps,
                    .where = stores_.front().name->place(),
                    .name = std::string(array_.name->text),
                    .code = element_name(gap - is_set_.begin()),
                    .other = element_name(std::find(gap, is_set_.end(), true) - is_set_.begin() - 1),
                    .value = filled,
                    .bound = count};
    }

private:
    /// The start of a gap that the thread reads in. Failing that, of the first that is not in a spare column, such as
    /// one against bank conflicts.
    std::vector<bool>::iterator gap_that_matters(const Scene& reading, const std::vector<Use>& reads) {
        std::optional<std::int64_t> unset;
        for (const Use& read : reads) {
            const std::vector<const Test*> tests = kernel_.tests_over(*read.name);
            const auto meets_gap = [&](const Scene& pass) {
                const std::optional<std::int64_t> element = element_of(read, pass);
                if (element && !is_set_[*element] && may_pass(tests, pass)) unset = element;
                return unset.has_value();
            };
            if (first_pass(reading, counters_behind(read.subscripts, tests, scene_.source()), meets_gap)) break;
        }
        // A loop may be meant to fill no more than the data needs.
        if (!unset && has_loops_) return is_set_.end();
        const std::int64_t row = extents_.back();
        std::int64_t columns = extents_.size() == 1 ? row : 0;
        for (std::int64_t element = 0; element < std::ssize(is_set_); ++element) {
            if (is_set_[element]) columns = std::max(columns, element % row + 1);
        }
        for (std::int64_t element = 0; !unset && element < std::ssize(is_set_); ++element) {
            if (!is_set_[element] && element % row < columns) unset = element;
        }
        if (!unset) return is_set_.end();
        while (*unset % row > 0 && !is_set_[*unset - 1]) --*unset;
        return is_set_.begin() + *unset;
    }

    /// Empty if it is not known, or lies outside.
    [[nodiscard]] std::optional<std::int64_t> element_of(const Use& use, const Scene& thread) const {
        if (use.subscripts.size() != extents_.size()) return std::nullopt;
        std::int64_t element = 0;
        for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
            const std::int64_t index = thread.value_of(use.subscripts[axis]).value_or(-1);
            if (index < 0 || index >= extents_[axis]) return std::nullopt;
            element = element * extents_[axis] + index;
        }
        return element;
    }

    /// False if what it does is not known.
    bool play(const Use& store, const Scene& thread) {
        bool is_sure = true;
        for (const Test* test : kernel_.tests_over(*store.name)) {
            if (test->is_loop()) continue;
            const std::optional<bool> truth = thread.truth_of(test->condition);
            if (truth == !test->holds) return true;
            is_sure = is_sure && truth.has_value();
        }
        const std::optional<std::int64_t> element = is_sure ? element_of(store, thread) : std::nullopt;
        if (element) is_set_[*element] = true;
        return element.has_value();
    }

    [[nodiscard]] std::string element_name(std::int64_t element) const {
        std::string subscripts;
        for (std::size_t axis = extents_.size(); axis-- > 0; element /= extents_[axis]) {
            subscripts.insert(0, "[" + std::to_string(element % extents_[axis]) + "]");
        }
        return std::string(array_.name->text) + subscripts;
    }

    const Scene& scene_;
    const Function& kernel_;
    const std::vector<Use>& stores_;
    const Variable& array_;
    std::vector<std::int64_t> extents_;
    std::vector<bool> is_set_;
    bool has_loops_ = false;
};

/// Of any thread of the scene's block.
bool could_turn_away(const Test& guard, const KernelLaunch& launch, const Scene& scene) {
    for (std::uint32_t number = launch.block.volume(); number-- > 0;) {
        if (scene.with_thread(thread_numbered(number, launch.block)).truth_of(guard.condition) != guard.holds)
            return true;
    }
    return false;
}

std::optional<Clue> clue_to_shared(const Finding& finding, const Function& function, const Scene& scene) {
    const Outline& source = scene.source();
    const Storage storage{.kind = StorageKind::shared, .name = evidence_of<UnsetValue>(finding).name};
    const std::vector<Use> uses = scene.uses_of(storage, function, function.body);
    if (uses.empty() || std::ranges::any_of(uses, is_handed_on)) return std::nullopt;
    const Variable& array = *uses.front().variable;
    const std::vector<Use> stores = stores_to(array, function, source);
    if (array.scope.empty() && stores.size() != 1) return std::nullopt;
    if (stores.empty()) return clue_at_declaration(Sign::shared_never_set, array);

    const std::vector<const Test*> tests = function.tests_over(*stores.front().name);
    const auto is_at_edge = [&](const Test* test) {
        return !test->is_loop() && source.depends_on(test->condition, "blockIdx");
    };
    const auto guard = std::ranges::find_if(tests, is_at_edge);
    const std::optional<KernelLaunch>& launch = finding.subject.launch;
    const bool is_of_launch = launch && scene.kernel_of(*launch) == &function;
    const Actor reader = finding.subject.actor.value_or(Actor{{0, 0, 0}, {0, 0, 0}});
    if (stores.size() == 1 && guard != tests.end()) {
        const bool could_skip =
            !is_of_launch || !finding.subject.actor ||
            could_turn_away(**guard, *launch, scene.in_thread(function, source.launches_of(function), *launch, reader));
        if (could_skip)
            return Clue{Sign::store_skipped, stores.front().name->place(), storage.name, text_of((*guard)->condition)};
    }
    if (!is_of_launch) return std::nullopt;
    const std::vector<Use> reads = scene.uses_on_line(storage, evidence_of<UnsetValue>(finding).where);
    return FillStudy(scene, function, stores).clue(*launch, reader, reads);
}

/// It goes to one launch, whose kernel is the one that reads it, and to no other call but cudaFree.
std::optional<Clue> clue_to_buffer(const UnsetValue& unset, const Function& kernel, const Scene& scene) {
    const Outline& source = scene.source();
    const Function* host = source.function_at(unset.made_at);
    const std::vector<const Call*> launches = source.launches_of(kernel);
    if (host == nullptr || launches.size() != 1 || !holds(host->body, *launches[0]->name)) return std::nullopt;
    for (std::size_t place = 0; place < kernel.parameters.size(); ++place) {
        const Variable* buffer = source.variable(launches[0]->arguments[place]);
        const Variable* parameter = kernel.parameters[place];
        if (buffer == nullptr || parameter == nullptr || buffer->stars != 1 || buffer->scope.empty()) continue;
        const std::string_view name = buffer->name->text;
        if (!has_any(source.line(unset.made_at), {name}) || !has_any(source.line(unset.where), {parameter->name->text}))
            continue;
        const auto is_other_use = [&](const Token& token) {
            const bool is_allocated = token.place() == unset.made_at && (&token)[-1].is("&");
            if (!token.is(name) || &token == buffer->name || is_allocated) return false;
            return &token < launches[0]->name;
        };
        if (std::ranges::any_of(host->body, is_other_use) || !stores_to(*parameter, kernel, source).empty()) continue;
        return Clue{Sign::buffer_never_filled, unset.made_at, std::string(name)};
    }
    return std::nullopt;
}

/// Of a buffer that kernels store to in just one place.
std::optional<Clue> clue_to_buffers_store(const UnsetValue& unset, const Scene& scene) {
    const Storage buffer{.kind = StorageKind::allocation, .made_at = unset.made_at};
    const Outline& source = scene.source();
    const Code read = source.line(unset.where);
    std::optional<Clue> clue;
    for (const Function* kernel : source.used_functions()) {
        for (const Use& store : scene.uses_of(buffer, *kernel, kernel->body)) {
            if (!store.is_assigned) continue;
            const auto is_same_pointer = [&](const Token& one) { return source.variable(one) == store.variable; };
            // One that comes after a read through the same pointer only puts a value back.
            const bool follows_read =
                store.name->line >= unset.where.line && std::ranges::any_of(read, is_same_pointer);
            if (clue || follows_read || store.name->place() == unset.where) return std::nullopt;
            const std::vector<const Test*> tests = kernel->tests_over(*store.name);
            const auto guard = std::ranges::find(tests, Test::Form::branch, &Test::form);
            clue = Clue{Sign::buffer_partly_filled, store.name->place(), std::string(store.name->text),
                        guard != tests.end() && (*guard)->holds ? text_of((*guard)->condition) : ""};
        }
    }
    return clue;
}

}  // namespace

std::optional<Clue> clue_to_unset_value(const Finding& finding, const Scene& scene) {
    const auto* unset = finding.evidence.find<UnsetValue>();
    const Function* function = unset == nullptr ? nullptr : scene.source().function_at(unset->where);
    if (function == nullptr) return std::nullopt;
    switch (unset->kind) {
        case UnsetKind::variable:
        case UnsetKind::nan_literal:
        case UnsetKind::local: return clue_to_variable(*unset, *function, scene.source());
        case UnsetKind::shared: return clue_to_shared(finding, *function, scene);
        case UnsetKind::scratch:
            if (auto clue = clue_to_buffer(*unset, *function, scene)) return clue;
            return clue_to_buffers_store(*unset, scene);
        default: return std::nullopt;
    }
}

}  // namespace kgrade::clues
