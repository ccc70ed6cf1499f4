// Values as bytes, between two processes of one build. A number or an enum goes as it lies in memory, and a string or
// a vector behind its length. A struct goes field by field, as KGRADE_BINARY_FIELDS lists them, so that neither its
// padding nor a pointer is ever sent.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "system/error.hpp"
#include "system/one_of.hpp"
#include "system/stored_names.hpp"

namespace kgrade {

/// `visit(archive, value)` hands the archive each of the struct's fields.
template <class Struct>
struct BinaryFields {
    static_assert(std::is_empty_v<Struct>, "list this struct's fields with KGRADE_BINARY_FIELDS in worker/channel.cpp");

    template <class Archive>
    static void visit(Archive& /*archive*/, const Struct& /*record*/) {}
};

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

template <class Value>
constexpr bool is_number_or_enum = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;

/// Whether a vector of these is copied at once, since any bytes make a valid one.
template <class Value>
constexpr bool goes_in_bulk = std::is_arithmetic_v<Value> || std::is_same_v<Value, std::byte>;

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
        if constexpr (is_number_or_enum<Value>) {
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
        if constexpr (goes_in_bulk<Value>) {
            write_bytes(values.data(), values.size() * sizeof(Value));
        } else {
            for (const Value& value : values) write(value);
        }
    }

    template <class Value>
    void write(const std::optional<Value>& value) {
        write_if_present(value ? &*value : nullptr);
    }

    template <class Value>
    void write(const std::shared_ptr<const Value>& value) {
        write_if_present(value.get());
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
        write(value != nullptr);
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
        if constexpr (is_number_or_enum<Value>) {
            read_bytes(&value, sizeof value);
            require_known(value);
        } else {
            BinaryFields<Value>::visit(*this, value);
        }
    }

    void read(bool& value) {
        unsigned char byte = 0;
        read(byte);
        if (byte > 1) throw_garbled_message();
        value = byte == 1;
    }

    void read(std::string& text) {
        text.resize(read_length(sizeof(char)));
        read_bytes(text.data(), text.size());
    }

    template <class Value>
    void read(std::vector<Value>& values) {
        if constexpr (goes_in_bulk<Value>) {
            values.resize(read_length(sizeof(Value)));
            read_bytes(values.data(), values.size() * sizeof(Value));
        } else {
            // An element may be far larger than its bytes here, so the vector grows only as they are read.
            const std::size_t length = read_length(1);
            while (values.size() < length) read(values.emplace_back());
        }
    }

    template <class Value>
    void read(std::optional<Value>& value) {
        read_if_present<Value>(value);
    }

    template <class Value>
    void read(std::shared_ptr<const Value>& value) {
        std::optional<Value> held;
        read(held);
        if (held) value = std::make_shared<const Value>(std::move(*held));
    }

    template <class... Types>
    void read(std::variant<Types...>& choice) {
        if (read_those_present<Types...>(choice) != 1) throw_garbled_message();
    }

    template <class... Types>
    void read(OneOf<Types...>& choice) {
        if (read_those_present<Types...>(choice) > 1) throw_garbled_message();
    }

private:
    void read_bytes(void* data, std::size_t size) {
        if (size > rest_.size()) throw_garbled_message();
        if (size > 0) std::memcpy(data, rest_.data(), size);
        rest_ = rest_.subspan(size);
    }

    /// An enum that has names may be used to look one up.
    template <class Value>
    static void require_known(Value value) {
        if constexpr (StoredEnum<Value>) {
            if (static_cast<std::size_t>(value) >= stored_names(value).size()) throw_garbled_message();
        }
    }

    /// A length for which the message has no room is caught before memory is taken for it.
    std::size_t read_length(std::size_t least_element_bytes) {
        std::size_t length = 0;
        read(length);
        if (length > rest_.size() / least_element_bytes) throw_garbled_message();
        return length;
    }

    /// Returns whether it was.
    template <class Value, class Holder>
    bool read_if_present(Holder& holder) {
        bool is_present = false;
        read(is_present);
        if (!is_present) return false;
        Value value{};
        read(value);
        holder = std::move(value);
        return true;
    }

    /// Returns how many were.
    template <class... Types, class Choice>
    int read_those_present(Choice& choice) {
        int count = 0;
        ((count += read_if_present<Types>(choice)), ...);
        return count;
    }

    std::span<const std::byte> rest_;
};

}  // namespace kgrade
