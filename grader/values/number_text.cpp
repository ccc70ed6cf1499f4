#include "values/number_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "system/text.hpp"

namespace kgrade {
namespace {

/// Whether an integer type could have given it.
bool is_whole_number(Number value) { return value == std::floor(value) && std::fabs(value) < 0x1p64; }

/// The library finds the fewest digits only for its own types.
std::string short_float_text(Number value, ElementType type) {
    constexpr int enough_digits = 5;
    const auto exact = static_cast<double>(value);
    for (int digits = 1; digits <= enough_digits && !is_whole_number(value); ++digits) {
        const std::optional<double> nearby = parse_real(fmt::format("{:.{}g}", exact, digits));
        if (nearby && rounded_to(type, *nearby) == value) return fmt::format("{}", *nearby);
    }
    return fmt::format("{}", exact);
}

}  // namespace

void WrittenDigits::note(std::string_view number) {
    constexpr std::int64_t beyond_any_double = 1000;
    const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
    const auto digits_from = [&](std::size_t start) -> std::int64_t {
        const std::string_view rest = mantissa.substr(std::min(start, mantissa.size()));
        return std::min<std::int64_t>(std::ranges::count_if(rest, is_decimal_digit), beyond_any_double);
    };
    const std::int64_t own_significant = digits_from(mantissa.find_first_of("123456789"));
    significant = std::max(significant, static_cast<int>(own_significant));

    std::int64_t exponent = 0;
    if (mantissa.size() < number.size()) {
        std::string_view written = number.substr(mantissa.size() + 1);
        skip_prefix(written, "+");
        exponent = std::clamp(parse_integer(written).value_or(0), -beyond_any_double, beyond_any_double);
    }
    decimals = std::max(decimals, static_cast<int>(digits_from(mantissa.find('.')) - exponent));
}

std::optional<Number> parse_number(std::string_view text) {
    constexpr double largest_exact = 0x1p53;
    const std::optional<double> rounded = parse_real(text);
    if (!rounded || std::fabs(*rounded) < largest_exact) return rounded;
    const std::string_view digits = text.substr(text.find_first_of(".0123456789"));
    Number magnitude = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), magnitude);
    if (!is_whole_number(magnitude)) return rounded;
    return *rounded < 0 ? -magnitude : magnitude;
}

std::string number_text(Number value, ElementType type) {
    const ElementTraits& traits = traits_of(type);
    if (traits.is_integer) return shown_number(value, std::numeric_limits<double>::max_digits10);
    if (traits.is_short_float()) return short_float_text(rounded_to(type, value), type);
    if (traits.size == sizeof(float)) return fmt::format("{}", static_cast<float>(value));
    return fmt::format("{}", static_cast<double>(value));
}

std::string shown_number(Number value, int digits) {
    if (!is_whole_number(value)) return fmt::format("{:.{}g}", static_cast<double>(value), digits);
    return fmt::format("{}{}", std::signbit(value) ? "-" : "", static_cast<std::uint64_t>(std::fabs(value)));
}

std::pair<std::string, std::string> shown_apart(Number first, Number second) {
    std::pair shown{shown_number(first), shown_number(second)};
    if (shown.first != shown.second) return shown;
    return {number_text(first, widest_element_type), number_text(second, widest_element_type)};
}

std::string lines_of_numbers(const Array& array, std::uint64_t per_line, char separator) {
    std::string text;
    const std::uint64_t count = array.count();
    for (std::uint64_t i = 0; i < count; ++i) {
        text += number_text(array.at(i), array.type);
        const bool ends_line = (i + 1) % per_line == 0;
        text += ends_line ? '\n' : separator;
    }
    return text;
}

}  // namespace kgrade
