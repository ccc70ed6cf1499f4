#include "analysis/output_diff.hpp"

#include <algorithm>

namespace kgrade {

OutputDiff::OutputDiff(const Trial& of, const Expectation& expected, const Array& values)
    : trial(&of), output(&expected), got(&values) {
    for (std::size_t i = 0; i < expected.want.size(); ++i) {
        const bool is_right = within(expected.bound, values.at(i), expected.want[i], expected.scale_at(i));
        // An integer may equal the poison by right, unless a second call has shown that nothing wrote it.
        const bool is_unwritten = values.is_unwritten(i) && (!is_right || !values.unwritten.empty());
        if (!expected.matters(i)) {
            cells.push_back(Cell::ignored);
        } else if (is_unwritten) {
            cells.push_back(Cell::unwritten);
        } else {
            cells.push_back(is_right ? Cell::right : Cell::wrong);
        }
    }
}

std::size_t OutputDiff::count(Cell kind) const {
    return static_cast<std::size_t>(std::count(cells.begin(), cells.end(), kind));
}

std::optional<OutputDiff> diff_of(const Outcome& outcome, const std::string& output) {
    const auto got = outcome.got.find(output);
    if (got == outcome.got.end()) return std::nullopt;
    for (const Expectation& expected : outcome.trial->outputs) {
        const bool is_comparable = !expected.is_judged_whole() && !expected.want.empty();
        if (expected.name == output && is_comparable) return OutputDiff(*outcome.trial, expected, got->second);
    }
    return std::nullopt;
}

Shape position_of(std::uint64_t index, const Shape& shape) {
    Shape position(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        position[axis] = static_cast<std::int64_t>(index % shape[axis]);
        index /= shape[axis];
    }
    return position;
}

}  // namespace kgrade
