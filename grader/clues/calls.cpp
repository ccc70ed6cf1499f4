// Calls, launches and assignments that the compiler refuses for the number or the types of their values.
#include <algorithm>

#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

struct Usage {
    std::string_view function;
    std::string_view parameters;  ///< Those that have no default.
};

constexpr Usage usages[] = {
    {"cudaMalloc", "&pointer, bytes"},
    {"cudaFree", "pointer"},
    {"cudaMemcpy", "to, from, bytes, kind"},
    {"cudaMemcpyAsync", "to, from, bytes, kind"},
    {"cudaMemcpyToSymbol", "symbol, from, bytes"},
    {"cudaMemcpyFromSymbol", "to, symbol, bytes"},
    {"cudaMemset", "pointer, value, bytes"},
    {"atomicAdd", "&element, value"},
    {"atomicSub", "&element, value"},
    {"atomicMax", "&element, value"},
    {"atomicMin", "&element, value"},
    {"atomicExch", "&element, value"},
    {"atomicInc", "&element, limit"},
    {"atomicCAS", "&element, expected, value"},
    {"__shfl_sync", "mask, value, lane"},
    {"__shfl_up_sync", "mask, value, distance"},
    {"__shfl_down_sync", "mask, value, distance"},
    {"__shfl_xor_sync", "mask, value, lane_bits"},
    {"__ballot_sync", "mask, condition"},
    {"__any_sync", "mask, condition"},
    {"__all_sync", "mask, condition"},
    {"fill_fragment", "fragment, value"},
    {"load_matrix_sync", "fragment, pointer, stride"},
    {"store_matrix_sync", "pointer, fragment, stride, mem_row_major"},
    {"mma_sync", "sum, a, b, sum"},
};

/// As far as it tells one argument from another.
struct PlainType {
    std::string element;
    std::int64_t stars = 0;
    bool is_const = false;  ///< Of what a pointer points at.

    bool operator==(const PlainType&) const = default;
};

/// As the compiler spells it.
PlainType type_named(std::string_view text) {
    PlainType type{.stars = std::ranges::count(text, '*')};
    type.is_const = skip_prefix(text, "const ") && type.stars > 0;
    type.element = trim(text.substr(0, text.find('*')));
    return type;
}

std::optional<PlainType> type_of(const Variable* variable) {
    if (variable == nullptr || variable->extents.size() > 1) return std::nullopt;
    std::vector<std::string> words;
    for (const Token& token : variable->type) {
        if (!token.is_any({"const", "constexpr", "static", "extern", "__shared__"})) words.emplace_back(token.text);
    }
    const std::int64_t stars = variable->stars + std::ssize(variable->extents);
    return PlainType{join(words, " "), stars, stars > 0 && has_any(variable->type, {"const"})};
}

/// Of a name, perhaps with an & before it or one subscript after it.
std::optional<PlainType> type_of(Code code, const Outline& source) {
    const bool is_address = !code.empty() && code.front().is("&");
    if (is_address) code = code.subspan(1);
    const bool is_element = code.size() > 1 && code[1].is("[") && code[1].length + 1 == code.size();
    std::optional<PlainType> type = type_of(source.variable(is_element ? code.first(1) : code));
    if (!type) return std::nullopt;
    type->stars += (is_address ? 1 : 0) - (is_element ? 1 : 0);
    if (type->stars == 0) type->is_const = false;
    return type;
}

std::vector<const Call*> calls_over(const SourceLine& where, const Outline& source) {
    std::vector<const Call*> calls;
    const Function* function = source.function_at(where);
    if (function == nullptr) return calls;
    for (const Call& call : function->calls) {
        if (call.name->line <= where.line && where.line <= call.closing->line) calls.push_back(&call);
    }
    return calls;
}

std::optional<Clue> wrong_count(const Call& call, std::string_view words, const Outline& source) {
    const Function* called = source.function_named(call.name->text);
    if (called == nullptr || !contains_any(words, {"too few arguments", "too many arguments"})) return std::nullopt;
    std::vector<std::string> names;
    for (const Variable* parameter : called->parameters) {
        if (parameter == nullptr || parameter->has_initialiser) return std::nullopt;
        names.emplace_back(parameter->name->text);
    }
    const std::int64_t given = std::ssize(call.arguments);
    if (given == std::ssize(names) || (given < std::ssize(names)) != contains(words, "few")) return std::nullopt;
    return Clue{.sign = Sign::wrong_argument_count,
                .where = call.name->place(),
                .name = std::string(call.name->text),
                .code = join(names, ", "),
                .value = given,
                .bound = std::ssize(names)};
}

std::optional<Clue> wrong_use_of_cuda(const Call& call, std::string_view words, const Outline& source) {
    const auto usage = std::ranges::find(usages, call.name->text, &Usage::function);
    if (usage == std::end(usages)) return std::nullopt;
    Clue clue{.sign = Sign::wrong_argument_count,
              .where = call.name->place(),
              .name = std::string(usage->function),
              .code = std::string(usage->parameters),
              .value = std::ssize(call.arguments),
              .bound = std::ranges::count(usage->parameters, ',') + 1};
    const bool fits_none =
        contains(words, "no instance of") && contains_any(words, {"\"" + clue.name + "\"", "::" + clue.name + "\""});
    if (clue.value < clue.bound && (fits_none || contains(words, "too few arguments"))) return clue;
    if (clue.value != clue.bound) return std::nullopt;
    if (call.name->is("cudaMalloc") && fits_none) {
        const std::optional<PlainType> first = type_of(call.arguments[0], source);
        if (first && first->stars == 1 && is_plain_name(call.arguments[0])) {
            return Clue{Sign::allocation_without_address, clue.where, text_of(call.arguments[0]), "", clue.name};
        }
    }
    const bool lacks_kind = words.ends_with("parameter of type \"cudaMemcpyKind\"") && clue.code.ends_with("kind");
    if (!lacks_kind && (!fits_none || clue.name.starts_with("atomic"))) return std::nullopt;
    clue.sign = Sign::arguments_fit_no_form;
    return clue;
}

std::optional<Clue> wrong_form(const Call& call, std::string_view words) {
    const auto clue = [&](Sign sign) { return Clue{sign, call.name->place(), std::string(call.name->text)}; };
    if (call.closing[1].is("<<<")) return clue(Sign::malformed_launch);
    if (!call.configuration.empty() && contains(words, "of type \"void\" ")) return clue(Sign::kernel_returns_value);
    const auto is_declaration = [](Code argument) {
        return argument.size() > 1 && argument.back().is_name() && argument[0].is_any({"const", "int", "float"});
    };
    if (words == "type name is not allowed" && std::ranges::any_of(call.arguments, is_declaration)) {
        return clue(Sign::types_in_call);
    }
    const bool is_ambiguous = contains_any(words, {"more than one instance", "no instance of"}) &&
                              contains(words, std::string(call.name->text) + "\"");
    if (call.name->is_any({"min", "max"}) && call.arguments.size() == 2 && is_ambiguous) {
        return clue(Sign::arguments_of_two_types);
    }
    return std::nullopt;
}

std::optional<Sign> sign_of_mismatch(const PlainType& given, const PlainType& wanted) {
    if (given.stars == 0 && wanted.stars == 0) return std::nullopt;
    if (given.stars == 0) return Sign::value_for_pointer;
    if (wanted.stars == 0) return Sign::pointer_for_value;
    const bool is_same_element = given.element == wanted.element || wanted.element == "void";
    if (is_same_element && given.stars == wanted.stars && given.is_const && !wanted.is_const) return Sign::drops_const;
    if (given.element == "void") return Sign::void_pointer_needs_cast;
    return given.stars > wanted.stars ? Sign::pointer_to_pointer : Sign::pointer_of_other_type;
}

std::optional<Clue> wrong_type(const Finding& error, std::string_view words, const Outline& source) {
    const bool is_argument = words.starts_with("argument of type \"");
    if (!is_argument && !words.starts_with("a value of type \"")) return std::nullopt;
    Clue clue{.where = error.where,
              .code = std::string(between(words, "\"", "\"")),
              .other = std::string(between(words, is_argument ? "parameter of type \"" : "entity of type \"", "\""))};
    const PlainType given = type_named(clue.code);
    const PlainType wanted = type_named(clue.other);
    const std::optional<Sign> sign = sign_of_mismatch(given, wanted);
    // Behind a typedef's name, a pointer cannot be told from a value.
    if (!sign || clue.other.empty() || contains_any(words, {"aka", "_t\"", "(*)"})) return std::nullopt;
    clue.sign = *sign;
    if (!is_argument) return clue;
    for (const Call* call : calls_over(error.where, source)) {
        const Function* called = source.function_named(call->name->text);
        const bool is_cudas = call->name->text.starts_with("cuda") && wanted.element == "void";
        for (std::size_t place = 0; place < call->arguments.size(); ++place) {
            const bool takes_it =
                called != nullptr && place < called->parameters.size() && type_of(called->parameters[place]) == wanted;
            if (!(takes_it || (is_cudas && place == 0)) || type_of(call->arguments[place], source) != given) continue;
            clue.name = call->name->text;
            clue.value = static_cast<std::int64_t>(place) + 1;
            return clue;
        }
    }
    return clue;
}

}  // namespace

std::optional<Clue> clue_to_call(const Finding& error, const Outline& source) {
    const std::string& words = evidence_of<Quote>(error).text;
    for (const Call* call : calls_over(error.where, source)) {
        if (auto clue = wrong_form(*call, words)) return clue;
        if (auto clue = wrong_count(*call, words, source)) return clue;
        if (auto clue = wrong_use_of_cuda(*call, words, source)) return clue;
    }
    return wrong_type(error, words, source);
}

}  // namespace kgrade::clues
