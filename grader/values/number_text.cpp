#include "values/number_text.hpp"

#include <fmt/core.h>

namespace kgrade {

std::string number_text(double value, ElementType type) {
    const ElementTraits& traits = traits_of(type);
    const bool fits_a_float = !traits.is_integer && traits.size <= sizeof(float);
    if (fits_a_float) return fmt::format("{}", static_cast<float>(value));
    return fmt::format("{}", value);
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
