#include "clues/scene.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "system/text.hpp"
#include "values/array.hpp"

namespace kgrade::clues {
namespace {

/// A double holds every whole number up to this.
constexpr double largest_figure = 0x1p53;

struct Figure {
    double value = 0;
    bool is_real = false;
};

std::optional<Figure> figure_of_literal(std::string_view literal) {
    const std::string digits = replace_all(literal, "'", "");
    const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    if (!is_hexadecimal && contains_any(digits, {".", "e", "E"}))
        return Figure{std::strtod(digits.c_str(), nullptr), true};
    if (digits.starts_with("0b")) return std::nullopt;
    return Figure{static_cast<double>(std::strtoull(digits.c_str(), nullptr, 0))};
}

std::optional<Figure> combined(Figure left, const Token& operation, Figure right) {
    const bool is_real = left.is_real || right.is_real;
    if (operation.is("+")) return Figure{left.value + right.value, is_real};
    if (operation.is("-")) return Figure{left.value - right.value, is_real};
    if (operation.is("*")) return Figure{left.value * right.value, is_real};
    if (operation.is("<<")) return Figure{left.value * std::exp2(right.value)};
    if (operation.is(">>")) return Figure{std::floor(left.value / std::exp2(right.value))};
    if (right.value == 0) return std::nullopt;
    if (operation.is("%")) return Figure{std::fmod(left.value, right.value)};
    return Figure{is_real ? left.value / right.value : std::trunc(left.value / right.value), is_real};
}

bool is_real_type(Code type) { return has_any(type, {"float", "double"}); }

bool is_int(Code factor, const Outline& source) {
    const Variable* variable = source.variable(factor);
    if (variable != nullptr) return has_any(variable->type, {"int"}) && !has_any(variable->type, {"long", "unsigned"});
    const Code value = is_plain_name(factor) ? source.macro(factor.front().text) : factor;
    const std::optional<std::int64_t> literal = value.size() == 1 ? parse_integer(value.front().text) : std::nullopt;
    return literal && *literal <= std::numeric_limits<int>::max();
}

}  // namespace

class Scene::Evaluation {
public:
    explicit Evaluation(const Scene& scene) : scene_(scene), source_(scene.source()) {}

    std::optional<Figure> of(Code code) {
        if (code.empty() || --steps_left_ < 0) return std::nullopt;
        const Words logic = {"?", ",", "<", ">", "<=", ">=", "==", "!=", "&", "|", "^", "&&", "||"};
        if (find_outside_brackets(code, logic) < code.size()) return std::nullopt;
        for (const Words operators : {Words{"<<", ">>"}, Words{"+", "-"}, Words{"*", "/", "%"}}) {
            const std::vector<Code> parts = split_at(code, operators);
            if (parts.size() > 1) return of_chain(parts);
        }
        if (code.size() == 1) return of_token(code.front());
        if (code.front().is("-")) {
            const std::optional<Figure> positive = of(code.subspan(1));
            return positive ? combined({}, code.front(), *positive) : std::nullopt;
        }
        if (code.front().is("(") && code.front().length == code.size()) return of(inside(code.front()));
        if (code.front().is("(")) return as_type(inside(code.front()), of(code.subspan(code.front().length)));
        if (code[1].is("(") && code[1].length + 1 == code.size()) return of_call(code.first(1), inside(code[1]));
        return std::nullopt;
    }

private:
    std::optional<Figure> of_chain(const std::vector<Code>& parts) {
        std::optional<Figure> result;
        for (const Code part : parts) {
            // A macro with an operator of its own is no single operand.
            if (is_plain_name(part) &&
                split_at(source_.macro(part.front().text), {"+", "-", "*", "/", "<<"}).size() > 1) {
                return std::nullopt;
            }
            const std::optional<Figure> next = of(part);
            if (!next) return std::nullopt;
            result = result ? combined(*result, part.data()[-1], *next) : next;
            if (!result) return std::nullopt;
        }
        return result;
    }

    std::optional<Figure> of_token(const Token& token) {
        if (token.is_number()) return figure_of_literal(token.text);
        const auto built_in = scene_.built_in_.find(token.text);
        if (built_in != scene_.built_in_.end()) return Figure{static_cast<double>(built_in->second)};
        const Variable* variable = source_.variable(token);
        if (variable == nullptr) return of(source_.macro(token.text));
        if (contains(token.text, ".")) return of_member(*variable, token.text.back() - 'x');
        const auto given = scene_.parameters_.find(variable);
        if (given != scene_.parameters_.end()) return Figure{static_cast<double>(given->second)};
        if (!variable->is_scalar()) return std::nullopt;
        const std::optional<Figure> value = of(variable->definition());
        return has_any(variable->type, {"auto"}) ? value : as_type(variable->type, value);
    }

    std::optional<Figure> of_member(const Variable& variable, std::size_t axis) {
        Code given = variable.definition();
        if (!has_any(variable.type, {"dim3"}) || given.empty()) return std::nullopt;
        if (given.front().is("dim3")) {
            given = given.subspan(1);
        } else if (given.data()[-1].is("=") && !given.front().is("{")) {
            return std::nullopt;
        }
        if (given.empty()) return std::nullopt;
        const std::vector<Code> extents = split_at(inside(given.front()), {","});
        return axis < extents.size() ? as_type(variable.type, of(extents[axis])) : Figure{1};
    }

    std::optional<Figure> of_call(Code name, Code argument) {
        if (name.front().is("sizeof")) {
            const int bytes = has_any(argument, {"*"}) ? 0 : bytes_of_type(argument);
            return bytes == 0 ? std::nullopt : std::optional(Figure{static_cast<double>(bytes)});
        }
        const std::optional<Figure> value = of(argument);
        if (value && name.front().is_any({"ceil", "ceilf"})) return Figure{std::ceil(value->value), true};
        return as_type(name, value);
    }

    static std::optional<Figure> as_type(Code type, std::optional<Figure> figure) {
        if (!figure || (bytes_of_type(type) < 4 && !has_any(type, {"dim3"}))) return std::nullopt;
        return is_real_type(type) ? Figure{figure->value, true} : Figure{std::trunc(figure->value)};
    }

    const Scene& scene_;
    const Outline& source_;
    int steps_left_ = 400;
};

Scene::Scene(const Outline& source, const Assignment* assignment, Sizes sizes)
    : source_(&source), assignment_(assignment), sizes_(std::move(sizes)) {
    if (source.entry() == nullptr) return;
    for (const Variable* parameter : source.entry()->parameters) {
        const Argument* argument = argument_for(parameter);
        if (argument == nullptr || !sizes_.contains(argument->name)) continue;
        if (!parameter->is_changed && parameter->assigned.empty()) parameters_[parameter] = sizes_.at(argument->name);
    }
}

Scene Scene::in_thread(const Function& kernel, const std::vector<const Call*>& launches, const KernelLaunch& launch,
                       const Actor& actor) const {
    Scene scene = *this;
    const auto set = [&](const std::string& name, Dim3 value) {
        scene.built_in_.insert({{name + ".x", value.x}, {name + ".y", value.y}, {name + ".z", value.z}});
    };
    set("threadIdx", actor.thread);
    set("blockIdx", actor.block);
    set("blockDim", launch.block);
    set("gridDim", launch.grid);

    const bool is_launched_by_staff = assignment_ != nullptr && !assignment_->launcher.empty();
    for (std::size_t place = 0; place < kernel.parameters.size(); ++place) {
        const Variable* parameter = kernel.parameters[place];
        if (parameter == nullptr || parameter->is_changed || !parameter->assigned.empty()) continue;
        const auto size = sizes_.find(std::string(parameter->name->text));
        if (is_launched_by_staff && size != sizes_.end()) scene.parameters_[parameter] = size->second;
        if (launches.empty()) continue;
        const std::optional<std::int64_t> value = value_of(launches.front()->arguments[place]);
        const auto agrees = [&](const Call* other) { return value_of(other->arguments[place]) == value; };
        if (value && std::ranges::all_of(launches, agrees)) scene.parameters_[parameter] = *value;
    }
    return scene;
}

std::optional<std::int64_t> Scene::value_of(Code code) const {
    const std::optional<Figure> figure = Evaluation(*this).of(code);
    if (!figure || !(std::fabs(figure->value) <= largest_figure)) return std::nullopt;
    if (figure->value != std::trunc(figure->value)) return std::nullopt;
    return static_cast<std::int64_t>(figure->value);
}

std::optional<bool> Scene::truth_of(Code condition, int depth) const {
    const Code code = source_->resolved(condition);
    if (code.empty() || depth == 0 || has_any(code, {"?"})) return std::nullopt;
    for (const std::string_view joint : {"||", "&&"}) {
        const std::vector<Code> parts = split_at(code, {joint});
        if (parts.size() == 1) continue;
        const bool decisive = joint == "||";
        std::optional<bool> outcome = !decisive;
        for (const Code part : parts) {
            const std::optional<bool> truth = truth_of(part, depth - 1);
            if (truth == decisive) return decisive;
            if (!truth) outcome.reset();
        }
        return outcome;
    }
    const std::vector<Code> sides = split_at(code, {"<", "<=", ">", ">=", "==", "!="});
    if (sides.size() == 1 && code.front().is("!")) {
        const std::optional<bool> truth = truth_of(code.subspan(1), depth - 1);
        return truth ? std::optional(!*truth) : std::nullopt;
    }
    if (sides.size() != 2 || sides[1].empty()) return std::nullopt;
    const std::optional<std::int64_t> left = value_of(sides[0]);
    const std::optional<std::int64_t> right = value_of(sides[1]);
    if (!left || !right) return std::nullopt;
    // An unsigned operand would make a negative number wrap round.
    const auto is_signed = [&](const Token& token) { return !token.is_name() || is_int({&token, 1}, *source_); };
    if (std::min(*left, *right) < 0 && !std::ranges::all_of(code, is_signed)) return std::nullopt;
    const Token& relation = sides[1].data()[-1];
    if (*left == *right) return relation.is_any({"<=", ">=", "=="});
    return relation.is("!=") || relation.text.starts_with(*left < *right ? '<' : '>');
}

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
    const std::vector<const Variable*>& parameters = source_->entry()->parameters;
    if (!source_->entry()->name->is(assignment_->function)) return nullptr;
    const std::size_t place = std::ranges::find(parameters, variable) - parameters.begin();
    const bool is_given = place < parameters.size() && parameters.size() == assignment_->arguments.size();
    return is_given ? &assignment_->arguments[place] : nullptr;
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
    if (!function.is_kernel || !variable.is_parameter || variable.stars != 1) return false;
    if (variable.is_changed || !variable.assigned.empty()) return false;
    if (source_->launches_of(function).empty()) return variable.name->is(storage.name);
    return !launches_for(variable, function, storage).empty();
}

std::vector<const Call*> Scene::launches_for(const Variable& variable, const Function& kernel,
                                             const Storage& storage) const {
    std::vector<const Call*> launches = source_->launches_of(kernel);
    const std::size_t place = std::ranges::find(kernel.parameters, &variable) - kernel.parameters.begin();
    if (place == kernel.parameters.size()) return launches;
    std::erase_if(launches, [&](const Call* launch) {
        const Variable* passed = source_->variable(launch->arguments[place]);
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
    Code code = source_->line(where);
    if (function == nullptr || code.empty()) return {};
    for (const Code statement : function->statements) {
        if (holds(statement, code.front())) code = {statement.data(), code.data() + code.size()};
        if (holds(statement, code.back())) code = {code.data(), statement.data() + statement.size()};
    }
    return uses_of(storage, *function, code);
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
