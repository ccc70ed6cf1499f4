// A PTX module as written: names are not yet resolved and no instruction has been given a meaning.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kgrade::ptx {

struct Type {
    enum Kind : std::uint8_t { predicate, untyped, unsigned_integer, signed_integer, ieee, bfloat, tf32 };

    Kind kind = untyped;
    std::uint8_t bits = 32;  ///< Of one value; a pair such as f16x2 takes twice as many.
    bool pair = false;

    [[nodiscard]] constexpr unsigned width() const { return pair ? 2U * bits : bits; }
    [[nodiscard]] constexpr bool is_float() const { return kind >= ieee; }
    [[nodiscard]] constexpr bool is_signed() const { return kind == signed_integer; }
    friend constexpr bool operator==(const Type&, const Type&) = default;
};

constexpr Type pred{Type::predicate, 1};
constexpr Type b32{Type::untyped, 32};
constexpr Type b64{Type::untyped, 64};
constexpr Type f16{Type::ieee, 16};
constexpr Type f32{Type::ieee, 32};
constexpr Type f64{Type::ieee, 64};
constexpr Type bf16{Type::bfloat, 16};

/// `name` has no leading dot.
std::optional<Type> type_named(std::string_view name);

enum class Space : std::uint8_t { generic, global, constant, shared, local, parameter };

struct Operand {
    /// A `single` is a float, and a `real` a double.
    enum Kind : std::uint8_t { name, integer, single, real, list };

    Kind kind = integer;
    bool negated = false;    ///< `!p`
    bool bracketed = false;  ///< `[name+value]`
    std::string text;
    std::uint64_t value = 0;     ///< An integer, a float's or a double's bits, or the offset from a name.
    std::vector<Operand> items;  ///< `{a, b}`, `(a, b)` or `a|b`
};

struct Variable {
    std::string name;
    Space space = Space::global;
    Type type;
    std::uint64_t bytes = 0;  ///< Zero for `extern __shared__`.
    std::uint64_t alignment = 1;
    std::vector<Operand> initial;  ///< One for each leading element.
    bool has_linkage = false;      ///< `.visible` or its like.
};

struct RegisterSet {
    Type type;
    std::uint64_t count = 0;  ///< Zero for a single register, else the N of `%r<N>`.
};

/// The names declared between one pair of braces.
struct Scope {
    int parent = -1;  ///< An index into `Function::scopes`; -1 for the outermost.
    std::map<std::string, RegisterSet, std::less<>> registers;
    std::map<std::string, std::size_t, std::less<>> variables;  ///< Indices into `Function::variables`.
    std::map<std::string, std::size_t, std::less<>> labels;     ///< Indices into `Function::body`.
    std::map<std::string, std::vector<Operand>, std::less<>> branch_tables;
};

struct Location {
    std::uint64_t file = 0;  ///< A key of `Module::files`.
    int line = 0;
    int inlined_at = -1;  ///< Always an earlier location; -1 for none.
};

struct Statement {
    std::string opcode;  ///< With its modifiers, such as `ld.global.f32`.
    std::optional<Operand> guard;
    std::vector<Operand> operands;
    int scope = 0;                            ///< An index into `Function::scopes`.
    int location = -1;                        ///< An index into `Module::locations`; -1 for none.
    std::optional<std::uint64_t> used_bytes;  ///< A bit for each, from a `used_bytes_mask` pragma before it.
    bool keeps_loop_rolled = false;           ///< A `nounroll` pragma comes before it.
    std::string error;  ///< Why the statement could not be read. It matters only if it is executed.
};

struct Function {
    std::string name;
    bool is_kernel = false;
    bool defined = false;
    std::size_t results = 0;  ///< `variables` starts with the results, then the parameters.
    std::size_t parameters = 0;
    std::vector<Variable> variables;
    std::vector<Scope> scopes;
    std::vector<Statement> body;

    [[nodiscard]] bool is_callable() const { return defined && !is_kernel; }
    /// An index into `body`, as seen from a scope.
    [[nodiscard]] std::optional<std::size_t> find_label(std::string_view label, int scope) const;
};

/// Of the PTX language. Each toolkit writes its own.
struct Version {
    unsigned major = 0;
    unsigned minor = 0;

    friend constexpr bool operator<(Version a, Version b) {
        return a.major < b.major || (a.major == b.major && a.minor < b.minor);
    }
};

struct Module {
    Version version;
    unsigned architecture = 0;  ///< 90 for `sm_90`.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<Location> locations;
    std::map<std::uint64_t, std::string> files;
};

}  // namespace kgrade::ptx
