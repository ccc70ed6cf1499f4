// Values as bytes, between two processes of one build. What is trivially copyable goes as it lies in memory, a string
// or a vector goes behind its length, and any other struct goes field by field, as KGRADE_BINARY_FIELDS lists them.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "system/error.hpp"
#include "system/one_of.hpp"

namespace kgrade {

/// `visit(archive, value)` hands the archive each of the struct's fields.
template <class Struct>
struct BinaryFields;

/// The names only stand for the fields in order, and a list that is too short or too long does not compile.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and names
#define KGRADE_BINARY_FIELDS(Struct, ...)                    \
    template <>                                              \
    struct BinaryFields<Struct> {                            \
        template <class Archive, class Value>                \
        static void visit(Archive& archive, Value& record) { \
            auto& [__VA_ARGS__] = record;                    \
            archive.fields(__VA_ARGS__);                     \
        }                                                    \
    };
// NOLINTEND(bugprone-macro-parentheses)

[[noreturn]] inline void throw_garbled_message() {
    throw MachineError("a message between kgrade and its worker is garbled");
}

class BinaryWriter {
public:
    [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(bytes_)); }

    template <class... Values>
    void fields(const Values&... values) {
        (write(values), ...);
    }

    template <class Value>
    void write(const Value& value) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            write_bytes(&value, sizeof value);
        } else {
            BinaryFields<Value>::visit(*this, value);
        }
    }

    void write(const std::string& text) {
        write(text.size());
        write_bytes(text.data(), text.size());
    }

    template <class Value>
    void write(const std::vector<Value>& values) {
        write(values.size());
        if constexpr (std::is_trivially_copyable_v<Value>) {
            write_bytes(values.data(), values.size() * sizeof(Value));
        } else {
            for (const Value& value : values) write(value);
        }
    }

    template <class Value>
    void write(const std::optional<Value>& value) {
        write_if_present(value ? &*value : nullptr);
    }

    // A choice goes as one optional value for each of its types.
    template <class... Types>
    void write(const std::variant<Types...>& choice) {
        (write_if_present(std::get_if<Types>(&choice)), ...);
    }

    template <class... Types>
    void write(const OneOf<Types...>& choice) {
        (write_if_present(choice.template find<Types>()), ...);
    }

private:
    void write_bytes(const void* data, std::size_t size) {
        if (size > 0) bytes_.append(static_cast<const char*>(data), size);
    }

    template <class Value>
    void write_if_present(const Value* value) {
        write(static_cast<std::uint8_t>(value != nullptr));
        if (value != nullptr) write(*value);
    }

    std::string bytes_;
};

/// Reads into values that are as their default constructors leave them.
class BinaryReader {
public:
    explicit BinaryReader(std::span<const std::byte> bytes) : rest_(bytes) {}

    [[nodiscard]] bool at_end() const { return rest_.empty(); }

    template <class... Values>
    void fields(Values&... values) {
        (read(values), ...);
    }

    template <class Value>
    void read(Value& value) {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            read_bytes(&value, sizeof value);
        } else {
            BinaryFields<Value>::visit(*this, value);
        }
    }

    void read(std::string& text) {
        text.resize(read_length());
        read_bytes(text.data(), text.size());
    }

    template <class Value>
    void read(std::vector<Value>& values) {
        values = std::vector<Value>(read_length());
        if constexpr (std::is_trivially_copyable_v<Value>) {
            read_bytes(values.data(), values.size() * sizeof(Value));
        } else {
            for (Value& value : values) read(value);
        }
    }

    template <class Value>
    void read(std::optional<Value>& value) {
        read_if_present<Value>(value);
    }

    template <class... Types>
    void read(std::variant<Types...>& choice) {
        (read_if_present<Types>(choice), ...);
    }

    template <class... Types>
    void read(OneOf<Types...>& choice) {
        (read_if_present<Types>(choice), ...);
    }

private:
    void read_bytes(void* data, std::size_t size) {
        if (size > rest_.size()) throw_garbled_message();
        if (size > 0) std::memcpy(data, rest_.data(), size);
        rest_ = rest_.subspan(size);
    }

    /// Each element takes a byte at least, so a wrong length is caught before memory is taken for it.
    std::size_t read_length() {
        std::size_t length = 0;
        read(length);
        if (length > rest_.size()) throw_garbled_message();
        return length;
    }

    template <class Value, class Holder>
    void read_if_present(Holder& holder) {
        std::uint8_t is_present = 0;
        read(is_present);
        if (is_present == 0) return;
        Value value{};
        read(value);
        holder = std::move(value);
    }

    std::span<const std::byte> rest_;
};

}  // namespace kgrade
