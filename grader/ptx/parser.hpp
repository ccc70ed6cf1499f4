#pragma once

#include <string_view>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace kgrade::ptx {

/// Throws SyntaxError when a function's header or braces are broken. A statement that cannot be read keeps its own
/// error, and such a declaration is left out, so that only code that runs into them suffers. Memory use is linear in
/// the text.
Module parse(std::string_view text);

}  // namespace kgrade::ptx
