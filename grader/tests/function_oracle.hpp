#pragma once

#include <functional>
#include <numeric>
#include <utility>

#include "problem/bound_arguments.hpp"
#include "problem/oracle.hpp"

namespace kgrade {

/// A formula in the test's own process, which needs no compiler. It takes no time, and has no source to digest.
class FunctionOracle : public Oracle {
public:
    /// One element of `query.output`.
    using Formula = std::function<double(const OracleQuery& query, std::uint64_t index)>;

    FunctionOracle(Assignment assignment, Formula formula)
        : assignment_(std::move(assignment)), formula_(std::move(formula)) {}

    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override {
        OracleAnswer result;
        for (const std::uint64_t index : wanted_indices(query)) {
            double value = formula_(query, index);
            if (query.precision == Precision::float32) value = static_cast<float>(value);
            result.values.push_back(value);
        }
        return result;
    }

    [[nodiscard]] std::string digest() const override { return {}; }

private:
    [[nodiscard]] std::vector<std::uint64_t> wanted_indices(const OracleQuery& query) const {
        if (!query.indices.empty()) return {query.indices.begin(), query.indices.end()};
        const BoundArguments arguments(assignment_, query.sizes);
        std::vector<std::uint64_t> all(arguments.at(query.output).count());
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    Assignment assignment_;
    Formula formula_;
};

}  // namespace kgrade
