// Macros that take arguments and stand for one expression. They are pasted in, so that the rest sees what is compiled.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "clues/code.hpp"

namespace kgrade::clues {

/// A place where pasting lets an operator take only a part of an argument, or of the macro's own text.
struct Tear {
    SourceLine used_at;
    int defined_on = 0;
    std::string macro;
    std::string parameter;  ///< Empty if it is the macro's own text that is torn.
    std::string piece;      ///< What is torn.
    std::string pasted;     ///< The whole use, once it is pasted in.
};

/// The texts of those that take no arguments, by name.
using PlainMacros = std::map<std::string_view, std::vector<Token>>;

class Macros {
public:
    /// `tokens` are those after the name, with their brackets paired. One that is defined twice is never pasted.
    void define(std::string_view name, std::vector<Token> tokens);
    /// `tokens` have their brackets paired, and so has the result. What is pasted lies on the line of the use.
    [[nodiscard]] std::vector<Token> pasted_into(std::vector<Token> tokens, const PlainMacros& plain);
    [[nodiscard]] const std::vector<Tear>& tears() const { return tears_; }

private:
    /// Empty if no such macro is used there.
    std::vector<Token> paste(Code code, std::size_t at, const PlainMacros& plain);

    std::map<std::string_view, std::vector<Token>> definitions_;
    std::vector<Tear> tears_;
    std::size_t tokens_pasted_ = 0;  ///< Into all files.
};

}  // namespace kgrade::clues
