#include "spec/settings.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <climits>
#include <map>
#include <sstream>

#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// toml++ reads only UTF-8. So a stray byte goes through it as this mark and the byte's number, and is put back in the
/// value that is read.
constexpr std::string_view stray_byte_mark = "\uFFFD";

std::string stand_in_for(unsigned char byte) { return fmt::format("{}{:02x}", stray_byte_mark, byte); }

std::string with_stand_ins(std::string_view text) {
    std::string valid;
    while (!text.empty()) {
        const std::size_t bytes = first_code_point(text).bytes;
        if (bytes == 0) {
            valid += stand_in_for(text.front());
            text.remove_prefix(1);
        } else {
            valid += text.substr(0, bytes);
            text.remove_prefix(bytes);
        }
    }
    return valid;
}

std::string with_stray_bytes(std::string_view valid) {
    constexpr int first_beyond_ascii = 0x80;
    std::string text(valid);
    for (int byte = first_beyond_ascii; byte <= UCHAR_MAX; ++byte) {
        text = replace_all(text, stand_in_for(byte), std::string(1, static_cast<char>(byte)));
    }
    return text;
}

/// Text that is pasted from a page brings no-break spaces, and Western code pages save each as one byte. Beside other
/// bytes beyond ASCII, that one may be part of a character.
std::string with_plain_western_spaces(std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        const std::string plain = replace_all(line, "\xA0", " ");
        const bool ascii_alone = std::all_of(plain.begin(), plain.end(), is_ascii);
        lines.emplace_back(ascii_alone ? plain : line);
    }
    return join(lines, "\n");
}

/// toml++ counts columns in characters, from 1.
std::string_view before_column(std::string_view line, const toml::source_position& at) {
    std::size_t bytes = 0;
    for (toml::source_index column = 1; column < at.column && bytes < line.size(); ++column) {
        bytes += first_code_point(line.substr(bytes)).bytes;
    }
    return line.substr(0, bytes);
}

/// Without tabs, whose width only the terminal knows.
std::string as_shown(std::string_view part_of_line) {
    return replace_all(printable(with_stray_bytes(part_of_line)), "\t", "    ");
}

void erase_key(toml::node& node, std::string_view dotted_key) {
    if (toml::array* entries = node.as_array()) {
        for (toml::node& entry : *entries) erase_key(entry, dotted_key);
    }
    toml::table* table = node.as_table();
    if (table == nullptr) return;
    const std::size_t dot = dotted_key.find('.');
    if (dot == std::string_view::npos) {
        table->erase(dotted_key);
    } else if (toml::node* inner = table->get(dotted_key.substr(0, dot))) {
        erase_key(*inner, dotted_key.substr(dot + 1));
    }
}

template <class Value>
std::string toml_value(Value value) {
    const toml::value<Value> node(std::move(value));
    std::ostringstream text;
    text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
    return text.str();
}

std::string toml_string(std::string_view text) {
    if (!is_utf8(text)) return toml_value(printable(text));
    return toml_value(std::string(text));
}

/// toml++ would write 0.1 as 0.10000000000000001.
std::string toml_number(double value) { return fmt::format("{}", value); }

std::string toml_key(std::string_view key) {
    const auto is_bare = [](char letter) { return is_identifier_letter(letter) || letter == '-'; };
    if (!key.empty() && std::all_of(key.begin(), key.end(), is_bare)) return std::string(key);
    return toml_string(key);
}

std::string list_by_lines(const std::vector<std::string>& entries) {
    std::string text = "[\n";
    for (const std::string& entry : entries) text += "  " + entry + ",\n";
    return text + "]";
}

}  // namespace

struct Setting::Document {
    struct Line {
        std::size_t number = 0;
        std::string_view text;
    };

    std::string file;
    std::string text;
    bool has_stray_bytes = false;
    toml::table root;

    [[nodiscard]] bool had_stray_bytes_in(std::string_view part) const {
        return has_stray_bytes && contains(part, stray_byte_mark);
    }

    [[nodiscard]] Line line_at(const toml::source_position& at) const {
        const std::vector<std::string_view> lines = split(text, '\n');
        const std::size_t number = std::clamp<std::size_t>(at.line, 1, lines.size());
        return {.number = number, .text = lines[number - 1]};
    }

    [[noreturn]] void fail_to_parse(const toml::parse_error& error) const {
        const std::string_view line = line_at(error.source().begin).text;
        // Zeros are what UTF-16 without its mark looks like.
        const bool in_other_encoding = had_stray_bytes_in(line) || line.find('\0') != std::string_view::npos;
        std::string why(error.description());
        if (in_other_encoding) why += ". The line is not in UTF-8, as TOML must be; save the file in that encoding";
        fail(error.source().begin, why);
    }

    [[noreturn]] void fail(const toml::source_position& at, std::string_view why) const {
        const Line line = line_at(at);
        const std::string caret = std::string(display_width(as_shown(before_column(line.text, at))), ' ') + "^";
        throw InputError(fmt::format("{}:{}: {}\n  {}\n  {}", file, line.number, why, as_shown(line.text), caret));
    }
};

struct Setting::Place {
    std::shared_ptr<const Document> document;
    const toml::node* node;
    std::string name;

    [[nodiscard]] std::shared_ptr<const Place> child(const toml::node& inner, std::string inner_name) const {
        return std::make_shared<Place>(Place{document, &inner, std::move(inner_name)});
    }

    [[noreturn]] void fail(std::string_view why) const {
        // No one line is at fault for what the whole file lacks.
        if (node == &document->root) throw InputError(fmt::format("{}: {}", document->file, why));
        document->fail(node->source().begin, why);
    }

    [[noreturn]] void must_be(std::string_view what) const { fail(fmt::format("{} must be {}", name, what)); }

    /// For numbers and flags, which are often typed in quotes.
    [[noreturn]] void must_be_bare(std::string_view what) const {
        if (node->is_string()) must_be(fmt::format("{}, without quotes", what));
        must_be(what);
    }

    [[nodiscard]] const toml::table& table() const {
        if (!node->is_table()) must_be("a table, as in { key = value }");
        return *node->as_table();
    }
};

Setting Setting::parse(std::string_view text, const std::filesystem::path& file) {
    const std::string decoded = with_plain_western_spaces(decode_text(text, file.string()));
    const auto document = std::make_shared<Document>();
    document->file = file.string();
    document->text = plain_spaces(with_stand_ins(decoded));
    document->has_stray_bytes = !is_utf8(decoded);
    try {
        document->root = toml::parse(std::string_view(document->text));
    } catch (const toml::parse_error& error) {
        document->fail_to_parse(error);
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
    const std::int64_t version = format->integer(1, INT32_MAX);
    if (version > newest) {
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
    const std::string& value = place_->node->as_string()->get();
    if (place_->document->had_stray_bytes_in(value)) return with_stray_bytes(value);
    return value;
}

bool Setting::is_list() const { return place_->node->is_array(); }
bool Setting::is_text() const { return place_->node->is_string(); }
std::size_t Setting::line() const { return place_->node->source().begin.line; }

std::string Setting::expression() const {
    if (const auto* value = place_->node->as_integer()) return std::to_string(value->get());
    return text();
}

bool Setting::flag() const {
    if (!place_->node->is_boolean()) place_->must_be_bare("true or false");
    return place_->node->as_boolean()->get();
}

double Setting::number(double least, double most) const {
    std::optional<double> value;
    if (place_->node->is_number()) value = place_->node->value<double>();
    const bool in_range = value && *value >= least && *value <= most;
    if (!in_range) place_->must_be_bare(fmt::format("a number from {:g} to {:g}", least, most));
    return *value;
}

std::int64_t Setting::integer(std::int64_t least, std::int64_t most) const {
    const auto* value = place_->node->as_integer();
    if (value == nullptr || value->get() < least || value->get() > most) {
        place_->must_be_bare(fmt::format("a whole number from {} to {}", least, most));
    }
    return value->get();
}

std::string Setting::word_among(const std::vector<std::string>& choices) const { return choices[choice(choices)]; }

std::size_t Setting::choice(const std::vector<std::string>& choices) const {
    const std::string word = text();
    const auto found = std::find(choices.begin(), choices.end(), word);
    if (found == choices.end()) fail(fmt::format("{} cannot be '{}'; {}", place_->name, word, suggest(word, choices)));
    return static_cast<std::size_t>(found - choices.begin());
}

std::string Setting::written() const {
    const toml::node& node = *place_->node;
    if (node.is_table()) {
        TomlTable table;
        for (const std::string& key : keys()) table.set_copy(key, at(key));
        return table.on_one_line();
    }
    if (node.is_array()) {
        std::vector<std::string> entries;
        for (const Setting& item : items()) entries.push_back(item.written());
        return "[" + join(entries, ", ") + "]";
    }
    if (node.is_boolean()) return toml_value(flag());
    if (node.is_integer()) return toml_value(node.as_integer()->get());
    if (node.is_floating_point()) return toml_number(node.as_floating_point()->get());
    return toml_string(text());
}

std::string Setting::json_without(const std::vector<std::string>& keys) const {
    toml::table table = place_->table();
    for (const std::string& key : keys) erase_key(table, key);
    std::ostringstream json;
    json << toml::json_formatter(table);
    return json.str();
}

void Setting::fail(std::string_view why) const { place_->fail(why); }

void TomlTable::set_text(std::string_view key, std::string_view value) { add(key, toml_string(value)); }
void TomlTable::set_integer(std::string_view key, std::int64_t value) { add(key, toml_value(value)); }
void TomlTable::set_number(std::string_view key, double value) { add(key, toml_number(value)); }
void TomlTable::set_copy(std::string_view key, const Setting& value) { add(key, value.written()); }

void TomlTable::set_texts(std::string_view key, const std::vector<std::string>& texts) {
    std::vector<std::string> strings;
    strings.reserve(texts.size());
    for (const std::string& one : texts) strings.push_back(toml_string(one));
    add(key, "[" + join(strings, ", ") + "]");
}

void TomlTable::set_list(std::string_view key, const std::vector<TomlTable>& entries) {
    std::vector<std::string> lines;
    lines.reserve(entries.size());
    for (const TomlTable& entry : entries) lines.push_back(entry.on_one_line());
    add(key, list_by_lines(lines));
}

void TomlTable::set_list(std::string_view key, const std::vector<Setting>& entries) {
    std::vector<std::string> lines;
    lines.reserve(entries.size());
    for (const Setting& entry : entries) lines.push_back(entry.written());
    add(key, list_by_lines(lines));
}

std::string TomlTable::text() const { return join(pairs_, "\n") + "\n"; }

std::string TomlTable::on_one_line() const { return "{ " + join(pairs_, ", ") + " }"; }

void TomlTable::add(std::string_view key, const std::string& written_value) {
    pairs_.push_back(toml_key(key) + " = " + written_value);
}

}  // namespace kgrade
