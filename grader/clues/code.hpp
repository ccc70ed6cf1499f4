// Source text as tokens, and the ways of taking a run of them apart.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "result/place.hpp"

namespace kgrade::clues {

using Words = std::initializer_list<std::string_view>;

/// `threadIdx.x` and its like are one token. So is each character beyond ASCII.
struct Token {
    std::string_view text;
    const std::string* file = nullptr;
    int line = 0;
    int indent = 0;          ///< Of its line.
    bool is_spaced = false;  ///< Blanks stand before it.
    std::size_t length = 1;  ///< Of an opening bracket, the tokens up to and with its partner.
    int defined_on = 0;      ///< Of one that a macro has pasted in, the line of its #define.

    [[nodiscard]] bool is(std::string_view word) const { return text == word; }
    [[nodiscard]] bool is_any(Words words) const;
    [[nodiscard]] bool is_name() const;
    [[nodiscard]] bool is_number() const;
    [[nodiscard]] SourceLine place() const { return {*file, line}; }
};

using Code = std::span<const Token>;

/// Adds the tokens of one line of `live_code`. They point into `text` and at `file`.
void add_tokens(std::vector<Token>& tokens, std::string_view text, const std::string& file, int line);

/// Gives each opening bracket its length. False if they do not pair, or nest deeper than anyone writes them.
bool pair_brackets(std::vector<Token>& tokens);

/// As written, on one line, and cut if it is long.
std::string text_of(Code code);
bool same_code(Code left, Code right);
bool has_any(Code code, Words words);
bool holds(Code code, const Token& token);
/// Whether it is one token, and that a name.
bool is_plain_name(Code code);

/// What stands in the brackets that this opens.
Code inside(const Token& opening);
/// Without the parentheses round it, and the casts before it.
Code bare(Code code);

/// The place of the first of `words` that is in no brackets, or else the size.
std::size_t find_outside_brackets(Code code, Words words);
/// The pieces between those of `operators` that are in no brackets, and have an operand before them.
std::vector<Code> split_at(Code code, Words operators);
/// Whether it has no operator that binds more loosely than `*` does.
bool is_product(Code code);
/// It has a sizeof, and no division that could make a count of that.
bool counts_bytes(Code code);
/// Whether an operator on either side would take only a part of `piece`, if that were pasted between them.
bool is_torn(const Token& before, Code piece, const Token& after);

}  // namespace kgrade::clues
