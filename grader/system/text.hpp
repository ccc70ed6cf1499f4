#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

/// Every piece, empty ones too. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Takes `prefix` off `text`, if that starts with it.
bool skip_prefix(std::string_view& text, std::string_view prefix);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

inline bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }
/// An ASCII letter, a digit or '_'.
bool is_identifier_letter(char letter);

/// What stands between the first `before` and the next `after`; empty when either is missing.
std::string_view between(std::string_view text, std::string_view before, std::string_view after);

/// The whole of `text`, spaces aside, as a decimal number.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The whole of `text` as a finite number with a decimal point. The sign may be a plus, or a typeset minus.
std::optional<double> parse_real(std::string_view text);

/// As one word of a shell's command line: in quotes, if it needs them.
std::string shell_quoted(std::string_view text);

/// "1 row", "3 rows".
std::string counted(std::uint64_t count, std::string_view noun);

/// The choice that `word` could be a slip for.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& choices);

/// "did you mean 'x'?" when a choice is close to `word`, and otherwise the list of choices.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

/// A C++ symbol as its author would call it: no return type, no parameters.
std::string readable_symbol(const std::string& mangled);

}  // namespace kgrade
