#include "problem/oracle.hpp"

namespace kgrade {

std::vector<Number> Oracle::evaluate(const std::string& output, const Sizes& sizes, const Arrays& inputs,
                                     Precision precision, std::span<const std::uint64_t> indices) const {
    return answer({.output = output, .sizes = sizes, .inputs = inputs, .precision = precision, .indices = indices})
        .values;
}

double Oracle::seconds_for(const std::string& output, const Sizes& sizes, const Arrays& inputs) const {
    return answer({.output = output, .sizes = sizes, .inputs = inputs, .precision = Precision::float32}).seconds;
}

}  // namespace kgrade
