#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "problem/checker.hpp"

namespace kgrade {

/// A checker in the test's own process, which needs no compiler.
class FunctionChecker : public Checker {
public:
    using Objection = std::function<std::optional<std::string>(const Trial&, const Arrays&)>;

    explicit FunctionChecker(Objection object) : object_(std::move(object)) {}

    [[nodiscard]] std::optional<std::string> objection(const Trial& trial, const Arrays& got) const override {
        return object_(trial, got);
    }

private:
    Objection object_;
};

}  // namespace kgrade
