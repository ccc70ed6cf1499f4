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

bool opens_needless_parentheses(Code code, std::size_t at, const PlainMacros& plain) {
    if (at + 2 >= code.size() || !code[at].is("(") || !code[at + 2].is(")")) return false;
    const Token& lone = code[at + 1];
    const auto macro = plain.find(lone.text);
    const bool is_operand = lone.is_name() || lone.is_number();
    const bool could_be_torn = macro != plain.end() && macro->second.size() != 1;
    const bool is_call = at > 0 && (code[at - 1].is_name() || code[at - 1].is(">"));
    const bool is_cast = at + 3 < code.size() && (code[at + 3].is_name() || code[at + 3].is("("));
    return is_operand && !could_be_torn && !is_call && !is_cast;
}

/// So that `(row) * (width)` is quoted as `row * width`.
std::vector<Token> without_needless_parentheses(Code code, const PlainMacros& plain) {
    std::vector<Token> kept;
    for (std::size_t at = 0; at < code.size(); ++at) {
        kept.push_back(code[at]);
        if (!opens_needless_parentheses(code, at, plain)) continue;
        kept.back().text = code[at + 1].text;
        at += 2;
    }
    return kept;
}

}  // namespace

void Macros::define(std::string_view name, std::vector<Token> tokens) {
    const bool is_expression = tokens.size() <= longest_macro && !has_any(tokens, {";", "{", "#", "if", "for"});
    const auto [entry, is_new] = definitions_.try_emplace(name, std::move(tokens));
    if (!is_new || !is_expression) entry->second.clear();
}

std::vector<Token> Macros::paste(Code code, std::size_t at, const PlainMacros& plain) {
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
            pasted.push_back({one.text, name.file, name.line, name.indent, is_spaced, 1,
                              place < arguments.size() ? one.defined_on : tear.defined_on});
        }
    }
    tokens_pasted_ += pasted.size();
    pasted = without_needless_parentheses(pasted, plain);
    if (pasted.empty()) return {};
    pasted.front().is_spaced = name.is_spaced;
    tear.pasted = text_of(pasted);
    if (!tear.piece.empty()) tears_.push_back(std::move(tear));
    return pasted;
}

std::vector<Token> Macros::pasted_into(std::vector<Token> tokens, const PlainMacros& plain) {
    for (int depth = 0; depth < deepest_macro && !definitions_.empty(); ++depth) {
        std::vector<Token> next;
        for (std::size_t at = 0; at < tokens.size() && tokens_pasted_ <= most_tokens_pasted; ++at) {
            const std::vector<Token> pasted = paste(tokens, at, plain);
            if (pasted.empty()) {
                next.push_back(tokens[at]);
            } else {
                next.insert(next.end(), pasted.begin(), pasted.end());
                at += tokens[at + 1].length;
            }
        }
        if (tokens_pasted_ > most_tokens_pasted || !pair_brackets(next)) break;
        tokens = std::move(next);
    }
    return tokens;
}

}  // namespace kgrade::clues
