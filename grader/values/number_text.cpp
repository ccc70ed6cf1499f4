#include "values/number_text.hpp"

#include <fmt/core.h>

#include <charconv>

namespace kgrade {

std::optional<double> parse_number(std::string_view text) {
    constexpr std::string_view typeset_minus = "\u2212";
    if (text.starts_with(typeset_minus) || text.starts_with('+')) {
        const bool negative = !text.starts_with('+');
        text.remove_prefix(negative ? typeset_minus.size() : 1);
        if (text.empty() || !(text[0] == '.' || (text[0] >= '0' && text[0] <= '9'))) return std::nullopt;
        const auto magnitude = parse_number(text);
        return magnitude && negative ? -*magnitude : magnitude;
    }
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

std::string number_text(double value, ElementType type) {
    const ElementTraits& traits = traits_of(type);
    const bool fits_a_float = !traits.is_integer && traits.size <= sizeof(float);
    if (fits_a_float) return fmt::format("{}", static_cast<float>(value));
    return fmt::format("{}", value);
}

std::string lines_of_numbers(const Array& array, std::uint64_t per_line, char separator) {
    std::string text;
    for (std::uint64_t i = 0, end = array.count(); i < end; ++i) {
        text += number_text(array.at(i), array.type);
        text += (i + 1) % per_line == 0 ? '\n' : separator;
    }
    return text;
}

}  // namespace kgrade
