// Declarations of variables, parameters and registers.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace kgrade::ptx {

/// The state space that a directive such as `.shared` declares variables in.
std::optional<Space> space_named(std::string_view directive);

/// From after the state space to the semicolon: `.align 4 .b8 tile[1024], row[128];`
std::vector<Variable> parse_variables(Lexer& lexer, Space space);

/// `(.param .u64 a, .param .u32 n)`, or nothing at all.
std::vector<Variable> parse_parameters(Lexer& lexer);

/// From after `.reg` to the semicolon.
void parse_registers(Lexer& lexer, Scope& scope);

}  // namespace kgrade::ptx
