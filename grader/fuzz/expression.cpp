// Spec expressions: any text gives a number or an InputError, and brackets around it change nothing.
#include "spec/expression.hpp"

#include <algorithm>

#include "fuzz/promise.hpp"
#include "system/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace kgrade;
    static const Sizes sizes{{"m", 1}, {"n", 4099}, {"rows", INT32_MAX}};
    const std::string text(data, data + size);
    std::int64_t value = 0;
    try {
        value = evaluate(text, sizes);
    } catch (const InputError&) {
        return 0;
    }
    // With many more, one further pair could pass the limit on nesting.
    constexpr int most_brackets = 32;
    if (std::count(text.begin(), text.end(), '(') > most_brackets) return 0;
    promise(evaluate("1 * (" + text + ") + 0", sizes) == value, "brackets keep the value");
    return 0;
}
