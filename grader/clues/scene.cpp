#include "clues/scene.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "clues/evaluation.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

/// A double holds every whole number up to this.
constexpr double largest_figure = 0x1p53;

}  // namespace

Scene::Scene(const Outline& source, const Assignment* assignment, Sizes sizes)
    : source_(&source), assignment_(assignment), sizes_(std::move(sizes)) {
    if (source.entry() == nullptr) return;
    for (const Variable* parameter : source.entry()->parameters) {
        const Argument* argument = argument_for(parameter);
        if (argument == nullptr || !sizes_.contains(argument->name)) continue;
        if (!parameter->is_changed && parameter->assigned.empty()) values_[parameter] = sizes_.at(argument->name);
    }
}

Scene Scene::in_thread(const Function& kernel, const std::vector<const Call*>& launches, const KernelLaunch& launch,
                       const Actor& actor) const {
    Scene scene = *this;
    scene.set_axes("threadIdx", actor.thread);
    scene.set_axes("blockIdx", actor.block);
    scene.set_axes("blockDim", launch.block);
    scene.set_axes("gridDim", launch.grid);

    const bool is_launched_by_staff = assignment_ != nullptr && !assignment_->launcher.empty();
    for (std::size_t place = 0; place < kernel.parameters.size(); ++place) {
        const Variable* parameter = kernel.parameters[place];
        if (parameter == nullptr || parameter->is_changed || !parameter->assigned.empty()) continue;
        const auto size = sizes_.find(std::string(parameter->name->text));
        if (is_launched_by_staff && size != sizes_.end()) scene.values_[parameter] = size->second;
        if (launches.empty()) continue;
        const std::optional<std::int64_t> value = value_of(launches.front()->arguments[place]);
        const auto agrees = [&](const Call* other) { return value_of(other->arguments[place]) == value; };
        if (value && std::ranges::all_of(launches, agrees)) scene.values_[parameter] = *value;
    }
    return scene;
}

Scene Scene::with_thread(Dim3 thread) const {
    Scene scene = *this;
    scene.set_axes("threadIdx", thread);
    return scene;
}

Scene Scene::with_block(Dim3 block) const {
    Scene scene = *this;
    scene.set_axes("blockIdx", block);
    return scene;
}

void Scene::set_axes(const std::string& name, Dim3 value) {
    built_in_[name + ".x"] = value.x;
    built_in_[name + ".y"] = value.y;
    built_in_[name + ".z"] = value.z;
}

Scene Scene::in_call(const Function& function, const Call& call) const {
    Scene scene = *this;
    for (std::size_t place = 0; place < function.parameters.size(); ++place) {
        const Variable* parameter = function.parameters[place];
        if (parameter == nullptr || !parameter->changes.empty()) continue;
        if (const std::optional<std::int64_t> value = value_of(call.arguments[place])) scene.set(parameter, *value);
    }
    return scene;
}

std::optional<std::int64_t> Scene::value_set_for(const Variable* variable) const {
    const auto found = values_.find(variable);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::int64_t> Scene::built_in(std::string_view name) const {
    if (name == "warpSize") return lanes_of_warp;
    const auto found = built_in_.find(name);
    return found == built_in_.end() ? std::nullopt : std::optional(found->second);
}

const Function* Scene::kernel_of(const KernelLaunch& launch) const {
    return source_->function_named(launch.kernel.substr(0, launch.kernel.find('<')));
}

std::optional<std::int64_t> Scene::value_of(Code code) const {
    const std::optional<Figure> figure = Evaluation(*this).of(code);
    if (!figure || !(std::fabs(figure->value) <= largest_figure)) return std::nullopt;
    if (figure->value != std::trunc(figure->value)) return std::nullopt;
    return static_cast<std::int64_t>(figure->value);
}

std::optional<bool> Scene::truth_of(Code condition) const { return Evaluation(*this).truth_of(condition); }

std::optional<Clue> Scene::overflow_behind(Code code) const {
    std::vector<Code> pending = source_->sources_of(code);
    while (!pending.empty()) {
        const Code expression = pending.back();
        pending.pop_back();
        for (std::size_t at = 0; at < expression.size(); at += expression[at].length) {
            if (expression[at].length > 1) pending.push_back(inside(expression[at]));
        }
        for (const Code term : split_at(expression, {"+", "-", ","})) {
            Code ints;
            for (const Code factor : split_at(term, {"*"})) {
                if (!is_int(factor, *source_)) break;
                ints = {term.data(), factor.data() + factor.size()};
            }
            const std::int64_t value = value_of(ints).value_or(0);
            if (ints.size() == 1 || value <= std::numeric_limits<int>::max()) continue;
            return Clue{
                .sign = Sign::int_overflow, .where = ints.front().place(), .code = text_of(ints), .value = value};
        }
    }
    return std::nullopt;
}

const Argument* Scene::argument_for(const Variable* variable) const {
    if (assignment_ == nullptr || source_->entry() == nullptr || variable == nullptr) return nullptr;
    const Function& entry = *source_->entry();
    if (!entry.name->is(assignment_->function)) return nullptr;
    const std::optional<std::size_t> place = entry.place_of(variable);
    if (!place || entry.parameters.size() != assignment_->arguments.size()) return nullptr;
    return &assignment_->arguments[*place];
}

const Argument* Scene::argument_behind(const Variable& parameter, const Function& kernel) const {
    const std::optional<std::size_t> place = kernel.place_of(&parameter);
    const std::vector<const Call*> launches = source_->launches_of(kernel);
    if (!place || launches.empty()) return nullptr;
    const auto given_by = [&](const Call* launch) {
        return argument_for(source_->variable(launch->arguments[*place]));
    };
    const auto agrees = [&](const Call* launch) { return given_by(launch) == given_by(launches.front()); };
    return std::ranges::all_of(launches, agrees) ? given_by(launches.front()) : nullptr;
}

std::optional<std::int64_t> Scene::element_count_of(const Variable& array) const {
    if (const Argument* argument = argument_for(&array)) {
        if (!argument->is_array() || sizes_.empty()) return std::nullopt;
        return element_count(argument->shape_at(sizes_));
    }
    if (array.extents.empty()) return std::nullopt;
    std::int64_t count = 1;
    for (const Code extent : array.extents) {
        const std::optional<std::int64_t> value = value_of(extent);
        if (!value || __builtin_mul_overflow(count, *value, &count)) return std::nullopt;
    }
    return count;
}

bool Scene::stands_for(const Variable& variable, const Function& function, const Storage& storage) const {
    const bool is_buffer = storage.kind == StorageKind::argument || storage.kind == StorageKind::allocation;
    if (!is_buffer) return variable.name->is(storage.name) && variable.stars == 0 && !variable.is_parameter;
    if (!function.is_kernel || std::ranges::count(function.parameters, &variable) == 0 || variable.stars != 1)
        return false;
    if (variable.is_changed || !variable.assigned.empty()) return false;
    if (source_->launches_of(function).empty()) return variable.name->is(storage.name);
    return !launches_for(variable, function, storage).empty();
}

std::vector<const Call*> Scene::launches_for(const Variable& variable, const Function& kernel,
                                             const Storage& storage) const {
    std::vector<const Call*> launches = source_->launches_of(kernel);
    const std::optional<std::size_t> place = kernel.place_of(&variable);
    if (!place) return launches;
    std::erase_if(launches, [&](const Call* launch) {
        const Variable* passed = source_->variable(launch->arguments[*place]);
        if (passed == nullptr || passed->is_changed) return true;
        const Argument* argument = argument_for(passed);
        if (argument != nullptr) return argument->name != storage.name;
        // A buffer that holds a copy of a host array goes by that array's name.
        return !passed->name->is(storage.name) && !has_any(source_->line(storage.made_at), {passed->name->text});
    });
    return launches;
}

std::vector<Use> Scene::uses_of(const Storage& storage, const Function& function, Code code) const {
    std::vector<Use> uses;
    for (const Token& token : code) {
        const Variable* variable = holds(function.body, token) ? source_->variable(token) : nullptr;
        if (variable == nullptr || variable->name == &token || !stands_for(*variable, function, storage)) continue;
        uses.push_back(use_at(token, function, *source_));
    }
    return uses;
}

std::vector<Use> Scene::uses_on_line(const Storage& storage, const SourceLine& where) const {
    const Function* function = source_->function_at(where);
    return function == nullptr ? std::vector<Use>{} : uses_of(storage, *function, source_->statements_at(where));
}

Dim3 thread_numbered(std::uint32_t number, Dim3 block) {
    return {number % block.x, number / block.x % block.y, number / block.x / block.y};
}

Use use_at(const Token& name, const Function& function, const Outline& source) {
    Use use{.name = &name, .variable = source.variable(name)};
    const auto ends_before = [&](Code one) { return &one.back() < &name; };
    const auto statement = std::partition_point(function.statements.begin(), function.statements.end(), ends_before);
    if (statement != function.statements.end() && holds(*statement, name)) use.statement = *statement;
    // The body has a brace on either side.
    const Token* before = &name - 1;
    const Token* after = &name + 1;
    for (; after->is("["); after += after->length) use.subscripts.push_back(inside(*after));
    while (after->is(".") && after[1].is_name()) after += 2;
    if (before->is("*") && use.subscripts.empty()) --before;
    if (before->is("(") && after->is(")") && !before[-1].is_name()) {
        --before;
        ++after;
    }
    use.is_assigned = after->is("=");
    use.is_updated = after->is_any({"+=", "-=", "*=", "|=", "&=", "^=", "++", "--"}) || before->is_any({"++", "--"});
    return use;
}

}  // namespace kgrade::clues
