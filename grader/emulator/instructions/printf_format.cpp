#include "emulator/instructions/printf_format.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string_view>

#include "emulator/instructions/numbers.hpp"
#include "system/arithmetic.hpp"

namespace kgrade::emulator {
namespace {

constexpr int widest_field = 256;
constexpr std::size_t longest_conversion = 2 * longest_text;
constexpr std::size_t longest_printout = 4 * longest_text;

/// What stands between a `%` and its letter. The C library only ever sees a specification that is rebuilt from these
/// checked parts.
struct Specification {
    std::string flags;
    int width = 0;
    int precision = -1;  ///< Negative for none.
    unsigned integer_bits = word_bits;

    template <class Value>
    [[nodiscard]] std::string print(const std::string& ending, Value value) const {
        const std::string format = "%" + flags + "*.*" + ending;
        std::string text(longest_conversion, '\0');
        const int length = std::snprintf(text.data(), text.size(), format.c_str(), width, precision, value);
        return text.substr(0, std::max(length, 0));
    }
};

std::string pointer_text(Address address) {
    char text[sizeof "0x0123456789abcdef"];
    std::snprintf(text, sizeof text, "0x%llx", static_cast<unsigned long long>(address));
    return text;
}

class Formatter {
public:
    Formatter(ThreadMemory& memory, Address format, Address arguments)
        : memory_(memory), format_(memory.text(format)), next_argument_(arguments) {}

    Printout expand() {
        std::string text;
        while (at_ < format_.size() && text.size() < longest_printout) {
            if (format_[at_] == '%') {
                text += conversion();
            } else {
                text += take_character();
            }
        }
        return {text, arguments_used_};
    }

private:
    [[nodiscard]] bool at_one_of(std::string_view set) const {
        return at_ < format_.size() && set.find(format_[at_]) != std::string_view::npos;
    }

    char take_character() { return format_[at_++]; }

    Bits take_argument(unsigned bytes) {
        const Address address = round_up(next_argument_, bytes);
        next_argument_ = address + bytes;
        ++arguments_used_;
        return memory_.number(address, bytes);
    }

    /// One that is narrower than an int is passed as an int.
    Bits take_integer(unsigned bits) { return take_argument(std::max(bits, word_bits) / byte_bits); }

    int take_field() {
        if (at_one_of("*")) {
            ++at_;
            return std::clamp(static_cast<int>(take_argument(sizeof(int))), -widest_field, widest_field);
        }
        int value = 0;
        while (at_one_of("0123456789")) value = std::min(value * 10 + (take_character() - '0'), widest_field);
        return value;
    }

    Specification take_specification() {
        Specification specification;
        while (at_one_of("-+ #0")) specification.flags += take_character();
        specification.width = take_field();
        if (at_one_of(".")) {
            ++at_;
            specification.precision = take_field();
        }
        while (at_one_of("hlzjtL")) {
            if (take_character() == 'h') {
                specification.integer_bits = std::max(specification.integer_bits / 2, byte_bits);
            } else {
                specification.integer_bits = wide_bits;
            }
        }
        return specification;
    }

    /// One that is not understood is printed as it stands.
    std::string conversion() {
        const std::size_t start = at_;
        ++at_;
        const Specification specification = take_specification();
        if (at_ == format_.size()) return format_.substr(start);

        const unsigned bits = specification.integer_bits;
        const std::string letter(1, take_character());
        const auto is_among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
        if (is_among("di")) {
            const long long value = sign_extend(take_integer(bits), bits);
            return specification.print("lld", value);
        }
        if (is_among("ouxX")) {
            const unsigned long long value = truncate(take_integer(bits), bits);
            return specification.print("ll" + letter, value);
        }
        if (is_among("aAeEfFgG")) {
            return specification.print(letter, std::bit_cast<double>(take_argument(sizeof(double))));
        }
        if (is_among("scp")) return specification.print("s", take_as_text(letter[0]).c_str());
        if (letter == "%") return "%";
        return format_.substr(start, at_ - start);
    }

    std::string take_as_text(char letter) {
        if (letter == 'c') return std::string(1, static_cast<char>(take_argument(sizeof(int))));
        const Address address = take_argument(sizeof(Address));
        return letter == 'p' ? pointer_text(address) : memory_.text(address);
    }

    ThreadMemory& memory_;
    std::string format_;
    std::size_t at_ = 0;
    Address next_argument_;
    Word arguments_used_ = 0;
};

}  // namespace

Printout expand_printf(ThreadMemory& memory, Address format, Address arguments) {
    return Formatter(memory, format, arguments).expand();
}

}  // namespace kgrade::emulator
