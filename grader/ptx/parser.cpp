#include "ptx/parser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "ptx/operands.hpp"

namespace kgrade::ptx {
namespace {

constexpr std::uint64_t largest_variable = std::uint64_t{1} << 36;

std::optional<Space> space_named(std::string_view directive) {
    if (directive == ".global") return Space::global;
    if (directive == ".const") return Space::constant;
    if (directive == ".shared") return Space::shared;
    if (directive == ".local") return Space::local;
    if (directive == ".param") return Space::parameter;
    return std::nullopt;
}

void flatten(Operand operand, std::vector<Operand>& values) {
    if (operand.kind != Operand::list) return values.push_back(std::move(operand));
    for (Operand& item : operand.items) flatten(std::move(item), values);
}

/// Undoes the escapes of a quoted path, in which bytes outside ASCII are octal.
std::string unquote(std::string_view quoted) {
    std::string text;
    const auto octal = [&](std::size_t i) { return i < quoted.size() && quoted[i] >= '0' && quoted[i] <= '7'; };
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
        if (quoted[i] == '\\' && octal(i + 1) && octal(i + 2) && octal(i + 3)) {
            text += static_cast<char>((quoted[i + 1] - '0') * 64 + (quoted[i + 2] - '0') * 8 + (quoted[i + 3] - '0'));
            i += 3;
        } else {
            text += quoted[quoted[i] == '\\' ? ++i : i];
        }
    }
    return text;
}

class Parser {
public:
    explicit Parser(std::string_view text) : lexer_(text) {}

    Module parse_module() {
        while (lexer_.peek().kind != Token::end) {
            if (lexer_.accept(";")) continue;
            const std::size_t line = lexer_.peek().line;
            const std::string_view directive = lexer_.expect(Token::directive, "a directive");
            if (directive == ".entry" || directive == ".func") {
                parse_function(directive == ".entry");
            } else if (const auto space = space_named(directive)) {
                parse_module_variables(*space);
            } else if (directive == ".file") {
                const std::uint64_t number = parse_count(lexer_);
                module_.files[number] = unquote(lexer_.expect(Token::string, "a path"));
                lexer_.skip_line(line);
            } else if (directive == ".section") {
                while (lexer_.peek().kind != Token::end && !lexer_.accept("}")) lexer_.take();
            } else if (directive != ".visible" && directive != ".extern" && directive != ".weak" &&
                       directive != ".common") {
                lexer_.skip_line(line);
            }
        }
        return std::move(module_);
    }

private:
    void skip_statement() {
        while (lexer_.peek().kind != Token::end && !lexer_.accept(";")) lexer_.take();
    }

    void parse_module_variables(Space space) {
        try {
            for (Variable& variable : parse_variables(space)) module_.variables.push_back(std::move(variable));
        } catch (const SyntaxError&) {
            skip_statement();
        }
    }

    /// The directives between a state space and the name, as a nameless variable of one element.
    Variable parse_element(Space space) {
        Variable element{.space = space};
        std::uint64_t lanes = 1;
        bool pointee = false;  // After `.ptr`, an alignment describes what is pointed at.
        while (lexer_.peek().kind == Token::directive) {
            if (const auto type = type_named(lexer_.peek().text.substr(1))) {
                element.type = *type;
                element.bytes = (type->width() + 7) / 8;
            } else if (lexer_.accept(".align")) {
                const std::uint64_t alignment = parse_count(lexer_);
                if (!std::has_single_bit(alignment) || alignment > 4096) lexer_.fail("unusable alignment");
                if (!pointee) element.alignment = alignment;
                continue;
            } else if (lexer_.at(".v2") || lexer_.at(".v4")) {
                lanes = lexer_.at(".v2") ? 2 : 4;
            } else if (lexer_.at(".ptr")) {
                pointee = true;
            } else if (!pointee) {
                lexer_.fail("unknown type");
            }
            lexer_.take();
        }
        if (element.bytes == 0) lexer_.fail("expected a type");
        element.bytes *= lanes;
        element.alignment = std::max(element.alignment, element.bytes);
        return element;
    }

    Variable parse_declarator(Variable variable) {
        variable.name = lexer_.expect(Token::word, "a name");
        while (lexer_.accept("[")) {
            const std::uint64_t extent = lexer_.at("]") ? 0 : parse_count(lexer_);
            if (extent != 0 && variable.bytes > largest_variable / extent) lexer_.fail("the array is too large");
            variable.bytes *= extent;
            lexer_.expect("]");
        }
        if (lexer_.accept("=")) {
            flatten(parse_operand(lexer_), variable.initial);
            const std::uint64_t given = variable.initial.size() * ((variable.type.width() + 7) / 8);
            variable.bytes = std::max(variable.bytes, given);
        }
        return variable;
    }

    std::vector<Variable> parse_variables(Space space) {
        const Variable element = parse_element(space);
        std::vector<Variable> variables;
        do {
            variables.push_back(parse_declarator(element));
        } while (lexer_.accept(","));
        lexer_.expect(";");
        return variables;
    }

    static void declare(Function& function, int scope, Variable variable) {
        function.scopes[scope].variables[variable.name] = function.variables.size();
        function.variables.push_back(std::move(variable));
    }

    std::size_t parse_parameters(Function& function) {
        std::size_t count = 0;
        if (!lexer_.accept("(") || lexer_.accept(")")) return count;
        do {
            lexer_.expect(".param");
            declare(function, 0, parse_declarator(parse_element(Space::parameter)));
            ++count;
        } while (lexer_.accept(","));
        lexer_.expect(")");
        return count;
    }

    void parse_function(bool is_kernel) {
        Function function{.is_kernel = is_kernel};
        function.scopes.emplace_back();
        function.results = parse_parameters(function);
        function.name = lexer_.expect(Token::word, "the function's name");
        function.parameters = parse_parameters(function);
        while (!lexer_.accept(";")) {
            if (lexer_.peek().kind == Token::end) lexer_.fail("expected the function's body");
            if (lexer_.accept("{")) {
                parse_body(function);
                break;
            }
            if (lexer_.take().text == ".pragma") skip_statement();
        }
        const auto [entry, is_new] = function_numbers_.try_emplace(function.name, module_.functions.size());
        if (is_new) module_.functions.emplace_back();
        if (is_new || function.defined) module_.functions[entry->second] = std::move(function);
    }

    void parse_body(Function& function) {
        function.defined = true;
        location_ = -1;
        for (int scope = 0, depth = 0; scope >= 0;) {
            if (lexer_.peek().kind == Token::end) lexer_.fail("expected '}'");
            if (lexer_.accept("{")) {
                if (++depth > nesting_limit) lexer_.fail("nested too deeply");
                function.scopes.push_back({.parent = scope});
                scope = static_cast<int>(function.scopes.size() - 1);
            } else if (lexer_.accept("}")) {
                scope = function.scopes[scope].parent;
                --depth;
            } else if (!lexer_.accept(";")) {
                Statement statement{.scope = scope, .location = location_};
                try {
                    parse_statement(function, statement);
                } catch (const SyntaxError& error) {
                    statement.error = error.what();
                    skip_statement();
                }
                if (!statement.opcode.empty() || !statement.error.empty()) {
                    function.body.push_back(std::move(statement));
                }
            }
        }
    }

    void parse_statement(Function& function, Statement& statement) {
        if (lexer_.peek().kind == Token::directive) return parse_directive(function, statement);
        if (lexer_.accept("@")) {
            const bool negated = lexer_.accept("!");
            statement.guard = {Operand::name, negated, false, std::string(lexer_.expect(Token::word, "a predicate"))};
        }
        std::string word(lexer_.expect(Token::word, "an instruction"));
        if (lexer_.accept(":")) {
            Scope& scope = function.scopes[statement.scope];
            if (lexer_.accept(".branchtargets")) {
                scope.branch_tables[word] = parse_operands();
            } else {
                scope.labels[word] = function.body.size();
            }
            return;
        }
        while (lexer_.peek().kind == Token::directive) word += lexer_.take().text;
        statement.opcode = std::move(word);
        statement.operands = parse_operands();
    }

    std::vector<Operand> parse_operands() {
        std::vector<Operand> operands;
        if (lexer_.accept(";")) return operands;
        do {
            operands.push_back(parse_operand(lexer_));
        } while (lexer_.accept(","));
        lexer_.expect(";");
        return operands;
    }

    void parse_directive(Function& function, Statement& statement) {
        const std::string_view directive = lexer_.take().text;
        if (directive == ".loc") return parse_location();
        if (directive == ".pragma" || directive == ".callprototype" || directive == ".calltargets") {
            return skip_statement();
        }
        statement.opcode = directive;
        if (directive == ".reg") {
            parse_registers(function.scopes[statement.scope]);
        } else if (const auto space = space_named(directive)) {
            for (Variable& variable : parse_variables(*space)) declare(function, statement.scope, std::move(variable));
        } else {
            return skip_statement();
        }
        statement.opcode.clear();
    }

    void parse_registers(Scope& scope) {
        const Type type = parse_element(Space::generic).type;
        do {
            RegisterSet& set = scope.registers[std::string(lexer_.expect(Token::word, "a register's name"))];
            set = {type};
            if (lexer_.accept("<")) {
                set.count = parse_count(lexer_);
                lexer_.expect(">");
            }
        } while (lexer_.accept(","));
        lexer_.expect(";");
    }

    using Position = std::array<std::uint64_t, 3>;  // File, line and column.

    Position parse_position() { return {parse_count(lexer_), parse_count(lexer_), parse_count(lexer_)}; }

    /// `inlined_at` names a position, and the latest `.loc` at that position continues the chain.
    void parse_location() {
        const Position position = parse_position();
        int caller = -1;
        while (lexer_.accept(",")) {
            if (!lexer_.accept("inlined_at")) {
                lexer_.expect("function_name");
                parse_operand(lexer_);
                continue;
            }
            const Position site = parse_position();
            const auto known = latest_at_.find(site);
            caller = known != latest_at_.end() ? known->second : add_location(site, -1);
        }
        const int location = add_location(position, caller);
        // Line 0 marks code that the compiler merged from several lines.
        if (position[1] != 0 || caller >= 0) location_ = location;
    }

    int add_location(const Position& position, int caller) {
        module_.locations.push_back({position[0], static_cast<int>(position[1] & 0x7FFF'FFFF), caller});
        return latest_at_[position] = static_cast<int>(module_.locations.size() - 1);
    }

    Lexer lexer_;
    Module module_;
    std::map<std::string, std::size_t> function_numbers_;
    std::map<Position, int> latest_at_;
    int location_ = -1;
};

}  // namespace

std::optional<Type> type_named(std::string_view name) {
    if (name == "pred") return pred;
    if (name == "tf32") return Type{Type::tf32, 32};
    Type type;
    type.pair = name.ends_with("x2");
    if (type.pair) name.remove_suffix(2);
    if (name == "bf16") return Type{Type::bfloat, 16, type.pair};
    const std::size_t kind = std::string_view("busf").find(name.substr(0, 1));
    if (name.empty() || kind == std::string_view::npos) return std::nullopt;
    type.kind = static_cast<Type::Kind>(Type::untyped + kind);
    name.remove_prefix(1);
    type.bits = name == "8" ? 8 : name == "16" ? 16 : name == "32" ? 32 : name == "64" ? 64 : 0;
    if (type.bits < (type.is_float() ? 16 : 8) || (type.pair && (!type.is_float() || type.bits == 64))) {
        return std::nullopt;
    }
    return type;
}

Module parse(std::string_view text) { return Parser(text).parse_module(); }

}  // namespace kgrade::ptx
