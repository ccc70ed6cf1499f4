#include "clues/outline.hpp"

#include <algorithm>
#include <set>

#include "system/text.hpp"

namespace kgrade::clues {
namespace {

// These keep the work small in a source that is made to slow it.
constexpr std::size_t most_steps = 1'000'000;
constexpr int longest_chain_of_names = 8;

std::string_view without_member(std::string_view name) { return name.substr(0, name.find('.')); }

}  // namespace

int bytes_of_type(Code type) {
    if (has_any(type, {"<"})) return 0;
    if (has_any(type, {"char", "bool", "uint8_t", "int8_t"})) return 1;
    if (has_any(type, {"short", "half", "__half", "__nv_bfloat16", "int16_t", "uint16_t"})) return 2;
    if (has_any(type, {"double", "long", "size_t", "int64_t", "uint64_t"})) return 8;
    return has_any(type, {"float", "int", "unsigned", "int32_t", "uint32_t"}) ? 4 : 0;
}

int Variable::element_bytes() const { return stars + (extents.empty() ? 0 : 1) > 1 ? 0 : bytes_of_type(type); }

Code Variable::definition() const {
    if (is_changed || !extents.empty() || is_shared()) return {};
    // The host can set these through their names alone.
    const bool is_symbol = has_any(type, {"__constant__", "__device__"}) && !has_any(type, {"const", "constexpr"});
    if (is_symbol) return {};
    if (is_parameter) return passed.size() == 1 && assigned.empty() ? passed.front() : Code{};
    if (assigned.empty()) return initial;
    return assigned.size() == 1 && !has_initialiser ? assigned.front() : Code{};
}

std::optional<std::size_t> Function::place_of(const Variable* variable) const {
    const auto found = std::ranges::find(parameters, variable);
    if (found == parameters.end()) return std::nullopt;
    return static_cast<std::size_t>(found - parameters.begin());
}

std::vector<const Test*> Function::tests_over(const Token& token) const {
    std::vector<const Test*> over;
    for (const Test& test : tests) {
        if (holds(test.governed, token)) over.push_back(&test);
    }
    return over;
}

void Outline::spend(std::size_t steps) const {
    steps_ += steps;
    if (steps_ > most_steps) throw TooIntricate{};
}

Code Outline::file(const std::string& name) const {
    const auto found = std::ranges::find(files_, name, &File::name);
    return found == files_.end() ? Code{} : Code{found->tokens};
}

Code Outline::line(const SourceLine& where) const {
    const Code all = file(where.file);
    const auto start = std::partition_point(all.begin(), all.end(), [&](auto& one) { return one.line < where.line; });
    return {start, std::partition_point(start, all.end(), [&](auto& one) { return one.line == where.line; })};
}

Code Outline::statements_at(const SourceLine& where) const {
    const Function* function = function_at(where);
    Code code = line(where);
    if (function == nullptr || code.empty()) return {};
    for (const Code statement : function->statements) {
        if (holds(statement, code.front())) code = {statement.data(), code.data() + code.size()};
        if (holds(statement, code.back())) code = {code.data(), statement.data() + statement.size()};
    }
    return code;
}

const Function* Outline::function_named(std::string_view name) const {
    spend(functions_.size());
    const auto has_name = [&](const Function& function) { return function.name->is(name); };
    if (std::ranges::count_if(functions_, has_name) != 1) return nullptr;
    return &*std::ranges::find_if(functions_, has_name);
}

const Function* Outline::function_at(const SourceLine& where) const {
    spend(functions_.size());
    for (const Function& function : functions_) {
        if (function.body.empty() || *function.name->file != where.file) continue;
        const Token& closing = *(function.body.data() + function.body.size());
        if (function.name->line <= where.line && where.line <= closing.line) return &function;
    }
    return nullptr;
}

std::vector<const Call*> Outline::launches_of(const Function& kernel) const {
    std::vector<const Call*> launches;
    for (const Function* function : used_) {
        spend(1 + function->calls.size());
        for (const Call& call : function->calls) {
            const bool fits = call.name->is(kernel.name->text) && call.arguments.size() == kernel.parameters.size();
            if (fits && !call.configuration.empty()) launches.push_back(&call);
        }
    }
    return launches;
}

const Variable* Outline::variable(const Token& use) const {
    const Variable* innermost = nullptr;
    const auto [first, last] = by_name_.equal_range(without_member(use.text));
    spend(1);
    for (auto entry = first; entry != last; ++entry) {
        spend(1);
        const Variable& one = *entry->second;
        if (!one.scope.empty() && !holds(one.scope, use)) continue;
        const bool is_nearer = innermost == nullptr || innermost->scope.empty() ||
                               (!one.scope.empty() && one.scope.data() > innermost->scope.data());
        if (is_nearer) innermost = &one;
    }
    return innermost;
}

const Variable* Outline::variable(Code code) const { return is_plain_name(code) ? variable(code.front()) : nullptr; }

Code Outline::macro(std::string_view name) const {
    const auto found = macros_.find(name);
    if (found == macros_.end()) return {};
    spend(found->second.size());
    return found->second;
}

bool Outline::includes(std::string_view header) const {
    return std::ranges::any_of(
        included_, [&](std::string_view one) { return one.size() > 2 && one.substr(1, one.size() - 2) == header; });
}

bool Outline::has_alias(std::string_view name) const {
    const auto declares_it = [&](const Token& one, const Token& next) { return one.is("namespace") && next.is(name); };
    return std::ranges::any_of(files_, [&](const File& one) {
        return std::ranges::adjacent_find(one.tokens, declares_it) != one.tokens.end();
    });
}

Code Outline::resolved(Code code) const {
    code = bare(code);
    for (int step = 0; step < longest_chain_of_names && is_plain_name(code); ++step) {
        const Variable* named = contains(code.front().text, ".") ? nullptr : variable(code);
        const Code definition = named != nullptr ? named->definition() : macro(code.front().text);
        if (definition.empty()) break;
        spend(definition.size());
        code = bare(definition);
    }
    return code;
}

std::vector<Code> Outline::extents_of(Code size) const {
    const Variable* named = variable(size);
    const bool is_dim3 = named != nullptr && has_any(named->type, {"dim3"});
    Code given = is_dim3 ? named->definition() : size;
    if (given.empty()) return {};
    if (given.front().is("dim3")) {
        given = given.subspan(1);
    } else if (!is_dim3 || (given.data()[-1].is("=") && !given.front().is("{"))) {
        const Variable* other = variable(given);
        const bool is_number = other == nullptr || bytes_of_type(other->type) != 0;
        return is_number && !has_any(resolved(given), {",", "dim3"}) ? std::vector{given} : std::vector<Code>{};
    }
    return given.empty() ? std::vector<Code>{} : split_at(inside(given.front()), {","});
}

std::vector<Code> Outline::sources_of(Code code) const {
    std::vector<Code> sources{code};
    std::set<const Token*> seen;
    const auto add = [&](Code found) {
        if (!found.empty() && seen.insert(found.data()).second) sources.push_back(found);
    };
    for (std::size_t next = 0; next < sources.size(); ++next) {
        const Code source = sources[next];
        for (const Token& token : source) {
            add(macro(token.text));
            const bool is_called = token.is_name() && &token != &source.back() && (&token)[1].is("(");
            if (const Function* called = is_called ? function_named(token.text) : nullptr) {
                spend(called->statements.size());
                for (const Code statement : called->statements) {
                    if (statement.front().is("return")) add(statement.subspan(1));
                }
            }
            const Variable* named = variable(token);
            if (named == nullptr) continue;
            spend(named->assigned.size() + named->passed.size());
            for (const Code value : named->passed) add(value);
            add(named->initial);
            for (const Code value : named->assigned) add(value);
        }
    }
    return sources;
}

bool Outline::depends_on(Code code, std::string_view start) const {
    const auto starts_so = [&](const Token& token) { return token.text.starts_with(start); };
    return std::ranges::any_of(sources_of(code), [&](Code source) { return std::ranges::any_of(source, starts_so); });
}

}  // namespace kgrade::clues
