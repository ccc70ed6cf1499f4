#include "spec/expression.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Recursive descent, with one function for each level of precedence.
class Evaluator {
public:
    Evaluator(std::string_view text, const Sizes& sizes) : text_(text), rest_(trim(text)), sizes_(sizes) {}

    std::int64_t evaluate() {
        const std::int64_t value = sum();
        if (!rest_.empty()) fail(fmt::format("unexpected '{}'", rest_));
        return value;
    }

private:
    static constexpr int deepest_nesting = 64;

    std::int64_t sum() {
        ++depth_;
        if (depth_ > deepest_nesting) fail("the brackets nest too deeply");
        std::int64_t value = product();
        while (true) {
            if (take('+')) {
                refuse_overflow(__builtin_add_overflow(value, product(), &value));
            } else if (take('-')) {
                refuse_overflow(__builtin_sub_overflow(value, product(), &value));
            } else {
                break;
            }
        }
        --depth_;
        return value;
    }

    std::int64_t product() {
        std::int64_t value = operand();
        while (true) {
            if (take('*')) {
                refuse_overflow(__builtin_mul_overflow(value, operand(), &value));
            } else if (take('/')) {
                value /= divisor();
            } else if (take('%')) {
                value %= divisor();
            } else {
                return value;
            }
        }
    }

    std::int64_t divisor() {
        const std::int64_t value = operand();
        if (value <= 0) fail(fmt::format("it divides by {}", value));
        return value;
    }

    std::int64_t operand() {
        if (take('(')) {
            const std::int64_t value = sum();
            expect(')');
            return value;
        }
        const std::string_view word = take_word();
        if (word.empty()) fail("a number or a size is missing");
        if (is_decimal_digit(word.front())) return number(word);
        if ((word == "min" || word == "max") && take('(')) return call(word);
        return size_named(word);
    }

    [[nodiscard]] std::int64_t number(std::string_view digits) const {
        const auto value = parse_integer(digits);
        if (!value) fail(fmt::format("'{}' is not a whole number that fits 64 bits", digits));
        return *value;
    }

    std::int64_t call(std::string_view function) {
        const std::int64_t left = sum();
        expect(',');
        const std::int64_t right = sum();
        expect(')');
        if (function == "min") return std::min(left, right);
        return std::max(left, right);
    }

    [[nodiscard]] std::int64_t size_named(std::string_view name) const {
        const auto size = sizes_.find(name);
        if (size == sizes_.end()) fail(fmt::format("'{}' is not a size; {}", name, suggest(name, size_names(sizes_))));
        return size->second;
    }

    bool take(char symbol) {
        if (!rest_.starts_with(symbol)) return false;
        rest_ = trim(rest_.substr(1));
        return true;
    }

    void expect(char symbol) {
        if (!take(symbol)) fail(fmt::format("a '{}' is missing", symbol));
    }

    std::string_view take_word() {
        const std::string_view word(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_identifier_letter));
        rest_ = trim(rest_.substr(word.size()));
        return word;
    }

    void refuse_overflow(bool overflowed) const {
        if (overflowed) fail("the value is too large");
    }

    [[noreturn]] void fail(const std::string& why) const { throw InputError(fmt::format("in \"{}\": {}", text_, why)); }

    std::string_view text_;
    std::string_view rest_;
    const Sizes& sizes_;
    int depth_ = 0;
};

}  // namespace

std::vector<std::string> size_names(const Sizes& sizes) {
    std::vector<std::string> names;
    names.reserve(sizes.size());
    for (const auto& size : sizes) names.push_back(size.first);
    return names;
}

std::int64_t evaluate(std::string_view expression, const Sizes& sizes) {
    return Evaluator(expression, sizes).evaluate();
}

}  // namespace kgrade
