#include "compile/functions.hpp"

#include <algorithm>

#include "compile/live_code.hpp"
#include "compile/source_text.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr const char* blank_letters = " \t\n";
/// Keeps the search linear in a source that is made to slow it.
constexpr std::size_t longest_head = 2048;
constexpr std::size_t most_places = 1000;

/// Line for line, with each directive as an empty statement.
std::string statements_of(std::string_view text) {
    const std::string code = live_code(compilable_source(text));
    std::string statements;
    for (const std::string_view line : split(code, '\n')) {
        statements.append(Directive::in(line).name.empty() ? line : ";").append("\n");
    }
    return statements;
}

std::vector<std::size_t> places_of_word(std::string_view text, std::string_view word) {
    std::vector<std::size_t> places;
    for (std::size_t at = text.find(word); at != nowhere && places.size() < most_places; at = text.find(word, at + 1)) {
        const bool starts_word = at == 0 || !is_identifier_letter(text[at - 1]);
        if (starts_word && leading_word(text.substr(at, word.size() + 1)) == word) places.push_back(at);
    }
    return places;
}

std::size_t closing_bracket(std::string_view text, std::size_t opening) {
    int depth = 0;
    for (std::size_t at = opening; at < text.size(); ++at) {
        if (text[at] == '(') ++depth;
        if (text[at] == ')') --depth;
        if (depth == 0) return at;
    }
    return nowhere;
}

std::string on_one_line(std::string_view text) {
    std::string line;
    for (const char letter : trim(text)) {
        const bool is_blank = contains(blank_letters, {&letter, 1});
        if (!is_blank) line += letter;
        if (is_blank && !line.ends_with(' ') && !line.ends_with('(')) line += ' ';
    }
    return line;
}

/// `after` follows the parameters. Empty where they belong to a call within an expression.
std::optional<FunctionText::Body> body_in(std::string_view after) {
    after = trim(after);
    for (const std::string_view qualifier : {"const", "noexcept"}) {
        if (skip_prefix(after, qualifier)) after = trim(after);
    }
    if (after.starts_with("->")) after.remove_prefix(std::min(after.size(), after.find_first_of(";{")));
    if (after.starts_with(';')) return FunctionText::Body::none;
    if (!skip_prefix(after, "{")) return std::nullopt;
    return trim(after).starts_with('}') ? FunctionText::Body::empty : FunctionText::Body::written;
}

std::optional<FunctionText> function_named_at(std::string_view code, std::size_t place) {
    const std::string_view rest = code.substr(place, longest_head);
    const std::string_view name = leading_word(rest);
    const std::size_t opening = rest.find_first_not_of(blank_letters, name.size());
    if (opening == nowhere || rest[opening] != '(') return std::nullopt;
    const std::size_t closing = closing_bracket(rest, opening);
    if (closing == nowhere) return std::nullopt;
    const std::optional<FunctionText::Body> body = body_in(rest.substr(closing + 1));
    if (!body) return std::nullopt;

    const std::string_view before = code.substr(0, place);
    const std::size_t start = before.find_last_of(";{}") + 1;
    return FunctionText{.name = std::string(name),
                        .head = on_one_line(code.substr(start, place + closing + 1 - start)),
                        .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
                        .body = *body};
}

/// The name is the first word after the mark that has parameters and is no attribute, such as `__launch_bounds__`.
std::optional<FunctionText> function_marked_at(std::string_view code, std::size_t mark) {
    const std::string_view statement = code.substr(0, mark + longest_head);
    for (std::size_t at = mark; at < statement.size() && !contains(";{=[(", statement.substr(at, 1));) {
        const std::string_view word = leading_word(statement.substr(at));
        const std::size_t next = statement.find_first_not_of(blank_letters, at + std::max<std::size_t>(word.size(), 1));
        if (word.empty() || next == nowhere || statement[next] != '(') {
            at = next;
        } else if (word.starts_with("__") || word == "alignas") {
            at = closing_bracket(statement, next);
        } else {
            return function_named_at(code, at);
        }
    }
    return std::nullopt;
}

}  // namespace

bool FunctionText::is_kernel() const { return has_word(head, "__global__"); }

std::vector<FunctionText> device_functions(std::string_view text) {
    const std::string code = statements_of(text);
    std::vector<FunctionText> functions;
    for (const char* mark : {"__global__", "__device__"}) {
        for (const std::size_t place : places_of_word(code, mark)) {
            if (auto function = function_marked_at(code, place)) functions.push_back(std::move(*function));
        }
    }
    return functions;
}

std::optional<FunctionText> definition_of(std::string_view name, std::string_view text) {
    const std::string code = statements_of(text);
    for (const std::size_t place : places_of_word(code, name)) {
        std::optional<FunctionText> function = function_named_at(code, place);
        if (function && function->body != FunctionText::Body::none) return function;
    }
    return std::nullopt;
}

bool has_word(std::string_view text, std::string_view name) { return !places_of_word(text, name).empty(); }

}  // namespace kgrade
