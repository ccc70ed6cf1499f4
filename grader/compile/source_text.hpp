// A source file as people really save it. Its encoding is never guessed, and yet it compiles in any that keeps ASCII.
#pragma once

#include <string>
#include <string_view>

#include "system/encoding.hpp"

namespace kgrade {

/// The text that is stored and shown: with plain spaces, and the line numbers of its author's editor. Stray bytes stay.
/// Throws an InputError only if an encoding is stated and the file is not in it.
std::string source_text(std::string_view bytes, const std::string& name, const Encoding& stated = {});

/// The text that a compiler is given, line for line. UTF-8 comes back as it is. In any other line the bytes beyond
/// ASCII are spelt in ASCII, so that the second half of a double-byte character is not taken for a backslash.
std::string compilable_source(std::string_view text);

}  // namespace kgrade
