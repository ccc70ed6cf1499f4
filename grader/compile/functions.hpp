// Finds functions in a source by its text, with no macro expanded. That serves to choose a file and to explain an error
// of the compiler's, and never decides a verdict.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade {

struct FunctionText {
    enum class Body { none, empty, written };

    std::string name;
    std::string head;  ///< From its first word to the end of its parameters, on one line.
    int line = 0;      ///< Of its name.
    Body body = Body::none;

    [[nodiscard]] bool is_kernel() const;
};

/// Each declaration and definition that is marked `__global__` or `__device__`. `text` is from `source_text`.
std::vector<FunctionText> device_functions(std::string_view text);

/// The first definition of a function with that name.
std::optional<FunctionText> definition_of(std::string_view name, std::string_view text);

/// Whether `name` stands in `text`, and not as a part of a longer name.
bool has_word(std::string_view text, std::string_view name);

}  // namespace kgrade
