#pragma once

#include <string>
#include <string_view>

#include "system/encoding.hpp"

namespace kgrade {

/// Any bytes as text, for an element or a quoted attribute.
inline std::string escape_html(std::string_view text) {
    std::string html;
    for (const char letter : printable(text)) {
        switch (letter) {
            case '&': html += "&amp;"; break;
            case '<': html += "&lt;"; break;
            case '>': html += "&gt;"; break;
            case '"': html += "&quot;"; break;
            case '\'': html += "&#39;"; break;
            default: html += letter;
        }
    }
    return html;
}

}  // namespace kgrade
