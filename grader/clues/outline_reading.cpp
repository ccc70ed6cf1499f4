// How an `Outline` is made from the text.
#include <algorithm>
#include <set>
#include <utility>

#include "clues/outline.hpp"
#include "compile/live_code.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

// These keep the work small in a source that is made to slow it.
constexpr std::size_t most_bytes_studied = 100'000;
constexpr int deepest_statement = 60;

bool is_attribute(const Token& token) {
    return token.is_any({"__align__", "alignas", "__launch_bounds__", "__attribute__"});
}

/// The place of the first of `marks` that is in no brackets, and belongs to no attribute.
std::size_t end_of_declared_name(Code code, Words marks) {
    std::size_t at = 0;
    while (at < code.size() && (!code[at].is_any(marks) || (at > 0 && is_attribute(code[at - 1])))) {
        at += code[at].length;
    }
    return std::min(at, code.size());
}

bool could_be_type(Code code) {
    if (code.empty() || !code.front().is_name()) return false;
    if (code.front().is_any({"return", "delete", "goto", "using", "typedef", "case", "throw"})) return false;
    for (std::size_t at = 0; at < code.size(); at += code[at].length) {
        const Token& token = code[at];
        if (!token.is_name() && !token.is_number() && !token.is_any({"*", "&", "::", "<", ">", "("})) return false;
    }
    return !code.back().is("::");
}

/// `name` is its place in `declarator`.
Variable declared_by(Code declarator, std::size_t name) {
    Variable variable{.name = &declarator[name]};
    const Code before = declarator.first(name);
    variable.stars = static_cast<int>(std::ranges::count(before, "*", &Token::text));
    variable.is_changed = has_any(before, {"&"});
    Code rest = declarator.subspan(name + 1);
    for (; !rest.empty() && rest.front().is("["); rest = rest.subspan(rest.front().length)) {
        variable.extents.push_back(inside(rest.front()));
    }
    variable.has_initialiser = !rest.empty();
    if (!rest.empty()) variable.initial = rest.front().is("=") ? rest.subspan(1) : rest;
    return variable;
}

/// Whether the last thing that it does is to leave the function, or this pass of a loop.
bool ends_in_exit(Code statement) {
    if (!statement.empty() && statement.front().is("{")) statement = inside(statement.front());
    if (statement.empty() || !statement.back().is(";")) return false;
    const std::vector<Code> parts = split_at(statement.first(statement.size() - 1), {";"});
    return !parts.empty() && !parts.back().empty() && parts.back().front().is_any({"return", "continue", "break"});
}

}  // namespace

Outline::Outline(const Submission& submission, std::string_view entry) {
    std::size_t bytes = 0;
    const auto fits = [&](const std::string& text) {
        if (bytes + text.size() > most_bytes_studied) return false;
        bytes += text.size();
        return true;
    };
    const bool has_main_file = !submission.text.empty() && fits(submission.text);
    // Headers come first, for their macros. Of the course's own, no function is the student's to mend.
    for (const auto& [path, text] : submission.headers) {
        const std::size_t known = functions_.size();
        if (fits(text)) read_file(path, text);
        if (submission.supplied.contains(path)) functions_.resize(known);
    }
    if (has_main_file) read_file(submission.name, submission.text);
    for (const Function& function : functions_) note_changes(function);
    entry_ = function_named(entry);
    find_used_functions();
    for (const Function* function : used_) {
        for (const Call& call : function->calls) note_arguments(call);
    }
}

void Outline::read_file(const std::string& name, const std::string& text) {
    File& file = files_.emplace_back(File{.name = name, .text = live_code(text)});
    int number = 0;
    for (const std::string_view line : split(file.text, '\n')) {
        const Directive directive = Directive::in(line);
        ++number;
        if (directive.name == "define") read_macro(directive.rest, file.name, number);
        if (directive.name == "include") included_.push_back(trim(directive.rest));
        if (directive.name.empty()) add_tokens(file.tokens, line, file.name, number);
    }
    if (!pair_brackets(file.tokens)) return;
    file.tokens = macros_with_arguments_.pasted_into(std::move(file.tokens), macros_);
    read_top_level(file.tokens);
}

void Outline::read_macro(std::string_view definition, const std::string& file, int line) {
    const std::string_view name = leading_word(definition);
    const auto [entry, is_new] = macros_.try_emplace(name);
    std::vector<Token>& tokens = entry->second;
    definition.remove_prefix(name.size());
    add_tokens(tokens, definition, file, line);
    if (!is_new || !pair_brackets(tokens)) tokens.clear();
    if (definition.starts_with('(')) macros_with_arguments_.define(name, std::exchange(tokens, {}));
}

void Outline::read_top_level(Code code) {
    while (!code.empty()) {
        const std::size_t end = find_outside_brackets(code, {";", "{"});
        if (end == code.size()) return;
        const Code head = code.first(end);
        const bool is_declaration = code[end].is(";") || find_outside_brackets(head, {"="}) < head.size();
        const bool has_parameters = end_of_declared_name(head, {"(", "="}) < find_outside_brackets(head, {"="});
        if (is_declaration && !has_parameters) {
            read_declaration(code.first(find_outside_brackets(code, {";"})), {});
        } else if (!is_declaration && has_parameters) {
            read_function(head, inside(code[end]));
        } else if (!is_declaration && has_any(head, {"namespace", "extern"})) {
            read_top_level(inside(code[end]));
        }
        code = code.subspan(end + code[end].length);
    }
}

void Outline::read_function(Code head, Code body) {
    const std::size_t opening = end_of_declared_name(head, {"("});
    if (opening == 0 || opening == head.size()) return;
    Function& function = functions_.emplace_back();
    function = {.name = &head[opening - 1], .is_kernel = has_any(head, {"__global__"}), .body = body};
    for (const Code parameter : split_at(inside(head[opening]), {","})) {
        const std::size_t known = variables_.size();
        read_declaration(parameter, {&head[opening], body.data() + body.size()});
        const bool is_named = variables_.size() > known;
        function.parameters.push_back(is_named ? &variables_.back() : nullptr);
        if (!is_named) continue;
        Variable& variable = variables_.back();
        variable.is_parameter = true;
        if (variable.extents.size() != 1) continue;
        variable.extents.clear();
        ++variable.stars;
    }
    for (Code rest = body; !rest.empty();) rest = rest.subspan(read_statement(function, rest, 0));
    read_calls(function);
}

std::size_t Outline::read_statement(Function& function, Code code, int depth) {
    if (code.empty() || depth > deepest_statement) return code.size();
    const Token& first = code.front();
    if (first.is("{")) {
        for (Code rest = inside(first); !rest.empty();) rest = rest.subspan(read_statement(function, rest, depth + 1));
        return first.length;
    }
    if (first.is_any({"do", "else"})) return 1 + read_statement(function, code.subspan(1), depth + 1);
    const bool has_condition = code.size() > 1 && code[1].is("(");
    if (has_condition && first.is("if")) return read_branch(function, code, depth);
    if (has_condition && first.is_any({"for", "while"})) return read_loop(function, code, depth);
    if (has_condition && first.is("switch")) return 1 + code[1].length;

    const Code statement = code.first(find_outside_brackets(code, {";"}));
    if (!statement.empty()) function.statements.push_back(statement);
    read_declaration(statement, code);
    read_choices(function, statement);
    return std::min(statement.size() + 1, code.size());
}

std::size_t Outline::read_branch(Function& function, Code code, int depth) {
    const Code condition = inside(code[1]);
    const std::size_t start = 1 + code[1].length;
    std::size_t end = start + read_statement(function, code.subspan(start), depth + 1);
    // It governs its own later parts too, as in `i < n && a[i] > 0`.
    function.tests.push_back({Test::Form::branch, condition, code.subspan(1, end - 1), true});
    if (ends_in_exit(code.subspan(start, end - start))) {
        function.tests.push_back({Test::Form::early_exit, condition, code.subspan(end), false});
    }
    if (end == code.size() || !code[end].is("else")) return end;
    const std::size_t length = read_statement(function, code.subspan(end), depth + 1);
    function.tests.push_back({Test::Form::branch, condition, code.subspan(end, length), false});
    return end + length;
}

std::size_t Outline::read_loop(Function& function, Code code, int depth) {
    const std::size_t start = 1 + code[1].length;
    const std::size_t end = start + read_statement(function, code.subspan(start), depth + 1);
    const Code loop = code.subspan(1, end - 1);
    const std::vector<Code> parts = split_at(inside(code[1]), {";"});
    if (parts.size() > 1) read_declaration(parts.front(), loop);
    function.tests.push_back({Test::Form::loop, parts.size() > 1 ? parts[1] : inside(code[1]), loop, true});
    return end;
}

void Outline::read_choices(Function& function, Code code) const {
    std::size_t start = 0;
    for (std::size_t at = 0; at < code.size(); at += code[at].length) {
        if (code[at].length > 1) read_choices(function, inside(code[at]));
        if (code[at].is("?")) {
            const Code condition = code.subspan(start, at - start);
            const Code rest = code.subspan(at + 1);
            spend(rest.size());
            const std::size_t colon = find_outside_brackets(rest, {":"});
            const Code otherwise = rest.subspan(colon);
            function.tests.push_back({Test::Form::choice, condition, rest.first(colon), true});
            function.tests.push_back(
                {Test::Form::choice, condition, otherwise.first(find_outside_brackets(otherwise, {","})), false});
        }
        if (code[at].is_any({"=", "+=", "-=", "*=", ",", "?", ":", "return"})) start = at + 1;
    }
}

void Outline::read_calls(Function& function) const {
    const Code body = function.body;
    for (std::size_t at = 0; at + 1 < body.size(); ++at) {
        if (!body[at].is_name()) continue;
        Call call{.name = &body[at]};
        Code rest = body.subspan(at + 1);
        if (rest.front().is("<")) {
            constexpr std::size_t longest_template_arguments = 16;
            const Code near = rest.first(std::min(rest.size(), longest_template_arguments));
            const std::size_t closing = find_outside_brackets(near, {">", ";", ")"});
            if (closing + 1 < near.size() && near[closing + 1].is("<<<")) rest = rest.subspan(closing + 1);
        }
        if (rest.front().is("<<<")) {
            const std::size_t end = find_outside_brackets(rest, {">>>", ";"});
            spend(end);
            call.configuration = split_at(rest.subspan(1, end - 1), {","});
            rest = rest.subspan(std::min(end + 1, rest.size()));
        }
        if (rest.empty() || !rest.front().is("(")) continue;
        call.closing = &rest.front() + rest.front().length - 1;
        call.arguments = split_at(inside(rest.front()), {","});
        function.calls.push_back(std::move(call));
    }
}

void Outline::read_declaration(Code statement, Code scope) {
    spend(statement.size());
    Code type;
    for (const Code declarator : split_at(statement, {","})) {
        const std::size_t end = end_of_declared_name(declarator, {"=", "[", "(", "{"});
        if (end == 0 || !declarator[end - 1].is_name()) return;
        if (type.empty()) {
            const Code before = declarator.first(end - 1);
            if (!could_be_type(before)) return;
            type = before.first(find_outside_brackets(before, {"*", "&"}));
        }
        Variable& variable = variables_.emplace_back(declared_by(declarator, end - 1));
        variable.type = type;
        variable.scope = scope;
        by_name_.emplace(variable.name->text, &variable);
    }
}

Variable& Outline::to_change(const Variable& variable) {
    const auto is_it = [&](const auto& entry) { return entry.second == &variable; };
    return *std::find_if(by_name_.lower_bound(variable.name->text), by_name_.end(), is_it)->second;
}

void Outline::note_arguments(const Call& call) {
    const Function* called = function_named(call.name->text);
    if (called == nullptr || called == entry_ || called->is_kernel) return;
    if (called->parameters.size() != call.arguments.size()) return;
    for (std::size_t place = 0; place < call.arguments.size(); ++place) {
        const Variable* parameter = called->parameters[place];
        if (parameter == nullptr) continue;
        to_change(*parameter).passed.push_back(call.arguments[place]);
        const Variable* lent = variable(call.arguments[place]);
        if (lent == nullptr || !parameter->name[-1].is("&") || has_any(parameter->type, {"const"})) continue;
        to_change(*lent).is_changed = true;
        to_change(*lent).changes.push_back(call.arguments[place].data());
    }
}

void Outline::note_changes(const Function& function) {
    const Code body = function.body;
    for (std::size_t at = 0; at < body.size(); ++at) {
        const Variable* known = variable(body[at]);
        if (known == nullptr || known->name == &body[at]) continue;
        Variable& changed = to_change(*known);
        // The body has a brace on either side.
        const Token& before = (&body[at])[-1];
        const Token& after = (&body[at])[1];
        if (after.is("[") || (before.is("*") && changed.stars > 0)) continue;
        const bool is_compound = after.is_any({"+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="});
        if (after.is("=") || is_compound) {
            const Code rest = body.subspan(at + 2);
            changed.assigned.push_back(rest.first(find_outside_brackets(rest, {";", ",", ")"})));
            spend(changed.assigned.back().size());
        }
        const bool is_counted = after.is_any({"++", "--"}) || before.is_any({"++", "--"});
        const bool sets_member = after.is("=") && contains(body[at].text, ".");
        const bool is_lent = (before.is("&") && changed.stars == 0 && !(&before)[-1].is_name()) || before.is(">>");
        if (is_compound || is_counted || sets_member || is_lent) changed.is_changed = true;
        if (is_compound || is_counted || is_lent || after.is("=")) changed.changes.push_back(&body[at]);
    }
}

void Outline::find_used_functions() {
    std::set<std::string_view> names;
    std::set<const Function*> reached;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        spend(functions_.size());
        for (const Function& function : functions_) {
            const bool is_start = entry_ == nullptr ? !function.name->is("main") : &function == entry_;
            if (!(is_start || names.contains(function.name->text)) || !reached.insert(&function).second) continue;
            for (const Token& token : function.body) names.insert(token.text);
            has_grown = true;
        }
    }
    for (const Function& function : functions_) {
        if (reached.contains(&function)) used_.push_back(&function);
    }
}

}  // namespace kgrade::clues
