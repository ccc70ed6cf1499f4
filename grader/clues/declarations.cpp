// Declarations that the compiler refuses, or that are not the ones which the assignment calls for.
#include <algorithm>
#include <cstdlib>

#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

/// Only by what has one spelling: the number of parameters, their stars, and the const of an array.
std::optional<Clue> differing_parameter(const Function& function, std::string_view signature) {
    const std::vector<std::string_view> wanted = split(between(signature, "(", ")"), ',');
    Clue clue{.sign = Sign::wrong_parameter_count,
              .where = function.name->place(),
              .value = std::ssize(function.parameters),
              .bound = std::ssize(wanted)};
    if (clue.value != clue.bound) return clue;
    for (std::size_t place = 0; place < wanted.size(); ++place) {
        const Variable* parameter = function.parameters[place];
        if (parameter == nullptr || bytes_of_type(parameter->type) == 0) continue;
        const std::int64_t stars = std::ranges::count(wanted[place], '*');
        const bool is_const = trim(wanted[place]).starts_with("const ");
        if (parameter->stars == stars && (stars == 0 || has_any(parameter->type, {"const"}) == is_const)) continue;
        clue.sign = Sign::wrong_parameter;
        clue.code = text_of({parameter->type.data(), parameter->name + 1});
        clue.other = trim(wanted[place]);
        return clue;
    }
    return std::nullopt;
}

/// Of "uses too much shared data (0x20000 bytes, 0xc000 max)", which has no line. The largest array that counts
/// towards it stands for all.
std::optional<Clue> arrays_too_large(const std::string& words, const Outline& source) {
    const bool is_shared = contains(words, "too much shared data");
    if (!is_shared && !contains(words, "too much global constant data")) return std::nullopt;
    const auto figure_after = [&](std::string_view mark) {
        return std::strtoll(words.c_str() + std::min(words.rfind(mark), words.size() - mark.size()) + mark.size(),
                            nullptr, 0);
    };
    Clue clue{.sign = Sign::arrays_too_large,
              .name = is_shared ? "__shared__" : "__constant__",
              .value = figure_after("("),
              .bound = figure_after(", ")};
    const std::string name = readable_symbol(std::string(between(words, "'", "'")));
    const Function* kernel = is_shared ? source.function_named(name.substr(0, name.find('<'))) : nullptr;
    if (kernel != nullptr) clue.where = kernel->name->place();
    const auto counts = [&](const Variable& array) {
        if (!has_any(array.type, {clue.name})) return false;
        const auto names_it = [&](const Token& token) { return source.variable(token) == &array; };
        return !is_shared || (kernel != nullptr && std::ranges::any_of(kernel->body, names_it));
    };
    const Scene scene(source, nullptr, {});
    double largest = 0;
    for (const Variable& array : source.variables()) {
        const std::int64_t count = counts(array) ? scene.element_count_of(array).value_or(0) : 0;
        const double bytes = static_cast<double>(count) * std::max(array.element_bytes(), 1);
        if (bytes <= largest) continue;
        largest = bytes;
        clue.where = array.name->place();
    }
    return clue;
}

std::optional<Clue> incomplete_declaration(const Finding& error, const std::string& words, const Outline& source) {
    const Code line = source.line(error.where);
    if (has_any(line, {"fragment"}) && contains_any(words, {"incomplete type", "is not a type name"})) {
        return Clue{Sign::no_such_fragment, error.where};
    }
    for (const Token& token : line) {
        const Variable* variable = source.variable(token);
        if (variable == nullptr || variable->name != &token) continue;
        const Code type = variable->type;
        // In `float[8] tile`, it is the type that stands where the name belongs.
        if (bytes_of_type({&token, 1}) != 0) continue;
        if (type.size() == 1 && type[0].is_any({"__shared__", "__constant__", "__device__"})) {
            return Clue{Sign::declared_without_type, error.where, std::string(token.text)};
        }
        const bool lacks_extent = std::ranges::any_of(variable->extents, &Code::empty);
        const bool is_plain_shared = variable->is_shared() && !has_any(type, {"extern"});
        if (lacks_extent && !is_plain_shared && contains_any(words, {"incomplete type", "elements of this type"})) {
            return Clue{Sign::declared_without_size, error.where, std::string(token.text)};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Clue> clue_to_declaration(const Finding& error, const Outline& source) {
    const std::string& words = evidence_of<Quote>(error).text;
    const Function* entry = source.entry();
    if (error.cause == Cause::solve_signature)
        return entry == nullptr ? std::nullopt : differing_parameter(*entry, words);
    if (error.cause == Cause::kernel_signature) {
        const Function* kernel = source.function_at(error.where);
        const bool is_plain = std::ranges::count(words, '(') == 1 && !contains(words, "<");
        return kernel == nullptr || !is_plain ? std::nullopt : differing_parameter(*kernel, words);
    }
    if (error.cause != Cause::compiler_error) return std::nullopt;
    if (entry != nullptr && entry->is_kernel && contains(words, "requires separate compilation mode")) {
        return Clue{Sign::entry_is_kernel, entry->name->place(), std::string(entry->name->text)};
    }
    if (auto clue = arrays_too_large(words, source)) return clue;
    return incomplete_declaration(error, words, source);
}

}  // namespace kgrade::clues
