#include "problem/oracle.hpp"

#include <numeric>

#include "problem/bound_arguments.hpp"
#include "system/descriptor.hpp"

namespace kgrade {

std::vector<double> Oracle::evaluate(const std::string& output, const Sizes& sizes, const Arrays& inputs,
                                     Precision precision, std::span<const std::uint64_t> indices) const {
    return answer({.output = output, .sizes = sizes, .inputs = inputs, .precision = precision, .indices = indices})
        .values;
}

double Oracle::seconds_for(const std::string& output, const Sizes& sizes, const Arrays& inputs) const {
    return answer({.output = output, .sizes = sizes, .inputs = inputs, .precision = Precision::float32}).seconds;
}

FunctionOracle::FunctionOracle(Assignment assignment, Formula formula)
    : assignment_(std::move(assignment)), formula_(std::move(formula)) {}

OracleAnswer FunctionOracle::answer(const OracleQuery& query) const {
    std::vector<std::uint64_t> indices(query.indices.begin(), query.indices.end());
    if (indices.empty()) {
        const BoundArguments arguments(assignment_, query.sizes);
        indices.resize(arguments.at(query.output).count());
        std::iota(indices.begin(), indices.end(), 0);
    }
    OracleAnswer result;
    const Clock::time_point start = Clock::now();
    for (const std::uint64_t index : indices) {
        double value = formula_(query, index);
        if (query.precision == Precision::float32) value = static_cast<float>(value);
        result.values.push_back(value);
    }
    result.seconds = seconds_since(start);
    return result;
}

}  // namespace kgrade
