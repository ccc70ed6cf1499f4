#include "ptx/parser.hpp"

#include <array>
#include <charconv>
#include <climits>
#include <map>
#include <optional>
#include <utility>

#include "ptx/declarations.hpp"
#include "ptx/operands.hpp"

namespace kgrade::ptx {
namespace {

constexpr int no_location = -1;
constexpr int outermost_scope = 0;

bool is_linkage(std::string_view directive) {
    return directive == ".visible" || directive == ".extern" || directive == ".weak" || directive == ".common";
}

/// In a body, these tell the assembler things that do not change what the code does.
bool is_hint(std::string_view directive) { return directive == ".callprototype" || directive == ".calltargets"; }

/// The digits that follow the first `prefix` in `text`.
std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view text) {
    const std::size_t found = text.find(prefix);
    if (found == std::string_view::npos) return std::nullopt;
    text.remove_prefix(found + prefix.size());
    int base = 10;
    if (text.starts_with("0x")) {
        text.remove_prefix(2);
        base = 16;
    }
    std::uint64_t number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number, base).ec != std::errc()) return std::nullopt;
    return number;
}

/// Returns how many there are.
std::size_t declare(Function& function, int scope, std::vector<Variable> variables) {
    for (Variable& variable : variables) {
        function.scopes[scope].variables[variable.name] = function.variables.size();
        function.variables.push_back(std::move(variable));
    }
    return variables.size();
}

/// A place in a source file, as `.loc` gives it.
struct Position {
    std::uint64_t file = 0;
    std::uint64_t line = 0;
    std::uint64_t column = 0;

    [[nodiscard]] std::array<std::uint64_t, 3> key() const { return {file, line, column}; }
};

class Parser {
public:
    explicit Parser(std::string_view text) : lexer_(text) {}

    Module parse_module() {
        while (!lexer_.at(Token::end)) {
            if (!lexer_.accept(";")) parse_module_directive();
        }
        return std::move(module_);
    }

private:
    void parse_module_directive() {
        const std::size_t line = lexer_.peek().line;
        const std::string_view directive = lexer_.expect(Token::directive, "a directive");
        const bool has_linkage = std::exchange(follows_linkage_, is_linkage(directive));
        if (directive == ".entry" || directive == ".func") {
            add_function(parse_function(directive));
        } else if (const std::optional<Space> space = space_named(directive)) {
            parse_module_variables(*space, has_linkage);
        } else if (directive == ".version") {
            module_.version.major = number_after("", lexer_.peek().text).value_or(0);
            module_.version.minor = number_after(".", lexer_.peek().text).value_or(0);
            lexer_.skip_line(line);
        } else if (directive == ".target") {
            module_.architecture = number_after("sm_", lexer_.peek().text).value_or(0);
            lexer_.skip_line(line);
        } else if (directive == ".file") {
            const std::uint64_t number = parse_count(lexer_);
            module_.files[number] = parse_path(lexer_);
            lexer_.skip_line(line);
        } else if (directive == ".section") {
            lexer_.skip_past("}");
        } else if (!is_linkage(directive)) {
            lexer_.skip_line(line);
        }
    }

    void parse_module_variables(Space space, bool has_linkage) {
        try {
            for (Variable& variable : parse_variables(lexer_, space)) {
                variable.has_linkage = has_linkage;
                module_.variables.push_back(std::move(variable));
            }
        } catch (const SyntaxError&) {
            lexer_.skip_past(";");
        }
    }

    /// A definition takes the place of the function's declaration.
    void add_function(Function function) {
        const auto [entry, is_new] = function_numbers_.try_emplace(function.name, module_.functions.size());
        if (is_new) {
            module_.functions.push_back(std::move(function));
        } else if (function.defined) {
            module_.functions[entry->second] = std::move(function);
        }
    }

    Function parse_function(std::string_view directive) {
        Function function{.is_kernel = directive == ".entry"};
        function.scopes.emplace_back();
        function.results = declare(function, outermost_scope, parse_parameters(lexer_));
        function.name = lexer_.expect(Token::word, "the function's name");
        function.parameters = declare(function, outermost_scope, parse_parameters(lexer_));
        while (!lexer_.accept(";")) {
            if (lexer_.at(Token::end)) lexer_.fail("expected the function's body");
            if (lexer_.accept("{")) {
                parse_body(function);
                break;
            }
            if (lexer_.take().text == ".pragma") lexer_.skip_past(";");
        }
        return function;
    }

    void parse_body(Function& function) {
        function.defined = true;
        location_ = no_location;
        int scope = outermost_scope;
        int depth = 0;
        while (depth >= 0) {
            if (lexer_.at(Token::end)) lexer_.fail("expected '}'");
            if (lexer_.accept("{")) {
                ++depth;
                if (depth > nesting_limit) lexer_.fail("nested too deeply");
                function.scopes.push_back({.parent = scope});
                scope = static_cast<int>(function.scopes.size() - 1);
            } else if (lexer_.accept("}")) {
                --depth;
                scope = function.scopes[scope].parent;
            } else if (!lexer_.accept(";")) {
                add_statement(function, scope);
            }
        }
    }

    /// Labels and declarations go into the scope. Only what executes, or cannot be read, goes into the body.
    void add_statement(Function& function, int scope) {
        Statement statement{.scope = scope, .location = location_};
        try {
            if (lexer_.at(Token::directive)) {
                parse_body_directive(function, statement);
            } else {
                parse_instruction_or_label(function, statement);
            }
        } catch (const SyntaxError& error) {
            statement.error = error.what();
            lexer_.skip_past(";");
        }
        if (!statement.opcode.empty() || !statement.error.empty()) function.body.push_back(std::move(statement));
    }

    void parse_instruction_or_label(Function& function, Statement& statement) {
        if (lexer_.accept("@")) statement.guard = parse_guard();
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
        // Inline assembly may put spaces before the modifiers.
        while (lexer_.at(Token::directive)) word += lexer_.take().text;
        statement.opcode = std::move(word);
        statement.used_bytes = std::exchange(used_bytes_, std::nullopt);
        statement.keeps_loop_rolled = std::exchange(keeps_loop_rolled_, false);
        statement.operands = parse_operands();
    }

    Operand parse_guard() {
        Operand guard{.kind = Operand::name};
        guard.negated = lexer_.accept("!");
        guard.text = lexer_.expect(Token::word, "a predicate");
        return guard;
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

    /// A directive that is unknown, or cannot be read, stays as the statement's opcode.
    void parse_body_directive(Function& function, Statement& statement) {
        const std::string_view directive = lexer_.take().text;
        if (directive == ".loc") {
            parse_location();
            return;
        }
        if (directive == ".pragma") {
            if (const auto mask = number_after("\"used_bytes_mask ", lexer_.peek().text)) used_bytes_ = mask;
            if (lexer_.peek().text == "\"nounroll\"") keeps_loop_rolled_ = true;
            lexer_.skip_past(";");
            return;
        }
        if (is_hint(directive)) {
            lexer_.skip_past(";");
            return;
        }
        statement.opcode = directive;
        if (directive == ".reg") {
            parse_registers(lexer_, function.scopes[statement.scope]);
            statement.opcode.clear();
        } else if (const std::optional<Space> space = space_named(directive)) {
            declare(function, statement.scope, parse_variables(lexer_, *space));
            statement.opcode.clear();
        } else {
            lexer_.skip_past(";");
        }
    }

    Position parse_position() {
        Position position;
        position.file = parse_count(lexer_);
        position.line = parse_count(lexer_);
        position.column = parse_count(lexer_);
        return position;
    }

    void parse_location() {
        const Position position = parse_position();
        int caller = no_location;
        while (lexer_.accept(",")) {
            if (lexer_.accept("inlined_at")) {
                caller = location_at(parse_position());
            } else {
                lexer_.expect("function_name");
                parse_operand(lexer_);
            }
        }
        const int location = add_location(position, caller);
        // Line 0 marks code that the compiler merged from several lines.
        if (position.line != 0 || caller != no_location) location_ = location;
    }

    /// `inlined_at` names only a position, and the latest `.loc` at that position continues the chain.
    int location_at(const Position& position) {
        const auto known = latest_at_.find(position.key());
        if (known != latest_at_.end()) return known->second;
        return add_location(position, no_location);
    }

    int add_location(const Position& position, int caller) {
        const auto location = static_cast<int>(module_.locations.size());
        const auto line = static_cast<int>(position.line & INT_MAX);
        module_.locations.push_back({.file = position.file, .line = line, .inlined_at = caller});
        latest_at_[position.key()] = location;
        return location;
    }

    Lexer lexer_;
    Module module_;
    std::map<std::string, std::size_t> function_numbers_;
    std::map<std::array<std::uint64_t, 3>, int> latest_at_;
    int location_ = no_location;               ///< Of the statements that follow.
    std::optional<std::uint64_t> used_bytes_;  ///< Of the next instruction.
    bool keeps_loop_rolled_ = false;           ///< Likewise.
    bool follows_linkage_ = false;
};

}  // namespace

Module parse(std::string_view text) { return Parser(text).parse_module(); }

}  // namespace kgrade::ptx
