// The functions, variables, tests and calls of a submission, read from its text. It is made for the plain C that
// beginners write, and passes over what it does not understand.
#pragma once

#include <deque>
#include <exception>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clues/code.hpp"
#include "clues/macros.hpp"
#include "compile/submission.hpp"

namespace kgrade::clues {

struct Variable {
    Code type;  ///< With its qualifiers, and without stars.
    const Token* name = nullptr;
    int stars = 0;
    std::vector<Code> extents;
    Code scope;  ///< Empty for one that is outside any function.
    Code initial;
    bool has_initialiser = false;
    std::vector<Code> assigned;         ///< All else that goes into it.
    bool is_changed = false;            ///< Other than by `=`.
    std::vector<const Token*> changes;  ///< Its name, wherever it is changed in any way.
    bool is_parameter = false;
    std::vector<Code> passed;  ///< Of a parameter, what each call that is no launch gives it.

    [[nodiscard]] bool is_scalar() const { return stars == 0 && extents.empty(); }
    [[nodiscard]] bool is_shared() const { return has_any(type, {"__shared__"}); }
    /// Of one element. 0 if that is unknown.
    [[nodiscard]] int element_bytes() const;
    [[nodiscard]] bool is_unsigned() const { return has_any(type, {"unsigned", "size_t", "uint32_t", "uint"}); }
    /// Its one value. Empty if it has none, or several.
    [[nodiscard]] Code definition() const;
};

/// `governed` is reached only if the condition comes out as `holds`.
struct Test {
    enum class Form { branch, loop, early_exit, choice };

    Form form = Form::branch;
    Code condition;
    Code governed;
    bool holds = true;

    [[nodiscard]] bool is_loop() const { return form == Form::loop; }
};

struct Call {
    const Token* name = nullptr;
    const Token* closing = nullptr;  ///< The parenthesis after its arguments.
    std::vector<Code> arguments;
    std::vector<Code> configuration;  ///< What stands between <<< and >>>.
};

struct Function {
    const Token* name = nullptr;
    bool is_kernel = false;
    Code body;
    std::vector<const Variable*> parameters;
    std::vector<Test> tests;
    std::vector<Code> statements;  ///< Those that have no others in them.
    std::vector<Call> calls;

    [[nodiscard]] std::vector<const Test*> tests_over(const Token& token) const;
    /// Among its parameters. Empty for any other variable.
    [[nodiscard]] std::optional<std::size_t> place_of(const Variable* variable) const;
};

/// Thrown by an `Outline` that has done more work than an honest source needs.
struct TooIntricate : std::exception {};

class Outline {
public:
    /// `entry` is the function that is called first.
    Outline(const Submission& submission, std::string_view entry);
    Outline(const Outline&) = delete;
    Outline& operator=(const Outline&) = delete;

    /// Without its directives. Empty if there is no such file, or it is too long to study.
    [[nodiscard]] Code file(const std::string& name) const;
    [[nodiscard]] Code line(const SourceLine& where) const;
    /// The line, and the rest of any statement that runs on before or after it.
    [[nodiscard]] Code statements_at(const SourceLine& where) const;

    /// Those that the entry can reach, or all if it is not in the student's files.
    [[nodiscard]] const std::vector<const Function*>& used_functions() const { return used_; }
    /// Null unless exactly one has that name.
    [[nodiscard]] const Function* function_named(std::string_view name) const;
    [[nodiscard]] const Function* function_at(const SourceLine& where) const;
    [[nodiscard]] const Function* entry() const { return entry_; }
    [[nodiscard]] std::vector<const Call*> launches_of(const Function& kernel) const;

    [[nodiscard]] const std::deque<Variable>& variables() const { return variables_; }
    /// What a name stands for where it is used. Of `block.x`, that is `block`.
    [[nodiscard]] const Variable* variable(const Token& use) const;
    /// The same, for code that is no more than a name.
    [[nodiscard]] const Variable* variable(Code code) const;
    /// Empty for one that takes arguments, or is defined more than once.
    [[nodiscard]] Code macro(std::string_view name) const;
    [[nodiscard]] bool is_macro(std::string_view name) const { return macros_.contains(name); }
    [[nodiscard]] const PlainMacros& macros() const { return macros_; }

    [[nodiscard]] const std::vector<Tear>& tears() const { return macros_with_arguments_.tears(); }

    /// Whether one of the student's own files includes it.
    [[nodiscard]] bool includes(std::string_view header) const;
    /// Whether a namespace is declared under that name.
    [[nodiscard]] bool has_alias(std::string_view name) const;

    /// `code`, or the definition that it is the name of, and so on.
    [[nodiscard]] Code resolved(Code code) const;
    /// The figures of a grid or a block, which is a dim3 or a single number. Empty if they are not known.
    [[nodiscard]] std::vector<Code> extents_of(Code size) const;
    /// `code`, and all that goes into the variables, macros and results of functions that it names.
    [[nodiscard]] std::vector<Code> sources_of(Code code) const;
    /// Whether any of those has a token that starts so.
    [[nodiscard]] bool depends_on(Code code, std::string_view start) const;

private:
    struct File {
        std::string name;
        std::string text;
        std::vector<Token> tokens;
    };

    void read_file(const std::string& name, const std::string& text);
    void read_macro(std::string_view definition, const std::string& file, int line);
    void read_top_level(Code code);
    void read_function(Code head, Code body);
    /// Returns the length of the statement that `code` starts with. `code` runs to the end of its block.
    std::size_t read_statement(Function& function, Code code, int depth);
    std::size_t read_branch(Function& function, Code code, int depth);
    std::size_t read_loop(Function& function, Code code, int depth);
    void read_choices(Function& function, Code code) const;
    void read_calls(Function& function) const;
    void read_declaration(Code statement, Code scope);
    [[nodiscard]] Variable& to_change(const Variable& variable);
    void note_changes(const Function& function);
    void find_used_functions();
    void note_arguments(const Call& call);
    void spend(std::size_t steps) const;

    std::deque<File> files_;
    PlainMacros macros_;
    Macros macros_with_arguments_;
    std::vector<std::string_view> included_;
    std::deque<Function> functions_;
    std::deque<Variable> variables_;
    std::multimap<std::string_view, Variable*> by_name_;
    std::vector<const Function*> used_;
    const Function* entry_ = nullptr;
    mutable std::size_t steps_ = 0;
};

/// Of a type that CUDA has built in. 0 for any other.
int bytes_of_type(Code type);

}  // namespace kgrade::clues
