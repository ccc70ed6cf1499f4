#include "spec/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

class Evaluator {
public:
    Evaluator(std::string_view text, const Sizes& sizes) : text_(text), rest_(trim(text)), sizes_(sizes) {}

    std::int64_t whole() {
        const std::int64_t value = sum();
        if (!rest_.empty()) fail(fmt::format("unexpected '{}'", rest_));
        return value;
    }

private:
    [[noreturn]] void fail(const std::string& why) const { throw InputError(fmt::format("in \"{}\": {}", text_, why)); }

    bool take(char symbol) {
        if (!rest_.starts_with(symbol)) return false;
        rest_ = trim(rest_.substr(1));
        return true;
    }

    void expect(char symbol) {
        if (!take(symbol)) fail(fmt::format("a '{}' is missing", symbol));
    }

    std::int64_t sum() {
        constexpr int deepest = 64;
        if (++depth_ > deepest) fail("the brackets nest too deeply");
        std::int64_t value = product();
        for (bool adds = false; (adds = take('+')) || take('-');) {
            const std::int64_t term = product();
            if (adds ? __builtin_add_overflow(value, term, &value) : __builtin_sub_overflow(value, term, &value)) {
                fail("the value is too large");
            }
        }
        --depth_;
        return value;
    }

    std::int64_t product() {
        std::int64_t value = operand();
        while (true) {
            if (take('*')) {
                if (__builtin_mul_overflow(value, operand(), &value)) fail("the value is too large");
            } else if (const bool divides = take('/'); divides || take('%')) {
                const std::int64_t divisor = operand();
                if (divisor <= 0) fail(fmt::format("it divides by {}", divisor));
                value = divides ? value / divisor : value % divisor;
            } else {
                return value;
            }
        }
    }

    std::int64_t operand() {
        if (take('(')) {
            const std::int64_t value = sum();
            expect(')');
            return value;
        }
        const auto* end = std::find_if(rest_.begin(), rest_.end(),
                                       [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
        const std::string_view word(rest_.begin(), end);
        if (word.empty()) fail("a number or a size is missing");
        rest_ = trim(rest_.substr(word.size()));
        if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
            const auto number = parse_integer(word);
            if (!number) fail(fmt::format("'{}' is not a whole number that fits 64 bits", word));
            return *number;
        }
        if ((word == "min" || word == "max") && take('(')) {
            const std::int64_t left = sum();
            expect(',');
            const std::int64_t right = sum();
            expect(')');
            return word == "min" ? std::min(left, right) : std::max(left, right);
        }
        if (const auto size = sizes_.find(word); size != sizes_.end()) return size->second;
        std::vector<std::string> names;
        for (const auto& size : sizes_) names.push_back(size.first);
        fail(fmt::format("'{}' is not a size; {}", word, suggest(word, names)));
    }

    std::string_view text_;
    std::string_view rest_;
    const Sizes& sizes_;
    int depth_ = 0;
};

}  // namespace

std::int64_t evaluate(std::string_view expression, const Sizes& sizes) { return Evaluator(expression, sizes).whole(); }

}  // namespace kgrade
