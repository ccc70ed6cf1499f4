// What lies behind a compiler's errors.
#include <algorithm>
#include <cctype>
#include <utility>

#include "clues/messages.hpp"
#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

constexpr std::string_view cuda_words[] = {
    "__global__",
    "__device__",
    "__shared__",
    "__constant__",
    "__restrict__",
    "__syncthreads",
    "__syncwarp",
    "threadIdx",
    "blockIdx",
    "blockDim",
    "gridDim",
    "warpSize",
    "dim3",
    "atomicAdd",
    "atomicMax",
    "atomicMin",
    "cudaMalloc",
    "cudaFree",
    "cudaMemcpy",
    "cudaMemset",
    "cudaMemcpyToSymbol",
    "cudaMemcpyHostToDevice",
    "cudaMemcpyDeviceToHost",
    "cudaMemcpyDeviceToDevice",
    "cudaDeviceSynchronize",
};

constexpr std::string_view headers_of_samples[] = {
    "helper_cuda.h", "helper_cuda_drvapi.h", "helper_cuda_gl.h", "helper_cusolver.h", "helper_functions.h",
    "helper_gl.h",   "helper_image.h",       "helper_math.h",    "helper_string.h",   "helper_timer.h",
};

constexpr Phrase error_phrases[] = {
    {"function call must be configured", Sign::kernel_needs_launch},
    {"must have a void return type", Sign::kernel_returns_value},
    {"initializer not allowed for __shared__", Sign::shared_with_initialiser},
    {"constexpr __host__ function(\"min\")", Sign::standard_function_in_kernel},
    {"constexpr __host__ function(\"max\")", Sign::standard_function_in_kernel},
    {"from a __global__ function", Sign::host_function_in_kernel},
    {"from a __device__ function", Sign::host_function_in_kernel},
    {"from a __host__ function", Sign::device_function_on_host},
    {"is undefined in device code", Sign::host_variable_in_kernel},
    {"\"cudaThreadSynchronize\" is undefined", Sign::removed_call},
    {"\"checkCudaErrors\" is undefined", Sign::samples_header},
    {"type \"void *\" cannot be", Sign::void_pointer_needs_cast},
    {"requires separate compilation mode", Sign::launch_in_kernel},
    {"\"__constant__\" variable declaration is not allowed inside", Sign::symbol_in_function},
    {"\"__device__\" variable declaration is not allowed inside", Sign::symbol_in_function},
    {"\"__shared__\" variable declaration is not allowed inside a host", Sign::shared_on_host},
};

/// For an error whose line has shown nothing more exact.
constexpr Phrase general_phrases[] = {
    {"\" is undefined", Sign::undeclared_name},
    {"name followed by \"::\"", Sign::unknown_qualifier},
    {"no instance of function template", Sign::template_fits_no_call},
    {"conversion function from \"dim3\"", Sign::dim3_as_number},
    {"has already been declared in the current scope", Sign::declared_twice},
    {"must have a constant value", Sign::needs_constant},
    {"must have integral or", Sign::needs_whole_number},
    {"user-defined literal operator not found", Sign::letters_after_number},
};

std::string letters_of(std::string_view name) {
    std::string letters;
    for (const char letter : name) {
        if (letter != '_') letters += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return letters;
}

/// It differs from one of CUDA's only in its underscores and its capitals.
std::optional<Clue> misspelt_keyword(const Finding& error, Code line, const Outline& source) {
    for (const Token& token : line) {
        const std::string_view name = token.text.substr(0, token.text.find('.'));
        const Variable* variable = source.variable(token);
        if (!token.is_name() || (variable != nullptr && variable->name != &token) || source.is_macro(name)) continue;
        for (const std::string_view word : cuda_words) {
            if (name == word || letters_of(name) != letters_of(word)) continue;
            // As a plain word, it may be a name of the student's own.
            const bool qualifies =
                word.ends_with("__") && &token == line.data() && line.size() > 1 && line[1].is_name();
            const bool is_refused = words_of(error).ends_with("\"" + std::string(name) + "\" is undefined");
            if (variable != nullptr || !(name.starts_with('_') || qualifies || is_refused)) continue;
            return Clue{.sign = Sign::misspelt_name,
                        .where = token.place(),
                        .name = std::string(name),
                        .other = std::string(word)};
        }
    }
    return std::nullopt;
}

std::optional<Clue> undefined_name(const Finding& error, Code line, const Outline& source) {
    if (!words_of(error).ends_with("\" is undefined")) return std::nullopt;
    Clue clue{.where = error.where, .name = quoted_name(error)};
    const auto use =
        std::ranges::find_if(line, [&](auto& one) { return one.text.substr(0, one.text.find('.')) == clue.name; });
    if (use == line.end()) return std::nullopt;
    if (use->is_any({"__shfl", "__shfl_down", "__shfl_up", "__shfl_xor", "__ballot", "__any", "__all"})) {
        clue.sign = Sign::removed_call;
        return clue;
    }
    const Function* function = source.function_at(error.where);
    if (const Function* later = source.function_named(clue.name); later != nullptr && later->name->line > use->line) {
        return Clue{Sign::defined_too_late, later->name->place(), clue.name};
    }
    std::vector<std::string> known(std::begin(cuda_words), std::end(cuda_words));
    std::optional<Clue> elsewhere;
    for (const Variable& variable : source.variables()) {
        if (variable.scope.empty() || holds(variable.scope, *use)) known.emplace_back(variable.name->text);
        if (!variable.name->is(clue.name) || function == nullptr) continue;
        const bool is_in_function = source.function_at(variable.name->place()) == function;
        if (is_in_function && variable.name < &*use) return Clue{Sign::out_of_scope, variable.name->place(), clue.name};
        if (variable.name == &*use) continue;
        if (is_in_function) return Clue{Sign::defined_too_late, variable.name->place(), clue.name};
        if (function->is_kernel) elsewhere = Clue{Sign::variable_of_other_function, variable.name->place(), clue.name};
    }
    for (const Function* other : source.used_functions()) known.emplace_back(other->name->text);
    for (const auto& macro : source.macros()) known.emplace_back(macro.first);
    std::erase(known, clue.name);
    // Any short name is close to some other.
    constexpr std::size_t shortest_misspelt = 5;
    constexpr std::size_t longest_misspelt = 64;
    if (clue.name.size() > longest_misspelt) return std::nullopt;
    const auto has_its_letters = [&](const std::string& name) {
        return letters_of(name) == letters_of(clue.name) || name == "cudaMemcpy" + clue.name;
    };
    const auto alike = std::ranges::find_if(known, has_its_letters);
    if (alike == known.end() && elsewhere) return elsewhere;
    if (alike != known.end()) clue.other = *alike;
    if (alike == known.end() && clue.name.size() >= shortest_misspelt)
        clue.other = closest(clue.name, known).value_or("");
    clue.sign = Sign::misspelt_name;
    return clue.other.empty() ? std::nullopt : std::optional(clue);
}

std::optional<Clue> missing_header(const Finding& error) {
    const std::string& words = words_of(error);
    const std::string header = words.substr(0, words.find(": "));
    const std::string name_alone = header.substr(header.rfind('/') + 1);
    if (std::ranges::count(headers_of_samples, name_alone) > 0 || name_alone.starts_with("cutil")) {
        return Clue{Sign::samples_header, error.where, header};
    }
    const std::string letters = letters_of(header);
    for (const std::string_view name : {"windows.h", "conio.h", "stdafx.h", "pch.h", "tchar.h"}) {
        if (letters == name) return Clue{Sign::windows_header, error.where, header};
    }
    return std::nullopt;
}

std::optional<Clue> newer_language(const Finding& error, Code line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
        const Token& token = line[at];
        const bool is_keyword = token.is_any({"concept", "requires", "consteval", "constinit", "<=>", "char8_t"});
        const bool is_library =
            at > 1 && line[at - 2].is("std") &&
            token.is_any({"span", "ranges", "views", "numbers", "format", "print", "println", "ssize", "bit_ceil",
                          "bit_floor", "bit_cast", "bit_width", "popcount", "midpoint", "has_single_bit", "lerp",
                          "mdspan", "integral", "floating_point"});
        const bool is_parameter = token.is("auto") && contains(words_of(error), "\"auto\" is not allowed");
        if (!is_keyword && !is_library && !is_parameter) continue;
        return Clue{Sign::newer_language, error.where, (is_library ? "std::" : "") + std::string(token.text)};
    }
    return std::nullopt;
}

/// Messages that can mean many things, and what on their line tells which.
std::optional<Clue> clue_on_line(const Finding& error, Code line, const Outline& source) {
    const std::string& words = words_of(error);
    const Function* function = source.function_at(error.where);
    const bool is_in_kernel = function != nullptr && function->is_kernel;
    for (const Token& token : line) {
        const auto clue = [&](Sign sign) { return Clue{sign, token.place(), std::string(token.text)}; };
        const Code macro = source.macro(token.text);
        if (!macro.empty() && (macro.back().is(";") || macro.front().is("=")) && words.starts_with("expected")) {
            return Clue{Sign::macro_with_punctuation, macro[0].place(), std::string(token.text), text_of(macro)};
        }
        const bool is_last = &token == &line.back();
        const Token& next = is_last ? token : (&token)[1];
        if (token.is_any({"threadIdx", "blockIdx", "blockDim", "gridDim"}) && source.variable(token) == nullptr &&
            contains_any(words, {"uint3", "dim3", "no operator"})) {
            return clue(Sign::coordinate_without_axis);
        }
        const bool is_coordinate = contains_any(token.text, {"threadIdx.", "blockIdx.", "blockDim.", "gridDim."});
        if (is_coordinate && next.is_any({"=", "+=", "++"}) && contains(words, "modifiable lvalue") &&
            source.variable(token) == nullptr)
            return clue(Sign::coordinate_assigned);
        if ((token.is("__global__") && words.starts_with("explicit type is missing")) ||
            (token.is("return") && words.starts_with("return value type") && is_in_kernel)) {
            return clue(Sign::kernel_returns_value);
        }
        const Function* called = source.function_named(token.text);
        if (called != nullptr && called->is_kernel && next.is("<<") && !has_any(line, {"<"}))
            return clue(Sign::launch_brackets);
        if (token.is(">>>") && next.is(";") && line.size() > 1 && line[1].is("<<<")) {
            return Clue{Sign::malformed_launch, token.place(), std::string(line[0].text)};
        }
        if (token.is("<<<") && !has_any(line, {">>>"}) && has_any(line, {">>"})) return clue(Sign::launch_brackets);
        if (token.text.starts_with("atomic") && contains(words, "no instance of") && contains(words, token.text) &&
            next.is("(") && next.length > 2) {
            const Code first = split_at(inside(next), {","}).front();
            const Variable* pointer = first.size() == 2 && first[0].is("&") ? source.variable(first[1]) : nullptr;
            if (pointer != nullptr && !pointer->is_scalar())
                return Clue{Sign::atomic_on_pointer, token.place(), std::string(token.text), "",
                            text_of(first.subspan(1))};
            const Variable* variable = first.empty() ? nullptr : source.variable(first.front());
            const bool is_element = first.size() > 1 && first[1].is("[") && first.back().is("]");
            const bool is_value = (!first.empty() && first.front().is("*")) ||
                                  (variable != nullptr && (variable->is_scalar() || is_element));
            return clue(is_value ? Sign::atomic_without_address : Sign::atomic_of_other_type);
        }
        const Variable* variable = source.variable(token);
        if (variable == nullptr) continue;
        const bool is_declared_int =
            variable->name == &token && variable->is_scalar() && has_any(variable->type, {"int"});
        if (is_declared_int && next.is("(") && words == "too many initializer values")
            return clue(Sign::number_as_dim3);
        const bool is_declared_array = variable->name == &token && !variable->extents.empty();
        const bool lacks_size = variable->is_shared() && words.starts_with("incomplete type");
        if (is_declared_array && (lacks_size || contains_any(words, {"a constant value", "variable length array"}))) {
            return clue(variable->is_shared() ? Sign::shared_of_variable_size : Sign::array_of_variable_size);
        }
    }
    return std::nullopt;
}

std::optional<Clue> launch_of_plain_function(const Finding& error, const Outline& source) {
    if (!contains_any(words_of(error), {"call cannot be configured", "calling a __device__ function"}))
        return std::nullopt;
    const Code line = source.line(error.where);
    const auto opening = std::ranges::find(line, "<<<", &Token::text);
    if (opening == line.end() || opening == line.begin() || !opening[-1].is_name()) return std::nullopt;
    const Function* function = source.function_named(opening[-1].text);
    if (function != nullptr && function->is_kernel) return std::nullopt;
    return Clue{Sign::lacks_global, function != nullptr ? function->name->place() : error.where,
                std::string(opening[-1].text)};
}

/// As `i` is in `int *p, i = 1` or in `i++`, so that it is meant to have no star.
bool is_used_as_number(const Variable& variable) {
    const auto counts = [&](const Token* change) { return !change[-1].is("&") && !change[1].is("="); };
    const auto is_number = [](Code value) { return value.size() == 1 && value[0].is_number() && !value[0].is("0"); };
    return is_number(variable.initial) || std::ranges::any_of(variable.assigned, is_number) ||
           std::ranges::any_of(variable.changes, counts);
}

/// As in `float* a, b`.
std::optional<Clue> star_of_first_name(const Finding& error, const Outline& source) {
    if (!contains_any(words_of(error), {"is incompatible with", "pointer", "cannot be assigned", "no instance of"})) {
        return std::nullopt;
    }
    for (const Token& token : source.line(error.where)) {
        const Variable* variable = source.variable(token);
        if (variable == nullptr || !variable->is_scalar() || variable->is_parameter) continue;
        if (!variable->type.data()[variable->type.size()].is("*") || is_used_as_number(*variable)) continue;
        return Clue{Sign::star_of_first_name, variable->name->place(), std::string(variable->name->text)};
    }
    return std::nullopt;
}

/// Only the linker objects to it.
std::optional<Clue> coordinate_on_host(const Finding& error, const Outline& source) {
    std::string_view name = words_of(error);
    const Function* function = source.function_at(error.where);
    if (!skip_prefix(name, "__device_builtin_variable_") || function == nullptr) return std::nullopt;
    return Clue{Sign::coordinate_on_host, error.where, std::string(name), "", std::string(function->name->text)};
}

/// After such a slip the compiler has lost its way, so that what else it says is of no use.
std::optional<Clue> slip_of_syntax(const Finding& error, const Outline& source) {
    const Code line = source.line(error.where);
    if (auto clue = clue_to_foreign_mark(error, source)) return clue;
    if (auto clue = misspelt_keyword(error, line, source)) return clue;
    if (auto clue = newer_language(error, line)) return clue;
    return clue_to_punctuation(error, source);
}

/// The compiler cannot read a declaration that starts with an unknown namespace or template, so what that declares is
/// unknown too.
std::optional<Clue> unknown_type_of_library(const Finding& error, const Outline& source) {
    std::optional<Clue> clue = clue_to_library(error, source);
    const Code line = source.line(error.where);
    const auto starts_type = [&](const Token& one, const Token& next) {
        return clue && one.is(clue->name) && next.is_any({"::", "<"});
    };
    return std::ranges::adjacent_find(line, starts_type) != line.end() ? clue : std::nullopt;
}

void move_to_root(Finding& error, const Clue& clue) {
    error.clue = clue;
    error.is_root = true;
    if (clue.sign == Sign::lacks_global || clue.sign == Sign::star_of_first_name) error.related = error.where;
    error.where = clue.where;
}

/// A function that is no kernel, or a name that is no pointer, spoils only the lines that have to do with it.
bool follows_from(const Clue& root, const SourceLine& where, const Outline& source) {
    const Code declared = source.line(root.where);
    const auto is_declared_there = [&](const Token& token) {
        const Variable* variable = source.variable(token);
        return token.is(root.name) || (variable != nullptr && holds(declared, *variable->name));
    };
    const bool is_inside =
        root.sign == Sign::lacks_global && source.function_at(where) == source.function_named(root.name);
    return where.line == 0 || is_inside || std::ranges::any_of(source.statements_at(where), is_declared_there);
}

}  // namespace

void study_compiler_errors(std::vector<Finding>& findings, const Outline& source) {
    bool is_first = true;
    Finding* local_root = nullptr;
    for (Finding& error : findings) {
        if (local_root != nullptr && local_root->clue) {
            if (follows_from(*local_root->clue, error.where, source)) continue;
            local_root->clue->unexplained.push_back(error.where);
        }
        if (error.cause == Cause::missing_header) error.clue = missing_header(error);
        if (auto clue = coordinate_on_host(error, source)) return move_to_root(error, *clue);
        if (error.cause == Cause::solve_signature || error.cause == Cause::kernel_signature)
            error.clue = clue_to_declaration(error, source);
        if (error.cause != Cause::compiler_error && error.cause != Cause::unfinished_source) continue;
        if (std::exchange(is_first, false)) {
            std::optional<Clue> root = slip_of_syntax(error, source);
            if (!root) root = unknown_type_of_library(error, source);
            if (root) return move_to_root(error, *root);
        }
        std::optional<Clue> root = launch_of_plain_function(error, source);
        if (!root) root = star_of_first_name(error, source);
        if (root && local_root == nullptr) {
            move_to_root(error, *root);
            local_root = &error;
            continue;
        }

        const Code line = source.line(error.where);
        error.clue = root ? root : clue_to_declaration(error, source);
        if (error.clue && error.where.line == 0) error.where = error.clue->where;
        if (!error.clue) error.clue = clue_to_call(error, source);
        if (!error.clue) error.clue = clue_by_phrase(error, error_phrases);
        if (!error.clue) error.clue = clue_to_library(error, source);
        if (!error.clue) error.clue = undefined_name(error, line, source);
        if (!error.clue) error.clue = clue_on_line(error, line, source);
        if (!error.clue) error.clue = clue_to_operand(error, source);
        if (!error.clue) error.clue = clue_by_phrase(error, general_phrases);
    }
}

}  // namespace kgrade::clues
