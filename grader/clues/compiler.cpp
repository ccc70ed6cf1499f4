// What lies behind a compiler's messages. Its words are the only form in which it gives them, so they are read here.
#include <algorithm>
#include <cctype>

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

struct Phrase {
    std::string_view words;
    Sign sign;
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

constexpr Phrase warning_phrases[] = {
    {"is used before its value is set", Sign::used_before_set},
    {"cannot be directly written in a host function", Sign::symbol_used_by_host},
    {"cannot be directly read in a host function", Sign::symbol_used_by_host},
    {"missing return statement", Sign::missing_return},
    {"pointless comparison of unsigned integer", Sign::unsigned_never_negative},
    {"may have been intended", Sign::assignment_as_test},
    {"expression has no effect", Sign::no_effect},
    {"subscript out of range", Sign::undefined_by_warning},
    {"division by zero", Sign::undefined_by_warning},
    {"integer operation result is out of range", Sign::undefined_by_warning},
    {"shift count is", Sign::undefined_by_warning},
    {"returning pointer to local variable", Sign::undefined_by_warning},
};

const std::string& words_of(const Finding& finding) { return evidence_of<Quote>(finding).text; }

std::string quoted_name(const Finding& finding) {
    const std::string_view quoted = between(words_of(finding), "\"", "\"");
    return std::string(quoted.substr(0, quoted.find('(')));
}

std::optional<Clue> clue_by_phrase(const Finding& finding, std::span<const Phrase> phrases) {
    for (const Phrase& phrase : phrases) {
        if (contains(words_of(finding), phrase.words)) return Clue{phrase.sign, finding.where, quoted_name(finding)};
    }
    return std::nullopt;
}

/// The ASCII mark that a word processor or an input method has put this one for. 0 for any other character.
char ascii_for(std::string_view character) {
    constexpr std::pair<std::string_view, char> marks[] = {
        {"\u201C", '"'}, {"\u201D", '"'}, {"\u2018", '\''}, {"\u2019", '\''}, {"\u2212", '-'}, {"\u2013", '-'},
        {"\u2014", '-'}, {"\u00D7", '*'}, {"\u2217", '*'},  {"\u3001", ','},  {"\u3002", '.'}, {"\u3010", '['},
        {"\u3011", ']'}, {"\u300A", '<'}, {"\u300B", '>'},  {"\u037E", ';'},  {"\u3000", ' '},
    };
    for (const auto& [mark, ascii] : marks) {
        if (character == mark) return ascii;
    }
    // The full-width forms are in ASCII's order. In UTF-8, only their last two bytes differ.
    if (character < "\uFF01" || character > "\uFF5E" || character.size() != 3) return 0;
    return static_cast<char>(' ' + (character[1] & 1) * 64 + (character[2] & 63));
}

std::optional<Clue> foreign_mark(const Finding& error, Code file) {
    for (const Token& token : file) {
        const char ascii = ascii_for(token.text);
        if (ascii == 0 || token.line > error.where.line || token.line + 1 < error.where.line) continue;
        const Sign sign = token.text >= "\uFF01" ? Sign::full_width_mark : Sign::typeset_mark;
        return Clue{.sign = sign, .where = token.place(), .code = std::string(token.text), .other = {ascii}};
    }
    return std::nullopt;
}

/// The count says that one is missing, and the indentation where.
std::optional<Clue> unpaired_brace(const Finding& error, Code file) {
    const auto surplus = std::ranges::count(file, "{", &Token::text) - std::ranges::count(file, "}", &Token::text);
    if (surplus == 0) return std::nullopt;
    std::vector<const Token*> open;
    const Token* unpaired = nullptr;
    for (std::size_t at = 0; at < file.size() && unpaired == nullptr; ++at) {
        const Token& token = file[at];
        const bool starts_function =
            token.is_any({"__global__", "void"}) && token.indent == 0 && at > 0 && file[at - 1].line != token.line;
        if (surplus > 0 && starts_function && !open.empty()) unpaired = open.back();
        if (token.is("{")) open.push_back(&token);
        if (!token.is("}")) continue;
        const bool is_alone = at > 0 && file[at - 1].line != token.line;
        if (open.empty() || (surplus < 0 && is_alone && token.indent > open.back()->indent)) {
            unpaired = &token;
        } else if (surplus > 0 && is_alone && token.indent < open.back()->indent) {
            unpaired = open.back();
        } else {
            open.pop_back();
        }
    }
    if (unpaired == nullptr && !open.empty()) unpaired = open.back();
    if (unpaired == nullptr || (error.where.line != 0 && error.where.line < unpaired->line)) return std::nullopt;
    return Clue{.sign = surplus > 0 ? Sign::unclosed_brace : Sign::unopened_brace, .where = unpaired->place()};
}

/// Both the file and the error's line have more of one than of its partner.
std::optional<Clue> unpaired_bracket(const Finding& error, Code file, Code line) {
    for (const auto& [opening, closing] : {std::pair{"(", ")"}, std::pair{"[", "]"}}) {
        const auto surplus = [](Code code, std::string_view one, std::string_view partner) {
            return std::ranges::count(code, one, &Token::text) - std::ranges::count(code, partner, &Token::text);
        };
        const std::int64_t unclosed = surplus(line, opening, closing);
        if (unclosed == 0 || unclosed != surplus(file, opening, closing)) continue;
        return Clue{.sign = Sign::unpaired_bracket,
                    .where = error.where,
                    .code = unclosed > 0 ? opening : closing,
                    .other = unclosed > 0 ? closing : opening};
    }
    return std::nullopt;
}

std::optional<Clue> malformed_statement(const Finding& error, Code line) {
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at].is("else") && words_of(error) == "expected a statement")
            return Clue{Sign::stray_else, error.where};
        if (!line[at].is("for") || at + 1 == line.size()) continue;
        const Code head = inside(line[at + 1]);
        if (has_any(head, {","}) && !has_any(head, {":"}) && std::ranges::count(head, ";", &Token::text) < 2) {
            return Clue{Sign::commas_in_for, error.where};
        }
    }
    return std::nullopt;
}

/// The compiler notices at the next line.
std::optional<Clue> missing_semicolon(const Finding& error, Code file, Code line) {
    if (!words_of(error).starts_with("expected a \";\"") || line.empty() || line.data() == file.data())
        return std::nullopt;
    const Token& last = line.data()[-1];
    if (!last.is_any({")", "]", "++", "--", "return"}) && !last.is_number() && !last.is_name()) return std::nullopt;
    if (last.is_any({"else", "do"}) || (!line.front().is_name() && !line.front().is("}"))) return std::nullopt;
    if (last.is(")")) {
        const auto closes_there = [&](const Token& token) { return &token + token.length - 1 == &last; };
        const auto opening = std::ranges::find_if(file, closes_there);
        if (opening == file.begin() || &*opening == &last || opening[-1].is_any({"if", "for", "while"}))
            return std::nullopt;
    }
    return Clue{.sign = Sign::missing_semicolon, .where = last.place()};
}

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
        if (is_in_function) return Clue{Sign::defined_too_late, variable.name->place(), clue.name};
        if (function->is_kernel) elsewhere = Clue{Sign::variable_of_other_function, variable.name->place(), clue.name};
    }
    if (elsewhere) return elsewhere;
    for (const Function* other : source.used_functions()) known.emplace_back(other->name->text);
    // Any short name is close to some other.
    constexpr std::size_t shortest_misspelt = 5;
    constexpr std::size_t longest_misspelt = 64;
    if (clue.name.size() > longest_misspelt) return std::nullopt;
    const auto has_its_letters = [&](const std::string& name) { return letters_of(name) == letters_of(clue.name); };
    const auto alike = std::ranges::find_if(known, has_its_letters);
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
            const Variable* variable = first.empty() ? nullptr : source.variable(first.front());
            const bool is_value = variable != nullptr && (variable->is_scalar() || first.back().is("]"));
            return clue(is_value ? Sign::atomic_without_address : Sign::atomic_of_other_type);
        }
        const Variable* variable = source.variable(token);
        if (variable == nullptr) continue;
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

/// As in `float* a, b`.
std::optional<Clue> star_of_first_name(const Finding& error, const Outline& source) {
    if (!contains_any(words_of(error), {"is incompatible with", "pointer", "cannot be assigned", "no instance of"})) {
        return std::nullopt;
    }
    for (const Token& token : source.line(error.where)) {
        const Variable* variable = source.variable(token);
        if (variable == nullptr || !variable->is_scalar() || variable->is_parameter) continue;
        if (!variable->type.data()[variable->type.size()].is("*")) continue;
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
    const Code file = source.file(error.where.file);
    const Code line = source.line(error.where);
    if (auto clue = foreign_mark(error, file)) return clue;
    if (auto clue = misspelt_keyword(error, line, source)) return clue;
    if (auto clue = unpaired_brace(error, file)) return clue;
    if (auto clue = unpaired_bracket(error, file, line)) return clue;
    if (auto clue = malformed_statement(error, line)) return clue;
    if (auto clue = newer_language(error, line)) return clue;
    return missing_semicolon(error, file, line);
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

}  // namespace

void study_compiler_errors(std::vector<Finding>& findings, const Outline& source) {
    bool is_first = true;
    for (Finding& error : findings) {
        if (error.cause == Cause::missing_header) error.clue = missing_header(error);
        if (auto clue = coordinate_on_host(error, source)) return move_to_root(error, *clue);
        if (error.cause != Cause::compiler_error && error.cause != Cause::unfinished_source) continue;
        std::optional<Clue> root = is_first ? slip_of_syntax(error, source) : std::nullopt;
        if (!root) root = launch_of_plain_function(error, source);
        if (!root) root = star_of_first_name(error, source);
        if (!root && is_first) root = unknown_type_of_library(error, source);
        is_first = false;
        if (root) return move_to_root(error, *root);

        const Code line = source.line(error.where);
        error.clue = clue_to_call(error, source);
        if (!error.clue) error.clue = clue_by_phrase(error, error_phrases);
        if (!error.clue) error.clue = clue_to_library(error, source);
        if (!error.clue) error.clue = undefined_name(error, line, source);
        if (!error.clue) error.clue = clue_on_line(error, line, source);
        if (!error.clue) error.clue = clue_to_operand(error, source);
        if (!error.clue) error.clue = clue_by_phrase(error, general_phrases);
    }
}

std::optional<Clue> clue_to_warning(const Finding& finding, const Outline& source) {
    if (finding.cause != Cause::compiler_warning) return std::nullopt;
    std::optional<Clue> clue = clue_by_phrase(finding, warning_phrases);
    const Code line = source.line(finding.where);
    const auto named = std::ranges::find(line, quoted_name(finding), &Token::text);
    const Variable* variable = named == line.end() ? nullptr : source.variable(*named);
    const Function* function = source.function_at(finding.where);
    if (variable != nullptr && function != nullptr) {
        const bool is_unused =
            contains(words_of(finding), "set but never used") ||
            (contains(words_of(finding), "never referenced") && function->is_kernel && variable->has_initialiser);
        if (is_unused) return Clue{Sign::value_never_used, finding.where, quoted_name(finding)};
        const bool is_buffer = variable->stars == 1 && variable->extents.empty() && function == source.entry();
        if (clue && clue->sign == Sign::used_before_set && is_buffer) clue->sign = Sign::used_before_allocated;
    }
    if (!clue || clue->sign != Sign::no_effect) return clue;
    for (const Test& test : function == nullptr ? std::vector<Test>{} : function->tests) {
        if (test.condition.empty() || test.governed.empty() || test.condition[0].line != finding.where.line) continue;
        if (split_at(test.condition, {","}).size() > 1)
            return Clue{Sign::comma_in_test, finding.where, "", text_of(test.condition)};
        const std::vector<Code> parts = split_at(inside(test.governed[0]), {";"});
        if (parts.size() == 3 && !parts[2].empty() &&
            !has_any(parts[2], {"=", "++", "--", "+=", "-=", "*=", "/=", "<<=", ">>="})) {
            return Clue{Sign::step_without_store, finding.where, text_of(parts[2].first(1)), text_of(parts[2])};
        }
    }
    for (std::size_t at = 1; at < line.size(); ++at) {
        const bool is_bare_list = line[at].is("(") && line[at - 1].is_any({"=", "<<<", ","});
        if (is_bare_list && split_at(inside(line[at]), {","}).size() > 1) {
            return Clue{
                .sign = Sign::comma_for_dim3, .where = finding.where, .code = text_of({&line[at], line[at].length})};
        }
        if (line[at].is(";") && line[at - 1].is_any({"__syncthreads", "__syncwarp", "cudaDeviceSynchronize"})) {
            return Clue{Sign::call_without_parentheses, finding.where, std::string(line[at - 1].text)};
        }
    }
    return clue;
}

}  // namespace kgrade::clues
