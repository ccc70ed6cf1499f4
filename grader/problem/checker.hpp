#pragma once

#include <optional>
#include <string>

#include "dataset/dataset.hpp"

namespace kgrade {

struct Trial;

/// Staff's own judge of outputs, which takes the place of comparing them. Many threads may use one.
class Checker {
public:
    virtual ~Checker() = default;

    /// What is wrong with `got`, which holds every output whole; nothing if it is right. Throws an OracleError if the
    /// checker itself fails.
    [[nodiscard]] virtual std::optional<std::string> objection(const Trial& trial, const Arrays& got) const = 0;
    /// Its file, with the line that `message` comes from if that can be told.
    [[nodiscard]] virtual std::string place_of_message(const std::string& /*message*/) const { return "checker.cpp"; }
};

}  // namespace kgrade
