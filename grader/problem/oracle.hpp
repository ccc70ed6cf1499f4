#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "system/error.hpp"

namespace kgrade {

/// The arithmetic that an oracle works in, whatever the types of its arguments.
enum class Precision { float32, float64 };

struct OracleQuery {
    const std::string& output;
    const Sizes& sizes;
    const Arrays& inputs;  ///< They may be recipes: only the elements that are read are made.
    Precision precision = Precision::float64;
    std::span<const std::uint64_t> indices;        ///< The output's elements that are wanted; all, if there are none.
    std::function<void(double share)> show_share;  ///< If there is one, it is told now and then how much is done.
};

struct OracleAnswer {
    std::vector<Number> values;
    double seconds = 0;  ///< Of the oracle's own loop alone. That of one pass is for all outputs together.
};

/// Another value for one element of an input.
struct Alteration {
    std::uint64_t argument = 0;  ///< Its place in the assignment.
    std::int64_t index = 0;
    double value = 0;
};

/// The oracle, the generator or the checker crashed, went outside an array, or went past a limit.
class OracleError : public InputError {
public:
    using InputError::InputError;
};

/// An assignment's formula: what each element of each output should be. Many threads may use one.
class Oracle {
public:
    virtual ~Oracle() = default;

    /// Throws an OracleError.
    [[nodiscard]] virtual OracleAnswer answer(const OracleQuery& query) const = 0;
    /// The query's `indices` under each alteration by itself, one list after another. The inputs must have their bytes.
    /// It stops short after a moment, and gives none if it cannot answer many at once.
    [[nodiscard]] virtual std::vector<double> probe(const OracleQuery& /*query*/,
                                                    std::span<const Alteration> /*alterations*/) const {
        return {};
    }
    /// Of the source, for a dataset's provenance.
    [[nodiscard]] virtual std::string digest() const = 0;
    /// For messages.
    [[nodiscard]] virtual std::string file() const { return "the oracle"; }
    /// Whether one element costs as much as all of them.
    [[nodiscard]] virtual bool is_one_pass() const { return false; }

    /// The output's elements at `indices`, or all of them if there are none.
    [[nodiscard]] std::vector<Number> evaluate(const std::string& output, const Sizes& sizes, const Arrays& inputs,
                                               Precision precision, std::span<const std::uint64_t> indices = {}) const;

    /// How long all of the output takes in float32, on one core.
    [[nodiscard]] double seconds_for(const std::string& output, const Sizes& sizes, const Arrays& inputs) const;
};

}  // namespace kgrade
