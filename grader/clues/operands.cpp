// Variables that the compiler refuses where they stand, by how they are declared.
#include <algorithm>

#include "clues/searches.hpp"
#include "system/text.hpp"

namespace kgrade::clues {
namespace {

bool is_arithmetic(const Token& token) {
    return token.is_any({"+", "-", "*", "/", "%", "+=", "-=", "*=", "/=", "<", "<=", ">", ">="});
}

class OperandStudy {
public:
    OperandStudy(const Use& use, std::string_view words, const Outline& source)
        : use_(use),
          variable_(*use.variable),
          words_(words),
          source_(source),
          before_(use.name[-1]),
          after_(use.subscripts.empty() ? use.name[1] : (&use.subscripts.back().back())[2]),
          axes_(variable_.stars + std::ssize(variable_.extents)),
          given_(std::ssize(use.subscripts)) {}

    [[nodiscard]] std::optional<Clue> clue() const {
        std::optional<Sign> sign = given_ == axes_ ? sign_of_value() : sign_of_array();
        const bool is_read_only = has_any(variable_.type, {"const", "constexpr"});
        if (!sign && is_read_only && (use_.is_assigned || use_.is_updated) && says({"modifiable lvalue"})) {
            sign = Sign::writes_const;
        }
        if (!sign) return std::nullopt;
        if (sign == Sign::array_assigned) {
            return Clue{.sign = *sign,
                        .where = use_.name->place(),
                        .name = text_of({use_.name, 1}),
                        .value = has_any(variable_.type, {"__constant__", "__device__"}) ? 1 : 0};
        }
        return Clue{.sign = *sign,
                    .where = use_.name->place(),
                    .name = text_of({use_.name, 1}),
                    .value = given_,
                    .bound = axes_};
    }

private:
    [[nodiscard]] bool says(Words phrases) const { return contains_any(words_, phrases); }

    [[nodiscard]] bool is_pointer(const Token& token) const {
        const Variable* variable = source_.variable(token);
        return variable != nullptr && !variable->is_scalar() && !(&token)[1].is("[");
    }

    /// A pointer may have a whole number added to it, and be followed with a *.
    [[nodiscard]] bool is_used_as_number() const {
        const Token& earlier = (&before_)[-1];
        const bool follows_operand = (earlier.is_name() && !earlier.is_any({"return", "else", "do", "sizeof"})) ||
                                     earlier.is_number() || earlier.is("]");
        if (before_.is_any({"*", "&"})) return follows_operand;
        if (before_.is_any({"/", "+=", "*="}) || after_.is_any({"*", "/", "%"})) return true;
        if (after_.is("+")) return is_pointer((&after_)[1]);
        return after_.is_any({"<", "<=", ">", ">="}) && says({"operand types"}) && !is_pointer((&after_)[1]);
    }

    [[nodiscard]] std::optional<Sign> sign_of_array() const {
        if (given_ > axes_) {
            if (!says({"pointer-to-object type"}) || bytes_of_type(variable_.type) == 0) return std::nullopt;
            return variable_.stars == 1 && axes_ == 1 ? Sign::flat_array : Sign::wrong_subscript_count;
        }
        const bool is_stored_to = (use_.is_assigned || use_.is_updated) && !before_.is("*");
        if (says({"modifiable lvalue"}) && !variable_.extents.empty() && is_stored_to) {
            return given_ == 0 && is_pointer((&after_)[1]) ? Sign::array_assigned : Sign::wrong_subscript_count;
        }
        if (says({"must have arithmetic", "must have integral", "operand types are"}) && is_used_as_number()) {
            return Sign::wrong_subscript_count;
        }
        if (says({"must have class type"}) && after_.is(".") && bytes_of_type(variable_.type) != 0) {
            return Sign::array_without_members;
        }
        if (says({"apparent call"}) && after_.is("(")) return Sign::variable_called;
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Sign> sign_of_value() const {
        const Code type = variable_.type;
        const bool is_whole = !contains(use_.name->text, ".") && !after_.is(".");
        const bool is_operand = is_whole && (is_arithmetic(before_) || is_arithmetic(after_));
        if (says({"apparent call"}) && after_.is("(")) return Sign::variable_called;
        if (has_any(type, {"dim3"}) &&
            ((is_operand && says({"no operator"})) || (is_whole && says({"from \"dim3\""})))) {
            return Sign::coordinate_without_axis;
        }
        if (has_any(type, {"float2", "float3", "float4", "int2", "int4"}) && is_operand && says({"no operator"})) {
            return Sign::vector_without_operators;
        }
        if (has_any(type, {"half", "__half", "__nv_bfloat16"}) &&
            says({"more than one operator", "ambiguous \"?\"", "more than one conversion"})) {
            return Sign::half_mixed_with_other_type;
        }
        const bool needs_whole_number = (before_.is("[") && after_.is("]")) || before_.is_any({"%", "^", "<<", ">>"}) ||
                                        after_.is_any({"%", "^", "&", "<<", ">>"});
        if (has_any(type, {"float", "double"}) && needs_whole_number && says({"must have integral"})) {
            return Sign::real_for_whole_number;
        }
        return std::nullopt;
    }

    const Use& use_;
    const Variable& variable_;
    std::string_view words_;
    const Outline& source_;
    // A function's body has a brace on either side.
    const Token& before_;
    const Token& after_;
    std::int64_t axes_;
    std::int64_t given_;
};

}  // namespace

std::optional<Clue> clue_to_operand(const Finding& error, const Outline& source) {
    const Function* function = source.function_at(error.where);
    if (function == nullptr) return std::nullopt;
    for (const Token& token : source.line(error.where)) {
        if (!holds(function->body, token)) continue;
        const Use use = use_at(token, *function, source);
        if (use.variable == nullptr || use.variable->name == &token) continue;
        if (std::ranges::any_of(use.subscripts, &Code::empty)) continue;
        if (auto clue = OperandStudy(use, evidence_of<Quote>(error).text, source).clue()) return clue;
    }
    return std::nullopt;
}

}  // namespace kgrade::clues
