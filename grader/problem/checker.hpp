#pragma once

#include <memory>

#include "spec/assignment.hpp"
#include "values/array.hpp"
#include "values/comparison.hpp"

namespace kgrade {

struct Expectation;
struct Trial;

/// How outputs are judged. Many threads may use one.
class Checker {
public:
    virtual ~Checker() = default;

    /// How far an element may lie from the oracle's. It is asked once, as the trial is made, and a card holds large
    /// outputs to it as well.
    [[nodiscard]] virtual Bound bound_for(const Assignment& assignment, const Expectation& output) const = 0;

    /// `got` holds the same elements as `output.want`. The comparison's indices are places in them.
    [[nodiscard]] virtual Comparison check(const Trial& trial, const Expectation& output, const Array& got) const = 0;
};

/// Judges each element by itself, under the spec's tolerance.
std::shared_ptr<const Checker> tolerance_checker();

}  // namespace kgrade
