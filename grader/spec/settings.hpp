// Typed reading and writing of TOML. In a file that people edit, every mistake, an unknown key included, is an
// InputError with the file, the line and a suggestion. This also keeps toml++, which is slow to compile, to one source
// file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/stored_names.hpp"

namespace kgrade {

class Setting {
public:
    static Setting parse(std::string_view text, const std::filesystem::path& file);

    // Of a table.
    void allow_only(const std::vector<std::string>& keys) const;
    /// In the file's order.
    [[nodiscard]] std::vector<std::string> keys() const;
    [[nodiscard]] std::optional<Setting> find(std::string_view key) const;
    [[nodiscard]] Setting at(std::string_view key) const;
    /// Refuses a `format` that is missing or later than `newest`.
    void require_format(int newest) const;

    [[nodiscard]] bool is_list() const;
    [[nodiscard]] bool is_text() const;
    /// Where it starts in its file.
    [[nodiscard]] std::size_t line() const;

    // Of any value. Each fails if the value is not of its kind.
    [[nodiscard]] std::vector<Setting> items() const;
    /// Bytes that are not UTF-8 pass through untouched.
    [[nodiscard]] std::string text() const;
    /// A string, or a whole number as text.
    [[nodiscard]] std::string expression() const;
    [[nodiscard]] bool flag() const;
    [[nodiscard]] double number(double least, double most) const;
    [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
    /// The text, which must be one of `choices`.
    [[nodiscard]] std::string word_among(const std::vector<std::string>& choices) const;
    /// The index of the text among `choices`.
    [[nodiscard]] std::size_t choice(const std::vector<std::string>& choices) const;
    template <StoredEnum Enum>
    [[nodiscard]] Enum choice() const {
        constexpr auto names = stored_names(Enum{});
        return static_cast<Enum>(choice({names.begin(), names.end()}));
    }

    /// A table as JSON with sorted keys, which neither comments nor layout change, less the keys named. "cases.weight"
    /// names `weight` in each of the `cases`. Stored digests depend on this text staying as it is.
    [[nodiscard]] std::string json_without(const std::vector<std::string>& keys) const;

    [[noreturn]] void fail(std::string_view why) const;

private:
    friend class TomlTable;
    /// The value as TOML on one line, without its comments.
    [[nodiscard]] std::string written() const;

    struct Document;
    struct Place;
    explicit Setting(std::shared_ptr<const Place> place) : place_(std::move(place)) {}
    std::shared_ptr<const Place> place_;
};

/// A table to be written. Its keys stay in the order in which they are set, and each is set once.
class TomlTable {
public:
    /// TOML cannot hold bytes that are not UTF-8, so those are written as they are shown.
    void set_text(std::string_view key, std::string_view value);
    void set_texts(std::string_view key, const std::vector<std::string>& texts);
    void set_integer(std::string_view key, std::int64_t value);
    void set_number(std::string_view key, double value);
    /// A value that was read, without its comments.
    void set_copy(std::string_view key, const Setting& value);
    /// Lists that have a line for each entry.
    void set_list(std::string_view key, const std::vector<TomlTable>& entries);
    void set_list(std::string_view key, const std::vector<Setting>& entries);

    /// As a file, with a line for each key.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string on_one_line() const;

private:
    void add(std::string_view key, const std::string& written_value);

    std::vector<std::string> pairs_;
};

}  // namespace kgrade
