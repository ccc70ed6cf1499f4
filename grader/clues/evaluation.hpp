// Works out an expression of the source. `Scene` says what is promised.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "clues/scene.hpp"

namespace kgrade::clues {

struct Figure {
    double value = 0;
    bool is_real = false;
};

class Evaluation {
public:
    explicit Evaluation(const Scene& scene) : scene_(scene), source_(scene.source()) {}

    std::optional<Figure> of(Code code);
    std::optional<bool> truth_of(Code condition);

private:
    std::optional<Figure> of_choice(Code code);
    std::optional<Figure> of_chain(const std::vector<Code>& parts);
    std::optional<Figure> of_token(const Token& token);
    std::optional<Figure> of_call(Code name, Code arguments);
    std::optional<bool> truth_of_comparison(Code code, const std::vector<Code>& sides);
    /// Null unless the name is of a function that does no more than return one expression.
    [[nodiscard]] const Function* formula_named(const Token& name) const;
    /// Runs `work` on what that function returns, with its parameters set.
    template <class Work>
    auto in_formula(const Function& formula, Code arguments, Work work);

    const Scene& scene_;
    const Outline& source_;
    std::map<const Variable*, std::optional<Figure>> arguments_;
    int steps_left_ = 400;
};

/// `operation` is one of C++'s for arithmetic or for bits.
std::optional<Figure> combined(Figure left, std::string_view operation, Figure right);

/// A number, a macro or a variable that has the type int.
bool is_int(Code factor, const Outline& source);

}  // namespace kgrade::clues
