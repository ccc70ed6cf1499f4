#include "author/weak_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <functional>

#include "problem/plan.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

using Level = Remark::Level;

/// With fewer elements than this, one case can look weak by chance.
constexpr std::uint64_t telling_count = 16;

enum class Sign {
    untestable,  ///< The case is too small to tell.
    absent,
    present,  ///< Counts if no case is free of it.
    damning,  ///< Counts by itself.
};

/// "in every case", "in the case NAME", or empty where the weakness is not established.
std::string where_weak(const std::vector<Trial>& trials, const std::function<Sign(const Trial&)>& look) {
    std::vector<std::string> damned;
    bool present = false;
    bool absent = false;
    for (const Trial& trial : trials) {
        const Sign sign = look(trial);
        if (sign == Sign::damning) damned.push_back(trial.info.name);
        present |= sign >= Sign::present;
        absent |= sign == Sign::absent;
    }
    if (present && !absent) return "in every case";
    return damned.empty() ? "" : fmt::format("in the case{} {}", damned.size() == 1 ? "" : "s", join(damned, ", "));
}

void add_error(std::vector<Remark>& remarks, const char* subject, const std::string& fault, const std::string& where,
               const std::string& cost) {
    if (!where.empty()) remarks.push_back({Level::error, subject, fmt::format("{} {}, {}", fault, where, cost)});
}

template <class Holds>
bool for_all(std::uint64_t count, Holds holds) {
    for (std::uint64_t i = 0; i < count; ++i) {
        if (!holds(i)) return false;
    }
    return true;
}

/// The index that a rearrangement of the array puts in the place of `index`; empty if the shape has no such one.
using Mirror = std::function<std::optional<std::uint64_t>(const Shape&, std::uint64_t index)>;

std::uint64_t stride_of(const Shape& shape, std::size_t axis) {
    return element_count({shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()});
}

std::vector<Mirror> mirrors_of(std::size_t rank) {
    std::vector<Mirror> mirrors{
        [](const Shape& shape, std::uint64_t index) { return element_count(shape) - 1 - index; }};
    for (std::size_t axis = 0; axis < rank; ++axis) {
        mirrors.emplace_back([axis](const Shape& shape, std::uint64_t index) -> std::optional<std::uint64_t> {
            if (shape[axis] == 1) return std::nullopt;
            const std::uint64_t stride = stride_of(shape, axis);
            return index + (shape[axis] - 1 - 2 * (index / stride % shape[axis])) * stride;
        });
        for (std::size_t other = 0; other < axis; ++other) {
            mirrors.emplace_back(
                [axis, other](const Shape& shape, std::uint64_t index) -> std::optional<std::uint64_t> {
                    if (shape[axis] == 1 || shape[axis] != shape[other]) return std::nullopt;
                    const std::uint64_t inner = stride_of(shape, axis);
                    const std::uint64_t outer = stride_of(shape, other);
                    return index + (index / inner % shape[axis] - index / outer % shape[axis]) * (outer - inner);
                });
        }
    }
    return mirrors;
}

class InputCritic {
public:
    InputCritic(const Assignment& assignment, const std::vector<Trial>& trials, const Argument& argument)
        : assignment_(assignment), trials_(trials), name_(argument.name) {}

    /// `weak` is empty where the array cannot show the weakness.
    [[nodiscard]] std::string where(const std::function<std::optional<bool>(const Array&, const Trial&)>& weak) const {
        return where_weak(trials_, [&](const Trial& trial) {
            const Array& array = trial.inputs.at(name_);
            const std::optional<bool> found = array.count() < 2 ? std::nullopt : weak(array, trial);
            if (!found) return Sign::untestable;
            // A case for reading has a range of its own, and so cannot clear the others.
            if (!*found) return trial.info.whole ? Sign::untestable : Sign::absent;
            // Random values that are sound in other cases are weak here by luck alone, and grading draws others.
            return array.count() >= telling_count && !is_random(array, trial) ? Sign::damning : Sign::present;
        });
    }

private:
    [[nodiscard]] bool is_random(const Array& array, const Trial& trial) const {
        const Array made = input_recipes(assignment_, trial.info, public_seed).at(name_);
        return array.bytes.empty() || array.bytes == made.spelled_out().bytes;
    }

    const Assignment& assignment_;
    const std::vector<Trial>& trials_;
    const std::string& name_;
};

/// Enough of a large input to tell, since it is made as it is read.
std::uint64_t looked_at(const Array& array) {
    return array.bytes.empty() ? std::min<std::uint64_t>(array.count(), 4096) : array.count();
}

void judge_input(std::vector<Remark>& remarks, const Assignment& assignment, const std::vector<Trial>& trials,
                 const Argument& input) {
    const InputCritic critic(assignment, trials, input);
    const std::string zero = critic.where([](const Array& array, const Trial&) {
        return for_all(looked_at(array), [&](auto i) { return array.at(i) == 0; });
    });
    const std::string constant = critic.where([](const Array& array, const Trial&) {
        return for_all(looked_at(array), [&](auto i) { return array.at(i) == array.at(0); });
    });
    if (!constant.empty()) {
        return add_error(remarks, "inputs", input.name + (zero == constant ? " is all zeros" : " is constant"),
                         constant, "so a kernel that reads the wrong element passes. Give it values that vary.");
    }
    for (const Mirror& mirror : mirrors_of(input.shape.size())) {
        const std::string symmetric = critic.where([&](const Array& array, const Trial&) -> std::optional<bool> {
            if (!mirror(array.shape, 0)) return std::nullopt;
            return for_all(looked_at(array), [&](auto i) { return array.at(i) == array.at(*mirror(array.shape, i)); });
        });
        add_error(remarks, "inputs", input.name + " is symmetric", symmetric,
                  "so a kernel that flips or transposes it passes. Give it values with no pattern.");
        if (!symmetric.empty()) break;
    }
    for (const Argument* other : assignment.of_kind(ArgumentKind::input)) {
        if (other == &input) break;
        const std::string equal = critic.where([&](const Array& array, const Trial& trial) -> std::optional<bool> {
            const Array& twin = trial.inputs.at(other->name);
            if (twin.count() != array.count()) return std::nullopt;
            return for_all(looked_at(array), [&](auto i) { return array.at(i) == twin.at(i); });
        });
        add_error(remarks, "inputs", fmt::format("{} equals {}", input.name, other->name), equal,
                  "so a kernel that mixes them up passes.");
    }
}

/// `guess` gives the value that a lazy kernel would store at an index; `count` is how many it has.
Sign passes(const Expectation& output, std::uint64_t count, const std::function<double(std::uint64_t)>& guess) {
    if (count != element_count(output.shape)) return Sign::untestable;
    const std::size_t judged = output.want.size();
    if (!for_all(judged, [&](auto i) {
            return within(output.bound, guess(output.index_at(i)), output.want[i], output.scale[i]);
        }))
        return Sign::absent;
    // The transpose of one row is a copy of it, and that is no fault of the tolerance.
    const bool right = for_all(judged, [&](auto i) { return guess(output.index_at(i)) == output.want[i]; });
    return right || judged < telling_count ? Sign::present : Sign::damning;
}

template <class Holds>
Sign damning_if_any(const Expectation& output, Holds holds) {
    return for_all(output.want.size(), [&](auto i) { return !holds(output.want[i], output.scale[i]); }) ? Sign::absent
                                                                                                        : Sign::damning;
}

void judge_output(std::vector<Remark>& remarks, const Assignment& assignment, const std::vector<Trial>& trials,
                  std::size_t number) {
    const Argument& output = *assignment.of_kind(ArgumentKind::output)[number];
    const auto where = [&](const std::function<Sign(const Expectation&, const Trial&)>& look) {
        return where_weak(trials, [&](const Trial& trial) { return look(trial.outputs[number], trial); });
    };
    const std::string mend = "with no work done. Tighten [tolerance], or widen the inputs' values.";
    add_error(remarks, "tolerance", "zeros pass for " + output.name, where([](const Expectation& one, const Trial&) {
                  return passes(one, element_count(one.shape), [](std::uint64_t) { return 0.0; });
              }),
              mend);
    for (const Argument* input : assignment.of_kind(ArgumentKind::input)) {
        const std::string copied = where([&](const Expectation& one, const Trial& trial) {
            const Array& array = trial.inputs.at(input->name);
            if (array.count() < telling_count) return Sign::untestable;
            return passes(one, array.count(), [&](std::uint64_t index) { return array.at(index); });
        });
        add_error(remarks, "tolerance", fmt::format("a copy of {} passes for {}", input->name, output.name), copied,
                  mend);
    }
    const bool whole = output.type == ElementType::int32;
    const std::string overflows = where([&](const Expectation& one, const Trial&) {
        return damning_if_any(
            one, [&](double want, double) { return whole ? std::fabs(want) >= INT_MAX : !std::isfinite(want); });
    });
    add_error(remarks, "answers", output.name + (whole ? " overflows int32" : " is not finite"), overflows,
              "so right kernels may differ. Narrow the inputs' values, and keep zero out of a divisor's.");
    if (whole || assignment.tolerance.rule != Rule::rounding) return;
    const std::string unbounded = where([](const Expectation& one, const Trial&) {
        return damning_if_any(one,
                              [](double want, double scale) { return !(std::fabs(want) <= 1.01 * std::fabs(scale)); });
    });
    if (unbounded.empty()) return;
    remarks.push_back({Level::warning, "tolerance",
                       fmt::format("the rule \"rounding\" takes its scale from the oracle on the inputs' magnitudes, "
                                   "but that is less than {} itself, as in a "
                                   "difference, so a right kernel could fail. Use rule = \"absolute_relative\".",
                                   output.name)});
}

}  // namespace

std::vector<Remark> weak_inputs(const Assignment& assignment, const std::vector<Trial>& trials) {
    std::vector<Remark> remarks;
    for (const Argument* input : assignment.of_kind(ArgumentKind::input))
        judge_input(remarks, assignment, trials, *input);
    for (const Argument* scalar : assignment.of_kind(ArgumentKind::scalar)) {
        if (scalar->low != scalar->high) continue;
        remarks.push_back(
            {Level::error, "inputs",
             fmt::format("{} is always {}, so a kernel that ignores it passes. Give it a range of values.",
                         scalar->name, scalar->low)});
    }
    return remarks;
}

std::vector<Remark> weak_outputs(const Assignment& assignment, const std::vector<Trial>& trials) {
    std::vector<Remark> remarks;
    for (std::size_t i = 0; i < assignment.of_kind(ArgumentKind::output).size(); ++i)
        judge_output(remarks, assignment, trials, i);
    return remarks;
}

}  // namespace kgrade
