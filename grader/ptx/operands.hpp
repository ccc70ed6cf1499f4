// Literals, names, addresses and the constant expressions among them.
#pragma once

#include <cstdint>
#include <string>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace kgrade::ptx {

/// Braces and brackets may nest this deep, which bounds the parser's recursion.
constexpr int nesting_limit = 64;

Operand parse_operand(Lexer& lexer, int depth = 0);

/// One number with no sign.
std::uint64_t parse_count(Lexer& lexer);

/// A quoted path, with its escapes undone.
std::string parse_path(Lexer& lexer);

}  // namespace kgrade::ptx
