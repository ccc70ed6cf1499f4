#include "report/markup.hpp"

#include "system/unicode.hpp"

namespace kgrade {

std::string escaped(std::string_view text) {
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

std::string html_page(std::string_view title, const Markup& body, const PageAssets& assets) {
    Markup policy{"default-src 'none'; img-src data:; style-src 'unsafe-inline'"};
    Markup script;
    if (!assets.script.empty()) {
        policy += Markup{"; script-src 'unsafe-inline'"};
        script = markup("<script>{}</script>\n", Markup{std::string(assets.script)});
    }
    const Markup page = markup(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
{}
{}</html>
)",
                               policy, title, Markup{std::string(assets.style)}, body, script);
    return page.text;
}

}  // namespace kgrade
