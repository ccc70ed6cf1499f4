#include "ptx/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "ptx/lexer.hpp"
#include "ptx/operands.hpp"

namespace kgrade::ptx {
namespace {

/// A statement outside any function, or a whole function.
struct Item {
    /// In the order of the merged module, where each is declared before its use.
    enum class Kind { heading, prototype, variable, function, file, section };

    Kind kind = Kind::variable;
    std::string_view name;
    std::string_view linkage;  ///< Empty for what is the module's own.
    std::string_view text;     ///< After the linkage.
};

std::string_view from_to(std::string_view first, std::string_view last) {
    return {first.data(), static_cast<std::size_t>(last.end() - first.begin())};
}

/// Up to the `;` or the `}` that ends it.
void read_declaration(Lexer& lexer, Item& item) {
    const std::string_view first = lexer.peek().text;
    int depth = 0;
    bool has_ended = false;
    while (!has_ended && !lexer.at(Token::end)) {
        const Token token = lexer.take();
        item.text = from_to(first, token.text);
        if (token.text == "(" || token.text == "{") ++depth;
        if (token.text == ")" || token.text == "}") --depth;
        if (depth != 0) continue;
        if (token.text == ".func" || token.text == ".entry") item.kind = Item::Kind::function;
        if (token.text == ".section") item.kind = Item::Kind::section;
        if (token.kind == Token::word && item.name.empty()) item.name = token.text;
        if (token.text == ";" && item.kind == Item::Kind::function) item.kind = Item::Kind::prototype;
        has_ended = token.text == ";" || (token.text == "}" && item.kind != Item::Kind::variable);
    }
}

void read_line(Lexer& lexer, Item& item) {
    const Token first = lexer.peek();
    while (!lexer.at(Token::end) && lexer.peek().line == first.line) item.text = from_to(first.text, lexer.take().text);
}

std::vector<Item> items_of(std::string_view module) {
    std::vector<Item> items;
    Lexer lexer(module);
    while (!lexer.at(Token::end)) {
        Item& item = items.emplace_back();
        if (lexer.at(".version") || lexer.at(".target") || lexer.at(".address_size")) {
            item.kind = Item::Kind::heading;
            item.name = lexer.peek().text;
            read_line(lexer, item);
        } else if (lexer.at(".file")) {
            item.kind = Item::Kind::file;
            read_line(lexer, item);
        } else {
            if (lexer.at(".extern") || lexer.at(".visible") || lexer.at(".weak")) item.linkage = lexer.take().text;
            read_declaration(lexer, item);
        }
    }
    return items;
}

/// Those that no other module can refer to. A section's labels are among them.
std::set<std::string> own_names_of(std::string_view module) {
    std::set<std::string> names;
    for (const Item& item : items_of(module)) {
        if (item.kind == Item::Kind::section) {
            for (Lexer lexer(item.text); !lexer.at(Token::end);) {
                const Token token = lexer.take();
                if (token.kind == Token::word && lexer.at(":")) names.emplace(token.text);
            }
        } else if (item.linkage.empty() && item.kind != Item::Kind::heading && !item.name.empty()) {
            names.emplace(item.name);
        }
    }
    return names;
}

/// Rewrites modules so that neither their own names nor the numbers of their files meet.
class Separator {
public:
    std::string separated(std::string_view module) {
        ++modules_;
        // nvcc has made the names unique that host code asks for, so none of those changes.
        std::set<std::string, std::less<>> clashing;
        for (const std::string& name : own_names_of(module)) {
            if (!taken_.insert(name).second) clashing.insert(name);
        }
        const std::uint64_t earlier_files = last_file_;
        std::string text;
        const char* copied_to = module.data();
        const auto replace = [&](std::string_view old, const std::string& with) {
            text.append(copied_to, old.data()).append(with);
            copied_to = old.data() + old.size();
        };
        for (Lexer lexer(module); !lexer.at(Token::end);) {
            const std::string_view word = lexer.take().text;
            if (clashing.contains(word)) replace(word, fmt::format("{}$unit{}", word, modules_));
            if ((word == ".file" || word == ".loc" || word == "inlined_at") && lexer.at(Token::number)) {
                const std::string_view digits = lexer.peek().text;
                const std::uint64_t file = earlier_files + parse_count(lexer);
                last_file_ = std::max(last_file_, file);
                replace(digits, std::to_string(file));
            }
        }
        return text.append(copied_to, module.data() + module.size());
    }

private:
    int modules_ = 0;
    std::uint64_t last_file_ = 0;
    std::set<std::string> taken_;
};

bool defines(const Item& item) {
    return item.kind == Item::Kind::function || (item.kind == Item::Kind::variable && item.linkage != ".extern");
}

}  // namespace

std::string merge(const std::vector<std::string>& modules) {
    Separator separator;
    std::string all;
    for (const std::string& module : modules) all += separator.separated(module) + "\n";
    std::vector<Item> items = items_of(all);
    std::ranges::stable_sort(items, {}, &Item::kind);

    std::map<std::string_view, std::string_view> defined_linkage;
    for (const Item& item : items) {
        if (defines(item)) defined_linkage.emplace(item.name, item.linkage);
    }
    std::string merged;
    std::set<std::pair<Item::Kind, std::string_view>> written;
    for (const Item& item : items) {
        const auto definition = defined_linkage.find(item.name);
        const bool is_defined = definition != defined_linkage.end();
        if (item.kind == Item::Kind::variable && is_defined && !defines(item)) continue;
        const bool has_name = item.kind != Item::Kind::file && item.kind != Item::Kind::section;
        if (has_name && !written.emplace(item.kind, item.name).second) continue;
        const std::string_view linkage = is_defined ? definition->second : item.linkage;
        merged += fmt::format("{}{}{}\n", linkage, linkage.empty() ? "" : " ", item.text);
    }
    return merged;
}

}  // namespace kgrade::ptx
