#include "system/text.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>

namespace kgrade {
namespace {

bool same_but_for_case(char left, char right) {
    return std::tolower(static_cast<unsigned char>(left)) == std::tolower(static_cast<unsigned char>(right));
}

/// Levenshtein's. `row[j]` is the distance from the part of `left` seen so far to the first j letters of `right`.
std::size_t edit_distance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : left) {
        const std::vector<std::size_t> above = row;
        row[0] = above[0] + 1;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t by_deleting = above[j] + 1;
            const std::size_t by_inserting = row[j - 1] + 1;
            const std::size_t by_replacing = above[j - 1] + (same_but_for_case(letter, right[j - 1]) ? 0 : 1);
            row[j] = std::min({by_deleting, by_inserting, by_replacing});
        }
    }
    return row.back();
}

/// Up to the first bracket that is not among a template's arguments.
std::string_view before_parameters(std::string_view declaration) {
    int template_depth = 0;
    for (std::size_t i = 0; i < declaration.size(); ++i) {
        if (declaration[i] == '<') ++template_depth;
        if (declaration[i] == '>') --template_depth;
        if (declaration[i] == '(' && template_depth == 0) return declaration.substr(0, i);
    }
    return declaration;
}

}  // namespace

bool skip_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (true) {
        const std::size_t end = text.find(separator);
        pieces.push_back(text.substr(0, end));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string text;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        if (i > 0) text += separator;
        text += pieces[i];
    }
    return text;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    if (first == std::string_view::npos) return {};
    const std::size_t last = text.find_last_not_of(spaces);
    return text.substr(first, last - first + 1);
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    while (true) {
        const std::size_t found = text.find(from);
        result += text.substr(0, found);
        if (found == std::string_view::npos) return result;
        result += to;
        text.remove_prefix(found + from.size());
    }
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(text, part); });
}

bool is_identifier_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
    const std::size_t start = text.find(before);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + before.size());
    const std::size_t end = text.find(after);
    if (end == std::string_view::npos) return {};
    return text.substr(0, end);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    text = trim(text);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::optional<double> parse_real(std::string_view text) {
    double sign = 1;
    if (skip_prefix(text, "-") || skip_prefix(text, "\u2212")) {
        sign = -1;
    } else {
        skip_prefix(text, "+");
    }
    if (text.starts_with('-')) return std::nullopt;
    double magnitude = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), magnitude);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(magnitude)) return std::nullopt;
    return sign * magnitude;
}

std::string shell_quoted(std::string_view text) {
    const auto is_plain = [](char letter) { return is_identifier_letter(letter) || contains("/.-@:+", {&letter, 1}); };
    if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
    return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& choices) {
    const auto distance_to = [&](const std::string& choice) { return edit_distance(word, choice); };
    const auto nearest = std::ranges::min_element(choices, {}, distance_to);
    if (nearest == choices.end()) return std::nullopt;
    const std::size_t distance = distance_to(*nearest);
    constexpr std::size_t most_slips = 2;
    if (distance > most_slips || distance >= word.size()) return std::nullopt;
    return *nearest;
}

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
    if (choices.empty()) return "there are none to choose from";
    if (const std::optional<std::string> nearest = closest(word, choices))
        return fmt::format("did you mean '{}'?", *nearest);
    return "the choices are " + join(choices, ", ");
}

std::string readable_symbol(const std::string& mangled) {
    if (!mangled.starts_with("_Z")) return mangled;
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    if (!text) return mangled;
    const std::string demangled = replace_all(text.get(), "(anonymous namespace)::", "");
    std::string_view declaration = demangled;
    skip_prefix(declaration, "void ");
    return std::string(before_parameters(declaration));
}

}  // namespace kgrade
