// The one way to write HTML, SVG and XML.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace kgrade {

/// Markup of our own making. Anything else that goes into `markup` is escaped, so none can be forgotten.
struct Markup {
    std::string text;

    [[nodiscard]] bool empty() const { return text.empty(); }
    Markup& operator+=(const Markup& more) {
        text += more.text;
        return *this;
    }
};

/// Any bytes as an element's text or a quoted attribute.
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

/// As fmt::format, with every text escaped.
template <class... Values>
Markup markup(const char* form, const Values&... values) {
    return {fmt::format(fmt::runtime(form), markup_argument(values)...)};
}

/// Our own CSS and JavaScript, which go into the page as they are.
struct PageAssets {
    std::string_view style;
    std::string_view script;
};

/// A whole page that loads nothing.
std::string html_page(std::string_view title, const Markup& body, const PageAssets& assets);

}  // namespace kgrade
