#include "clues/macros.hpp"

#include <algorithm>
#include <utility>

namespace kgrade::clues {
namespace {

// These keep the work small in a source that is made to slow it.
constexpr int deepest_macro = 3;
constexpr std::size_t longest_macro = 200;
constexpr std::size_t longest_macro_use = 200;
constexpr std::size_t most_tokens_pasted = 100'000;

/// So that `(row) * (width)` is quoted as `row * width`.
void drop_needless_parentheses(std::vector<Token>& tokens) {
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
        const Token& lone = tokens[at + 1];
        if (!tokens[at].is("(") || !tokens[at + 2].is(")") || !(lone.is_name() || lone.is_number())) continue;
        const bool is_call = at > 0 && (tokens[at - 1].is_name() || tokens[at - 1].is(">"));
        const bool is_cast = at + 3 < tokens.size() && (tokens[at + 3].is_name() || tokens[at + 3].is("("));
        if (is_call || is_cast) continue;
        tokens[at].text = lone.text;
        const auto next = tokens.begin() + static_cast<std::ptrdiff_t>(at) + 1;
        tokens.erase(next, next + 2);
    }
}

}  // namespace

void Macros::define(std::string_view name, std::vector<Token> tokens) {
    const bool is_expression = tokens.size() <= longest_macro && !has_any(tokens, {";", "{", "#", "if", "for"});
    const auto [entry, is_new] = definitions_.try_emplace(name, std::move(tokens));
    if (!is_new || !is_expression) entry->second.clear();
}

std::vector<Token> Macros::paste(Code code, std::size_t at) {
    const Token& name = code[at];
    const auto found = definitions_.find(name.text);
    if (found == definitions_.end() || found->second.empty() || at == 0 || at + 1 == code.size()) return {};
    const Token& opening = code[at + 1];
    const std::size_t end = at + 1 + opening.length;
    const Code definition = found->second;
    if (!opening.is("(") || opening.length > longest_macro_use || end == code.size()) return {};
    if (definition.front().file == name.file && definition.front().line > name.line) return {};
    const std::vector<Code> parameters = split_at(inside(definition.front()), {","});
    const std::vector<Code> arguments = split_at(inside(opening), {","});
    if (arguments.size() != parameters.size() || !std::ranges::all_of(parameters, is_plain_name)) return {};

    const Code body = definition.subspan(definition.front().length);
    Tear tear{.used_at = name.place(), .defined_on = definition.front().line, .macro = std::string(name.text)};
    if (is_torn(code[at - 1], body, code[end])) tear.piece = text_of(body);
    std::vector<Token> pasted;
    for (const Token& token : body) {
        const auto is_it = [&](Code parameter) { return parameter.front().is(token.text); };
        const std::size_t place = std::ranges::find_if(parameters, is_it) - parameters.begin();
        const Code piece = place < arguments.size() ? arguments[place] : Code{&token, 1};
        const Token& before = &token == &body.front() ? code[at - 1] : (&token)[-1];
        if (place < arguments.size() && is_torn(before, piece, &token == &body.back() ? code[end] : (&token)[1])) {
            tear.parameter = token.text;
            tear.piece = text_of(piece);
        }
        for (const Token& one : piece) {
            const bool is_spaced = (&one == &piece.front() ? token : one).is_spaced;
            pasted.push_back({one.text, name.file, name.line, name.indent, is_spaced});
        }
    }
    drop_needless_parentheses(pasted);
    if (pasted.empty()) return {};
    pasted.front().is_spaced = name.is_spaced;
    tear.pasted = text_of(pasted);
    if (!tear.piece.empty()) tears_.push_back(std::move(tear));
    return pasted;
}

std::vector<Token> Macros::pasted_into(std::vector<Token> tokens) {
    for (int depth = 0; depth < deepest_macro && !definitions_.empty(); ++depth) {
        std::vector<Token> next;
        for (std::size_t at = 0; at < tokens.size() && next.size() <= most_tokens_pasted; ++at) {
            const std::vector<Token> pasted = paste(tokens, at);
            if (pasted.empty()) {
                next.push_back(tokens[at]);
            } else {
                next.insert(next.end(), pasted.begin(), pasted.end());
                at += tokens[at + 1].length;
            }
        }
        if (next.size() > most_tokens_pasted || !pair_brackets(next)) break;
        tokens = std::move(next);
    }
    return tokens;
}

}  // namespace kgrade::clues
