// Which declaration or store leaves a value unset.
#include <algorithm>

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

std::optional<Clue> clue_to_variable(const UnsetValue& unset, const Function& function, const Outline& source) {
    std::vector<const Variable*> without_value;
    for (const Code part : source.sources_of(source.line(unset.where))) {
        for (const Token& token : part) {
            const Variable* variable = source.variable(token);
            if (variable == nullptr || variable->scope.empty() || variable->is_parameter) continue;
            if (is_used_as_shared(*variable, function, source))
                return clue_at_declaration(Sign::lacks_shared, *variable);
            if (variable->has_initialiser || variable->is_shared() || !variable->is_scalar()) continue;
            const auto could_be_skipped = [&](const Use& store) {
                return function.tests_over(*store.name).size() > function.tests_over(*variable->name).size();
            };
            if (!std::ranges::all_of(stores_to(*variable, function, source), could_be_skipped)) continue;
            if (std::ranges::count(without_value, variable) == 0) without_value.push_back(variable);
        }
    }
    if (without_value.size() != 1 || unset.kind == UnsetKind::local) return std::nullopt;
    return clue_at_declaration(Sign::declared_without_value, *without_value.front());
}

std::optional<Clue> clue_to_shared(const Finding& finding, const Function& function, const Scene& scene) {
    const Outline& source = scene.source();
    const Storage storage{.kind = StorageKind::shared, .name = evidence_of<UnsetValue>(finding).name};
    const std::vector<Use> uses = scene.uses_of(storage, function, function.body);
    // Through a pointer, it may be written anywhere.
    const auto is_handed_on = [](const Use& use) {
        const bool is_atomics = use.name[-1].is("&") && use.name[-3].text.starts_with("atomic");
        return !is_atomics && (use.name[-1].is("&") || use.subscripts.size() < use.variable->extents.size());
    };
    if (uses.empty() || std::ranges::any_of(uses, is_handed_on)) return std::nullopt;
    const Variable& array = *uses.front().variable;
    const std::vector<Use> stores = stores_to(array, function, source);
    if (stores.empty() && !array.scope.empty()) return clue_at_declaration(Sign::shared_never_set, array);
    if (stores.size() != 1) return std::nullopt;

    const Use& store = stores.front();
    const std::vector<const Test*> tests = function.tests_over(*store.name);
    const auto is_loop = [](const Test* test) { return test->form == Test::Form::loop; };
    const std::optional<std::int64_t> count = scene.element_count_of(array);
    const std::optional<KernelLaunch>& launch = finding.subject.launch;
    const bool is_one_each = store.subscripts.size() == 1 &&
                             has_any(source.resolved(store.subscripts[0]), {"threadIdx.x"}) &&
                             is_plain_name(source.resolved(store.subscripts[0]));
    const auto is_at_edge = [&](const Test* test) {
        return !is_loop(test) && source.depends_on(test->condition, "blockIdx");
    };
    const auto guard = std::ranges::find_if(tests, is_at_edge);
    if (guard != tests.end()) {
        return Clue{Sign::store_skipped, store.name->place(), storage.name, text_of((*guard)->condition)};
    }
    if (!is_one_each || !count || !launch || launch->block.x >= *count) return std::nullopt;
    return Clue{.sign = Sign::too_few_threads_fill,
                .where = store.name->place(),
                .name = storage.name,
                .value = launch->block.x,
                .bound = *count};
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
        case UnsetKind::scratch: return clue_to_buffer(*unset, *function, scene);
        default: return std::nullopt;
    }
}

}  // namespace kgrade::clues
