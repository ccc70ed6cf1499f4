#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace kgrade {

/// HTML or XML of our own making. Anything else that goes into `markup` is escaped, so none can be forgotten.
struct Markup {
    std::string text;

    Markup& operator+=(const Markup& more) {
        text += more.text;
        return *this;
    }
};

/// Fit for an element's text or a quoted attribute, in HTML and XML.
std::string escaped(std::string_view text);

template <class Value>
auto markup_argument(const Value& value) {
    if constexpr (std::is_same_v<Value, Markup>) {
        return value.text;
    } else if constexpr (std::is_arithmetic_v<Value>) {
        return value;
    } else {
        return escaped(value);
    }
}

template <class... Values>
Markup markup(const char* form, const Values&... values) {
    return {fmt::format(fmt::runtime(form), markup_argument(values)...)};
}

/// A whole page that loads nothing. `interactive` adds the script that sorts and filters tables.
std::string html_page(std::string_view title, const Markup& body, bool interactive);

/// A verdict, or another of a Grade's, as a coloured label.
Markup badge(std::string_view verdict);

}  // namespace kgrade
