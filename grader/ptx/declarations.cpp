#include "ptx/declarations.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <utility>

#include "ptx/operands.hpp"
#include "system/arithmetic.hpp"
#include "system/units.hpp"

namespace kgrade::ptx {
namespace {

constexpr std::uint64_t largest_variable = 64 * gibibyte;
/// The emulator aligns no variable further, and a compiler counts on the alignment that it asked for.
constexpr std::uint64_t largest_variable_alignment = 4 * kibibyte;
/// All that a kernel's parameters may take, so that no `alignas` on one of them asks for more.
constexpr std::uint64_t largest_parameter_alignment = 32 * kibibyte;
constexpr std::uint64_t b128_bytes = 16;

/// A predicate takes one.
std::uint64_t bytes_in(Type type) { return divide_up(type.width(), CHAR_BIT); }

std::uint64_t parse_alignment(Lexer& lexer, Space space) {
    const std::uint64_t largest = space == Space::parameter ? largest_parameter_alignment : largest_variable_alignment;
    const std::uint64_t alignment = parse_count(lexer);
    if (!std::has_single_bit(alignment) || alignment > largest) lexer.fail("unusable alignment");
    return alignment;
}

/// The directives after `.ptr` describe what is pointed at, and not the pointer.
void skip_pointee(Lexer& lexer) {
    while (lexer.at(Token::directive)) {
        if (lexer.take().text == ".align") parse_alignment(lexer, Space::parameter);
    }
}

/// The directives between a state space and the name, as a nameless variable of one element.
Variable parse_element(Lexer& lexer, Space space) {
    Variable element{.space = space};
    std::uint64_t lanes = 1;
    while (lexer.at(Token::directive)) {
        if (const std::optional<Type> type = type_named(lexer.peek().text.substr(1))) {
            lexer.take();
            element.type = *type;
            element.bytes = bytes_in(*type);
        } else if (space == Space::parameter && lexer.accept(".b128")) {
            // The emulator has no such type, but a GPU must still be given the parameter.
            element.bytes = b128_bytes;
        } else if (lexer.accept(".align")) {
            element.alignment = parse_alignment(lexer, space);
        } else if (lexer.accept(".v2")) {
            lanes = 2;
        } else if (lexer.accept(".v4")) {
            lanes = 4;
        } else if (space == Space::global && lexer.accept(".attribute")) {
            // A __managed__ variable is a plain one to every device here.
            for (const char* text : {"(", ".managed", ")"}) lexer.expect(text);
        } else if (lexer.accept(".ptr")) {
            skip_pointee(lexer);
        } else {
            lexer.fail("unknown type");
        }
    }
    if (element.bytes == 0) lexer.fail("expected a type");
    element.bytes *= lanes;
    element.alignment = std::max(element.alignment, element.bytes);
    return element;
}

void flatten(Operand operand, std::vector<Operand>& values) {
    if (operand.kind == Operand::list) {
        for (Operand& item : operand.items) flatten(std::move(item), values);
    } else {
        values.push_back(std::move(operand));
    }
}

/// The name, the extents and the initial values. An extent that is left out counts as zero.
Variable parse_declarator(Lexer& lexer, const Variable& element) {
    Variable variable = element;
    variable.name = lexer.expect(Token::word, "a name");
    while (lexer.accept("[")) {
        std::uint64_t extent = 0;
        if (!lexer.at("]")) extent = parse_count(lexer);
        if (extent != 0 && variable.bytes > largest_variable / extent) lexer.fail("the array is too large");
        variable.bytes *= extent;
        lexer.expect("]");
    }
    if (lexer.accept("=")) {
        flatten(parse_operand(lexer), variable.initial);
        const std::uint64_t initial_bytes = variable.initial.size() * bytes_in(variable.type);
        variable.bytes = std::max(variable.bytes, initial_bytes);
    }
    return variable;
}

}  // namespace

std::optional<Space> space_named(std::string_view directive) {
    if (directive == ".global") return Space::global;
    if (directive == ".const") return Space::constant;
    if (directive == ".shared") return Space::shared;
    if (directive == ".local") return Space::local;
    if (directive == ".param") return Space::parameter;
    return std::nullopt;
}

std::vector<Variable> parse_variables(Lexer& lexer, Space space) {
    const Variable element = parse_element(lexer, space);
    std::vector<Variable> variables;
    do {
        variables.push_back(parse_declarator(lexer, element));
    } while (lexer.accept(","));
    lexer.expect(";");
    return variables;
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
    std::vector<Variable> parameters;
    if (!lexer.accept("(")) return parameters;
    if (lexer.accept(")")) return parameters;
    do {
        lexer.expect(".param");
        const Variable element = parse_element(lexer, Space::parameter);
        parameters.push_back(parse_declarator(lexer, element));
    } while (lexer.accept(","));
    lexer.expect(")");
    return parameters;
}

void parse_registers(Lexer& lexer, Scope& scope) {
    const Type type = parse_element(lexer, Space::generic).type;
    do {
        const std::string name(lexer.expect(Token::word, "a register's name"));
        RegisterSet& set = scope.registers[name];
        set = {.type = type};
        if (lexer.accept("<")) {
            set.count = parse_count(lexer);
            lexer.expect(">");
        }
    } while (lexer.accept(","));
    lexer.expect(";");
}

}  // namespace kgrade::ptx
