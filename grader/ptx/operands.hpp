#pragma once

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace kgrade::ptx {

/// Braces and brackets may nest this deep, which bounds the parser's recursion.
constexpr int nesting_limit = 64;

Operand parse_operand(Lexer& lexer, int depth = 0);
std::uint64_t parse_count(Lexer& lexer);

}  // namespace kgrade::ptx
