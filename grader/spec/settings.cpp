#include "spec/settings.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>

#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Document {
    std::string file;
    std::string text;
    toml::table root;

    [[noreturn]] void fail(const toml::source_position& at, std::string_view why) const {
        const std::vector<std::string_view> lines = split(text, '\n');
        const std::size_t line = std::clamp<std::size_t>(at.line, 1, lines.size());
        throw InputError(fmt::format("{}:{}: {}\n  {}\n  {:>{}}", file, line, why, lines[line - 1], "^",
                                     std::max<std::size_t>(at.column, 1)));
    }
};

}  // namespace

struct Setting::Place {
    std::shared_ptr<const Document> document;
    const toml::node* node;
    std::string name;

    [[nodiscard]] std::shared_ptr<const Place> child(const toml::node& inner, std::string inner_name) const {
        return std::make_shared<Place>(Place{document, &inner, std::move(inner_name)});
    }

    [[noreturn]] void must_be(std::string_view what) const {
        document->fail(node->source().begin, fmt::format("{} must be {}", name, what));
    }

    [[nodiscard]] const toml::table& table() const {
        if (!node->is_table()) must_be("a table, as in { key = value }");
        return *node->as_table();
    }
};

Setting Setting::parse(std::string_view text, const std::filesystem::path& file) {
    const auto document = std::make_shared<Document>(Document{file.string(), plain_spaces(decode_text(text)), {}});
    try {
        document->root = toml::parse(std::string_view(document->text));
    } catch (const toml::parse_error& error) {
        document->fail(error.source().begin, error.description());
    }
    return Setting(std::make_shared<Place>(Place{document, &document->root, "the file"}));
}

void Setting::allow_only(const std::vector<std::string>& keys) const {
    for (const auto& entry : place_->table()) {
        const std::string_view key = entry.first.str();
        if (std::find(keys.begin(), keys.end(), key) != keys.end()) continue;
        place_->document->fail(entry.first.source().begin,
                               fmt::format("unknown key '{}'; {}", key, suggest(key, keys)));
    }
}

std::vector<std::string> Setting::keys() const {
    std::map<std::pair<toml::source_index, toml::source_index>, std::string> placed;
    for (const auto& entry : place_->table()) {
        const toml::source_position& at = entry.first.source().begin;
        placed[{at.line, at.column}] = entry.first.str();
    }
    std::vector<std::string> names;
    names.reserve(placed.size());
    for (const auto& entry : placed) names.push_back(entry.second);
    return names;
}

std::optional<Setting> Setting::find(std::string_view key) const {
    const toml::node* node = place_->table().get(key);
    if (node == nullptr) return std::nullopt;
    return Setting(place_->child(*node, fmt::format("'{}'", key)));
}

Setting Setting::at(std::string_view key) const {
    if (auto found = find(key)) return *found;
    fail(fmt::format("{} lacks the key '{}'", place_->name, key));
}

void Setting::require_format(int newest) const {
    const auto format = find("format");
    if (!format) fail(fmt::format("the key 'format' is missing; start the file with: format = {}", newest));
    if (const std::int64_t version = format->integer(1, INT32_MAX); version > newest) {
        format->fail(
            fmt::format("format {} is newer than this kgrade, which reads up to {}; update it", version, newest));
    }
}

std::vector<Setting> Setting::items() const {
    if (!place_->node->is_array()) place_->must_be("a list in [square brackets]");
    std::vector<Setting> items;
    for (const toml::node& item : *place_->node->as_array()) {
        items.push_back(Setting(place_->child(item, "an entry of " + place_->name)));
    }
    return items;
}

std::string Setting::text() const {
    if (!place_->node->is_string()) place_->must_be("text in \"quotes\"");
    return place_->node->as_string()->get();
}

std::string Setting::expression() const {
    return place_->node->is_integer() ? std::to_string(place_->node->as_integer()->get()) : text();
}

bool Setting::flag() const {
    if (!place_->node->is_boolean()) place_->must_be("true or false");
    return place_->node->as_boolean()->get();
}

double Setting::number(double least, double most) const {
    const auto value = place_->node->is_number() ? place_->node->value<double>() : std::nullopt;
    if (!value || !(*value >= least && *value <= most)) {
        place_->must_be(fmt::format("a number from {:g} to {:g}", least, most));
    }
    return *value;
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
    const auto* value = place_->node->as_integer();
    if (value == nullptr || value->get() < least || value->get() > most) {
        place_->must_be(fmt::format("a whole number from {} to {}", least, most));
    }
    return value->get();
}

std::size_t Setting::choice(const std::vector<std::string>& choices) const {
    const std::string word = text();
    const auto found = std::find(choices.begin(), choices.end(), word);
    if (found == choices.end()) fail(fmt::format("{} cannot be '{}'; {}", place_->name, word, suggest(word, choices)));
    return static_cast<std::size_t>(found - choices.begin());
}

std::string Setting::written() const {
    const toml::node& node = *place_->node;
    std::vector<std::string> parts;
    if (node.is_table()) {
        for (const std::string& key : keys()) parts.push_back(key + " = " + at(key).written());
        return "{ " + join(parts, ", ") + " }";
    }
    if (node.is_array()) {
        for (const Setting& item : items()) parts.push_back(item.written());
        return "[" + join(parts, ", ") + "]";
    }
    if (node.is_boolean()) return flag() ? "true" : "false";
    if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
    return node.is_integer() ? expression() : toml_string(text());
}

std::string toml_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
        quoted += control ? fmt::format("\\u{:04X}", static_cast<int>(letter)) : std::string(1, letter);
    }
    return quoted + '"';
}

void Setting::fail(std::string_view why) const { place_->document->fail(place_->node->source().begin, why); }

}  // namespace kgrade
