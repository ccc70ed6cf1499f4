// Marks that are missing, misplaced or not ASCII, after which the compiler loses its way.
#include <algorithm>

#include "clues/messages.hpp"
#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

/// The ASCII mark that a word processor or an input method has put this one for. 0 for any other character.
char ascii_for(std::string_view character) {
    constexpr std::pair<std::string_view, char> marks[] = {
        {"\u201C", '"'}, {"\u201D", '"'}, {"\u2018", '\''}, {"\u2019", '\''}, {"\u2212", '-'}, {"\u2013", '-'},
        {"\u2014", '-'}, {"\u00D7", '*'}, {"\u2217", '*'},  {"\u3001", ','},  {"\u3002", '.'}, {"\u3010", '['},
        {"\u3011", ']'}, {"\u300A", '<'}, {"\u300B", '>'},  {"\u037E", ';'},  {"\u3000", ' '},
    };
    for (const auto& [mark, ascii] : marks) {
        if (character == mark) return ascii;
    }
    // The full-width forms are in ASCII's order. In UTF-8, only their last two bytes differ.
    if (character < "\uFF01" || character > "\uFF5E" || character.size() != 3) return 0;
    return static_cast<char>(' ' + (character[1] & 1) * 64 + (character[2] & 63));
}

std::optional<Clue> foreign_mark(const Finding& error, Code file) {
    for (const Token& token : file) {
        const char ascii = ascii_for(token.text);
        if (ascii == 0 || token.line > error.where.line || token.line + 1 < error.where.line) continue;
        const Sign sign = token.text >= "\uFF01" ? Sign::full_width_mark : Sign::typeset_mark;
        return Clue{.sign = sign, .where = token.place(), .code = std::string(token.text), .other = {ascii}};
    }
    return std::nullopt;
}

/// The count says that one is missing, and the indentation where.
std::optional<Clue> unpaired_brace(const Finding& error, Code file) {
    const auto surplus = std::ranges::count(file, "{", &Token::text) - std::ranges::count(file, "}", &Token::text);
    if (surplus == 0) return std::nullopt;
    std::vector<const Token*> open;
    const Token* unpaired = nullptr;
    for (std::size_t at = 0; at < file.size() && unpaired == nullptr; ++at) {
        const Token& token = file[at];
        const bool starts_function =
            token.is_any({"__global__", "void"}) && token.indent == 0 && at > 0 && file[at - 1].line != token.line;
        if (surplus > 0 && starts_function && !open.empty()) unpaired = open.back();
        if (token.is("{")) open.push_back(&token);
        if (!token.is("}")) continue;
        const bool is_alone = at > 0 && file[at - 1].line != token.line;
        if (open.empty() || (surplus < 0 && is_alone && token.indent > open.back()->indent)) {
            unpaired = &token;
        } else if (surplus > 0 && is_alone && token.indent < open.back()->indent) {
            unpaired = open.back();
        } else {
            open.pop_back();
        }
    }
    if (unpaired == nullptr && !open.empty()) unpaired = open.back();
    if (unpaired == nullptr || (error.where.line != 0 && error.where.line < unpaired->line)) return std::nullopt;
    return Clue{.sign = surplus > 0 ? Sign::unclosed_brace : Sign::unopened_brace, .where = unpaired->place()};
}

/// Both the file and the error's line have more of one than of its partner.
std::optional<Clue> unpaired_bracket(const Finding& error, Code file, Code line) {
    for (const auto& [opening, closing] : {std::pair{"(", ")"}, std::pair{"[", "]"}}) {
        const auto surplus = [](Code code, std::string_view one, std::string_view partner) {
            return std::ranges::count(code, one, &Token::text) - std::ranges::count(code, partner, &Token::text);
        };
        const std::int64_t unclosed = surplus(line, opening, closing);
        if (unclosed == 0 || unclosed != surplus(file, opening, closing)) continue;
        return Clue{.sign = Sign::unpaired_bracket,
                    .where = error.where,
                    .code = unclosed > 0 ? opening : closing,
                    .other = unclosed > 0 ? closing : opening};
    }
    return std::nullopt;
}

std::optional<Clue> malformed_statement(const Finding& error, Code line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at].is("else") && words_of(error) == "expected a statement")
            return Clue{Sign::stray_else, error.where};
        const bool lacks_parentheses =
            line[at].is_any({"if", "while", "for"}) && at + 1 < line.size() && !line[at + 1].is("(");
        if (lacks_parentheses && words_of(error) == "expected a \"(\"")
            return Clue{Sign::test_without_parentheses, error.where, std::string(line[at].text)};
        if (!line[at].is("for") || at + 1 == line.size()) continue;
        const Code head = inside(line[at + 1]);
        if (has_any(head, {","}) && !has_any(head, {":"}) && std::ranges::count(head, ";", &Token::text) < 2) {
            return Clue{Sign::commas_in_for, error.where};
        }
    }
    return std::nullopt;
}

/// The compiler notices at the next line.
std::optional<Clue> missing_semicolon(const Finding& error, Code file, Code line) {
    if (!words_of(error).starts_with("expected a \";\"") || line.empty() || line.data() == file.data())
        return std::nullopt;
    const Token& last = line.data()[-1];
    if (!last.is_any({")", "]", "++", "--", "return"}) && !last.is_number() && !last.is_name()) return std::nullopt;
    if (last.is_any({"else", "do"}) || (!line.front().is_name() && !line.front().is("}"))) return std::nullopt;
    if (last.is(")")) {
        const auto closes_there = [&](const Token& token) { return &token + token.length - 1 == &last; };
        const auto opening = std::ranges::find_if(file, closes_there);
        if (opening == file.begin() || &*opening == &last || opening[-1].is_any({"if", "for", "while"}))
            return std::nullopt;
    }
    return Clue{.sign = Sign::missing_semicolon, .where = last.place()};
}

}  // namespace

std::optional<Clue> clue_to_foreign_mark(const Finding& error, const Outline& source) {
    return foreign_mark(error, source.file(error.where.file));
}

std::optional<Clue> clue_to_punctuation(const Finding& error, const Outline& source) {
    const Code file = source.file(error.where.file);
    const Code line = source.line(error.where);
    if (auto clue = unpaired_brace(error, file)) return clue;
    if (auto clue = unpaired_bracket(error, file, line)) return clue;
    if (auto clue = malformed_statement(error, line)) return clue;
    return missing_semicolon(error, file, line);
}

}  // namespace kgrade::clues
