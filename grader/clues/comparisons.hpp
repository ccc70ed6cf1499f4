// What the tests of the source say of which value is the smaller.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "clues/outline.hpp"

namespace kgrade::clues {

/// `low < high`, or `low <= high`.
struct Comparison {
    Code low;
    Code high;
    bool is_strict = true;
    bool is_certain = true;  ///< It is not one of several alternatives.
    Code written;
    Code condition;  ///< The whole that it is a part of.

    /// As `i < n` does in `x[i] > 0 && i < n`, so that it does not guard `x`.
    [[nodiscard]] bool comes_after(const Token& use) const { return holds(condition, use) && written.data() > &use; }
};

/// As they hold for the code that the tests govern.
std::vector<Comparison> comparisons_in(const std::vector<const Test*>& tests, const Outline& source);

/// The texts of what is added up in `code`, or in the definition that it names.
std::multiset<std::string> terms_of(Code code, const Outline& source);

}  // namespace kgrade::clues
